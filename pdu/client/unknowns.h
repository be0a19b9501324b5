/* Measures how long the connected probes were neither 0 nor 1, for one note at the end. */
#pragma once

#include "pdu/client/feed.h"

/* All zeros is one that has nothing to measure. */
struct unknowns {
    uint16_t unit;
    pin_list pins; /* one for each of the unit's lines */
};

/* Sets the unit up, unless no connected probe can be unknown. The caller starts it. */
bool unknowns_set_up(struct unknowns *unknowns, struct feed *feed, uint16_t unit);
/* True if the record was the unit's. Any note goes to the feed's listener. */
bool unknowns_take(const struct unknowns *unknowns, const struct feed *feed,
                   const struct record *record);
void unknowns_free(struct unknowns *unknowns);
