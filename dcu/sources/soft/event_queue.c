#include "dcu/sources/soft/event_queue.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char overflow[] = "a program's log overflowed; lower the level of its busiest probes";

static const char absence[] = "the DCU was stopped, and programs may have come and gone unseen";

void diary_free(struct diary *diary)
{
    for (size_t i = 0; i < diary->notes.count; i++)
        free(diary->notes.items[i]);
    free(diary->notes.items);
    free(diary->waiting.items);
}

void diary_add(struct diary *diary, struct happening happening)
{
    size_t count = diary->waiting.count++;

    if (count == diary->waiting.capacity)
        ARRAY_RESERVE(diary->waiting, count + 1);

    struct happening *all = diary->waiting.items;

    diary->sorted = count == 0 || (diary->sorted && all[count - 1].time_ns <= happening.time_ns);
    all[count] = happening;
}

void diary_read(struct diary *diary, uint64_t time_ns, uint32_t lane, double value, uint64_t weight)
{
    diary_add(diary, (struct happening){ .time_ns = time_ns,
                                         .value = real_to_bits(value),
                                         .lane = lane,
                                         .weight = (uint32_t)MIN(weight, UINT32_MAX),
                                         .kind = HAPPENING_READING });
}

void diary_note(struct diary *diary, const char *format, ...)
{
    struct error note;
    va_list args;

    va_start(args, format);
    vsnprintf(note.text, sizeof note.text, format, args);
    va_end(args);
    ARRAY_PUSH(diary->notes, memory_text(note.text));
}

static void merge(const struct happening *from, size_t middle, size_t count, struct happening *to)
{
    for (size_t left = 0, right = middle, i = 0; i < count; i++)
        to[i] = right == count || (left < middle && from[left].time_ns <= from[right].time_ns)
                    ? from[left++]
                    : from[right++];
}

static size_t run_length(const struct happening *items, size_t count)
{
    size_t length = MIN(count, 1);

    while (length < count && items[length - 1].time_ns <= items[length].time_ns)
        length++;
    return length;
}

/* The logs are long runs that are in order already, so merging those beats a general sort. */
static void sort(struct diary *diary)
{
    struct happening *all = diary->waiting.items;
    size_t count = diary->waiting.count;
    struct happening *spare = memory_aligned(count * sizeof *spare);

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
static void move_to(struct diary *diary, uint64_t tick)
{
    struct outlet *out = diary->out;

    if (diary->lost_until != 0 && tick >= diary->lost_until) {
        out->now = MAX(out->now, diary->lost_until);
        outlet_gap(out, NULL);
        diary->lost_until = 0;
    }
    out->now = MAX(out->now, tick);
}

static void pour(struct diary *diary, const struct happening *happening)
{
    struct outlet *out = diary->out;
    uint64_t tick = happening->time_ns - MIN(happening->time_ns, out->origin_ns);
    bool shares_tick = happening->kind == HAPPENING_STATE || happening->kind == HAPPENING_READING;

    move_to(diary, shares_tick ? tick : MAX(tick, out->now + 1));
    switch (happening->kind) {
    case HAPPENING_LOSS:
    case HAPPENING_ABSENCE:
        outlet_gap(out, happening->kind == HAPPENING_LOSS ? overflow : absence);
        diary->lost_until = MAX(MAX(diary->lost_until, out->now + 1),
                                happening->value - MIN(happening->value, out->origin_ns));
        break;
    case HAPPENING_EVENT:
        outlet_set(out, happening->lane + 1, happening->value);
        /* fall through */
    case HAPPENING_PULSE:
        outlet_set(out, happening->lane, 1);
        out->now++;
        outlet_set(out, happening->lane, 0);
        break;
    default:
        outlet_change(out, happening->lane, happening->value, happening->weight);
    }
}

void diary_release(struct diary *diary, uint64_t known_ns)
{
    struct outlet *out = diary->out;
    size_t done = 0;

    if (!diary->sorted && diary->waiting.count > 1)
        sort(diary);
    diary->sorted = true;

    struct happening *all = diary->waiting.items;

    for (; done < diary->waiting.count && all[done].time_ns < known_ns; done++)
        pour(diary, &all[done]);
    if (done > 0) {
        diary->waiting.count -= done;
        memmove(all, all + done, diary->waiting.count * sizeof *all);
    }
    /* A change shows only once some time has followed it. */
    move_to(diary, MAX(known_ns - MIN(known_ns, out->origin_ns), out->now + (done > 0)));
    outlet_flush(out);
    for (size_t i = 0; i < diary->notes.count; i++) {
        outlet_note(out, "%s", diary->notes.items[i]);
        free(diary->notes.items[i]);
    }
    diary->notes.count = 0;
}
