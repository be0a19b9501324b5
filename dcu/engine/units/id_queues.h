/* Running durations that wait for their answers: a queue for each id. It owns none of them. */
#pragma once

#include "dcu/engine/units/durations.h"

/* All zeros is empty. */
struct id_queues {
    struct running **chains;
};

void id_queues_add(struct id_queues *queues, struct running *request);
/* Takes out the oldest with that id. NULL if there is none. */
struct running *id_queues_take(struct id_queues *queues, uint64_t id);
/* Releases the memory, and leaves it empty. */
void id_queues_clear(struct id_queues *queues);
