/*
 * Each wanted chain has a walker, which waits on a wheel, at the index of its next change. The
 * wheel turns once for each time of the block. It has at least as many places as there are walkers,
 * so those that wait for a later round cost at most one look a turn. The busiest walker, as a rule
 * the clock's, stays off the wheel, and so in registers. Each place has a list for single bits and
 * one for the rest, so that the branches on a change's kind are foreseen, here and in the engine.
 */
#include "dcu/sources/formats/fst/merge.h"

#include <string.h>

#include "dcu/sources/formats/fst/walk.h"

enum { WHEEL_MIN = 1024 };
enum { CHANGES_AT_ONCE = 1 << 20 }; /* about that many at most, before it looks whether to stop */
#define UNPACKED_MAX (UINT64_C(1) << 31)

struct walker {
    struct fst_walk walk;
    struct walker *next; /* at its place on the wheel */
    struct dump_variable *variable;
    const struct fst_chain *chain;
};

struct place {
    struct walker *bits, *others;
};

struct wheel {
    const struct fst_block *block;
    struct buffer *unpacked; /* by chain */
    ARRAY(struct walker) walkers;
    struct walker *busiest;
    struct place *places;
    size_t size;
    bool has_events;
};

void fst_merge_free(struct fst_merge *merge)
{
    free(merge->dumpalls.items);
    buffer_free(&merge->times);
    buffer_free(&merge->scratch);
    buffer_free(&merge->text);
}

void fst_merge_move_to(struct fst_merge *merge, uint64_t time)
{
    const struct fst_file *file = merge->design->file;
    struct chunk_writer *out = merge->dump->out;

    for (; merge->blackouts_done < file->blackouts.count; merge->blackouts_done++) {
        const struct fst_blackout *blackout = &file->blackouts.items[merge->blackouts_done];
        uint64_t tick = blackout->time - MIN(blackout->time, file->begin);

        if (blackout->time > time)
            break;
        dump_move_to(merge->dump, MAX(out->now, tick));
        chunk_writer_gap(out, blackout->dumping ? NULL : "$dumpoff");
        merge->resumed_at = blackout->dumping ? tick : merge->resumed_at;
    }
    dump_move_to(merge->dump, time - file->begin);
}

/* Up to that time, moving on is no more than setting the tick. */
static uint64_t plain_until(const struct fst_merge *merge)
{
    const struct fst_file *file = merge->design->file;

    return merge->dump->fired.count > 0 ? 0
           : merge->blackouts_done < file->blackouts.count
               ? file->blackouts.items[merge->blackouts_done].time
               : UINT64_MAX;
}

static void set_text(struct fst_merge *merge, struct dump_variable *variable, const char *text,
                     size_t length)
{
    if (variable->real)
        dump_set_real(merge->dump, variable, fst_file_real(merge->design->file, text));
    else if (variable->string != STRING_NONE)
        dump_set_string(merge->dump, variable, text);
    else if (length > 0)
        dump_set_digits(merge->dump, variable, text, length);
}

void fst_merge_frame(struct fst_merge *merge, const struct buffer *frame)
{
    for (size_t i = 0; i < merge->design->signals.count; i++) {
        struct fst_signal *signal = &merge->design->signals.items[i];
        const char *value = fst_frame_value(frame, signal);

        if (signal->wanted)
            dump_start_variable(merge->dump, &signal->variable);
        if (signal->wanted && value && signal->type != DUMP_EVENT)
            set_text(merge, &signal->variable, value, signal->width);
    }
}

/* Events are restated at the start, at $dumpon and at $dumpall. */
static void prepare_event(struct fst_merge *merge, uint64_t index)
{
    const fst_index_list *dumpalls = &merge->dumpalls;
    struct dump *dump = merge->dump;

    while (merge->dumpalls_done < dumpalls->count && dumpalls->items[merge->dumpalls_done] < index)
        merge->dumpalls_done++;
    dump->restating =
        dump->out->now == merge->resumed_at ||
        (merge->dumpalls_done < dumpalls->count && dumpalls->items[merge->dumpalls_done] == index);
    dump->restatements += merge->event_tick != dump->out->now + 1;
    merge->event_tick = dump->out->now + 1;
}

