#include "pdu/client/connect.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "isa/link/socket.h"
#include "isa/link/tty.h"

/* A batch, and the delay of a USB adapter at either end. */
#define LINE_RETRY_NS (50 * NS_PER_MS)

enum { BITS_PER_BYTE = 10 }; /* with the start and stop bits */

static const char shared_scheme[] = "dcu:";

const char *connect_shared_path(const char *source)
{
    return text_starts_with(source, shared_scheme) ? source + strlen(shared_scheme) : NULL;
}

static struct master *connect_line(const char *name, struct master_settings settings,
                                   struct error *err)
{
    uint64_t baud = 0;
    int fd = tty_open(name, &baud, err);

    if (fd < 0)
        return NULL;
    settings.payload_max = TTY_PAYLOAD_MAX;
    settings.retry_ns = LINE_RETRY_NS;
    settings.frame_ns = NS_PER_S * BITS_PER_BYTE * (TTY_PAYLOAD_MAX + LINK_FRAMING) / baud;
    settings.unreached = "check the cable, and that dcu --listen runs there at the same baud rate";
    return master_new(fd, fd, 0, &settings);
}

static struct master *connect_socket(const char *path, struct master_settings settings,
                                     struct error *err)
{
    int fd = socket_connect(path, err);

    settings.unreached = "it may have all the clients that it takes; its log says";
    return fd < 0 ? NULL : master_new(fd, fd, 0, &settings);
}

static bool check_via(const char *source, struct error *err)
{
    const char *path = connect_shared_path(source);

    if (strcmp(source, "-") == 0)
        return FAIL(err, "--via cannot pass standard input on; name a source on the other machine");
    if (path)
        return FAIL(err,
                    "--via starts a DCU of its own; to reach a shared one, forward its socket with "
                    "\"ssh -N -L ./link:%.200s HOST\", and name dcu:link",
                    path);
    return true;
}

struct master *connect_master(const char *source, const char *via, const struct notes *trace,
                              struct error *err)
{
    struct master_settings settings = { .trace = trace };
    const char *path = connect_shared_path(source);

    if (via)
        return check_via(source, err) ? master_spawn_via(via, &settings, err) : NULL;
    if (!path)
        return master_spawn(&settings, err);
    if (tty_is_named(path))
        return connect_line(path, settings, err);
    return connect_socket(path, settings, err);
}
