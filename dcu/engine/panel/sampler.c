#include "dcu/engine/panel/sampler.h"

#include <string.h>

#include "base/memory.h"
#include "dcu/engine/panel/cadence.h"

struct sampler {
    struct chunk out;
    struct buffer samples;
    ARRAY(struct change) changes;

    struct ratio step, rate; /* internal: ticks a sample, and samples a tick */

    struct panel *panel; /* external */
    const struct trace *clock;
    uint64_t from, cycles;
    uint64_t told;             /* the cadence has had that many cycles before a rewind */
    struct cadence cadence;    /* without an outbox unless it is asked for */
    struct buffer last_sample; /* of the chunk before */
    /* Changes at a chunk's very end, one a lane: whether the clock rises there is not known yet. */
    ARRAY(struct change) held;
    ARRAY(uint32_t) held_place; /* by lane: the index + 1, or 0 */
};

struct sampler *sampler_new_external(struct panel *panel, const struct trace *clock, uint64_t from)
{
    struct sampler *sampler = NEW(struct sampler);

    *sampler = (struct sampler){ .panel = panel, .clock = clock, .from = from };
    return sampler;
}

struct sampler *sampler_new_internal(struct ratio step)
{
    struct sampler *sampler = NEW(struct sampler);

    *sampler = (struct sampler){ .step = step, .rate = { step.den, step.num } };
    return sampler;
}

void sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    panel_free(sampler->panel);
    buffer_free(&sampler->samples);
    buffer_free(&sampler->last_sample);
    free(sampler->changes.items);
    free(sampler->held.items);
    free(sampler->held_place.items);
    free(sampler);
}

void sampler_count_from(struct sampler *sampler, uint64_t cycle)
{
    sampler->cycles = cycle;
}

bool sampler_tell_cycles(struct sampler *sampler, struct buffer *outbox)
{
    sampler->cadence.outbox = outbox;
    return sampler->panel != NULL;
}

uint64_t sampler_needs_from(const struct sampler *sampler, uint64_t sample)
{
    return sampler->panel ? sampler->from : ratio_floor(sampler->step, sample);
}

void sampler_rewind(struct sampler *sampler)
{
    if (!sampler->panel)
        return;
    panel_restart(sampler->panel);
    unpacker_rewind(panel_unpacker(sampler->panel));
    sampler->told = MAX(sampler->told, sampler->cycles);
    sampler->cycles = 0;
    while (sampler->held.count > 0)
        sampler->held_place.items[sampler->held.items[--sampler->held.count].lane] = 0;
}

static void add_change(struct sampler *sampler, struct change change, uint64_t tick)
{
    change.tick = tick;
    ARRAY_PUSH(sampler->changes, change);
}

/* A clock that is faster than the source repeats samples; as changes, those cost nothing. */
static void list_sample_changes(struct sampler *sampler, const struct chunk *chunk)
{
    size_t size = chunk->sample_size;

    sampler->out.lanes = (uint32_t)(size + 7) / 8;
    for (uint64_t tick = chunk->start; tick < (chunk->steady ? chunk->start + 1 : chunk->end);
         tick++) {
        const uint8_t *sample = chunk_sample(chunk, tick);

        if (tick > chunk->start && memcmp(sample, sample - size, size) == 0)
            continue;
        for (size_t at = 0; at < size; at += 8) {
            struct change change = { .lane = (uint32_t)(at / 8),
                                     .value = load_little_endian(sample + at, MIN(size - at, 8)) };

            add_change(sampler, change, ratio_ceil(sampler->rate, tick));
        }
    }
}

static void convert_internal(struct sampler *sampler, const struct chunk *chunk)
{
    struct chunk *out = &sampler->out;

    out->start = ratio_ceil(sampler->rate, chunk->start);
    out->end = ratio_ceil(sampler->rate, chunk->end);
    for (size_t i = 0; i < chunk->change_count; i++)
        add_change(sampler, chunk->changes[i], ratio_ceil(sampler->rate, chunk->changes[i].tick));
    out->steady = chunk->steady;
    if (chunk->samples && sampler->step.num < sampler->step.den)
        list_sample_changes(sampler, chunk);
    else if (chunk->samples)
        for (uint64_t j = out->start; j < (out->steady ? MIN(out->start + 1, out->end) : out->end);
             j++)
            buffer_add(&sampler->samples, chunk_sample(chunk, ratio_floor(sampler->step, j)),
                       chunk->sample_size);
}

/* Passes on the changes before `tick`, which the next sample is the first to see. */
static void pass_changes(struct sampler *sampler, const struct chunk *chunk, size_t *next,
                         uint64_t tick)
{
    if (sampler->held.count > 0 && sampler->held.items[0].tick < tick) {
        for (size_t i = 0; i < sampler->held.count; i++) {
            add_change(sampler, sampler->held.items[i], sampler->cycles);
            sampler->held_place.items[sampler->held.items[i].lane] = 0;
        }
        sampler->held.count = 0;
    }
    for (; *next < chunk->change_count && chunk->changes[*next].tick < tick; ++*next)
        add_change(sampler, chunk->changes[*next], sampler->cycles);
}

