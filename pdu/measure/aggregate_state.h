/* What the two halves of an aggregate share. */
#pragma once

#include "pdu/measure/selection.h"
#include "signals-lib/results/sum.h"

struct aggregate {
    struct origin *origin;
    struct measurement *measurement;
    struct selection selection;
    const struct plan *mirrored;
    bool by_clock;

    uint64_t from;        /* nothing earlier counts */
    uint64_t zero, steps; /* the open interval ends that many after this tick */
    uint64_t start, end;  /* of what it has so far; of the last one's, unless it is `open` */
    uint64_t closed;      /* the end of the last one */
    struct time_range
        span; /* under its own clock, where those count cycles: in the source's ticks */
    bool open;
    struct sum sum;
    ARRAY(struct count) counts;
    ARRAY(struct presence) presences;

    uint64_t taken;
    const struct plan *last; /* that a state was taken from */
    bool told_of_inexact;
    uint64_t late;              /* records that came after their interval had closed */
    struct time_range passed;   /* of records that do not fit, since the last one that was taken */
    struct time_range left_out; /* the same, for good */
};

static inline struct plan *plan_of(const struct aggregate *aggregate)
{
    return aggregate->measurement->plan;
}

/* In the source's ticks. */
static inline uint64_t end_of(const struct aggregate *aggregate)
{
    return plan_is_clocked(plan_of(aggregate)) ? aggregate->span.end : aggregate->end;
}

void aggregate_hand_on(struct aggregate *aggregate, const struct plan *plan, struct record *record);
/* Notes the time for which there are results of the right kind, but none that can be taken. */
void aggregate_note_left_out(struct aggregate *aggregate, const struct record *record, bool taken);

/* In aggregate_single.c. */
void aggregate_take_state(struct aggregate *aggregate, const struct pick *pick,
                          const struct record *record);
void aggregate_take_listed(struct aggregate *aggregate, const struct pick *pick,
                           struct record record);
