#include "dcu/engine/units/own_clock.h"

#include <string.h>

#include "base/memory.h"
#include "dcu/engine/panel/sampler.h"
#include "isa/timed_cycles.h"

struct clocked {
    struct unit unit;
    bool in_cycles;
    bool fresh;   /* it has not seen the tick before the next span */
    bool lagging; /* it lacks the present levels of the probes */
    struct sampler *sampler;
    struct panel *panel;
    struct unit_table table;
    struct buffer outbox;
    uint64_t cycles;
    uint64_t now;          /* the source's tick that it has come to */
    uint64_t reported;     /* the source's tick at which its last interval ended */
    ARRAY(uint64_t) rises; /* the ticks of the cycles from `first` on */
    uint64_t first;
    ARRAY(struct change) changes;
    tick_list worst_cycles; /* of a timer; and when those were that it has seen go by: */
    struct timed_cycles worst;
};

static struct clocked *clocked_of(struct unit *unit)
{
    return (struct clocked *)unit;
}

static struct unit *inner_of(const struct clocked *clocked)
{
    return clocked->table.units[clocked->unit.number];
}

static bool is_moment(const struct record *record)
{
    return record->type == RECORD_STATE || record->type == RECORD_TRANSFER;
}

static void send_span(const struct clocked *clocked, uint64_t start, uint64_t end)
{
    record_encode(clocked->unit.outbox, &(struct record){ .type = RECORD_SPAN,
                                                          .unit = clocked->unit.number,
                                                          .start = start,
                                                          .end = end,
                                                          .number = clocked->cycles });
}

static uint64_t tick_of(const struct clocked *clocked, uint64_t cycle)
{
    size_t count = clocked->rises.count;

    return count ? clocked->rises.items[MIN(cycle - MIN(cycle, clocked->first), count - 1)]
                 : clocked->now;
}

/* A duration that ranks has mostly begun in this piece, or was the oldest that ran at its start. */
static void time_worst_cycles(struct clocked *clocked)
{
    struct timed_cycles before = clocked->worst;

    clocked->worst.count = clocked->worst_cycles.count = 0;
    worst_ticks_add(inner_of(clocked), &clocked->worst_cycles);
    for (size_t i = 0; i < clocked->worst_cycles.count; i++) {
        uint64_t cycle = clocked->worst_cycles.items[i];
        uint64_t tick =
            cycle >= clocked->first ? tick_of(clocked, cycle) : timed_cycles_find(&before, cycle);

        if (tick != TICK_NEVER)
            timed_cycles_add(&clocked->worst, cycle, tick);
    }
}

void own_clock_add_worst_ticks(struct unit *unit, tick_list *ticks)
{
    for (size_t i = 0; i < clocked_of(unit)->worst.count; i++)
        ARRAY_PUSH(*ticks, clocked_of(unit)->worst.items[i].tick);
}

static void send_worst_cycles(const struct clocked *clocked)
{
    for (size_t i = 0; i < clocked->worst.count; i++)
        record_encode(clocked->unit.outbox,
                      &(struct record){ .type = RECORD_CYCLE,
                                        .unit = clocked->unit.number,
                                        .start = clocked->worst.items[i].cycle,
                                        .end = clocked->worst.items[i].cycle,
                                        .number = clocked->worst.items[i].tick });
}

/* Sends the inner unit's records on. An interval among them has ended just now. */
static void pass_on(struct clocked *clocked)
{
    struct record_reader reader = { .input = { clocked->outbox.bytes, clocked->outbox.size } };
    uint64_t start = MAX(clocked->reported, clocked->unit.start);
    struct record record;

    for (const uint8_t *bytes = reader.input.next; record_next(&reader, &record);
         bytes = reader.input.next) {
        if (is_moment(&record)) {
            uint64_t tick = tick_of(clocked, record.end);

            send_span(clocked, tick, tick);
        } else if (record_is_result(&record)) {
            send_worst_cycles(clocked);
            send_span(clocked, start, clocked->now);
            clocked->reported = clocked->now;
        }
        buffer_add(clocked->unit.outbox, bytes, (size_t)(reader.input.next - bytes));
    }
    clocked->outbox.size = 0;
    buffer_free(&reader.arrays);
}

static bool measure_block(struct clocked *clocked, const struct chunk *chunk, struct error *err)
{
    struct unit_table *table = &clocked->table;
    const struct block *block = panel_evaluate(clocked->panel, clocked->cycles, TICK_NEVER);
    struct span span = { block, block->start, block->end, 0, block->rows, chunk, clocked->panel };

    if (!panel_check(clocked->panel, err))
        return false;
    while (watch_scan(table->running, table->running_count, &span) < span.to)
        pass_on(clocked);
    if (!unit_table_measure(table, &span, err))
        return false;
    if (inner_of(clocked)->durations)
        time_worst_cycles(clocked);
    clocked->cycles = span.to;
    panel_commit(clocked->panel, span.to);
    unit_table_end_intervals(table, span.to);
    pass_on(clocked);
    return true;
}

