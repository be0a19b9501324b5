#include "dcu/engine/panel/formula.h"

#include <math.h>

#include "base/memory.h"

/* The steps of the sensors among `operands`, and then `last`, unless that is NULL. */
static struct formula *join(const struct trace *const *operands, size_t count,
                            const struct formula_step *last, struct error *err)
{
    size_t steps = last != NULL;

    for (size_t i = 0; i < count; i++) {
        if (!operands[i]->formula) {
            error_set(err, "a formula takes sensors, not wires");
            return NULL;
        }
        steps += operands[i]->formula->count;
    }
    if (steps > FORMULA_STEPS) {
        error_set(err, "a formula has up to %d parts, with all that it uses; shorten it",
                  FORMULA_STEPS);
        return NULL;
    }

    struct formula *formula = memory_new(1, sizeof *formula + steps * sizeof *formula->steps);

    for (size_t i = 0; i < count; i++)
        for (size_t step = 0; step < operands[i]->formula->count; step++)
            formula->steps[formula->count++] = operands[i]->formula->steps[step];
    if (last)
        formula->steps[formula->count++] = *last;
    return formula;
}

static bool take_operation(const struct instruction *in, struct formula_step *out,
                           struct error *err)
{
    if (in->arg[1] >= OPERATIONS || in->count != (in->arg[1] == OPERATION_CONSTANT ? 0 : 2))
        return FAIL(err, "operation 0 takes no nodes, and operations 1 to %d take two",
                    OPERATIONS - 1);
    out->operation = (enum operation)in->arg[1];
    out->constant = real_from_bits(in->arg[2]);
    return true;
}

/* `operands` are the statistic and the form. */
static bool take_word(const uint64_t *operands, const struct trace *const *bits, size_t width,
                      struct formula_step *out, struct error *err)
{
    const struct formula *sensor = width == 1 && !out->signal ? bits[0]->formula : NULL;

    if (operands[0] > (out->signal ? STATISTIC_SUM : STATISTIC_MAX) || operands[1] >= FORMS)
        return FAIL(err, "the statistics are 0 to 2, with a strobe also 3, and the forms 0 to %d",
                    FORMS - 1);
    out->statistic = (enum statistic)operands[0];
    if (sensor && formula_is_plain(sensor)) {
        out->kind = STEP_READINGS;
        out->lane = sensor->steps[0].lane;
        return true;
    }
    out->kind = STEP_WORD;
    out->form = (enum number_form)operands[1];
    out->bits = bits;
    out->width = width;
    for (size_t i = 0; i < width; i++)
        if (bits[i]->formula)
            return FAIL(err, "the bits of a number must be wires");
    return (out->form == FORM_REAL ? width == 32 || width == 64
                                   : width >= 1 && width <= ISA_WORD_BITS) ||
           FAIL(err, "a word has from 1 to %d bits, and a real 32 or 64", ISA_WORD_BITS);
}

static bool take_step(const struct instruction *in, const struct trace *const *inputs,
                      struct formula_step *out, struct error *err)
{
    switch (in->opcode) {
    case ISA_FORMULA:
        return take_operation(in, out, err);
    case ISA_SENSOR:
        *out = (struct formula_step){ STEP_READINGS, .lane = (uint32_t)in->arg[1] / 64 };
        return true;
    case ISA_STATISTIC:
        return take_word(in->arg + 1, inputs, in->count, out, err);
    case ISA_STROBED:
        *out = (struct formula_step){ .signal = inputs[0], .before = in->arg[4] != 0 };
        return take_word(in->arg + 2, inputs + 1, in->count, out, err);
    case ISA_EVENTS:
        *out = (struct formula_step){ STEP_EVENTS, .signal = inputs[0],
                                      .statistic = in->arg[2] ? STATISTIC_RATE : STATISTIC_SUM };
        return true;
    default:
        *out =
            (struct formula_step){ STEP_PERIODS, .signal = inputs[0], .statistic = STATISTIC_RATE };
        return true;
    }
}

