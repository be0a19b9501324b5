/*
 * "A + B": live sources on one time axis. Each part runs as it would alone, in a stream of its own.
 * This driver reads their rings, and merges their changes as far as all of them are known. Lane L
 * of part P becomes lane L * parts + P, so every part's catalogue can grow.
 */
#include <string.h>
#include <sys/eventfd.h>

#include "base/text.h"
#include "dcu/sources/stream.h"

enum { PARTS_MAX = 8 };

struct part {
    struct stream *stream;
    struct ring_reader *reader;
    uint64_t tick_ns;
    uint64_t lead_ns; /* how long before the joined source it began */
    size_t listed;    /* entries of its catalogue */
    const struct chunk *chunk;
    size_t poured; /* of that chunk's changes */
};

struct join {
    struct chunk_writer *out;
    struct streams streams;
    struct part parts[PARTS_MAX];
    uint32_t count;
    struct buffer format, displays;
    bool growing;
    char *gap;
};

static bool await_parts(struct join *join)
{
    struct pollfd watch[2] = { { .fd = join->streams.wake, .events = POLLIN } };
    bool running = chunk_writer_poll(join->out, watch, 1, clock_now_ns() + CHUNK_WRITER_FLUSH_NS);

    eventfd_read(join->streams.wake, &(eventfd_t){ 0 });
    return running;
}

static bool open_part(struct join *join, const char *name, struct error *err)
{
    const char *address = NULL;

    if (source_find_driver(name, &address)->kind != SOURCE_LIVE)
        return FAIL(
            err,
            "%.200s is not live, so it has no clock to share; join gpio:, serial:, host: and soft:",
            name);
    if (join->count == PARTS_MAX)
        return FAIL(err, "up to %d sources can be joined; leave some out", PARTS_MAX);

    struct part *part = &join->parts[join->count];

    part->stream = stream_open(&join->streams, name, &(struct source_options){ 0 }, err);
    if (!part->stream)
        return false;
    part->reader = ring_join(stream_ring(part->stream), &(uint64_t){ 0 });
    join->count++;
    return true;
}

static bool describe_part(struct join *join, struct part *part, struct error *err)
{
    const struct source_info *info = NULL;
    enum outcome outcome = OUTCOME_STARVED;

    do
        outcome = catalogue_info(stream_catalogue(part->stream), &info, err);
    while (outcome == OUTCOME_STARVED && await_parts(join));
    if (outcome != OUTCOME_DONE)
        return outcome == OUTCOME_STARVED && FAIL(err, "stopped before all sources were open");
    part->tick_ns = ratio_floor(info->timebase.tick, NS_PER_S);
    if (info->sampled || part->tick_ns != ratio_ceil(info->timebase.tick, NS_PER_S))
        return FAIL(
            err,
            "samples (%s) keep the clock of their device, not this machine's; measure them alone",
            info->format);
    buffer_printf(&join->format, "%s%s", join->format.size ? ", " : "", info->format);
    buffer_add_text(&join->displays, info->displays);
    join->growing |= info->growing;
    return true;
}

static uint32_t joined_id(const struct join *join, const struct part *part, uint32_t id)
{
    return (id / 64 * join->count + (uint32_t)(part - join->parts)) * 64 + id % 64;
}

static void declare_news(struct join *join, struct part *part)
{
    struct catalogue *catalogue = stream_catalogue(part->stream);
    struct buffer page = { 0 };

    for (; part->listed < catalogue_size(catalogue); page.size = 0) {
        catalogue_list(catalogue, part->listed, &page);

        struct record_reader reader = { .input = { .next = page.bytes, .left = page.size } };

        for (struct record record; record_next(&reader, &record); part->listed++) {
            record.probe.id = joined_id(join, part, record.probe.id);
            chunk_writer_declare(join->out, &record.probe);
        }
    }
    buffer_free(&page);
}

static struct part *part_of(struct join *join, uint32_t *probe)
{
    struct part *part = &join->parts[*probe / 64 % join->count];

    *probe = *probe / 64 / join->count * 64 + *probe % 64;
    return part;
}

static bool set_output(void *context, uint32_t probe, bool level, struct error *err)
{
    const struct part *part = part_of(context, &probe);

    return stream_output(part->stream, probe, level, err);
}

static enum outcome obey(void *context, struct order *order, struct error *err)
{
    uint32_t probe = order->probe;
    const struct part *part = part_of(context, &order->probe);
    enum outcome outcome = stream_order(part->stream, order, err);

    order->probe = probe;
    return outcome;
}

/* The axis starts when the last part did. */
static void begin(struct join *join)
{
    struct chunk_writer *out = join->out;

    for (size_t i = 0; i < join->count; i++)
        out->origin_ns = MAX(out->origin_ns, stream_origin_ns(join->parts[i].stream));
    for (size_t i = 0; i < join->count; i++) {
        join->parts[i].lead_ns = out->origin_ns - stream_origin_ns(join->parts[i].stream);
        declare_news(join, &join->parts[i]);
    }
    chunk_writer_offer(out, (struct outputs){ .set = set_output, .context = join, .obey = obey });
    chunk_writer_begin(out,
                       (struct source_info){ .format = buffer_text(&join->format),
                                             .timebase = timebase_seconds(RATIO(1, NS_PER_S), 0),
                                             .length = TICK_NEVER,
                                             .displays = buffer_text(&join->displays),
                                             .growing = join->growing },
                       0);
}

