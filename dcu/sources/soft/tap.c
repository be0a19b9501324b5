#include "dcu/sources/soft/tap.h"

#include <math.h>
#include <string.h>

enum { LANE_SELF, LANE_DETAIL, LANE_OVER, LANE_RATE };
enum { TRIES = 64 }; /* to catch a moment between writers */

/* The part of a slot that changes. */
static struct pt_slot read_slot(const struct tap *tap, struct mapping *mapping)
{
    struct pt_slot slot = { .kind = 0 };

    mapping_read(mapping, SLOT_AT(tap->index, wire), &slot, offsetof(struct pt_slot, name));
    slot.wire.level = MIN(slot.wire.level, PT_HISTOGRAM);
    return slot;
}

static enum sensor_units units_of(const struct tap *tap, uint32_t lane)
{
    if (tap->kind == PT_KIND_TIMER)
        return lane == LANE_SELF ? UNITS_SECONDS : UNITS_A_SECOND;
    return tap->kind == PT_KIND_COUNTER ? UNITS_A_SECOND : UNITS_NONE;
}

static void declare(const struct tap *tap, uint32_t lane, const char *suffix, enum probe_kind kind,
                    struct event_queue *queue)
{
    char *name = memory_format("%s%s", tap->name, suffix);

    chunk_writer_declare(
        queue->out, &(struct probe){ .name = name,
                                     .id = 64 * (tap->lane + lane),
                                     .kind = kind,
                                     .units = (uint8_t)units_of(tap, lane),
                                     .leveled = kind != PROBE_ACTUATOR,
                                     .vector = kind == PROBE_WORD,
                                     .is_signed = kind == PROBE_WORD && tap->kind == PT_KIND_GAUGE,
                                     .left = kind == PROBE_WORD ? 63 : 0 });
    if (kind == PROBE_SENSOR)
        event_queue_read(queue, 0, tap->lane + lane, (double)NAN, 0);
    free(name);
}

static void declare_probes(const struct tap *tap, struct event_queue *queue)
{
    static const enum probe_kind kinds[] = {
        [PT_KIND_WIRE] = PROBE_WIRE,        [PT_KIND_COUNTER] = PROBE_SENSOR,
        [PT_KIND_EVENTS] = PROBE_EVENT,     [PT_KIND_TIMER] = PROBE_SENSOR,
        [PT_KIND_GAUGE] = PROBE_SENSOR,     [PT_KIND_SENSOR] = PROBE_SENSOR,
        [PT_KIND_ACTUATOR] = PROBE_ACTUATOR
    };

    declare(tap, LANE_SELF, "", kinds[tap->kind], queue);
    if (tap->kind == PT_KIND_EVENTS)
        declare(tap, LANE_DETAIL, PROBE_ID_SUFFIX, PROBE_WORD, queue);
    if (tap->kind == PT_KIND_GAUGE)
        declare(tap, LANE_DETAIL, PROBE_NOW_SUFFIX, PROBE_WORD, queue);
    if (tap->kind == PT_KIND_TIMER) {
        declare(tap, LANE_DETAIL, PROBE_EACH_SUFFIX, PROBE_DURATIONS, queue);
        declare(tap, LANE_RATE, ".rate", PROBE_SENSOR, queue);
    }
}

static void declare_over(struct tap *tap, struct event_queue *queue)
{
    if (!tap->has_over)
        declare(tap, LANE_OVER, ".over", tap->kind == PT_KIND_TIMER ? PROBE_EVENT : PROBE_WIRE,
                queue);
    tap->has_over = true;
}

static bool can_have_limit(const struct tap *tap)
{
    return tap->kind == PT_KIND_TIMER || tap->kind == PT_KIND_GAUGE || tap->kind == PT_KIND_SENSOR;
}

struct tap tap_open(struct mapping *mapping, size_t index, const char *program, bool newcomer,
                    struct event_queue *queue)
{
    struct pt_slot slot;