/* A number that is added to a sensor is in its units; one that scales it leaves them unknown. */
static enum sensor_units units_of(const struct instruction *in, const struct trace *const *inputs)
{
    if (in->opcode == ISA_UNITS_OF)
        return (enum sensor_units)in->arg[2];
    if (in->opcode == ISA_STATISTIC && inputs[0]->formula)
        return inputs[0]->formula->units;
    if (in->opcode != ISA_FORMULA || in->count == 0 || in->arg[1] == OPERATION_MULTIPLY ||
        in->arg[1] == OPERATION_DIVIDE)
        return UNITS_NONE;

    const struct formula *a = inputs[0]->formula;
    const struct formula *b = inputs[1]->formula;

    if (a->units == b->units || (b->count == 1 && b->steps[0].kind == STEP_OPERATION))
        return a->units;
    return a->count == 1 && a->steps[0].kind == STEP_OPERATION ? b->units : UNITS_NONE;
}

struct formula *formula_new(const struct instruction *in, const struct trace *const *inputs,
                            struct error *err)
{
    struct formula_step step = { 0 };
    struct formula *formula = NULL;

    if (in->opcode == ISA_UNITS_OF && in->arg[2] >= SENSOR_UNITS)
        error_set(err, "the units are numbered up to %d", SENSOR_UNITS - 1);
    else if (in->opcode == ISA_UNITS_OF)
        formula = join(inputs, 1, NULL, err);
    else if (take_step(in, inputs, &step, err))
        formula = join(inputs, in->opcode == ISA_FORMULA ? in->count : 0, &step, err);
    if (formula)
        formula->units = units_of(in, inputs);
    return formula;
}

/*
 * A part of a formula, in one interval. Its statistic is that by which it joins exactly, such as a
 * sum for twice a sum; STATISTIC_FORMULA if there is none, as for a greatest less a least value.
 */
struct operand {
    struct count count;
    bool constant;
    bool of_readings; /* it is made of constants and the source's own sensors alone */
};

static bool is_linear(enum statistic statistic)
{
    return statistic == STATISTIC_MEAN || statistic == STATISTIC_RATE;
}

static bool is_extreme(enum statistic statistic)
{
    return statistic == STATISTIC_MIN || statistic == STATISTIC_MAX;
}

static enum statistic joining_with_constant(enum operation operation, const struct count *count,
                                            double constant, bool constant_first)
{
    enum statistic own = count->statistic;
    bool scales =
        operation == OPERATION_MULTIPLY || (operation == OPERATION_DIVIDE && !constant_first);
    bool shifts = operation == OPERATION_ADD || operation == OPERATION_SUBTRACT;
    bool reverses = scales ? constant < 0 : operation == OPERATION_SUBTRACT && constant_first;

    if (is_extreme(own) && (scales || operation != OPERATION_DIVIDE))
        return (own == STATISTIC_MAX) != reverses ? STATISTIC_MAX : STATISTIC_MIN;
    if (is_linear(own) && (scales || shifts))
        return STATISTIC_MEAN;
    return own == STATISTIC_SUM && scales ? STATISTIC_SUM : STATISTIC_FORMULA;
}

