#include "base/ratio.h"

#include <math.h>

static u128 greatest_common_divisor(u128 a, u128 b)
{
    while (b) {
        u128 rest = a % b;

        a = b;
        b = rest;
    }
    return a;
}

bool ratio_make(u128 num, u128 den, struct ratio *out)
{
    if (den == 0)
        return false;

    u128 common = greatest_common_divisor(num, den);

    if (num / common > UINT64_MAX || den / common > UINT64_MAX)
        return false;
    *out = RATIO((uint64_t)(num / common), (uint64_t)(den / common));
    return true;
}

bool ratio_multiply(struct ratio a, struct ratio b, struct ratio *out)
{
    return ratio_make((u128)a.num * b.num, (u128)a.den * b.den, out);
}

bool ratio_divide(struct ratio a, struct ratio b, struct ratio *out)
{
    return ratio_multiply(a, RATIO(b.den, b.num), out);
}

int ratio_compare(struct ratio a, struct ratio b)
{
    return COMPARE((u128)a.num * b.den, (u128)b.num * a.den);
}

static uint64_t saturated(u128 value)
{
    return value > UINT64_MAX ? UINT64_MAX : (uint64_t)value;
}

uint64_t ratio_floor(struct ratio ratio, uint64_t times)
{
    return saturated((u128)ratio.num * times / ratio.den);
}

uint64_t ratio_round(struct ratio ratio, uint64_t times)
{
    return saturated(((u128)ratio.num * times + ratio.den / 2) / ratio.den);
}

uint64_t ratio_ceil(struct ratio ratio, uint64_t times)
{
    return saturated(((u128)ratio.num * times + ratio.den - 1) / ratio.den);
}

uint64_t ratio_ceil_sum(struct ratio a, struct ratio b, uint64_t times)
{
    struct ratio a_part = { a.num % a.den, a.den };
    struct ratio b_part = { (uint64_t)((u128)b.num * times % b.den), b.den };
    uint64_t whole = add_saturating(a.num / a.den, ratio_floor(b, times));

    if (a_part.num == 0 && b_part.num == 0)
        return whole;
    return add_saturating(whole,
                          ratio_compare(a_part, RATIO(b.den - b_part.num, b.den)) > 0 ? 2 : 1);
}

double quotient_to_double(u128 num, u128 den)
{
    const u128 exact = (u128)1 << 53;

    if (num == 0 || (num <= exact && den <= exact))
        return (double)(uint64_t)num / (double)(uint64_t)MIN(den, exact);

    /* Long division to 56 bits. The remainder goes into the last, so one rounding is enough. */
    u128 quotient = num / den;
    u128 rest = num % den;
    int exponent = 0;

    for (; quotient >> 55 == 0; exponent--) {
        bool one = rest >= den - rest;

        rest = one ? rest - (den - rest) : 2 * rest;
        quotient = 2 * quotient + one;
    }
    return ldexp((double)(quotient | (rest != 0)), exponent);
}

double ratio_scale(struct ratio a, u128 b_num, uint64_t b_den)
{
    u128 num = 0;

    if (__builtin_mul_overflow(b_num, a.num, &num))
        return quotient_to_double(a.num, a.den) * quotient_to_double(b_num, b_den);
    return quotient_to_double(num, (u128)a.den * b_den);
}

bool ratio_round_number(unsigned index, struct ratio *out)
{
    static const uint8_t steps[] = { 1, 2, 5 };
    const uint64_t smallest = UINT64_C(1000000000000000000);
    u128 num = steps[index % 3];

    if (index / 3 > 36)
        return false;
    for (unsigned power = 0; power < index / 3; power++)
        num *= 10;
    return ratio_make(num, smallest, out);
}
