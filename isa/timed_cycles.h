/* When a few cycles of a display's own clock were: those of its worst durations. */
#pragma once

#include "base/timebase.h"

enum { TIMED_CYCLES_MAX = 8 };

/* All zeros has none. */
struct timed_cycles {
    size_t count;
    struct {
        uint64_t cycle, tick; /* the source's, at its rise */
    } items[TIMED_CYCLES_MAX];
};

static inline void timed_cycles_add(struct timed_cycles *timed, uint64_t cycle, uint64_t tick)
{
    if (timed->count == TIMED_CYCLES_MAX)
        return;
    timed->items[timed->count].cycle = cycle;
    timed->items[timed->count++].tick = tick;
}

/* TICK_NEVER if it is not among them. */
static inline uint64_t timed_cycles_find(const struct timed_cycles *timed, uint64_t cycle)
{
    for (size_t i = 0; i < timed->count; i++)
        if (timed->items[i].cycle == cycle)
            return timed->items[i].tick;
    return TICK_NEVER;
}
