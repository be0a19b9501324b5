#include "dcu/engine/units/histogram.h"

#include <string.h>

static void put(struct histogram *histogram, uint64_t duration, uint64_t count)
{
    uint64_t bucket = spectrum_bucket(duration, histogram->coarseness);
    size_t slot = histogram_home(histogram, bucket);

    for (; histogram->slots[slot] != 0; slot = (slot + 1) & histogram->mask) {
        struct tally *tally = &histogram->buckets.items[histogram->slots[slot] - 1];

        if (tally->value == bucket) {
            tally->count += count;
            return;
        }
    }
    ARRAY_PUSH(histogram->buckets, { bucket, count });
    histogram->slots[slot] = (uint16_t)histogram->buckets.count;
}

/* The buckets go back in place, as none moves further up the list. */
static void refill(struct histogram *histogram, size_t slots)
{
    size_t count = histogram->buckets.count;

    free(histogram->slots);
    histogram->slots = memory_new(slots, sizeof *histogram->slots);
    histogram->mask = slots - 1;
    histogram->buckets.count = 0;
    for (size_t i = 0; i < count; i++)
        put(histogram, histogram->buckets.items[i].value, histogram->buckets.items[i].count);
}

/* Drops one more bit. */
static void coarsen(struct histogram *histogram)
{
    uint64_t all = 1;

    for (size_t i = 0; i < histogram->buckets.count; i++)
        all |= histogram->buckets.items[i].value;
    histogram->coarseness = MAX(histogram->coarseness, (unsigned)__builtin_clzll(all)) + 1;
    refill(histogram, histogram->mask + 1);
}

void histogram_insert(struct histogram *histogram, uint64_t duration, uint64_t times)
{
    if (4 * MIN(histogram->buckets.count, SPECTRUM_BUCKETS - 1) >= histogram->mask)
        refill(histogram, MAX(2 * (histogram->mask + 1), 64));
    put(histogram, duration, times);
    while (histogram->buckets.count > SPECTRUM_BUCKETS)
        coarsen(histogram);
}

void histogram_prefetch(const struct histogram *histogram, const uint64_t *durations, size_t count)
{
    for (size_t i = 0; histogram->slots && i < count; i++) {
        size_t home =
            histogram_home(histogram, spectrum_bucket(durations[i], histogram->coarseness));

        __builtin_prefetch(histogram->buckets.items + MAX(histogram->slots[home], 1) - 1, 1);
    }
}

static int compare_values(const void *a, const void *b)
{
    return COMPARE(((const struct tally *)a)->value, ((const struct tally *)b)->value);
}

void histogram_lend(struct histogram *histogram, struct spectrum *spectrum)
{
    size_t count = histogram->buckets.count;

    if (count > 0) {
        ARRAY_RESERVE(histogram->sorted, count);
        memcpy(histogram->sorted.items, histogram->buckets.items, count * sizeof(struct tally));
        qsort(histogram->sorted.items, count, sizeof(struct tally), compare_values);
    }
    spectrum->fine = histogram->sorted.items;
    spectrum->fine_count = count;
    spectrum->coarseness = histogram->coarseness;
}

/* Only the slots in use are touched, so that a short interval costs little. */
void histogram_clear(struct histogram *histogram)
{
    for (size_t i = 0; i < histogram->buckets.count; i++)
        for (size_t slot = histogram_home(histogram, histogram->buckets.items[i].value);
             histogram->slots[slot] != 0; slot = (slot + 1) & histogram->mask)
            histogram->slots[slot] = 0;
    histogram->buckets.count = 0;
    histogram->coarseness = 0;
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->buckets.items);
    free(histogram->sorted.items);
    free(histogram->slots);
}
