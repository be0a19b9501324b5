#include "dcu/stream/unpacker.h"

#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "isa/sensor.h"

enum {
    STEADY_RUN = 1024,            /* equal samples are skipped in runs of this many */
    LISTED_ROWS = BLOCK_ROWS / 2, /* leaves room for the rows that the panel adds */
};

struct range {
    double least, most;
};

/* The connected probes of one lane. In a sensor's lane, each is whether it is in some range. */
struct tap {
    uint32_t lane;
    uint64_t connected;
    uint64_t value, touched; /* while a block is drawn */
    struct trace *traces[64];
    struct range *ranges; /* 64 of them, or NULL */
};

/* Of 64 probes: their levels now, and before the tick at which those last changed. */
struct levels {
    uint64_t now, before, changed;
};

struct decoder {
    const struct kernels *kernels;
    const struct chunk *chunk;
    size_t applied; /* how many of its changes `levels` has */
    ARRAY(struct levels) levels;
    struct buffer sample;        /* the last one that was passed */
    ARRAY(uint32_t) tap_of_lane; /* the tap's index + 1, or 0 */
    ARRAY(struct tap) taps;
    ARRAY(uint64_t *) planes; /* by probe, for the kernel; made anew while `count` is 0 */
    uint64_t times[LISTED_ROWS];
};

struct decoder *decoder_new(const struct kernels *kernels)
{
    struct decoder *decoder = NEW(struct decoder);

    decoder->kernels = kernels;
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    free(decoder->levels.items);
    buffer_free(&decoder->sample);
    free(decoder->tap_of_lane.items);
    for (size_t i = 0; i < decoder->taps.count; i++)
        free(decoder->taps.items[i].ranges);
    free(decoder->taps.items);
    free(decoder->planes.items);
    free(decoder);
}

static void have_lanes(struct decoder *decoder, size_t lanes)
{
    ARRAY_RESERVE(decoder->levels, lanes);
    ARRAY_RESERVE(decoder->tap_of_lane, lanes);
}

static struct tap *find_tap(const struct decoder *decoder, uint32_t lane)
{
    uint32_t place = lane < decoder->tap_of_lane.capacity ? decoder->tap_of_lane.items[lane] : 0;

    return place ? &decoder->taps.items[place - 1] : NULL;
}

static void remove_tap(struct decoder *decoder, struct tap *tap)
{
    uint32_t lane = tap->lane;

    free(tap->ranges);
    *tap = decoder->taps.items[--decoder->taps.count];
    decoder->tap_of_lane.items[tap->lane] = decoder->tap_of_lane.items[lane];
    decoder->tap_of_lane.items[lane] = 0;
}

void decoder_connect(struct decoder *decoder, uint32_t probe, struct trace *trace)
{
    uint32_t lane = probe / 64;
    uint64_t bit = UINT64_C(1) << probe % 64;
    struct tap *tap = find_tap(decoder, lane);

    if (!tap) {
        have_lanes(decoder, lane + 1);
        ARRAY_PUSH(decoder->taps, { .lane = lane });
        decoder->tap_of_lane.items[lane] = (uint32_t)decoder->taps.count;
        tap = &decoder->taps.items[decoder->taps.count - 1];
    }
    tap->traces[probe % 64] = trace;
    tap->connected = trace ? tap->connected | bit : tap->connected & ~bit;
    if (!tap->connected)
        remove_tap(decoder, tap);
    decoder->planes.count = 0;
}

bool decoder_compare(struct decoder *decoder, uint32_t lane, double least, double most,
                     struct trace *trace, uint32_t *probe, struct error *err)
{
    struct tap *tap = find_tap(decoder, lane);

