/* Exact non-negative fractions: ticks in seconds, intervals in ticks, rates in hertz. */
#pragma once

#include "base/base.h"

struct ratio {
    uint64_t num, den; /* den is never 0 */
};

#define RATIO(num, den) ((struct ratio){ (num), (den) })

/* These give lowest terms, or false where those need more than 64 bits. */
bool ratio_make(u128 num, u128 den, struct ratio *out);
bool ratio_multiply(struct ratio a, struct ratio b, struct ratio *out);
/* `b` must not be 0. */
bool ratio_divide(struct ratio a, struct ratio b, struct ratio *out);

int ratio_compare(struct ratio a, struct ratio b);
/* `times` * `ratio`, rounded down, up or to the nearest; UINT64_MAX where that is too large. */
uint64_t ratio_floor(struct ratio ratio, uint64_t times);
uint64_t ratio_ceil(struct ratio ratio, uint64_t times);
uint64_t ratio_round(struct ratio ratio, uint64_t times);
/* a + `times` * b, rounded up in the same way. */
uint64_t ratio_ceil_sum(struct ratio a, struct ratio b, uint64_t times);

/* The double nearest to num / den. */
double quotient_to_double(u128 num, u128 den);
/* a * b as a double: the nearest one, unless the exact product passes 128 bits. */
double ratio_scale(struct ratio a, u128 b_num, uint64_t b_den);

/* The round numbers, 1, 2 or 5 times a power of ten, in rising order; false past the last. */
bool ratio_round_number(unsigned index, struct ratio *out);
