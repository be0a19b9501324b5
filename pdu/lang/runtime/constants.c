#include "pdu/lang/runtime/constants.h"

#include <string.h>

#include "base/text.h"
#include "pdu/lang/compile/arguments.h"
#include "pdu/lang/compile/hints.h"
#include "pdu/lang/runtime/binding.h"
#include "pdu/lang/runtime/bus_rules.h"
#include "pdu/lang/runtime/call_display.h"
#include "pdu/lang/runtime/last_results.h"

struct folder {
    struct machine *machine;
    struct faults *faults;
    size_t *assignments;          /* to each variable of the top level */
    const struct syntax **values; /* of those that have one, and a constant; so far */
};

static struct value value_of(const struct folder *folder, const struct syntax *node)
{
    return folder->machine->program->constants.items[node->index];
}

static bool has_constant_parts(const struct syntax *node)
{
    for (size_t i = 0; i < node->parts.count; i++)
        if (syntax_part(node, i)->kind != SYNTAX_CONSTANT)
            return false;
    return true;
}

static bool evaluate_leaf(struct machine *machine, const struct syntax *node, struct value *out)
{
    struct ratio number = node->number;
    struct buffer text = { 0 };

    switch (node->kind) {
    case SYNTAX_TIME:
        return scale_seconds(machine->scale, number, out, &machine->err);
    case SYNTAX_SIGNAL:
        buffer_add_text(&text, node->text);
        return signals_finish(machine->signals, &text, out, &machine->err);
    case SYNTAX_REAL:
        *out = VALUE_REAL(node->real);
        return true;
    case SYNTAX_NUMBER:
        *out = number.den == 1 ? VALUE_WHOLE(number.num)
                               : VALUE_REAL(quotient_to_double(number.num, number.den));
        return true;
    default:
        *out = node->kind == SYNTAX_TEXT    ? value_string(node->text)
               : node->kind == SYNTAX_TRUTH ? VALUE_TRUTH(number.num != 0)
               : node->kind == SYNTAX_NONE  ? VALUE_NONE
                                            : (struct value){ TYPE_UNSET };
        return true;
    }
}

static bool evaluate_branch(struct folder *folder, const struct syntax *node, struct value *out)
{
    struct machine *machine = folder->machine;
    size_t count = node->parts.count;
    struct value *args = memory_new(count, sizeof *args);
    struct call call = {
        .runtime = machine->runtime, .args = args, .count = count, .err = &machine->err
    };
    bool ok = false;

    for (size_t i = 0; i < count; i++)
        args[i] = value_of(folder, syntax_part(node, i));
    if (node->kind == SYNTAX_BUILTIN) {
        call.builtin = builtin_at(node->index);
        ok = call.builtin->run(&call);
        *out = call.result;
    } else if (node->kind == SYNTAX_FIELD) {
        ok = signals_field(machine->signals, args[0].signal, node->text, out, call.err);
    } else if (node->kind == SYNTAX_INDEX) {
        ok = signals_slice(machine->signals, args[0].signal, args[1], args[count - 1], out,
                           call.err);
    } else {
        ok = signals_operate(machine->signals, node->op, args[0], args[count - 1], out, call.err);
    }
    free(args);
    return ok;
}

static bool is_signal(const struct folder *folder, const struct syntax *node)
{
    return node->kind == SYNTAX_CONSTANT && value_of(folder, node).type == TYPE_SIGNAL;
}

static const struct syntax *see_through(const struct folder *folder, const struct syntax *node)
{
    return node->kind == SYNTAX_GLOBAL && folder->values[node->index] ? folder->values[node->index]
                                                                      : node;
}

static bool builds_signal(const struct folder *folder, const struct syntax *node)
{
    if (node->kind != SYNTAX_BUILTIN)
        return (node->kind == SYNTAX_INDEX || node->kind == SYNTAX_FIELD) &&
               is_signal(folder, syntax_part(node, 0));

    unsigned traits = builtin_at(node->index)->traits;

    return (traits & TRAIT_BUILDS) ||
           ((traits & TRAIT_NUMBER) && node->parts.count == 1 + NUMBER_NAMES &&
            is_signal(folder, see_through(folder, syntax_part(node, 0))));
}

