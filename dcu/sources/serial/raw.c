/*
 * mode=raw: the bytes that arrive are the samples, so time stands still while none do. The driver
 * counts a lost or damaged byte as it comes in, not as it is read. So the fault may lie anywhere in
 * what has been waiting, and all of that becomes a gap.
 */
#include "dcu/sources/serial/serial.h"

static const char overrun[] = "the port dropped bytes, so this gap's length is not known";
static const char framing[] = "bytes came with framing errors, so this gap's length is not known";

static bool begin(struct serial *serial, struct error *err)
{
    const struct source_options *options = serial->options;

    (void)err;
    serial_begin_samples(serial, "raw samples", options->raw ? options->raw : 8,
                         source_sampled_timebase(serial->path, RATIO(0, 1), options, serial->out));
    return true;
}

/* Nothing marks the start of a wide sample, so once a byte is missing none can be trusted. */
static enum pour_end lose_place(const struct chunk_writer *out, struct error *err)
{
    struct error cause = *err;

    error_set(err,
              "%.200s, so it is no longer known where a sample of %zu bytes starts; start the "
              "sender anew, after Probetop",
              cause.text, out->sample_size);
    return POUR_FAILED;
}

static enum pour_end pour(struct serial *serial, struct error *err)
{
    struct chunk_writer *out = serial->out;
    struct port_faults seen = port_faults(&serial->port);

    chunk_writer_gap(out, NULL);
    /* Without the sleep, each byte would be a chunk. */
    while (chunk_writer_sleep(out, out->gap ? 0 : clock_now_ns() + NS_PER_MS)) {
        size_t size = 0;
        uint8_t *room = chunk_writer_room(out, &size);
        ssize_t count = port_read(&serial->port, out, room, size, out->gap ? 0 : UINT64_MAX, err);
        struct port_faults faults = count < 0 ? seen : port_faults(&serial->port);
        bool dropped = faults.dropped != seen.dropped;
        bool faulty = dropped || faults.damaged != seen.damaged;

        seen = faults;
        if (faulty)
            error_set(err, "%s",
                      dropped ? "the port dropped bytes (send more slowly)"
                              : "bytes came with framing errors (check baud=)");
        if ((faulty || count < 0) && out->sample_size > 1)
            return lose_place(out, err);
        if (count < 0)
            return POUR_GONE;
        if (!faulty && !out->gap) {
            chunk_writer_fill(out, (size_t)count);
        } else if (faulty || count > 0) {
            chunk_writer_gap(out, !faulty ? out->gap : dropped ? overrun : framing);
            out->now += (uint64_t)count + dropped;
        } else {
            chunk_writer_gap(out, NULL);
        }
    }
    return POUR_STOPPED;
}

const struct serial_mode raw_mode = { .name = "raw", .keys = "", .begin = begin, .pour = pour };
