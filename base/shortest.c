/*
 * The shortest text of a double. Records are mostly times, and printf() and strtod() would take
 * longer over those than decoding a bus does. For the usual magnitudes, 128 bits hold all exactly.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"

enum { DIGITS_MIN = 15, DIGITS_MAX = 17, MANTISSA_BITS = 53 };

static u128 power(u128 base, int exponent)
{
    u128 result = 1;

    for (; exponent > 0; exponent /= 2, base *= base)
        result *= exponent % 2 ? base : 1;
    return result;
}

/* As "%g" does. The first of the `count` digits is worth 10^exponent. */
static struct label lay_out(bool negative, uint64_t digits, int count, int exponent)
{
    struct label label = { "" };
    bool scientific = exponent < -4;
    int whole = scientific ? 1 : exponent + 1;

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

/* False where the library has to do it. */
static bool try_in_128_bits(double value, struct label *out)
{
    if (!(fabs(value) >= 1e-13 && fabs(value) < 1e14))
        return false;

    int twos = 0;
    uint64_t mantissa = (uint64_t)(frexp(fabs(value), &twos) * 0x1p53);
    int exponent = (int)floor(log10(fabs(value)));

    for (int count = DIGITS_MIN; count <= DIGITS_MAX; count++) {
        /* The value, times 10^tens, is `scaled` / 2^shift. The next double is `step` further. */
        int tens = count - 1 - exponent;
        int shift = MANTISSA_BITS - twos - tens;
        u128 step = power(5, tens);
        u128 scaled = mantissa * step;
        u128 digits = (scaled + ((u128)1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
        bool below = digits << shift < scaled;
        u128 error = below ? scaled - (digits << shift) : (digits << shift) - scaled;

        if (scaled >> shift < power(10, count - 1) || digits >= power(10, count))
            return false; /* log10() has rounded across a power of ten */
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
