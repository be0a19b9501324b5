/*
 * Tells when the cycles of an external clock were, in few `cycle` records: it leaves out each cycle
 * that lies on the straight line between two that it sends. A steady clock takes one a chunk.
 * For a clock with no pace at all they would cost more than measuring does, so it gives up on that.
 */
#pragma once

#include "base/buffer.h"

struct cadence_point {
    uint64_t cycle, tick;
};

/* All zeros, but for the outbox, is how it starts. */
struct cadence {
    struct buffer *outbox; /* NULL once it has given up */
    uint64_t changes;      /* of pace */
    struct cadence_point sent, last;
    double least, most; /* the periods from `sent` on that suit all cycles since */
};

/* Takes each cycle from 0, while it has an outbox. The line may pass `tolerance` ticks beside it.
 */
void cadence_add(struct cadence *cadence, uint64_t cycle, uint64_t tick, double tolerance);
/* Sends the last cycle, so that all up to it are known. */
void cadence_flush(struct cadence *cadence);
