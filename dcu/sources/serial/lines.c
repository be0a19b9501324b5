/*
 * mode=lines: the modem lines, polled. A tick is one poll, so no result claims more resolution
 * than there is. Where the port's driver counts changes, a pulse between two polls becomes a gap.
 */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "dcu/sources/serial/serial.h"

/* A change that is found after a longer pause than this, and a poll, is too vague for an edge. */
#define PAUSE_MOST_NS (20 * NS_PER_MS)

static const struct {
    const char *name;
    int bit;
    enum probe_kind kind;
} pins[] = {
    { "CTS", TIOCM_CTS, PROBE_WIRE },   { "DSR", TIOCM_DSR, PROBE_WIRE },
    { "DCD", TIOCM_CAR, PROBE_WIRE },   { "RI", TIOCM_RNG, PROBE_WIRE },
    { "DTR", TIOCM_DTR, PROBE_OUTPUT }, { "RTS", TIOCM_RTS, PROBE_OUTPUT },
};

struct reading {
    uint64_t time_ns, levels;
    bool counted;
    struct serial_icounter_struct counts;
};

static bool take_reading(const struct port *port, struct reading *out, struct error *err)
{
    int bits = 0;

    if (ioctl(port->fd, TIOCMGET, &bits) != 0)
        return FAIL(err, "%s", strerror(errno));
    *out = (struct reading){ .time_ns = clock_now_ns() };
    out->counted = port_count(port, &out->counts);
    for (size_t i = 0; i < COUNT_OF(pins); i++)
        out->levels |= (uint64_t)((bits & pins[i].bit) != 0) << i;
    return true;
}

static bool drive(const struct serial *serial)
{
    return ioctl(serial->port.fd, TIOCMBIS, &serial->lines.high) == 0 &&
           ioctl(serial->port.fd, TIOCMBIC, &serial->lines.low) == 0;
}

static bool set_output(void *context, uint32_t probe, bool level, struct error *err)
{
    struct serial *serial = context;

    if (probe >= COUNT_OF(pins) || pins[probe].kind != PROBE_OUTPUT)
        return FAIL(err, "that line is not an output; a serial port's are DTR and RTS");
    *(level ? &serial->lines.high : &serial->lines.low) |= pins[probe].bit;
    *(level ? &serial->lines.low : &serial->lines.high) &= ~pins[probe].bit;
    return drive(serial) || FAIL(err, "cannot set %s of %s: %s; check the device", pins[probe].name,
                                 serial->path, strerror(errno));
}

/* Opening a port raises DTR and RTS; after an absence they go back to what masters had set. */
static bool greet(struct serial *serial, struct error *err)
{
    if (!take_reading(&serial->port, &(struct reading){ 0 }, err) || !drive(serial))
        return FAIL(err, "%s has no modem lines; for its bytes, add mode=raw or mode=sump",
                    serial->path);
    outlet_offer(serial->out, (struct outputs){ .set = set_output, .context = serial });
    return true;
}

static bool begin(struct serial *serial, struct error *err)
{
    struct source_info info = { .format = "modem lines", .length = TICK_NEVER, .displays = "" };
    struct ratio tick;

    if (serial->options->raw || serial->options->rate.num)
        return FAIL(err,
                    "serial: --raw and --rate describe bytes; add mode=raw, or leave them out");
    ratio_make(serial->lines.poll_ns, NS_PER_S, &tick);
    info.timebase = timebase_seconds(tick, 0);
    for (uint32_t id = 0; id < COUNT_OF(pins); id++)
        outlet_declare(serial->out,
                       &(struct probe){ .name = pins[id].name, .id = id, .kind = pins[id].kind });
    serial->out->lanes = 1;
    outlet_begin(serial->out, info, 0);
    outlet_note(serial->out,
                "the lines of %s are read every %s; a USB adapter may report them only every 16 ms",
                serial->path, units_seconds((double)serial->lines.poll_ns / 1e9, 4).text);
    return true;
}

static bool changed_twice(int before, int after)
{
    return (unsigned)after - (unsigned)before >= 2;
}

/* Why the time between two readings is not known, or NULL. */
static const char *find_doubt(const struct serial *serial, const struct reading *before,
                              const struct reading *after)
{
    if (changed_twice(before->counts.cts, after->counts.cts) ||
        changed_twice(before->counts.dsr, after->counts.dsr) ||
        changed_twice(before->counts.dcd, after->counts.dcd) ||
        changed_twice(before->counts.rng, after->counts.rng))
        return "a line changed more than once between two polls";
    if (after->time_ns - before->time_ns > serial->lines.poll_ns + PAUSE_MOST_NS &&
        (after->levels != before->levels || !after->counted))
        return "the DCU was kept from polling";
    return NULL;
}

static void pour_reading(struct serial *serial, const struct reading *before,
                         const struct reading *after)
{
    struct outlet *out = serial->out;
    const char *doubt = find_doubt(serial, before, after);
    uint64_t tick = MAX(outlet_tick_at(out, after->time_ns), out->now);

    if (doubt) {
        outlet_gap(out, doubt);
        tick = MAX(tick, out->now + 1);
    }
    out->now = tick;
    outlet_gap(out, NULL);
    if (after->levels != before->levels)
        outlet_set(out, 0, after->levels);
    out->now++;
    if (out->first || (out->now - out->start) * serial->lines.poll_ns >= OUTLET_FLUSH_NS)
        outlet_flush(out);
}

static bool poll_lines(struct serial *serial, struct error *err)
{
    struct outlet *out = serial->out;
    struct reading before;
    struct reading after;

    if (!take_reading(&serial->port, &before, err))
        return false;
    outlet_gap(out, NULL);
    outlet_set(out, 0, before.levels);
    out->now++;
    for (; outlet_sleep(out, out->origin_ns + out->now * serial->lines.poll_ns); before = after) {
        if (!take_reading(&serial->port, &after, err))
            return false;
        pour_reading(serial, &before, &after);
    }
    return true;
}

static bool pour(struct serial *serial, struct error *err)
{
    bool sound = poll_lines(serial, err);

    outlet_offer(serial->out, (struct outputs){ 0 }); /* the port is about to be closed */
    return sound;
}

const struct serial_mode lines_mode = {
    .name = "lines", .keys = "poll", .greet = greet, .begin = begin, .pour = pour
};
