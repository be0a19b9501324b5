#include "dcu/stream/unpacker.h"

#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "isa/sensor.h"

enum {
    STEADY_RUN = BLOCK_ROWS,      /* equal samples are skipped in runs of this many */
    LISTED_ROWS = BLOCK_ROWS / 2, /* leaves room for the rows that the panel adds */
};

struct range {
    double least, most;
};

/* The connected probes of one lane. In a sensor's lane, each is whether it is in some range. */
struct tap {
    uint32_t lane;
    uint64_t connected;
    uint64_t value, touched;   /* while a block is drawn */
    uint64_t last, *last_bits; /* the probe that changed last in that, as a mask, and its plane */
    struct trace *traces[64];
    struct range *ranges; /* 64 of them, or NULL */
};

/* Of 64 probes: their levels now, and before the tick at which those last changed. */
struct levels {
    uint64_t now, before, changed;
};

/* Of 64 probes: their last known levels, if they had `any`, when their twin last changed. */
struct last_known {
    uint64_t levels, any, tick;
};

struct unpacker {
    const struct kernels *kernels;
    bool clocked;
    const struct chunk *chunk;
    size_t applied; /* how many of its changes `levels` has */
    ARRAY(struct levels) levels;
    ARRAY(struct last_known) last_known; /* by lane */
    uint64_t forgotten;                  /* those up to this tick are void */
    struct buffer sample;                /* the last one that was passed */
    ARRAY(uint32_t) tap_of_lane;         /* the tap's index + 1, or 0 */
    ARRAY(struct tap) taps;
    ARRAY(uint64_t *) planes; /* by probe, for the kernel; made anew while `count` is 0 */
    uint64_t times[LISTED_ROWS];
};

struct unpacker *unpacker_new(const struct kernels *kernels, bool clocked)
{
    struct unpacker *unpacker = NEW(struct unpacker);

    unpacker->kernels = kernels;
    unpacker->clocked = clocked;
    return unpacker;
}

void unpacker_free(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    free(unpacker->levels.items);
    free(unpacker->last_known.items);
    buffer_free(&unpacker->sample);
    free(unpacker->tap_of_lane.items);
    for (size_t i = 0; i < unpacker->taps.count; i++)
        free(unpacker->taps.items[i].ranges);
    free(unpacker->taps.items);
    free(unpacker->planes.items);
    free(unpacker);
}

static void have_lanes(struct unpacker *unpacker, size_t lanes)
{
    ARRAY_RESERVE(unpacker->levels, lanes);
    ARRAY_RESERVE(unpacker->tap_of_lane, lanes);
}

static struct tap *find_tap(const struct unpacker *unpacker, uint32_t lane)
{
    uint32_t place = lane < unpacker->tap_of_lane.capacity ? unpacker->tap_of_lane.items[lane] : 0;

    return place ? &unpacker->taps.items[place - 1] : NULL;
}

static void remove_tap(struct unpacker *unpacker, struct tap *tap)
{
    uint32_t lane = tap->lane;

    free(tap->ranges);
    *tap = unpacker->taps.items[--unpacker->taps.count];
    unpacker->tap_of_lane.items[tap->lane] = unpacker->tap_of_lane.items[lane];
    unpacker->tap_of_lane.items[lane] = 0;
}

void unpacker_connect(struct unpacker *unpacker, uint32_t probe, struct trace *trace)
{
    uint32_t lane = probe / 64;
    uint64_t bit = UINT64_C(1) << probe % 64;
    struct tap *tap = find_tap(unpacker, lane);

    if (!tap) {
        have_lanes(unpacker, lane + 1);
        ARRAY_PUSH(unpacker->taps, { .lane = lane });
        unpacker->tap_of_lane.items[lane] = (uint32_t)unpacker->taps.count;
        tap = &unpacker->taps.items[unpacker->taps.count - 1];
    }
    tap->traces[probe % 64] = trace;
    tap->connected = trace ? tap->connected | bit : tap->connected & ~bit;
    if (!tap->connected)
        remove_tap(unpacker, tap);
    unpacker->planes.count = 0;
}

bool unpacker_compare(struct unpacker *unpacker, uint32_t lane, double least, double most,
                      struct trace *trace, uint32_t *probe, struct error *err)
{
    struct tap *tap = find_tap(unpacker, lane);

