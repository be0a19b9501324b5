#include "pdu/lang/compile/emitter.h"

#include "pdu/lang/compile/traits.h"

/* Jumps whose target is not known yet form a chain through their operands, which ends with this. */
#define NO_JUMP UINT32_MAX

struct loop {
    uint32_t again, breaks;
};

struct emitter {
    struct program *program;
    struct routine *routine;
    size_t depth;
    struct loop *loop;
};

static void emit_node(struct emitter *emitter, const struct syntax *node);

static uint32_t here(const struct emitter *emitter)
{
    return (uint32_t)emitter->routine->steps.count;
}

/* Returns the step's address. It takes `pops` values off the stack, and then adds `pushes`. */
static uint32_t emit(struct emitter *emitter, const struct syntax *node, enum opcode opcode,
                     size_t operand, size_t pops, size_t pushes)
{
    struct routine *routine = emitter->routine;

    ARRAY_PUSH(routine->steps, { opcode, (uint32_t)operand, (uint32_t)pops });
    ARRAY_PUSH(routine->places, node->place);
    emitter->depth += pushes - pops;
    routine->depth_max = MAX(routine->depth_max, emitter->depth);
    return here(emitter) - 1;
}

static void land(struct emitter *emitter, uint32_t chain)
{
    while (chain != NO_JUMP) {
        struct step *jump = &emitter->routine->steps.items[chain];

        chain = jump->operand;
        jump->operand = here(emitter);
    }
}

static size_t add_constant(struct emitter *emitter, struct value value)
{
    ARRAY_PUSH(emitter->program->constants, value);
    return emitter->program->constants.count - 1;
}

static void emit_constant(struct emitter *emitter, const struct syntax *node, struct value value)
{
    emit(emitter, node, OP_CONSTANT, add_constant(emitter, value), 0, 1);
}

/* All its parts, and then the step that takes them. */
static void emit_applied(struct emitter *emitter, const struct syntax *node, enum opcode opcode,
                         size_t operand)
{
    for (size_t i = 0; i < node->parts.count; i++)
        emit_node(emitter, syntax_part(node, i));
    emit(emitter, node, opcode, operand, node->parts.count, 1);
}

/* Goes on if the condition holds, and otherwise joins the chain of jumps, which it returns. */
static uint32_t emit_test(struct emitter *emitter, const struct syntax *node, uint32_t chain)
{
    if (node->kind == SYNTAX_AND)
        return emit_test(emitter, syntax_part(node, 1),
                         emit_test(emitter, syntax_part(node, 0), chain));
    if (node->kind != SYNTAX_OR && node->kind != SYNTAX_NOT) {
        emit_node(emitter, node);
        return emit(emitter, node, OP_UNLESS, chain, 1, 0);
    }

    uint32_t first_fails = emit_test(emitter, syntax_part(node, 0), NO_JUMP);
    uint32_t first_holds =
        emit(emitter, node, OP_JUMP, node->kind == SYNTAX_NOT ? chain : NO_JUMP, 0, 0);

    land(emitter, first_fails);
    if (node->kind == SYNTAX_NOT)
        return first_holds;
    chain = emit_test(emitter, syntax_part(node, 1), chain);
    land(emitter, first_holds);
    return chain;
}

static void emit_truth(struct emitter *emitter, const struct syntax *node)
{
    uint32_t fails = emit_test(emitter, node, NO_JUMP);

    emit_constant(emitter, node, VALUE_TRUTH(true));

    uint32_t done = emit(emitter, node, OP_JUMP, NO_JUMP, 1, 0);

    land(emitter, fails);
    emit_constant(emitter, node, VALUE_TRUTH(false));
    land(emitter, done);
}

static void emit_set_local(struct emitter *emitter, const struct syntax *node, size_t index)
{
    emit(emitter, node, OP_SET_LOCAL, index, 1, 0);
    emitter->routine->locals = MAX(emitter->routine->locals, index + 1);
}

