/*
 * What a sensor node stands for: a number that is gathered through an interval, or arithmetic on
 * such. That is worked out once an interval, so `a / b` is the quotient of two interval's values.
 */
#pragma once

#include "base/error.h"
#include "dcu/stream/block.h"
#include "isa/count.h"
#include "isa/instruction.h"

enum step_kind { STEP_OPERATION, STEP_READINGS, STEP_WORD, STEP_EVENTS, STEP_PERIODS };

struct formula_step {
    enum step_kind kind;
    enum operation operation;
    double constant;

    /* Of the kinds that gather. The traces are borrowed from the node that made the step. */
    enum statistic statistic;
    uint32_t lane;              /* of the readings */
    const struct trace *signal; /* that has the events or periods; a word's strobe, or NULL */
    const struct trace *const *bits;
    size_t width;
    enum number_form form;
    bool before; /* the word is read at the tick before each event */
};

/* In postfix order. Release it with free(). */
struct formula {
    enum sensor_units units;
    size_t count;
    struct formula_step steps[];
};

/* For an instruction that makes a sensor. `inputs` are its nodes', and must outlive the result. */
struct formula *formula_new(const struct instruction *in, const struct trace *const *inputs,
                            struct error *err);

/* Whether it is just one sensor of the source. */
static inline bool formula_is_plain(const struct formula *formula)
{
    return formula->count == 1 && formula->steps[0].kind == STEP_READINGS &&
           formula->steps[0].statistic == STATISTIC_MEAN;
}

/*
 * `gathered[i]` is the interval's count for the i-th step that is no operation. There is no value
 * if one of those has none, or the result is not finite. The interval `covered` that many ticks.
 */
struct count formula_evaluate(const struct formula *formula, const struct count *gathered,
                              uint64_t covered);
