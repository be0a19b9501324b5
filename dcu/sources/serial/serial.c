/* "serial:DEVICE[,KEY=VALUE...]": its settings, and riding out the times when DEVICE is gone. */
#include "dcu/sources/serial/serial.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "dcu/sources/io/presence.h"
#include "dcu/sources/io/settings.h"
#include "isa/link/tty.h"

enum key { KEY_MODE, KEY_BAUD, KEY_POLL, KEY_RATE, KEY_PROBES, KEY_SAMPLES, KEY_ORDER, KEYS };

static const struct setting settings[KEYS] = {
    [KEY_MODE] = { "mode", "lines|raw|sump" },
    [KEY_BAUD] = { "baud", "N" },
    [KEY_POLL] = { "poll", "TIME" },
    [KEY_RATE] = { "rate", "RATE" },
    [KEY_PROBES] = { "probes", "N" },
    [KEY_SAMPLES] = { "samples", "N" },
    [KEY_ORDER] = { "order", "newest|oldest" },
};

static const struct serial_mode *find_mode(const char *name)
{
    static const struct serial_mode *const modes[] = { &lines_mode, &raw_mode, &sump_mode };

    for (size_t i = 0; name && i < COUNT_OF(modes); i++)
        if (strcmp(modes[i]->name, name) == 0)
            return modes[i];
    return &lines_mode;
}

static bool apply(struct serial *serial, enum key key, const char *value, struct error *err)
{
    switch (key) {
    case KEY_BAUD:
        return units_parse_whole(value, 1, INT32_MAX, &serial->baud, err);
    case KEY_POLL:
        return settings_parse_ns(value, NS_PER_MS / 10, NS_PER_S, &serial->lines.poll_ns, err);
    case KEY_RATE:
        return units_parse_rate(value, &serial->sump.rate, err);
    case KEY_PROBES:
        return units_parse_whole(value, 1, SUMP_PROBES_MAX, &serial->sump.probes, err);
    case KEY_SAMPLES:
        return units_parse_whole(value, 4, SUMP_SAMPLES_MAX, &serial->sump.samples, err);
    case KEY_ORDER:
        serial->sump.order = strcmp(value, "oldest") == 0 ? SUMP_ORDER_OLDEST : SUMP_ORDER_NEWEST;
        return true;
    default:
        return true;
    }
}

static bool parse(struct serial *serial, char *text, const struct serial_mode **mode,
                  struct error *err)
{
    const char *values[KEYS] = { 0 };
    const char *value = NULL;
    size_t key = 0;

    serial->path = strsep(&text, ",");
    if (!*serial->path)
        return FAIL(err, "the device is missing; write such as serial:/dev/ttyUSB0,mode=lines");
    while (text) {
        if (!settings_find(settings, KEYS, strsep(&text, ","), &key, &value, err))
            return false;
        values[key] = value;
    }
    *mode = find_mode(values[KEY_MODE]);
    for (enum key i = 0; i < KEYS; i++) {
        if (values[i] && i != KEY_MODE && i != KEY_BAUD &&
            !text_is_one_of(settings[i].key, (*mode)->keys))
            return FAIL(err, "mode=%s does not take %s=; %s", (*mode)->name, settings[i].key,
                        i == KEY_RATE && strcmp((*mode)->name, "raw") == 0 ? "give --rate"
                                                                           : "leave it out");
        if (values[i] && !apply(serial, i, values[i], err))
            return FAIL_AT(err, "%s", settings[i].key);
    }
    return true;
}

void serial_begin_samples(struct serial *serial, const char *format, uint64_t probes,
                          struct timebase timebase)
{
    struct source_info info = { .format = format,
                                .timebase = timebase,
                                .sampled = true,
                                .length = TICK_NEVER,
                                .displays = "" };

    for (uint32_t id = 0; id < probes; id++)
        chunk_writer_declare(
            serial->out, &(struct probe){ .name = label_printf("D%" PRIu32, id).text, .id = id });
    chunk_writer_begin(serial->out, info, (probes + 7) / 8);
}

static bool open_device(struct serial *serial, const struct serial_mode *mode, struct error *err)
{
    if (port_open(&serial->port, serial->path, serial->baud, err) &&
        (!mode->greet || mode->greet(serial, err)))
        return true;
    port_close(&serial->port);
    return false;
}

/* Another device that has taken the name is not even opened, since that may restart it. */
static bool reopen_device(struct serial *serial, const struct serial_mode *mode)
{
    struct adapter found = adapter_find(serial->path);
    bool told = serial->stranger;
    struct error why = { 0 };

    serial->stranger = *found.identity && strcmp(found.identity, serial->adapter.identity) != 0;
    if (serial->stranger)
        error_set(&why, "%s is now %s, and was %s", serial->path, found.identity,
                  serial->adapter.identity);
    else if (*found.identity && open_device(serial, mode, &why))
        return true;
    if (serial->stranger && !told)
        chunk_writer_note(serial->out, "%s; measuring goes on when the first one returns",
                          why.text);
    return false;
}

/* The gap lasts as long by the clock as the device is away, so intervals go on ending. */
static void await_return(struct serial *serial, const struct serial_mode *mode, const char *why)
{
    struct chunk_writer *out = serial->out;
    uint64_t left_at = chunk_writer_tick_at(out, clock_now_ns());
    uint64_t first = out->now + 1;
    uint64_t retry_ns = 0;
    bool back = false;

    port_close(&serial->port);
    presence_lost(out, serial->path, why);
    chunk_writer_gap(out, presence_gap);
    while (!back && chunk_writer_sleep(out, clock_now_ns() + CHUNK_WRITER_FLUSH_NS)) {
        if (clock_now_ns() >= retry_ns) {
            back = reopen_device(serial, mode);
            retry_ns = clock_now_ns() + PRESENCE_RETRY_NS;
        }
        out->now = first + chunk_writer_tick_at(out, clock_now_ns()) - left_at;
        chunk_writer_flush(out);
    }
    if (back)
        presence_regained(out, serial->path);
}

static bool measure(struct serial *serial, const struct serial_mode *mode, struct error *err)
{
    enum pour_end end = POUR_STOPPED;

    serial->adapter = adapter_find(serial->path);
    if (!open_device(serial, mode, err) || !mode->begin(serial, err))
        return false;
    while (!chunk_writer_is_stopped(serial->out) && (end = mode->pour(serial, err)) == POUR_GONE)
        await_return(serial, mode, err->text);
    return end != POUR_FAILED || FAIL_AT(err, "%s", serial->path);
}

static bool run(const char *address, const struct source_options *options, struct chunk_writer *out,
                struct error *err)
{
    struct serial serial = { .options = options,
                             .out = out,
                             .port.fd = -1,
                             .baud = TTY_BAUD_DEFAULT,
                             .lines.poll_ns = NS_PER_MS,
                             .sump.rate = options->rate };
    const struct serial_mode *mode = NULL;
    char *text = memory_text(address);
    bool ok =
        (parse(&serial, text, &mode, err) || FAIL_AT(err, "serial")) && measure(&serial, mode, err);

    chunk_writer_offer(out, (struct outputs){ 0 });
    port_close(&serial.port);
    free(text);
    return ok;
}

const struct source_driver serial_driver = { .scheme = "serial", .kind = SOURCE_LIVE, .run = run };
