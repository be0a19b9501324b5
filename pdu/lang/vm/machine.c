#include "pdu/lang/vm/machine.h"

#include <string.h>

#include "base/text.h"
#include "pdu/lang/vm/date.h"
#include "pdu/lang/vm/for_loop.h"
#include "pdu/lang/vm/map.h"
#include "pdu/lang/vm/show.h"

enum { CALLS_MAX = 10000, STACK_MAX = 1 << 20, CALLS_SHOWN = 12, SLOW_STEP_COST = 16 };

/* The `count` values on top of the stack. */
static struct value *top(const struct fiber *fiber, size_t count)
{
    return fiber->stack.items + fiber->stack.count - count;
}

static void push(struct fiber *fiber, struct value value)
{
    fiber->stack.items[fiber->stack.count++] = value;
}

static struct value pop(struct fiber *fiber)
{
    return fiber->stack.items[--fiber->stack.count];
}

static inline void drop(struct fiber *fiber, size_t count)
{
    while (count-- > 0)
        value_release(pop(fiber));
}

static bool replace(struct fiber *fiber, size_t count, struct value result)
{
    drop(fiber, count);
    push(fiber, result);
    return true;
}

/* The arguments are on the stack, and become the first locals. */
static inline void enter(struct fiber *fiber, const struct routine *routine, size_t arguments)
{
    size_t base = fiber->stack.count - arguments;

    if (base + routine->locals + routine->depth_max > fiber->stack.capacity)
        ARRAY_RESERVE(fiber->stack, base + routine->locals + routine->depth_max);
    if (fiber->calls.count == fiber->calls.capacity)
        ARRAY_RESERVE(fiber->calls, fiber->calls.count + 1);
    while (fiber->stack.count < base + routine->locals)
        push(fiber, VALUE_NONE);
    fiber->calls.items[fiber->calls.count++] =
        (struct activation){ routine, routine->steps.items, base };
}

void fiber_start(struct fiber *fiber, const struct routine *routine)
{
    enter(fiber, routine, 0);
}

void fiber_stop(struct fiber *fiber)
{
    drop(fiber, fiber->stack.count);
    fiber->calls.count = 0;
    fiber->resumed = false;
}

void fiber_free(struct fiber *fiber)
{
    fiber_stop(fiber);
    free(fiber->stack.items);
    free(fiber->calls.items);
}

bool machine_refuse_condition(struct value value, struct error *err)
{
    return FAIL(err, "a condition must be true or false, not %s; %s", value_type_name(value),
                value.type == TYPE_SIGNAL ? "level(S) tells whether one is high, and read(W) == 5 "
                                            "compares a word"
                : value.type == TYPE_NONE
                    ? "the value is unknown or missing; to take that for false, add == true"
                    : "compare it, as in x != 0");
}

static bool make_list(struct fiber *fiber, size_t count, struct error *err)
{
    struct value list = value_list();

    for (size_t i = 0; i < count; i++)
        value_add(list, top(fiber, count)[i]);
    fiber->stack.count -= count;
    push(fiber, list);
    return value_check_memory(0, err);
}

static bool make_map(struct fiber *fiber, size_t count, struct error *err)
{
    const struct value *pairs = top(fiber, count);
    struct value map = map_new();
    bool ok = true;

    for (size_t i = 0; ok && i < count; i += 2)
        ok = map_check_key(pairs[i], err) && map_put(map, pairs[i], pairs[i + 1], err);
    return replace(fiber, count, map) && ok;
}

static bool make_string(struct fiber *fiber, struct machine *machine, size_t count)
{
    struct buffer text = { 0 };
    struct value string;
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++)
        ok = show_value(&text, top(fiber, count)[i], machine->scale, &machine->err);
    return show_finish(&text, ok, &string, &machine->err) && replace(fiber, count, string);
}

bool machine_refuse_fields(struct value value, struct error *err)
{
    return FAIL(err, "only a record has fields, and this is %s%s", value_type_name(value),
                value.type == TYPE_LIST  ? "; pick an item first, as in a[0].duty, or see len()"
                : value.type == TYPE_MAP ? "; write its key in brackets, as in m[\"key\"]"
                                         : "");
}

