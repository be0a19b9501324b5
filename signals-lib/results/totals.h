/* Adds up a word map's counts, which come in parts as the DCU's counter array evicts them. */
#pragma once

#include "base/error.h"
#include "isa/spectrum.h"

/* All zeros is empty. */
struct totals {
    struct tally *places;
    size_t capacity, count;
};

void totals_free(struct totals *totals);
bool totals_add(struct totals *totals, const struct tally *tallies, size_t count,
                struct error *err);
/* Leaves the totals at the start of `places`, in rising order of value. Free it after that. */
void totals_sort(struct totals *totals);
