#include "dcu/stream/pacer.h"

#include <string.h>

#include "base/memory.h"

/* Cuts the time before `end` off `rest`, and publishes it. */
static void publish_slice(struct ring *ring, struct chunk *rest, uint64_t end)
{
    struct chunk slice = *rest;
    size_t count = end == rest->end ? rest->change_count : 0;

    while (count < rest->change_count && rest->changes[count].tick < end)
        count++;

    size_t size =
        rest->sample_size ? (end - rest->start) * rest->sample_size : count * sizeof(struct change);

    slice.end = end;
    slice.change_count = count;
    memcpy(ring_room(ring, size), rest->sample_size ? (const void *)rest->samples : rest->changes,
           size);
    ring_publish(ring, &slice, size);
    rest->start = end;
    rest->samples += size;
    rest->changes += count;
    rest->change_count -= count;
}

void pacer_publish(struct chunk_writer *out, const struct chunk *chunk, size_t used)
{
    void *data = memory_copy(ring_room(out->ring, used), used);
    struct chunk rest = *chunk;

    rest.samples = data;
    rest.changes = data;
    do {
        uint64_t end = MIN(chunk_writer_tick_at(out, clock_now_ns()), rest.end);

        if (end > rest.start)
            publish_slice(out->ring, &rest, end);
    } while (rest.start < rest.end &&
             chunk_writer_sleep(out, clock_now_ns() + CHUNK_WRITER_FLUSH_NS));
    free(data);
}
