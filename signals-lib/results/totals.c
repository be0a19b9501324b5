/* The tallies lie side by side. A hash table with open addressing, at most half full, finds them.
 */
#include "signals-lib/results/totals.h"

#include "base/memory.h"

#define VALUES_MAX (1U << 24)

void totals_free(struct totals *totals)
{
    free(totals->places);
    free(totals->index);
    *totals = (struct totals){ 0 };
}

/* The value's entry in the index, or else the free one that it would take. */
static uint32_t *find(const struct totals *totals, uint64_t value)
{
    uint64_t hash = value * UINT64_C(0xff51afd7ed558ccd);
    size_t at = (size_t)(hash ^ hash >> 32);

    while (totals->index[at &= 2 * totals->capacity - 1] &&
           totals->places[totals->index[at] - 1].value != value)
        at++;
    return &totals->index[at];
}

static void grow(struct totals *totals)
{
    size_t capacity = MAX(2 * totals->capacity, 32);

    totals->places =
        memory_grow(totals->places, &totals->capacity, capacity, sizeof *totals->places);
    totals->capacity = capacity;
    free(totals->index);
    totals->index = memory_new(2 * capacity, sizeof *totals->index);
    for (uint32_t i = 0; i < totals->count; i++)
        *find(totals, totals->places[i].value) = i + 1;
}

bool totals_add(struct totals *totals, const struct word_tally *tallies, size_t count,
                struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (totals->count == totals->capacity && totals->count < VALUES_MAX)
            grow(totals);

        uint32_t *entry = find(totals, tallies[i].value);

        if (*entry) {
            word_tally_add(&totals->places[*entry - 1], &tallies[i]);
        } else if (totals->count < VALUES_MAX) {
            totals->places[totals->count++] = tallies[i];
            *entry = (uint32_t)totals->count;
        } else {
            return FAIL(err, "the word has over 16 million values in one interval; keep fewer bits "
                             "with --mask, or shorten --interval");
        }
    }
    return true;
}

static int compare_values(const void *a, const void *b)
{
    return COMPARE(((const struct word_tally *)a)->value, ((const struct word_tally *)b)->value);
}

void totals_sort(struct totals *totals)
{
    free(totals->index);
    totals->index = NULL;
    if (totals->count > 1)
        qsort(totals->places, totals->count, sizeof *totals->places, compare_values);
}
