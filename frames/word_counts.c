#include "frames/word_counts.h"

#include <stdlib.h>

void word_counts_add(struct word_counts *words, const struct record *record)
{
    const struct word_tally *added = record->words.values;
    struct word_tally *old = words->values;

    for (size_t i = 0; i < record->words.count; i++)
        word_tally_add(&words->total, &added[i]);
    word_tally_add(&words->total, &record->words.unknown);
    word_tally_add(&words->unknown, &record->words.unknown);
    words->untimed |= record->words.untimed;
    words->evictions += record->words.evictions;
    if (words->count < WORD_COUNTS_MAX) {
        words->values =
            word_tallies_merge(old, words->count, added, record->words.count, &words->count);
        free(old);
        return;
    }
    for (size_t i = 0, j = 0; j < record->words.count; j++) {
        while (i + 1 < words->count && word_tally_compare(&old[i], &added[j]) < 0)
            i++;
        if (word_tally_compare(&old[i], &added[j]) == 0)
            word_tally_add(&old[i], &added[j]);
        else
            words->partial = true;
    }
}

double word_share(const struct word_tally *part, const struct word_tally *whole, bool by_time)
{
    return quotient_to_double(word_tally_size(part, by_time),
                              MAX(word_tally_size(whole, by_time), 1));
}
