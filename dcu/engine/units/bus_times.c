#include <string.h>

#include "dcu/engine/buses/decoder.h"
#include "dcu/engine/units/timer.h"
#include "dcu/engine/units/transfers.h"

/* So many may wait for the key of an older transfer that hangs, before that goes without. */
enum { FOLLOWED_MAX = 4096 };

static const struct word_value unknown_value = { .unknown = true };

static bool check_field(const struct bus_log *log, uint64_t field, struct error *err)
{
    const struct bus_info *bus = log->config.bus;

    if (field >= bus_field_count(bus))
        return FAIL(err, "that module's last field is %zu", bus_field_count(bus) - 1);
    return field == BUS_ERROR || bus->fields[field].kind >= BUS_FIELD_WORDS ||
           FAIL(err, "a transfer of %s() has no one `%s`; take a field that `pdu decode` lists",
                bus->name, bus->fields[field].name);
}

struct unit *bus_times_new(const struct panel *panel, const struct instruction *in,
                           const struct timebase *base, struct error *err)
{
    struct bus *bus = transfers_find_bus(panel, in->arg[1], err);

    if (!bus || (in->arg[3] != BUS_BUSY && !check_field(bus->log, in->arg[3], err)))
        return NULL;

    struct timer *timer = (struct timer *)timer_new(in, base);

    bus->log->followed = true;
    timer->bus = (struct bus_times){ .log = bus->log,
                                     .periods = in->arg[2] != 0,
                                     .key = (uint8_t)in->arg[3] };
    timer->durations.keyed = timer->bus.key != BUS_BUSY;
    return &timer->unit;
}

bool bus_times_show(struct unit *unit, uint64_t field, struct error *err)
{
    struct timer *timer = (struct timer *)unit;

    if (!unit->durations || !timer->bus.log || timer->durations.has_run ||
        timer->durations.shown == SPECTRUM_SHOWN)
        return FAIL(err, "unit u%u must time a bus, not have run yet, and show under %d words",
                    unit->number, SPECTRUM_SHOWN);
    if (!check_field(timer->bus.log, field, err))
        return false;
    timer->bus.shown[timer->durations.shown++] = (uint8_t)field;
    return true;
}

static void begin_duration(struct timer *timer, struct followed *followed)
{
    followed->running = durations_begin(&timer->durations, followed->start, RUNNING_BOTH);
    memcpy(followed->running->values, followed->values,
           timer->durations.shown * sizeof *followed->values);
    if (timer->durations.keyed && !(followed->awaited >> timer->bus.key & 1))
        durations_set_key(&timer->durations, followed->running, followed->key);
}

static void begin(struct timer *timer, const struct block *block, const struct milestone *milestone)
{
    struct bus_times *times = &timer->bus;
    struct durations *durations = &timer->durations;
    const struct duration_words *words = &durations->words;
    size_t row = block_row_from(block, milestone->logged_at + 1) - 1;
    struct followed followed = { .serial = milestone->serial,
                                 .start = milestone->value,
                                 .awaited = 1U << times->key,
                                 .key = unknown_value };

    if (times->key == BUS_BUSY && words->key.width > 0)
        followed.key = duration_words_read(durations, &words->key, block, row);
    for (size_t i = 0; i < durations->shown; i++) {
        followed.awaited |= 1U << times->shown[i];
        followed.values[i] = times->shown[i] == BUS_BUSY
                                 ? duration_words_read(durations, &words->shown[i], block, row)
                                 : unknown_value;
    }
    followed.awaited &= ~(1U << BUS_BUSY);
    if (!times->periods && !times->log->ends_late)
        begin_duration(timer, &followed);
    ARRAY_PUSH(times->followed, followed);
}

