/* Plays a source against the clock, by telling how far its cursor may go by now. */
#pragma once

#include "base/clock.h"
#include "base/timebase.h"

struct pace {
    double ticks_per_ns; /* 0: flat out */
    uint64_t since_ns, since_tick;
};

/* A number, or "max", which gives 0. NULL gives 1. */
bool pace_parse_speed(const char *text, double *out, struct error *err);

/* From `tick` on, `speed` seconds of the source take one second. A cycle counts as a microsecond.
 */
static inline struct pace pace_from(const struct timebase *base, uint64_t tick, double speed)
{
    double tick_ns = base->cycles ? 1000 : timebase_length(base, 1) * 1e9;

    return (struct pace){ speed / tick_ns, clock_now_ns(), tick };
}

static inline uint64_t pace_horizon(const struct pace *pace)
{
    double ticks = (double)(clock_now_ns() - pace->since_ns) * pace->ticks_per_ns;

    return pace->ticks_per_ns > 0 && ticks < 0x1p63
               ? add_saturating(pace->since_tick, (uint64_t)ticks)
               : TICK_NEVER;
}
