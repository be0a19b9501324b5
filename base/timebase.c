#include "base/timebase.h"

#include <math.h>

const struct timebase timebase_cycles = { .tick = { 1, 1 }, .cycles = true, .origin_den = 1 };

struct timebase timebase_seconds(struct ratio tick, i128 origin)
{
    return (
        struct timebase){ .tick = tick, .origin_num = origin * tick.num, .origin_den = tick.den };
}

bool timebase_parse(const struct timebase *base, const char *text, struct ratio *ticks,
                    struct error *err)
{
    struct duration time;

    if (!units_parse_time(text, &time, err))
        return false;
    if (time.value.num != 0 && time.bare && !base->cycles)
        return FAIL(err, "\"%.60s\" needs a unit, one of fs ps ns us ms s min h d", text);
    if (time.value.num != 0 && !time.bare && base->cycles)
        return FAIL(err,
                    "time counts in cycles here, so \"%.60s\" must be a bare number; for "
                    "seconds, leave out --clock, or give --rate where the capture states none",
                    text);
    if (!ratio_divide(time.value, base->tick, ticks))
        return FAIL(err,
                    "\"%.60s\" cannot be counted in 64 bits of this source's %s ticks; give a "
                    "shorter time, or fewer digits",
                    text, timebase_label(base, timebase_length(base, 1), 6).text);
    return true;
}

struct ratio timebase_round_up(const struct timebase *base, struct ratio least)
{
    struct ratio time;
    struct ratio ticks;

    for (unsigned i = 0; ratio_round_number(i, &time); i++)
        if (ratio_divide(time, base->tick, &ticks) && ratio_compare(ticks, least) >= 0)
            return ticks;
    return least;
}

double timebase_length(const struct timebase *base, uint64_t ticks)
{
    return ratio_scale(base->tick, ticks, 1);
}

double timebase_fraction(const struct timebase *base, struct ratio ticks)
{
    return ratio_scale(base->tick, ticks.num, ticks.den);
}

double timebase_time(const struct timebase *base, uint64_t tick)
{
    bool alike = base->origin_num == 0 || base->origin_den == base->tick.den;
    uint64_t origin_scale = alike ? 1 : base->tick.den;
    uint64_t tick_scale = alike ? 1 : base->origin_den;
    i128 origin = 0;
    i128 sum = 0;

    if (__builtin_mul_overflow(base->origin_num, origin_scale, &origin) ||
        __builtin_mul_overflow((u128)tick * base->tick.num, tick_scale, &sum) ||
        __builtin_add_overflow(sum, origin, &sum))
        return (double)base->origin_num / (double)base->origin_den + timebase_length(base, tick);

    u128 den = (u128)base->tick.den * tick_scale;

    return sum < 0 ? -quotient_to_double(-(u128)sum, den) : quotient_to_double((u128)sum, den);
}

const char *timebase_unit(const struct timebase *base)
{
    return base->cycles ? "cycles" : "s";
}

struct label timebase_label(const struct timebase *base, double value, int digits)
{
    if (!base->cycles)
        return units_seconds(value, digits);
    if (value == floor(value) || value >= pow(10, digits - 1))
        return label_printf("%.0f cycle%s", value, value == 1 ? "" : "s");
    return label_printf("%.*g cycles", digits, value);
}

struct label timebase_moment(const struct timebase *base, uint64_t tick)
{
    double time = timebase_time(base, tick);
    double digits = ceil(log10(fabs(time) / timebase_length(base, 1) + 1)) + 1;

    if (base->cycles)
        return label_printf("cycle %" PRIu64, tick);
    return units_seconds(time, (int)CLAMP(digits, 3, 15));
}
