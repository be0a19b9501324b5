#include "pdu/lang/runtime/intervals.h"

#include <math.h>
#include <string.h>

#include "pdu/measure/nodes.h"

struct ending {
    uint64_t start, end;
    size_t first, count; /* of `lines` */
};

struct line {
    struct count count;
    struct presence presence;
    bool absent;
};

struct intervals {
    struct runtime *runtime;
    struct measurement *measurement;
    ARRAY(struct last_count *) counts; /* by column */
    uint64_t zero, count;              /* of those that have come */
    uint64_t last_length;              /* of the one that was closed last; or 0 */

    /* Those whose end `now` has not reached, from `next` on. */
    ARRAY(struct ending) endings;
    ARRAY(struct line) lines;
    size_t next;
};

void intervals_free(struct intervals *intervals)
{
    if (!intervals)
        return;
    free(intervals->counts.items);
    free(intervals->endings.items);
    free(intervals->lines.items);
    free(intervals);
}

/*
 * What is counted by way of a variable could be any signal that the program names, or any probe.
 * On nodes, a prompt has them all at hand. A diskette has intervals only where it has signals.
 */
static bool counts_all(const struct runtime *runtime)
{
    const struct origin *origin = runtime->origin;
    uint64_t probes = probes_pin_count(origin->scope->probes);

    if (origin_can(origin, ORIGIN_WIRES))
        return runtime->uses.counts_others && probes <= ISA_LINES / 2 &&
               (probes > 0 || origin->info->growing);
    return runtime->uses.counts_others ||
           (origin_can(origin, ORIGIN_NODES) ? runtime->settings.interactive
                                             : runtime->uses.counted.count == 0);
}

static struct display choose_signals(struct runtime *runtime)
{
    struct uses *uses = &runtime->uses;
    struct display display = { .kind = DISPLAY_ACTIVITY };

    uses->counts_all = counts_all(runtime);
    if (uses->counts_all)
        words_add(&display.signals, "*");
    for (size_t i = 0; uses->counts_others && i < uses->named.count; i++)
        if (uses->named.items[i]->nodes.count <= 1)
            signal_list_add(&uses->counted, uses->named.items[i]);
    for (int compiled = 0; compiled <= 1; compiled++) /* patterns first, to keep their order */
        for (size_t i = 0; i < uses->counted.count; i++)
            if ((uses->counted.items[i]->nodes.count > 0) == compiled)
                words_add(&display.signals, uses->counted.items[i]->text);
    return display;
}

/* Nodes' counts are in order of name, so that all replicas agree, whichever each saw first. */
static void add_new_columns(struct intervals *intervals)
{
    struct runtime *runtime = intervals->runtime;
    const struct scope *scope = runtime->origin->scope;
    const struct plan *plan = intervals->measurement->plan;
    size_t had = intervals->counts.count;

    for (size_t i = had; i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];
        struct last_count *counted = last_interval_add(&runtime->last_interval, column->name);

        counted->matchable |= column->entry || (scope_has_name(scope, column->name) &&
                                                !library_find(scope->library, column->name));
        counted->sensor = column->sensor;
        ARRAY_PUSH(intervals->counts, counted);
    }
    if (plan->columns.count > had && origin_can(runtime->origin, ORIGIN_NODES))
        last_interval_sort(&runtime->last_interval);
}

static void take(void *context, const struct plan *plan, const struct record *record)
{
    struct intervals *intervals = context;

    intervals->count++;
    if (record->end == record->start)
        return;
    ARRAY_PUSH(intervals->endings,
               { record->start, record->end, intervals->lines.count, record->counts.count });
    ARRAY_RESERVE(intervals->lines, intervals->lines.count + record->counts.count);
    for (size_t i = 0; i < record->counts.count; i++) {
        const struct presence *presences = record->counts.presences;
        const struct count *count = &record->counts.lines[i];

        intervals->lines.items[intervals->lines.count++] =
            (struct line){ *count,
                           { record_covered(record, i), presences && presences[i].held },
                           column_is_absent(&plan->columns.items[i], count) ||
                               (presences && !presences[i].covered) };
    }
}

bool intervals_restart(struct intervals *intervals, struct ratio interval, struct error *err)
{
    struct runtime *runtime = intervals->runtime;

    intervals->zero = runtime->last_interval.boundary = runtime->now;
    intervals->count = intervals->last_length = 0;
    intervals->measurement->plan->interval = interval;
    return origin_start(runtime->origin, intervals->measurement, err);
}

/* Unless one is given, a diskette keeps its own, or the longest of them. */
static struct ratio choose_interval(struct runtime *runtime, struct measurement *measurement)
{
    bool mixed = false;
    struct ratio longest = origin_recorded_interval(measurement, &mixed);

    if (runtime->interval_given || runtime->wires || origin_can(runtime->origin, ORIGIN_NODES))
        return runtime->interval;
    measurement->as_recorded = !mixed;
    if (!mixed)
        return RATIO(0, 1);
    runtime->interval = longest;
    runtime->interval_given = true;
    notes_say(
        runtime->settings.host.notes,
        "these signals were recorded at different intervals, and are joined to %s",
        scale_label(&runtime->scale, scale_length(&runtime->scale, longest.num, longest.den).whole)
            .text);
    return longest;
}

