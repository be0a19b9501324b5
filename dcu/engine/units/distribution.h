/* A spectrum while it fills. Each duration takes these steps, so they are inline. */
#pragma once

#include "dcu/engine/units/histogram.h"
#include "isa/spectrum_details.h"

struct distribution {
    struct spectrum spectrum;
    struct histogram fine;
};

/* The number of edges that the duration has reached: 0 is under the bins. */
static inline size_t distribution_find_bin(const uint64_t edges[SPECTRUM_BINS + 1],
                                           uint64_t duration)
{
    size_t bin = 0;

    if (duration < edges[0])
        return 0;
    if (duration >= edges[SPECTRUM_BINS])
        return SPECTRUM_BINS + 1;
#pragma GCC unroll 5
    for (size_t step = SPECTRUM_BINS / 2; step > 0; step /= 2)
        bin += duration >= edges[bin + step] ? step : 0;
    return bin + 1;
}

/* Only `count`, `min` and `max`. distribution_add() does the rest. */
static inline void distribution_count(struct spectrum *spectrum, struct elapsed duration)
{
    if (spectrum->count == 0 ||
        duration_ranks_before(LIST_LONGEST, duration,
                              (struct elapsed){ spectrum->max, spectrum->max_at })) {
        spectrum->max = duration.length;
        spectrum->max_at = duration.began;
    }
    if (spectrum->count++ == 0 ||
        duration_ranks_before(LIST_SHORTEST, duration,
                              (struct elapsed){ spectrum->min, spectrum->min_at })) {
        spectrum->min = duration.length;
        spectrum->min_at = duration.began;
    }
}

/* Several `times` are only for a length so short that all their squares fit. */
static inline __attribute__((always_inline)) void
distribution_add(struct distribution *distribution, uint64_t length, size_t bin, uint64_t times)
{
    struct spectrum *spectrum = &distribution->spectrum;
    u128 square = (u128)length * length * times;

    spectrum->sum += (u128)length * times;
    spectrum->squares += square;
    spectrum->squares_carry += spectrum->squares < square;
    histogram_add(&distribution->fine, length, times);
    if (bin == 0)
        spectrum->under += times;
    else if (bin > SPECTRUM_BINS)
        spectrum->over += times;
    else
        spectrum->bins[bin - 1] += times;
}
