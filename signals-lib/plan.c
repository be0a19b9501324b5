#include "signals-lib/plan.h"

#include <string.h>

#include "base/text.h"
#include "signals-lib/sensors.h"

enum { HISTORY_SIGNALS_MOST = 16, ARRAY_COUNTERS = 256 };

struct planner {
    struct plan *plan;
    const struct display *display;
    const struct scope *scope;
    struct circuit *circuit;
    struct compiler *compiler;
    struct error *err;
    uint32_t entry; /* for the next column */
    uint16_t event; /* that a word map's word is the id of; else ISA_LOW */
};

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->columns.count; i++)
        free(plan->columns.items[i].name);
    free(plan->columns.items);
    free(plan->nodes.items);
    display_free(&plan->display);
    free(plan);
}

struct plan *plan_copy(const struct plan *plan)
{
    struct plan *copy = NEW(struct plan);

    *copy = (struct plan){ .display = display_copy(&plan->display),
                           .unit = plan->unit,
                           .trigger = plan->trigger,
                           .interval = plan->interval,
                           .open = plan->open,
                           .durations = plan->durations };
    for (size_t i = 0; i < plan->columns.count; i++) {
        ARRAY_PUSH(copy->columns, plan->columns.items[i]);
        copy->columns.items[i].name = memory_text(plan->columns.items[i].name);
    }
    for (size_t i = 0; i < plan->nodes.count; i++)
        ARRAY_PUSH(copy->nodes, plan->nodes.items[i]);
    return copy;
}

/* 1 + the place in the catalogue of the probe that `name` means, if that can go; else 0. */
static uint32_t find_named(const struct scope *scope, const char *name)
{
    const struct probe *probe = scope->growing && !library_find(scope->library, name)
                                    ? scope_find_probe(scope, name, &(struct error){ 0 })
                                    : NULL;
    size_t entry = probe ? probes_entry_count(scope->probes) : 0;

    while (entry > 0 && probes_entry(scope->probes, entry - 1) != probe)
        entry--;
    return (uint32_t)entry;
}

static bool add_column(struct planner *planner, const char *name, const struct value *value)
{
    struct plan *plan = planner->plan;

    for (size_t i = 0; plan->display.kind == DISPLAY_STATE && i < plan->columns.count; i++)
        if (strcmp(plan->columns.items[i].name, name) == 0)
            return true; /* a state's values are known by their names */
    if (plan->nodes.count + value->width > ISA_LINES)
        return FAIL(planner->err,
                    "that is more than the limit of %s signals at once; name some, or pick them "
                    "with a pattern such as 'top.cpu.*'",
                    units_grouped(ISA_LINES).text);
    if (plan->display.kind == DISPLAY_HISTORY && plan->columns.count == HISTORY_SIGNALS_MOST)
        return FAIL(planner->err,
                    "a history has up to %d signals; for more, use activity with --interval",
                    HISTORY_SIGNALS_MOST);
    ARRAY_PUSH(plan->columns, { .name = memory_text(name),
                                .first = plan->nodes.count,
                                .width = value->width,
                                .word = value->word,
                                .is_signed = value->is_signed,
                                .sensor = value->sensor,
                                .entry = planner->entry,
                                .named = planner->entry ? 0 : find_named(planner->scope, name) });
    for (size_t i = 0; i < value->width; i++)
        ARRAY_PUSH(plan->nodes, value->bits[i]);
    return true;
}

static bool add_probe(struct planner *planner, struct pin pin, const char *name)
{
    const struct probes *probes = planner->scope->probes;
    const struct probe *probe = probes_entry(probes, pin.entry);
    struct value value = { .width = 1, .sensor = probe->kind == PROBE_SENSOR };

    value.bits[0] = value.sensor ? sensors_connect(planner->circuit, probe)
                                 : circuit_probe(planner->circuit, probes, pin);
    planner->entry = pin.entry + 1;

    /* A full plan has the better remedy to offer. */
    bool sound = (circuit_check(planner->circuit, planner->err) ||
                  planner->plan->nodes.count == ISA_LINES) &&
                 add_column(planner, name, &value);

    planner->entry = 0;
    return sound;
}