/* `piece` is part of a chunk, in which the clock has the rises that are listed. */
static bool measure_piece(struct clocked *clocked, const struct chunk *piece, struct error *err)
{
    const struct chunk *chunk =
        sampler_convert_at(clocked->sampler, piece, clocked->rises.items, clocked->rises.count);
    bool ok = true;

    clocked->first = clocked->cycles;
    clocked->now = piece->end;
    unpacker_enter(panel_unpacker(clocked->panel), chunk);
    if (chunk->start == chunk->end)
        unit_table_pass(&clocked->table, chunk);
    while (ok && clocked->cycles < chunk->end)
        ok = measure_block(clocked, chunk, err);
    unpacker_leave(panel_unpacker(clocked->panel));
    clocked->rises.count = 0;
    return ok;
}

/* In place of the span's changes: every lane's level where its block starts, and all since. */
static void list_levels(struct clocked *clocked, const struct span *span, struct chunk *piece)
{
    struct span since = *span;
    size_t count = 0;

    since.from = span->block->start;

    const struct change *changes = span_changes(&since, &count);

    clocked->changes.count = 0;
    for (uint32_t lane = 0; lane < piece->lanes; lane++)
        ARRAY_PUSH(clocked->changes, { since.from, panel_lane(span->panel, lane, 0).now, lane, 0 });
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(clocked->changes, changes[i]);
    piece->changes = clocked->changes.items;
    piece->change_count = clocked->changes.count;
}

/* A rise at the very tick at which it joins has no tick before it to read. */
static uint64_t rises_in(const struct clocked *clocked, const struct span *span, size_t word)
{
    size_t first = clocked->fresh ? block_row_from(span->block, span->from + 1) : span->first_row;

    return first < MIN(span->end_row, 64 * word + 64) ? trace_rises(clocked->unit.inputs[0], word) &
                                                            rows_in_word(word, first, span->end_row)
                                                      : 0;
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct clocked *clocked = clocked_of(unit);
    struct chunk piece = *span->chunk;

    piece.excerpt.samples = NULL;
    piece.start = span->from;
    piece.end = span->to;
    if (piece.samples)
        piece.samples = chunk_sample(span->chunk, span->from);
    else if (clocked->lagging)
        list_levels(clocked, span, &piece);
    else
        piece.changes = span_changes(span, &piece.change_count);
    FOR_EACH_WORD (word, span->first_row, span->end_row)
        FOR_EACH_BIT (bit, rises_in(clocked, span, word))
            ARRAY_PUSH(clocked->rises, block_time(span->block, 64 * word + bit));
    clocked->fresh = clocked->lagging = false;
    return measure_piece(clocked, &piece, err);
}

static void pass(struct unit *unit, const struct change *changes, size_t count)
{
    struct clocked *clocked = clocked_of(unit);

    if (count > 0 && !clocked->lagging)
        sampler_hold(clocked->sampler, changes, count);
}

/* An interval without a cycle becomes part of the next. */
static void report(struct unit *unit, struct record *record)
{
    struct clocked *clocked = clocked_of(unit);
    struct unit *inner = inner_of(clocked);

    if (clocked->cycles > inner->start)
        unit_table_end_interval(&clocked->table, inner, clocked->cycles);
    clocked->now = record->end;
    pass_on(clocked);
    send_span(clocked, record->end, record->end);
}

static void cut(struct unit *unit)
{
    unit_table_cut(&clocked_of(unit)->table);
    pass_on(clocked_of(unit));
}

static void restart(struct unit *unit)
{
    struct clocked *clocked = clocked_of(unit);
    struct unit *inner = inner_of(clocked);

    panel_restart(clocked->panel);
    if (!clocked->fresh && inner->class->restart)
        inner->class->restart(inner);
    clocked->fresh = clocked->lagging = true;
}

/* It can follow, to count cycles and keep its panel up, but has no use for another's memory. */
static void take_over(struct unit *unit, const struct unit *from)
{
    (void)unit;
    (void)from;
}

static void free_clocked(struct unit *unit)
{
    struct clocked *clocked = clocked_of(unit);

    unit_table_clear(&clocked->table, clocked->panel);
    panel_free(clocked->panel);
    sampler_free(clocked->sampler);
    buffer_free(&clocked->outbox);
    free(clocked->rises.items);
    free(clocked->changes.items);
    free(clocked->worst_cycles.items);
}

static const struct unit_class clocked_class = {
    .part = PARTS,
    .cut = cut,
    .restart = restart,
    .measure = measure,
    .report = report,
    .free = free_clocked,
    .take_over = take_over,
    .pass = pass,
};

