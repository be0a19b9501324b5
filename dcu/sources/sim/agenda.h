/* What is due, and when: a binary heap. Entries of one tick come out in the order they went in. */
#pragma once

#include "base/memory.h"

struct agenda_entry {
    uint64_t tick, order;
    uint32_t who, what; /* the owner's to define */
};

/* All zeros is an empty one. */
struct agenda {
    ARRAY(struct agenda_entry) heap;
    uint64_t added;
};

void agenda_free(struct agenda *agenda);
void agenda_add(struct agenda *agenda, uint64_t tick, uint32_t who, uint32_t what);
/* Removes the earliest entry, of which there must be one. */
struct agenda_entry agenda_take(struct agenda *agenda);

static inline uint64_t agenda_next_tick(const struct agenda *agenda)
{
    return agenda->heap.count ? agenda->heap.items[0].tick : TICK_NEVER;
}
