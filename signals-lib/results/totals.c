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
static uint32_t *find(const struct totals *totals, const struct word_tally *tally)
{
    uint64_t hash =
        (tally->value + tally->from * UINT64_C(0x9e3779b97f4a7c15)) * UINT64_C(0xff51afd7ed558ccd);
    size_t at = (size_t)(hash ^ hash >> 32);

    while (totals->index[at &= 2 * totals->capacity - 1] &&
           word_tally_compare(&totals->places[totals->index[at] - 1], tally) != 0)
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
        *find(totals, &totals->places[i]) = i + 1;
}

bool totals_add(struct totals *totals, const struct word_tally *tallies, size_t count,
                struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (totals->count == totals->capacity && totals->count < VALUES_MAX)
            grow(totals);

        uint32_t *entry = find(totals, &tallies[i]);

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
    return word_tally_compare(a, b);
}

void totals_sort(struct totals *totals)
{
    free(totals->index);
    totals->index = NULL;
    if (totals->count > 1)
        qsort(totals->places, totals->count, sizeof *totals->places, compare_values);
}
