/* Wires, counters and events. They have no state but their slots, which their handles point into.
 */
#include "probe/region.h"

static struct pt_slot *make(enum pt_kind kind, const char *name)
{
    int error = pt_region_enter();
    struct pt_slot *slot = pt_region_slot(kind, NULL, name);

    pt_region_leave(error);
    return slot;
}

struct pt_wire *pt_wire(const char *name)
{
    return &make(PT_KIND_WIRE, name)->wire;
}

void pt_wire_set(struct pt_wire *wire, bool high)
{
    pt_raise((struct pt_slot *)wire, high, PT_SUMMARY);
}

struct pt_counter *pt_counter(const char *name)
{
    return &make(PT_KIND_COUNTER, name)->counter;
}

void pt_counter_add(struct pt_counter *counter, uint64_t count)
{
    if (PT_LEVEL_OF(counter) >= PT_SUMMARY)
        __atomic_fetch_add(&((struct pt_slot *)counter)->totals.count, count, __ATOMIC_RELAXED);
}

struct pt_events *pt_events(const char *name)
{
    return &make(PT_KIND_EVENTS, name)->events;
}

void pt_events_add(struct pt_events *events, uint64_t id)
{
    if (PT_LEVEL_OF(events) >= PT_SUMMARY)
        pt_log((struct pt_slot *)events, PT_NEWS_VALUE, id);
}
