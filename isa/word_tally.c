#include "isa/word_tally.h"

#include "base/memory.h"

static int compare_sizes(const void *first, const void *second, void *by_time)
{
    const struct word_tally *a = first;
    const struct word_tally *b = second;
    int order = COMPARE(word_tally_size(b, *(bool *)by_time), word_tally_size(a, *(bool *)by_time));

    return order ? order : word_tally_compare(a, b);
}

/* Puts the greatest into `ranked`, which has room for twice as many, and gives their number. */
static size_t keep_greatest(struct word_tally *ranked, size_t top, const struct word_tally *tallies,
                            size_t count, bool by_time)
{
    size_t kept = 0;

    for (size_t i = 0; i < count;) {
        bool full = kept == top;

        for (; i < count && kept < 2 * top; i++)
            if (!full || compare_sizes(&tallies[i], &ranked[top - 1], &by_time) < 0)
                ranked[kept++] = tallies[i];
        qsort_r(ranked, kept, sizeof *ranked, compare_sizes, &by_time);
        kept = MIN(kept, top);
    }
    return kept;
}

struct word_ranking word_tallies_rank(const struct word_tally *tallies, size_t count,
                                      const struct word_tally *unknown, bool by_time)
{
    return word_tallies_top(tallies, count, count, unknown, by_time);
}

struct word_ranking word_tallies_top(const struct word_tally *tallies, size_t count, size_t top,
                                     const struct word_tally *unknown, bool by_time)
{
    top = CLAMP(top, 1, MAX(count, 1));

    struct word_tally *ranked = memory_new(MIN(2 * top, count) + 1, sizeof *ranked);
    size_t place = count = keep_greatest(ranked, top, tallies, count, by_time);

    if (word_tally_is_empty(unknown))
        return (struct word_ranking){ ranked, count, SIZE_MAX };
    for (; place > 0 &&
           word_tally_size(&ranked[place - 1], by_time) <= word_tally_size(unknown, by_time);
         place--)
        ranked[place] = ranked[place - 1];
    ranked[place] = *unknown;
    return (struct word_ranking){ ranked, count + 1, place };
}

struct word_tally *word_tallies_merge(const struct word_tally *a, size_t a_count,
                                      const struct word_tally *b, size_t b_count, size_t *count)
{
    struct word_tally *merged = memory_new(a_count + b_count, sizeof *merged);
    size_t i = 0;
    size_t j = 0;

    for (*count = 0; i < a_count || j < b_count; ++*count) {
        struct word_tally *next = &merged[*count];

        *next = j == b_count || (i < a_count && word_tally_compare(&a[i], &b[j]) <= 0) ? a[i++]
                                                                                       : b[j++];
        if (j < b_count && word_tally_compare(&b[j], next) == 0)
            word_tally_add(next, &b[j++]);
    }
    return merged;
}
