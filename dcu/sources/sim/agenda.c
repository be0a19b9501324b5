#include "dcu/sources/sim/agenda.h"

void agenda_free(struct agenda *agenda)
{
    free(agenda->heap.items);
}

static bool is_before(const struct agenda_entry *a, const struct agenda_entry *b)
{
    return a->tick != b->tick ? a->tick < b->tick : a->order < b->order;
}

void agenda_add(struct agenda *agenda, uint64_t tick, uint32_t who, uint32_t what)
{
    struct agenda_entry added = { tick, agenda->added++, who, what };
    size_t hole = agenda->heap.count++;
    struct agenda_entry *heap = ARRAY_RESERVE(agenda->heap, agenda->heap.count);

    for (; hole > 0 && is_before(&added, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = added;
}

struct agenda_entry agenda_take(struct agenda *agenda)
{
    struct agenda_entry *heap = agenda->heap.items;
    struct agenda_entry taken = heap[0];
    size_t last = --agenda->heap.count;
    size_t hole = 0;

    for (size_t child = 1; child < last; child = 2 * hole + 1) {
        child += child + 1 < last && is_before(&heap[child + 1], &heap[child]);
        if (!is_before(&heap[child], &heap[last]))
            break;
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = heap[last];
    return taken;
}
