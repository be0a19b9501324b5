#include "dcu/engine/units/rack.h"

#include "base/memory.h"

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

static void list_started(struct rack *rack, struct unit *unit)
{
    size_t place = rack->running_count;

    rack->next_end = MIN(rack_next_end(rack), unit->end);
    for (; place > 0 && rack->running[place - 1]->number > unit->number; place--)
        rack->running[place] = rack->running[place - 1];
    rack->running[place] = unit;
    rack->running_count++;
}

static void unlist_stopped(struct rack *rack)
{
    size_t kept = 0;

    rack->next_end = TICK_NEVER;
    for (size_t i = 0; i < rack->running_count; i++) {
        if (rack->running[i]->running) {
            rack->next_end = MIN(rack->next_end, rack->running[i]->end);
            rack->running[kept++] = rack->running[i];
        }
    }
    rack->running_count = kept;
}

struct unit *rack_unit(const struct rack *rack, uint64_t number, struct error *err)
{
    if (!rack->units[number])
        error_set(err, "unit u%" PRIu64 " is not set up; say what it measures first", number);
    return rack->units[number];
}

static void free_unit(struct rack *rack, struct panel *panel, struct unit *unit)
{
    for (size_t i = 0; i < unit->input_count + unit->line_count; i++)
        panel_use(panel, unit->nodes[i], false);
    if (unit->class->free)
        unit->class->free(unit);
    rack->units[unit->number] = NULL;
    free(unit->inputs);
    free(unit->nodes);
    free(unit);
}

void rack_clear(struct rack *rack, struct panel *panel)
{
    for (size_t i = 0; i < ISA_UNITS; i++)
        if (rack->units[i])
            free_unit(rack, panel, rack->units[i]);
    rack->running_count = 0;
}