struct unit *own_clock_new(const struct kernels *kernels, bool in_cycles)
{
    struct clocked *clocked = NEW(struct clocked);

    clocked->unit.class = &clocked_class;
    clocked->in_cycles = in_cycles;
    clocked->fresh = clocked->lagging = true;
    clocked->sampler = sampler_new_external(NULL, NULL, 0);
    clocked->panel = panel_new(kernels, true);
    clocked->table.kernels = kernels;
    clocked->table.outbox = &clocked->outbox;
    return &clocked->unit;
}

bool unit_is_clocked(const struct unit *unit)
{
    return unit && unit->class == &clocked_class;
}

struct domain own_clock_domain(struct unit *unit)
{
    struct clocked *clocked = clocked_of(unit);

    return (struct domain){ clocked->panel, &clocked->table, &timebase_cycles, clocked->cycles };
}

bool own_clock_start(struct unit *unit, struct instruction *in, struct error *err)
{
    struct clocked *clocked = clocked_of(unit);
    struct unit *inner = inner_of(clocked);
    struct instruction own = *in;

    if (unit->running && !unit_is_following(unit)) /* which the outer one will refuse */
        return true;
    if (inner->running && !unit_is_following(inner)) {
        inner->index++; /* all that it had has been reported */
        unit_table_execute(&clocked->table, clocked->panel, &timebase_cycles,
                           &INSTRUCTION(STOP, unit->number), clocked->cycles, err);
    }
    (clocked->in_cycles ? in : &own)->arg[1] = 0;
    return unit_table_execute(&clocked->table, clocked->panel, &timebase_cycles, &own,
                              clocked->cycles, err);
}

void own_clock_send_state(struct unit *unit, uint64_t tick)
{
    struct clocked *clocked = clocked_of(unit);

    if (panel_hold(clocked->panel))
        watch_send_state(inner_of(clocked), 0, clocked->cycles - 1);
    clocked->now = tick;
    pass_on(clocked);
}

void own_clock_catch_up(const struct unit_table *table)
{
    for (size_t i = 0; i < table->running_count; i++)
        if (unit_is_clocked(table->running[i]))
            clocked_of(table->running[i])->lagging = true;
}

static uint64_t next_end(const struct clocked *clocked, const struct span *span)
{
    uint64_t left = unit_table_next_end(&clocked->table) - clocked->cycles;

    if (left > span->end_row - span->first_row)
        return span->to;
    FOR_EACH_WORD (word, span->first_row, span->end_row)
        FOR_EACH_BIT (bit, rises_in(clocked, span, word))
            if (--left == 0)
                return block_time(span->block, 64 * word + bit) + 1;
    return span->to;
}

uint64_t own_clock_next_end(const struct unit_table *table, const struct span *span)
{
    uint64_t end = span->to;

    for (size_t i = 0; i < table->running_count; i++)
        if (unit_is_clocked(table->running[i]))
            end = MIN(end, next_end(clocked_of(table->running[i]), span));
    return end;
}

/* A record, with the `span` before it if it has one. */
struct letter {
    uint64_t tick; /* of a moment; all else stays in its order, after those */
    size_t offset, size;
};

static int compare_letters(const void *first, const void *second)
{
    const struct letter *a = first;
    const struct letter *b = second;

    return a->tick != b->tick ? COMPARE(a->tick, b->tick) : COMPARE(a->offset, b->offset);
}

static void sort_records(uint8_t *bytes, size_t size)
{
    uint8_t *copy = memory_copy(bytes, size);
    struct record_reader reader = { .input = { copy, size } };
    ARRAY(struct letter) letters = { 0 };
    struct record record;

    for (size_t offset = 0; record_next(&reader, &record); offset = size - reader.input.left) {
        uint64_t tick = record.end;

        if (record.type == RECORD_SPAN)
            record_next(&reader, &record);
        ARRAY_PUSH(letters, { is_moment(&record) ? tick : TICK_NEVER, offset,
                              size - reader.input.left - offset });
    }
    if (letters.count > 1)
        qsort(letters.items, letters.count, sizeof *letters.items, compare_letters);
    for (size_t i = 0; i < letters.count; i++)
        bytes = mempcpy(bytes, copy + letters.items[i].offset, letters.items[i].size);
    buffer_free(&reader.arrays);
    free(letters.items);
    free(copy);
}

void own_clock_sort(const struct unit_table *table, size_t offset)
{
    for (size_t i = 0; table->outbox->size > offset && i < table->running_count; i++) {
        if (unit_is_clocked(table->running[i])) {
            sort_records(table->outbox->bytes + offset, table->outbox->size - offset);
            return;
        }
    }
}
