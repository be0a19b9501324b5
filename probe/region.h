/* Inside the library: the program's region, its slots, and the log of what happens to them. */
#pragma once

#include "probe/layout.h"

/* It never moves, whether it is published or private. NULL only if there is no memory at all. */
extern struct pt_region *pt_own_region;

/*
 * These two stand around whatever makes or changes the list of probes. The first makes the region,
 * and returns errno for the second to put back.
 */
int pt_region_enter(void);
void pt_region_leave(int error);

/* Between them: the slot of that kind called GROUP.NAME, or NAME. Beyond the limit, a spare one. */
struct pt_slot *pt_region_slot(enum pt_kind kind, const char *group, const char *name);
/* PT_SLOTS for the spare one, which is always off. */
size_t pt_region_index(const struct pt_slot *slot);
/* `restart` is called in a child that publishes its probes, where no other thread has survived. */
void pt_region_on_fork(void (*restart)(void));

/* A wire's level and a gauge's value are read after the entry is taken, so the last one is true. */
static inline void pt_log(const struct pt_slot *slot, enum pt_news news, uint64_t value)
{
    struct pt_region *region = pt_own_region;
    uint64_t number = PT_ADD(region->head, 1);
    struct pt_entry *entry = &region->entries[number % PT_ENTRIES];

    if (news == PT_NEWS_HIGH)
        value = PT_LOAD(slot->wire.high);
    else if (slot->kind == PT_KIND_GAUGE)
        value = PT_LOAD(slot->totals.count);
    PT_STORE(entry->value, value);
    PT_STORE(entry->time_ns, pt_read_clock(CLOCK_MONOTONIC));
    PT_STORE(entry->stamp, pt_stamp(number, (uint64_t)(slot - region->slots), news));
}

/* Sets the slot's `high`, and logs the edge from that level on. */
static inline void pt_raise(struct pt_slot *slot, bool high, enum pt_level from)
{
    if (PT_LOAD(slot->wire.high) == high)
        return;
    PT_STORE(slot->wire.high, high);
    if (PT_LEVEL_OF(&slot->wire) >= from)
        pt_log(slot, PT_NEWS_HIGH, 0);
}