__attribute__((noinline)) static void
set_carefully(struct fst_merge *merge, struct dump_variable *variable, struct fst_walk change)
{
    const struct fst_walk *walk = &change;

    if (walk->packed && variable->kind == PROBE_WIRE && !variable->real) {
        for (uint32_t lane = 0; lane < dump_lanes(walk->width); lane++)
            chunk_writer_set(merge->dump->out, variable->lane + lane,
                             walk->width <= 64 ? walk->word : fst_walk_lane(walk, lane));
        dump_set_known(merge->dump, variable);
        return;
    }
    if (variable->kind == PROBE_EVENT)
        prepare_event(merge, walk->index);

    const char *text = fst_walk_text(walk, &merge->text);

    set_text(merge, variable, text, merge->text.size);
}

static inline void place_walker(struct place *places, size_t mask, struct walker *walker)
{
    struct place *place = &places[walker->walk.index & mask];
    struct walker **list = walker->walk.width == 1 ? &place->bits : &place->others;

    if (walker->walk.index == FST_WALK_ENDED)
        return;
    walker->next = *list;
    *list = walker;
}

static bool add_walkers(struct fst_merge *merge, struct wheel *wheel, struct error *err)
{
    const struct fst_block *block = wheel->block;
    uint64_t size = 0;

    for (size_t i = 0; i < block->chains.count && !chunk_writer_is_stopped(merge->dump->out); i++) {
        const struct fst_chain *chain = &block->chains.items[i];
        struct fst_signal *signal = &merge->design->signals.items[chain->signal];
        struct buffer *unpacked = &wheel->unpacked[chain->holder];

        if (!signal->wanted)
            continue;
        if (!unpacked->bytes) {
            if (!fst_block_chain(block, chain, &merge->scratch, unpacked, err))
                return false;
            size += unpacked->size;
        }
        if (size > UNPACKED_MAX)
            return FAIL(err,
                        "%s: one block of these signals is over the limit of 2 GiB; measure fewer "
                        "at once",
                        block->file->name);
        ARRAY_PUSH(wheel->walkers, { .walk = fst_walk_start(unpacked, signal->width),
                                     .variable = &signal->variable,
                                     .chain = chain });
        wheel->has_events |= signal->type == DUMP_EVENT;
    }
    return true;
}

/* Roughly. */
static size_t changes_left(const struct fst_walk *walk)
{
    return (size_t)(walk->end - walk->next) / (1 + (walk->width > 1 ? (walk->width + 7) / 8 : 0));
}

static void start_walkers(struct wheel *wheel)
{
    for (wheel->size = WHEEL_MIN; wheel->size < wheel->walkers.count;)
        wheel->size *= 2;
    wheel->places = memory_new(wheel->size, sizeof *wheel->places);
    wheel->busiest = wheel->walkers.items;
    for (size_t i = 0; i < wheel->walkers.count; i++) {
        struct walker *walker = &wheel->walkers.items[i];

        fst_walk_next(&walker->walk);
        if (changes_left(&walker->walk) > changes_left(&wheel->busiest->walk))
            wheel->busiest = walker;
    }
    for (size_t i = 0; i < wheel->walkers.count; i++)
        if (&wheel->walkers.items[i] != wheel->busiest)
            place_walker(wheel->places, wheel->size - 1, &wheel->walkers.items[i]);
}

/* Where the wheel stands in the table of times. */
struct position {
    const uint8_t *next;
    uint64_t index, time;
};

/* Gives a walk's changes at that index. Any but a plain one may lower `*plain`. */
static inline __attribute__((always_inline)) void
give(struct fst_merge *merge, struct chunk_writer *out, struct dump_variable *variable,
     struct fst_walk *walk, uint64_t index, uint64_t *plain)
{
    for (; walk->index == index; fst_walk_next(walk)) {
        if (walk->packed && walk->word < variable->plain_below) {
            chunk_writer_set(out, variable->lane, walk->word);
        } else {
            set_carefully(merge, variable, *walk);
            *plain = plain_until(merge);
        }
    }
}

