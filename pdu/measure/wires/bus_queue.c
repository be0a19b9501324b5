#include "pdu/measure/wires/bus_queue.h"

/* Passes those that were done before `tick`, and gives one of the rest. Reading allocates nothing.
 */
static bool find_from(struct bus_queue *queue, uint64_t tick, size_t place, struct record *out)
{
    struct record_reader reader = { .input = { .next = queue->records.bytes + queue->passed,
                                               .left = queue->records.size - queue->passed } };

    while (record_next(&reader, out)) {
        if (out->end + out->transfer.delay < tick)
            queue->passed = queue->records.size - reader.input.left;
        else if (place-- == 0)
            return true;
    }
    return false;
}

void bus_queue_add(struct bus_queue *queue, const struct record *transfer, uint64_t since)
{
    struct record first;

    if (queue->records.size > 0)
        find_from(queue, since, 0, &first);
    if (queue->passed > queue->records.size / 2) {
        buffer_drop(&queue->records, queue->passed);
        queue->passed = 0;
    }
    record_encode(&queue->records, transfer);
}

bool bus_queue_find(struct bus_queue *queue, uint64_t tick, size_t place, struct record *out)
{
    return queue->records.size > 0 && find_from(queue, tick, place, out) &&
           out->end + out->transfer.delay == tick;
}
