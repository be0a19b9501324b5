#include "dcu/sources/soft/event_queue.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char overflow[] = "a program's log overflowed; lower the level of its busiest probes";

static const char absence[] = "the DCU was stopped, and programs may have come and gone unseen";

void event_queue_free(struct event_queue *queue)
{
    words_free(&queue->notes);
    free(queue->waiting.items);
}

void event_queue_add(struct event_queue *queue, struct soft_event event)
{
    size_t count = queue->waiting.count++;

    if (count == queue->waiting.capacity)
        ARRAY_RESERVE(queue->waiting, count + 1);

    struct soft_event *all = queue->waiting.items;

    queue->sorted = count == 0 || (queue->sorted && all[count - 1].time_ns <= event.time_ns);
    all[count] = event;
}

void event_queue_read(struct event_queue *queue, uint64_t time_ns, uint32_t lane, double value,
                      uint64_t weight)
{
    event_queue_add(queue, (struct soft_event){ .time_ns = time_ns,
                                                .value = real_to_bits(value),
                                                .lane = lane,
                                                .weight = (uint32_t)MIN(weight, UINT32_MAX),
                                                .kind = SOFT_READING });
}

void event_queue_note(struct event_queue *queue, const char *format, ...)
{
    struct error note;
    va_list args;

    va_start(args, format);
    vsnprintf(note.text, sizeof note.text, format, args);
    va_end(args);
    words_add(&queue->notes, note.text);
}

static void merge(const struct soft_event *from, size_t middle, size_t count, struct soft_event *to)
{
    for (size_t left = 0, right = middle, i = 0; i < count; i++)
        to[i] = right == count || (left < middle && from[left].time_ns <= from[right].time_ns)
                    ? from[left++]
                    : from[right++];
}

static size_t run_length(const struct soft_event *items, size_t count)
{
    size_t length = MIN(count, 1);

    while (length < count && items[length - 1].time_ns <= items[length].time_ns)
        length++;
    return length;
}

/* The logs are long runs that are in order already, so merging those beats a general sort. */
static void sort(struct event_queue *queue)
{
    struct soft_event *all = queue->waiting.items;
    size_t count = queue->waiting.count;
    struct soft_event *spare = memory_aligned(count * sizeof *spare);

    while (run_length(all, count) < count) {
        for (size_t at = 0; at < count;) {
            size_t first = run_length(all + at, count - at);
            size_t both = first + run_length(all + at + first, count - at - first);

            merge(all + at, first, both, spare + at);
            at += both;
        }
        memcpy(all, spare, count * sizeof *all);
    }
    free(spare);
}

/* Moves on to `tick`, unless it is there, and ends a gap on the way. */
static void move_to(struct event_queue *queue, uint64_t tick)
{
    struct chunk_writer *out = queue->out;

    if (queue->lost_until != 0 && tick >= queue->lost_until) {
        out->now = MAX(out->now, queue->lost_until);
        chunk_writer_gap(out, NULL);
        queue->lost_until = 0;
    }
    out->now = MAX(out->now, tick);
}

static void pour(struct event_queue *queue, const struct soft_event *event)
{
    struct chunk_writer *out = queue->out;
    uint64_t tick = event->time_ns - MIN(event->time_ns, out->origin_ns);
    bool shares_tick = event->kind == SOFT_STATE || event->kind == SOFT_READING;

    move_to(queue, shares_tick ? tick : MAX(tick, out->now + 1));
    switch (event->kind) {
    case SOFT_LOSS:
    case SOFT_ABSENCE:
        chunk_writer_gap(out, event->kind == SOFT_LOSS ? overflow : absence);
        queue->lost_until = MAX(MAX(queue->lost_until, out->now + 1),
                                event->value - MIN(event->value, out->origin_ns));
        break;
    case SOFT_EVENT:
        chunk_writer_set(out, event->lane + 1, event->value);
        /* fall through */
    case SOFT_PULSE:
        chunk_writer_set(out, event->lane, 1);
        out->now++;
        chunk_writer_set(out, event->lane, 0);
        break;
    default:
        chunk_writer_change(out, event->lane, event->value, event->weight);
    }
}

void event_queue_release(struct event_queue *queue, uint64_t known_ns)
{
    struct chunk_writer *out = queue->out;
    size_t done = 0;

    if (!queue->sorted && queue->waiting.count > 1)
        sort(queue);
    queue->sorted = true;

    struct soft_event *all = queue->waiting.items;

    for (; done < queue->waiting.count && all[done].time_ns < known_ns; done++)
        pour(queue, &all[done]);
    if (done > 0) {
        queue->waiting.count -= done;
        memmove(all, all + done, queue->waiting.count * sizeof *all);
    }
    /* A change shows only once some time has followed it. */
    move_to(queue, MAX(known_ns - MIN(known_ns, out->origin_ns), out->now + (done > 0)));
    chunk_writer_flush(out);
    for (size_t i = 0; i < queue->notes.count; i++)
        chunk_writer_note(out, "%s", queue->notes.items[i]);
    words_free(&queue->notes);
}