static void give(struct timer *timer, struct followed *followed, unsigned field,
                 struct word_value value)
{
    if (!(followed->awaited >> field & 1))
        return;
    followed->awaited &= ~(1U << field);
    if (field == timer->bus.key) {
        followed->key = value;
        if (followed->running)
            durations_set_key(&timer->durations, followed->running, value);
    }
    for (size_t i = 0; i < timer->durations.shown; i++)
        if (timer->bus.shown[i] == field)
            (followed->running ? followed->running->values : followed->values)[i] = value;
}

static void forget(struct bus_times *times, struct followed *followed)
{
    size_t after = --times->followed.count - (size_t)(followed - times->followed.items);

    memmove(followed, followed + 1, after * sizeof *followed);
}

/* A field that was never given, as after an early error, is x. */
static void end(struct timer *timer, struct followed *followed, const struct milestone *milestone)
{
    bool dropped = milestone->kind == MILESTONE_DROPPED;

    followed->over = true;
    FOR_EACH_BIT (field, dropped ? 0 : followed->awaited)
        give(timer, followed, (unsigned)field, unknown_value);
    if (timer->bus.periods)
        return;
    if (!followed->running)
        begin_duration(timer, followed);
    if (milestone->kind == MILESTONE_ENDED)
        durations_finish(&timer->durations, followed->running, milestone->value);
    else
        durations_cut(&timer->durations, followed->running,
                      dropped ? followed->start : milestone->value, false);
    forget(&timer->bus, followed);
}

static void take_periods(struct timer *timer)
{
    struct bus_times *times = &timer->bus;

    while (times->followed.count > 0) {
        struct followed *first = times->followed.items;

        if (!first->over && !(first->confirmed && first->awaited == 0) &&
            times->followed.count < FOLLOWED_MAX)
            return;
        if (first->confirmed && (times->key == BUS_BUSY || !first->key.unknown))
            memcpy(durations_repeat(&timer->durations, first->start, first->key)->values,
                   first->values, timer->durations.shown * sizeof *first->values);
        forget(times, first);
    }
}

static int compare_serials(const void *serial, const void *followed)
{
    return COMPARE(*(const uint64_t *)serial, ((const struct followed *)followed)->serial);
}

static void take_milestone(struct timer *timer, const struct milestone *milestone)
{
    struct bus_times *times = &timer->bus;
    struct followed *followed =
        times->followed.count == 0
            ? NULL
            : bsearch(&milestone->serial, times->followed.items, times->followed.count,
                      sizeof *followed, compare_serials);

    if (!followed)
        return;
    if (milestone->kind == MILESTONE_CONFIRMED)
        followed->confirmed = true;
    else if (milestone->kind == MILESTONE_GIVEN)
        give(timer, followed, milestone->field, (struct word_value){ .bits = milestone->value });
    else
        end(timer, followed, milestone);
    if (times->periods)
        take_periods(timer);
}

void bus_times_measure(struct timer *timer, const struct span *span)
{
    const struct bus_log *log = timer->bus.log;

    for (size_t i = 0; i < log->milestones.count; i++) {
        const struct milestone *milestone = &log->milestones.items[i];

        if (milestone->logged_at >= span_last_end(span))
            return;
        if (milestone->logged_at < span->from)
            continue;
        if (milestone->kind == MILESTONE_BEGAN)
            begin(timer, span->block, milestone);
        else
            take_milestone(timer, milestone);
    }
}

bool bus_times_are_alike(const struct bus_times *a, const struct bus_times *b)
{
    return a->periods == b->periods && a->key == b->key &&
           memcmp(a->shown, b->shown, sizeof a->shown) == 0;
}

void bus_times_copy(struct bus_times *times, const struct bus_times *from)
{
    for (size_t i = 0; i < from->followed.count; i++)
        ARRAY_PUSH(times->followed, from->followed.items[i]);
}

void bus_times_adopt(struct bus_times *times, struct running *copy, const struct running *original)
{
    for (size_t i = 0; i < times->followed.count; i++)
        if (times->followed.items[i].running == original)
            times->followed.items[i].running = copy;
}
