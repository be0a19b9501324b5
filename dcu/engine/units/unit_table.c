#include "dcu/engine/units/unit_table.h"

#include <string.h>

#include "base/memory.h"
#include "dcu/engine/units/bus_times.h"
#include "dcu/engine/units/own_clock.h"
#include "dcu/engine/units/retainer.h"
#include "dcu/engine/units/transfers.h"
#include "dcu/engine/units/waveform.h"

static size_t changes_before(const struct chunk *chunk, uint64_t tick)
{
    size_t low = 0;

    for (size_t high = chunk->change_count; low < high;) {
        size_t middle = (low + high) / 2;

        if (chunk->changes[middle].tick < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A change at a chunk's very end is never in a later span, so the last one takes it. */
const struct change *span_changes(const struct span *span, size_t *count)
{
    const struct chunk *chunk = span->chunk;
    size_t first = changes_before(chunk, span->from);

    *count =
        (span->to == chunk->end ? chunk->change_count : changes_before(chunk, span->to)) - first;
    return *count > 0 ? chunk->changes + first : NULL;
}

static void list_started(struct unit_table *table, struct unit *unit)
{
    size_t place = table->running_count;

    table->next_end = MIN(unit_table_next_end(table), unit->end);
    for (; place > 0 && table->running[place - 1]->number > unit->number; place--)
        table->running[place] = table->running[place - 1];
    table->running[place] = unit;
    table->running_count++;
}

static void unlist_stopped(struct unit_table *table)
{
    size_t kept = 0;

    table->next_end = TICK_NEVER;
    for (size_t i = 0; i < table->running_count; i++) {
        if (table->running[i]->running) {
            table->next_end = MIN(table->next_end, table->running[i]->end);
            table->running[kept++] = table->running[i];
        }
    }
    table->running_count = kept;
}

/* Returns whether it was on that list. */
static bool forget_stopped(struct unit_table *table, const struct unit *unit)
{
    for (struct unit **link = &table->stopped; *link; link = &(*link)->next_stopped) {
        if (*link == unit) {
            *link = unit->next_stopped;
            return true;
        }
    }
    return false;
}

struct unit *unit_table_unit(const struct unit_table *table, uint64_t number, struct error *err)
{
    if (!table->units[number])
        error_set(err, "unit u%" PRIu64 " is not set up; say what it measures first", number);
    return table->units[number];
}

static void free_unit(struct unit_table *table, struct panel *panel, struct unit *unit)
{
    for (size_t i = 0; i < unit->input_count + unit->line_count; i++)
        panel_use(panel, unit->nodes[i], false);
    if (unit->class->free)
        unit->class->free(unit);
    forget_stopped(table, unit);
    table->units[unit->number] = NULL;
    free(unit->inputs);
    free(unit->nodes);
    free(unit);
}

void unit_table_clear(struct unit_table *table, struct panel *panel)
{
    for (size_t i = 0; i < ISA_UNITS; i++)
        if (table->units[i])
            free_unit(table, panel, table->units[i]);
    table->running_count = 0;
}

static bool has_word(const struct instruction *in, struct error *err)
{
    return (in->count >= 1 && in->count <= ISA_WORD_BITS) ||
           FAIL(err, "a word has from 1 to %d bits", ISA_WORD_BITS);
}

static struct unit *new_unit(struct unit_table *table, const struct panel *panel,
                             const struct instruction *in, const struct timebase *base,
                             struct error *err)
{
    switch (in->opcode) {
    case ISA_COUNTERS:
        return counters_new(base);
    case ISA_CHANGES:
    case ISA_BEFORE:
    case ISA_AFTER:
        return has_word(in, err) ? wordmap_new(in->opcode) : NULL;
    case ISA_DWELLS:
    case ISA_RETURNS:
        return has_word(in, err) ? timer_new(in, base) : NULL;
    case ISA_TRANSFERS:
        return transfers_new(panel, in, err);
    case ISA_BUS_TIMES:
        return bus_times_new(panel, in, base, err);
    case ISA_RETAIN:
        return retainer_new(table, panel, in, err);
    case ISA_WAVEFORM:
        return waveform_unit_new(in, err);
    case ISA_WATCH:
    case ISA_TRACE:
        return watch_new(in);
    default:
        return timer_new(in, base);
    }
}

static bool check_input(const struct panel *panel, enum isa_opcode opcode, uint16_t node,
                        struct error *err)
{
    const struct trace *trace = panel_trace(panel, node, err);

    if (!trace || opcode == ISA_COUNTERS)
        return trace != NULL;
    if (opcode == ISA_DURATIONS)
        return (trace->formula && formula_is_plain(trace->formula)) ||
               FAIL(err, "node n%u must be a sensor of the source", node);
    return !trace->formula || FAIL(err, "node n%u is a sensor; this unit takes wires", node);
}

static bool set_up(struct unit_table *table, struct panel *panel, const struct timebase *base,
                   const struct instruction *in, struct error *err)
{
    uint16_t nodes[ISA_OPERANDS + ISA_LINES];
    size_t count = instruction_input_count(in);

    if (table->units[in->arg[0]])
        return FAIL(err, "unit u%" PRIu64 " is taken; free it, or use another", in->arg[0]);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = instruction_input(in, i);
        if (!check_input(panel, in->opcode, nodes[i], err))
            return false;
    }

    struct unit *unit = in->opcode == ISA_CLOCKED ? own_clock_new(table->kernels, in->arg[2] != 0)
                                                  : new_unit(table, panel, in, base, err);

    if (!unit)
        return false;
    unit->number = (uint16_t)in->arg[0];
    unit->kernels = table->kernels;
    unit->outbox = table->outbox;
    unit->input_count = count - in->count;
    unit->line_count = in->count;
    unit->nodes = memory_copy(nodes, count * sizeof *nodes);
    unit->inputs = memory_new(count, sizeof(const struct trace *));
    unit->lines = unit->inputs + unit->input_count;
    for (size_t i = 0; i < count; i++) {
        bool stuck = unit->class->part == table->broken && i + 1 == count;

        unit->inputs[i] = panel_trace(panel, stuck ? ISA_LOW : nodes[i], err);
        panel_use(panel, nodes[i], true);
    }
    table->units[unit->number] = unit;
    return true;
}

/* Its list must have been checked. */
static void add_lines(struct unit *unit, struct panel *panel, const struct instruction *in)
{
    size_t had = unit->input_count + unit->line_count;

    unit->nodes = memory_grow(unit->nodes, &(size_t){ had }, had + in->count, sizeof(uint16_t));
    unit->inputs =
        memory_grow(unit->inputs, &(size_t){ had }, had + in->count, sizeof(const struct trace *));
    unit->lines = unit->inputs + unit->input_count;
    for (size_t i = 0; i < in->count; i++) {
        uint16_t node = unit->nodes[had + i] = instruction_node(in, i);

        unit->lines[unit->line_count++] = panel_trace(panel, node, &(struct error){ 0 });
        panel_use(panel, node, true);
    }
}

/* EXTEND, ROW, and the instructions that give a timer a word to read. */
static bool extend(struct unit *unit, struct panel *panel, const struct instruction *in,
                   struct error *err)
{
    bool counts = in->opcode == ISA_EXTEND;

    if (counts && (unit->class->part != PART_COUNTERS || unit->line_count + in->count > ISA_LINES))
        return FAIL(err, "unit u%u must be one of counters, with up to %d lines in all",
                    unit->number, ISA_LINES);
    for (size_t i = 0; i < in->count; i++)
        if (!check_input(panel, counts || in->opcode == ISA_ROW ? ISA_COUNTERS : in->opcode,
                         instruction_node(in, i), err))
            return false;
    if (in->opcode == ISA_ROW ? !waveform_unit_add_row(unit, panel, in, err)
                              : !counts && !duration_words_add(unit, in, err))
        return false;
    add_lines(unit, panel, in);
    return true;
}

/* Every end is worked out from the origin, so intervals that are not whole ticks never drift. */
static void open_interval(struct unit *unit, uint64_t start)
{
    unit->start = start;
    unit->covered = 0;
    unit->end = unit->interval.num == 0
                    ? TICK_NEVER
                    : add_saturating(unit->origin, ratio_ceil(unit->interval, unit->index + 1));
}

void unit_table_end_interval(struct unit_table *table, struct unit *unit, uint64_t cursor)
{
    struct record record = {
        .unit = unit->number, .start = unit->start, .end = cursor, .covered = unit->covered
    };

    if (unit->class->report)
        unit->class->report(unit, &record);
    unit->index++;
    table->intervals++;
    open_interval(unit, cursor);
}

static bool is_alike(const struct unit *a, const struct unit *b)
{
    return a->class == b->class && a->input_count == b->input_count &&
           a->line_count == b->line_count &&
           memcmp(a->nodes, b->nodes, (a->input_count + a->line_count) * sizeof *a->nodes) == 0;
}

/* One that stopped at this very tick comes last, since it also knows what is to be counted. */
static void take_over(const struct unit_table *table, struct unit *unit)
{
    for (size_t i = 0; i < table->running_count; i++)
        if (unit_is_following(table->running[i]) && is_alike(table->running[i], unit))
            unit->class->take_over(unit, table->running[i]);
    for (const struct unit *other = table->stopped; other; other = other->next_stopped)
        if (other->start == unit->origin && is_alike(other, unit))
            unit->class->take_over(unit, other);
}

static bool start(struct unit_table *table, struct unit *unit, struct ratio interval,
                  uint64_t cursor, struct error *err)
{
    bool following = unit_is_following(unit);

    if (unit->running && !following)
        return FAIL(err, "unit u%u is running; stop it first", unit->number);
    if (interval.num != 0 && interval.num < interval.den)
        return FAIL(err, "the interval is shorter than a tick; give a longer one");

    bool resumes = forget_stopped(table, unit) && unit->start == cursor;

    unit->counts_from = resumes ? unit->counts_from : cursor;
    unit->running = true;
    unit->interval = interval;
    unit->origin = cursor;
    unit->index = 0;
    open_interval(unit, cursor);
    if (following) {
        unit->class->take_over(unit, unit);
        table->next_end = MIN(table->next_end, unit->end);
        return true;
    }
    if (!resumes && unit->class->restart)
        unit->class->restart(unit);
    if (!resumes && unit->class->take_over)
        take_over(table, unit);
    list_started(table, unit);
    return true;
}

static void stop(struct unit_table *table, struct unit *unit, uint64_t cursor)
{
    bool counted = unit->running && !unit_is_following(unit);

    if (counted && (cursor > unit->start || unit->index == 0))
        unit_table_end_interval(table, unit, cursor);
    if (counted && unit->class->take_over) {
        unit->next_stopped = table->stopped;
        table->stopped = unit;
    }
    unit->running = false;
}

bool unit_table_execute(struct unit_table *table, struct panel *panel, const struct timebase *base,
                        const struct instruction *in, uint64_t cursor, struct error *err)
{
    if (isa_class_of(in->opcode) == ISA_CLASS_UNIT)
        return set_up(table, panel, base, in, err);

    struct unit *unit = unit_table_unit(table, in->arg[0], err);
    bool ok = true;

    if (!unit)
        return false;
    if (in->opcode == ISA_BINS || in->opcode == ISA_RANK)
        ok = durations_configure(unit, in, err);
    else if (in->opcode == ISA_SHOW_FIELD)
        ok = bus_times_show(unit, in->arg[1], err);
    else if (in->opcode == ISA_OVERLAPS)
        ok = timer_check_overlaps(unit, err);
    else if (in->opcode == ISA_EXCERPT)
        ok = retainer_send(unit, in, err);
    else if (in->opcode == ISA_START)
        ok = start(table, unit, instruction_ratio(in, 1), cursor, err);
    else if (in->opcode == ISA_FOLLOW)
        ok = !unit->class->take_over || start(table, unit, RATIO(0, 1), TICK_NEVER, err);
    else if (in->opcode == ISA_ARRAY)
        ok = wordmap_set_array(unit, in->arg[1], in->arg[2], err);
    else if (in->opcode == ISA_TRANSITIONS)
        ok = wordmap_count_transitions(unit, err);
    else if (in->opcode == ISA_EXTEND || in->opcode == ISA_KEY || in->opcode == ISA_IDS ||
             in->opcode == ISA_SHOW || in->opcode == ISA_ROW)
        ok = extend(unit, panel, in, err);
    else if (in->opcode == ISA_STOP)
        stop(table, unit, cursor);
    else /* FREE */
        unit->running = false;
    if (!unit->running)
        unlist_stopped(table);
    if (in->opcode == ISA_FREE)
        free_unit(table, panel, unit);
    return ok;
}

uint64_t unit_table_next_end(const struct unit_table *table)
{
    return table->running_count > 0 ? table->next_end : TICK_NEVER;
}

bool unit_table_measure(struct unit_table *table, const struct span *span, struct error *err)
{
    transfers_scan(table->running, table->running_count, span, false);
    for (size_t i = 0; i < table->running_count; i++) {
        struct unit *unit = table->running[i];

        unit->covered += span->to - span->from;
        if (unit->class->measure && !unit->class->measure(unit, span, err))
            return false;
    }
    return true;
}

void unit_table_miss(struct unit_table *table, struct time_range time, bool lost)
{
    for (size_t i = 0; i < table->running_count; i++)
        if (table->running[i]->class->miss)
            table->running[i]->class->miss(table->running[i], time, lost);
}

void unit_table_pass(struct unit_table *table, const struct chunk *chunk)
{
    for (size_t i = 0; i < table->running_count; i++)
        if (table->running[i]->class->pass)
            table->running[i]->class->pass(table->running[i], chunk->changes, chunk->change_count);
}

void unit_table_end_intervals(struct unit_table *table, uint64_t cursor)
{
    if (cursor < unit_table_next_end(table))
        return;
    table->next_end = TICK_NEVER;
    for (size_t i = 0; i < table->running_count; i++) {
        if (table->running[i]->end <= cursor)
            unit_table_end_interval(table, table->running[i], cursor);
        table->next_end = MIN(table->next_end, table->running[i]->end);
    }
}

void unit_table_cut(struct unit_table *table)
{
    for (size_t i = 0; i < table->running_count; i++)
        if (table->running[i]->class->cut)
            table->running[i]->class->cut(table->running[i]);
}

void unit_table_restart(struct unit_table *table)
{
    unit_table_cut(table);
    for (size_t i = 0; i < table->running_count; i++)
        if (table->running[i]->class->restart)
            table->running[i]->class->restart(table->running[i]);
    for (struct unit *unit = table->stopped; unit; unit = unit->next_stopped)
        unit->class->restart(unit);
}

void unit_table_stop(struct unit_table *table, uint64_t cursor)
{
    unit_table_cut(table);
    for (size_t i = 0; i < table->running_count; i++)
        stop(table, table->running[i], cursor);
    unlist_stopped(table);
}