static enum statistic joining_of(enum operation operation, const struct operand *a,
                                 const struct operand *b)
{
    enum statistic own = a->count.statistic;
    bool adds = operation == OPERATION_ADD || operation == OPERATION_SUBTRACT;

    if (a->constant && b->constant)
        return STATISTIC_FORMULA;
    if (a->of_readings && b->of_readings)
        return STATISTIC_MEAN;
    if (a->constant || b->constant)
        return joining_with_constant(operation, a->constant ? &b->count : &a->count,
                                     (a->constant ? a : b)->count.value, a->constant);
    if (adds && is_linear(own) && is_linear(b->count.statistic) &&
        a->count.weight == b->count.weight)
        return STATISTIC_MEAN;
    if (own == b->count.statistic &&
        (own == STATISTIC_SUM
             ? adds
             : is_extreme(own) &&
                   operation == (own == STATISTIC_MIN ? OPERATION_MIN : OPERATION_MAX)))
        return own;
    return STATISTIC_FORMULA;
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

/* False where the result is no whole number that fits. */
static bool operate_exactly(enum operation operation, i128 a, i128 b, i128 *out)
{
    switch (operation) {
    case OPERATION_ADD:
        return !__builtin_add_overflow(a, b, out);
    case OPERATION_SUBTRACT:
        return !__builtin_sub_overflow(a, b, out);
    case OPERATION_MULTIPLY:
        return !__builtin_mul_overflow(a, b, out);
    case OPERATION_DIVIDE:
        return false;
    default:
        *out = operation == OPERATION_MIN ? MIN(a, b) : MAX(a, b);
        return true;
    }
}

/* A sum over a sum is a mean, whose weight is the divisor; so is one over a frequency. */
static bool divide_sums(const struct operand *a, const struct operand *b, struct count *out)
{
    const struct count *above = &a->count;
    const struct count *below = &b->count;
    bool inverts = a->constant && below->statistic == STATISTIC_RATE && below->exact;
    bool sums = above->statistic == STATISTIC_SUM && below->statistic == STATISTIC_SUM &&
                above->weight > 0 && count_is_whole(below);

    if (!(inverts || sums) || below->whole < 0 || below->whole > UINT64_MAX ||
        (below->whole == 0 && !(sums && above->exact)))
        return false;
    *out = (struct count){ .sensor = true,
                           .exact = sums && above->exact,
                           .value = above->value / below->value,
                           .weight = (uint64_t)below->whole,
                           .whole = sums ? above->whole : 0 };
    if (out->exact)
        count_round(out);
    return isfinite(out->value);
}

static struct operand apply(enum operation operation, const struct operand *a,
                            const struct operand *b, uint64_t covered)
{
    struct operand result = { .constant = a->constant && b->constant,
                              .of_readings = a->of_readings && b->of_readings };
    struct count *out = &result.count;
    double value = operate(operation, count_value(&a->count), count_value(&b->count));

    if (operation == OPERATION_DIVIDE && divide_sums(a, b, out))
        return result;
    *out = (struct count){ .sensor = true };
    if (a->count.weight == 0 || b->count.weight == 0 || !isfinite(value)) {
        bool blank = (a->constant || count_is_blank(&a->count)) &&
                     (b->constant || count_is_blank(&b->count));

        out->statistic = blank || result.of_readings ? STATISTIC_MEAN : STATISTIC_FORMULA;
        return result;
    }
    out->statistic = (uint8_t)joining_of(operation, a, b);
    out->value = value;
    out->weight = result.of_readings || out->statistic == STATISTIC_FORMULA
                      ? MAX(covered, 1)
                      : (a->constant ? b : a)->count.weight;
    out->exact = (!result.of_readings || result.constant) && count_is_whole(&a->count) &&
                 count_is_whole(&b->count) &&
                 operate_exactly(operation, a->count.whole, b->count.whole, &out->whole);
    if (out->exact)
        count_round(out);
    else
        out->whole = 0;
    return result;
}

static struct operand constant_of(double value)
{
    bool whole = value == floor(value) && fabs(value) < 0x1p64;

    return (struct operand){ { .sensor = true,
                               .statistic = STATISTIC_FORMULA,
                               .exact = whole,
                               .value = value,
                               .weight = isfinite(value),
                               .whole = whole ? (i128)value : 0 },
                             .constant = true,
                             .of_readings = true };
}

struct count formula_evaluate(const struct formula *formula, const struct count *gathered,
                              uint64_t covered)
{
    struct operand stack[FORMULA_STEPS / 2 + 1];
    size_t depth = 0;

    stack[0] = constant_of(0);
    for (const struct formula_step *step = formula->steps; step < formula->steps + formula->count;
         step++) {
        if (step->kind != STEP_OPERATION) {
            stack[depth++] =
                (struct operand){ *gathered++, .of_readings = step->kind == STEP_READINGS &&
                                                              step->statistic == STATISTIC_MEAN };
        } else if (step->operation == OPERATION_CONSTANT) {
            stack[depth++] = constant_of(step->constant);
        } else if (depth >= 2) {
            depth--;
            stack[depth - 1] = apply(step->operation, &stack[depth - 1], &stack[depth], covered);
        }
    }

    struct count result = stack[0].count;

    if (stack[0].constant)
        result = (struct count){ .sensor = true,
                                 .value = result.weight ? result.value : 0,
                                 .weight = result.weight ? covered : 0 };
    result.units = formula->units;
    return result;
}
