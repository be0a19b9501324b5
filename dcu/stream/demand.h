/*
 * What a file's reader needs of it, so that its driver can leave out the rest. A driver may always
 * give more. Where it leaves out the start, it makes that time a gap, and goes on from a tick at
 * which no wanted probe is unknown, so that no last known level is lost.
 */
#pragma once

#include "base/memory.h"

/* All zeros is everything. */
struct demand {
    uint64_t from;                   /* the first tick */
    uint32_t drawn_first, drawn_end; /* the panel's probes lie in these lanes; a hint, as is: */
    bool tallied;          /* plain probes are counted, so a chunk's tallies would be of use */
    bool picky;            /* it needs only these lanes: */
    ARRAY(uint64_t) lanes; /* a bit for each */
};

static inline bool demand_has_lane(const struct demand *demand, uint32_t lane)
{
    return !demand->picky ||
           (lane / 64 < demand->lanes.capacity && demand->lanes.items[lane / 64] >> lane % 64 & 1);
}

/* Whether it needs any of `count` lanes from `first` on. */
bool demand_has_any(const struct demand *demand, uint32_t first, uint32_t count);
bool demand_has_lanes_of(const struct demand *demand, const struct demand *other);
void demand_add_lane(struct demand *demand, uint32_t lane);
struct demand demand_copy(const struct demand *demand);
void demand_free(struct demand *demand);
