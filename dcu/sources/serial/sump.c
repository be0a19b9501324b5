/*
 * mode=sump: an analyzer that fills its memory when armed, and is blind while it uploads that. It
 * is armed again for ever. A buffer stands at the time of its arming, with a gap up to the next.
 */
#include <string.h>

#include "base/memory.h"
#include "dcu/sources/serial/serial.h"

#define QUIET_NS (50 * NS_PER_MS)
#define ANSWER_NS (400 * NS_PER_MS)
#define PATIENCE_NS (3 * NS_PER_S)

enum command {
    SUMP_RESET = 0x00,
    SUMP_ARM = 0x01,
    SUMP_IDENTIFY = 0x02,
    SUMP_METADATA = 0x04,
    SUMP_DIVIDER = 0x80, /* from here on, four bytes follow */
    SUMP_COUNTS = 0x81,
    SUMP_FLAGS = 0x82,
    SUMP_TRIGGER_MASK = 0xc0,
    SUMP_TRIGGER_VALUE = 0xc1,
    SUMP_TRIGGER_SETUP = 0xc2,
};

enum {
    CLOCK_HZ = 100000000,
    DIVIDER_MOST = (1 << 24) - 1,
    SAMPLES_MOST = 4 << 16,
    TRIGGER_STARTS = 1 << 27,
    RESETS = 5,    /* enough to end any command that was cut short */
    GREETINGS = 8, /* a board that restarts when its port is opened takes two seconds */
};

/* What a device says of itself; 0 where it does not. */
struct metadata {
    uint64_t probes, memory, top_rate;
};

static const char uploading[] = "the analyzer was uploading";

static void add_command(struct buffer *out, enum command command, uint64_t operand)
{
    buffer_add_number(out, command, 1);
    if (command >= SUMP_DIVIDER)
        buffer_add_number(out, operand, 4);
}

static bool send_command(struct serial *serial, enum command command, struct error *err)
{
    return port_write(&serial->port, &(uint8_t){ command }, 1, err);
}

/* Reads until there are `size` bytes, or none has come for `first_ns`, and later `next_ns`. */
static bool receive(struct serial *serial, struct buffer *out, size_t size, uint64_t first_ns,
                    uint64_t next_ns, struct error *err)
{
    ssize_t count = 1;

    for (out->size = 0; count > 0 && out->size < size; out->size += (size_t)MAX(count, 0))
        count = port_read(&serial->port, serial->out, buffer_room(out, size - out->size),
                          size - out->size, clock_now_ns() + (out->size ? next_ns : first_ns), err);
    return count >= 0;
}

/* The device may be in the middle of an upload, which has to pass first. */
static bool identify(struct serial *serial, struct buffer *reply, struct error *err)
{
    static const uint8_t resets[RESETS] = { SUMP_RESET };

    for (int i = 0; i < GREETINGS && !outlet_is_stopped(serial->out); i++) {
        if (!port_write(&serial->port, resets, sizeof resets, err) ||
            !receive(serial, reply, (size_t)4 * SAMPLES_MOST, QUIET_NS, QUIET_NS, err) ||
            !send_command(serial, SUMP_IDENTIFY, err) ||
            !receive(serial, reply, 4, ANSWER_NS, ANSWER_NS, err))
            return false;
        if (reply->size == 4 && memcmp(reply->bytes, "1ALS", 4) == 0)
            return true;
    }
    return FAIL(err, "no SUMP analyzer answers at %" PRIu64 " baud; check its firmware, and baud=",
                serial->baud);
}

/* A key tells its value's form: below 0x20 a string, then a big-endian number, from 0x40 a byte. */
static struct metadata read_metadata(struct scanner in)
{
    struct metadata device = { 0 };

    for (uint64_t key = 0; (key = scanner_number(&in, 1)) != 0;) {
        uint64_t value = 0;

        while (key < 0x20 && scanner_number(&in, 1) != 0)
            continue;
        if (key >= 0x40)
            value = scanner_number(&in, 1);
        else if (key >= 0x20)
            value = __builtin_bswap32((uint32_t)scanner_number(&in, 4));
        device.probes = key == 0x20 || key == 0x40 ? value : device.probes;
        device.memory = key == 0x21 ? value : device.memory;
        device.top_rate = key == 0x23 ? value : device.top_rate;
    }
    return device;
}

static size_t sample_size(const struct serial *serial)
{
    return (serial->sump.probes + 7) / 8;
}

static bool choose_rate(struct serial *serial, const struct metadata *device, struct error *err)
{
    uint64_t top = device->top_rate ? MIN(device->top_rate, CLOCK_HZ) : CLOCK_HZ;
    struct ratio rate = serial->sump.rate.num ? serial->sump.rate : RATIO(MIN(top, 1000000), 1);
    uint64_t divider = ratio_ceil(RATIO(rate.den, rate.num), CLOCK_HZ) - 1;

    if (ratio_compare(rate, RATIO(top, 1)) > 0 || divider > DIVIDER_MOST)
        return FAIL(err,
                    "it samples at 6 Hz to %s; give such a rate=", units_hertz((double)top).text);
    serial->sump.rate = rate;
    serial->sump.divider = (uint32_t)divider;
    return true;
}

