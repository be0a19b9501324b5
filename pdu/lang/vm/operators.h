/* What the operators do to values other than signals. With `none`, arithmetic gives `none`. */
#pragma once

#include "pdu/lang/vm/scale.h"

/* clang-format off */
enum operator_id {
    OPERATOR_ADD, OPERATOR_SUBTRACT, OPERATOR_MULTIPLY, OPERATOR_DIVIDE, OPERATOR_MOD,
    OPERATOR_EQUAL, OPERATOR_UNEQUAL, OPERATOR_LESS, OPERATOR_AT_MAX, OPERATOR_GREATER,
    OPERATOR_AT_MIN,
    OPERATOR_AND, OPERATOR_XOR, OPERATOR_BOTH, OPERATOR_EITHER, OPERATOR_OR,
    OPERATOR_LEFT, OPERATOR_RIGHT, OPERATOR_IN,
    OPERATOR_NEGATE, OPERATOR_INVERT, /* these two take one operand */
    OPERATORS
};
/* clang-format on */

extern const char *const operator_marks[OPERATORS];

/* OPERATORS where there is none. */
enum operator_id operator_find(const char *mark, size_t length);

static inline bool operator_compares(enum operator_id op)
{
    return op >= OPERATOR_EQUAL && op <= OPERATOR_AT_MIN;
}

/* Verilog's && and ||, which are for signals alone. */
static inline bool operator_is_doubled(enum operator_id op)
{
    return op == OPERATOR_BOTH || op == OPERATOR_EITHER;
}

/* Whether a comparison holds, given -1, 0 or 1 for its operands. */
static inline bool operator_holds(enum operator_id op, int order)
{
    static const uint8_t orders[] = { 02, 05, 01, 03, 04, 06 };

    return orders[op - OPERATOR_EQUAL] >> (order + 1) & 1;
}

/* The operands are borrowed. An operator with one operand ignores `b`. */
bool operator_apply(enum operator_id op, struct value a, struct value b, struct value *out,
                    struct error *err);
/* Whether + joins them: two strings, lists or maps. */
bool operator_joins(struct value a, struct value b);
/* That in place, for an `a` whose other holders will never see it again. */
bool operator_extend(struct value *a, struct value b, struct error *err);
/* A string, list or map with the same contents. Release it even after a failure. */
bool operator_copy(struct value a, struct value *out, struct error *err);
/* a / b; or the whole number that this would be in decimals, as 0.3 / 0.1 is. */
double whole_quotient(double a, double b);
/* -1, 0 or 1, for two numbers, times, dates or strings. */
bool operator_order(struct value a, struct value b, int *out, struct error *err);
