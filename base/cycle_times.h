/*
 * When the cycles of an external clock were, on the source's own axis. It knows some cycles, and
 * those between two of them are evenly spaced. Past a limit it forgets the oldest.
 */
#pragma once

#include "base/timebase.h"

struct cycle_times;

/* `source` is that of the ticks. Release it, and each share of it, with cycle_times_free(). */
struct cycle_times *cycle_times_new(const struct timebase *source);
/* These two take NULL too. */
struct cycle_times *cycle_times_share(struct cycle_times *times);
void cycle_times_free(struct cycle_times *times);

/* Passes over a cycle that is not later than the last. */
void cycle_times_add(struct cycle_times *times, uint64_t cycle, uint64_t tick);
const struct timebase *cycle_times_source(const struct cycle_times *times);
/* The tick from which the values that a cycle reads stand: that of the cycle before, or 0. Where
 * that is not known, the nearest that is. */
uint64_t cycle_times_start(const struct cycle_times *times, uint64_t cycle);
/* "125 ns"; empty where that is not known, or `times` is NULL. */
struct label cycle_times_label(const struct cycle_times *times, uint64_t cycle);
/* As timebase_moment(), with that beside it: "cycle 12 (125 ns)". */
struct label cycle_times_moment(const struct cycle_times *times, const struct timebase *base,
                                uint64_t tick);
