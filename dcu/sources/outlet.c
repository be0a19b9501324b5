#include "dcu/sources/outlet.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>

#include "isa/opcodes.h"

/* A chunk should fit the second-level cache, yet hold enough rows for the vector kernels. */
enum { CHUNK_BYTES = 1 << 18, CHUNK_SAMPLES_STEP = 512, CHUNK_CHANGES = 1 << 14 };

void outlet_declare(struct outlet *out, const struct probe *probe)
{
    catalogue_add(out->catalogue, probe);
}

void outlet_begin(struct outlet *out, struct source_info info, size_t sample_size)
{
    info.kind = out->kind;
    out->sampled = info.sampled;
    out->sample_size = sample_size;
    catalogue_describe(out->catalogue, &info);
    eventfd_write(out->wake, 1);
}

static struct chunk open_chunk(const struct outlet *out)
{
    return (struct chunk){
        .start = out->start, .end = out->now, .lanes = out->lanes, .progress = out->progress
    };
}

void outlet_flush(struct outlet *out)
{
    struct chunk chunk = open_chunk(out);

    chunk.change_count = out->first ? (size_t)(out->next - out->first) : 0;
    chunk.gap = chunk.end > chunk.start ? out->gap : NULL;
    if (chunk.end > chunk.start || chunk.change_count > 0)
        ring_publish(out->ring, &chunk, chunk.change_count * sizeof(struct change));
    out->first = out->next = out->end = NULL;
    out->start = out->now;
}

void outlet_renew(struct outlet *out)
{
    size_t count = MIN(out->grain, CHUNK_CHANGES);

    outlet_flush(out);
    out->first = out->next = ring_room(out->ring, count * sizeof(struct change));
    out->end = out->first + count;
}

void outlet_note(struct outlet *out, const char *format, ...)
{
    struct error note;
    va_list args;

    va_start(args, format);
    vsnprintf(note.text, sizeof note.text, format, args);
    va_end(args);
    outlet_flush(out);

    struct chunk chunk = open_chunk(out);

    chunk.note = note.text;
    ring_publish(out->ring, &chunk, 0);
}

static size_t room_size(const struct outlet *out)
{
    size_t steps = MAX(CHUNK_BYTES / (CHUNK_SAMPLES_STEP * out->sample_size), 1);

    return MIN(out->grain, steps * CHUNK_SAMPLES_STEP) * out->sample_size;
}

uint8_t *outlet_room(struct outlet *out, size_t *size)
{
    out->room = ring_room(out->ring, room_size(out));
    *size = room_size(out) - out->partial;
    return out->room + out->partial;
}

void outlet_fill(struct outlet *out, size_t size)
{
    uint8_t rest[ISA_RAW_PROBES / 8];
    size_t count = (out->partial + size) / out->sample_size;

    out->partial = (out->partial + size) % out->sample_size;
    if (count == 0)
        return;
    out->now += count;

    struct chunk chunk = open_chunk(out);

    chunk.sample_size = out->sample_size;
    memcpy(rest, out->room + count * out->sample_size, out->partial);
    ring_publish(out->ring, &chunk, count * out->sample_size);
    memcpy(ring_room(out->ring, room_size(out)), rest, out->partial);
    out->start = out->now;
}

void outlet_gap(struct outlet *out, const char *reason)
{
    if (reason == out->gap)
        return;
    outlet_flush(out);
    out->gap = reason;
}

bool outlet_wait(struct outlet *out, int fd)
{
    struct pollfd watch[] = { { .fd = fd, .events = POLLIN },
                              { .fd = out->stop, .events = POLLIN } };

    for (int timeout = 0; poll(watch, COUNT_OF(watch), timeout) <= 0; timeout = -1)
        outlet_flush(out);
    return !outlet_is_stopped(out);
}

void outlet_end(struct outlet *out, const struct error *failure)
{
    outlet_flush(out);
    if (failure) {
        catalogue_fail(out->catalogue, failure);
        eventfd_write(out->wake, 1);
    } else if (out->partial > 0) {
        outlet_note(out, "the input is cut short: its last %zu bytes are not a whole sample of %zu",
                    out->partial, out->sample_size);
    } else if (!out->sampled && !out->gap) {
        struct chunk chunk = open_chunk(out);

        chunk.closing = true;
        ring_publish(out->ring, &chunk, 0);
    }
    ring_end(out->ring, failure);
}

void outlet_stop(struct outlet *out)
{
    atomic_store(&out->stopped, true);
    eventfd_write(out->stop, 1);
    ring_stop(out->ring);
}
