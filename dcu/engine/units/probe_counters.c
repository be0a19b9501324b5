#include "dcu/engine/units/probe_counters.h"

#include <string.h>

#include "dcu/stream/tally.h"

/*
 * A time that is under way is kept as "its start, less the time before it". So either edge is the
 * same step, time = now - time, and nothing is done for a bit that stays.
 */
struct bit {
    uint64_t high, edges; /* the edges are those since the last gap or report */
};

/* What is touched more rarely. */
struct bit_totals {
    uint64_t unknown, rises, falls;
};

/*
 * A vector's changes touch too many bits to be taken one by one. They are added up side by side, in
 * 32 bits, from the tick `first` at which its bits were `high` to the tick `last`.
 */
struct batch {
    uint64_t first, last, high;
    struct word_sums *sums; /* one or two, once the vector has changed */
};

/* The wanted probes of one lane. Of several changes at a tick the last stands, so each waits. */
struct lane {
    uint64_t next, next_unknown, next_tick;
    uint64_t high, unknown; /* whose times are under way */
    uint64_t held, any;     /* the last known levels, of those that have had any */
    uint64_t wanted;
    uint32_t first; /* among the bits */
    uint32_t number, twin;
    bool batching;
};

struct range {
    uint32_t first, count;
    size_t other_lines;
};

struct probe_counters {
    const struct kernels *kernels;
    ARRAY(struct range) ranges;
    size_t line_count;
    ARRAY(struct lane) lanes;
    ARRAY(uint32_t) places; /* by lane: 2 * (index + 1), and 1 more for its twin; or 0 */
    struct bit *bits;       /* NULL until they first measure */
    struct bit_totals *totals;
    struct batch *batches; /* one a lane; those of single wires are never touched */
    size_t bit_count;
    bool following;            /* the lanes have their levels; not in a gap */
    uint64_t now;              /* the end of the last span */
    bool closed;               /* that was a change list's closing row */
    const struct chunk *chunk; /* has samples from `counted` to `now`; or NULL */
    uint64_t counted;
    struct demand wanted;
    ARRAY(struct probe_tally) tallies;
    ARRAY(struct count) lines;
};

struct probe_counters *probe_counters_new(const struct kernels *kernels)
{
    struct probe_counters *counters = NEW(struct probe_counters);

    counters->kernels = kernels;
    counters->wanted.picky = true;
    return counters;
}

void probe_counters_free(struct probe_counters *counters)
{
    if (!counters)
        return;
    for (size_t i = 0; counters->batches && i < counters->lanes.count; i++)
        free(counters->batches[i].sums);
    free(counters->batches);
    free(counters->ranges.items);
    free(counters->lanes.items);
    free(counters->places.items);
    free(counters->bits);
    free(counters->totals);
    free(counters->lines.items);
    free(counters->tallies.items);
    demand_free(&counters->wanted);
    free(counters);
}

static struct lane *find_lane(const struct probe_counters *counters, size_t number)
{
    uint32_t place = number < counters->places.capacity ? counters->places.items[number] : 0;

    return place && place % 2 == 0 ? &counters->lanes.items[place / 2 - 1] : NULL;
}

static void want(struct probe_counters *counters, uint32_t number, uint32_t twin, uint64_t bits)
{
    ARRAY_RESERVE(counters->places, MAX(number, twin) + 1);
    if (!find_lane(counters, number)) {
        ARRAY_PUSH(counters->lanes, { .number = number, .twin = twin });
        demand_add_lane(&counters->wanted, number);
        if (twin)
            counters->places.items[twin] = 2 * (uint32_t)counters->lanes.count + 1;
        counters->places.items[number] = 2 * (uint32_t)counters->lanes.count;
    }
    counters->lanes.items[counters->places.items[number] / 2 - 1].wanted |= bits;
}

