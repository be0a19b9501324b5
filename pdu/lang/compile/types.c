/*
 * Each variable gets the shape of all that is ever assigned to it, and each function that of all
 * its arguments and returns; the tree is gone through until no shape grows. Lists are shared, so
 * whatever is put into any list or map later may come out of every one.
 *
 * A last pass then reports what fails on all that its operands may be. A program cannot ask for a
 * type, but it can be told by a flag or a name, so code that depends on such is left alone.
 */
#include "pdu/lang/compile/types.h"

#include <string.h>

#include "base/text.h"
#include "pdu/lang/compile/arguments.h"
#include "pdu/lang/compile/hints.h"
#include "pdu/lang/compile/shape.h"
#include "signals-lib/results/result.h"

enum { PASSES_MAX = 24 };

struct function_shape {
    const struct syntax *definition; /* NULL for an earlier piece's */
    struct shape result;
};

struct typist {
    struct machine *machine;
    bool whole;
    uint64_t units; /* of the source */
    ARRAY(struct shape) locals;
    struct shape *globals;
    struct function_shape *functions;
    struct shape stored;
    bool grew;

    struct faults *faults;           /* NULL until the last pass */
    struct function_shape *function; /* that is being gone through; or NULL */
    bool lenient;
    struct error err;
};

static struct shape infer(struct typist *typist, const struct syntax *node);

static void widen(struct typist *typist, struct shape *shape, struct shape more)
{
    typist->grew |= (more.own & ~shape->own) || (more.inner & ~shape->inner);
    *shape = shape_either(*shape, more);
}

/* What has failed may be anything, so that one slip is one error. */
static struct shape report(struct typist *typist, const struct syntax *node)
{
    if (!typist->faults)
        return SHAPE(0);
    if (!typist->lenient)
        faults_add(typist->faults, node->place, "%s", typist->err.text);
    return SHAPE_ANY;
}

static struct shape *variable_of(struct typist *typist, const struct syntax *node)
{
    if (node->kind == SYNTAX_GLOBAL)
        return &typist->globals[node->index];
    ARRAY_RESERVE(typist->locals, node->variable + 1);
    return &typist->locals.items[node->variable];
}

static struct shape item_of(const struct typist *typist, struct shape holder)
{
    uint64_t inner = holder.inner | typist->stored.inner;

    return holder.own & MAY_CONTAINER ? (struct shape){ holder.inner | typist->stored.own, inner }
                                      : SHAPE(0);
}

static struct shape infer_parts(struct typist *typist, const struct syntax *node)
{
    struct shape all = SHAPE(0);

    for (size_t i = 0; i < node->parts.count; i++)
        all = shape_either(all, infer(typist, syntax_part(node, i)));
    return all;
}

static struct value constant_of(const struct typist *typist, const struct syntax *node)
{
    return node->kind == SYNTAX_CONSTANT ? typist->machine->program->constants.items[node->index]
                                         : VALUE_NONE;
}

/* Without a source, `transfer` has been taken for a signal. */
static struct shape infer_leaf(const struct typist *typist, const struct syntax *node)
{
    struct value value = constant_of(typist, node);

    switch (node->kind) {
    case SYNTAX_NUMBER:
    case SYNTAX_REAL:
        return SHAPE(node->kind == SYNTAX_NUMBER && node->number.num == 0 ? MAY_ZERO : MAY_NUMBER);
    case SYNTAX_TRUTH:
        return SHAPE(MAY(TYPE_TRUTH));
    case SYNTAX_TIME:
        return SHAPE(MAY(TYPE_TIME));
    case SYNTAX_TEXT:
        return SHAPE(MAY(TYPE_STRING));
    case SYNTAX_SIGNAL:
        return text_starts_with(node->text, "transfer") ? SHAPE_ANY : SHAPE(MAY(TYPE_SIGNAL));
    default:
        if (value_is_number(value))
            return SHAPE(value_real(value) == 0 ? MAY_ZERO : MAY_NUMBER);
        return SHAPE(value.type == TYPE_NONE || value.type == TYPE_UNSET ? 0 : MAY(value.type));
    }
}

