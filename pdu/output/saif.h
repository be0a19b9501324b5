/* The switching activity of a whole run as SAIF 2.0, which power tools read. */
#pragma once

#include <stdio.h>

#include "signals-lib/plan.h"

/* All zeros is empty. */
struct saif {
    ARRAY(struct count) counts; /* one for each column of a plan of toggles */
    uint64_t covered;
};

/* Fails where ticks are no lengths of time. */
bool saif_check(const struct timebase *base, struct error *err);
void saif_add(struct saif *saif, const struct record *record);
void saif_write(const struct saif *saif, const struct plan *plan, const struct timebase *base,
                FILE *out);
void saif_free(struct saif *saif);
