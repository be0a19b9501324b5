/* One bus's transfers, from when the DCU has seen them ahead until a program's `now` is there. */
#pragma once

#include "isa/record.h"

/* All zeros is empty. */
struct bus_queue {
    uint16_t node;
    struct buffer records;
    size_t passed; /* bytes of those */
};

/* Those that were done before `since` are no longer wanted. */
void bus_queue_add(struct bus_queue *queue, const struct record *transfer, uint64_t since);
/* Of the transfers that are done at `tick`, the one at that place. It holds until the next is
 * added. */
bool bus_queue_find(struct bus_queue *queue, uint64_t tick, size_t place, struct record *out);