/* Newcomers count even if they have gone again, since the cursor has yet to pass their time. */
static bool add_matches(struct planner *planner, const char *pattern, bool newcomers)
{
    const struct probes *probes = planner->scope->probes;
    unsigned kinds = planner->display->kind == DISPLAY_STATE ? PROBE_WIRES : PROBE_QUANTITIES;
    struct pin pin = { (uint32_t)(planner->plan->entries_seen - 1), 0 };
    struct buffer name = { 0 };
    bool sound = true;

    while (sound && probes_next_of(probes, kinds, &pin))
        if ((newcomers || !probes_is_gone(probes, pin.entry)) &&
            text_matches(pattern, probes_name(probes, pin, &name)))
            sound = add_probe(planner, pin, buffer_text(&name));
    buffer_free(&name);
    return sound;
}

static bool add_pattern(struct planner *planner, const char *pattern)
{
    struct plan *plan = planner->plan;
    size_t had = plan->columns.count;

    plan->open = planner->scope->growing && planner->display->kind <= DISPLAY_HISTORY;
    if (!add_matches(planner, pattern, false))
        return false;
    if (plan->columns.count == had && plan->open && strcmp(pattern, "*") != 0)
        notes_say(planner->scope->notes, "no probe matches \"%.200s\" yet", pattern);
    return plan->columns.count > had || plan->open ||
           FAIL(planner->err,
                "no probe matches \"%.200s\"; a pattern must match the whole name, and \"pdu "
                "probes\" lists them",
                pattern);
}

/* A timer's spectrum is of its durations. */
static bool add_timed(struct planner *planner, const char *text)
{
    const struct probe *each = scope_find_companion(planner->scope, text, PROBE_EACH_SUFFIX);
    char *const *given = planner->display->options;
    struct value value = { .width = 1 };

    planner->plan->durations = each != NULL;
    if (each && (given[DISPLAY_PERIOD] || given[DISPLAY_TO]))
        return FAIL(planner->err,
                    "\"%.200s\" is a timer, which has durations but no edges; leave out --%s", text,
                    given[DISPLAY_TO] ? "to" : "period");
    if (each)
        value.bits[0] = sensors_connect(planner->circuit, each);
    return (each || compiler_signal(planner->compiler, text, value.bits, planner->err)) &&
           add_column(planner, text, &value);
}

/* The word of an event is its id, and that of a gauge its value. */
static bool add_word(struct planner *planner, const char *text)
{
    const struct probe *id = scope_find_companion(planner->scope, text, PROBE_ID_SUFFIX);
    const struct probe *word =
        id ? id : scope_find_companion(planner->scope, text, PROBE_NOW_SUFFIX);
    struct value value;

    if (id) {
        char *event = memory_slice(id->name, strlen(id->name) - strlen(PROBE_ID_SUFFIX));
        bool sound = compiler_signal(planner->compiler, event, &planner->event, planner->err);

        free(event);
        if (!sound)
            return false;
    }
    return compiler_value(planner->compiler, word ? word->name : text, &value, planner->err) &&
           add_column(planner, text, &value);
}

static bool add_argument(struct planner *planner, const char *text)
{
    enum display_kind kind = planner->display->kind;
    struct value value;

    if (kind == DISPLAY_SPECTRUM)
        return add_timed(planner, text);
    if (kind == DISPLAY_WORDMAP)
        return add_word(planner, text);
    if (scope_is_pattern(planner->scope, text))
        return add_pattern(planner, text);
    return (kind == DISPLAY_STATE ? compiler_value : compiler_quantity)(planner->compiler, text,
                                                                        &value, planner->err) &&
           add_column(planner, text, &value);
}

/* These two leave `*out` as it is where the option was not given. */
static bool option_signal(struct planner *planner, enum display_option option, uint16_t *out)
{
    const char *text = planner->display->options[option];

    if (text && !compiler_signal(planner->compiler, text, out, planner->err))
        return FAIL_AT(planner->err, "--%s", display_option_table[option].name);
    ARRAY_PUSH(planner->plan->nodes, *out);
    return true;
}

static bool option_time(struct planner *planner, enum display_option option, struct ratio *out)
{
    const char *text = planner->display->options[option];

    return !text || timebase_parse(&planner->scope->timebase, text, out, planner->err) ||
           FAIL_AT(planner->err, "--%s", display_option_table[option].name);
}