static inline __attribute__((always_inline)) void
give_list(struct fst_merge *merge, struct chunk_writer *out, struct walker *walker,
          struct place *places, size_t mask, uint64_t index, uint64_t *plain)
{
    for (struct walker *next = NULL; walker; walker = next) {
        next = walker->next;
        __builtin_prefetch(walker->walk.next +
                           64); /* chains are too many for the processor's own */
        give(merge, out, walker->variable, &walker->walk, index, plain);
        place_walker(places, mask, walker);
    }
}

/* Turns it up to the index `end`. False if the times are damaged. */
static bool turn(struct fst_merge *merge, const struct wheel *wheel, struct position *position,
                 uint64_t end)
{
    struct chunk_writer *out = merge->dump->out;
    const uint8_t *times_end = merge->times.bytes + merge->times.size;
    const uint64_t first = wheel->block->file->begin;
    const uint64_t last = wheel->block->section->end;
    const uint64_t earliest = first + out->now;
    struct place *places = wheel->places;
    const size_t mask = wheel->size - 1;
    uint64_t plain = plain_until(merge);
    struct position at = *position;
    struct fst_walk busiest = wheel->busiest->walk;
    struct dump_variable *busiest_variable = wheel->busiest->variable;

    for (; at.index < end; at.index++) {
        uint64_t distance = fst_load_varint(&at.next);
        struct place place = places[at.index & mask];

        if (at.next > times_end || distance > last - at.time || at.time + distance < earliest)
            return false;
        at.time += distance;
        if (!place.bits && !place.others && busiest.index != at.index)
            continue;
        if (__builtin_expect(at.time >= plain, false)) {
            fst_merge_move_to(merge, at.time);
            plain = plain_until(merge);
        }
        out->now = at.time - first;
        give(merge, out, busiest_variable, &busiest, at.index, &plain);
        places[at.index & mask] = (struct place){ 0 };
        give_list(merge, out, place.bits, places, mask, at.index, &plain);
        give_list(merge, out, place.others, places, mask, at.index, &plain);
    }
    *position = at;
    wheel->busiest->walk = busiest;
    return true;
}

static bool turn_through(struct fst_merge *merge, const struct wheel *wheel, struct error *err)
{
    const struct fst_block *block = wheel->block;
    const struct fst_file *file = block->file;
    struct chunk_writer *out = merge->dump->out;
    struct position position = { .next = merge->times.bytes };
    size_t turns = MAX(CHANGES_AT_ONCE / wheel->size, 1);

    while (position.index < block->time_count) {
        if (chunk_writer_is_stopped(out))
            return FAIL(err, "stopped");
        if (!turn(merge, wheel, &position, MIN(block->time_count, position.index + turns)))
            return FST_DAMAGED(file, block->times_offset, "the times of a block", err);
        out->progress =
            (uint32_t)ratio_floor(RATIO(out->now, file->end - file->begin + 1), 1000000);
    }
    for (size_t i = 0; i < wheel->walkers.count; i++)
        if (!fst_walk_is_whole(&wheel->walkers.items[i].walk))
            return FST_DAMAGED(file, wheel->walkers.items[i].chain->offset,
                               "the changes of a signal", err);
    return true;
}

static bool find_dumpalls(struct fst_merge *merge, const struct fst_block *block, struct error *err)
{
    if (merge->witnesses == 0)
        merge->witnesses = MAX(fst_count_witnesses(merge->design), 1);
    merge->dumpalls_done = 0;
    return fst_find_dumpalls(merge->design, block, merge->witnesses, &merge->dumpalls, err);
}

bool fst_merge_block(struct fst_merge *merge, const struct fst_block *block, struct error *err)
{
    struct wheel wheel = { .block = block,
                           .unpacked = memory_new(block->chains.count, sizeof(struct buffer)) };
    bool ok = add_walkers(merge, &wheel, err);

    if (ok && wheel.walkers.count > 0) {
        start_walkers(&wheel);
        ok = (!wheel.has_events || find_dumpalls(merge, block, err)) &&
             fst_block_times(block, &merge->times, err) && turn_through(merge, &wheel, err);
    }
    for (size_t i = 0; i < block->chains.count; i++)
        buffer_free(&wheel.unpacked[i]);
    free(wheel.unpacked);
    free(wheel.walkers.items);
    free(wheel.places);
    return ok;
}