static bool is_leaf(const struct syntax *node)
{
    return node->kind == SYNTAX_ABSENT || node->kind == SYNTAX_NONE || node->kind == SYNTAX_TRUTH ||
           node->kind == SYNTAX_NUMBER || node->kind == SYNTAX_REAL || node->kind == SYNTAX_TIME ||
           node->kind == SYNTAX_TEXT || node->kind == SYNTAX_SIGNAL;
}

/* A constant keeps the first variable that one of its names may be a slip for. */
static char *find_hint(const struct syntax *node)
{
    for (size_t i = 0; i < node->parts.count; i++)
        if (syntax_part(node, i)->text)
            return memory_text(syntax_part(node, i)->text);
    return NULL;
}

static void become_constant(struct folder *folder, struct syntax *node)
{
    struct machine *machine = folder->machine;
    struct value value = VALUE_NONE;

    if (!(is_leaf(node) ? evaluate_leaf(machine, node, &value)
                        : evaluate_branch(folder, node, &value))) {
        faults_add(folder->faults, node->place, "%s", machine->err.text);
        value = VALUE_NONE;
    }
    syntax_become(node, SYNTAX_CONSTANT, find_hint(node));
    node->index = machine->program->constants.count;
    ARRAY_PUSH(machine->program->constants, value);
}

static void refuse(struct folder *folder, const struct syntax *node)
{
    const char *cause = folder->machine->err.text;
    char *text = place_text(node->place);

    if (node->text && strcmp(node->text, text) == 0)
        faults_add(folder->faults, node->place, "\"%.60s\" is used before its let; move that up",
                   text);
    else if (hint_for_word(text) && folder->machine->err.code == ERROR_NO_SUCH_SIGNAL)
        faults_add(folder->faults, node->place, "%.*s; %s", (int)strcspn(cause, ";"), cause,
                   hint_for_word(text));
    else if (node->text && folder->machine->err.code == ERROR_NO_SUCH_SIGNAL)
        faults_add(folder->faults, node->place, "%.*s; did you mean the variable %.60s?",
                   (int)strcspn(cause, ";"), cause, node->text);
    else
        faults_add(folder->faults, node->place, "%s", cause);
    free(text);
}

/* `use` is a letter of builtin.h, or ? for a condition, or 0 for none. */
static void bind(struct folder *folder, const struct syntax *node, char use)
{
    struct machine *machine = folder->machine;

    if (!use)
        return;
    if (node->kind == SYNTAX_LIST && use != 't' && use != '?') {
        for (size_t i = 0; i < node->parts.count; i++)
            bind(folder, syntax_part(node, i), use);
    } else if (node->kind != SYNTAX_CONSTANT) {
        binding_expect(machine->runtime, use);
    } else {
        struct value value = value_of(folder, node);
        bool ok = use != '?' ? binding_bind(machine->runtime, value, use, &machine->err)
                             : value.type == TYPE_TRUTH ||
                                   (binding_bind(machine->runtime, value, 'v', &machine->err) &&
                                    machine_refuse_condition(value, &machine->err));

        if (!ok && value.type != TYPE_NONE)
            refuse(folder, node);
    }
}

/* Under its own clock, a call's signals and times count in cycles, and are checked as a display. */
static char use_of_argument(const struct syntax *call, size_t index)
{
    char letter = builtin_letter(builtin_at(call->index), index);

    if (letter != 't' && (builtin_at(call->index)->traits & TRAIT_MEASURES) &&
        arguments_given(call, "clock"))
        return '\0';
    return letter;
}

static char use_of_part(const struct syntax *node, size_t index)
{
    switch (node->kind) {
    case SYNTAX_BUILTIN:
        return use_of_argument(node, index);
    case SYNTAX_IF:
    case SYNTAX_WHILE:
    case SYNTAX_NOT:
    case SYNTAX_AND:
    case SYNTAX_OR:
        return '?';
    case SYNTAX_ON:
        return 's';
    case SYNTAX_EVERY:
    case SYNTAX_WHEN:
        return index == 2 ? '?' : 't';
    default:
        return 'v';
    }
}

