/*
 * "sigrok:DRIVER[,KEY=VALUE...]": a USB analyzer, through sigrok-cli. Each run of that gives a
 * stretch of samples, in which time follows their count. When it ends or stalls it is run again,
 * and the time between is a gap, which follows the system's clock.
 */
#include <string.h>
#include <sys/wait.h>

#include "base/text.h"
#include "dcu/sources/io/presence.h"
#include "dcu/sources/sigrok/device.h"
#include "dcu/sources/sigrok/samples.h"
#include "dcu/sources/sigrok/usb_socket.h"
#include "dcu/sources/source.h"

#define START_PATIENCE_NS (20 * NS_PER_S) /* for a stream's first samples, and for a buffer */
#define LAG_MAX_NS (3 * NS_PER_S)         /* of a stream's samples, behind the clock */
#define JITTER_NS (100 * NS_PER_MS)       /* in when they arrive */
#define PAUSE_MIN_NS (10 * NS_PER_MS)
#define PAUSE_MAX_NS (2 * NS_PER_S)
#define WORTHWHILE_NS (100 * NS_PER_MS) /* of a stretch that ends the backing off */
#define STEADY_NS (3600 * NS_PER_S)     /* of one that makes earlier overruns forgotten */

enum {
    BATCH_BYTES = 1 << 18,
    BACKLOG_MAX = 1 << 28,
    PACKET_SAMPLES = 1024, /* that a slow stream may wait for */
    OVERRUNS_TOLD = 3,     /* and again at each tenfold */
};

/* How a run of sigrok-cli ended. */
enum ending { GOING, OVERRUN, TOO_SLOW, STALLED, BUFFER_DONE, NEW_RATE, FAILED, UNPLUGGED };

static const char *const reasons[] = {
    [OVERRUN] = "the analyzer's stream ended, as at a USB overrun",
    [TOO_SLOW] = "the analyzer's samples came more slowly than its rate",
    [STALLED] = "the analyzer stalled",
    [BUFFER_DONE] = "the analyzer was between two buffers",
    [NEW_RATE] = "the analyzer changed its rate",
    [FAILED] = "sigrok-cli failed",
    [UNPLUGGED] = presence_gap,
};

struct stretch {
    uint64_t launched_ns;
    uint64_t first_ns; /* when its first sample was taken; 0 until that has come */
    uint64_t heard_ns, poured_ns;
    uint64_t reached_ns; /* up to when its samples account for the clock's time */
    uint64_t count;
};

struct analyzer {
    struct chunk_writer *out;
    const char *name;
    struct sigrok_device device;
    struct child child;
    struct sigrok_samples samples;
    struct stretch stretch;
    uint64_t rate;      /* of the ticks */
    uint64_t origin_ns; /* of tick 0; 0 until the source has begun */
    uint64_t lead;      /* in ticks: how far the count had run ahead of the clock */
    uint64_t pause_ns;
    uint64_t overruns, overruns_to_tell;
    struct error told; /* why it gives nothing; empty while it works */
};

/* All times here are by this clock, which goes on while the machine sleeps. */
static uint64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static uint64_t length_ns(const struct analyzer *analyzer, uint64_t samples)
{
    return (uint64_t)MIN((u128)samples * NS_PER_S / analyzer->rate, UINT64_MAX / 4);
}

static uint64_t ticks_in(const struct analyzer *analyzer, uint64_t ns)
{
    return (uint64_t)((u128)ns * analyzer->rate / NS_PER_S);
}

static uint64_t tick_at(const struct analyzer *analyzer, uint64_t time_ns)
{
    return ticks_in(analyzer, time_ns - MIN(time_ns, analyzer->origin_ns));
}

static void extend_gap(struct analyzer *analyzer, uint64_t to_ns)
{
    struct chunk_writer *out = analyzer->out;

    if (!out->gap)
        return;
    out->now = MAX(out->now, tick_at(analyzer, to_ns) + analyzer->lead);
    chunk_writer_flush(out);
}

/* While no samples can come, intervals go on ending. */
static bool pass_time(void *context)
{
    struct analyzer *analyzer = context;

    extend_gap(analyzer, now_ns());
    return !chunk_writer_is_stopped(analyzer->out);
}

static void declare_probes(const struct analyzer *analyzer)
{
    const struct sigrok_device *device = &analyzer->device;
    const word_list *names = &device->address->names;

    for (size_t i = 0; i < device->bits.count; i++) {
        const char *channel = device->description.model.channels.items[device->bits.items[i]];
        bool renamed = names->count > 0 && words_find(names, channel) == names->count;

        chunk_writer_declare(analyzer->out,
                             &(struct probe){ .name = names->count ? names->items[i] : channel,
                                              .other_name = renamed ? channel : NULL,
                                              .id = device->bits.items[i] });
    }
}