static void emit_assignment(struct emitter *emitter, const struct syntax *target,
                            const struct syntax *value)
{
    for (size_t i = 0; i < target->parts.count; i++)
        emit_node(emitter, syntax_part(target, i));
    emit_node(emitter, value);
    if (target->kind == SYNTAX_INDEX)
        emit(emitter, target, OP_SET_INDEX, 0, 3, 0);
    else if (target->kind == SYNTAX_GLOBAL)
        emit(emitter, target, OP_SET_GLOBAL, target->index, 1, 0);
    else
        emit_set_local(emitter, target, target->index);
}

static void emit_if(struct emitter *emitter, const struct syntax *node)
{
    uint32_t done = NO_JUMP;
    size_t i = 0;

    for (; i + 1 < node->parts.count; i += 2) {
        uint32_t fails = emit_test(emitter, syntax_part(node, i), NO_JUMP);

        emit_node(emitter, syntax_part(node, i + 1));
        if (i + 2 < node->parts.count)
            done = emit(emitter, node, OP_JUMP, done, 0, 0);
        land(emitter, fails);
    }
    if (i < node->parts.count)
        emit_node(emitter, syntax_part(node, i));
    land(emitter, done);
}

static uint32_t emit_for_head(struct emitter *emitter, const struct syntax *node, struct loop *loop)
{
    size_t variable = syntax_part(node, 0)->index;
    bool pair = syntax_part(node, 0)->parts.count > 0;

    if (node->parts.count == 3)
        emit_constant(emitter, node, (struct value){ .type = TYPE_UNSET, .whole = 0 });
    for (size_t i = 2; i < node->parts.count; i++)
        emit_node(emitter, syntax_part(node, i));
    emit_set_local(emitter, node, variable + 2);
    emit_set_local(emitter, node, variable + 1);
    emitter->routine->locals = MAX(emitter->routine->locals, variable + 3 + pair);
    loop->again = emit(emitter, syntax_part(node, node->parts.count - 1),
                       pair ? OP_NEXT_PAIR : OP_NEXT, NO_JUMP, 0, 0);
    emitter->routine->steps.items[loop->again].count = (uint32_t)variable;
    return loop->again;
}

static void emit_loop(struct emitter *emitter, const struct syntax *node)
{
    struct loop *outer = emitter->loop;
    struct loop loop = { .again = here(emitter) };

    loop.breaks = node->kind == SYNTAX_FOR ? emit_for_head(emitter, node, &loop)
                                           : emit_test(emitter, syntax_part(node, 0), NO_JUMP);
    emitter->loop = &loop;
    emit_node(emitter, syntax_part(node, 1));
    emitter->loop = outer;
    emit(emitter, node, OP_JUMP, loop.again, 0, 0);
    land(emitter, loop.breaks);
}

static void emit_leap(struct emitter *emitter, const struct syntax *node, struct loop *loop)
{
    if (loop && node->kind == SYNTAX_BREAK)
        loop->breaks = emit(emitter, node, OP_JUMP, loop->breaks, 0, 0);
    else if (loop)
        emit(emitter, node, OP_JUMP, loop->again, 0, 0);
}

/* A call that stands as a statement leaves a value, which nothing wants. */
static void emit_statement(struct emitter *emitter, const struct syntax *node)
{
    size_t depth = emitter->depth;

    emit_node(emitter, node);
    if (emitter->depth > depth)
        emit(emitter, node, OP_POP, 0, 1, 0);
}