/* Such as `in_cycles`, or `s.unit == "cycles"`. */
static bool is_switch(const struct typist *typist, const struct syntax *node)
{
    bool compares =
        node->kind == SYNTAX_BINARY && (node->op == OPERATOR_EQUAL || node->op == OPERATOR_UNEQUAL);
    bool joins = node->kind == SYNTAX_NOT || node->kind == SYNTAX_AND || node->kind == SYNTAX_OR;

    for (size_t i = 0; i < node->parts.count; i++)
        if (compares ? infer_leaf(typist, syntax_part(node, i)).own &
                           (MAY(TYPE_STRING) | MAY(TYPE_TRUTH))
                     : joins && is_switch(typist, syntax_part(node, i)))
            return true;
    return node->kind == SYNTAX_LOCAL || node->kind == SYNTAX_GLOBAL ||
           node->kind == SYNTAX_INDEX || infer_leaf(typist, node).own == MAY(TYPE_TRUTH);
}

static void check_condition(struct typist *typist, const struct syntax *node)
{
    struct shape shape = infer(typist, node);

    if (!shape_excludes(shape, MAY(TYPE_TRUTH)))
        return;
    if (node->kind == SYNTAX_SIGNAL && hint_for_word(node->text))
        error_set(&typist->err, "this names a signal; %s", hint_for_word(node->text));
    else
        machine_refuse_condition(shape_example(shape), &typist->err);
    report(typist, node);
}

/* Conditions and blocks. In a function, a switch may have returned early, and so holds to its end.
 */
static struct shape infer_choice(struct typist *typist, const struct syntax *node)
{
    bool lenient = typist->lenient;

    for (size_t i = 0; i < node->parts.count; i++) {
        const struct syntax *part = syntax_part(node, i);

        if (part->kind == SYNTAX_BLOCK) {
            infer(typist, part);
            continue;
        }
        check_condition(typist, part);
        typist->lenient |= node->kind != SYNTAX_WHILE && is_switch(typist, part);
    }
    if (!typist->function)
        typist->lenient = lenient;
    return SHAPE(MAY(TYPE_TRUTH));
}

static struct shape infer_operation(struct typist *typist, const struct syntax *node)
{
    struct shape a = infer(typist, syntax_part(node, 0));
    struct shape b = node->parts.count > 1 ? infer(typist, syntax_part(node, 1)) : a;
    struct shape result;

    return shape_operate(node->op, a, b, &result, &typist->err) ? result : report(typist, node);
}

/* A name that no record at all has is a slip, whatever flag it stands under. */
static struct shape infer_field(struct typist *typist, const struct syntax *node)
{
    struct shape owner = infer(typist, syntax_part(node, 0));
    struct shape result;

    if (shape_field(owner, node->text, &result, &typist->err))
        return result;

    bool lenient = typist->lenient;

    typist->lenient =
        lenient && shape_field(SHAPE(~MAY(TYPE_SIGNAL)), node->text, &result, &(struct error){ 0 });
    result = report(typist, node);
    typist->lenient = lenient;
    return result;
}

static struct shape infer_index(struct typist *typist, const struct syntax *node)
{
    struct shape holder = infer(typist, syntax_part(node, 0));
    struct shape index = infer(typist, syntax_part(node, 1));

    if (node->parts.count == 3)
        infer(typist, syntax_part(node, 2));
    if (!shape_excludes(holder, MAY(TYPE_SIGNAL)))
        return holder.own ? SHAPE_ANY : SHAPE(0);
    if (node->parts.count == 3)
        error_set(&typist->err, MACHINE_NO_RANGE);
    else if (shape_excludes(holder, MAY_CONTAINER))
        value_locate(shape_example(holder), VALUE_NONE, &(size_t){ 0 }, &typist->err);
    else if (!(holder.own & MAY(TYPE_MAP)) && shape_excludes(index, MAY_NUMBER | MAY_ZERO))
        error_set(&typist->err, "a list's index is a whole number, and this is %s; a map is {}",
                  value_type_name(shape_example(index)));
    else
        return item_of(typist, holder);
    return report(typist, node);
}

