#include "pdu/measure/wires/bus_queue.h"

/* Passes those that were done before `tick`, and gives the next. Reading one allocates nothing. */
static bool first_from(struct bus_queue *queue, uint64_t tick, struct record *out)
{
    struct record_reader reader = { .input = { .next = queue->records.bytes + queue->passed,
                                               .left = queue->records.size - queue->passed } };

    for (; record_next(&reader, out); queue->passed = queue->records.size - reader.input.left)
        if (out->end + out->transfer.delay >= tick)
            return true;
    return false;
}

void bus_queue_add(struct bus_queue *queue, const struct record *transfer, uint64_t since)
{
    struct record first;

    if (queue->records.size > 0)
        first_from(queue, since, &first);
    if (queue->passed > queue->records.size / 2) {
        buffer_drop(&queue->records, queue->passed);
        queue->passed = 0;
    }
    record_encode(&queue->records, transfer);
}

bool bus_queue_find(struct bus_queue *queue, uint64_t tick, struct record *out)
{
    return queue->records.size > 0 && first_from(queue, tick, out) &&
           out->end + out->transfer.delay == tick;
}