bool intervals_start(struct runtime *runtime, struct error *err)
{
    if (!runtime_reach(runtime, err) || !origin_sync(runtime->origin, err))
        return false;
    if (runtime->intervals)
        origin_remove(runtime->origin, runtime->intervals->measurement);
    intervals_free(runtime->intervals);

    struct intervals *intervals = runtime->intervals = NEW(struct intervals);
    struct display display = choose_signals(runtime);
    struct request request = { .display = display.signals.count > 0 ? &display : NULL,
                               .sink = { take, intervals },
                               .kept = display.signals.count > 0,
                               .unmet = UNMET_PASSES };

    intervals->runtime = runtime;
    intervals->measurement = origin_add(runtime->origin, &request, err);
    display_free(&display);
    if (!intervals->measurement) {
        intervals_free(intervals);
        runtime->intervals = NULL;
        return false;
    }
    if (!origin_can(runtime->origin, ORIGIN_NODES))
        add_new_columns(intervals);
    return intervals_restart(intervals, choose_interval(runtime, intervals->measurement), err) &&
           origin_sync(runtime->origin, err);
}

void intervals_stop(struct intervals *intervals)
{
    origin_stop(intervals->runtime->origin, intervals->measurement);
}

bool intervals_next_is_in(const struct intervals *intervals)
{
    return intervals && intervals->next < intervals->endings.count;
}

uint64_t intervals_next_end(const struct intervals *intervals)
{
    if (intervals_next_is_in(intervals))
        return intervals->endings.items[intervals->next].end;
    return intervals && intervals->runtime->wires
               ? add_saturating(intervals->zero, ratio_ceil(intervals->measurement->plan->interval,
                                                            intervals->count + 1))
               : TICK_NEVER;
}

/* A node that is stale has nothing, and patterns pass over it. */
static void fill(struct intervals *intervals, const struct ending *ending)
{
    struct last_interval *last_interval = &intervals->runtime->last_interval;
    const struct origin *origin = intervals->runtime->origin;

    add_new_columns(intervals);
    for (size_t i = 0; i < ending->count; i++) {
        const struct line *line = &intervals->lines.items[ending->first + i];
        struct last_count *counted = intervals->counts.items[i];
        const struct node *node = nodes_find(origin, counted->name);

        counted->count = line->count;
        counted->held = line->presence.held;
        counted->absent = line->absent || (node && node->stale) ||
                          (origin_can(origin, ORIGIN_NODES) && counted->sensor &&
                           isnan(count_value(&line->count)));
        counted->covered = counted->absent ? 0 : line->presence.covered;
    }
    words_free(&last_interval->live_nodes);
    for (size_t i = 0; i < nodes_count(origin); i++)
        if (!nodes_at(origin, i)->stale)
            words_add(&last_interval->live_nodes, nodes_at(origin, i)->name);
    last_interval->closed = !interval_is_short(ending->end - ending->start, intervals->last_length);
    last_interval->broken = !intervals->runtime->wires && !origin_can(origin, ORIGIN_NODES) &&
                            last_interval->filled.end != 0 &&
                            last_interval->filled.end < ending->start;
    last_interval->filled = (struct time_range){ ending->start, ending->end };
}

/* While the servers are away, nothing is known of the nodes: no `when` is tested on that. */
void intervals_close(struct intervals *intervals, bool pass)
{
    const struct ending *ending = &intervals->endings.items[intervals->next];
    size_t passed = ending->first + ending->count;
    bool away = nodes_were_away(intervals->runtime->origin, ending->end);

    for (size_t i = 0; away && i < intervals->counts.count; i++)
        intervals->counts.items[i]->held = true;
    if (!away && !pass)
        fill(intervals, ending);
    intervals->runtime->last_interval.boundary = ending->end;
    intervals->last_length = ending->end - ending->start;
    if (2 * ++intervals->next < intervals->endings.count)
        return;

    /* The rest moves down, so that the queue never grows with time. */
    intervals->endings.count -= intervals->next;
    intervals->lines.count -= passed;
    for (size_t i = 0; i < intervals->endings.count; i++) {
        intervals->endings.items[i] = intervals->endings.items[intervals->next + i];
        intervals->endings.items[i].first -= passed;
    }
    for (size_t i = 0; i < intervals->lines.count; i++)
        intervals->lines.items[i] = intervals->lines.items[passed + i];
    intervals->next = 0;
}

/* A diskette has no intervals for the time between its recordings. */
void intervals_expire(struct intervals *intervals)
{
    const struct runtime *runtime = intervals->runtime;
    struct ratio interval = intervals->measurement->plan->interval;

    if (interval.num == 0)
        interval = origin_recorded_interval(intervals->measurement, &(bool){ false });
    if (interval.num == 0 || origin_can(runtime->origin, ORIGIN_NODES) ||
        runtime->now < add_saturating(runtime->last_interval.filled.end, ratio_ceil(interval, 1)))
        return;
    for (size_t i = 0; i < intervals->counts.count; i++)
        intervals->counts.items[i]->covered = 0;
}
