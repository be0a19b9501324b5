/* Open addressing, at most three quarters full. A count of 0 marks a free place. */
#include "signals-lib/results/totals.h"

#include "base/memory.h"

#define VALUES_MAX (1U << 24)

void totals_free(struct totals *totals)
{
    free(totals->places);
    *totals = (struct totals){ 0 };
}

static void add(struct totals *totals, struct tally tally)
{
    uint64_t hash = tally.value * UINT64_C(0xff51afd7ed558ccd);
    size_t place = (size_t)(hash ^ hash >> 32);

    while (totals->places[place &= totals->capacity - 1].count > 0 &&
           totals->places[place].value != tally.value)
        place++;
    totals->count += totals->places[place].count == 0 && tally.count > 0;
    totals->places[place].value = tally.value;
    totals->places[place].count = add_saturating(totals->places[place].count, tally.count);
}

static void grow(struct totals *totals)
{
    struct totals old = *totals;

    *totals = (struct totals){ .capacity = MAX(2 * old.capacity, 64) };
    totals->places = memory_new(totals->capacity, sizeof *totals->places);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.places[i].count > 0)
            add(totals, old.places[i]);
    totals_free(&old);
}

bool totals_add(struct totals *totals, const struct tally *tallies, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (totals->count >= totals->capacity / 4 * 3)
            grow(totals);
        add(totals, tallies[i]);
        if (totals->count > VALUES_MAX)
            return FAIL(err, "the word has over 16 million values in one interval; keep fewer bits "
                             "with --mask, or shorten --interval");
    }
    return true;
}

static int compare_values(const void *a, const void *b)
{
    return COMPARE(((const struct tally *)a)->value, ((const struct tally *)b)->value);
}

void totals_sort(struct totals *totals)
{
    for (size_t from = 0, to = 0; from < totals->capacity; from++)
        if (totals->places[from].count > 0)
            totals->places[to++] = totals->places[from];
    if (totals->count > 1)
        qsort(totals->places, totals->count, sizeof *totals->places, compare_values);
}
