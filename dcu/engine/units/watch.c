/*
 * Watches: the state of some lines, at each event of a trigger or, for a waveform, at each change.
 * Unlike the other units they may run ahead of the cursor, so each knows how far it has reported.
 */
#include <string.h>

#include "base/memory.h"
#include "dcu/engine/units/unit.h"

struct watch {
    struct unit unit;
    bool waveform;
    bool fresh;
    uint64_t most, sent; /* in one interval */
    uint64_t share_end;  /* of the interval that `sent` counts in, which may lie ahead */
    uint64_t reported;
    uint64_t hits; /* the rows of the present word that it wants */
};

static void restart(struct unit *unit)
{
    struct watch *watch = (struct watch *)unit;

    watch->fresh = watch->waveform;
    watch->reported = 0;
    if (unit->index == 0 && unit->covered == 0)
        watch->sent = watch->share_end = 0;
}

/* One without intervals of its own may still have them ended for it. */
static void report(struct unit *unit, struct record *record)
{
    (void)record;
    if (unit->interval.num == 0)
        ((struct watch *)unit)->share_end = 0;
}

static const struct unit_class watch_class = { .part = PART_STATE,
                                               .restart = restart,
                                               .report = report };

struct unit *watch_new(const struct instruction *in)
{
    struct watch *watch = NEW(struct watch);

    watch->unit.class = &watch_class;
    watch->waveform = in->opcode == ISA_TRACE;
    watch->most = watch->waveform ? UINT64_MAX : in->arg[2];
    return &watch->unit;
}

void watch_send_state(struct unit *unit, size_t row, uint64_t tick)
{
    uint8_t bytes[ISA_LINES / 8];
    uint8_t unknown[ISA_LINES / 8];
    struct record record; /* clearing all of it would cost more than all the rest */

    record.type = RECORD_STATE;
    record.unit = unit->number;
    record.start = record.end = tick;
    record.covered = 0;
    record.data.bytes = bytes;
    record.data.size = (unit->line_count + 7) / 8;
    record.data.unknown = NULL;
    for (size_t i = 0; i < unit->line_count; i++) {
        bytes[i / 8] =
            (uint8_t)((i % 8 ? bytes[i / 8] : 0) | trace_level(unit->lines[i], row) << i % 8);
        if (!trace_is_unknown(unit->lines[i], row))
            continue;
        if (!record.data.unknown)
            record.data.unknown = memset(unknown, 0, record.data.size);
        unknown[i / 8] |= (uint8_t)(1U << i % 8);
    }
    record_encode(unit->outbox, &record);
}

/* Whether the interval of `tick` has room for one more state. A closing row opens no interval. */
static bool take_share(struct watch *watch, uint64_t tick, bool closing)
{
    const struct unit *unit = &watch->unit;

    tick -= closing && tick > unit->origin;
    if (tick >= watch->share_end && unit->interval.num == 0) {
        watch->share_end = TICK_NEVER;
    } else if (tick >= watch->share_end) {
        struct ratio rate = { unit->interval.den, unit->interval.num };
        uint64_t index = ratio_floor(rate, tick - unit->origin);

        watch->share_end = add_saturating(unit->origin, ratio_ceil(unit->interval, index + 1));
        watch->sent = 0;
    }
    return watch->sent++ < watch->most;
}

/* Whether it has had its share of triggers until after that row. */
static bool is_sated(const struct watch *watch, const struct block *block, size_t row)
{
    return !watch->waveform && watch->sent >= watch->most &&
           block_time(block, row) < watch->share_end;
}

static uint64_t find_hits(struct watch *watch, const struct block *block, size_t word,
                          uint64_t rows)
{
    uint64_t hits = watch->fresh ? rows & -rows : 0;
    bool has_room = !is_sated(watch, block, MIN(64 * word + 64, block->rows) - 1);

    watch->fresh = false;
    if (!watch->waveform)
        return has_room ? trace_events(watch->unit.inputs[0], word) & rows : 0;
    for (size_t i = 0; i < watch->unit.line_count; i++)
        hits |= trace_changes(watch->unit.lines[i], word);
    return hits & rows;
}

/* Returns the tick after the row that filled the outbox, or else TICK_NEVER. */
static uint64_t scan_word(struct watch *const *watches, size_t count, const struct block *block,
                          size_t word, uint64_t rows)
{
    uint64_t any = 0;

    for (size_t i = 0; i < count; i++) {
        watches[i]->hits = find_hits(watches[i], block, word, rows);
        any |= watches[i]->hits;
    }
    FOR_EACH_BIT (bit, any) {
        uint64_t tick = block_time(block, 64 * word + bit);

        for (size_t i = 0; i < count; i++) {
            struct watch *watch = watches[i];

            if ((watch->hits >> bit & 1) && tick >= watch->reported &&
                take_share(watch, tick, block->start == block->end))
                watch_send_state(&watch->unit, 64 * word + bit, tick);
        }
        if (watches[0]->unit.outbox->size >= OUTBOX_FULL)
            return tick + 1;
    }
    return TICK_NEVER;
}

uint64_t watch_scan(struct unit *const *units, size_t count, const struct span *span)
{
    struct watch *watches[ISA_UNITS];
    size_t watch_count = 0;
    uint64_t reported = span->to + (span->from == span->to);
    uint64_t from = TICK_NEVER;
    bool sated = true;

    for (size_t i = 0; i < count; i++) {
        if (units[i]->class == &watch_class) {
            watches[watch_count] = (struct watch *)units[i];
            from = MIN(from, watches[watch_count]->reported);
            sated &= is_sated(watches[watch_count], span->block, span->block->rows - 1);
            watch_count++;
        }
    }
    if (watch_count == 0)
        return reported;

    size_t first = sated ? span->end_row : MAX(span->first_row, block_row_from(span->block, from));

    FOR_EACH_WORD (word, first, span->end_row) {
        uint64_t stopped = scan_word(watches, watch_count, span->block, word,
                                     rows_in_word(word, first, span->end_row));

        if (stopped != TICK_NEVER) {
            reported = stopped;
            break;
        }
    }
    for (size_t i = 0; i < watch_count; i++)
        watches[i]->reported = MAX(watches[i]->reported, reported);
    return MAX(reported, from);
}