    mapping_read(mapping, SLOT_AT(index, wire), &slot, sizeof slot);

    struct tap tap = {
        .name = memory_format("%s.%.*s", program, (int)sizeof slot.name, slot.name),
        .index = index,
        .lane = queue->out->lanes,
        .kind = slot.kind <= PT_KIND_ACTUATOR ? slot.kind : 0,
        .level = MIN(slot.wire.level, PT_HISTOGRAM),
        .read_ns = newcomer ? MIN(slot.made_ns, clock_now_ns()) : 0,
    };

    queue->out->lanes += TAP_LANES;
    if (tap.kind)
        declare_probes(&tap, queue);
    if (slot.limited && can_have_limit(&tap))
        declare_over(&tap, queue);
    return tap;
}

void tap_take(struct tap *tap, const struct pt_entry *entry, enum pt_news news,
              struct event_queue *queue)
{
    struct soft_event event = { .time_ns = entry->time_ns,
                                .value = news == PT_NEWS_HIGH ? entry->value != 0 : entry->value,
                                .lane = tap->lane };

    if (news != PT_NEWS_VALUE && can_have_limit(tap)) {
        declare_over(tap, queue);
        event.lane += LANE_OVER;
        event.kind = news == PT_NEWS_OVER ? SOFT_PULSE : SOFT_LEVEL;
    } else if (news == PT_NEWS_VALUE && tap->kind == PT_KIND_TIMER) {
        event_queue_read(queue, entry->time_ns, tap->lane + LANE_DETAIL, (double)entry->value, 1);
        return;
    } else if (news == PT_NEWS_VALUE && tap->kind == PT_KIND_GAUGE) {
        event.lane += LANE_DETAIL;
    } else if (news == PT_NEWS_VALUE && tap->kind == PT_KIND_EVENTS) {
        event.kind = SOFT_EVENT;
    } else if (news != PT_NEWS_HIGH || tap->kind != PT_KIND_WIRE) {
        return;
    }
    event_queue_add(queue, event);
}

static void state_lane(uint32_t lane, uint64_t value, uint64_t at_ns, struct event_queue *queue)
{
    event_queue_add(
        queue,
        (struct soft_event){ .time_ns = at_ns, .value = value, .lane = lane, .kind = SOFT_STATE });
}

static void state_wire(const struct tap *tap, bool high, uint64_t at_ns, struct event_queue *queue)
{
    if (tap->kind == PT_KIND_WIRE || tap->has_over)
        state_lane(tap->lane + (tap->has_over ? LANE_OVER : LANE_SELF), high, at_ns, queue);
}

void tap_restate(struct tap *tap, struct mapping *mapping, uint64_t at_ns,
                 struct event_queue *queue)
{
    struct pt_slot slot = read_slot(tap, mapping);

    state_wire(tap,
               slot.wire.high && slot.wire.level >= (tap->has_over ? PT_THRESHOLD : PT_SUMMARY),
               at_ns, queue);
    if (tap->kind == PT_KIND_GAUGE)
        state_lane(tap->lane + LANE_DETAIL, slot.wire.level == PT_HISTOGRAM ? slot.totals.count : 0,
                   at_ns, queue);
}

static bool is_sensor(const struct tap *tap)
{
    return tap->kind == PT_KIND_COUNTER || can_have_limit(tap);
}

static void stop_reading(struct tap *tap, uint64_t at_ns, struct event_queue *queue)
{
    if (tap->read_ns != 0 && is_sensor(tap))
        event_queue_read(queue, at_ns, tap->lane, (double)NAN, 0);
    if (tap->read_ns != 0 && tap->kind == PT_KIND_TIMER)
        event_queue_read(queue, at_ns, tap->lane + LANE_RATE, (double)NAN, 0);
    tap->read_ns = 0;
}

void tap_silence(struct tap *tap, uint64_t at_ns, struct event_queue *queue)
{
    /* A gauge's last value stands, since a fall to 0 would be counted as one of its own. */
    state_wire(tap, false, at_ns, queue);
    stop_reading(tap, at_ns, queue);
}