static void begin(struct analyzer *analyzer)
{
    const struct sigrok_device *device = &analyzer->device;
    struct chunk_writer *out = analyzer->out;
    struct label rate = units_hertz((double)analyzer->rate);
    const char *model = device->description.model.name;

    analyzer->origin_ns = analyzer->stretch.first_ns;
    out->origin_ns = clock_now_ns() - (now_ns() - analyzer->origin_ns);
    /* Half a second, since at a high rate the usual backlog is less than a busy disk's pause. */
    ring_keep_at_least(out->ring, MIN(analyzer->rate * device->sample_size / 2, BACKLOG_MAX));
    declare_probes(analyzer);
    chunk_writer_begin(
        out,
        (struct source_info){ .format = *model ? model : "USB analyzer",
                              .timebase = timebase_seconds(RATIO(1, analyzer->rate), 0),
                              .sampled = true,
                              .length = TICK_NEVER,
                              .displays = "" },
        device->sample_size);
    if (!device->address->rate)
        chunk_writer_note(out, "%s samples at %s; samplerate= sets another rate", analyzer->name,
                          rate.text);
    else if (device->address->rate != analyzer->rate)
        chunk_writer_note(out, "%s cannot keep that rate, so it samples at %s", analyzer->name,
                          rate.text);
    if (!device->description.streams)
        chunk_writer_note(out, "%s cannot stream, so it gives buffers of %s, with gaps between",
                          analyzer->name,
                          units_seconds((double)length_ns(analyzer, device->buffer) / 1e9, 3).text);
}

/* A stream's samples have only just been taken. A buffer stands where it was asked for. */
static void start_stretch(struct analyzer *analyzer, uint64_t samples)
{
    struct stretch *stretch = &analyzer->stretch;
    uint64_t since_ns = now_ns() - stretch->launched_ns;

    stretch->first_ns = stretch->launched_ns;
    if (!analyzer->device.buffer)
        stretch->first_ns += since_ns - MIN(since_ns, length_ns(analyzer, samples));
    stretch->reached_ns = stretch->first_ns;
    if (!analyzer->origin_ns)
        begin(analyzer);
    extend_gap(analyzer, stretch->first_ns);
    chunk_writer_gap(analyzer->out, NULL);
    if (*analyzer->told.text)
        presence_regained(analyzer->out, analyzer->name);
    *analyzer->told.text = '\0';
}

/* Hands on the whole samples that are ready. */
static void pour(struct analyzer *analyzer)
{
    struct stretch *stretch = &analyzer->stretch;
    uint64_t count = analyzer->samples.ready / analyzer->device.sample_size;
    size_t size = count * analyzer->device.sample_size;
    uint64_t covered_ns = length_ns(analyzer, count);

    if (count == 0)
        return;
    if (stretch->count == 0)
        start_stretch(analyzer, count);
    for (size_t done = 0, part = 0; done < size; done += part) {
        uint8_t *room = chunk_writer_room(analyzer->out, &part);

        part = MIN(part, size - done);
        memcpy(room, analyzer->samples.bytes.bytes + done, part);
        chunk_writer_fill(analyzer->out, part);
    }
    sigrok_samples_drop(&analyzer->samples, size);
    stretch->count += count;
    stretch->poured_ns = now_ns();
    /* A crystal that is slow by less than a thousandth never falls behind. */
    stretch->reached_ns =
        MIN(stretch->reached_ns + covered_ns + covered_ns / 1000, stretch->heard_ns);
}

/* A rate that is stated before the very first sample is the real one. */
static bool sift(struct analyzer *analyzer)
{
    struct sigrok_samples *samples = &analyzer->samples;

    while (!sigrok_samples_sift(samples, analyzer->rate)) {
        if (analyzer->origin_ns || samples->ready > 0 || samples->rate > SIGROK_RATE_MAX)
            return false;
        analyzer->rate = samples->rate;
    }
    return true;
}

static enum ending check_pace(const struct analyzer *analyzer)
{
    const struct stretch *stretch = &analyzer->stretch;
    uint64_t buffer = analyzer->device.buffer;
    uint64_t slack_ns = length_ns(analyzer, buffer ? 2 * buffer : PACKET_SAMPLES);
    uint64_t silence_ns = now_ns() - stretch->heard_ns;

    if (buffer || stretch->count == 0)
        return silence_ns > START_PATIENCE_NS + slack_ns ? STALLED : GOING;
    if (now_ns() - stretch->reached_ns <= LAG_MAX_NS + slack_ns)
        return GOING;
    return silence_ns > LAG_MAX_NS / 2 ? STALLED : TOO_SLOW;
}

