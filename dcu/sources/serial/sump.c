/*
 * mode=sump: an analyzer that fills its memory when armed, and is blind while it uploads that. It
 * is armed again for ever. A buffer stands at the time of its arming, with a gap up to the next.
 */
#include <string.h>

#include "base/memory.h"
#include "dcu/sources/serial/serial.h"

#define GREETING_PAUSE_NS (5 * NS_PER_MS)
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
    SUMP_DELAY_COUNT = 0x83,
    SUMP_READ_COUNT = 0x84,
    SUMP_TRIGGER_MASK = 0xc0,
    SUMP_TRIGGER_VALUE = 0xc1,
    SUMP_TRIGGER_SETUP = 0xc2,
};

enum {
    SHORT_COUNT_MAX = 4 << 16, /* of SUMP_COUNTS; a device with more memory takes the long counts */
    TRIGGER_STARTS = 1 << 27,
    RESETS = 5,    /* enough to end any command that was cut short */
    GREETINGS = 8, /* a board that restarts when its port is opened takes two seconds */
};

static const char uploading[] = "the analyzer was uploading";

/* Each command goes out by itself, and the device gets time to obey it. */
static bool send(struct serial *serial, enum command command, uint64_t operand, struct error *err)
{
    const struct sump_firmware *firmware = serial->sump.device.firmware;
    uint8_t bytes[5] = { command };

    store_little_endian(bytes + 1, operand, 4);
    return port_write(&serial->port, bytes, command >= SUMP_DIVIDER ? 5 : 1,
                      firmware ? firmware->pause_ns : GREETING_PAUSE_NS, err);
}

static bool reset(struct serial *serial, struct error *err)
{
    for (int i = 0; i < RESETS; i++)
        if (!send(serial, SUMP_RESET, 0, err))
            return false;
    return true;
}

/* Reads on until there are `size` bytes, or none has come for `wait_ns`. */
static bool receive(struct serial *serial, struct buffer *out, size_t size, uint64_t wait_ns,
                    struct error *err)
{
    ssize_t count = 1;

    for (; count > 0 && out->size < size; out->size += (size_t)MAX(count, 0))
        count = port_read(&serial->port, serial->out, buffer_room(out, size - out->size),
                          size - out->size, clock_now_ns() + wait_ns, err);
    return count >= 0;
}

static bool ask(struct serial *serial, enum command question, struct buffer *reply, size_t size,
                struct error *err)
{
    reply->size = 0;
    return send(serial, question, 0, err) && receive(serial, reply, 1, ANSWER_NS, err) &&
           (reply->size == 0 || receive(serial, reply, size, 2 * QUIET_NS, err));
}

/* The device may be in the middle of an upload, which has to pass first. */
static bool identify(struct serial *serial, struct buffer *reply, struct error *err)
{
    for (int i = 0; i < GREETINGS && !chunk_writer_is_stopped(serial->out); i++) {
        if (!reset(serial, err) ||
            !receive(serial, reply, (size_t)4 * SHORT_COUNT_MAX, QUIET_NS, err) ||
            !ask(serial, SUMP_IDENTIFY, reply, 4, err))
            return false;
        if (reply->size == 4 &&
            (memcmp(reply->bytes, "1ALS", 4) == 0 || memcmp(reply->bytes, "1SLO", 4) == 0))
            return true;
    }
    return FAIL(err, "no SUMP analyzer answers at %" PRIu64 " baud; check its firmware, and baud=",
                serial->baud);
}

static size_t groups_of(uint64_t probes)
{
    return (MIN(probes, SUMP_PROBES_MAX) + 7) / 8;
}

static unsigned oversampling(const struct sump *sump)
{
    return sump->device.firmware->swaps_pairs ? 2 : 1;
}

static bool choose_probes(struct sump *sump, struct error *err)
{
    const struct sump_device *device = &sump->device;

    if (sump->probes == 0)
        sump->probes = device->probes ? MIN(device->probes, SUMP_PROBES_MAX) : 8;
    if (device->probes && sump->probes > device->probes)
        return FAIL(err, "it has %" PRIu64 " probes; lower probes=", device->probes);
    sump->groups =
        groups_of(MAX(sump->probes, device->firmware->whole_samples ? device->probes : 0));
    sump->stride = sump->groups * oversampling(sump);
    return true;
}

