/* `pdu decode --timing` as a gate for each bus: a timing that fails makes the run fail. */
#pragma once

#include "pdu/measure/evidence/collector.h"
#include "pdu/measure/gates/gates.h"
#include "pdu/measure/origin.h"

/* All zeros has seen nothing. */
struct timing_gates {
    ARRAY(struct timed_bus) buses;
};

/* Takes any result, and passes over those that have no timings. */
void timing_gates_take(struct timing_gates *timing, const struct plan *plan,
                       const struct record *record, struct collector *collector);
/* Adds the gates, judged on the whole run, and frees all. `gates` may be NULL. */
void timing_gates_conclude(struct timing_gates *timing, const struct origin *origin,
                           struct gates *gates);