/* False if writers never let up; the totals run on, so the next reading makes up for it. */
static bool read_totals(const struct tap *tap, struct mapping *mapping, struct pt_totals *totals,
                        uint64_t *now_ns)
{
    for (unsigned tries = 0; tries < TRIES; tries++) {
        uint64_t done = mapping_word(mapping, SLOT_AT(tap->index, totals.done));

        *now_ns = clock_now_ns();
        mapping_read(mapping, SLOT_AT(tap->index, totals), totals, sizeof *totals);
        if (totals->begun == done)
            return true;
    }
    return false;
}

/* The totals wrap around, but the area by which the gauge strayed from its last value is small. */
static double mean_of_gauge(const struct tap *tap, const struct pt_totals *now, uint64_t now_ns)
{
    uint64_t change = now->count - tap->totals.count;
    double length = (double)(now_ns - tap->read_ns);
    double before = (double)(int64_t)tap->totals.count;

    if (fabs((double)(int64_t)change) * length > 0x1p62)
        return before + (double)(int64_t)change / 2;
    return before + (double)(int64_t)(change * now_ns - (now->sum - tap->totals.sum)) / length;
}

static void give_readings(const struct tap *tap, const struct pt_totals *now, uint64_t now_ns,
                          uint64_t at_ns, struct event_queue *queue)
{
    uint64_t microseconds = now_ns / 1000 - tap->read_ns / 1000;
    uint64_t count = now->count - tap->totals.count;
    double rate = (double)count * 1e6 / (double)microseconds;

    if (tap->kind == PT_KIND_COUNTER)
        event_queue_read(queue, at_ns, tap->lane, rate, microseconds);
    if (tap->kind == PT_KIND_GAUGE)
        event_queue_read(queue, at_ns, tap->lane, mean_of_gauge(tap, now, now_ns), microseconds);
    if (tap->kind == PT_KIND_SENSOR && count > 0)
        event_queue_read(queue, at_ns, tap->lane, real_from_bits(now->sum), 1);
    if (tap->kind == PT_KIND_TIMER)
        event_queue_read(queue, at_ns, tap->lane + LANE_RATE, rate, microseconds);
    if (tap->kind == PT_KIND_TIMER && count > 0)
        event_queue_read(queue, at_ns, tap->lane,
                         (double)(now->sum - tap->totals.sum) / 1e9 / (double)count, count);
}

/* Its level may have been low for a moment between two readings, which leaves no true mean. */
static bool has_untimed_changes(const struct tap *tap, struct mapping *mapping)
{
    return tap->kind == PT_KIND_GAUGE &&
           mapping_word(mapping, SLOT_AT(tap->index, untimed)) != tap->untimed;
}

bool tap_read(struct tap *tap, struct mapping *mapping, uint64_t at_ns, struct event_queue *queue)
{
    struct pt_slot slot = read_slot(tap, mapping);
    bool changed = slot.wire.level != tap->level;
    bool freed = slot.owners == 0 && (tap->kind == PT_KIND_GAUGE || tap->kind == PT_KIND_SENSOR);
    struct pt_totals totals;
    uint64_t now_ns = 0;

    if (slot.limited && can_have_limit(tap))
        declare_over(tap, queue);
    tap->level = slot.wire.level;
    if (tap->level < PT_SUMMARY || !is_sensor(tap)) {
        stop_reading(tap, at_ns, queue);
    } else if (read_totals(tap, mapping, &totals, &now_ns) && now_ns / 1000 > tap->read_ns / 1000) {
        if (tap->read_ns != 0 && !has_untimed_changes(tap, mapping))
            give_readings(tap, &totals, now_ns, at_ns, queue);
        tap->untimed = slot.untimed;
        tap->totals = totals;
        tap->read_ns = freed && tap->read_ns == 0 ? 0 : now_ns;
        if (freed)
            stop_reading(tap, at_ns, queue);
    }
    return changed;
}
