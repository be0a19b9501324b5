#include "pdu/fleet/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "base/loader.h"
#include "base/memory.h"
#include "base/units.h"

enum { CLIENTS = 32, IDLE_S = 30 };

#define LIBRARY_FILE "libmicrohttpd.so.12"
/* clang-format off */
#define FUNCTIONS(X) \
    X(MHD_start_daemon) X(MHD_stop_daemon) X(MHD_create_response_from_buffer) \
    X(MHD_add_response_header) X(MHD_queue_response) X(MHD_destroy_response)
/* clang-format on */

static struct {
    FUNCTIONS(LOADER_POINTER)
} library;

struct http {
    struct MHD_Daemon *daemon;
    void (*write_page)(void *context, struct buffer *out);
    void *context;
};

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, __attribute__((unused)) const char *version,
                              __attribute__((unused)) const char *upload,
                              __attribute__((unused)) size_t *upload_size,
                              __attribute__((unused)) void **request)
{
    const struct http *http = context;
    bool reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    bool found = reads && strcmp(url, "/metrics") == 0;
    struct buffer page = { 0 };

    if (found)
        http->write_page(http->context, &page);
    else
        buffer_add_text(&page, "Probetop serves only GET /metrics.\n");

    struct MHD_Response *response =
        library.MHD_create_response_from_buffer(page.size, page.bytes, MHD_RESPMEM_MUST_COPY);

    buffer_free(&page);
    if (!response)
        return MHD_NO;
    library.MHD_add_response_header(response, "Content-Type",
                                    "text/plain; version=0.0.4; charset=utf-8");

    enum MHD_Result result = library.MHD_queue_response(connection,
                                                        found   ? MHD_HTTP_OK
                                                        : reads ? MHD_HTTP_NOT_FOUND
                                                                : MHD_HTTP_METHOD_NOT_ALLOWED,
                                                        response);

    library.MHD_destroy_response(response);
    return result;
}

static bool load_library(struct error *err)
{
    static const char *const names[] = { FUNCTIONS(LOADER_NAME) NULL };

    return loader_load(LIBRARY_FILE, names, &library, err);
}

static struct addrinfo *look_up(const char *address, struct error *err)
{
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : address;
    size_t length = colon ? (size_t)(colon - address) : 0;
    size_t bracket = length > 2 && *address == '[' && address[length - 1] == ']';
    char *host =
        length ? memory_slice(address + bracket, length - 2 * bracket) : memory_text("127.0.0.1");
    struct addrinfo *found = NULL;
    uint64_t number = 0;

    if (!units_parse_whole(port, 0, UINT16_MAX, &number, err))
        error_set(err, "\"%.80s\" has no port; write such as 9464, or HOST:9464", address);
    else if (getaddrinfo(host, label_printf("%" PRIu64, number).text,
                         &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found) != 0)
        error_set(err, "there is no host \"%.80s\"; give an address of this machine", host);
    free(host);
    return found;
}

static int listen_at(const char *address, const struct notes *notes, struct error *err)
{
    struct addrinfo *found = look_up(address, err);
    int fd = found ? socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";

    if (!found)
        return -1;
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) == 0 &&
        bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, CLIENTS) == 0 &&
        getsockname(fd, found->ai_addr, &found->ai_addrlen) == 0) {
        getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
        notes_say(notes,
                  strchr(host, ':') ? "metrics are at http://[%s]:%s/metrics"
                                    : "metrics are at http://%s:%s/metrics",
                  host, port);
    } else {
        error_set(err, "cannot listen at %.80s: %s; give another address or port", address,
                  strerror(errno));
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

struct http *http_serve(const char *address, void (*write_page)(void *context, struct buffer *out),
                        void *context, const struct notes *notes, struct error *err)
{
    int fd = load_library(err) ? listen_at(address, notes, err) : -1;

    if (fd < 0)
        return NULL;

    struct http *http = NEW(struct http);

    *http = (struct http){ .write_page = write_page, .context = context };
    http->daemon = library.MHD_start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, answer, http, MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)CLIENTS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_S, MHD_OPTION_END);
    if (http->daemon)
        return http;
    error_set(err, "the web server did not start; the machine may be short of memory");
    free(http);
    return NULL;
}

void http_stop(struct http *http)
{
    if (http)
        library.MHD_stop_daemon(http->daemon);
    free(http);
}