static void emit_node(struct emitter *emitter, const struct syntax *node)
{
    switch (node->kind) {
    case SYNTAX_CONSTANT:
        emit_applied(emitter, node, OP_CONSTANT, node->index);
        break;
    case SYNTAX_LOCAL:
    case SYNTAX_GLOBAL:
        emit_applied(emitter, node, node->kind == SYNTAX_LOCAL ? OP_LOCAL : OP_GLOBAL, node->index);
        break;
    case SYNTAX_JOIN:
    case SYNTAX_LIST:
        emit_applied(emitter, node, node->kind == SYNTAX_JOIN ? OP_JOIN : OP_LIST, 0);
        break;
    case SYNTAX_MAP:
    case SYNTAX_ITEM:
        emit_applied(emitter, node, node->kind == SYNTAX_MAP ? OP_MAP : OP_ITEM, 0);
        break;
    case SYNTAX_FIELD:
        emit_applied(emitter, node, OP_FIELD, add_constant(emitter, value_string(node->text)));
        break;
    case SYNTAX_INDEX:
        emit_applied(emitter, node, OP_INDEX, 0);
        break;
    case SYNTAX_UNARY:
    case SYNTAX_BINARY:
        emit_applied(emitter, node, OP_OPERATE, node->op);
        break;
    case SYNTAX_NOT:
    case SYNTAX_AND:
    case SYNTAX_OR:
        emit_truth(emitter, node);
        break;
    case SYNTAX_BUILTIN:
    case SYNTAX_FUNCTION:
        emit_applied(emitter, node, node->kind == SYNTAX_BUILTIN ? OP_BUILTIN : OP_CALL,
                     node->index);
        break;
    case SYNTAX_BLOCK:
    case SYNTAX_RESULT:
        for (size_t i = 0; i < node->parts.count; i++)
            emit_statement(emitter, syntax_part(node, i));
        break;
    case SYNTAX_ASSIGN:
        emit_assignment(emitter, syntax_part(node, 0), syntax_part(node, 1));
        break;
    case SYNTAX_IF:
        emit_if(emitter, node);
        break;
    case SYNTAX_WHILE:
    case SYNTAX_FOR:
        emit_loop(emitter, node);
        break;
    case SYNTAX_BREAK:
    case SYNTAX_CONTINUE:
        emit_leap(emitter, node, emitter->loop);
        break;
    case SYNTAX_RETURN:
        emit_node(emitter, syntax_part(node, 0));
        emit(emitter, node, OP_RETURN, 0, 1, 0);
        break;
    default: /* definitions, functions and rules are no steps of the body */
        break;
    }
}

/* Of a block or an expression. */
static struct routine *emit_routine(struct program *program, const struct syntax *node,
                                    size_t parameters)
{
    struct emitter emitter = { .program = program, .routine = NEW(struct routine) };

    ARRAY_PUSH(program->routines, emitter.routine);
    emitter.routine->locals = parameters;
    emit_node(&emitter, node);
    if (node->kind == SYNTAX_BLOCK)
        emit_constant(&emitter, node, VALUE_NONE);
    emit(&emitter, node, OP_RETURN, 0, 1, 0);
    return emitter.routine;
}

static void emit_rule(struct program *program, const struct syntax *node)
{
    static const enum rule_kind kinds[] = { [SYNTAX_ON] = RULE_ON,
                                            [SYNTAX_EVERY] = RULE_EVERY,
                                            [SYNTAX_WHEN] = RULE_WHEN,
                                            [SYNTAX_FINALLY] = RULE_FINALLY };
    struct rule rule = { .kind = kinds[node->kind],
                         .traits = traits_of(program, node),
                         .place = syntax_part(node, node->parts.count > 1)->place,
                         .body = emit_routine(program, syntax_part(node, 0), 0) };

    if (node->kind != SYNTAX_FINALLY)
        rule.setup = emit_routine(program, syntax_part(node, 1), 0);
    if (node->kind == SYNTAX_WHEN)
        rule.guard = emit_routine(program, syntax_part(node, 2), 0);
    ARRAY_PUSH(program->rules, rule);
}

const struct routine *emitter_emit(struct program *program, const struct syntax *tree)
{
    for (size_t i = 0; i < tree->parts.count; i++) {
        const struct syntax *node = syntax_part(tree, i);

        if (node->kind == SYNTAX_FUNC)
            program->procedures.items[node->index].routine =
                emit_routine(program, syntax_part(node, 1), node->parts.count - 2);
        else if (syntax_is_rule(node->kind))
            emit_rule(program, node);
    }
    return emit_routine(program, tree, 0);
}
