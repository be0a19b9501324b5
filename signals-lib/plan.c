#include "signals-lib/plan.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "signals-lib/planner.h"

struct column column_copy(const struct column *column, const char *name)
{
    struct column copy = *column;

    copy.name = memory_text(name);
    copy.bus = column->bus ? memory_copy(column->bus, sizeof *column->bus) : NULL;
    copy.names = value_names_share(column->names);
    return copy;
}

void column_free(struct column *column)
{
    free(column->name);
    value_names_free(column->names);
    free(column->bus);
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->columns.count; i++)
        column_free(&plan->columns.items[i]);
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
                           .clock = plan->clock,
                           .wiring = plan->wiring,
                           .interval = plan->interval,
                           .states = plan->states,
                           .open = plan->open,
                           .strobed = plan->strobed,
                           .outdated = plan->outdated,
                           .durations = plan->durations };
    for (size_t i = 0; i < plan->columns.count; i++)
        ARRAY_PUSH(copy->columns,
                   column_copy(&plan->columns.items[i], plan->columns.items[i].name));
    for (size_t i = 0; i < plan->nodes.count; i++)
        ARRAY_PUSH(copy->nodes, plan->nodes.items[i]);
    return copy;
}

const struct timebase *display_base(const struct display *display, const struct timebase *source)
{
    return display->options[DISPLAY_CLOCK] ? &timebase_cycles : source;
}

const struct timebase *plan_base(const struct plan *plan, const struct timebase *source)
{
    return plan ? display_base(&plan->display, source) : source;
}

bool plan_interval_is_cycles(const struct plan *plan)
{
    return plan_is_clocked(plan) && plan->display.options[DISPLAY_INTERVAL];
}

const struct timebase *plan_interval_base(const struct plan *plan, const struct timebase *source)
{
    return plan_interval_is_cycles(plan) ? &timebase_cycles : source;
}

static bool has_intervals_of_run(const struct plan *plan)
{
    return plan_is_clocked(plan) && !plan_interval_is_cycles(plan);
}

struct ratio plan_record_interval(const struct plan *plan)
{
    return has_intervals_of_run(plan) ? RATIO(0, 1) : plan->interval;
}

