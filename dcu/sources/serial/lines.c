/*
 * mode=lines: the modem lines, polled. A tick is one poll, so no result claims more resolution
 * than there is. Where the port's driver counts changes, a pulse between two polls becomes a gap.
 */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "dcu/sources/serial/serial.h"

/* A change that is found after a longer pause than this, and a poll, is too vague for an edge. */
#define PAUSE_MAX_NS (20 * NS_PER_MS)
/* A USB adapter's driver may count an edge this long after it has shown the new level. */
#define COUNT_LAG_NS (40 * NS_PER_MS)

static const struct {
    const char *name;
    int bit;
    enum probe_kind kind;
} pins[] = {
    { "CTS", TIOCM_CTS, PROBE_WIRE },   { "DSR", TIOCM_DSR, PROBE_WIRE },
    { "DCD", TIOCM_CAR, PROBE_WIRE },   { "RI", TIOCM_RNG, PROBE_WIRE },
    { "DTR", TIOCM_DTR, PROBE_OUTPUT }, { "RTS", TIOCM_RTS, PROBE_OUTPUT },
};

enum { PIN_CTS = 0, INPUTS = 4 };

struct reading {
    uint64_t time_ns, levels;
    bool counted;
    unsigned counts[INPUTS];   /* the driver's, of each input's changes */
    uint64_t grace_ns[INPUTS]; /* until when a count may still be that of an edge that was seen */
};

/* The counts come first, so that they are never ahead of the levels. */
static bool take_reading(const struct serial *serial, struct reading *out, struct error *err)
{
    struct serial_icounter_struct counts;
    bool counted = port_count(&serial->port, &counts);
    int bits = 0;

    if (ioctl(serial->port.fd, TIOCMGET, &bits) != 0)
        return FAIL(err, "%s", strerror(errno));
    *out = (struct reading){ .time_ns = clock_now_ns(),
                             .counted = counted,
                             .counts = { (unsigned)counts.cts, (unsigned)counts.dsr,
                                         (unsigned)counts.dcd, (unsigned)counts.rng } };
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
    if (!take_reading(serial, &(struct reading){ 0 }, err) || !drive(serial))
        return FAIL(err, "%s has no modem lines; for its bytes, add mode=raw or mode=sump",
                    serial->path);
    chunk_writer_offer(serial->out, (struct outputs){ .set = set_output, .context = serial });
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
        if (id != PIN_CTS || !serial->adapter.lacks_cts)
            chunk_writer_declare(
                serial->out,
                &(struct probe){ .name = pins[id].name, .id = id, .kind = pins[id].kind });
    serial->out->lanes = 1;
    chunk_writer_begin(serial->out, info, 0);
    chunk_writer_note(
        serial->out,
        "the lines of %s are read every %s; a USB adapter may report them only every 16 ms",
        serial->path, units_seconds((double)serial->lines.poll_ns / 1e9, 4).text);
    if (serial->adapter.lacks_cts)
        chunk_writer_note(serial->out, "%s has no CTS: a USB modem (ttyACM) does not report it",
                          serial->path);
    return true;
}

/*
 * Some drivers count both edges of a pulse, but for RI many count only one. So a pulse was missed
 * if there is any count that no edge accounts for.
 */
static bool missed_pulse(const struct reading *before, struct reading *after)
{
    bool missed = false;

    for (size_t i = 0; i < INPUTS; i++) {
        unsigned counted = after->counts[i] - before->counts[i];
        bool edge = (after->levels ^ before->levels) >> i & 1;
        uint64_t grace_ns = edge ? after->time_ns + COUNT_LAG_NS : before->grace_ns[i];

        missed |= counted > (before->time_ns < grace_ns ? 1U : 0U);
        after->grace_ns[i] = counted ? 0 : grace_ns;
    }
    return missed;
}

/* Why the time between two readings is not known, or NULL. */
static const char *find_doubt(const struct serial *serial, const struct reading *before,
                              struct reading *after)
{
    if (missed_pulse(before, after))
        return "a line changed more than once between two polls";
    if (after->time_ns - before->time_ns > serial->lines.poll_ns + PAUSE_MAX_NS &&
        (after->levels != before->levels || !after->counted))
        return "the DCU was kept from polling";
    return NULL;
}

static void pour_reading(struct serial *serial, const struct reading *before, struct reading *after)
{
    struct chunk_writer *out = serial->out;
    const char *doubt = find_doubt(serial, before, after);
    uint64_t tick = MAX(chunk_writer_tick_at(out, after->time_ns), out->now);

    if (doubt) {
        chunk_writer_gap(out, doubt);
        tick = MAX(tick, out->now + 1);
    }
    out->now = tick;
    chunk_writer_gap(out, NULL);
    if (after->levels != before->levels)
        chunk_writer_set(out, 0, after->levels);
    out->now++;
    if (out->first || (out->now - out->start) * serial->lines.poll_ns >= CHUNK_WRITER_FLUSH_NS)
        chunk_writer_flush(out);
}

static bool poll_lines(struct serial *serial, struct error *err)
{
    struct chunk_writer *out = serial->out;
    struct reading before;
    struct reading after;

    if (!take_reading(serial, &before, err))
        return false;
    chunk_writer_gap(out, NULL);
    chunk_writer_set(out, 0, before.levels);
    out->now++;
    for (; chunk_writer_sleep(out, out->origin_ns + out->now * serial->lines.poll_ns);
         before = after) {
        if (!take_reading(serial, &after, err))
            return false;
        pour_reading(serial, &before, &after);
    }
    return true;
}

static enum pour_end pour(struct serial *serial, struct error *err)
{
    bool ok = poll_lines(serial, err);

    chunk_writer_offer(serial->out, (struct outputs){ 0 }); /* the port is about to be closed */
    return ok ? POUR_STOPPED : POUR_GONE;
}

const struct serial_mode lines_mode = {
    .name = "lines", .keys = "poll", .greet = greet, .begin = begin, .pour = pour
};
