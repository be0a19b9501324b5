/*
 * A distribution of durations, in ticks. Its 32 bins and its sums are exact. Beside them stands a
 * fine histogram with 128 buckets an octave, from which percentiles come to within 0.4%. All of
 * it adds up exactly, so intervals can be merged into a run.
 */
#pragma once

#include "base/ratio.h"

enum {
    SPECTRUM_BINS = 32,
    SPECTRUM_OCTAVE_BITS = 7,
    SPECTRUM_BUCKETS = (65 - SPECTRUM_OCTAVE_BITS) << SPECTRUM_OCTAVE_BITS,
};

/* A bucket of the fine histogram, and how many durations it has. */
struct tally {
    uint64_t value, count;
};

struct spectrum {
    struct ratio bin_start, bin; /* `bin` is 0 until there is a duration to choose it by */
    uint64_t bins[SPECTRUM_BINS], under, over;
    uint64_t count, min, max, max_at, overruns;
    u128 sum;
    u128 squares; /* the sum of squares is squares + squares_carry * 2^128 */
    uint64_t squares_carry;
    struct tally *fine; /* the buckets in use, in rising order */
    size_t fine_count;
};

static inline size_t spectrum_bucket(uint64_t duration)
{
    unsigned top = 63 - (unsigned)__builtin_clzll(duration | 1 << SPECTRUM_OCTAVE_BITS);
    unsigned shift = top - SPECTRUM_OCTAVE_BITS;

    return ((size_t)shift << SPECTRUM_OCTAVE_BITS) + (size_t)(duration >> shift);
}

/* The shortest duration in a bucket. */
uint64_t spectrum_bucket_least(size_t bucket);

/* These need a count above 0. The percentile is nearest-rank, in thousandths. */
uint64_t spectrum_percentile(const struct spectrum *spectrum, unsigned thousandths);
double spectrum_deviation(const struct spectrum *spectrum);

/* Adds `part`, which has the same bins, to `total`, which owns its `fine` and may be all zeros. */
void spectrum_merge(struct spectrum *total, const struct spectrum *part);
/* Releases what spectrum_merge() made, and leaves all zeros. */
void spectrum_clear(struct spectrum *total);

/* Multiplies all its lengths, in place. */
void spectrum_rescale(struct spectrum *spectrum, struct ratio factor);
/* Sorts the durations into other bins, as nearly as the fine histogram tells: within 0.4%. */
void spectrum_rebin(struct spectrum *spectrum, struct ratio bin_start, struct ratio bin);

/* Merges two lists in rising order of value into a new one, for the caller to free. */
struct tally *tallies_merge(const struct tally *a, size_t a_count, const struct tally *b,
                            size_t b_count, size_t *count);