    if (tap && (!tap->ranges || tap->connected == UINT64_MAX))
        return FAIL(err, "a sensor takes up to 64 comparisons at once, and no CONNECT");
    *probe = 64 * lane + (tap ? (uint32_t)__builtin_ctzll(~tap->connected) : 0);
    unpacker_connect(unpacker, *probe, trace);
    tap = &unpacker->taps.items[unpacker->tap_of_lane.items[lane] - 1];
    if (!tap->ranges)
        tap->ranges = memory_new(64, sizeof *tap->ranges);
    tap->ranges[*probe % 64] = (struct range){ least, most };
    return true;
}

/* The levels of the tap's probes while its lane has this value. */
static uint64_t levels_of(const struct tap *tap, uint64_t value)
{
    double reading = real_from_bits(value);
    uint64_t levels = 0;

    if (__builtin_expect(!tap->ranges, true))
        return value;
    FOR_EACH_BIT (bit, tap->connected)
        levels |= (uint64_t)(reading >= tap->ranges[bit].least && reading <= tap->ranges[bit].most)
                  << bit;
    return levels;
}

bool unpacker_is_connected(const struct unpacker *unpacker, uint32_t probe)
{
    const struct tap *tap = find_tap(unpacker, probe / 64);

    return tap && tap->traces[probe % 64];
}

void unpacker_enter(struct unpacker *unpacker, const struct chunk *chunk)
{
    have_lanes(unpacker, chunk->lanes);
    unpacker->chunk = chunk;
    unpacker->applied = 0;
}

static uint64_t value_before(const struct levels *levels, uint64_t tick)
{
    return levels->changed < tick ? levels->now : levels->before;
}

__attribute__((noinline)) static void keep_known_levels(struct unpacker *unpacker,
                                                        const struct change *twin)
{
    uint32_t lane = twin->lane - twin->weight;

    ARRAY_RESERVE(unpacker->last_known, lane + 1);

    struct last_known *last = &unpacker->last_known.items[lane];
    uint64_t known = ~value_before(&unpacker->levels.items[twin->lane], twin->tick);
    uint64_t levels = value_before(&unpacker->levels.items[lane], twin->tick);

    *last = (struct last_known){ (levels & known) | (last->levels & ~known),
                                 known | (last->tick > unpacker->forgotten ? last->any : 0),
                                 twin->tick };
}

enum level unpacker_last_known(const struct unpacker *unpacker, uint32_t probe)
{
    if (probe / 64 >= unpacker->last_known.capacity)
        return LEVEL_NONE;

    const struct last_known *last = &unpacker->last_known.items[probe / 64];

    if (last->tick <= unpacker->forgotten || !(last->any >> probe % 64 & 1))
        return LEVEL_NONE;
    return last->levels >> probe % 64 & 1 ? LEVEL_HIGH : LEVEL_LOW;
}

struct lane_levels unpacker_lane(const struct unpacker *unpacker, uint32_t lane, uint32_t twin,
                                 uint64_t tick)
{
    const struct buffer *sample = &unpacker->sample;
    const struct levels *levels = unpacker->levels.items;
    size_t at = (size_t)8 * lane;

    if (at < sample->size)
        return (struct lane_levels){
            .last_known = load_little_endian(sample->bytes + at, MIN(sample->size - at, 8)),
            .any = UINT64_MAX,
        };
    if (MAX(lane, twin) >= unpacker->levels.capacity)
        return (struct lane_levels){ .any = UINT64_MAX };

    struct last_known last = lane < unpacker->last_known.capacity ? unpacker->last_known.items[lane]
                                                                  : (struct last_known){ 0 };
    uint64_t known = twin ? ~value_before(&levels[twin], tick) : UINT64_MAX;

    return (struct lane_levels){
        .now = levels[lane].now,
        .unknown = twin ? levels[twin].now : 0,
        .last_known = (value_before(&levels[lane], tick) & known) | (last.levels & ~known),
        .any = known | (last.tick > unpacker->forgotten ? last.any : 0),
    };
}

void unpacker_forget(struct unpacker *unpacker, uint64_t tick)
{
    unpacker->forgotten = tick;
}