static bool get_field(struct fiber *fiber, struct machine *machine, const char *name)
{
    struct value record = *top(fiber, 1);
    struct error *err = &machine->err;
    size_t place = 0;

    if (record.type == TYPE_SIGNAL)
        return signals_field(machine->signals, record.signal, name, &record, err) &&
               replace(fiber, 1, record);
    if (record.type == TYPE_DATE)
        return date_field(machine->scale, record, name, top(fiber, 1), err);
    if (record.type != TYPE_RECORD)
        return record.type == TYPE_NONE || machine_refuse_fields(record, err);
    return value_locate_field(record, name, &place, err) &&
           replace(fiber, 1, value_share(record.list->of.items[place]));
}

/* `*out` is NULL for a key that a map does not have. */
static bool find_item(const struct value operands[2], struct value **out, struct error *err)
{
    bool keyed = operands[0].type == TYPE_MAP;
    size_t index = 0;

    if (!(keyed ? map_check_key(operands[1], err)
                : value_locate(operands[0], operands[1], &index, err)))
        return false;
    *out = keyed ? map_find(operands[0], operands[1]) : &operands[0].list->of.items[index];
    return true;
}

static bool get_item(struct fiber *fiber, struct machine *machine, size_t count)
{
    const struct value *operands = top(fiber, count);
    struct value *item = NULL;
    struct value bits;

    if (operands[0].type == TYPE_SIGNAL)
        return signals_slice(machine->signals, operands[0].signal, operands[1], operands[count - 1],
                             &bits, &machine->err) &&
               replace(fiber, count, bits);
    if (count == 3)
        return FAIL(&machine->err, MACHINE_NO_RANGE);
    return (operands[0].type == TYPE_NONE || find_item(operands, &item, &machine->err)) &&
           replace(fiber, count, item ? value_share(*item) : VALUE_NONE);
}

static bool peek_at_item(struct fiber *fiber, struct error *err)
{
    struct value *item = NULL;

    return find_item(top(fiber, 2), &item, err) &&
           replace(fiber, 0, item ? value_share(*item) : (struct value){ .type = TYPE_UNSET });
}

static bool set_item(struct fiber *fiber, struct error *err)
{
    const struct value *operands = top(fiber, 3);
    size_t index = 0;
    bool ok = operands[0].type == TYPE_MAP ? map_check_key(operands[1], err) &&
                                                 map_put(operands[0], operands[1], operands[2], err)
                                           : value_locate(operands[0], operands[1], &index, err) &&
                                                 value_put(operands[0], index, operands[2], err);

    drop(fiber, 3);
    return ok;
}

static bool is_small(const struct value *value)
{
    return value->whole == (int64_t)value->whole;
}

/* What rules do most, without a call. The result takes the place of `a`. */
static bool operate_quickly(enum operator_id op, struct value *a, const struct value *b)
{
    bool exact = a->type == b->type && (a->type == TYPE_WHOLE || a->type == TYPE_TIME);

    if (exact && op <= OPERATOR_SUBTRACT && is_small(b) && is_small(a))
        a->whole += op == OPERATOR_ADD ? b->whole : -b->whole;
    else if (exact && operator_compares(op))
        *a = VALUE_TRUTH(operator_holds(op, COMPARE(a->whole, b->whole)));
    else if (a->type == TYPE_REAL && b->type == TYPE_REAL && operator_compares(op))
        *a = VALUE_TRUTH(operator_holds(op, COMPARE(a->real, b->real)));
    else
        return false;
    return true;
}

/* The variable or item that this step is about to replace; or NULL. */
static struct value *find_target(struct fiber *fiber, struct machine *machine,
                                 const struct activation *call, const struct step *step)
{
    struct value *item = NULL;

    if (step->opcode == OP_SET_LOCAL)
        return &fiber->stack.items[call->base + step->operand];
    if (step->opcode == OP_SET_GLOBAL)
        return &machine->program->globals.items[step->operand];
    return step->opcode == OP_SET_INDEX && find_item(top(fiber, 4), &item, &machine->err) ? item
                                                                                          : NULL;
}

/* In `l += [x]` nobody else could tell the old list from a copy, so that is not made. */
static bool join(struct fiber *fiber, struct machine *machine, const struct activation *call)
{
    const struct step *next = call->next + 1;
    struct value *operands = top(fiber, 2);
    struct value *target = find_target(fiber, machine, call, next);
    struct error *err = &machine->err;
    bool replaces =
        target && target->type == operands->type && target->references == operands->references;
    bool ok = true;

    if (*operands->references > 1U + replaces ||
        (replaces && next->opcode == OP_SET_INDEX &&
         !value_check_apart(operands[-2], operands[1], err))) {
        struct value copy;

        ok = operator_copy(*operands, &copy, err);
        value_store(operands, copy);
        replaces = false;
    }
    ok = ok && operator_extend(operands, operands[1], err);
    if (replaces)
        *target = *operands;
    drop(fiber, 1);
    return ok;
}