bool probe_counters_add(struct probe_counters *counters, uint32_t first, uint32_t twin,
                        uint64_t count, size_t other_lines, struct error *err)
{
    if (counters->bits)
        return FAIL(err, "give a unit its plain probes before it is started");
    if (count > ISA_PLAIN_LINES - counters->line_count)
        return FAIL(err, "a unit counts up to %d plain probes", ISA_PLAIN_LINES);
    ARRAY_PUSH(counters->ranges, { first, (uint32_t)count, other_lines });
    counters->line_count += count;
    FOR_EACH_WORD (lane, first, first + count)
        want(counters, (uint32_t)lane, twin ? (uint32_t)lane + (twin - first) / 64 : 0,
             rows_in_word(lane, first, first + count));
    return true;
}

static void place_bits(struct probe_counters *counters)
{
    if (counters->bits)
        return;
    for (size_t i = 0; i < counters->lanes.count; i++) {
        counters->lanes.items[i].first = (uint32_t)counters->bit_count;
        counters->bit_count += 64 - (size_t)__builtin_clzll(counters->lanes.items[i].wanted);
    }
    counters->bits = memory_new(counters->bit_count + 1, sizeof *counters->bits);
    counters->batches = memory_new(counters->lanes.count + 1, sizeof *counters->batches);
    counters->totals = memory_new(counters->bit_count + 1, sizeof *counters->totals);
}

/* Starts or ends the high time and the unknown time of those bits. */
static void flip_times(struct probe_counters *counters, const struct lane *lane, uint64_t high,
                       uint64_t unknown, uint64_t tick)
{
    struct bit *bits = counters->bits + lane->first;
    struct bit_totals *totals = counters->totals + lane->first;

    FOR_EACH_BIT (bit, high)
        bits[bit].high = tick - bits[bit].high;
    FOR_EACH_BIT (bit, unknown)
        totals[bit].unknown = tick - totals[bit].unknown;
}

static void set_levels(struct probe_counters *counters, struct lane *lane, uint64_t levels,
                       uint64_t known)
{
    FOR_EACH_BIT (bit, (levels ^ lane->held) & known & lane->any)
        counters->bits[lane->first + bit].edges++;
    lane->held = (levels & known) | (lane->held & ~known);
    lane->any |= known;
}

static size_t halves_of(const struct lane *lane)
{
    return lane->wanted >> 32 ? 2 : 1;
}

static struct batch *batch_of(const struct probe_counters *counters, const struct lane *lane)
{
    return &counters->batches[lane - counters->lanes.items];
}

static void end_batch(struct probe_counters *counters, struct lane *lane)
{
    struct batch *batch = batch_of(counters, lane);
    struct bit *bits = counters->bits + lane->first;

    if (!lane->batching)
        return;
    flip_times(counters, lane, batch->high, 0, batch->first);
    FOR_EACH_BIT (bit, lane->wanted) {
        bits[bit].high += batch->sums[bit / 32].high[bit % 32];
        bits[bit].edges += batch->sums[bit / 32].edges[bit % 32];
    }
    flip_times(counters, lane, lane->high, 0, batch->last);
    memset(batch->sums, 0, halves_of(lane) * sizeof *batch->sums);
    lane->batching = false;
}

static void begin_batch(struct batch *batch, struct lane *lane)
{
    size_t size = halves_of(lane) * sizeof(struct word_sums);

    if (!batch->sums)
        batch->sums = memset(memory_aligned(size), 0, size);
    batch->first = batch->last = lane->next_tick;
    batch->high = lane->high;
    lane->batching = true;
}

__attribute__((noinline)) static void settle_slowly(struct probe_counters *counters,
                                                    struct lane *lane)
{
    uint64_t known = lane->wanted & ~lane->next_unknown;
    uint64_t high = lane->next & known;
    uint64_t unknown = lane->wanted & ~known;
    bool moves = (high ^ lane->high) & lane->any;

    end_batch(counters, lane);
    flip_times(counters, lane, high ^ lane->high, unknown ^ lane->unknown, lane->next_tick);
    lane->high = high;
    lane->unknown = unknown;
    set_levels(counters, lane, lane->next, known);
    if (moves && !unknown && lane->wanted & (lane->wanted - 1))
        begin_batch(batch_of(counters, lane), lane);
}

