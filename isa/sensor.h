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

/* What kind of number a sensor's value is, and so how intervals join. Stored numbers never change.
 */
enum statistic {
    STATISTIC_MEAN,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_SUM,
    STATISTIC_RATE,     /* events over the time that they took */
    STATISTIC_FORMULA,  /* one whose intervals do not tell its value for a longer one */
    STATISTIC_AVERAGED, /* several of those: their mean, which is no value of the formula */
    STATISTICS
};

/* How bits are read as a number. A real has the 32 or 64 of IEEE 754. */
enum number_form { FORM_UNSIGNED, FORM_SIGNED, FORM_REAL, FORMS };

/* The operand of UNITS_OF, from 1. Stored numbers never change. */
#define SENSOR_UNITS_LIST(X)     \
    X(SECONDS, "s")              \
    X(HERTZ, "Hz")               \
    X(A_SECOND, "1/s")           \
    X(A_CYCLE, "1/cycle")        \
    X(BYTES, "bytes")            \
    X(BYTES_A_SECOND, "bytes/s") \
    X(SHARE, "share")            \
    X(VOLTS, "V")                \
    X(AMPERES, "A")

#define SENSOR_UNITS_AS_ENUM(name, text) UNITS_##name,
enum sensor_units { UNITS_NONE, SENSOR_UNITS_LIST(SENSOR_UNITS_AS_ENUM) SENSOR_UNITS };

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