static bool emit_timer(struct planner *planner, struct buffer *code)
{
    const struct display *display = planner->display;
    uint16_t from = planner->plan->nodes.items[0];
    uint16_t to = ISA_LOW;
    struct ratio start = { 0, 1 };
    struct ratio bin = { 0, 1 };
    enum isa_opcode opcode = display->options[DISPLAY_PERIOD] ? ISA_PERIODS : ISA_WIDTHS;

    if (!option_signal(planner, DISPLAY_TO, &to) ||
        !option_time(planner, DISPLAY_BIN_START, &start) ||
        !option_time(planner, DISPLAY_BIN, &bin))
        return false;
    if (display->options[DISPLAY_TO])
        opcode = display_says(display, DISPLAY_PAIR, "fifo") ? ISA_QUEUE : ISA_DELAYS;
    if (planner->plan->durations)
        opcode = ISA_DURATIONS;
    instruction_encode(
        code, &(struct instruction){ .opcode = opcode, .arg = { planner->plan->unit, from, to } });
    EMIT(code, BINS, planner->plan->unit, start.num, start.den, bin.num, bin.den);
    return true;
}

static bool emit_wordmap(struct planner *planner, struct buffer *code)
{
    const struct display *display = planner->display;
    node_list *nodes = &planner->plan->nodes;
    size_t width = nodes->count;
    uint64_t mask = display_mask(display);
    uint16_t gate = ISA_HIGH;
    uint16_t strobe = planner->event;
    enum isa_opcode opcode = planner->event ? ISA_AFTER : ISA_CHANGES;

    if (!(mask & low_bits(width)))
        return FAIL(planner->err,
                    "--mask keeps none of the word's %zu bits; give one within 0x%" PRIx64, width,
                    low_bits(width));
    FOR_EACH_BIT (bit, ~mask & low_bits(width))
        nodes->items[width - 1 - bit] = ISA_LOW;
    if (!option_signal(planner, DISPLAY_GATE, &gate) ||
        !option_signal(planner, DISPLAY_ON, &strobe))
        return false;
    if (display->options[DISPLAY_ON] && (!planner->event || display->options[DISPLAY_LATCH]))
        opcode = display_says(display, DISPLAY_LATCH, "after") ? ISA_AFTER : ISA_BEFORE;
    instruction_encode_list(
        code,
        (struct instruction){ .opcode = opcode, .arg = { planner->plan->unit, gate, strobe } },
        nodes->items, width);
    if (display_has_array(display))
        EMIT(code, ARRAY, planner->plan->unit,
             display_number(display, DISPLAY_COUNTERS, ARRAY_COUNTERS),
             display_says(display, DISPLAY_REPLACE, "lru")   ? POLICY_LRU
             : display_says(display, DISPLAY_REPLACE, "lfu") ? POLICY_LFU
                                                             : POLICY_FIFO);
    return true;
}

static bool emit_unit(struct planner *planner, uint64_t states)
{
    struct buffer *code = circuit_code(planner->circuit);
    struct plan *plan = planner->plan;
    size_t lines = plan->nodes.count;

    switch (planner->display->kind) {
    case DISPLAY_SPECTRUM:
        return emit_timer(planner, code);
    case DISPLAY_WORDMAP:
        return emit_wordmap(planner, code);
    case DISPLAY_STATE:
        if (!option_signal(planner, DISPLAY_TRIGGER, &plan->trigger))
            return false;
        instruction_encode_list(code, INSTRUCTION(WATCH, plan->unit, plan->trigger, states),
                                plan->nodes.items, lines);
        return true;
    default:
        instruction_encode_list(code, INSTRUCTION(COUNTERS, plan->unit), plan->nodes.items, lines);
        return true;
    }
}

bool plan_parse_interval(const struct timebase *base, const char *text, struct ratio *out,
                         struct error *err)
{
    if (!timebase_parse(base, text, out, err))
        return FAIL_AT(err, "--interval");
    if (out->num < out->den)
        return FAIL(err, "--interval %.60s is shorter than the source's tick; give %s or more",
                    text, timebase_label(base, timebase_length(base, 1), 6).text);
    return true;
}

struct plan *plan_new(const struct display *display, const struct scope *scope,
                      struct circuit *circuit, uint16_t unit, uint64_t states, struct error *err)
{
    struct plan *plan = NEW(struct plan);
    struct planner planner = { .plan = plan,
                               .display = display,
                               .scope = scope,
                               .circuit = circuit,
                               .compiler = compiler_new(scope, circuit),
                               .err = err };
    const char *interval = display->options[DISPLAY_INTERVAL];