static inline __attribute__((always_inline)) void settle(struct probe_counters *counters,
                                                         struct lane *lane)
{
    struct batch *batch = batch_of(counters, lane);
    uint64_t levels = lane->next & lane->wanted;
    uint64_t edges = levels ^ lane->high;
    uint64_t tick = lane->next_tick;

    if (lane->batching && !(lane->next_unknown & lane->wanted) &&
        tick - batch->first <= UINT32_MAX) {
        uint32_t ticks = (uint32_t)(tick - batch->last);

        counters->kernels->add_change(batch->sums, (uint32_t)lane->high, ticks, (uint32_t)edges);
        if (halves_of(lane) == 2)
            counters->kernels->add_change(batch->sums + 1, (uint32_t)(lane->high >> 32), ticks,
                                          (uint32_t)(edges >> 32));
        batch->last = tick;
    } else if (lane->wanted == 1 && !((lane->next_unknown | lane->unknown | ~lane->any) & 1)) {
        struct bit *bit = &counters->bits[lane->first];

        *bit = (struct bit){ edges ? tick - bit->high : bit->high, bit->edges + edges };
    } else {
        settle_slowly(counters, lane);
        return;
    }
    lane->high = lane->held = levels;
}

void probe_counters_pass(struct probe_counters *counters, const struct change *changes,
                         size_t count)
{
    const uint32_t *places = counters->places.items;
    size_t place_count = counters->following ? counters->places.capacity : 0;

    for (size_t i = 0; i < count; i++) {
        const struct change *change = &changes[i];
        uint32_t place = change->lane < place_count ? places[change->lane] : 0;

        kernels_fetch((const uint8_t *)change, KERNEL_AHEAD, 1);
        if (!place)
            continue;

        struct lane *lane = &counters->lanes.items[place / 2 - 1];

        if (lane->next_tick != change->tick)
            settle(counters, lane);
        lane->next_tick = change->tick;
        *(place % 2 ? &lane->next_unknown : &lane->next) = change->value;
    }
}

/* A sample that lasts for that many ticks. Without any, it only becomes the last one seen. */
static void count_sample(struct probe_counters *counters, const uint8_t *sample, size_t size,
                         uint64_t ticks)
{
    for (size_t i = 0; i < counters->lanes.count; i++) {
        struct lane *lane = &counters->lanes.items[i];
        size_t at = MIN((size_t)8 * lane->number, size);
        uint64_t levels = load_little_endian(sample + at, MIN(size - at, 8)) & lane->wanted;

        if (ticks == 0)
            lane->held = levels;
        set_levels(counters, lane, levels, lane->wanted);
        FOR_EACH_BIT (bit, ticks ? levels : 0)
            counters->bits[lane->first + bit].high += ticks;
    }
}

static void add_tallies(struct probe_counters *counters, const struct probe_tally *tallies,
                        size_t count)
{
    for (size_t i = 0; i < counters->lanes.count; i++) {
        const struct lane *lane = &counters->lanes.items[i];
        struct bit *bits = counters->bits + lane->first;
        size_t first = MIN((size_t)64 * lane->number, count);

        FOR_EACH_BIT (bit, lane->wanted & low_bits(count - first)) {
            bits[bit].high += tallies[first + bit].ones;
            bits[bit].edges += tallies[first + bit].edges;
        }
    }
}

/* It waits for the chunk's end, since spans are short where the panel has work of its own. */
static void count_samples(struct probe_counters *counters)
{
    const struct chunk *chunk = counters->chunk;
    size_t count = counters->now - counters->counted;

    counters->chunk = NULL;
    if (!chunk || count == 0)
        return;

    size_t size = chunk->sample_size;
    const uint8_t *first = chunk_sample(chunk, counters->counted);

    count_sample(counters, first, size, chunk->steady ? count : 1);
    if (chunk->steady || count == 1)
        return;
    if (chunk->tallies && count == chunk->end - chunk->start) {
        add_tallies(counters, chunk->tallies, 8 * size);
    } else {
        ARRAY_RESERVE(counters->tallies, 8 * size);
        tally_samples(counters->kernels, first + size, size, count - 1, &counters->wanted,
                      counters->tallies.items);
        add_tallies(counters, counters->tallies.items, 8 * size);
    }
    count_sample(counters, first + (count - 1) * size, size, 0);
}