static struct unit *new_unit(const struct instruction *in, struct error *err)
{
    switch (in->opcode) {
    case ISA_COUNTERS:
        return counters_new(in, err);
    case ISA_CHANGES:
    case ISA_BEFORE:
    case ISA_AFTER:
        return wordmap_new(in, err);
    case ISA_WATCH:
    case ISA_TRACE:
        return watch_new(in, err);
    default:
        return timer_new(in, err);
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

static bool set_up(struct rack *rack, struct panel *panel, const struct timebase *base,
                   const struct instruction *in, struct error *err)
{
    uint16_t nodes[ISA_OPERANDS + ISA_LINES];
    size_t inputs = instruction_input_count(in) - in->count;

    if (rack->units[in->arg[0]])
        return FAIL(err, "unit u%" PRIu64 " is taken; free it, or use another", in->arg[0]);
    for (size_t i = 0; i < inputs + in->count; i++) {
        nodes[i] = instruction_input(in, i);
        if (!check_input(panel, in->opcode, nodes[i], err))
            return false;
    }

    struct unit *unit = new_unit(in, err);

    if (!unit)
        return false;
    unit->number = (uint16_t)in->arg[0];
    unit->kernels = rack->kernels;
    unit->outbox = rack->outbox;
    unit->input_count = inputs;
    unit->line_count = in->count;
    unit->nodes = memory_copy(nodes, (inputs + in->count) * sizeof *nodes);
    unit->inputs = memory_new(inputs + in->count, sizeof(const struct trace *));
    unit->lines = unit->inputs + inputs;
    for (size_t i = 0; i < inputs + in->count; i++) {
        bool stuck = unit->class->part == rack->broken && i + 1 == inputs + in->count;

        unit->inputs[i] = panel_trace(panel, stuck ? ISA_LOW : nodes[i], err);
        panel_use(panel, nodes[i], true);
    }
    rack->units[unit->number] = unit;
    if (unit->class->part == PART_TIMER)
        return timer_set_bins(unit, RATIO(0, 1), RATIO(0, 1), base, err);
    return true;
}

static bool extend(struct unit *unit, struct panel *panel, const struct instruction *in,
                   struct error *err)
{
    size_t count = unit->line_count + in->count;

    if (!counters_is(unit) || count > ISA_LINES)
        return FAIL(err, "unit u%u must be one of counters, with up to %d lines in all",
                    unit->number, ISA_LINES);
    for (size_t i = 0; i < in->count; i++)
        if (!panel_trace(panel, instruction_node(in, i), err))
            return false;
    unit->nodes = memory_grow(unit->nodes, &(size_t){ unit->line_count }, count, sizeof(uint16_t));
    unit->lines = unit->inputs = memory_grow(unit->inputs, &(size_t){ unit->line_count }, count,
                                             sizeof(const struct trace *));
    for (size_t i = 0; i < in->count; i++) {
        uint16_t node = unit->nodes[unit->line_count] = instruction_node(in, i);

        unit->lines[unit->line_count++] = panel_trace(panel, node, err);
        panel_use(panel, node, true);
    }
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

static void end_interval(struct rack *rack, struct unit *unit, uint64_t cursor)
{
    struct record record = {
        .unit = unit->number, .start = unit->start, .end = cursor, .covered = unit->covered
    };

    if (unit->class->report)
        unit->class->report(unit, &record);
    unit->index++;
    rack->intervals++;
    open_interval(unit, cursor);
}

static bool start(struct rack *rack, struct unit *unit, struct ratio interval, uint64_t cursor,
                  struct error *err)
{
    if (unit->running)
        return FAIL(err, "unit u%u is running; stop it first", unit->number);
    if (interval.num != 0 && interval.num < interval.den)
        return FAIL(err, "the interval is shorter than a tick; give a longer one");
    unit->running = true;
    unit->interval = interval;
    unit->origin = cursor;
    unit->index = 0;
    open_interval(unit, cursor);
    if (unit->class->restart)
        unit->class->restart(unit);
    list_started(rack, unit);
    return true;
}

static void stop(struct rack *rack, struct unit *unit, uint64_t cursor)
{
    if (unit->running && (cursor > unit->start || unit->index == 0))
        end_interval(rack, unit, cursor);
    unit->running = false;
}

bool rack_execute(struct rack *rack, struct panel *panel, const struct timebase *base,
                  const struct instruction *in, uint64_t cursor, struct error *err)
{
    if (isa_class_of(in->opcode) == ISA_CLASS_UNIT)
        return set_up(rack, panel, base, in, err);

    struct unit *unit = rack_unit(rack, in->arg[0], err);
    bool sound = unit != NULL;

    if (unit && in->opcode == ISA_BINS)
        sound = timer_set_bins(unit, instruction_ratio(in, 1), instruction_ratio(in, 3), base, err);
    else if (unit && in->opcode == ISA_START)
        sound = start(rack, unit, instruction_ratio(in, 1), cursor, err);
    else if (unit && in->opcode == ISA_ARRAY)
        sound = wordmap_set_array(unit, in->arg[1], in->arg[2], err);
    else if (unit && in->opcode == ISA_EXTEND)
        sound = extend(unit, panel, in, err);
    else if (unit && in->opcode == ISA_STOP)
        stop(rack, unit, cursor);
    else if (unit)
        unit->running = false;
    if (unit && !unit->running)
        unlist_stopped(rack);
    if (unit && in->opcode == ISA_FREE)
        free_unit(rack, panel, unit);
    return sound;
}

uint64_t rack_next_end(const struct rack *rack)
{
    return rack->running_count > 0 ? rack->next_end : TICK_NEVER;
}

bool rack_measure(struct rack *rack, const struct span *span, struct error *err)
{
    for (size_t i = 0; i < rack->running_count; i++) {
        struct unit *unit = rack->running[i];

        unit->covered += span->to - span->from;
        if (unit->class->measure && !unit->class->measure(unit, span, err))
            return false;
    }
    return true;
}

void rack_end_intervals(struct rack *rack, uint64_t cursor)
{
    if (cursor < rack_next_end(rack))
        return;
    rack->next_end = TICK_NEVER;
    for (size_t i = 0; i < rack->running_count; i++) {
        if (rack->running[i]->end <= cursor)
            end_interval(rack, rack->running[i], cursor);
        rack->next_end = MIN(rack->next_end, rack->running[i]->end);
    }
}

void rack_restart(struct rack *rack)
{
    for (size_t i = 0; i < rack->running_count; i++)
        if (rack->running[i]->class->restart)
            rack->running[i]->class->restart(rack->running[i]);
}

void rack_stop(struct rack *rack, uint64_t cursor)
{
    for (size_t i = 0; i < rack->running_count; i++)
        stop(rack, rack->running[i], cursor);
    unlist_stopped(rack);
}
