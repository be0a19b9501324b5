#include "tests/support/servers.h"

#include <arpa/inet.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/units.h"
#include "tests/support/test.h"

/* The port is below those that the kernel hands to clients, so it stays free for a restart. */
unsigned servers_free_port(void)
{
    static unsigned tried;

    for (;;) {
        unsigned port = 20000 + ((unsigned)getpid() * 61 + tried++) % 12000;
        struct sockaddr_in address = { .sin_family = AF_INET,
                                       .sin_port = htons((uint16_t)port),
                                       .sin_addr = { htonl(INADDR_LOOPBACK) } };
        int fd = socket(AF_INET, SOCK_STREAM, 0);

        REQUIRE(fd >= 0 && tried < 10000, "there is no free port");

        bool is_free = bind(fd, (struct sockaddr *)&address, sizeof address) == 0;

        close(fd);
        if (is_free)
            return port;
    }
}

void server_start(struct server *server, const char *options)
{
    static const char *const credentials[] = { "NATS_USER",  "NATS_PASSWORD", "NATS_TOKEN",
                                               "NATS_CREDS", "NATS_CA",       "NATS_CERT",
                                               "NATS_KEY" };

    for (size_t i = 0; i < COUNT_OF(credentials); i++)
        unsetenv(credentials[i]);
    if (server->port == 0)
        server->port = servers_free_port();
    unlink(label_printf("server%u.log", server->port).text);
    server->process = shell_start("PATH=$PATH:/usr/sbin exec nats-server -a 127.0.0.1 -p %u -n s%u "
                                  "-sd store%u %s 2>server%u.log",
                                  server->port, server->port, server->port, options, server->port);
    shell_eventually("cat server%u.log >&2; grep -q 'Server is ready' server%u.log", server->port,
                     server->port);
}

void server_start_member(struct server *servers, size_t count, size_t index)
{
    struct buffer options = { 0 };

    buffer_printf(&options, "-js --cluster_name lab --cluster nats://127.0.0.1:%u --routes ",
                  servers[index].route_port);
    for (size_t i = 0; i < count; i++)
        buffer_printf(&options, "%snats://127.0.0.1:%u", i ? "," : "", servers[i].route_port);
    server_start(&servers[index], buffer_text(&options));
    buffer_free(&options);
}

void servers_start_cluster(struct server *servers, size_t count)
{
    struct buffer url = { 0 };

    for (size_t i = 0; i < count; i++) {
        servers[i] = (struct server){ .port = servers_free_port() };
        servers[i].route_port = servers_free_port();
        buffer_printf(&url, "%s127.0.0.1:%u", i ? "," : "nats://", servers[i].port);
    }
    for (size_t i = 0; i < count; i++)
        server_start_member(servers, count, i);
    setenv("URL", buffer_text(&url), 1);
    buffer_free(&url);
    shell_eventually("pdu nodes $URL");
}

int servers_set_up(void **state)
{
    struct server server = { 0 };

    if (shell_set_up(state) != 0)
        return -1;
    server_start(&server, "-js");
    return setenv("SERVER", label_printf("nats://127.0.0.1:%u", server.port).text, 1);
}

const char *servers_use_fleet(const char *name)
{
    char *url = memory_format("%s,fleet=%s", getenv("SERVER"), name);

    setenv("URL", url, 1);
    free(url);
    return getenv("URL");
}

pid_t servers_publish(const char *source, const char *node, const char *options)
{
    return shell_start("exec pdu publish %s $URL --node %s %s 2>>%s.err", source, node, options,
                       node);
}

void servers_await_node(const char *text)
{
    shell_eventually("cat *.err >&2; pdu nodes $URL,since=1min | grep -F -- '%s'", text);
}

static double field(const char *record, const char *key)
{
    const char *place = strstr(record, key);

    REQUIRE(place, "no %s in %s", key, record);
    return strtod(place + strlen(key), NULL);
}

unsigned servers_check_unbroken(const char *file, const char *signal, unsigned gaps)
{
    struct label name = label_printf("\"signal\":\"%s\"", signal);
    struct label node = label_printf("\"reason\":\"node %.*s:", (int)strcspn(signal, "/"), signal);
    struct error err;
    char *text = lines_read_file(file, &err);
    char *rest = text;
    unsigned count = 0;
    unsigned gaps_seen = 0;
    double reached = 0;

    REQUIRE(text, "%s", err.text);
    for (const char *record = NULL; (record = lines_next(&rest));) {
        bool is_gap = strstr(record, node.text) != NULL;

        if (!is_gap && !strstr(record, name.text))
            continue;
        REQUIRE(count == 0 || fabs(field(record, "\"start\":") - reached) < 1e-8,
                "%s had reached %.9f, and then comes %s", signal, reached, record);
        reached = field(record, "\"start\":") + field(record, "\"length\":");
        *(is_gap ? &gaps_seen : &count) += 1;
    }
    free(text);
    REQUIRE(gaps_seen == gaps, "%s has %u gaps, not %u:\n%s", signal, gaps_seen, gaps,
            shell_run(-1, "grep -F '\"gap\"' %s", file).out);
    return count;
}

void server_request(const struct server *server, const char *subject, const char *text)
{
    char *request = memory_format("CONNECT {}\r\nSUB reply 1\r\nPUB $JS.API.%s reply %zu\r\n%s\r\n",
                                  subject, strlen(text), text);

    shell_write_text("request", request);
    shell_eventually("bash -c 'exec 3<>/dev/tcp/127.0.0.1/%u; cat request >&3; timeout 5 grep -m1 "
                     "_response <&3' | tee /dev/stderr | grep -v '\"error\"'",
                     server->port);
    free(request);
}
