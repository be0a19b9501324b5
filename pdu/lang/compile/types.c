/*
 * Each variable gets the shape of all that is ever assigned to it, and each function that of all
 * its arguments and returns; the tree is gone through until no shape grows. Lists are shared, so
 * what is put into one later is noted with the site that made it, and comes out of all from there.
 *
 * A last pass then reports what fails on all that its operands may be. A program cannot ask for a
 * type, but it can be told by a flag or a name, so code that depends on such is left alone.
 */
#include "pdu/lang/compile/types.h"

#include "base/text.h"
#include "pdu/lang/compile/hints.h"
#include "pdu/lang/compile/typist.h"
#include "pdu/lang/vm/for_loop.h"

enum { PASSES_MAX = 24 };

static void widen(struct typist *typist, struct shape *shape, struct shape more)
{
    typist->grew |=
        (more.own & ~shape->own) || (more.inner & ~shape->inner) || (more.sites & ~shape->sites);
    *shape = shape_either(*shape, more);
}

struct shape typist_report(struct typist *typist, const struct syntax *node)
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

struct shape typist_item_of(const struct typist *typist, struct shape holder)
{
    struct shape item = { holder.inner, holder.inner, holder.sites };

    FOR_EACH_BIT (site, holder.sites)
        item = shape_either(item, typist->stored[site]);
    return holder.own & MAY_CONTAINER ? item : SHAPE(0);
}

void typist_store_in(struct typist *typist, struct shape holder, struct shape item)
{
    FOR_EACH_BIT (site, holder.sites)
        widen(typist, &typist->stored[site], item);
}

static struct shape infer_parts(struct typist *typist, const struct syntax *node)
{
    struct shape all = SHAPE(0);

    for (size_t i = 0; i < node->parts.count; i++)
        all = shape_either(all, typist_infer(typist, syntax_part(node, i)));
    return all;
}

static struct shape infer_container(struct typist *typist, const struct syntax *node)
{
    struct shape shape = shape_holding(MAY(node->kind == SYNTAX_MAP ? TYPE_MAP : TYPE_LIST),
                                       infer_parts(typist, node));

    typist->sites += typist->sites < TYPIST_SITES - 1;
    shape.sites |= UINT64_C(1) << typist->sites;
    return shape;
}

struct value typist_constant_of(const struct typist *typist, const struct syntax *node)
{
    return node->kind == SYNTAX_CONSTANT ? typist->machine->program->constants.items[node->index]
                                         : VALUE_NONE;
}

/* Without a source, `transfer` has been taken for a signal. */
static struct shape infer_leaf(const struct typist *typist, const struct syntax *node)
{
    struct value value = typist_constant_of(typist, node);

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

void typist_check_condition(struct typist *typist, const struct syntax *node)
{
    struct shape shape = typist_infer(typist, node);

    if (!shape_excludes(shape, MAY(TYPE_TRUTH)))
        return;
    if (node->kind == SYNTAX_SIGNAL && hint_for_word(node->text))
        error_set(&typist->err, "this names a signal; %s", hint_for_word(node->text));
    else
        machine_refuse_condition(shape_example(shape), &typist->err);
    typist_report(typist, node);
}

/* Conditions and blocks. In a function, a switch may have returned early, and so holds to its end.
 */
static struct shape infer_choice(struct typist *typist, const struct syntax *node)
{
    bool lenient = typist->lenient;

    for (size_t i = 0; i < node->parts.count; i++) {
        const struct syntax *part = syntax_part(node, i);

        if (part->kind == SYNTAX_BLOCK) {
            typist_infer(typist, part);
            continue;
        }
        typist_check_condition(typist, part);
        typist->lenient |= node->kind != SYNTAX_WHILE && is_switch(typist, part);
    }
    if (!typist->function)
        typist->lenient = lenient;
    return SHAPE(MAY(TYPE_TRUTH));
}

static struct shape infer_operation(struct typist *typist, const struct syntax *node)
{
    struct shape a = typist_infer(typist, syntax_part(node, 0));
    struct shape b = node->parts.count > 1 ? typist_infer(typist, syntax_part(node, 1)) : a;
    struct shape result;

    return shape_operate(node->op, a, b, &result, &typist->err) ? result
                                                                : typist_report(typist, node);
}

/* A name that no record at all has is a slip, whatever flag it stands under. */
static struct shape infer_field(struct typist *typist, const struct syntax *node)
{
    struct shape owner = typist_infer(typist, syntax_part(node, 0));
    struct shape result;

    if (shape_field(owner, node->text, &result, &typist->err))
        return result;

    bool lenient = typist->lenient;

