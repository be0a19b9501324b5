#include "signals-lib/plan.h"

#include <string.h>

#include "base/text.h"

enum { HISTORY_SIGNALS_MOST = 16 };

struct planner {
    struct plan *plan;
    const struct display *display;
    const struct scope *scope;
    struct circuit *circuit;
    struct compiler *compiler;
    struct error *err;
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
                           .interval = plan->interval };
    for (size_t i = 0; i < plan->columns.count; i++) {
        ARRAY_PUSH(copy->columns, plan->columns.items[i]);
        copy->columns.items[i].name = memory_text(plan->columns.items[i].name);
    }
    for (size_t i = 0; i < plan->nodes.count; i++)
        ARRAY_PUSH(copy->nodes, plan->nodes.items[i]);
    return copy;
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
    ARRAY_PUSH(plan->columns, { memory_text(name), plan->nodes.count, value->width, value->word });
    for (size_t i = 0; i < value->width; i++)
        ARRAY_PUSH(plan->nodes, value->bits[i]);
    return true;
}

static bool add_pattern(struct planner *planner, const char *pattern)
{
    const struct probes *probes = planner->scope->probes;
    struct buffer name = { 0 };
    size_t had = planner->plan->columns.count;
    bool sound = true;

    for (struct pin pin = PIN_BEFORE_FIRST; sound && probes_next(probes, &pin);)
        if (text_matches(pattern, probes_name(probes, pin, &name)))
            sound = add_column(
                planner, buffer_text(&name),
                &(struct value){ .bits = { circuit_probe(planner->circuit, probes, pin) },
                                 .width = 1 });
    buffer_free(&name);
    if (sound && planner->plan->columns.count == had)
        return FAIL(planner->err,
                    "no probe matches \"%.200s\"; a pattern must match the whole name, and \"pdu "
                    "probes\" lists them",
                    pattern);
    return sound;
}

static bool add_argument(struct planner *planner, const char *text)
{
    enum display_kind kind = planner->display->kind;
    struct value value = { .width = 1 };

    if (kind < DISPLAY_SPECTRUM && scope_is_pattern(planner->scope, text))
        return add_pattern(planner, text);
    if (kind == DISPLAY_STATE || kind == DISPLAY_WORDMAP
            ? !compiler_value(planner->compiler, text, &value, planner->err)
            : !compiler_signal(planner->compiler, text, value.bits, planner->err))
        return false;
    return add_column(planner, text, &value);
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
    uint64_t mask = display_number(display, DISPLAY_MASK, UINT64_MAX);
    uint16_t gate = ISA_HIGH;
    uint16_t strobe = ISA_LOW;
    enum isa_opcode opcode = ISA_CHANGES;

    if (!(mask & low_bits(width)))
        return FAIL(planner->err,
                    "--mask keeps none of the word's %zu bits; give one within 0x%" PRIx64, width,
                    low_bits(width));
    FOR_EACH_BIT (bit, ~mask & low_bits(width))
        nodes->items[width - 1 - bit] = ISA_LOW;
    if (!option_signal(planner, DISPLAY_GATE, &gate) ||
        !option_signal(planner, DISPLAY_ON, &strobe))
        return false;
    if (display->options[DISPLAY_ON])
        opcode = display_says(display, DISPLAY_LATCH, "after") ? ISA_AFTER : ISA_BEFORE;
    instruction_encode_list(
        code,
        (struct instruction){ .opcode = opcode, .arg = { planner->plan->unit, gate, strobe } },
        nodes->items, width);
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
                      struct circuit *circuit, uint8_t unit, uint64_t states, struct error *err)
{
    struct plan *plan = NEW(struct plan);
    struct planner planner = { plan, display, scope, circuit, compiler_new(scope, circuit), err };
    const char *interval = display->options[DISPLAY_INTERVAL];

    *plan = (struct plan){ .display = display_copy(display), .unit = unit, .interval = { 0, 1 } };

    bool sound =
        display_check(display, err) &&
        (!interval || plan_parse_interval(&scope->timebase, interval, &plan->interval, err)) &&
        (display->signals.count > 0 || add_pattern(&planner, "*"));

    for (size_t i = 0; sound && i < display->signals.count; i++)
        sound = add_argument(&planner, display->signals.items[i]);
    sound = circuit_check(circuit, sound ? err : &(struct error){ "" }) && sound &&
            emit_unit(&planner, states);
    compiler_free(planner.compiler);
    if (sound)
        return plan;
    plan_free(plan);
    return NULL;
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

uint64_t column_value(const struct column *column, const struct record *state)
{
    uint64_t value = 0;

    for (size_t i = 0; i < column->width; i++)
        value = value << 1 | record_line(state, column->first + i);
    return value;
}
