/*
 * The shortest text of a double. Records are mostly times, and printf() and strtod() would take
 * longer over those than decoding a bus does. For the usual magnitudes, 128 bits hold all exactly.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"

enum { DIGITS_MIN = 15, DIGITS_MAX = 17, MANTISSA_BITS = 53 };

/* Up to 5^31. */
static u128 power_of_five(int exponent)
{
    static const uint64_t low[] = { 1,         5,          25,         125,
                                    625,       3125,       15625,      78125,
                                    390625,    1953125,    9765625,    48828125,
                                    244140625, 1220703125, 6103515625, 30517578125 };

    return (u128)low[exponent % 16] * (exponent < 16 ? 1 : 5 * low[15]);
}

static uint64_t power_of_ten(int exponent)
{
    return (uint64_t)power_of_five(exponent) << exponent;
}

/* As "%g" does. The first of the `count` digits is worth 10^exponent. */
static size_t lay_out(char *text, bool negative, uint64_t digits, int count, int exponent)
{
    bool scientific = exponent < -4;
    int whole = scientific ? 1 : exponent + 1;

    for (; count >= MAX(whole, 0) + 4 && digits % 10000 == 0; count -= 4)
        digits /= 10000;
    for (; count > whole && digits % 10 == 0; count--)
        digits /= 10;
    if (whole < 1) {
        count += 1 - whole;
        whole = 1;
    }

    char *at = text + negative + count + (count > whole);
    size_t length = (size_t)(at - text) + (scientific ? 4 : 0);

    if (scientific)
        memcpy(at, (char[]){ 'e', '-', (char)('0' - exponent / 10), (char)('0' - exponent % 10) },
               4);
    for (; count > whole; count--, digits /= 10)
        *--at = (char)('0' + digits % 10);
    if (at > text + negative + whole)
        *--at = '.';
    for (; count > 0; count--, digits /= 10)
        *--at = (char)('0' + digits % 10);
    if (negative)
        *--at = '-';
    return length;
}

/* Most times have few digits. Those and their power of ten are exact, so a division checks them. */
static size_t try_in_doubles(char *text, double value, int exponent)
{
    static const double powers[] = { 1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };
    size_t tens = (size_t)(DIGITS_MIN - 1 - exponent);

    if (tens >= COUNT_OF(powers))
        return 0;

    int64_t digits = (int64_t)(fabs(value) * powers[tens] + 0.5);

    if ((double)digits / powers[tens] != fabs(value) || (double)digits < powers[DIGITS_MIN - 1] ||
        (double)digits >= powers[DIGITS_MIN])
        return 0;
    return lay_out(text, value < 0, (uint64_t)digits, DIGITS_MIN, exponent);
}

/* 0 where the library has to do it. */
static size_t try_in_128_bits(char *text, double value)
{
    if (!(fabs(value) >= 1e-13 && fabs(value) < 1e14))
        return 0;

    static const double decades[] = { 1e-13, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7,
                                      1e-6,  1e-5,  1e-4,  1e-3,  1e-2, 1e-1, 1,
                                      1e1,   1e2,   1e3,   1e4,   1e5,  1e6,  1e7,
                                      1e8,   1e9,   1e10,  1e11,  1e12, 1e13, 1e14 };
    uint64_t bits = 0;

    memcpy(&bits, &value, sizeof bits);

    int twos = (int)(bits >> (MANTISSA_BITS - 1) & 0x7ff) - 1022;
    uint64_t mantissa = (bits | UINT64_C(1) << (MANTISSA_BITS - 1)) & low_bits(MANTISSA_BITS);
    int decade = (int)((twos - 1) * (M_LN2 / M_LN10) + 14); /* its own or the next */
    int exponent = decade - 13 - (fabs(value) < decades[decade]);
    size_t length = try_in_doubles(text, value, exponent);

    if (length > 0)
        return length;
    for (int count = DIGITS_MIN; count <= DIGITS_MAX; count++) {
        /* The value, times 10^tens, is `scaled` / 2^shift. The next double is `step` further. */
        int tens = count - 1 - exponent;
        int shift = MANTISSA_BITS - twos - tens;
        u128 step = power_of_five(tens);
        u128 scaled = mantissa * step;
        u128 digits = (scaled + ((u128)1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
        bool below = digits << shift < scaled;
        u128 error = below ? scaled - (digits << shift) : (digits << shift) - scaled;

        if (scaled >> shift < power_of_ten(count - 1) || digits >= power_of_ten(count))
            return 0; /* it is within a rounding of a power of ten */
        if (error * (below && mantissa == UINT64_C(1) << (MANTISSA_BITS - 1) ? 4 : 2) < step)
            return lay_out(text, value < 0, (uint64_t)digits, count, exponent);
    }
    return 0;
}

size_t units_put_exact(char *text, double value)
{
    size_t length = try_in_128_bits(text, value);

    if (length > 0)
        return length;
    for (int count = DIGITS_MIN;; count++) {
        length = (size_t)snprintf(text, sizeof(struct label), "%.*g", count, value);
        if (count == DIGITS_MAX || strtod(text, NULL) == value)
            return length;
    }
}

struct label units_exact(double value)
{
    struct label label;

    label.text[units_put_exact(label.text, value)] = '\0';
    return label;
}