static void apply_changes(struct unpacker *unpacker, uint64_t through)
{
    const struct chunk chunk = *unpacker->chunk;
    struct levels *by_lane = unpacker->levels.items;
    size_t at = unpacker->applied;

    for (; at < chunk.change_count && chunk.changes[at].tick <= through; at++) {
        const struct change *change = &chunk.changes[at];
        struct levels *levels = &by_lane[change->lane];

        if (levels->changed != change->tick)
            levels->before = levels->now;
        levels->now = change->value;
        levels->changed = change->tick;
        if (__builtin_expect(change->weight != 0 && chunk.twins, false))
            keep_known_levels(unpacker, change);
    }
    unpacker->applied = at;
}

void unpacker_pass(struct unpacker *unpacker, uint64_t tick)
{
    const struct chunk *chunk = unpacker->chunk;

    unpacker->sample.size = 0;
    if (chunk->samples)
        buffer_add(&unpacker->sample, chunk_sample(chunk, tick - 1), chunk->sample_size);
    else
        apply_changes(unpacker, tick - 1);
}

bool unpacker_level_before(const struct unpacker *unpacker, uint32_t probe, uint64_t tick)
{
    if (probe / 8 < unpacker->sample.size)
        return unpacker->sample.bytes[probe / 8] >> probe % 8 & 1;

    const struct levels *levels = &unpacker->levels.items[probe / 64];
    const struct tap *tap = find_tap(unpacker, probe / 64);

    return tap && levels_of(tap, value_before(levels, tick)) >> probe % 64 & 1;
}

void unpacker_leave(struct unpacker *unpacker)
{
    apply_changes(unpacker, TICK_NEVER);
    unpacker->chunk = NULL;
}

void unpacker_rewind(struct unpacker *unpacker)
{
    for (size_t i = 0; i < unpacker->levels.capacity; i++)
        unpacker->levels.items[i] = (struct levels){ 0 };
    for (size_t i = 0; i < unpacker->last_known.capacity; i++)
        unpacker->last_known.items[i] = (struct last_known){ 0 };
    unpacker->chunk = NULL;
}

static inline void draw_change(struct tap *tap, uint64_t differ, size_t row)
{
    tap->value ^= differ;
    if (differ == tap->last) {
        tap->last_bits[row / 64] ^= UINT64_C(1) << row % 64;
        return;
    }
    FOR_EACH_BIT (bit, differ & ~tap->touched)
        trace_clear(tap->traces[bit]);
    FOR_EACH_BIT (bit, differ) {
        trace_toggle(tap->traces[bit], row);
        tap->last = UINT64_C(1) << bit;
        tap->last_bits = tap->traces[bit]->bits;
    }
    tap->touched |= differ;
}

static void finish_tap(const struct tap *tap, uint64_t first_value, size_t rows)
{
    FOR_EACH_BIT (bit, tap->connected) {
        if (tap->touched >> bit & 1)
            trace_integrate(tap->traces[bit], rows, first_value >> bit & 1);
        else
            trace_hold(tap->traces[bit], first_value >> bit & 1);
    }
}

/* Unless the block has a row for each tick, only a change of a connected probe makes one. */
static inline __attribute__((always_inline)) void
fill_from_changes(struct unpacker *unpacker, struct block *block, bool each_tick)
{
    const struct chunk *chunk = unpacker->chunk;
    const uint32_t *tap_of_lane = unpacker->tap_of_lane.items;
    struct tap *taps = unpacker->taps.items;

    apply_changes(unpacker, block->start);
    for (size_t i = 0; i < unpacker->taps.count; i++) {
        taps[i].value = levels_of(&taps[i], unpacker->levels.items[taps[i].lane].now);
        taps[i].touched = taps[i].last = 0;
    }

    const struct change *changes = chunk->changes;
    size_t count = unpacker->taps.count ? chunk->change_count : 0;
    uint64_t tick = block->start;
    uint64_t end = block->end;
    size_t row = 0;

    for (size_t at = unpacker->applied; at < count && changes[at].tick < end; at++) {
        const struct change *change = &changes[at];

        __builtin_prefetch(change + 64); /* it was written on another core */
        if (!tap_of_lane[change->lane])
            continue;

        struct tap *tap = &taps[tap_of_lane[change->lane] - 1];
        uint64_t differ = (tap->value ^ levels_of(tap, change->value)) & tap->connected;

        if (!differ)
            continue;
        row = each_tick ? change->tick - block->start : row + (change->tick != tick);
        tick = change->tick;
        if (!each_tick && row == LISTED_ROWS) {
            block->end = tick;
            break;
        }
        if (!each_tick)
            unpacker->times[row] = tick;
        draw_change(tap, differ, row);
    }
    if (!each_tick)
        block->rows = MIN(row + 1, LISTED_ROWS);
    for (size_t i = 0; i < unpacker->taps.count; i++)
        finish_tap(&taps[i], levels_of(&taps[i], unpacker->levels.items[taps[i].lane].now),
                   block->rows);
}

