/*
 * The shortest text of a double. Records are mostly times, and printf() and strtod() would take
 * longer over those than decoding a bus does. For the usual magnitudes, 128 bits hold all exactly.
 */
#include <math.h>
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
static struct label lay_out(bool negative, uint64_t digits, int count, int exponent)
{
    struct label label = { "" };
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

    char *at = label.text + negative + count + (count > whole);

    if (scientific)
        memcpy(at, (char[]){ 'e', '-', (char)('0' - exponent / 10), (char)('0' - exponent % 10) },
               4);
    for (; count > 0; count--, digits /= 10) {
        *--at = (char)('0' + digits % 10);
        if (count == whole + 1)
            *--at = '.';
    }
    if (negative)
        *--at = '-';
    return label;
}

/* Most times have few digits. Those and their power of ten are exact, so a division checks them. */
static bool try_in_doubles(double value, int exponent, struct label *out)
{
    static const double powers[] = { 1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };
    size_t tens = (size_t)(DIGITS_MIN - 1 - exponent);

    if (tens >= COUNT_OF(powers))
        return false;

    int64_t digits = (int64_t)(fabs(value) * powers[tens] + 0.5);

    if ((double)digits / powers[tens] != fabs(value) || (double)digits < powers[DIGITS_MIN - 1] ||
        (double)digits >= powers[DIGITS_MIN])
        return false;
    *out = lay_out(value < 0, (uint64_t)digits, DIGITS_MIN, exponent);
    return true;
}

/* False where the library has to do it. */
static bool try_in_128_bits(double value, struct label *out)
{
    if (!(fabs(value) >= 1e-13 && fabs(value) < 1e14))
        return false;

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

    if (try_in_doubles(value, exponent, out))
        return true;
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
            return false; /* it is within a rounding of a power of ten */
        if (error * (below && mantissa == UINT64_C(1) << (MANTISSA_BITS - 1) ? 4 : 2) < step) {
            *out = lay_out(value < 0, (uint64_t)digits, count, exponent);
            return true;
        }
    }
    return false;
}

struct label units_exact(double value)
{
    struct label label;

    if (try_in_128_bits(value, &label))
        return label;
    label = label_printf("%.*g", DIGITS_MIN, value);
    for (int count = DIGITS_MIN + 1; count <= DIGITS_MAX && strtod(label.text, NULL) != value;
         count++)
        label = label_printf("%.*g", count, value);
    return label;
}