/* Fills in what was not given, and checks the rest: a device that returns may be another one. */
static bool fit_device(struct serial *serial, const struct metadata *device, struct error *err)
{
    if (serial->sump.probes == 0)
        serial->sump.probes = device->probes ? MIN(device->probes, 32) : 8;
    if (device->probes && serial->sump.probes > device->probes)
        return FAIL(err, "it has %" PRIu64 " probes; lower probes=", device->probes);

    uint64_t room = device->memory / sample_size(serial);

    if (serial->sump.samples == 0)
        serial->sump.samples = room ? CLAMP(room, 4, SAMPLES_MOST) : 1024;
    serial->sump.samples -= serial->sump.samples % 4;
    if (device->memory && serial->sump.samples > room)
        return FAIL(err, "it holds %" PRIu64 " samples of these probes; lower samples=", room);
    return choose_rate(serial, device, err);
}

static bool greet(struct serial *serial, struct error *err)
{
    struct buffer reply = { 0 };
    bool sound = identify(serial, &reply, err) && send_command(serial, SUMP_METADATA, err) &&
                 receive(serial, &reply, 1024, ANSWER_NS, 2 * QUIET_NS, err);
    struct metadata device = read_metadata((struct scanner){ reply.bytes, reply.size, false });

    buffer_free(&reply);
    return (sound && fit_device(serial, &device, err)) || FAIL_AT(err, "%s", serial->path);
}

static bool begin(struct serial *serial, struct error *err)
{
    struct ratio tick;

    if (serial->options->raw)
        return FAIL(err, "serial: mode=sump does not take --raw; give probes=N");
    ratio_make(serial->sump.divider + 1, CLOCK_HZ, &tick);
    serial_begin_samples(serial, "SUMP analyzer", serial->sump.probes, timebase_seconds(tick, 0));
    if (ratio_compare(serial->sump.rate, RATIO(tick.den, tick.num)) != 0)
        outlet_note(serial->out, "%s divides its rate from 100 MHz, so it samples at %s",
                    serial->path, units_hertz(quotient_to_double(tick.den, tick.num)).text);
    return true;
}

/* With no trigger, so that it starts at once; the groups of 8 probes that are not used are off. */
static bool arm(struct serial *serial, struct error *err)
{
    uint64_t quads = serial->sump.samples / 4 - 1;
    struct buffer commands = { 0 };

    add_command(&commands, SUMP_TRIGGER_MASK, 0);
    add_command(&commands, SUMP_TRIGGER_VALUE, 0);
    add_command(&commands, SUMP_TRIGGER_SETUP, TRIGGER_STARTS);
    add_command(&commands, SUMP_DIVIDER, serial->sump.divider);
    add_command(&commands, SUMP_COUNTS, quads << 16 | quads);
    add_command(&commands, SUMP_FLAGS, (low_bits(4) & ~low_bits(sample_size(serial))) << 2);
    add_command(&commands, SUMP_ARM, 0);

    bool sound = port_write(&serial->port, commands.bytes, commands.size, err);

    buffer_free(&commands);
    return sound;
}

static void pour_buffer(struct serial *serial, const struct buffer *upload)
{
    const uint8_t *bytes = upload->bytes;
    size_t size = sample_size(serial);
    size_t count = upload->size / size;

    for (size_t done = 0; done < count;) {
        size_t room_size = 0;
        uint8_t *room = outlet_room(serial->out, &room_size);
        size_t at = 0;

        for (; at < room_size && done < count; at += size, done++)
            memcpy(room + at, bytes + size * (serial->sump.oldest_first ? done : count - 1 - done),
                   size);
        outlet_fill(serial->out, at);
    }
}

static bool capture(struct serial *serial, struct buffer *upload, struct error *err)
{
    struct outlet *out = serial->out;
    size_t size = serial->sump.samples * sample_size(serial);
    uint64_t filling_ns = serial->sump.samples * (serial->sump.divider + 1) * (NS_PER_S / CLOCK_HZ);

    if (!arm(serial, err))
        return false;
    if (out->gap) {
        out->now = MAX(outlet_tick_at(out, clock_now_ns()), out->now + 1);
        outlet_flush(out);
    }
    if (!receive(serial, upload, size, filling_ns + PATIENCE_NS, PATIENCE_NS, err))
        return false;
    if (upload->size < size)
        return outlet_is_stopped(out) ||
               FAIL(err, "it sent %zu bytes of %zu, and fell silent", upload->size, size);
    outlet_gap(out, NULL);
    pour_buffer(serial, upload);
    outlet_gap(out, uploading);
    return true;
}

static bool pour(struct serial *serial, struct error *err)
{
    struct buffer upload = { 0 };
    bool sound = true;

    while (sound && !outlet_is_stopped(serial->out))
        sound = capture(serial, &upload, err);
    buffer_free(&upload);
    return sound;
}

const struct serial_mode sump_mode = { .name = "sump",
                                       .keys = "rate probes samples order",
                                       .greet = greet,
                                       .begin = begin,
                                       .pour = pour };
