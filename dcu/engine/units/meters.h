/* The part of a counters unit that gathers numbers, for those of its lines that are sensors. */
#pragma once

#include "base/memory.h"
#include "dcu/engine/units/numbers.h"

/* A step of some line's formula that gathers. */
struct meter {
    const struct formula_step *step;
    size_t place; /* in `counts` */
    struct period period;
};

/* All zeros, but for the tick, is none. */
struct meters {
    struct ratio tick;
    ARRAY(struct count) counts;   /* of the open interval, in the order of the lines and steps */
    ARRAY(struct meter) by_lane;  /* those of readings: sorted, unless some have been added since */
    ARRAY(struct meter) of_wires; /* the others */
    bool sorted;
};

void meters_free(struct meters *meters);
/* For each line that is a sensor, in their order. */
void meters_add(struct meters *meters, const struct formula *formula);
/* The next row is the first, or the first after a gap. */
void meters_restart(struct meters *meters);
void meters_measure(struct meters *meters, const struct span *span, const struct kernels *kernels);
/* Fills in the counts of the unit's sensors, and starts afresh. */
void meters_report(struct meters *meters, const struct unit *unit, struct count *counts);
