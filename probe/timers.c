/* Interval timers. What a timing costs between its two readings of the clock is taken off each. */
#include "probe/region.h"

enum { TRIALS = 101 };

static uint64_t read_clock(const struct pt_slot *slot)
{
    return pt_read_clock(slot->cpu_clock ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
}

/* Neither is inlined, so that calibrating pays for the same calls as a program does. */
__attribute__((noinline)) uint64_t pt_timer_start(struct pt_timer *timer)
{
    return PT_LEVEL_OF(timer) != PT_OFF ? read_clock((struct pt_slot *)timer) : 0;
}

__attribute__((noinline)) static uint64_t time_since(const struct pt_slot *slot, uint64_t started)
{
    uint64_t now = read_clock(slot);

    return now > started ? now - started : 0;
}

/* The median of some timings of nothing: an interrupt in one of them would spoil a mean. */
static uint64_t calibrate(enum pt_clock clock)
{
    struct pt_slot trial = { .timer = { PT_SUMMARY }, .cpu_clock = clock == PT_CPU };
    uint64_t sorted[TRIALS];

    for (size_t i = 0; i < TRIALS; i++) {
        uint64_t taken = time_since(&trial, pt_timer_start(&trial.timer));
        size_t place = i;

        for (; place > 0 && sorted[place - 1] > taken; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = taken;
    }
    return sorted[TRIALS / 2];
}

struct pt_timer *pt_timer(const char *name, enum pt_clock clock)
{
    int error = pt_region_enter();
    struct pt_slot *slot = pt_region_slot(PT_KIND_TIMER, NULL, name);

    if (pt_region_index(slot) < PT_SLOTS && PT_LOAD(slot->owners) == 0) {
        slot->cpu_clock = clock == PT_CPU;
        slot->overhead_ns = calibrate(clock);
        PT_STORE(slot->owners, 1);
    }
    pt_region_leave(error);
    return &slot->timer;
}

void pt_timer_limit(struct pt_timer *timer, uint64_t nanoseconds)
{
    struct pt_slot *slot = (struct pt_slot *)timer;

    PT_STORE(slot->limit_ns, nanoseconds);
    PT_STORE(slot->limited, true);
}

void pt_timer_add(struct pt_timer *timer, uint64_t nanoseconds)
{
    struct pt_slot *slot = (struct pt_slot *)timer;
    unsigned level = PT_LEVEL_OF(timer);

    if (level >= PT_THRESHOLD && PT_LOAD(slot->limited) && nanoseconds > PT_LOAD(slot->limit_ns))
        pt_log(slot, PT_NEWS_OVER, nanoseconds);
    if (level >= PT_SUMMARY) {
        PT_ADD(slot->totals.begun, 1);
        PT_ADD(slot->totals.count, 1);
        PT_ADD(slot->totals.sum, nanoseconds);
        PT_ADD(slot->totals.done, 1);
    }
    if (level >= PT_HISTOGRAM)
        pt_log(slot, PT_NEWS_VALUE, nanoseconds);
}

void pt_timer_stop(struct pt_timer *timer, uint64_t started)
{
    const struct pt_slot *slot = (struct pt_slot *)timer;

    if (started == 0)
        return;

    uint64_t taken = time_since(slot, started);

    pt_timer_add(timer, taken > slot->overhead_ns ? taken - slot->overhead_ns : 0);
}
