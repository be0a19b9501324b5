/*
 * What a sensor node stands for: a sensor of the source, or arithmetic on such. It is worked out
 * once an interval, from each sensor's mean, so `a / b` is the quotient of two means.
 */
#pragma once

#include "base/error.h"
#include "dcu/stream/chunk.h"
#include "isa/record.h"

struct formula_step {
    bool reads; /* it stands for the sensor in `lane`, and has no operation */
    uint32_t lane;
    enum operation operation;
    double constant;
};

/* In postfix order. Release it with free(). */
struct formula {
    size_t count;
    struct formula_step steps[];
};

struct formula *formula_of_lane(uint32_t lane);
/* A constant has no operands, and any other operation two. */
struct formula *formula_new(uint64_t operation, double constant,
                            const struct formula *const *operands, size_t count, struct error *err);

/* Whether it is just one sensor of the source. */
static inline bool formula_is_plain(const struct formula *formula)
{
    return formula->count == 1 && formula->steps[0].reads;
}

/*
 * `means[i]` has the interval's readings for the i-th step that reads. There is no value if one
 * of those has none, or the result is not finite. A result weighs `weight`, unless it is plain.
 */
struct count formula_evaluate(const struct formula *formula, const struct count *means,
                              uint64_t weight);