bool plan_record_is_short(const struct plan *plan, const struct record *record)
{
    struct time_range span = record_span(record);

    return interval_is_short(has_intervals_of_run(plan) ? span.end - span.start
                                                        : record->end - record->start,
                             ratio_floor(plan->interval, 1));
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

bool plan_option_time(const struct display *display, enum display_option option,
                      const struct timebase *base, struct ratio *out, struct error *err)
{
    const char *text = display->options[option];

    return !text || timebase_parse(base, text, out, err) ||
           FAIL_AT(err, "--%s", display_option_table[option].name);
}

/* On failure, the unit is not set up. */
static bool emit(struct planner *planner)
{
    const struct measurement_class *class = measurement_of(planner->plan);
    struct buffer unit = { 0 };
    bool ok = class->emit(planner, &unit) && planner_take_names(planner) &&
              (!class->check_names || class->check_names(planner));
    struct buffer *code = circuit_code(planner->circuit);

    if (plan_is_clocked(planner->plan))
        planner->plan->wiring = text_hash(code->bytes, code->size);
    if (ok)
        buffer_add(code, unit.bytes, unit.size);
    buffer_free(&unit);
    return ok;
}

static struct plan *make_plan(const struct display *display, const struct scope *scope,
                              struct circuit *circuit, uint16_t unit, uint64_t states,
                              struct error *err)
{
    const struct measurement_class *class = measurements[display->kind];
    struct plan *plan = NEW(struct plan);
    struct planner planner = { .plan = plan,
                               .scope = scope,
                               .circuit = circuit,
                               .compiler = compiler_new(scope, circuit),
                               .err = err };
    const char *interval = display->options[DISPLAY_INTERVAL];

    *plan = (struct plan){
        .display = display_copy(display), .unit = unit, .interval = { 0, 1 }, .states = states
    };

    compiler_take_display(planner.compiler, display);

    bool ok =
        display_check(display, err) &&
        (!interval || plan_parse_interval(&scope->timebase, interval, &plan->interval, err)) &&
        (display->signals.count > 0 || planner_add_pattern(&planner, "*"));

    for (size_t i = 0; ok && i < display->signals.count; i++) {
        const char *text = display->signals.items[i];
        bool pattern = class->arguments != ARGUMENTS_ONE && scope_is_pattern(scope, text);

        ok = pattern ? planner_add_pattern(&planner, text) : class->add_argument(&planner, text);
    }
    ok = circuit_check(circuit, ok ? err : &(struct error){ 0 }) && ok && emit(&planner);
    compiler_free(planner.compiler);
    plan->entries_seen = probes_entry_count(scope->probes);
    if (ok)
        return plan;
    plan_free(plan);
    return NULL;
}

static bool compile_clock(const char *text, const struct scope *scope, struct circuit *circuit,
                          uint16_t *node, struct error *err)
{
    struct compiler *compiler = compiler_new(scope, circuit);
    bool ok = compiler_event(compiler, text, node, err) && circuit_check(circuit, err);

    compiler_free(compiler);
    return ok || FAIL_AT(err, "--clock");
}

/* What names and times mean under a display's own clock. */
static bool enter_clock(struct scope *scope, const char *text, struct error *err)
{
    if (scope->clock || scope->resampled)
        return FAIL(
            err,
            "a display's own --clock needs the source's own ticks; leave out the run's --%s, "
            "and give each display that needs one its --clock",
            scope->clock ? "clock" : "resample");

    struct circuit *alone = circuit_new();
    bool ok = compile_clock(text, scope, alone, &(uint16_t){ 0 }, err);

    scope->clock = text;
    scope->clock_probe = circuit_sole_probe(alone);
    scope->timebase = timebase_cycles;
    scope->growing = false;
    circuit_free(alone);
    return ok;
}

/* With its own clock, it is compiled for a panel of its own, and all that is one instruction. */
struct plan *plan_new(const struct display *display, const struct scope *scope,
                      struct circuit *circuit, uint16_t unit, uint64_t states, struct error *err)
{
    const char *clock = display->options[DISPLAY_CLOCK];
    struct scope clocked = *scope;

    if (!clock)
        return make_plan(display, scope, circuit, unit, states, err);
    if (!enter_clock(&clocked, clock, err))
        return NULL;

    struct circuit *own = circuit_new();
    struct plan *plan = make_plan(display, &clocked, own, unit, states, err);

    if (plan && compile_clock(clock, scope, circuit, &plan->clock, err)) {
        struct instruction in =
            INSTRUCTION(CLOCKED, unit, plan->clock, plan_interval_is_cycles(plan));

        in.tail = circuit_code(own)->bytes;
        in.count = circuit_code(own)->size;
        instruction_encode(circuit_code(circuit), &in);
        plan->open = false;
    } else {
        plan_free(plan);
        plan = NULL;
    }
    circuit_free(own);
    return plan;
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
    struct planner planner = { .plan = plan, .scope = scope, .circuit = circuit, .err = &err };
    size_t had = plan->nodes.count;
    bool was_open = plan->open;

    if (plan->entries_seen == probes_entry_count(scope->probes))
        return;
    plan->open = was_open && (signals->count > 0 || planner_add_matches(&planner, "*", true));
    for (size_t i = 0; plan->open && i < signals->count; i++)
        plan->open = !scope_is_pattern(scope, signals->items[i]) ||
                     planner_add_matches(&planner, signals->items[i], true);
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
    bool ok = plan != NULL;

    plan_free(plan);
    circuit_free(circuit);
    return ok;
}

/* A source knows nothing of --clock, so a list of its signals may have the clock in it. */
static void leave_clock_out(word_list *signals, const struct scope *scope)
{
    for (size_t i = signals->count; i-- > 0 && signals->count > 1;) {
        pin_list pins = { 0 };

        if (probes_find(scope->probes, signals->items[i], &pins) && pins.count == 1 &&
            scope_is_clock(scope, pins.items[0])) {
            free(signals->items[i]);
            memmove(signals->items + i, signals->items + i + 1,
                    (--signals->count - i) * sizeof *signals->items);
        }
        free(pins.items);
    }
}

bool plan_take_suggestion(const char *line, const struct scope *scope, bool own_interval,
                          struct display *out)
{
    struct scope quiet = *scope;
    struct error err;

    quiet.notes = NULL;
    if (display_parse(line, out, &err)) {
        leave_clock_out(&out->signals, scope);
        if (!own_interval)
            display_set(out, DISPLAY_INTERVAL, NULL, &err);
        if (plan_check(out, &quiet, &err))
            return true;
        display_free(out);
    }
    notes_say(scope->notes, "the source's display \"%.100s\" is left out: %s", line, err.text);
    return false;
}

char *plan_subject(const struct plan *plan, const struct column *column, struct buffer *room)
{
    room->size = 0;
    buffer_add_text(room, column ? column->name : "");
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++) {
        const char *value = plan->display.options[i];

        if (value && display_option_table[i].effect == EFFECT_SUBJECT)
            buffer_printf(room, " %s%s%s", display_option_table[i].name, *value ? " " : "", value);
    }
    return buffer_text(room);
}