/* An item that is updated may be new, and then starts as whatever suits. */
static void infer_assignment(struct typist *typist, const struct syntax *target,
                             const struct syntax *value)
{
    if (target->kind == SYNTAX_LOCAL || target->kind == SYNTAX_GLOBAL) {
        struct shape shape = infer(typist, value);

        widen(typist, variable_of(typist, target), shape);
        return;
    }
    if (target->kind != SYNTAX_INDEX) {
        if (typist->faults)
            faults_add(typist->faults, target->place,
                       "a bit of a word takes no value; for an output, see set");
        return;
    }

    bool updates = value->kind == SYNTAX_BINARY && syntax_part(value, 0)->kind == SYNTAX_ITEM;
    struct shape old = infer(typist, target);
    struct shape shape = infer(typist, updates ? syntax_part(value, 1) : value);
    struct shape updated = SHAPE(0);
    struct faults *faults = typist->faults;

    if (updates)
        shape_operate(value->op, old, shape, &updated, &typist->err);
    typist->faults = NULL; /* the key's errors have been reported */
    widen(typist, &typist->stored, infer(typist, syntax_part(target, 1)));
    typist->faults = faults;
    widen(typist, &typist->stored, shape_either(shape, updated));
}

static void infer_for(struct typist *typist, const struct syntax *node)
{
    const struct syntax *name = syntax_part(node, 0);
    bool range = node->parts.count == 4;
    struct shape each = SHAPE(range || name->parts.count > 0 ? MAY_NUMBER | MAY_ZERO : 0);

    for (size_t i = 2; i < node->parts.count; i++) {
        struct shape shape = infer(typist, syntax_part(node, i));

        each = shape_either(each, item_of(typist, shape));
        if (name->parts.count > 0)
            widen(typist, variable_of(typist, syntax_part(name, 0)), item_of(typist, shape));
        if (!shape_excludes(shape, range ? MAY_NUMBER | MAY_ZERO : MAY_CONTAINER))
            continue;
        if (range)
            error_set(&typist->err, MACHINE_BAD_RANGE);
        else
            machine_refuse_loop(shape_example(shape), &typist->err);
        report(typist, syntax_part(node, i));
    }
    widen(typist, variable_of(typist, name), each);
    infer(typist, syntax_part(node, 1));
}

static struct shape infer_call(struct typist *typist, const struct syntax *node)
{
    const struct function_shape *function = &typist->functions[node->index];

    for (size_t i = 0; i < node->parts.count; i++) {
        struct shape shape = infer(typist, syntax_part(node, i));

        if (function->definition)
            widen(typist, variable_of(typist, syntax_part(function->definition, 2 + i)), shape);
    }
    return function->definition ? function->result : SHAPE_ANY;
}

/* `letter` is one of builtin.h. */
static void check_argument(struct typist *typist, const struct syntax *node, char letter,
                           struct shape shape)
{
    const struct {
        const char *letters, *name;
        uint64_t set;
    } uses[] = {
        { "th", typist->units == MAY_IN_CYCLES ? "a number of cycles" : "a time, such as 5ms",
          shape_time(typist->units) | MAY_ZERO },
        { BUILTIN_SIGNAL_LETTERS, "a signal",
          MAY(TYPE_SIGNAL) | MAY(TYPE_STRING) | MAY(TYPE_LIST) },
        { "n", "a number", MAY_NUMBER | MAY_ZERO },
        { "x", "a string", MAY(TYPE_STRING) },
        { "l", "a list", MAY(TYPE_LIST) },
        { "m", "a list, a map or a string", MAY_CONTAINER | MAY(TYPE_STRING) },
    };

    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (strchr(uses[i].letters, letter) && shape_excludes(shape, uses[i].set)) {
            error_set(&typist->err, "this must be %s, not %s", uses[i].name,
                      value_type_name(shape_example(shape)));
            report(typist, node);
        }
    }
}

/*
 * format() and percentile() are tried with none for all but the one argument that says how, if that
 * is written out. So only that one can make them fail.
 */
static void try_call(struct typist *typist, const struct syntax *node, size_t how)
{
    const struct syntax *part = syntax_part(node, how);
    struct value args = value_list();
    struct value given = part->kind == SYNTAX_TEXT ? value_string(part->text)
                         : part->kind == SYNTAX_NUMBER
                             ? VALUE_REAL(quotient_to_double(part->number.num, part->number.den))
                             : value_share(constant_of(typist, part));

    for (size_t i = 0; i < node->parts.count; i++)
        value_add(args, i == how ? given : VALUE_NONE);

    struct call call = { typist->machine->runtime, builtin_at(node->index), args.list->of.items,
                         node->parts.count, .err = &typist->err };

    if ((how == 0 ? given.type == TYPE_STRING : value_is_number(given)) &&
        !call.builtin->run(&call))
        report(typist, node);
    value_release(call.result);
    value_release(args);
}

