#include "isa/count.h"

#include <math.h>

double count_value(const struct count *count)
{
    return count->weight > 0 && count->statistic != STATISTIC_AVERAGED ? count->value : (double)NAN;
}

static bool is_quotient(const struct count *count)
{
    return count->statistic == STATISTIC_MEAN || count->statistic == STATISTIC_RATE;
}

static bool is_unjoinable(const struct count *count)
{
    return count->statistic == STATISTIC_FORMULA || count->statistic == STATISTIC_AVERAGED;
}

bool count_is_whole(const struct count *count)
{
    return count->exact && count->weight > 0 && !is_quotient(count);
}

bool count_is_blank(const struct count *count)
{
    return count->weight == 0 && count->whole == 0 && !is_unjoinable(count);
}

bool count_is_plain(const struct count *count)
{
    return count->statistic == STATISTIC_MEAN && count->units == UNITS_NONE && !count->exact &&
           !count->ranged;
}

bool count_has_ranged(const struct count *count)
{
    return count->ranged && count->statistic == STATISTIC_MEAN;
}

bool count_is_extreme(const struct count *count)
{
    return count->statistic == STATISTIC_MIN || count->statistic == STATISTIC_MAX;
}

bool count_has_extremes(const struct count *count)
{
    return count_has_ranged(count) || count_is_extreme(count);
}

double count_least(const struct count *count)
{
    return count_has_ranged(count) ? (double)count->least : count->value;
}

double count_most(const struct count *count)
{
    return count_has_ranged(count) ? (double)count->most : count->value;
}

bool count_equals(const struct count *a, const struct count *b)
{
    return a->active == b->active && a->pulses == b->pulses && a->unknown == b->unknown &&
           a->weight == b->weight && (a->weight == 0 || a->value == b->value) &&
           a->statistic == b->statistic && a->whole == b->whole && a->ranged == b->ranged &&
           (!a->ranged || (a->least == b->least && a->most == b->most));
}

bool count_is_valid(const struct count *count)
{
    return count->statistic < STATISTICS && count->units < SENSOR_UNITS && isfinite(count->value) &&
           (count->statistic == STATISTIC_RATE
                ? !count->ranged && count->tick.num != 0 && count->tick.den != 0
                : !count->ranged || (isfinite((double)count->least) &&
                                     isfinite((double)count->most) && count->least <= count->most));
}

void count_round(struct count *count)
{
    u128 size = count->whole < 0 ? -(u128)count->whole : (u128)count->whole;

    if (count->weight == 0 || size == 0)
        count->value = 0;
    else if (count->statistic == STATISTIC_RATE)
        count->value = ratio_scale(RATIO(count->tick.den, count->tick.num), size, count->weight);
    else
        count->value = quotient_to_double(size, is_quotient(count) ? count->weight : 1);
    count->value = count->whole < 0 ? -count->value : count->value;
}

/* False where the result would not be exact. */
static bool join_wholes(struct count *total, const struct count *part)
{
    if (!total->exact || !part->exact || is_unjoinable(total) ||
        (total->statistic == STATISTIC_RATE && ratio_compare(total->tick, part->tick) != 0))
        return false;
    if (total->statistic == STATISTIC_MIN)
        total->whole = MIN(total->whole, part->whole);
    else if (total->statistic == STATISTIC_MAX)
        total->whole = MAX(total->whole, part->whole);
    else if (__builtin_add_overflow(total->whole, part->whole, &total->whole))
        return false;
    return total->weight <= UINT64_MAX - part->weight;
}

static double join_values(const struct count *total, const struct count *part)
{
    if (total->weight == 0 || part->weight == 0)
        return total->weight ? total->value : part->value;
    if (total->statistic == STATISTIC_MIN)
        return fmin(total->value, part->value);
    if (total->statistic == STATISTIC_MAX)
        return fmax(total->value, part->value);
    if (total->statistic == STATISTIC_SUM)
        return total->value + part->value;

    double share = (double)part->weight / ((double)total->weight + (double)part->weight);

    /* In this form a steady value stays exact, and the mean stays between its parts. */
    return total->value + (part->value - total->value) * share;
}

static void join_sensors(struct count *total, const struct count *part)
{
    if (total->statistic != part->statistic || is_unjoinable(part)) {
        total->statistic = STATISTIC_AVERAGED;
        total->ranged = false;
    } else if (part->ranged) {
        total->least = total->ranged ? MIN(total->least, part->least) : part->least;
        total->most = total->ranged ? MAX(total->most, part->most) : part->most;
        total->ranged = true;
    }
    total->value = join_values(total, part);
    total->exact = join_wholes(total, part);
    total->weight = add_saturating(total->weight, part->weight);
    if (total->exact)
        count_round(total);
    else
        total->whole = 0;
}

void count_add(struct count *total, const struct count *part)
{
    if (!part->sensor) {
        total->active += part->active;
        total->pulses += part->pulses;
        total->falls += part->falls;
        total->unknown += part->unknown;
        total->ends_unknown = part->ends_unknown;
        total->unknown_unrecorded |= part->unknown_unrecorded;
    } else if (count_is_blank(total)) {
        *total = *part;
    } else if (!count_is_blank(part)) {
        join_sensors(total, part);
    }
}

const char *sensor_units_name(enum sensor_units units)
{
#define AS_NAME(name, text) text,
    static const char *const names[] = { "", SENSOR_UNITS_LIST(AS_NAME) };

    return names[units];
}

bool long_real_is_whole(long double value)
{
    return value == floorl(value) && fabsl(value) < 0x1p64L;
}
