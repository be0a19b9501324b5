/* Every node has a tick of its own, and the fleet's is a nanosecond. */
#pragma once

#include "isa/record.h"

/*
 * Turns the lengths in a record's results, in place, into nanoseconds, of which a tick has
 * `tick_ns`. The record's own times have been turned already; `covered` is what it had before.
 */
void rescale_results(struct record *record, struct ratio tick_ns, uint64_t covered);
/* Sorts the durations into other bins, as nearly as the fine histogram tells: within 0.4%. */
void rescale_bins(struct spectrum *spectrum, struct ratio bin_start, struct ratio bin);
