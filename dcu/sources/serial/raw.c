/* mode=raw: the bytes that arrive are the samples, so time stands still while none do. */
#include "dcu/sources/serial/serial.h"

static const char overrun[] = "the port dropped bytes, so this gap's length is not known";

static bool begin(struct serial *serial, struct error *err)
{
    const struct source_options *options = serial->options;

    (void)err;
    serial_begin_samples(serial, "raw samples", options->raw ? options->raw : 8,
                         source_sampled_timebase(serial->path, RATIO(0, 1), options, serial->out));
    return true;
}

static unsigned count_overruns(const struct port *port)
{
    struct serial_icounter_struct counts;

    port_count(port, &counts);
    return (unsigned)counts.overrun + (unsigned)counts.buf_overrun;
}

static bool pour(struct serial *serial, struct error *err)
{
    struct outlet *out = serial->out;
    unsigned overruns = count_overruns(&serial->port);

    while (outlet_sleep(out, clock_now_ns() + NS_PER_MS)) { /* or each byte would be a chunk */
        size_t size = 0;

        outlet_gap(out, NULL);

        uint8_t *room = outlet_room(out, &size);
        ssize_t count = port_read(&serial->port, out, room, size, UINT64_MAX, err);
        unsigned before = overruns;

        if (count < 0)
            return false;
        outlet_fill(out, (size_t)count);
        overruns = count_overruns(&serial->port);
        if (overruns != before) {
            outlet_gap(out, overrun);
            out->now++;
        }
    }
    return true;
}

const struct serial_mode raw_mode = { .name = "raw", .keys = "", .begin = begin, .pour = pour };