static void add_once(word_list *list, const char *word)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], word) == 0)
            return;
    words_add(list, word);
}

/* Whether an option's value is no signal, since it picks among the bus's own fields. */
static bool is_of_bus(const struct column *column, const char *value)
{
    return column && column->bus &&
           (bus_find_field(column->bus->bus, value) >= 0 || strcmp(value, "none") == 0);
}

void plan_list_signals(const struct plan *plan, const struct column *column, word_list *out)
{
    const struct display *display = &plan->display;

    if (!records_of(plan)->momentary)
        words_add(out, column->name);
    for (size_t i = 0; records_of(plan)->momentary && i < display->signals.count; i++)
        words_add(out, display->signals.items[i]);
    for (enum display_option i = 0; out->count > 0 && i < DISPLAY_OPTIONS; i++)
        if (display->options[i] && display_option_takes_signals(i) && i != DISPLAY_CLOCK &&
            display_option_table[i].effect == EFFECT_SUBJECT &&
            !is_of_bus(column, display->options[i]))
            add_once(out, display->options[i]);
}

size_t plan_widest_column(const struct plan *plan)
{
    return records_of(plan)->momentary ? WORD_BITS_MAX : ISA_WORD_BITS;
}

size_t plan_lines_max(const struct plan *plan)
{
    return ISA_LINES + (plan_has_lines(plan) ? ISA_PLAIN_LINES : 0);
}

uint64_t column_value(const struct column *column, const struct record *state)
{
    uint64_t value = 0;

    for (size_t i = 0; i < column->width; i++)
        value = value << 1 | record_line(state, column->first + i);
    return value;
}

uint64_t column_unknown(const struct column *column, const struct record *state)
{
    uint64_t bits = column->sensor && isnan(column_real(column, column_value(column, state)));

    for (size_t i = 0; state->data.unknown && i < column->width; i++)
        bits = (bits << 1 | bits >> 63) | record_line_is_unknown(state, column->first + i);
    return bits;
}

void column_add_hex(struct buffer *out, const struct column *column, const struct record *state,
                    bool padded)
{
    unsigned digit = 0;

    buffer_add_text(out, "0x");
    for (size_t i = 0, left = column->width; left-- > 0; i++) {
        digit = digit << 1 | record_line(state, column->first + i);
        if (left % 4 > 0)
            continue;
        padded |= digit > 0 || left == 0;
        buffer_add(out, &"0123456789abcdef"[digit], padded);
        digit = 0;
    }
}

double column_real(const struct column *column, uint64_t value)
{
    float single = 0;

    if (column->width != 32)
        return real_from_bits(value);
    memcpy(&single, &(uint32_t){ (uint32_t)value }, sizeof single);

    double brief = strtod(label_printf("%.7g", (double)single).text, NULL);

    return (float)brief == single ? brief : strtod(label_printf("%.9g", (double)single).text, NULL);
}

uint64_t column_real_bits(const struct column *column, double real)
{
    uint32_t single = 0;

    memcpy(&single, &(float){ (float)real }, sizeof single);
    return column->width == 32 ? single : real_to_bits(real);
}

i128 column_number(const struct column *column, uint64_t value)
{
    bool negative = column->is_signed && value >> (column->width - 1) & 1;

    return (i128)value - ((i128)negative << column->width);
}

struct label column_digits(const struct column *column, uint64_t value)
{
    if (column->sensor)
        return label_printf("%.7g", column_real(column, value));
    if (column->is_signed)
        return label_printf("%" PRId64, (int64_t)column_number(column, value));
    return label_printf("0x%0*" PRIx64, (int)(column->width + 3) / 4, value);
}

const char *column_value_name(const struct column *column, uint64_t value)
{
    const struct value_name *name = value_names_find(column->names, value);

    return name ? name->text : NULL;
}

struct label column_label(const struct column *column, uint64_t value)
{
    const char *name = column_value_name(column, value);
    struct label label;

    if (!name)
        return column_digits(column, value);
    if (strlen(name) < sizeof label.text)
        return label_printf("%s", name);

    int kept = sizeof label.text - sizeof "...";

    while (kept > 0 && (name[kept] & 0xc0) == 0x80) /* not within a character */
        kept--;
    return label_printf("%.*s...", kept, name);
}

bool column_is_absent(const struct column *column, const struct count *count)
{
    return column->gone && count->active == 0 && count->pulses == 0 && count->weight == 0;
}