/* Until the output ends, which gives GOING, or there is reason to give it up. */
static enum ending follow(struct analyzer *analyzer)
{
    struct child *child = &analyzer->child;
    struct buffer *bytes = &analyzer->samples.bytes;
    struct stretch *stretch = &analyzer->stretch;
    enum ending ending = GOING;

    while (ending == GOING && child->output >= 0) {
        struct pollfd watch[3] = { { .fd = child->output, .events = POLLIN },
                                   { .fd = child->errors, .events = POLLIN } };
        size_t wanted = BATCH_BYTES - bytes->size % BATCH_BYTES;

        if (!chunk_writer_poll(analyzer->out, watch, 2, clock_now_ns() + CHUNK_WRITER_FLUSH_NS))
            break;

        size_t size = child_read(child, buffer_room(bytes, wanted), wanted);

        bytes->size += size;
        stretch->heard_ns = size ? now_ns() : stretch->heard_ns;
        ending = sift(analyzer) ? GOING : NEW_RATE;
        if (size == wanted || now_ns() - stretch->poured_ns >= CHUNK_WRITER_FLUSH_NS)
            pour(analyzer);
        ending = ending == GOING ? check_pace(analyzer) : ending;
    }
    if (ending == GOING && bytes->size - analyzer->samples.ready < strlen("META")) /* no line */
        analyzer->samples.ready = bytes->size;
    pour(analyzer);
    return ending;
}

static enum ending explain(struct analyzer *analyzer, enum ending ending, int status,
                           struct error *why)
{
    if (ending == NEW_RATE) {
        error_set(why, "it now samples at %s, and did at %s",
                  units_hertz((double)analyzer->samples.rate).text,
                  units_hertz((double)analyzer->rate).text);
        return ending;
    }
    if (ending == GOING && status != 0)
        return sigrok_cli_explain(buffer_text(&analyzer->child.messages), status, why) ==
                       SIGROK_NO_DEVICE
                   ? UNPLUGGED
                   : FAILED;
    error_set(why, "it sends no samples; lower samplerate=, or try another USB socket");
    if (ending != GOING)
        return ending;
    return analyzer->device.buffer && analyzer->stretch.count ? BUFFER_DONE : OVERRUN;
}

/* One run of sigrok-cli. The part of a sample at its end is dropped. */
static enum ending capture(struct analyzer *analyzer, struct error *why)
{
    uint64_t launched_ns = now_ns();

    analyzer->stretch = (struct stretch){ .launched_ns = launched_ns, .heard_ns = launched_ns };
    analyzer->samples.bytes.size = analyzer->samples.ready = 0;
    extend_gap(analyzer, launched_ns);
    if (!sigrok_device_capture(&analyzer->device, &analyzer->child, why))
        return analyzer->device.socket ? UNPLUGGED : FAILED;

    enum ending ending = follow(analyzer);

    return explain(analyzer, ending, child_stop(&analyzer->child), why);
}

/* What comes back may be another analyzer, whose samples mean something else. */
static enum ending check_device(struct analyzer *analyzer, struct error *why)
{
    struct sigrok_device found = { .address = analyzer->device.address,
                                   .socket = analyzer->device.socket };
    enum ending ending = GOING;

    if (!sigrok_device_study(&found, (struct sigrok_waiter){ pass_time, analyzer }, why)) {
        ending = found.cause == SIGROK_NO_DEVICE ? UNPLUGGED : FAILED;
    } else if (!sigrok_device_equals(&found, &analyzer->device)) {
        error_set(why, "it is another analyzer now, %.200s", found.description.model.name);
        ending = UNPLUGGED;
    }
    sigrok_device_free(&found);
    return ending;
}

/* Half of what overruns, or most of what did arrive. */
static void advise_rate(const struct analyzer *analyzer, enum ending ending)
{
    const struct stretch *stretch = &analyzer->stretch;
    uint64_t arrived =
        (uint64_t)((u128)stretch->count * NS_PER_S / MAX(stretch->heard_ns - stretch->first_ns, 1));
    uint64_t most = ending == TOO_SLOW ? MIN(arrived, analyzer->rate) / 4 * 3 : analyzer->rate / 2;
    uint64_t rate = sigrok_rate_up_to(&analyzer->device.description, most);
    struct label now = units_hertz((double)analyzer->rate);

    if (rate)
        chunk_writer_note(analyzer->out,
                          "%s has lost its stream %" PRIu64 " times at %s; %s should hold "
                          "(samplerate=%" PRIu64 "), and a USB socket without a hub helps",
                          analyzer->name, analyzer->overruns, now.text,
                          units_hertz((double)rate).text, rate);
    else
        chunk_writer_note(analyzer->out,
                          "%s has lost its stream %" PRIu64 " times at %s, and has no rate "
                          "much lower; try another cable, and a USB socket without a hub",
                          analyzer->name, analyzer->overruns, now.text);
}