    *plan = (struct plan){ .display = display_copy(display), .unit = unit, .interval = { 0, 1 } };

    bool sound =
        display_check(display, err) &&
        (!interval || plan_parse_interval(&scope->timebase, interval, &plan->interval, err)) &&
        (display->signals.count > 0 || add_pattern(&planner, "*"));

    for (size_t i = 0; sound && i < display->signals.count; i++)
        sound = add_argument(&planner, display->signals.items[i]);
    sound = circuit_check(circuit, sound ? err : &(struct error){ 0 }) && sound &&
            emit_unit(&planner, states);
    compiler_free(planner.compiler);
    plan->entries_seen = probes_entry_count(scope->probes);
    if (sound)
        return plan;
    plan_free(plan);
    return NULL;
}

/* A probe that was named stays on show, and must not pass for a quiet one. */
static void notice_the_gone(struct plan *plan, const struct scope *scope)
{
    for (size_t i = 0; i < plan->columns.count; i++) {
        struct column *column = &plan->columns.items[i];

        column->gone = column->entry && probes_is_gone(scope->probes, column->entry - 1);
        if (!column->named || !probes_is_gone(scope->probes, column->named - 1))
            continue;
        column->named = 0;
        notes_say(scope->notes,
                  "the program of \"%.200s\" has ended; only a pattern takes in a new one",
                  column->name);
    }
}

void plan_grow(struct plan *plan, const struct scope *scope, struct circuit *circuit)
{
    const word_list *signals = &plan->display.signals;
    struct error err;
    struct planner planner = {
        .plan = plan, .display = &plan->display, .scope = scope, .circuit = circuit, .err = &err
    };
    size_t had = plan->nodes.count;
    bool was_open = plan->open;

    if (plan->entries_seen == probes_entry_count(scope->probes))
        return;
    plan->open = was_open && (signals->count > 0 || add_matches(&planner, "*", true));
    for (size_t i = 0; plan->open && i < signals->count; i++)
        plan->open = !scope_is_pattern(scope, signals->items[i]) ||
                     add_matches(&planner, signals->items[i], true);
    plan->entries_seen = probes_entry_count(scope->probes);
    notice_the_gone(plan, scope);
    if (was_open && !plan->open)
        notes_say(scope->notes,
                  "probes that come from now on are not measured: %s. Those that have gone count "
                  "until the display is started anew.",
                  err.text);
    if (plan->nodes.count > had)
        instruction_encode_list(circuit_code(circuit), INSTRUCTION(EXTEND, plan->unit),
                                plan->nodes.items + had, plan->nodes.count - had);
}

bool plan_check(const struct display *display, const struct scope *scope, struct error *err)
{
    struct circuit *circuit = circuit_new();
    struct plan *plan = plan_new(display, scope, circuit, 0, 0, err);
    bool sound = plan != NULL;

    plan_free(plan);
    circuit_free(circuit);
    return sound;
}

bool plan_take_suggestion(const char *line, const struct scope *scope, bool own_interval,
                          struct display *out)
{
    struct scope quiet = *scope;
    struct error err;

    quiet.notes = NULL;
    if (display_parse(line, out, &err)) {
        if (!own_interval)
            display_set(out, DISPLAY_INTERVAL, NULL, &err);
        if (plan_check(out, &quiet, &err))
            return true;
        display_free(out);
    }
    notes_say(scope->notes, "the source's display \"%.100s\" is left out: %s", line, err.text);
    return false;
}

uint64_t column_value(const struct column *column, const struct record *state)
{
    uint64_t value = 0;

    for (size_t i = 0; i < column->width; i++)
        value = value << 1 | record_line(state, column->first + i);
    return value;
}

i128 column_number(const struct column *column, uint64_t value)
{
    bool negative = column->is_signed && value >> (column->width - 1) & 1;

    return (i128)value - ((i128)negative << column->width);
}

struct label column_label(const struct column *column, uint64_t value)
{
    if (column->is_signed)
        return label_printf("%" PRId64, (int64_t)column_number(column, value));
    return label_printf("0x%0*" PRIx64, (int)(column->width + 3) / 4, value);
}

bool column_is_absent(const struct column *column, const struct count *count)
{
    return column->gone && count->active == 0 && count->pulses == 0 && count->weight == 0;
}
