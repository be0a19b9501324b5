#include "pdu/measure/waves/row_set.h"

#include "pdu/measure/origin_class.h"
#include "pdu/measure/waves/kept_waves.h"
#include "signals-lib/hierarchy.h"
#include "signals-lib/planner.h"
#include "signals-lib/sensors.h"

void row_set_free(struct row_set *set)
{
    for (size_t i = 0; i < set->lines.count; i++)
        free(set->lines.items[i].items);
    for (size_t i = 0; i < set->logs.count; i++)
        wave_log_free(set->logs.items[i]);
    free(set->lines.items);
    free(set->logs.items);
    buffer_free(&set->code);
    display_free(&set->display);
    wave_table_free(&set->table);
    *set = (struct row_set){ 0 };
}

instruction_list row_set_list_nodes(const struct row_set *set)
{
    struct scanner scanner = { .next = set->code.bytes, .left = set->code.size };
    instruction_list all = { 0 };
    struct instruction in;
    struct error ignored;

    while (scanner.left > 0 && instruction_decode(&scanner, &in, &ignored))
        if (isa_makes_node(in.opcode))
            ARRAY_PUSH(all, in);
    return all;
}

static size_t count_nodes(const instruction_list *all)
{
    size_t count = ISA_HIGH + 1;

    for (size_t i = 0; i < all->count; i++)
        count = MAX(count, all->items[i].arg[0] + 1);
    return count;
}

/* A node is defined after those that it reads. */
void row_set_emit_nodes(const struct row_set *set, const struct row_choice *rows,
                        struct buffer *out)
{
    instruction_list all = row_set_list_nodes(set);
    bool *needed = memory_new(count_nodes(&all), sizeof *needed);

    for (size_t row = 0; row < set->lines.count; row++)
        for (size_t i = 0; rows->has[row] && i < set->lines.items[row].count; i++)
            needed[set->lines.items[row].items[i]] = true;
    for (size_t i = all.count; i-- > 0;)
        for (size_t k = 0;
             needed[all.items[i].arg[0]] && k < instruction_input_count(&all.items[i]); k++)
            needed[instruction_input(&all.items[i], k)] = true;
    for (size_t i = 0; i < all.count; i++)
        if (needed[all.items[i].arg[0]])
            instruction_encode(out, &all.items[i]);
    free(needed);
    free(all.items);
}

/* Takes the circuit's code, and works out which rows depend on a module. */
static void take_code(struct row_set *set, struct circuit *circuit)
{
    buffer_add(&set->code, circuit_code(circuit)->bytes, circuit_code(circuit)->size);

    instruction_list all = row_set_list_nodes(set);
    bool *stateful = memory_new(count_nodes(&all), sizeof *stateful);

    for (size_t i = 0; i < all.count; i++) {
        const struct instruction *in = &all.items[i];

        stateful[in->arg[0]] = isa_class_of(in->opcode) == ISA_CLASS_MODULE;
        for (size_t k = 0; k < instruction_input_count(in); k++)
            stateful[in->arg[0]] |= stateful[instruction_input(in, k)];
    }
    for (size_t row = 0; row < set->lines.count; row++)
        for (size_t i = 0; i < set->lines.items[row].count; i++)
            set->stateful.has[row] |= stateful[set->lines.items[row].items[i]];
    free(stateful);
    free(all.items);
}

/* What the rows have taken of the limits. */
struct room {
    size_t bits, left_out;
};

static bool is_shown(const struct scope *scope, size_t entry)
{
    const struct probe *probe = probes_entry(scope->probes, entry);
    unsigned sensors = scope->clock || scope->resampled ? 1U << PROBE_REAL : PROBE_SENSORS;

    return (PROBE_WIRES | 1U << PROBE_WORD | sensors) >> probe->kind & 1 &&
           !probes_is_gone(scope->probes, entry) &&
           !scope_is_clock(scope, (struct pin){ (uint32_t)entry, 0 });
}

