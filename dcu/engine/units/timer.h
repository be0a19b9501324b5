/* The timer's state, for the files that find its durations: timer.c, requests.c and dwells.c. */
#pragma once

#include "dcu/engine/units/bus_times.h"
#include "dcu/engine/units/id_queues.h"

/* Requests less answers, for OVERLAPS. */
struct balance {
    bool checked, told;
    bool overlapped; /* it has stood at 2 or more since it was last 0 */
    uint64_t waiting;
};

/* An event of a simulation, whose changes say which job made each pulse. */
struct job_wire {
    uint32_t probe;
    bool high;
    uint32_t job; /* of its last rise; 0 if that was not seen */
};

/*
 * A timer that keeps only a total knows a duration by the tick at which it began, which is quicker.
 * A `detailed` one has a struct running for each.
 */
struct timer {
    struct unit unit;
    struct durations durations;
    enum isa_opcode mode;
    bool detailed, by_job;
    bool cut_is_due; /* a gap began at `now` */
    bool fresh;      /* the next row is the first, or the first after a gap */
    uint64_t now;    /* the end of the last span */

    uint64_t began;          /* of the only one that can run, or TICK_NEVER */
    struct running *running; /* the same, or NULL */
    uint64_t fell;           /* in a cycle of DUTIES */
    size_t width;            /* of the word of DWELLS or RETURNS, which has the first lines */

    uint64_t short_seen;  /* in this span, a bit for each length */
    uint32_t repeats[64]; /* of those, which are added at its end */

    ARRAY(uint64_t) queue; /* its live part starts at `head` */
    size_t head;
    struct id_queues ids;
    struct job_wire wires[2]; /* of requests and of answers */
    struct balance balance;
    struct bus_times bus;
};

/* QUEUE. */
bool requests_measure(struct timer *timer, const struct span *span, struct error *err);
void requests_note_jobs(struct unit *unit, const struct change *changes, size_t count);
/* In the plain queue; TICK_NEVER where there is none. */
uint64_t requests_oldest_from(const struct timer *timer, uint64_t tick);
/* OVERLAPS. */
void requests_check_overlaps(struct timer *timer, const struct span *span);

/* DWELLS and RETURNS. */
void dwells_measure(struct timer *timer, const struct span *span);