static void hold_change(struct sampler *sampler, const struct change *change)
{
    ARRAY_RESERVE(sampler->held_place, change->lane + 1);

    uint32_t *place = &sampler->held_place.items[change->lane];

    if (*place == 0) {
        ARRAY_PUSH(sampler->held, *change);
        *place = (uint32_t)sampler->held.count;
    }
    sampler->held.items[*place - 1] = *change;
}

void sampler_hold(struct sampler *sampler, const struct change *changes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hold_change(sampler, &changes[i]);
}

static inline void take_sample(struct sampler *sampler, const struct chunk *chunk, uint64_t tick,
                               size_t *next_change)
{
    if (!chunk->samples)
        pass_changes(sampler, chunk, next_change, tick);
    else if (tick == chunk->start)
        buffer_add(&sampler->samples, sampler->last_sample.bytes, chunk->sample_size);
    else
        buffer_add(&sampler->samples, chunk_sample(chunk, tick - 1), chunk->sample_size);
    /* A sampled edge is known only to a tick anyway. */
    if (sampler->cadence.outbox && sampler->cycles >= sampler->told)
        cadence_add(&sampler->cadence, sampler->cycles, tick, chunk->samples ? 1 : 0);
    sampler->cycles++;
}

/* After the last rise in it. */
static void take_rest(struct sampler *sampler, const struct chunk *chunk, size_t next_change)
{
    sampler->out.end = sampler->cycles;
    pass_changes(sampler, chunk, &next_change, chunk->end);
    for (; next_change < chunk->change_count; next_change++)
        hold_change(sampler, &chunk->changes[next_change]);
    if (chunk->samples) {
        sampler->last_sample.size = 0;
        buffer_add(&sampler->last_sample, chunk_sample(chunk, chunk->end - 1), chunk->sample_size);
    }
}

static void sample_block(struct sampler *sampler, const struct chunk *chunk,
                         const struct block *block, size_t *next_change)
{
    FOR_EACH_WORD (word, 0, block->rows)
        FOR_EACH_BIT (bit, trace_rises(sampler->clock, word) & rows_in_word(word, 0, block->rows))
            take_sample(sampler, chunk, block_time(block, 64 * word + bit), next_change);
}

static void convert_external(struct sampler *sampler, const struct chunk *chunk)
{
    uint64_t tick = MAX(chunk->start, sampler->from);
    size_t next_change = 0;

    unpacker_enter(panel_unpacker(sampler->panel), chunk);
    if (chunk->gap)
        panel_restart(sampler->panel);
    for (bool more = !chunk->gap && (tick < chunk->end || chunk->closing); more;
         more = tick < chunk->end) {
        const struct block *block =
            panel_evaluate(sampler->panel, MIN(tick, chunk->end), TICK_NEVER);

        sample_block(sampler, chunk, block, &next_change);
        tick = block->end;
        panel_commit(sampler->panel, tick);
    }
    unpacker_leave(panel_unpacker(sampler->panel));
    cadence_flush(&sampler->cadence);
    take_rest(sampler, chunk, next_change);
}

static void begin_chunk(struct sampler *sampler, const struct chunk *chunk)
{
    sampler->out = *chunk;
    sampler->out.start = sampler->cycles;
    sampler->out.closing = sampler->out.steady = false;
    sampler->out.tallies = NULL;
    sampler->out.excerpt.samples = NULL;
    sampler->samples.size = sampler->changes.count = 0;
}

static const struct chunk *end_chunk(struct sampler *sampler)
{
    struct chunk *out = &sampler->out;

    buffer_room(&sampler->samples, KERNEL_OVERREAD);
    out->samples = sampler->samples.size ? sampler->samples.bytes : NULL;
    out->changes = sampler->changes.items;
    out->change_count = sampler->changes.count;
    return out;
}

const struct chunk *sampler_convert_at(struct sampler *sampler, const struct chunk *chunk,
                                       const uint64_t *rises, size_t count)
{
    size_t next_change = 0;

    begin_chunk(sampler, chunk);
    for (size_t i = 0; i < count; i++)
        take_sample(sampler, chunk, rises[i], &next_change);
    take_rest(sampler, chunk, next_change);
    return end_chunk(sampler);
}

const struct chunk *sampler_convert(struct sampler *sampler, const struct chunk *chunk,
                                    struct error *err)
{
    begin_chunk(sampler, chunk);
    if (sampler->panel) {
        convert_external(sampler, chunk);
    } else if (ratio_ceil(sampler->rate, chunk->end) < TICK_NEVER) {
        convert_internal(sampler, chunk);
    } else {
        error_set(err, "--resample gives more samples than 64 bits can count; lower the rate");
        return NULL;
    }
    return end_chunk(sampler);
}