/* Unlike a measurement's pattern, it takes a vector as a word. False if it matches no probe. */
static bool add_matches(const struct scope *scope, const char *pattern, struct room *room,
                        word_list *signals)
{
    bool any = false;

    for (size_t entry = 0; entry < probes_entry_count(scope->probes); entry++) {
        const struct probe *probe = probes_entry(scope->probes, entry);
        size_t bits = probe->kind == PROBE_REAL ? probe_real_bits(probe) : probe_width(probe);

        if (!is_shown(scope, entry) || !hierarchy_matches(pattern, probe->name))
            continue;
        any = true;
        if (signals->count >= WAVE_ROWS_MAX || room->bits + bits >= ISA_LINES) {
            room->left_out++;
            continue;
        }
        room->bits += bits;
        words_add(signals, probe->name);
    }
    return any;
}

static struct display expand_patterns(const struct scope *scope, const struct display *rows)
{
    struct display display = display_copy(rows);
    struct room room = { 0 };

    words_free(&display.signals);
    if (rows->signals.count == 0)
        add_matches(scope, "*", &room, &display.signals);
    for (size_t i = 0; i < rows->signals.count; i++) {
        const char *text = rows->signals.items[i];

        if (!scope_is_pattern(scope, text) || !add_matches(scope, text, &room, &display.signals))
            words_add(&display.signals, text);
    }
    if (room.left_out > 0)
        notes_say(scope->notes,
                  "a waveform has up to %d rows and %s bits, so %s probes are left out; name some, "
                  "or pick them with a pattern such as 'top.cpu.*'",
                  WAVE_ROWS_MAX, units_grouped(ISA_LINES).text, units_grouped(room.left_out).text);
    return display;
}

static bool compile_row(struct planner *planner, const char *text, struct node_word *word)
{
    struct error refusal;

    if (compiler_line(planner->compiler, text, word, &refusal))
        return true;
    if (!scope_is_sensor(planner->scope, text)) {
        *planner->err = refusal;
        return false;
    }
    if (!compiler_quantity(planner->compiler, text, word, planner->err))
        return false;
    return (word->probe && word->probe->kind == PROBE_SENSOR) ||
           FAIL(planner->err,
                "\"%.200s\" has a value only for each interval, and so no waveform; see its "
                "history, "
                "or show what it is made of",
                text);
}

/* `strobes` gains one for each new column. */
static bool add_columns(struct planner *planner, const char *text, node_list *strobes)
{
    struct node_word *word = NEW(struct node_word);
    bool ok = scope_is_pattern(planner->scope, text)
                  ? planner_add_pattern(planner, text)
                  : compile_row(planner, text, word) && planner_add_column(planner, text, word);

    while (strobes->count < planner->plan->columns.count)
        ARRAY_PUSH(*strobes, word->strobe);
    free(word);
    return ok;
}

static void add_row(struct row_set *set, const struct planner *planner,
                    const struct column *planned, uint16_t strobe)
{
    struct column column = column_copy(planned, planned->name);
    const uint16_t *bits = planner->plan->nodes.items + column.first;
    const struct bus_use *use =
        column.width == 1 ? circuit_find_bus(planner->circuit, *bits) : NULL;
    node_list lines = { 0 };

    if (use && scope_is_bus(planner->scope, column.name))
        column.bus = memory_copy(&use->config, sizeof use->config);
    ARRAY_PUSH(lines, strobe);
    for (size_t bit = 0; bit < column.width; bit++)
        ARRAY_PUSH(lines, bits[bit]);
    if (column.sensor && !column.word) { /* its readings are doubles */
        column.word = true;
        column.width = 64;
    }
    ARRAY_PUSH(set->lines, lines);
    ARRAY_PUSH(set->table.rows, { .column = column, .form = wave_form_of(&column) });
}

/* As the lines of a state display are, which has no sensors and no strobes. */
static bool compile(struct row_set *set, const struct scope *scope, bool lenient, struct error *err)
{
    struct circuit *circuit = circuit_new();
    struct plan *plan = NEW(struct plan);
    struct planner planner = { plan, scope, circuit, compiler_new(scope, circuit), .err = err };
    node_list strobes = { 0 };
    bool ok = true;

    plan->display = expand_patterns(scope, &set->display);
    compiler_take_display(planner.compiler, &plan->display);
    for (size_t i = 0; ok && i < plan->display.signals.count; i++)
        ok = add_columns(&planner, plan->display.signals.items[i], &strobes) || lenient;
    if (lenient)
        strobes.count = MIN(strobes.count, WAVE_ROWS_MAX);
    ok = ok && circuit_check(circuit, err) && planner_take_names(&planner);
    for (size_t i = 0; ok && i < strobes.count; i++)
        add_row(set, &planner, &plan->columns.items[i], strobes.items[i]);
    if (ok && set->lines.count <= WAVE_ROWS_MAX)
        take_code(set, circuit);
    free(strobes.items);
    compiler_free(planner.compiler);
    plan_free(plan);
    circuit_free(circuit);
    return ok;
}