/* For `m[key] += x` with a new key: it starts from nothing, of whatever type x has. */
static bool start_item(enum operator_id op, struct value operands[2], struct error *err)
{
    if (op != OPERATOR_ADD && op != OPERATOR_SUBTRACT && op != OPERATOR_OR && op != OPERATOR_XOR)
        return FAIL(err, "the map does not have this key yet; give it a value before %s=",
                    operator_marks[op]);
    operands[0] = operands[1].type == TYPE_STRING ? value_string("")
                  : operands[1].type == TYPE_LIST ? value_list()
                  : operands[1].type == TYPE_MAP  ? map_new()
                                                  : VALUE_WHOLE(0);
    return true;
}

static bool operate(struct fiber *fiber, struct machine *machine, const struct activation *call)
{
    const struct step *step = call->next;
    struct value *operands = top(fiber, step->count);
    struct value result;

    if (operands->type == TYPE_UNSET && !start_item(step->operand, operands, &machine->err))
        return false;
    if (step->operand == OPERATOR_ADD && operator_joins(operands[0], operands[1]))
        return join(fiber, machine, call);
    return signals_operate(machine->signals, step->operand, operands[0], operands[step->count - 1],
                           &result, &machine->err) &&
           replace(fiber, step->count, result);
}

static bool call_procedure(struct fiber *fiber, struct machine *machine, const struct step *step)
{
    if (fiber->calls.count == CALLS_MAX || fiber->stack.count > STACK_MAX)
        return FAIL(&machine->err,
                    "calls are nested too deep, %zu of them; give the recursion an end",
                    fiber->calls.count);
    enter(fiber, machine->program->procedures.items[step->operand].routine, step->count);
    return true;
}

static const struct place *place_of(const struct activation *call, const struct step *step)
{
    return &call->routine->places.items[step - call->routine->steps.items];
}

static enum halt call_builtin(struct fiber *fiber, struct machine *machine,
                              const struct activation *caller)
{
    const struct step *step = caller->next;
    struct call call = { .runtime = machine->runtime,
                         .builtin = builtin_at(step->operand),
                         .args = top(fiber, step->count),
                         .count = step->count,
                         .resumed = fiber->resumed,
                         .place = place_of(caller, step),
                         .result = VALUE_NONE,
                         .halt = HALT_FAULT,
                         .err = &machine->err };

    if (!call.builtin->run(&call)) {
        value_release(call.result);
        return call.halt;
    }
    fiber->resumed = false;
    replace(fiber, step->count, call.result);
    return !type_is_shared(call.result.type) || value_check_memory(0, &machine->err) ? HALT_DONE
                                                                                     : HALT_FAULT;
}

/* The common steps, with the stack's top in a register. Returns the first that needs more. */
static const struct step *take_quick_steps(struct fiber *fiber, struct machine *machine,
                                           const struct activation *call)
{
    struct value *globals = machine->program->globals.items;
    struct value *locals = fiber->stack.items + call->base;
    struct value *end = top(fiber, 0);
    const struct step *step = call->next;

    for (bool quick = true; quick;) {
        const struct step *next = step + 1;

        switch (step->opcode) {
        case OP_CONSTANT:
            *end++ = value_share(machine->program->constants.items[step->operand]);
            break;
        case OP_LOCAL:
            *end++ = value_share(locals[step->operand]);
            break;
        case OP_GLOBAL:
            quick = globals[step->operand].type != TYPE_UNSET;
            *end = value_share(globals[step->operand]);
            end += quick;
            break;
        case OP_SET_LOCAL:
            value_store(&locals[step->operand], *--end);
            break;
        case OP_SET_GLOBAL:
            value_store(&globals[step->operand], *--end);
            break;
        case OP_POP:
            value_release(*--end);
            break;
        case OP_OPERATE:
            quick = step->count == 2 && operate_quickly(step->operand, end - 2, end - 1);
            end -= quick;
            break;
        case OP_UNLESS:
            quick = end[-1].type == TYPE_TRUTH;
            next = quick && !(--end)->truth ? call->routine->steps.items + step->operand : next;
            break;
        case OP_JUMP:
            quick = machine->budget-- > 0;
            next = call->routine->steps.items + step->operand;
            break;
        default:
            quick = false;
        }
        step = quick ? next : step;
    }
    fiber->stack.count = (size_t)(end - fiber->stack.items);
    return step;
}