/* A variable that never changes is as good as its value, for building a signal. */
static void put_values_in(const struct folder *folder, struct syntax *node)
{
    bool on_signals = node->kind == SYNTAX_BUILTIN && builds_signal(folder, node);

    if (node->kind == SYNTAX_UNARY || node->kind == SYNTAX_BINARY || node->kind == SYNTAX_INDEX ||
        node->kind == SYNTAX_FIELD)
        on_signals = is_signal(folder, see_through(folder, syntax_part(node, 0)));
    for (size_t i = 0; on_signals && i < node->parts.count; i++) {
        const struct syntax *value = see_through(folder, syntax_part(node, i));

        syntax_part(node, i)->index = value->index;
        syntax_part(node, i)->kind = value->kind;
        if (value != syntax_part(node, i))
            syntax_become(syntax_part(node, i), SYNTAX_CONSTANT, NULL);
    }
}

/* Unset unless it is a constant, or a list of them that is written out. */
static struct value known_value(const struct folder *folder, const struct syntax *node)
{
    node = see_through(folder, node);
    if (node->kind != SYNTAX_LIST)
        return node->kind == SYNTAX_CONSTANT ? value_share(value_of(folder, node))
                                             : (struct value){ .type = TYPE_UNSET };

    struct value list = value_list();

    for (size_t i = 0; i < node->parts.count; i++) {
        struct value item = known_value(folder, syntax_part(node, i));

        if (item.type != TYPE_UNSET)
            value_add(list, item);
    }
    return list;
}

/* With `variables`, those that never change count too. */
static bool is_known(const struct folder *folder, const struct syntax *node, bool variables)
{
    for (size_t i = 0; node->kind == SYNTAX_LIST && i < node->parts.count; i++)
        if (!is_known(folder, syntax_part(node, i), variables))
            return false;
    return node->kind == SYNTAX_LIST ||
           (variables ? see_through(folder, node) : node)->kind == SYNTAX_CONSTANT;
}

/* The first argument but the time that is not; or NULL. */
static const struct syntax *find_unknown(const struct folder *folder, const struct syntax *call,
                                         bool variables)
{
    for (size_t i = 0; i < call->parts.count; i++)
        if (builtin_letter(builtin_at(call->index), i) != 't' &&
            !is_known(folder, syntax_part(call, i), variables))
            return syntax_part(call, i);
    return NULL;
}

/* As far as the call's arguments are known. */
static bool foresee_displays(const struct folder *folder, const struct syntax *node,
                             display_list *out)
{
    struct value args = value_list();
    struct call call = { .runtime = folder->machine->runtime,
                         .builtin = builtin_at(node->index),
                         .count = node->parts.count,
                         .err = &folder->machine->err };
    size_t count = 0;

    for (size_t i = 0; i < node->parts.count; i++)
        value_add(args, known_value(folder, syntax_part(node, i)));
    call.args = args.list->of.items;

    const struct value *signals = call_items(&call, 0, &count);
    bool ok = call.args[0].type == TYPE_UNSET || call_displays(&call, signals, count, out);

    value_release(args);
    return ok;
}

/* The place of its time, which has been left out, gets the way to its results. */
static bool measure_intervals(struct folder *folder, struct syntax *node,
                              const display_list *displays)
{
    struct program *program = folder->machine->program;
    struct value places;
    bool ok = last_results_add(folder->machine->runtime, displays, &places, &folder->machine->err);

    syntax_part(node, 1)->index = program->constants.count;
    ARRAY_PUSH(program->constants, places);
    return ok;
}

static bool check_display(struct runtime *runtime, const struct display *display, struct error *err)
{
    return display->options[DISPLAY_CLOCK] ? origin_check(runtime->origin, display, err)
                                           : display_check(display, err);
}

/* A call's requests are followed from now on, so that those from before it still own their answers.
 */
static void foresee(struct folder *folder, struct syntax *node)
{
    struct runtime *runtime = folder->machine->runtime;
    struct error *err = &folder->machine->err;
    bool of_intervals = builtin_at(node->index)->run == builtin_last_result;
    /* A variable may be a setting that keeps the program away from this call. */
    const struct syntax *unknown = find_unknown(folder, node, of_intervals);
    display_list displays = { 0 };
    bool ok = foresee_displays(folder, node, &displays);

    for (size_t i = 0; ok && i < displays.count; i++) {
        ok = unknown || check_display(runtime, &displays.items[i], err);
        if (ok && displays.items[i].options[DISPLAY_TO])
            origin_follow(runtime->origin, &displays.items[i]);
    }
    if (unknown && of_intervals)
        faults_add(folder->faults, unknown->place,
                   "every interval is measured from the start, so this must not depend on the run; "
                   "write it out, or see start");
    else if (!unknown && !(ok && (!of_intervals || measure_intervals(folder, node, &displays))))
        faults_add(folder->faults, node->place, "%s", err->text);
    call_displays_free(&displays);
}

