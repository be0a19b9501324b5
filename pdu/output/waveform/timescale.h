/* The unit of time in a VCD, an FST or a SAIF file. Scale N is a 10^N-th of a second. */
#pragma once

#include "base/timebase.h"

/* The coarsest scale that is exact, or else one with at least `units` to a tick. */
unsigned timescale_choose(const struct timebase *base, uint64_t units);
uint64_t timescale_per_second(unsigned scale);
/* Such as "100 ns". */
struct label timescale_label(unsigned scale);
