#include "dcu/engine/panel/formula.h"

#include <math.h>

#include "base/memory.h"

static struct formula *allocate(size_t steps)
{
    return memory_new(1, sizeof(struct formula) + steps * sizeof(struct formula_step));
}

struct formula *formula_of_lane(uint32_t lane)
{
    struct formula *formula = allocate(1);

    formula->steps[formula->count++] = (struct formula_step){ .reads = true, .lane = lane };
    return formula;
}

static bool check(uint64_t operation, const struct formula *const *operands, size_t count,
                  size_t *steps, struct error *err)
{
    if (operation >= OPERATIONS || count != (operation == OPERATION_CONSTANT ? 0 : 2))
        return FAIL(err, "operation 0 takes no nodes, and operations 1 to %d take two",
                    OPERATIONS - 1);
    for (size_t i = 0; i < count; i++) {
        if (!operands[i])
            return FAIL(err, "a formula takes sensors, not wires");
        *steps += operands[i]->count;
    }
    return *steps <= FORMULA_STEPS ||
           FAIL(err, "a formula has up to %d parts, with all that it uses; shorten it",
                FORMULA_STEPS);
}

struct formula *formula_new(uint64_t operation, double constant,
                            const struct formula *const *operands, size_t count, struct error *err)
{
    size_t steps = 1;

    if (!check(operation, operands, count, &steps, err))
        return NULL;

    struct formula *formula = allocate(steps);

    for (size_t i = 0; i < count; i++)
        for (size_t step = 0; step < operands[i]->count; step++)
            formula->steps[formula->count++] = operands[i]->steps[step];
    formula->steps[formula->count++] =
        (struct formula_step){ .operation = (enum operation)operation, .constant = constant };
    return formula;
}

static double operate(enum operation operation, double a, double b)
{
    switch (operation) {
    case OPERATION_ADD:
        return a + b;
    case OPERATION_SUBTRACT:
        return a - b;
    case OPERATION_MULTIPLY:
        return a * b;
    case OPERATION_DIVIDE:
        return a / b;
    case OPERATION_MIN:
        return fmin(a, b);
    default:
        return fmax(a, b);
    }
}

struct count formula_evaluate(const struct formula *formula, const struct count *means,
                              uint64_t weight)
{
    double stack[FORMULA_STEPS] = { 0 };
    size_t depth = 0;

    if (formula_is_plain(formula))
        weight = means->weight;
    for (const struct formula_step *step = formula->steps; step < formula->steps + formula->count;
         step++) {
        double value = step->reads ? count_value(means++) : step->constant;

        if (!step->reads && step->operation != OPERATION_CONSTANT && depth >= 2) {
            depth -= 2;
            value = operate(step->operation, stack[depth], stack[depth + 1]);
        }
        if (!isfinite(value))
            return (struct count){ .sensor = true };
        stack[depth++] = value;
    }
    return (struct count){ .sensor = true, .value = stack[0], .weight = weight };
}