/* Unless told to, it does not count on an unknown firmware to hold more samples of fewer probes. */
static bool choose_samples(struct sump *sump, struct error *err)
{
    const struct sump_device *device = &sump->device;
    uint64_t room = device->memory ? device->memory / sump->stride : SHORT_COUNT_MAX;
    uint64_t usual = device->memory ? room : 1024;

    if (device->firmware->unknown && device->memory && groups_of(device->probes) > 1)
        usual = device->memory / groups_of(device->probes);
    if (sump->samples == 0)
        sump->samples = CLAMP(usual, 4, SHORT_COUNT_MAX);
    sump->samples -= sump->samples % 4;
    return sump->samples <= room ||
           FAIL(err, "it holds %" PRIu64 " samples of these probes; lower samples=", room);
}

static bool fit_device(struct sump *sump, struct error *err)
{
    uint64_t top = sump->device.top_rate;

    if (sump->rate.num == 0)
        sump->rate = RATIO(top ? MIN(top, 1000000) : 1000000, 1);
    if (!choose_probes(sump, err) || !choose_samples(sump, err) ||
        !sump_device_period(&sump->device, sump->rate, &sump->period, err))
        return false;
    return sump->order != SUMP_ORDER_UNSTATED || !sump->device.firmware->either_order ||
           FAIL(err, "this sketch's builds send their samples in opposite orders; add order=oldest "
                     "for logic_analyzer, or order=newest for logic_analyzer_sigrok");
}

/* With no trigger, so that it starts at once; the groups of 8 probes that are not used are off. */
static bool configure(struct serial *serial, struct error *err)
{
    const struct sump *sump = &serial->sump;
    uint64_t quads = sump->samples * oversampling(sump) / 4 - 1;

    return reset(serial, err) && send(serial, SUMP_TRIGGER_MASK, 0, err) &&
           send(serial, SUMP_TRIGGER_VALUE, 0, err) &&
           send(serial, SUMP_TRIGGER_SETUP, TRIGGER_STARTS, err) &&
           send(serial, SUMP_DIVIDER, sump->period / oversampling(sump) - 1, err) &&
           (sump->device.memory > SHORT_COUNT_MAX
                ? send(serial, SUMP_READ_COUNT, quads, err) &&
                      send(serial, SUMP_DELAY_COUNT, quads, err)
                : send(serial, SUMP_COUNTS, quads << 16 | quads, err)) &&
           send(serial, SUMP_FLAGS, (low_bits(4) & ~low_bits(sump->groups)) << 2, err);
}

static bool meet(struct serial *serial, struct sump_device device, struct error *err)
{
    if (!serial->sump.device.firmware) {
        serial->sump.device = device;
        return fit_device(&serial->sump, err);
    }
    serial->stranger = !sump_device_equals(&device, &serial->sump.device);
    return !serial->stranger || FAIL(err, "it is another analyzer now, \"%s\"", device.name.text);
}

static bool greet(struct serial *serial, struct error *err)
{
    struct buffer reply = { 0 };
    bool ok =
        identify(serial, &reply, err) && ask(serial, SUMP_METADATA, &reply, 1024, err) &&
        meet(serial, sump_device_read((struct scanner){ reply.bytes, reply.size, false }), err) &&
        configure(serial, err);

    buffer_free(&reply);
    return ok || FAIL_AT(err, "%s", serial->path);
}

static bool begin(struct serial *serial, struct error *err)
{
    struct ratio tick;

    if (serial->options->raw)
        return FAIL(err, "serial: mode=sump does not take --raw; give probes=N");
    ratio_make(serial->sump.period, SUMP_CLOCK_HZ, &tick);
    serial_begin_samples(serial, "SUMP analyzer", serial->sump.probes, timebase_seconds(tick, 0));
    if (ratio_compare(serial->sump.rate, RATIO(tick.den, tick.num)) != 0)
        chunk_writer_note(serial->out, "%s cannot keep that rate, so it samples at %s",
                          serial->path, units_hertz(quotient_to_double(tick.den, tick.num)).text);
    return true;
}

