#include "pdu/lang/constants.h"

#include <string.h>

#include "base/text.h"
#include "pdu/lang/binding.h"

struct folder {
    struct machine *machine;
    struct faults *faults;
};

static struct datum value_of(const struct folder *folder, const struct syntax *node)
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

static bool evaluate_leaf(struct machine *machine, const struct syntax *node, struct datum *out)
{
    struct ratio number = node->number;

    switch (node->kind) {
    case SYNTAX_TIME:
        return scale_seconds(machine->scale, number, out, &machine->err);
    case SYNTAX_SIGNAL:
        *out = DATUM_SIGNAL(signals_get(machine->signals, node->text, &machine->err));
        return out->signal != NULL;
    case SYNTAX_NUMBER:
        *out = number.den == 1 ? DATUM_WHOLE(number.num)
                               : DATUM_REAL(quotient_to_double(number.num, number.den));
        return true;
    default:
        *out = node->kind == SYNTAX_TEXT    ? datum_string(node->text)
               : node->kind == SYNTAX_TRUTH ? DATUM_TRUTH(number.num != 0)
               : node->kind == SYNTAX_NONE  ? DATUM_NONE
                                            : (struct datum){ TYPE_UNSET };
        return true;
    }
}

static bool evaluate_branch(struct folder *folder, const struct syntax *node, struct datum *out)
{
    struct machine *machine = folder->machine;
    size_t count = node->parts.count;
    struct datum *args = memory_new(count, sizeof *args);
    struct call call = {
        .runtime = machine->runtime, .args = args, .count = count, .err = &machine->err
    };
    bool sound = false;

    for (size_t i = 0; i < count; i++)
        args[i] = value_of(folder, syntax_part(node, i));
    if (node->kind == SYNTAX_BUILTIN) {
        call.builtin = &builtin_table[node->index];
        sound = call.builtin->run(&call);
        *out = call.result;
    } else if (node->kind == SYNTAX_INDEX) {
        sound = signals_slice(machine->signals, args[0].signal, args[1], args[count - 1], out,
                              call.err);
    } else {
        sound =
            signals_operate(machine->signals, node->op, args[0], args[count - 1], out, call.err);
    }
    free(args);
    return sound;
}

static bool is_signal(const struct folder *folder, const struct syntax *node)
{
    return node->kind == SYNTAX_CONSTANT && value_of(folder, node).type == TYPE_SIGNAL;
}

static bool builds_signal(const struct folder *folder, const struct syntax *node)
{
    return node->kind == SYNTAX_BUILTIN
               ? (builtin_table[node->index].traits & TRAIT_BUILDS) != 0
               : node->kind == SYNTAX_INDEX && is_signal(folder, syntax_part(node, 0));
}

static bool is_leaf(const struct syntax *node)
{
    return node->kind <= SYNTAX_TEXT || node->kind == SYNTAX_SIGNAL;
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
    struct datum value = DATUM_NONE;

    if (!(is_leaf(node) ? evaluate_leaf(machine, node, &value)
                        : evaluate_branch(folder, node, &value))) {
        faults_add(folder->faults, node->place, "%s", machine->err.text);
        value = DATUM_NONE;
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
    else if (node->text && text_starts_with(cause, "there is no"))
        faults_add(folder->faults, node->place, "%.*s; did you mean the variable %.60s?",
                   (int)strcspn(cause, ";"), cause, node->text);
    else
        faults_add(folder->faults, node->place, "%s", cause);
    free(text);
}

/* `use` is a letter of builtins.h, or ? for a condition. */
static void bind(struct folder *folder, const struct syntax *node, char use)
{
    struct machine *machine = folder->machine;

    if (node->kind == SYNTAX_LIST && use != 't' && use != '?') {
        for (size_t i = 0; i < node->parts.count; i++)
            bind(folder, syntax_part(node, i), use);
    } else if (node->kind != SYNTAX_CONSTANT) {
        binding_expect(machine->runtime, use);
    } else {
        struct datum value = value_of(folder, node);
        bool sound = use != '?' ? binding_bind(machine->runtime, value, use, &machine->err)
                                : value.type == TYPE_TRUTH ||
                                      (binding_bind(machine->runtime, value, 'v', &machine->err) &&
                                       machine_refuse_condition(value, &machine->err));

        if (!sound && value.type != TYPE_NONE)
            refuse(folder, node);
    }
}

static char use_of_part(const struct syntax *node, size_t index)
{
    switch (node->kind) {
    case SYNTAX_BUILTIN:
        return builtin_letter(&builtin_table[node->index], index);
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

static void fold(struct folder *folder, struct syntax *node)
{
    bool names = node->kind == SYNTAX_DEFINITION;

    for (size_t i = 0; !is_leaf(node) && !names && i < node->parts.count; i++)
        fold(folder, syntax_part(node, i));

    bool builds = builds_signal(folder, node);
    bool operates = node->kind == SYNTAX_UNARY || node->kind == SYNTAX_BINARY;

    if (is_leaf(node) || ((builds || operates) && has_constant_parts(node))) {
        become_constant(folder, node);
        return;
    }
    if (builds)
        binding_expect(folder->machine->runtime, 'b');
    /* A list's items are bound by whoever takes the list, and the A of A[i] may be no signal. */
    for (size_t i = builds && node->kind == SYNTAX_INDEX;
         !names && node->kind != SYNTAX_LIST && i < node->parts.count; i++)
        bind(folder, syntax_part(node, i), use_of_part(node, i));
}

bool constants_fold(struct machine *machine, struct syntax *tree, struct faults *faults)
{
    fold(&(struct folder){ machine, faults }, tree);
    return faults->count == 0;
}
