/* A timer's fine histogram while it fills: the buckets of isa/spectrum.h, in a hash table. */
#pragma once

#include "base/memory.h"
#include "isa/spectrum.h"

/* All zeros is empty. */
struct histogram {
    ARRAY(struct tally) buckets; /* in no order */
    ARRAY(struct tally) sorted;
    unsigned coarseness;
    uint16_t *slots; /* 1 + a place in `buckets`; 0 is free. At most a quarter are taken. */
    size_t mask;     /* their number, less 1 */
};

static inline size_t histogram_home(const struct histogram *histogram, uint64_t bucket)
{
    return (size_t)(bucket * UINT64_C(0x9e3779b97f4a7c15) >> 48) & histogram->mask;
}

void histogram_insert(struct histogram *histogram, uint64_t duration, uint64_t times);

static inline void histogram_add(struct histogram *histogram, uint64_t duration, uint64_t times)
{
    uint64_t bucket = spectrum_bucket(duration, histogram->coarseness);
    size_t slot = histogram->slots ? histogram->slots[histogram_home(histogram, bucket)] : 0;

    if (slot != 0 && histogram->buckets.items[slot - 1].value == bucket)
        histogram->buckets.items[slot - 1].count += times;
    else
        histogram_insert(histogram, duration, times);
}

/* Asks for the memory that adding these durations will need. */
void histogram_prefetch(const struct histogram *histogram, const uint64_t *durations, size_t count);

/* Lends it to the spectrum, as its `fine`, until the next call. */
void histogram_lend(struct histogram *histogram, struct spectrum *spectrum);
void histogram_clear(struct histogram *histogram);
void histogram_free(struct histogram *histogram);
