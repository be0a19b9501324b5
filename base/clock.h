/* The machine's own time, for deadlines and pacing. Measurements never use it. */
#pragma once

#include <time.h>

#include "base/base.h"

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

static inline uint64_t clock_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

/* Since 1970. */
static inline uint64_t clock_wall_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

/* The time-out for a poll() that should end at `deadline_ns`; UINT64_MAX is never. */
static inline int clock_timeout_ms(uint64_t deadline_ns)
{
    uint64_t now = clock_now_ns();

    if (deadline_ns == UINT64_MAX)
        return -1;
    return deadline_ns <= now ? 0 : (int)MIN((deadline_ns - now - 1) / NS_PER_MS + 1, 60000);
}