static uint64_t joined_tick(const struct part *part, uint64_t tick)
{
    return tick * part->tick_ns - MIN(tick * part->tick_ns, part->lead_ns);
}

/* Done once the part has a chunk with something left in it, or none, at its end. */
static enum outcome load(struct join *join, struct part *part, struct error *err)
{
    struct chunk_writer *out = join->out;

    while (!part->chunk || (part->poured == part->chunk->change_count &&
                            joined_tick(part, part->chunk->end) <= out->now)) {
        part->chunk = NULL;
        part->poured = 0;

        enum outcome outcome = ring_read(part->reader, &part->chunk, err);

        if (outcome != OUTCOME_DONE || !part->chunk)
            return outcome;
        declare_news(join, part);
        out->lanes = MAX(out->lanes, part->chunk->lanes * join->count);
        if (part->chunk->note)
            chunk_writer_note(out, "%s", part->chunk->note);
    }
    return OUTCOME_DONE;
}

/* The time is a gap while it is one for any part. */
static void follow_gaps(struct join *join)
{
    const char *reason = NULL;

    for (size_t i = 0; i < join->count && !reason; i++)
        reason = join->parts[i].chunk->gap;
    if (reason && join->gap ? strcmp(reason, join->gap) == 0 : reason == join->gap)
        return;

    char *old = join->gap;

    chunk_writer_gap(join->out, join->gap = memory_text(reason));
    free(old);
}

/* The part whose next change comes first, if that is by `until`. */
static struct part *find_earliest(struct join *join, uint64_t until)
{
    struct part *earliest = NULL;

    for (struct part *part = join->parts; part < join->parts + join->count; part++) {
        if (part->poured == part->chunk->change_count)
            continue;

        uint64_t tick = joined_tick(part, part->chunk->changes[part->poured].tick);

        if (tick <= until) {
            earliest = part;
            until = tick;
        }
    }
    return earliest;
}

/* Up to where the first of the chunks ends. A reading from before the start only sets a level. */
static void pour(struct join *join)
{
    struct chunk_writer *out = join->out;
    uint64_t until = TICK_NEVER;

    for (size_t i = 0; i < join->count; i++)
        until = MIN(until, joined_tick(&join->parts[i], join->parts[i].chunk->end));
    follow_gaps(join);
    for (struct part *part; (part = find_earliest(join, until));) {
        const struct change *change = &part->chunk->changes[part->poured++];

        out->now = MAX(out->now, joined_tick(part, change->tick));
        chunk_writer_change(out, joined_id(join, part, 64 * change->lane) / 64, change->value,
                            change->tick * part->tick_ns < part->lead_ns ? 0 : change->weight);
    }
    out->now = MAX(out->now, until);
}

/* It ends when any part does. */
static bool merge(struct join *join, struct error *err)
{
    while (!chunk_writer_is_stopped(join->out)) {
        enum outcome outcome = OUTCOME_DONE;

        for (size_t i = 0; i < join->count && outcome == OUTCOME_DONE; i++) {
            outcome = load(join, &join->parts[i], err);
            if (outcome == OUTCOME_FAULT || (outcome == OUTCOME_DONE && !join->parts[i].chunk))
                return outcome == OUTCOME_DONE;
        }
        if (outcome == OUTCOME_DONE) {
            pour(join);
        } else {
            chunk_writer_flush(join->out);
            await_parts(join);
        }
    }
    return true;
}

static bool open_parts(struct join *join, const char *names, struct error *err)
{
    bool ok = true;

    for (const char *rest = names; ok && rest;) {
        const char *end = strstr(rest, SOURCE_JOINER);
        char *name = memory_slice(rest, end ? (size_t)(end - rest) : strlen(rest));

        ok = open_part(join, name, err);
        rest = end ? end + strlen(SOURCE_JOINER) : NULL;
        free(name);
    }
    for (size_t i = 0; ok && i < join->count; i++)
        ok = describe_part(join, &join->parts[i], err);
    return ok;
}

static bool run(const char *names, const struct source_options *options, struct chunk_writer *out,
                struct error *err)
{
    struct join join = { .out = out };

    if (options->raw || options->rate.num)
        return FAIL(err, "joined sources take neither --raw nor --rate; leave them out");
    if (!streams_init(&join.streams, err))
        return false;

    bool ok = open_parts(&join, names, err);

    if (ok) {
        begin(&join);
        ok = merge(&join, err);
        chunk_writer_offer(out, (struct outputs){ 0 });
        chunk_writer_gap(out, NULL);
    }
    for (size_t i = 0; i < join.count; i++) {
        ring_leave(join.parts[i].reader);
        stream_close(join.parts[i].stream);
    }
    streams_free(&join.streams);
    buffer_free(&join.format);
    buffer_free(&join.displays);
    free(join.gap);
    return ok;
}

const struct source_driver join_driver = { .kind = SOURCE_LIVE, .run = run };