static struct shape infer_results(const struct typist *typist, const struct syntax *node,
                                  struct shape signals)
{
    const char *name = builtin_last_word(builtin_at(node->index));
    uint64_t records = shape_results(name, false) |
                       (arguments_given(node, "clock") ? MAY_IN_CYCLES : typist->units) |
                       (arguments_given(node, "duty") ? MAY_OF_DUTIES : 0);
    bool single = measurements[display_find_kind(name)]->records->results[0]->one_a_column &&
                  signals.own & ~MAY(TYPE_LIST);

    return (struct shape){ MAY(TYPE_LIST) | (single ? records : 0), MAY(TYPE_LIST) | records };
}

/* `items` is what its arguments are, or hold. */
static struct shape infer_gift(const struct typist *typist, const struct syntax *node,
                               struct shape first, struct shape items)
{
    const struct builtin *builtin = builtin_at(node->index);

    switch (builtin->gives) {
    case 'n':
    case 'N':
        return builtin->gives == 'n'
                   ? SHAPE(MAY_NUMBER)
                   : (struct shape){ MAY_NUMBER | MAY(TYPE_LIST), MAY_NUMBER | MAY(TYPE_LIST) };
    case 't':
        return SHAPE(shape_time(typist->units));
    case 'b':
        return SHAPE(MAY(TYPE_TRUTH));
    case 'd':
        return SHAPE(MAY(TYPE_DATE));
    case 'x':
        return SHAPE(MAY(TYPE_STRING));
    case 'X':
        return (struct shape){ MAY(TYPE_LIST), MAY(TYPE_STRING) };
    case '1':
        return first;
    case 'i': /* the spread of dates is a time */
        return shape_either(items, SHAPE(items.own & MAY(TYPE_DATE) ? MAY(TYPE_TIME) : 0));
    case 'I':
        return shape_holding(MAY(TYPE_LIST) | (first.own & MAY(TYPE_MAP)), items);
    case 'h':
        return shape_holding(MAY(TYPE_RECORD) | MAY_HANDLE, infer_results(typist, node, first));
    case 'r':
        return builtin->run == builtin_stop ? (struct shape){ first.inner, first.inner }
                                            : infer_results(typist, node, first);
    default:
        return builtin->run == builtin_transfer
                   ? SHAPE(MAY(TYPE_RECORD) | MAY_TRANSFER | typist->units)
                   : SHAPE_ANY;
    }
}

static struct shape infer_builtin(struct typist *typist, const struct syntax *node)
{
    const struct builtin *builtin = builtin_at(node->index);
    struct shape first = SHAPE(0);
    struct shape items = SHAPE(0);

    for (size_t i = 0; i < node->parts.count; i++) {
        const struct syntax *part = syntax_part(node, i);

        if (part->left_out)
            continue;
        if (i == 0 && builtin->run == builtin_expect) {
            check_condition(typist, part);
            continue;
        }

        struct shape shape = infer(typist, part);

        /* A bus's functions take times under a display's own clock too. */
        if (!(builtin->traits & TRAIT_BUILDS))
            check_argument(typist, part, builtin_letter(builtin, i), shape);
        if (i == 1 && builtin->run == builtin_append)
            widen(typist, &typist->stored, shape);
        first = i == 0 ? shape : first;
        if (i == 0 || strchr(builtin->arguments, '*'))
            items = shape_either(
                items, shape_either(item_of(typist, shape),
                                    (struct shape){ shape.own & ~MAY_CONTAINER, shape.inner }));
    }
    if (typist->faults && (builtin->run == builtin_format || builtin->run == builtin_percentile))
        try_call(typist, node, builtin->run == builtin_percentile);
    return infer_gift(typist, node, first, items);
}

static void infer_function(struct typist *typist, const struct syntax *node)
{
    typist->function = &typist->functions[node->index];
    for (size_t i = 2; !typist->whole && i < node->parts.count; i++)
        widen(typist, variable_of(typist, syntax_part(node, i)), SHAPE_ANY);
    infer(typist, syntax_part(node, 1));
    typist->function = NULL;
    typist->lenient = false;
}

