/* Adds up a word map's counts, which come in parts as the DCU's counter array evicts them. */
#pragma once

#include "base/error.h"
#include "isa/word_tally.h"

/* All zeros is empty. */
struct totals {
    struct word_tally *places;
    size_t capacity, count;
    uint32_t *index; /* of twice the capacity: a place + 1, or 0 */
};

void totals_free(struct totals *totals);
bool totals_add(struct totals *totals, const struct word_tally *tallies, size_t count,
                struct error *err);
/* Puts `places` in rising order of value. Free it after that. */
void totals_sort(struct totals *totals);