    typist->lenient =
        lenient && shape_field(SHAPE(~MAY(TYPE_SIGNAL)), node->text, &result, &(struct error){ 0 });
    result = typist_report(typist, node);
    typist->lenient = lenient;
    return result;
}

static struct shape infer_item(struct typist *typist, const struct syntax *node,
                               struct shape holder, struct shape index)
{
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
        return typist_item_of(typist, holder);
    return typist_report(typist, node);
}

static struct shape infer_index(struct typist *typist, const struct syntax *node)
{
    struct shape holder = typist_infer(typist, syntax_part(node, 0));
    struct shape index = typist_infer(typist, syntax_part(node, 1));

    if (node->parts.count == 3)
        typist_infer(typist, syntax_part(node, 2));
    return infer_item(typist, node, holder, index);
}

/* An item that is updated may be new, and then starts as whatever suits. */
static void infer_assignment(struct typist *typist, const struct syntax *target,
                             const struct syntax *value)
{
    if (target->kind == SYNTAX_LOCAL || target->kind == SYNTAX_GLOBAL) {
        struct shape shape = typist_infer(typist, value);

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
    struct shape holder = typist_infer(typist, syntax_part(target, 0));
    struct shape key = typist_infer(typist, syntax_part(target, 1));
    struct shape old = infer_item(typist, target, holder, key);
    struct shape shape = typist_infer(typist, updates ? syntax_part(value, 1) : value);
    struct shape updated = SHAPE(0);

    if (updates)
        shape_operate(value->op, old, shape, &updated, &typist->err);
    typist_store_in(typist, holder, shape_either(shape, updated));
    if (holder.own & MAY(TYPE_MAP))
        typist_store_in(typist, holder, key);
}

static void infer_for(struct typist *typist, const struct syntax *node)
{
    const struct syntax *name = syntax_part(node, 0);
    bool range = node->parts.count == 4;
    struct shape each = SHAPE(range || name->parts.count > 0 ? MAY_NUMBER | MAY_ZERO : 0);

    for (size_t i = 2; i < node->parts.count; i++) {
        struct shape shape = typist_infer(typist, syntax_part(node, i));

        each = shape_either(each, typist_item_of(typist, shape));
        if (name->parts.count > 0)
            widen(typist, variable_of(typist, syntax_part(name, 0)), typist_item_of(typist, shape));
        if (!shape_excludes(shape, range ? MAY_NUMBER | MAY_ZERO : MAY_CONTAINER))
            continue;
        if (range)
            error_set(&typist->err, FOR_LOOP_BAD_RANGE);
        else
            for_loop_refuse(shape_example(shape), &typist->err);
        typist_report(typist, syntax_part(node, i));
    }
    widen(typist, variable_of(typist, name), each);
    typist_infer(typist, syntax_part(node, 1));
}

static struct shape infer_call(struct typist *typist, const struct syntax *node)
{
    const struct function_shape *function = &typist->functions[node->index];

    for (size_t i = 0; i < node->parts.count; i++) {
        struct shape shape = typist_infer(typist, syntax_part(node, i));

        if (function->definition)
            widen(typist, variable_of(typist, syntax_part(function->definition, 2 + i)), shape);
    }
    return function->definition ? function->result : SHAPE_ANY;
}

static void infer_function(struct typist *typist, const struct syntax *node)
{
    typist->function = &typist->functions[node->index];
    for (size_t i = 2; !typist->whole && i < node->parts.count; i++)
        widen(typist, variable_of(typist, syntax_part(node, i)), SHAPE_ANY);
    typist_infer(typist, syntax_part(node, 1));
    typist->function = NULL;
    typist->lenient = false;
}

static void infer_rule(struct typist *typist, const struct syntax *node)
{
    const struct syntax *setup = syntax_part(node, 1);

    typist_check_argument(typist, setup, node->kind == SYNTAX_ON ? 's' : 't',
                          typist_infer(typist, setup));
    if (node->kind == SYNTAX_WHEN)
        typist_check_condition(typist, syntax_part(node, 2));
    typist_infer(typist, syntax_part(node, 0));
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

struct shape typist_infer(struct typist *typist, const struct syntax *node)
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
        return infer_container(typist, node);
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
        return typist_infer_builtin(typist, node);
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
        .grew = true,
    };

    for (size_t site = whole ? TYPIST_SITES - 1 : 0; site < TYPIST_SITES; site++)
        typist.stored[site] = SHAPE_ANY;
    for (size_t i = 0; !whole && i < program->globals.count; i++)
        typist.globals[i] = SHAPE_ANY;
    for (size_t i = 0; whole && i < tree->parts.count; i++)
        if (syntax_part(tree, i)->kind == SYNTAX_FUNC)
            typist.functions[syntax_part(tree, i)->index].definition = syntax_part(tree, i);
    for (unsigned pass = 0; typist.grew && pass < PASSES_MAX; pass++) {
        typist.grew = false;
        typist_infer(&typist, tree);
        typist.sites = 0;
    }
    typist.faults = faults;
    if (!typist.grew)
        typist_infer(&typist, tree);
    free(typist.locals.items);
    free(typist.globals);
    free(typist.functions);
    return faults->count == 0;
}