static void infer_rule(struct typist *typist, const struct syntax *node)
{
    const struct syntax *setup = syntax_part(node, 1);

    check_argument(typist, setup, node->kind == SYNTAX_ON ? 's' : 't', infer(typist, setup));
    if (node->kind == SYNTAX_WHEN)
        check_condition(typist, syntax_part(node, 2));
    infer(typist, syntax_part(node, 0));
}

static void infer_statement(struct typist *typist, const struct syntax *node)
{
    if (node->kind == SYNTAX_ASSIGN) {
        infer_assignment(typist, syntax_part(node, 0), syntax_part(node, 1));
    } else if (node->kind == SYNTAX_FOR) {
        infer_for(typist, node);
    } else if (node->kind == SYNTAX_FUNC) {
        infer_function(typist, node);
    } else if (syntax_is_rule(node->kind) && node->kind != SYNTAX_FINALLY) {
        infer_rule(typist, node);
    } else {
        struct shape shape = infer_parts(typist, node);

        if (node->kind == SYNTAX_RETURN && typist->function)
            widen(typist, &typist->function->result, shape);
    }
}

static struct shape infer(struct typist *typist, const struct syntax *node)
{
    switch (node->kind) {
    case SYNTAX_LOCAL:
    case SYNTAX_GLOBAL:
        return *variable_of(typist, node);
    case SYNTAX_JOIN:
        infer_parts(typist, node);
        return SHAPE(MAY(TYPE_STRING));
    case SYNTAX_LIST:
    case SYNTAX_MAP:
        return shape_holding(MAY(node->kind == SYNTAX_MAP ? TYPE_MAP : TYPE_LIST),
                             infer_parts(typist, node));
    case SYNTAX_FIELD:
        return infer_field(typist, node);
    case SYNTAX_INDEX:
        return infer_index(typist, node);
    case SYNTAX_UNARY:
    case SYNTAX_BINARY:
        return infer_operation(typist, node);
    case SYNTAX_NOT:
    case SYNTAX_AND:
    case SYNTAX_OR:
    case SYNTAX_IF:
    case SYNTAX_WHILE:
        return infer_choice(typist, node);
    case SYNTAX_BUILTIN:
        return infer_builtin(typist, node);
    case SYNTAX_FUNCTION:
        return infer_call(typist, node);
    default:
        infer_statement(typist, node);
        return infer_leaf(typist, node);
    }
}

static bool has_time_with_unit(const struct syntax *node)
{
    for (size_t i = 0; i < node->parts.count; i++)
        if (has_time_with_unit(syntax_part(node, i)))
            return true;
    return node->kind == SYNTAX_TIME;
}

/* A program that writes 5ms cannot run in cycles. */
static uint64_t units_of(const struct machine *machine, const struct syntax *tree)
{
    if (machine->signals)
        return machine->scale->cycles ? MAY_IN_CYCLES : MAY_IN_SECONDS;
    return MAY_IN_SECONDS | (has_time_with_unit(tree) ? 0 : MAY_IN_CYCLES);
}

bool types_check(struct machine *machine, const struct syntax *tree, bool whole,
                 struct faults *faults)
{
    const struct program *program = machine->program;
    struct typist typist = {
        .machine = machine,
        .whole = whole,
        .units = units_of(machine, tree),
        .globals = memory_new(program->globals.count, sizeof(struct shape)),
        .functions = memory_new(program->procedures.count, sizeof(struct function_shape)),
        .stored = whole ? SHAPE(0) : SHAPE_ANY,
        .grew = true,
    };

    for (size_t i = 0; !whole && i < program->globals.count; i++)
        typist.globals[i] = SHAPE_ANY;
    for (size_t i = 0; whole && i < tree->parts.count; i++)
        if (syntax_part(tree, i)->kind == SYNTAX_FUNC)
            typist.functions[syntax_part(tree, i)->index].definition = syntax_part(tree, i);
    for (unsigned pass = 0; typist.grew && pass < PASSES_MAX; pass++) {
        typist.grew = false;
        infer(&typist, tree);
    }
    typist.faults = faults;
    if (!typist.grew)
        infer(&typist, tree);
    free(typist.locals.items);
    free(typist.globals);
    free(typist.functions);
    return faults->count == 0;
}
