/*
 * A hash table, whose chains link the newest request of each id by `next_id`. Each queue is a ring
 * by `next`, in which the oldest follows the newest. So a long queue slows no other id down.
 */
#include "dcu/engine/units/id_queues.h"

enum { CHAIN_BITS = 15 };

static struct running **find_newest(const struct id_queues *queues, uint64_t id)
{
    struct running **link = &queues->chains[id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CHAIN_BITS)];

    while (*link && (*link)->id.bits != id)
        link = &(*link)->next_id;
    return link;
}

void id_queues_add(struct id_queues *queues, struct running *request)
{
    if (!queues->chains)
        queues->chains = memory_new(1 << CHAIN_BITS, sizeof(struct running *));

    struct running **link = find_newest(queues, request->id.bits);
    struct running *newest = *link;

    request->next = newest ? newest->next : request;
    request->next_id = newest ? newest->next_id : NULL;
    if (newest)
        newest->next = request;
    *link = request;
}

struct running *id_queues_take(struct id_queues *queues, uint64_t id)
{
    struct running **link = queues->chains ? find_newest(queues, id) : NULL;

    if (!link || !*link)
        return NULL;

    struct running *oldest = (*link)->next;

    if (oldest == *link)
        *link = oldest->next_id;
    else
        (*link)->next = oldest->next;
    return oldest;
}

void id_queues_clear(struct id_queues *queues)
{
    free(queues->chains);
    queues->chains = NULL;
}
