#include "dcu/stream/demand.h"

bool demand_has_any(const struct demand *demand, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (demand_has_lane(demand, first + i))
            return true;
    return false;
}

bool demand_has_lanes_of(const struct demand *demand, const struct demand *other)
{
    if (!demand->picky || !other->picky)
        return !demand->picky;
    for (size_t i = 0; i < other->lanes.capacity; i++)
        if (other->lanes.items[i] & ~(i < demand->lanes.capacity ? demand->lanes.items[i] : 0))
            return false;
    return true;
}

void demand_add_lane(struct demand *demand, uint32_t lane)
{
    ARRAY_RESERVE(demand->lanes, lane / 64 + 1);
    demand->lanes.items[lane / 64] |= UINT64_C(1) << lane % 64;
}

struct demand demand_copy(const struct demand *demand)
{
    struct demand copy = *demand;

    copy.lanes.items = memory_copy(demand->lanes.items, demand->lanes.capacity * sizeof(uint64_t));
    return copy;
}

void demand_free(struct demand *demand)
{
    free(demand->lanes.items);
}
