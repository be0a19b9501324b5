#include "dcu/engine/units/retainer.h"

#include "dcu/engine/buses/decoder.h"
#include "dcu/engine/units/held_transfers.h"
#include "dcu/engine/units/own_clock.h"
#include "dcu/engine/units/transfers.h"

enum {
    ROUND_PAGES = 256,
    ROUNDS_KEPT = 4,
    SPARED_PAGES_MAX = 512, /* a round */
    INSIDE_FACTOR = 8,      /* an excerpt reaches so much further inwards than outwards */
};

/* Line i has logs 2i and 2i + 1: whether it is high, and whether it is unknown. */
struct retainer {
    struct unit unit;
    struct unit_table *table;
    struct level_pool pool;
    struct level_log *logs, gaps;
    ARRAY(struct held_transfers) buses; /* of the lines that are */
    struct time_range seen;             /* its start is TICK_NEVER until there has been a span */
};

uint64_t retainer_bytes_max(size_t lines)
{
    uint64_t logs = 2 * lines + 1;
    uint64_t of_block = logs * BLOCK_ROWS / LEVEL_PAGE_STRETCHES;
    uint64_t of_rounds = (uint64_t)(ROUNDS_KEPT + 1) * (2 * ROUND_PAGES + SPARED_PAGES_MAX);

    return (of_rounds + 2 * of_block) * sizeof(struct level_page);
}

static tick_list list_worst_ticks(const struct unit_table *table)
{
    tick_list ticks = { 0 };

    for (size_t i = 0; i < table->running_count; i++) {
        if (table->running[i]->durations)
            worst_ticks_add(table->running[i], &ticks);
        else if (unit_is_clocked(table->running[i]))
            own_clock_add_worst_ticks(table->running[i], &ticks);
    }
    for (size_t i = 0; i < table->running_count; i++)
        if (table->running[i]->durations)
            worst_ticks_add_runners_up(table->running[i], &ticks);
    return ticks;
}

/* Taking in */

/* The logs of the lines, and then that of the gaps. */
static struct level_log *log_at(struct retainer *retainer, size_t index)
{
    return index < 2 * retainer->unit.line_count ? &retainer->logs[index] : &retainer->gaps;
}

static void end_round(struct retainer *retainer)
{
    struct level_pool *pool = &retainer->pool;
    tick_list ticks = list_worst_ticks(retainer->table);
    uint64_t oldest = pool->round - MIN(pool->round, ROUNDS_KEPT - 1);
    size_t spared = 0;

    for (size_t i = 0; i < retainer->buses.count; i++) {
        for (size_t j = 0; j < ticks.count && spared < SPARED_PAGES_MAX / 4; j++)
            spared += held_transfers_want(&retainer->buses.items[i], pool, ticks.items[j]);
        held_transfers_drop(&retainer->buses.items[i], oldest);
    }
    for (size_t i = 0; i <= 2 * retainer->unit.line_count; i++) {
        struct level_log *log = log_at(retainer, i);

        for (size_t j = 0; j < ticks.count && spared < SPARED_PAGES_MAX; j++)
            spared += level_log_want(log, pool, ticks.items[j]);
        level_log_drop(log, pool, oldest);
    }
    pool->round += MAX(pool->taken / ROUND_PAGES / 2, 1); /* one block can fill several */
    pool->taken = 0;
    free(ticks.items);
    record_encode(retainer->unit.outbox, &(struct record){ .type = RECORD_EXCERPT,
                                                           .unit = retainer->unit.number,
                                                           .start = retainer->seen.end,
                                                           .end = retainer->seen.end });
    retainer->table->urgent = true;
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct retainer *retainer = (struct retainer *)unit;
    struct level_pool *pool = &retainer->pool;

    (void)err;
    if (retainer->seen.start == TICK_NEVER)
        retainer->seen = (struct time_range){ span->from, span->from };
    if (span->from > retainer->seen.end) {
        level_log_set(&retainer->gaps, pool, retainer->seen.end, true);
        level_log_set(&retainer->gaps, pool, span->from, false);
    }
    retainer->seen.end = span_last_end(span);
    for (size_t i = 0; i < unit->line_count; i++) {
        const struct trace *line = unit->lines[i];

        level_log_add(&retainer->logs[2 * i], pool, line, span);
        if (line->unknown || retainer->logs[2 * i + 1].level)
            level_log_add(&retainer->logs[2 * i + 1], pool, line->unknown, span);
    }
    for (size_t i = 0; i < retainer->buses.count; i++)
        held_transfers_add(&retainer->buses.items[i], pool, span);
    if (pool->taken >= ROUND_PAGES)
        end_round(retainer);
    return true;
}

static void free_retainer(struct unit *unit)
{
    struct retainer *retainer = (struct retainer *)unit;

    for (size_t i = 0; i <= 2 * unit->line_count; i++)
        level_log_free(log_at(retainer, i));
    for (size_t i = 0; i < retainer->buses.count; i++)
        held_transfers_free(&retainer->buses.items[i]);
    free(retainer->buses.items);
    free(retainer->logs);
    level_pool_free(&retainer->pool);
}

static const struct unit_class retainer_class = { .part = PART_STATE,
                                                  .measure = measure,
                                                  .free = free_retainer };