/* pulses() takes no sensor, and value() nothing else. */
static void check_quantity(struct folder *folder, const struct syntax *node)
{
    const char *name = builtin_at(node->index)->name;
    const struct syntax *what = syntax_part(node, 0);

    if (what->kind == SYNTAX_CONSTANT && strcmp(name, "duty") != 0 &&
        !binding_check_quantity(folder->machine->runtime, value_of(folder, what),
                                strcmp(name, "value") == 0, &folder->machine->err))
        faults_add(folder->faults, node->place, "%s", folder->machine->err.text);
}

static void fold(struct folder *folder, struct syntax *node);

/* What `transfer` means in the body of an `on` depends on its signal, so that is folded first. */
static void look_for_bus(struct folder *folder, struct syntax *rule)
{
    fold(folder, syntax_part(rule, 1));

    const struct syntax *signal = see_through(folder, syntax_part(rule, 1));

    if (signal->kind == SYNTAX_CONSTANT &&
        bus_rules_concern(folder->machine->runtime, value_of(folder, signal)))
        bus_rules_bind(syntax_part(rule, 0));
}

static void fold(struct folder *folder, struct syntax *node)
{
    bool names = node->kind == SYNTAX_DEFINITION;
    size_t faults = folder->faults->count;

    if (node->kind == SYNTAX_ON)
        look_for_bus(folder, node);
    for (size_t i = 0;
         !is_leaf(node) && !names && i < node->parts.count - (node->kind == SYNTAX_ON); i++)
        fold(folder, syntax_part(node, i));
    put_values_in(folder, node);
    if (node->kind == SYNTAX_ASSIGN && syntax_part(node, 0)->kind == SYNTAX_GLOBAL &&
        syntax_part(node, 1)->kind == SYNTAX_CONSTANT &&
        folder->assignments[syntax_part(node, 0)->index] == 1)
        folder->values[syntax_part(node, 0)->index] = syntax_part(node, 1);

    bool builds = builds_signal(folder, node);
    bool operates = node->kind == SYNTAX_UNARY || node->kind == SYNTAX_BINARY;

    if (node->kind == SYNTAX_BINARY && operator_is_doubled(node->op) &&
        !(is_signal(folder, syntax_part(node, 0)) && is_signal(folder, syntax_part(node, 1))))
        faults_add(folder->faults, node->place,
                   "%s joins only signals that are written out; write \"%s\", or %c for signals",
                   operator_marks[node->op], node->op == OPERATOR_BOTH ? "and" : "or",
                   *operator_marks[node->op]);
    else if (is_leaf(node) || ((builds || operates) && has_constant_parts(node))) {
        become_constant(folder, node);
        return;
    }

    /* A list's items are bound by whoever takes the list, and the A of A[i] may be no signal. */
    for (size_t i = builds && node->kind == SYNTAX_INDEX;
         !names && node->kind != SYNTAX_LIST && i < node->parts.count; i++)
        bind(folder, syntax_part(node, i), use_of_part(node, i));
    if (node->kind != SYNTAX_BUILTIN || folder->faults->count > faults)
        return;
    if (builtin_at(node->index)->traits & TRAIT_MEASURES)
        foresee(folder, node);
    else if (builtin_at(node->index)->run == builtin_counted)
        check_quantity(folder, node);
}

static void count_assignments(const struct syntax *node, size_t *counts)
{
    if (node->kind == SYNTAX_ASSIGN && syntax_part(node, 0)->kind == SYNTAX_GLOBAL)
        counts[syntax_part(node, 0)->index]++;
    for (size_t i = 0; i < node->parts.count; i++)
        count_assignments(syntax_part(node, i), counts);
}

bool constants_fold(struct machine *machine, struct syntax *tree, bool whole, struct faults *faults)
{
    size_t globals = machine->program->globals.count;
    struct folder folder = { machine, faults, memory_new(globals, sizeof(size_t)),
                             memory_new(globals, sizeof(const struct syntax *)) };

    if (whole)
        count_assignments(tree, folder.assignments);
    fold(&folder, tree);
    free(folder.assignments);
    free(folder.values);
    return faults->count == 0;
}
