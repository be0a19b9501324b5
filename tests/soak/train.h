/*
 * The soak's signals are trains of pulses, so what a stretch of them holds is plain arithmetic,
 * which shares nothing with the product. Their periods are prime to each other and to every
 * interval, so a slip of one tick soon changes a count.
 */
#pragma once

#include "base/base.h"

struct train {
    uint64_t first, period, width; /* in ticks; the first rise is after tick 0 */
};

/* What a source of the soak carries. */
struct pattern {
    uint64_t rate; /* ticks in a second */
    struct train beat, ask;
};

static inline bool train_level(const struct train *train, uint64_t tick)
{
    return tick >= train->first && (tick - train->first) % train->period < train->width;
}

/* The rises before `tick`. */
static inline uint64_t train_rises(const struct train *train, uint64_t tick)
{
    return tick > train->first ? (tick - train->first - 1) / train->period + 1 : 0;
}

/* The tick of a rise; they are numbered from 0. */
static inline uint64_t train_rise(const struct train *train, uint64_t number)
{
    return train->first + number * train->period;
}

/* The high ticks before `tick`. */
static inline uint64_t train_active(const struct train *train, uint64_t tick)
{
    uint64_t past = tick > train->first ? tick - train->first : 0;

    return past / train->period * train->width + MIN(past % train->period, train->width);
}
