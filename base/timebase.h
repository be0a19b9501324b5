/*
 * How a source's ticks relate to time. Ticks count from 0 at the start of the source; the origin
 * places that start on the source's own axis. Nothing is rounded until it is printed.
 */
#pragma once

#include "base/units.h"

struct timebase {
    struct ratio tick; /* in seconds; 1 where time counts in cycles */
    bool cycles;
    i128 origin_num; /* the time of tick 0, as a fraction */
    uint64_t origin_den;
};

/* The ticks from `start` to before `end`. */
struct time_range {
    uint64_t start, end;
};

/*
 * Whether an interval is under half as long as the others, as a last one may be, so that it must
 * not pass for a least or greatest one. `usual` is their length, or 0 where there are no others.
 */
static inline bool interval_is_short(uint64_t length, uint64_t usual)
{
    return length < usual - usual / 2;
}

extern const struct timebase timebase_cycles;

#define TIMEBASE_CYCLES ((struct timebase){ .tick = { 1, 1 }, .cycles = true, .origin_den = 1 })

/* Ticks of `tick` seconds, the first of them `origin` ticks after the axis's zero. */
struct timebase timebase_seconds(struct ratio tick, i128 origin);

/* Reads a TIME as an exact number of ticks. The caller adds the place to the message. */
bool timebase_parse(const struct timebase *base, const char *text, struct ratio *ticks,
                    struct error *err);
/* The least round time, 1, 2 or 5 times a power of ten, that is `least` ticks or more. */
struct ratio timebase_round_up(const struct timebase *base, struct ratio least);

/* In seconds or cycles: how long `ticks` last, and when `tick` is. */
double timebase_length(const struct timebase *base, uint64_t ticks);
double timebase_fraction(const struct timebase *base, struct ratio ticks);
double timebase_time(const struct timebase *base, uint64_t tick);

/* "s" or "cycles". */
const char *timebase_unit(const struct timebase *base);
/* A length or time from the functions above, with its unit. */
struct label timebase_label(const struct timebase *base, double value, int digits);
/* When `tick` is, with as many digits as tell it from the next tick. */
struct label timebase_moment(const struct timebase *base, uint64_t tick);
