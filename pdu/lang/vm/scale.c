#include "pdu/lang/vm/scale.h"

#include <string.h>

#define FS_PER_S ((i128)1000000000000000)
/* Leaves room for times of some thousand years. */
#define SECOND_MAX ((i128)1 << 90)

const struct scale scale_cycles = { .second = 1, .tick = 1, .cycles = true };

static const char *const unit_names[] = { "fs", "ps", "ns", "us", "ms", "s" };

static i128 common_divisor(i128 a, i128 b)
{
    while (b != 0) {
        i128 rest = a % b;

        a = b;
        b = rest;
    }
    return a;
}

static bool take_in(i128 *second, i128 den)
{
    i128 factor = den / common_divisor(*second, den);

    if (*second > SECOND_MAX / factor)
        return false;
    *second *= factor;
    return true;
}

bool scale_init(struct scale *scale, const struct timebase *base, struct error *err)
{
    *scale = (struct scale){ .second = base->tick.den, .cycles = base->cycles };

    bool ok = take_in(&scale->second, base->origin_den);

    for (i128 power = 10; !base->cycles && power <= FS_PER_S; power *= 10)
        take_in(&scale->second, power);
    return (ok &&
            !__builtin_mul_overflow(scale->second / base->tick.den, base->tick.num, &scale->tick) &&
            !__builtin_mul_overflow(scale->second / base->origin_den, base->origin_num,
                                    &scale->origin)) ||
           FAIL(err, "this source's tick is too odd a fraction for a program; add --resample");
}

i128 divide_rounding(i128 num, i128 den)
{
    i128 rest = num % den;

    return num / den + (rest >= den - rest) - (-rest >= den + rest);
}

double divide_to_double(i128 num, i128 den)
{
    double size = quotient_to_double((u128)(num < 0 ? -num : num), (u128)(den < 0 ? -den : den));

    return (num < 0) != (den < 0) ? -size : size;
}

bool scale_seconds(const struct scale *scale, struct ratio seconds, struct value *out,
                   struct error *err)
{
    i128 common = common_divisor(scale->second, seconds.den);
    i128 product = 0;

    if (scale->cycles)
        return FAIL(err, "time counts in cycles here, so write a bare number; for seconds, leave "
                         "out --clock, or give --rate where the capture states none");
    if (__builtin_mul_overflow(scale->second / common, seconds.num, &product))
        return FAIL(err, "this time is too long; give a shorter one");
    *out = VALUE_TIME(divide_rounding(product, seconds.den / common));
    return true;
}

struct value scale_length(const struct scale *scale, u128 ticks, uint64_t parts)
{
    u128 whole = parts == 1 ? ticks : ticks / parts;
    u128 rest = ticks - whole * parts;
    u128 tick = (u128)scale->tick;

    if (scale->cycles)
        return rest ? VALUE_REAL(quotient_to_double(ticks, parts)) : VALUE_WHOLE((i128)whole);
    return VALUE_TIME(
        (i128)(whole * tick + (rest ? rest * (tick / parts) + rest * (tick % parts) / parts : 0)));
}

struct value scale_in_seconds(const struct scale *scale, struct value value)
{
    return value.type == TYPE_TIME ? VALUE_REAL(divide_to_double(value.whole, scale->second))
                                   : value;
}

struct value scale_moment(const struct scale *scale, uint64_t tick)
{
    struct value moment = scale_length(scale, tick, 1);

    moment.whole += scale->origin;
    return moment;
}

static bool to_grains(const struct scale *scale, struct value time, i128 *out, struct error *err)
{
    bool whole = value_to_whole(time, out);

    if (scale->cycles && !whole)
        return FAIL(err, "time counts in cycles here, so this must be a whole number");
    if (!scale->cycles && time.type != TYPE_TIME && !(whole && *out == 0))
        return FAIL(err, "this must be a time, such as 5ms, not %s", value_type_name(time));
    *out = time.type == TYPE_TIME ? time.whole : *out;
    return *out >= 0 || FAIL(err, "this time is %s, and the cursor cannot go back; see max()",
                             scale_label(scale, *out).text);
}

bool scale_ticks(const struct scale *scale, struct value time, struct ticks *out, struct error *err)
{
    i128 grains = 0;

    if (!to_grains(scale, time, &grains, err))
        return false;

    i128 ticks = grains / scale->tick;

    out->floor = (uint64_t)MIN(ticks, TICK_NEVER);
    out->ceil = add_saturating(out->floor, ticks * scale->tick != grains);
    return true;
}

bool scale_period(const struct scale *scale, struct value time, struct ratio *out,
                  struct error *err)
{
    i128 grains = 0;

    if (!to_grains(scale, time, &grains, err))
        return false;
    if (grains < scale->tick)
        return FAIL(err, "this is shorter than the source's tick; give %s or more",
                    scale_label(scale, scale->tick).text);
    return ratio_make((u128)grains, (u128)scale->tick, out) ||
           FAIL(err, "this cannot be counted in 64 bits of the source's ticks; round it");
}

/* Rounded towards 0. `*exact` says whether that lost nothing. */
static i128 to_femtoseconds(const struct scale *scale, i128 grains, bool *exact)
{
    i128 common = common_divisor(scale->second, FS_PER_S);
    i128 per = scale->second / common;

    *exact = grains % per == 0;
    if (common == FS_PER_S)
        return grains / per;
    return (i128)((long double)grains / (long double)scale->second * (long double)FS_PER_S);
}

bool scale_typed(const struct scale *scale, struct value time, struct label *out, struct error *err)
{
    i128 count = 0;
    size_t unit = 0;
    bool exact = false;

    if (!to_grains(scale, time, &count, err))
        return false;
    count = scale->cycles ? count : to_femtoseconds(scale, count, &exact);
    for (; !scale->cycles && count % 1000 == 0 && unit + 1 < COUNT_OF(unit_names); unit++)
        count /= 1000;
    *out = label_printf("%.40s%s", wide_label(count).text, scale->cycles ? "" : unit_names[unit]);
    return true;
}

/* A time that has no end in decimals, such as a tick of 12 MHz, is shown to the picosecond. */
struct label scale_label(const struct scale *scale, i128 grains)
{
    if (scale->cycles)
        return wide_label(grains);

    bool exact = false;
    i128 size = to_femtoseconds(scale, grains < 0 ? -grains : grains, &exact);
    size_t unit = 0;
    i128 per = 1;

    if (!exact && size >= 1000000)
        size = divide_rounding(size, 1000) * 1000;
    for (; (size >= per * 1000 || size == 0) && unit + 1 < COUNT_OF(unit_names); unit++)
        per *= 1000;

    struct label fraction = wide_label(per + size % per);
    size_t digits = strlen(fraction.text);

    fraction.text[0] = '.';
    while (digits > 0 && strchr("0.", fraction.text[digits - 1]))
        digits--;
    return label_printf("%s%.24s%.*s %s", grains < 0 ? "-" : "", wide_label(size / per).text,
                        (int)digits, fraction.text, unit == 3 ? "\u00b5s" : unit_names[unit]);
}