struct unit *retainer_new(struct unit_table *table, const struct panel *panel,
                          const struct instruction *in, struct error *err)
{
    if (in->count > ISA_RETAINED_LINES) {
        error_set(err, "a unit retains up to %d lines", ISA_RETAINED_LINES);
        return NULL;
    }

    struct retainer *retainer = NEW(struct retainer);

    retainer->unit.class = &retainer_class;
    retainer->table = table;
    retainer->logs = memory_new(2 * in->count + 1, sizeof *retainer->logs);
    retainer->seen.start = TICK_NEVER;
    for (size_t i = 0; i < in->count; i++) {
        const struct bus *bus = bus_of(panel_module(panel, instruction_node(in, i)));

        if (bus)
            ARRAY_PUSH(retainer->buses, { bus->log, (uint16_t)in->arg[0], .line = (uint16_t)i });
    }
    return &retainer->unit;
}

/* Excerpts */

/* Reads some lines as one word. Each log's last run is remembered, since most have not changed. */
struct reader {
    const struct retainer *retainer;
    size_t first, width;
    struct level_run runs[2 * ISA_WORD_BITS + 1]; /* the last that is used is of the gaps */
};

/* The word at a tick, and some time for which it is so. False where that is no longer known. */
static bool read_word(struct reader *reader, uint64_t tick, struct wave_change *word,
                      struct time_range *time)
{
    const struct retainer *retainer = reader->retainer;
    size_t count = 2 * reader->width;
    bool unknown = false;

    *time = retainer->seen;
    if (tick < time->start || tick >= time->end)
        return false;
    word->value = 0;
    for (size_t i = 0; i <= count; i++) {
        struct level_run *run = &reader->runs[i];

        if ((tick < run->time.start || tick >= run->time.end) &&
            !level_log_find(i < count ? &retainer->logs[2 * reader->first + i] : &retainer->gaps,
                            tick, run))
            return false;
        *time =
            (struct time_range){ MAX(time->start, run->time.start), MIN(time->end, run->time.end) };
        if (i % 2)
            unknown |= run->level;
        else if (i < count)
            word->value = word->value << 1 | run->level;
    }
    word->tick = tick;
    word->state = reader->runs[count].level ? WAVE_GAP : unknown ? WAVE_UNKNOWN : WAVE_KNOWN;
    word->value = word->state == WAVE_KNOWN ? word->value : 0;
    return true;
}

static bool differ(struct wave_change a, struct wave_change b)
{
    return a.state != b.state || a.value != b.value;
}

/* How far the word is known from the tick on, or back, with up to so many changes. */
static uint64_t reach(struct reader *reader, uint64_t tick, bool back, uint64_t changes)
{
    struct wave_change last = { .state = WAVE_ABSENT };
    struct wave_change word;
    struct time_range time;

    while (read_word(reader, tick - back, &word, &time) &&
           (last.state == WAVE_ABSENT || !differ(word, last) || changes-- > 0)) {
        tick = back ? time.start : time.end;
        last = word;
    }
    return tick;
}

static void send_range(struct reader *reader, struct time_range range)
{
    const struct unit *unit = &reader->retainer->unit;
    ARRAY(struct wave_change) changes = { 0 };
    struct wave_change word;
    struct time_range time = { .end = range.start };

    while (time.end < range.end && read_word(reader, time.end, &word, &time))
        if (changes.count == 0 || differ(word, changes.items[changes.count - 1]))
            ARRAY_PUSH(changes, word);
    if (changes.count > 0)
        record_encode(unit->outbox, &(struct record){ .type = RECORD_EXCERPT,
                                                      .unit = unit->number,
                                                      .start = range.start,
                                                      .end = range.end,
                                                      .excerpt = { changes.items, changes.count,
                                                                   (uint16_t)reader->first } });
    free(changes.items);
}

bool retainer_send(struct unit *unit, const struct instruction *in, struct error *err)
{
    const struct retainer *retainer = (const struct retainer *)unit;
    struct reader reader = { retainer, .first = in->arg[1], .width = in->arg[2] };
    uint64_t changes = MIN(in->arg[5], ISA_EXCERPT_CHANGES);

    if (unit->class != &retainer_class)
        return FAIL(err, "unit u%u retains nothing", unit->number);
    if (reader.width == 0 || reader.width > ISA_WORD_BITS ||
        add_saturating(reader.first, reader.width) > unit->line_count)
        return FAIL(err, "an excerpt is of 1 to %d of the unit's lines", ISA_WORD_BITS);
    if (retainer->seen.start == TICK_NEVER)
        return true;

    uint64_t from = CLAMP(in->arg[3], retainer->seen.start, retainer->seen.end);
    uint64_t to = CLAMP(in->arg[4], from, retainer->seen.end);
    uint64_t inside = from < to ? INSIDE_FACTOR * changes : changes;
    struct time_range head = { reach(&reader, from, true, changes),
                               reach(&reader, from, false, inside) };
    struct time_range tail = { head.end < to ? reach(&reader, to, true, inside) : to,
                               reach(&reader, to, false, changes) };

    for (size_t i = 0; i < retainer->buses.count; i++)
        if (retainer->buses.items[i].line == reader.first && reader.width == 1 &&
            (head.start < head.end || tail.start < tail.end))
            held_transfers_send(&retainer->buses.items[i], (struct time_range){ from, to },
                                unit->outbox);
    if (tail.start <= head.end)
        tail.start = head.start;
    else
        send_range(&reader, head);
    send_range(&reader, tail);
    return true;
}