/* What the quick steps leave, but for calls and returns. `*jumps` is set for a loop that is over.
 */
static bool take_step(struct fiber *fiber, struct machine *machine, const struct activation *call,
                      bool *jumps)
{
    const struct program *program = machine->program;
    const struct step *step = call->next;

    switch (step->opcode) {
    case OP_GLOBAL:
        return FAIL(&machine->err, "\"%.60s\" has no value yet; move its let before the first wait",
                    program->global_names.items[step->operand]);
    case OP_LIST:
        return make_list(fiber, step->count, &machine->err);
    case OP_MAP:
        return make_map(fiber, step->count, &machine->err);
    case OP_JOIN:
        return make_string(fiber, machine, step->count);
    case OP_FIELD:
        return get_field(fiber, machine, program->constants.items[step->operand].string->text);
    case OP_INDEX:
        return get_item(fiber, machine, step->count);
    case OP_ITEM:
        return peek_at_item(fiber, &machine->err);
    case OP_SET_INDEX:
        return set_item(fiber, &machine->err);
    case OP_OPERATE:
        return operate(fiber, machine, call);
    case OP_NEXT:
    case OP_NEXT_PAIR:
        return for_loop_next(fiber->stack.items + call->base + step->count,
                             step->opcode == OP_NEXT_PAIR, jumps, &machine->err);
    default:
        return machine_refuse_condition(*top(fiber, 1), &machine->err);
    }
}

/* Runs the innermost call until it calls another, returns, or halts. */
static enum halt run_call(struct fiber *fiber, struct machine *machine, struct activation *call)
{
    for (;; machine->budget -= SLOW_STEP_COST) {
        const struct step *step = call->next = take_quick_steps(fiber, machine, call);
        bool jumps = false;

        if (step->opcode == OP_RETURN)
            return HALT_DONE;
        if (machine->budget <= 0)
            return HALT_BUSY;
        if (step->opcode == OP_CALL)
            return HALT_DONE;

        enum halt halt = step->opcode == OP_BUILTIN ? call_builtin(fiber, machine, call)
                         : take_step(fiber, machine, call, &jumps) ? HALT_DONE
                                                                   : HALT_FAULT;

        if (halt != HALT_DONE)
            return halt;
        call->next = jumps ? call->routine->steps.items + step->operand : step + 1;
    }
}

enum halt fiber_run(struct fiber *fiber, struct machine *machine, struct value *result)
{
    for (;; machine->budget--) {
        struct activation *call = &fiber->calls.items[fiber->calls.count - 1];
        enum halt halt = run_call(fiber, machine, call);

        if (halt != HALT_DONE)
            return halt;
        if (call->next->opcode == OP_CALL) {
            if (!call_procedure(fiber, machine, call->next))
                return HALT_FAULT;
            continue;
        }

        struct value returned = pop(fiber);

        drop(fiber, fiber->stack.count - call->base);
        if (--fiber->calls.count == 0) {
            *result = returned;
            return HALT_DONE;
        }
        push(fiber, returned);
        call[-1].next++;
    }
}

struct place fiber_place(const struct fiber *fiber)
{
    const struct activation *call = &fiber->calls.items[fiber->calls.count - 1];

    return *place_of(call, call->next);
}

void fiber_explain(const struct fiber *fiber, const struct machine *machine, struct faults *faults)
{
    size_t shown = 0;
    size_t times = 0;

    faults_add(faults, fiber_place(fiber), "%s", machine->err.text);
    for (size_t i = fiber->calls.count - 1; i-- > 0;) {
        const struct activation *call = &fiber->calls.items[i];

        times++;
        if (i > 0 && call[-1].next == call->next)
            continue;
        if (shown++ < CALLS_SHOWN || i == 0)
            faults_add_call(faults, *place_of(call, call->next),
                            machine->program->procedures.items[call->next->operand].name, times);
        times = 0;
    }
}