/* How many of the samples equal the first, in whole runs, or all of them. */
static size_t steady_samples(const uint8_t *samples, size_t size, size_t count)
{
    for (size_t steady = 0; steady < count; steady += STEADY_RUN) {
        const uint8_t *run = samples + steady * size;

        if (memcmp(run, run + size, MIN(STEADY_RUN, count - steady - 1) * size) != 0)
            return steady;
    }
    return count;
}

static void list_planes(struct unpacker *unpacker, size_t probes)
{
    ARRAY_RESERVE(unpacker->planes, probes);
    unpacker->planes.count = probes;
    for (uint32_t probe = 0; probe < probes; probe++) {
        const struct tap *tap = find_tap(unpacker, probe / 64);

        unpacker->planes.items[probe] =
            tap && tap->traces[probe % 64] ? tap->traces[probe % 64]->bits : NULL;
    }
}

static void give_each_tick_a_row(struct block *block)
{
    block->times = NULL;
    block->rows = MIN(block->end - block->start, BLOCK_ROWS);
    block->end = block->start + block->rows;
}

static bool has_all_taps(const struct unpacker *unpacker, const struct excerpt *excerpt)
{
    for (size_t i = 0; i < unpacker->taps.count; i++)
        if (unpacker->taps.items[i].lane - excerpt->first_lane >= excerpt->lanes)
            return false;
    return true;
}

/* A stretch in which nothing changes becomes a block of one row, unless its ticks are cycles. */
static void fill_from_samples(struct unpacker *unpacker, struct block *block)
{
    const struct chunk *chunk = unpacker->chunk;
    bool excerpted = chunk->excerpt.samples && has_all_taps(unpacker, &chunk->excerpt);
    size_t first_lane = excerpted ? chunk->excerpt.first_lane : 0;
    size_t size = excerpted ? (size_t)8 * chunk->excerpt.lanes : chunk->sample_size;
    const uint8_t *samples = excerpted
                                 ? chunk->excerpt.samples + (block->start - chunk->start) * size
                                 : chunk_sample(chunk, block->start);
    size_t count = block->end - block->start;
    bool may_change = unpacker->taps.count > 0 && !chunk->steady;
    size_t steady = unpacker->clocked ? 0
                    : may_change      ? steady_samples(samples, size, count)
                                      : count;

    for (size_t i = 0; i < unpacker->taps.count; i++) {
        const struct tap *tap = &unpacker->taps.items[i];

        FOR_EACH_BIT (bit, tap->connected) {
            if (steady)
                trace_hold(tap->traces[bit],
                           samples[(tap->lane - first_lane) * 8 + bit / 8] >> bit % 8 & 1);
            else
                tap->traces[bit]->steady = false;
        }
    }
    if (steady) {
        block->end = block->start + steady;
        return;
    }
    give_each_tick_a_row(block);
    if (unpacker->planes.count == 0)
        list_planes(unpacker, 8 * chunk->sample_size);
    unpacker->kernels->transpose(samples, size, block->rows,
                                 unpacker->planes.items + 64 * first_lane);
}

struct block unpacker_fill(struct unpacker *unpacker, uint64_t from, uint64_t until)
{
    struct block block = {
        .start = from, .end = MIN(until, unpacker->chunk->end), .rows = 1, .times = unpacker->times
    };

    unpacker->times[0] = from;
    if (unpacker->chunk->samples) {
        fill_from_samples(unpacker, &block);
    } else if (unpacker->clocked) {
        give_each_tick_a_row(&block);
        fill_from_changes(unpacker, &block, true);
    } else {
        fill_from_changes(unpacker, &block, false);
    }
    return block;
}
