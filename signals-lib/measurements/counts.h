/* What the kinds that are measured by counters share. It is in activity.c. */
#pragma once

#include "signals-lib/planner.h"

bool counts_emit(struct planner *planner, struct buffer *code);
void counts_rescale(struct record *record, struct ratio factor, uint64_t covered);
