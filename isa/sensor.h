/* What both programs must agree on about sensors: how numbers travel, and what formulas can do. */
#pragma once

#include <string.h>

#include "base/base.h"

/* The operand of FORMULA. Published numbers never change. */
enum operation {
    OPERATION_CONSTANT,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_MIN,
    OPERATION_MAX,
    OPERATIONS
};

/* The operands of LEVEL and ARRAY, in the order of their numbers. */
#define LEVEL_NAMES "off|threshold|summary|histogram"
enum { LEVELS = 4 };
enum policy { POLICY_FIFO, POLICY_LRU, POLICY_LFU, POLICIES };

/* Of one sensor's formula, with all that it uses written out. */
enum { FORMULA_STEPS = 256 };

static inline uint64_t real_to_bits(double real)
{
    uint64_t bits = 0;

    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static inline double real_from_bits(uint64_t bits)
{
    double real = 0;

    memcpy(&real, &bits, sizeof real);
    return real;
}