    if (tap && (!tap->ranges || tap->connected == UINT64_MAX))
        return FAIL(err, "a sensor takes up to 64 comparisons at once, and no CONNECT");
    *probe = 64 * lane + (tap ? (uint32_t)__builtin_ctzll(~tap->connected) : 0);
    decoder_connect(decoder, *probe, trace);
    tap = &decoder->taps.items[decoder->tap_of_lane.items[lane] - 1];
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

bool decoder_is_connected(const struct decoder *decoder, uint32_t probe)
{
    const struct tap *tap = find_tap(decoder, probe / 64);

    return tap && tap->traces[probe % 64];
}

void decoder_enter(struct decoder *decoder, const struct chunk *chunk)
{
    have_lanes(decoder, chunk->lanes);
    decoder->chunk = chunk;
    decoder->applied = 0;
}

static void apply_changes(struct decoder *decoder, uint64_t through)
{
    const struct chunk *chunk = decoder->chunk;
    size_t count = chunk->change_count;
    size_t at = decoder->applied;

    for (; at < count && chunk->changes[at].tick <= through; at++) {
        const struct change *change = &chunk->changes[at];
        struct levels *levels = &decoder->levels.items[change->lane];

        *levels = (struct levels){ change->value,
                                   levels->changed == change->tick ? levels->before : levels->now,
                                   change->tick };
    }
    decoder->applied = at;
}

void decoder_pass(struct decoder *decoder, uint64_t tick)
{
    const struct chunk *chunk = decoder->chunk;

    decoder->sample.size = 0;
    if (chunk->samples)
        buffer_add(&decoder->sample,
                   chunk->samples + (tick - 1 - chunk->start) * chunk->sample_size,
                   chunk->sample_size);
    else
        apply_changes(decoder, tick - 1);
}

bool decoder_level_before(const struct decoder *decoder, uint32_t probe, uint64_t tick)
{
    if (probe / 8 < decoder->sample.size)
        return decoder->sample.bytes[probe / 8] >> probe % 8 & 1;

    const struct levels *levels = &decoder->levels.items[probe / 64];
    const struct tap *tap = find_tap(decoder, probe / 64);

    return tap &&
           levels_of(tap, levels->changed < tick ? levels->now : levels->before) >> probe % 64 & 1;
}

void decoder_leave(struct decoder *decoder)
{
    apply_changes(decoder, TICK_NEVER);
    decoder->chunk = NULL;
}

static void draw_change(struct tap *tap, uint64_t differ, size_t row)
{
    FOR_EACH_BIT (bit, differ & ~tap->touched)
        trace_clear(tap->traces[bit]);
    FOR_EACH_BIT (bit, differ)
        trace_toggle(tap->traces[bit], row);
    tap->touched |= differ;
    tap->value ^= differ;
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

/* Only a time at which a connected probe changes becomes a row. */
static void fill_from_changes(struct decoder *decoder, struct block *block)
{
    const struct chunk *chunk = decoder->chunk;
    const uint32_t *tap_of_lane = decoder->tap_of_lane.items;
    struct tap *taps = decoder->taps.items;

    apply_changes(decoder, block->start);
    for (size_t i = 0; i < decoder->taps.count; i++) {
        taps[i].value = levels_of(&taps[i], decoder->levels.items[taps[i].lane].now);
        taps[i].touched = 0;
    }
    for (size_t at = decoder->applied; at < chunk->change_count; at++) {
        const struct change *change = &chunk->changes[at];

        if (!tap_of_lane[change->lane])
            continue;

        struct tap *tap = &taps[tap_of_lane[change->lane] - 1];
        uint64_t differ = (tap->value ^ levels_of(tap, change->value)) & tap->connected;
        bool new_row = differ && change->tick != decoder->times[block->rows - 1];

        if (new_row && block->rows == LISTED_ROWS)
            block->end = MIN(block->end, change->tick);
        if (change->tick >= block->end)
            break;
        if (new_row)
            decoder->times[block->rows++] = change->tick;
        draw_change(tap, differ, block->rows - 1);
    }
    for (size_t i = 0; i < decoder->taps.count; i++)
        finish_tap(&taps[i], levels_of(&taps[i], decoder->levels.items[taps[i].lane].now),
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

static void list_planes(struct decoder *decoder, size_t probes)
{
    ARRAY_RESERVE(decoder->planes, probes);
    decoder->planes.count = probes;
    for (uint32_t probe = 0; probe < probes; probe++) {
        const struct tap *tap = find_tap(decoder, probe / 64);

        decoder->planes.items[probe] =
            tap && tap->traces[probe % 64] ? tap->traces[probe % 64]->bits : NULL;
    }
}

/* A stretch in which nothing changes becomes a block of one row. */
static void fill_from_samples(struct decoder *decoder, struct block *block)
{
    size_t size = decoder->chunk->sample_size;
    const uint8_t *samples =
        decoder->chunk->samples + (block->start - decoder->chunk->start) * size;
    size_t count = block->end - block->start;
    size_t steady = decoder->taps.count ? steady_samples(samples, size, count) : count;

    for (size_t i = 0; i < decoder->taps.count; i++) {
        const struct tap *tap = &decoder->taps.items[i];

        FOR_EACH_BIT (bit, tap->connected) {
            if (steady)
                trace_hold(tap->traces[bit],
                           samples[(size_t)tap->lane * 8 + bit / 8] >> bit % 8 & 1);
            else
                tap->traces[bit]->steady = false;
        }
    }
    if (!steady) {
        block->times = NULL;
        block->rows = MIN(count, BLOCK_ROWS);
        if (decoder->planes.count == 0)
            list_planes(decoder, 8 * size);
        decoder->kernels->transpose(samples, size, block->rows, decoder->planes.items);
    }
    block->end = block->start + (steady ? steady : block->rows);
}

struct block decoder_fill(struct decoder *decoder, uint64_t from, uint64_t until)
{
    struct block block = {
        .start = from, .end = MIN(until, decoder->chunk->end), .rows = 1, .times = decoder->times
    };

    decoder->times[0] = from;
    if (decoder->chunk->samples)
        fill_from_samples(decoder, &block);
    else
        fill_from_changes(decoder, &block);
    return block;
}
