#include "isa/word_tally.h"

#include "base/memory.h"

static int compare_sizes(const void *first, const void *second, void *by_time)
{
    const struct word_tally *a = first;
    const struct word_tally *b = second;
    int order = COMPARE(word_tally_size(b, *(bool *)by_time), word_tally_size(a, *(bool *)by_time));

    return order ? order : COMPARE(a->value, b->value);
}

void word_tallies_rank(struct word_tally *tallies, size_t count, bool by_time)
{
    if (count > 1)
        qsort_r(tallies, count, sizeof *tallies, compare_sizes, &by_time);
}

struct word_tally *word_tallies_merge(const struct word_tally *a, size_t a_count,
                                      const struct word_tally *b, size_t b_count, size_t *count)
{
    struct word_tally *merged = memory_new(a_count + b_count, sizeof *merged);
    size_t i = 0;
    size_t j = 0;

    for (*count = 0; i < a_count || j < b_count; ++*count) {
        struct word_tally *next = &merged[*count];

        *next = j == b_count || (i < a_count && a[i].value <= b[j].value) ? a[i++] : b[j++];
        if (j < b_count && b[j].value == next->value)
            word_tally_add(next, &b[j++]);
    }
    return merged;
}
