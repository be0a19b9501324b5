#include "dcu/sources/io/timeline.h"

#include <string.h>

#include "dcu/sources/io/presence.h"

/* An edge that has to be moved by less than this is within the jitter of an interrupt. */
enum { LATE_NS = 10000 };

static const char short_pulse[] = "a pulse was too short for the kernel to see both edges";

void timeline_free(struct timeline *timeline)
{
    free(timeline->waiting.items);
}

/* Events come nearly in order, so the place is near the end. */
void timeline_add(struct timeline *timeline, struct event event)
{
    size_t place = timeline->waiting.count++;

    if (place == timeline->waiting.capacity)
        ARRAY_RESERVE(timeline->waiting, place + 1);

    struct event *events = timeline->waiting.items;

    for (; place > 0 && events[place - 1].time_ns > event.time_ns; place--)
        events[place] = events[place - 1];
    events[place] = event;
}

static uint64_t tick_of(const struct timeline *timeline, uint64_t time_ns)
{
    return time_ns - MIN(time_ns, timeline->out->origin_ns);
}

/* Every event gets a tick of its own, so that none can hide the one before it. */
static void move_to(struct chunk_writer *out, uint64_t tick)
{
    out->now = MAX(tick, out->now + 1);
}

static void set_levels(struct timeline *timeline, uint32_t lane, uint64_t levels)
{
    timeline->levels[lane] = levels;
    chunk_writer_set(timeline->out, lane, levels);
}

static void tell_of_lateness(struct timeline *timeline, uint64_t late_ns)
{
    if (late_ns < MAX(LATE_NS, 2 * timeline->told_late_ns))
        return;
    timeline->told_late_ns = late_ns;
    chunk_writer_note(
        timeline->out,
        "the kernel delivered an edge too late, so it counts %s after its time; give a "
        "longer hold=",
        units_seconds((double)late_ns / 1e9, 3).text);
}

/* Two rises in a row, or two falls: the edge between them lies somewhere in the open chunk. */
static void miss_edge(struct timeline *timeline, const struct event *event, uint64_t tick)
{
    struct chunk_writer *out = timeline->out;

    move_to(out, 0);
    chunk_writer_gap(out, short_pulse);
    move_to(out, tick - (tick > 0));
    chunk_writer_gap(out, NULL);
    set_levels(timeline, event->lane, timeline->levels[event->lane] ^ event->value);
}

static void pour_edge(struct timeline *timeline, const struct event *event, uint64_t tick)
{
    struct chunk_writer *out = timeline->out;
    uint64_t others = timeline->levels[event->lane] & ~event->value;
    uint64_t levels = event->kind == EVENT_RISE ? others | event->value : others;

    if (tick < out->now)
        tell_of_lateness(timeline, out->now - tick);
    if (levels == timeline->levels[event->lane] && !timeline->blind)
        miss_edge(timeline, event, tick);
    move_to(out, tick);
    set_levels(timeline, event->lane, levels);
}

static void pour_blindness(struct timeline *timeline, const struct event *event, uint64_t tick)
{
    move_to(timeline->out, tick);
    if (!timeline->blind) {
        timeline->reason =
            label_printf("the kernel dropped %s edges", units_grouped(event->value).text);
        chunk_writer_gap(timeline->out, event->value ? timeline->reason.text : presence_gap);
    }
    timeline->blind |= 1U << event->lane;
}

static void pour_sight(struct timeline *timeline, const struct event *event, uint64_t tick)
{
    if (timeline->blind)
        move_to(timeline->out, tick);
    timeline->blind &= ~(1U << event->lane);
    if (!timeline->blind)
        chunk_writer_gap(timeline->out, NULL);
    set_levels(timeline, event->lane, event->value);
}

void timeline_release(struct timeline *timeline, uint64_t events_ns, uint64_t quiet_ns)
{
    struct event *events = timeline->waiting.items;
    size_t done = 0;

    for (; done < timeline->waiting.count && events[done].time_ns <= events_ns; done++) {
        uint64_t tick = tick_of(timeline, events[done].time_ns);

        if (events[done].kind == EVENT_BLIND)
            pour_blindness(timeline, &events[done], tick);
        else if (events[done].kind == EVENT_SIGHT)
            pour_sight(timeline, &events[done], tick);
        else
            pour_edge(timeline, &events[done], tick);
    }
    if (done > 0) {
        timeline->waiting.count -= done;
        memmove(events, events + done, timeline->waiting.count * sizeof *events);
        move_to(timeline->out, 0); /* a change shows only once some time has followed it */
    }
    timeline->out->now = MAX(timeline->out->now, tick_of(timeline, quiet_ns));
    chunk_writer_flush(timeline->out);
}
