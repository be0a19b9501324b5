/*
 * Puts stamped events in order of time, and pours them into a chunk writer whose tick is a
 * nanosecond. The kernel stamps an edge in the interrupt and queues it later, from a thread for
 * each line, so edges come out of order, and each chip has a queue of its own. The timeline holds
 * them until the driver says that nothing earlier can follow. While any lane is blind, the time is
 * a gap.
 */
#pragma once

#include "base/memory.h"
#include "dcu/stream/chunk_writer.h"

enum { TIMELINE_LANES = 16 };

struct event {
    uint64_t time_ns; /* by the machine's clock */
    enum {
        EVENT_RISE,
        EVENT_FALL,
        EVENT_BLIND, /* nothing is known of the lane from here on */
        EVENT_SIGHT, /* until here */
    } kind;
    uint32_t lane;
    /* Of an edge, the line's bit. Of blindness, the edges lost, or 0 if the device has gone. Of
     * sight, the lane's levels. */
    uint64_t value;
};

/* Zero it, and set `out`, which has begun. Each lane starts low, unless it has sight at time 0. */
struct timeline {
    struct chunk_writer *out;
    ARRAY(struct event) waiting;
    uint64_t levels[TIMELINE_LANES];
    uint32_t blind; /* a bit a lane */
    struct label reason;
    uint64_t told_late_ns;
};

void timeline_free(struct timeline *timeline);
void timeline_add(struct timeline *timeline, struct event event);
/* Pours the events up to `events_ns`, and declares the time up to `quiet_ns` to have no others. */
void timeline_release(struct timeline *timeline, uint64_t events_ns, uint64_t quiet_ns);
