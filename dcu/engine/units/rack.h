/* A channel's measuring units, by number, and their intervals. */
#pragma once

#include "dcu/engine/units/unit.h"

/* Zero it, and set the first two fields. */
struct rack {
    const struct kernels *kernels;
    struct buffer *outbox;
    enum part
        broken; /* for the self-test: new units of this part have their last input stuck low */
    struct unit *units[ISA_UNITS];
    struct unit *running[ISA_UNITS]; /* in order of number, as their records are */
    size_t running_count;
    uint64_t next_end;  /* of any running unit's interval */
    uint64_t intervals; /* that have ended so far */
};

/* Carries out an instruction from COUNTERS to FREE, but for SAMPLE, at the tick `cursor`. */
bool rack_execute(struct rack *rack, struct panel *panel, const struct timebase *base,
                  const struct instruction *in, uint64_t cursor, struct error *err);
/* NULL, and *err says so, where there is no such unit. */
struct unit *rack_unit(const struct rack *rack, uint64_t number, struct error *err);
void rack_clear(struct rack *rack, struct panel *panel);

/* The tick at which the next interval ends. No span may pass it. */
uint64_t rack_next_end(const struct rack *rack);
bool rack_measure(struct rack *rack, const struct span *span, struct error *err);
/* Reports the intervals that end at `cursor`. */
void rack_end_intervals(struct rack *rack, uint64_t cursor);
void rack_restart(struct rack *rack);
/* Reports every interval that is open, however short, and stops its unit. */
void rack_stop(struct rack *rack, uint64_t cursor);
