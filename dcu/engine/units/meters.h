/* The part of a counters unit that gathers readings, for those of its lines that are sensors. */
#pragma once

#include "base/memory.h"
#include "dcu/engine/units/unit.h"

/* A step of some line's formula that reads a lane. */
struct meter {
    uint32_t lane, place; /* in `means` */
};

/* All zeros is none. */
struct meters {
    ARRAY(struct count) means;   /* of the open interval, in the order of the lines and steps */
    ARRAY(struct meter) by_lane; /* sorted, unless lines have been added since */
    bool sorted;
};

void meters_free(struct meters *meters);
/* For each line that is a sensor, in their order. */
void meters_add(struct meters *meters, const struct formula *formula);
void meters_measure(struct meters *meters, const struct span *span);
/* Fills in the counts of the unit's sensors, and starts afresh. */
void meters_report(struct meters *meters, const struct unit *unit, struct count *counts);
