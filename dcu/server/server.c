#include "dcu/server/server.h"

#include <sys/eventfd.h>

#include "base/clock.h"
#include "dcu/server/slave.h"

bool server_run(int in, int out, struct error *err)
{
    struct streams streams;

    if (!streams_init(&streams, err))
        return false;

    struct slave *slave = slave_new(in, out, &streams);

    for (uint64_t next_ns = slave_serve(slave); !slave_link(slave)->closed;
         next_ns = slave_serve(slave)) {
        struct pollfd watch[3] = { { .fd = streams.wake, .events = POLLIN } };
        eventfd_t ignored = 0;

        link_watch(slave_link(slave), watch + 1);
        if (next_ns > 0 && poll(watch, COUNT_OF(watch), clock_timeout_ms(next_ns)) > 0 &&
            watch[0].revents)
            eventfd_read(streams.wake, &ignored);
    }
    slave_free(slave);
    streams_free(&streams);
    return true;
}