static void follow(struct probe_counters *counters, const struct span *span)
{
    place_bits(counters);
    for (size_t i = 0; i < counters->lanes.count; i++) {
        struct lane *lane = &counters->lanes.items[i];
        struct lane_levels levels = panel_lane(span->panel, lane->number, lane->twin);

        lane->next = levels.now;
        lane->next_unknown = levels.unknown;
        lane->next_tick = span->chunk->samples ? TICK_NEVER : span->from;
        lane->held = levels.last_known & lane->wanted;
        lane->any = levels.any & lane->wanted;
        lane->high = span->chunk->samples ? 0 : lane->held; /* as settle() expects */
        lane->unknown = 0;
        flip_times(counters, lane, lane->high, 0, span->from);
    }
    counters->following = true;
}

void probe_counters_measure(struct probe_counters *counters, const struct span *span)
{
    size_t count = 0;
    const struct change *changes = span_changes(span, &count);

    if (!counters->following)
        follow(counters, span);
    probe_counters_pass(counters, changes, count);
    if (span->chunk->samples && !counters->chunk) {
        counters->chunk = span->chunk;
        counters->counted = span->from;
    }
    counters->now = span->to;
    counters->closed = span->chunk->closing;
    if (span->to == span->chunk->end)
        count_samples(counters);
}

/* Brings the lane up to now, and ends its times. Edges alternate, so the level tells the last. */
static void close_lane(struct probe_counters *counters, struct lane *lane)
{
    if (lane->next_tick < counters->now + counters->closed)
        settle(counters, lane);
    end_batch(counters, lane);
    flip_times(counters, lane, lane->high, lane->unknown, counters->now);
    FOR_EACH_BIT (bit, lane->wanted) {
        uint64_t *edges = &counters->bits[lane->first + bit].edges;
        struct bit_totals *totals = &counters->totals[lane->first + bit];
        uint64_t rises = (*edges + (lane->held >> bit & 1)) / 2;

        totals->rises += rises;
        totals->falls += *edges - rises;
        *edges = 0;
    }
}

static void close_lanes(struct probe_counters *counters)
{
    count_samples(counters);
    for (size_t i = 0; counters->following && i < counters->lanes.count; i++)
        close_lane(counters, &counters->lanes.items[i]);
}

void probe_counters_restart(struct probe_counters *counters)
{
    close_lanes(counters);
    counters->following = false;
}

static void add_lines(struct probe_counters *counters, const struct range *range)
{
    for (uint32_t probe = range->first + range->count; probe-- > range->first;) {
        const struct lane *lane = find_lane(counters, probe / 64);
        size_t at = lane->first + probe % 64;

        counters->lines.items[counters->lines.count++] = (struct count){
            .active = counters->bits[at].high,
            .pulses = counters->totals[at].rises,
            .falls = counters->totals[at].falls,
            .unknown = counters->totals[at].unknown,
            .ends_unknown = lane->unknown >> probe % 64 & 1,
        };
    }
}

void probe_counters_report(struct probe_counters *counters, struct record *record)
{
    size_t others = 0;

    place_bits(counters);
    close_lanes(counters);
    counters->lines.count = 0;
    ARRAY_RESERVE(counters->lines, counters->line_count + record->counts.count);
    for (size_t i = 0; i <= counters->ranges.count; i++) {
        bool last = i == counters->ranges.count;

        while (others < (last ? record->counts.count : counters->ranges.items[i].other_lines))
            counters->lines.items[counters->lines.count++] = record->counts.lines[others++];
        if (!last)
            add_lines(counters, &counters->ranges.items[i]);
    }
    record->counts.lines = counters->lines.items;
    record->counts.count = counters->lines.count;
    memset(counters->bits, 0, counters->bit_count * sizeof *counters->bits);
    memset(counters->totals, 0, counters->bit_count * sizeof *counters->totals);
    for (size_t i = 0; counters->following && i < counters->lanes.count; i++) {
        const struct lane *lane = &counters->lanes.items[i];

        flip_times(counters, lane, lane->high, lane->unknown, counters->now);
    }
}