static void count_overrun(struct analyzer *analyzer, enum ending ending)
{
    if (length_ns(analyzer, analyzer->stretch.count) >= STEADY_NS)
        analyzer->overruns = 0;
    if (analyzer->overruns++ == 0)
        analyzer->overruns_to_tell = OVERRUNS_TOLD;
    if (analyzer->overruns < analyzer->overruns_to_tell)
        return;
    advise_rate(analyzer, ending);
    analyzer->overruns_to_tell *= 10;
}

/* Where the analyzer's clock is the faster one, the gap still has its true length. */
static void end_stretch(struct analyzer *analyzer, enum ending ending)
{
    struct chunk_writer *out = analyzer->out;
    const struct stretch *stretch = &analyzer->stretch;
    uint64_t due = tick_at(analyzer, stretch->heard_ns);

    analyzer->lead = out->now > due + ticks_in(analyzer, JITTER_NS) ? out->now - due : 0;
    if (length_ns(analyzer, stretch->count) >= WORTHWHILE_NS || ending == BUFFER_DONE)
        analyzer->pause_ns = 0;
    if (ending == OVERRUN || ending == TOO_SLOW)
        count_overrun(analyzer, ending);
}

static void start_gap(struct analyzer *analyzer, enum ending ending, const struct error *why)
{
    struct chunk_writer *out = analyzer->out;
    bool was_running = !out->gap;

    if (was_running)
        end_stretch(analyzer, ending);
    if (ending == UNPLUGGED) /* which also looks like an overrun at first */
        analyzer->overruns = 0;
    if ((!was_running || ending == FAILED || ending == NEW_RATE) &&
        strcmp(analyzer->told.text, why->text) != 0) {
        presence_lost(out, analyzer->name, why->text);
        analyzer->told = *why;
    }
    chunk_writer_gap(out, reasons[ending]);
    out->now += was_running;
}

static bool back_off(struct analyzer *analyzer)
{
    analyzer->pause_ns = CLAMP(2 * analyzer->pause_ns, PAUSE_MIN_NS, PAUSE_MAX_NS);
    for (uint64_t until_ns = now_ns() + analyzer->pause_ns; now_ns() < until_ns;)
        if (!pass_time(analyzer) ||
            !chunk_writer_sleep(analyzer->out, clock_now_ns() + CHUNK_WRITER_FLUSH_NS))
            return false;
    return true;
}

/* Trouble before the first sample is an error. After that the analyzer is known to work. */
static bool supervise(struct analyzer *analyzer, struct error *why)
{
    enum ending ending = capture(analyzer, why);

    if (!analyzer->origin_ns)
        return false;
    while (!chunk_writer_is_stopped(analyzer->out)) {
        start_gap(analyzer, ending, why);
        if (ending != BUFFER_DONE && !back_off(analyzer))
            break;
        ending = *analyzer->told.text ? check_device(analyzer, why) : GOING;
        if (ending == GOING)
            ending = capture(analyzer, why);
    }
    return true;
}

static bool take_options(const struct source_options *options, struct sigrok_address *address,
                         struct error *err)
{
    if (options->raw)
        return FAIL(err, "leave out --raw; the analyzer tells its channels");
    if (options->rate.num && (address->rate || options->rate.den != 1))
        return FAIL(err, "leave out --rate; samplerate= sets the rate");
    if (options->rate.num)
        address->rate = options->rate.num;
    return true;
}

static bool run(const char *text, const struct source_options *options, struct chunk_writer *out,
                struct error *err)
{
    struct sigrok_address address;
    struct analyzer analyzer = { .out = out, .device.address = &address };
    struct sigrok_waiter waiter = { pass_time, &analyzer };
    bool ok = sigrok_address_parse(text, &address, err) && take_options(options, &address, err) &&
              (address.driver || sigrok_find_only(&address, waiter, err));
    char *name = memory_format("sigrok%s%s", ok ? ":" : "", ok ? address.driver : "");
    char *socket = ok && address.conn ? usb_socket_find(USB_SOCKETS, address.conn) : NULL;

    analyzer.name = name;
    analyzer.device.socket = socket;
    ok = ok && sigrok_device_study(&analyzer.device, waiter, err);
    analyzer.rate = analyzer.device.rate;
    ok = (ok && supervise(&analyzer, err)) || FAIL_AT(err, "%s", name);
    sigrok_device_free(&analyzer.device);
    sigrok_address_free(&address);
    buffer_free(&analyzer.child.messages);
    buffer_free(&analyzer.samples.bytes);
    free(socket);
    free(name);
    return ok;
}

const struct source_driver sigrok_driver = { .scheme = "sigrok", .kind = SOURCE_LIVE, .run = run };