static void pour_buffer(struct serial *serial, const struct buffer *upload)
{
    const struct sump *sump = &serial->sump;
    size_t size = groups_of(sump->probes);

    chunk_writer_gap(serial->out, NULL);
    for (size_t done = 0; done < sump->samples;) {
        size_t room_size = 0;
        uint8_t *room = chunk_writer_room(serial->out, &room_size);
        size_t at = 0;

        for (; at < room_size && done < sump->samples; at += size, done++) {
            size_t index = sump->order == SUMP_ORDER_OLDEST ? done : sump->samples - 1 - done;

            memcpy(room + at, upload->bytes + sump->stride * index, size);
        }
        chunk_writer_fill(serial->out, at);
    }
    chunk_writer_gap(serial->out, uploading);
}

static uint64_t filling_ns(const struct sump *sump)
{
    uint64_t samples = sump->device.firmware->fills_memory
                           ? MIN(sump->device.memory / sump->stride, SUMP_SAMPLES_MAX)
                           : 0;

    return MAX(samples, sump->samples) * sump->period * (NS_PER_S / SUMP_CLOCK_HZ);
}

/* Many firmwares keep only 16 bits of the divider. One that does so answers too soon. */
static bool check_pace(const struct sump *sump, uint64_t taken_ns, struct error *err)
{
    if (!sump->device.firmware->unknown || sump->period <= UINT16_MAX ||
        taken_ns >= filling_ns(sump) / 100 * 97)
        return true;
    return FAIL(err,
                "it took %s for samples that last %s, so it cannot sample so slowly; give "
                "rate=1600Hz or more",
                units_seconds((double)taken_ns / 1e9, 3).text,
                units_seconds((double)filling_ns(sump) / 1e9, 3).text);
}

/* Arms the device, reads all that it sends, and sets it up for the next time. */
static bool fetch(struct serial *serial, struct buffer *upload, struct error *err)
{
    struct chunk_writer *out = serial->out;
    size_t size = serial->sump.samples * serial->sump.stride;
    uint64_t armed_ns = clock_now_ns();

    if (!send(serial, SUMP_ARM, 0, err))
        return false;
    if (out->gap) {
        out->now = MAX(chunk_writer_tick_at(out, armed_ns), out->now + 1);
        chunk_writer_flush(out);
    }
    upload->size = 0;
    if (!receive(serial, upload, 1, filling_ns(&serial->sump) + PATIENCE_NS, err))
        return false;
    if (upload->size == 0)
        return FAIL(err, "it was armed, but sent no samples; check its firmware, and rate=");
    if (!check_pace(&serial->sump, clock_now_ns() - armed_ns, err) ||
        !receive(serial, upload, size, PATIENCE_NS, err))
        return false;
    if (upload->size < size)
        return FAIL(err, "it sent %zu bytes of %zu, and fell silent; lower samples=", upload->size,
                    size);
    if (!configure(serial, err) || !receive(serial, upload, size + 1, 0, err))
        return false;
    return upload->size == size ||
           FAIL(err,
                "it sent more than the %zu bytes asked for; give all its probes in probes=", size);
}

/* Trouble with the first buffer is an error. After that the device is known to work. */
static enum pour_end pour(struct serial *serial, struct error *err)
{
    struct buffer upload = { 0 };
    bool ok = true;

    while (ok && !chunk_writer_is_stopped(serial->out)) {
        struct port_faults before = port_faults(&serial->port);

        ok = fetch(serial, &upload, err);
        if (ok && port_faults(&serial->port).damaged == before.damaged)
            pour_buffer(serial, &upload);
        else if (ok && serial->out->now == 0)
            ok = FAIL(err, "its samples came with framing errors; check the cable, and baud=");
    }
    buffer_free(&upload);
    if (chunk_writer_is_stopped(serial->out))
        return POUR_STOPPED;
    return serial->out->now == 0 ? POUR_FAILED : POUR_GONE;
}

const struct serial_mode sump_mode = { .name = "sump",
                                       .keys = "rate probes samples order",
                                       .greet = greet,
                                       .begin = begin,
                                       .pour = pour };
