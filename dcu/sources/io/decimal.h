/* Numbers in a capture's text, kept as exact decimals of up to 19 digits. */
#pragma once

#include "base/ratio.h"

#define PICOSECONDS INT64_C(1000000000000) /* in a second */

struct decimal {
    uint64_t digits;
    int exponent; /* of ten */
    bool negative;
};

static inline bool decimal_is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* A plain number with `mark` for its point. Returns what follows it, or NULL if there is none. */
const char *decimal_scan(const char *text, char mark, struct decimal *out);
/*
 * The same for a number as any locale writes it: with digits in groups, a typeset minus, and
 * either mark. `mark` decides only where the number itself does not, as in 1,500.
 */
const char *decimal_read(const char *text, char mark, struct decimal *out);
/* The decimal mark in such a number, or 0. `*sure` is false if it could as well part thousands. */
char decimal_mark_in(const char *text, bool *sure);

/* `number` * `unit` * 10^`power`, to the nearest whole number. False where that is huge. */
bool decimal_scale(struct decimal number, struct decimal unit, int power, i128 *out);
/* The nearest double, for up to 15 digits; so equal numbers give equal doubles. */
double decimal_to_double(struct decimal number);
/* False unless it is above 0, and fits. */
bool decimal_to_ratio(struct decimal number, struct ratio *out);
/* To a millionth of a picosecond. */
struct decimal decimal_from_seconds(struct ratio seconds);
