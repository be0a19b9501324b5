/* A word map's records, added up in bounded memory, for its picture and for a report. */
#pragma once

#include "isa/record.h"

enum { WORD_COUNTS_MAX = 1 << 16 };

/* All zeros is empty. Free `values` when done. */
struct word_counts {
    struct word_tally *values; /* in rising order */
    size_t count;
    struct word_tally unknown; /* of x, which is not among those */
    struct word_tally total;   /* also of the values that are not listed */
    uint64_t evictions;
    bool partial; /* some are not */
    bool untimed; /* as in a record */
};

/* Once the list has WORD_COUNTS_MAX values it takes no new ones, so its counts stay exact. */
void word_counts_add(struct word_counts *words, const struct record *record);
double word_share(const struct word_tally *part, const struct word_tally *whole, bool by_time);
