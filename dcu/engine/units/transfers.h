/* The unit that counts, sends and measures the transfers of some buses. */
#pragma once

#include "dcu/engine/units/unit.h"

/* For a TRANSFERS whose nodes are defined. On failure: NULL, and *err says why. */
struct unit *transfers_new(const struct panel *panel, const struct instruction *in,
                           struct error *err);
/* Has all such units among `units` take the span's transfers, in order of time. If it
 * is `ahead` of the cursor, only those do that may look there. */
void transfers_scan(struct unit *const *units, size_t count, const struct span *span, bool ahead);

/* The bus at a node. NULL, and *err says so, where that is no bus. */
struct bus *transfers_find_bus(const struct panel *panel, uint64_t node, struct error *err);
/* The tick after the last that a span holds. That of a closing row has no length, but holds one. */
static inline uint64_t span_last_end(const struct span *span)
{
    return span->to + (span->block->start == span->block->end);
}