static bool load(struct row_set *set, struct origin *origin, struct error *err)
{
    struct kept_waves kept = { 0 };
    bool ok = origin->class->load_waves(origin, &set->display, &kept, err);

    for (size_t i = 0; i < kept.rows.count; i++) {
        const struct kept_row *row = &kept.rows.items[i];

        ARRAY_PUSH(set->table.rows, { .column = row->column, .form = wave_form_of(&row->column) });
        ARRAY_PUSH(set->logs, row->log);
    }
    set->extent = kept.extent;
    free(kept.rows.items);
    return ok;
}

/* It has no signals yet. */
static struct row_set set_with_names_of(const struct display *display)
{
    struct row_set set = { .display.kind = DISPLAY_STATE };

    set.display.options[DISPLAY_NAMES] = memory_text(display->options[DISPLAY_NAMES]);
    set.display.options[DISPLAY_ELF] = memory_text(display->options[DISPLAY_ELF]);
    return set;
}

static bool finish(struct origin *origin, struct row_set *set, bool ok, struct error *err)
{
    loose_names_tell(origin->scope->loose);
    if (ok && set->table.rows.count > WAVE_ROWS_MAX)
        ok = FAIL(err, "a waveform has up to %d rows; name fewer, or join bits to words",
                  WAVE_ROWS_MAX);
    if (ok && set->table.rows.count == 0)
        ok = FAIL(err, "there is no signal to show; \"pdu probes\" lists them");
    if (!ok)
        row_set_free(set);
    return ok;
}

bool row_set_resolve(struct origin *origin, const struct display *rows, struct row_set *out,
                     struct error *err)
{
    *out = set_with_names_of(rows);
    for (size_t i = 0; i < rows->signals.count; i++)
        words_add(&out->display.signals, rows->signals.items[i]);
    return finish(origin, out,
                  origin->feed ? compile(out, origin->scope, false, err) : load(out, origin, err),
                  err);
}

bool row_set_resolve_some(struct origin *origin, const word_list *signals, struct row_set *out)
{
    const struct notes *notes = origin->scope->notes;
    struct error ignored;

    *out = (struct row_set){ .display.kind = DISPLAY_STATE };
    words_add_all(&out->display.signals, signals);
    origin->scope->notes = NULL;

    bool ok = finish(origin, out, compile(out, origin->scope, true, &ignored), &ignored);

    origin->scope->notes = notes;
    return ok;
}

static bool compile_events(struct row_set *set, const struct scope *scope, const char *text,
                           struct error *err)
{
    struct circuit *circuit = circuit_new();
    struct compiler *compiler = compiler_new(scope, circuit);
    uint16_t nodes[] = { ISA_LOW, ISA_LOW };

    compiler_take_display(compiler, &set->display);

    bool ok = compiler_event(compiler, text, &nodes[1], err) && circuit_check(circuit, err);

    if (ok) {
        ARRAY_PUSH(set->lines, { memory_copy(nodes, sizeof nodes), 2, 2 });
        ARRAY_PUSH(set->table.rows, { .form = WAVE_EVENTS });
        take_code(set, circuit);
    }
    compiler_free(compiler);
    circuit_free(circuit);
    return ok;
}

bool row_set_resolve_events(struct origin *origin, const struct display *rows, const char *text,
                            struct row_set *out, struct error *err)
{
    *out =
        origin->feed ? set_with_names_of(rows) : (struct row_set){ .display.kind = DISPLAY_STATE };
    words_add(&out->display.signals, text);
    return finish(
        origin, out,
        origin->feed ? compile_events(out, origin->scope, text, err) : load(out, origin, err), err);
}
