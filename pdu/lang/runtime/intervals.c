#include "pdu/lang/runtime/intervals.h"

#include <math.h>
#include <string.h>

#include "pdu/lang/runtime/last_results.h"
#include "pdu/measure/nodes.h"

enum { GONE_MIN = 64 };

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
    size_t gone;                       /* of the columns, in that one */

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
        return runtime->uses.counts_all ||
               (runtime->uses.counts_others && probes <= ISA_LINES / 2 &&
                (probes > 0 || origin->info->growing));
    return runtime->uses.counts_others ||
           (origin_can(origin, ORIGIN_NODES)
                ? runtime->settings.interactive
                : runtime->uses.counted.count + runtime->last_results.count == 0);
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
    for (size_t i = 0; i < uses->counted.count; i++)
        uses->counted.items[i]->fixed = true;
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

void intervals_hear_of(struct intervals *intervals, struct time_range interval)
{
    const struct runtime *runtime = intervals->runtime;
    size_t count = intervals->endings.count;

    if (!runtime->wires && !origin_can(runtime->origin, ORIGIN_NODES) &&
        intervals->measurement->plan->columns.count == 0 &&
        interval.end >
            (count ? intervals->endings.items[count - 1].end : runtime->last_interval.boundary))
        ARRAY_PUSH(intervals->endings, { interval.start, interval.end, 0, 0 });
}

/* The counts, and then those of last_results.h; NULL past the last. */
static struct measurement *measurement_at(const struct intervals *intervals, size_t index)
{
    const struct runtime *runtime = intervals->runtime;

    if (index == 0)
        return intervals->measurement;
    return index <= runtime->last_results.count
               ? runtime->last_results.items[index - 1]->measurement
               : NULL;
}

bool intervals_restart(struct intervals *intervals, struct ratio interval, struct error *err)
{
    struct runtime *runtime = intervals->runtime;
    struct measurement *each = NULL;

    intervals->zero = runtime->last_interval.boundary = runtime->now;
    intervals->count = intervals->last_length = 0;
    for (size_t i = 0; (each = measurement_at(intervals, i)); i++) {
        each->plan->interval = interval;
        if (!origin_start(runtime->origin, each, err))
            return false;
    }
    return true;
}

/* Of a diskette: the longest at which any signal was recorded; `*mixed` if some have another. */
static struct ratio recorded_interval(const struct intervals *intervals, bool *mixed)
{
    struct ratio longest = origin_recorded_interval(intervals->measurement, mixed);
    bool any = intervals->measurement->plan->columns.count > 0;
    const struct measurement *each = NULL;

    for (size_t i = 1; (each = measurement_at(intervals, i)); i++, any = true) {
        bool own_mixed = false;
        struct ratio own = origin_recorded_interval(each, &own_mixed);

        *mixed |= own_mixed || (any && ratio_compare(own, longest) != 0);
        longest = ratio_compare(own, longest) > 0 ? own : longest;
    }
    return longest;
}

/* Unless one is given, a diskette keeps its own, or the longest of them. */
static struct ratio choose_interval(struct intervals *intervals)
{
    struct runtime *runtime = intervals->runtime;
    bool mixed = false;
    struct ratio longest = recorded_interval(intervals, &mixed);

    if (runtime->interval_given || runtime->wires || origin_can(runtime->origin, ORIGIN_NODES))
        return runtime->interval;
    for (size_t i = 0; measurement_at(intervals, i); i++)
        measurement_at(intervals, i)->as_recorded = !mixed;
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

    measurement_list old = { 0 }; /* the new ones go on with the durations that these have open */
    bool ok = last_results_plan(runtime, &old, err) &&
              intervals_restart(intervals, choose_interval(intervals), err) &&
              origin_sync(runtime->origin, err);

    for (size_t i = 0; i < old.count; i++)
        origin_remove(runtime->origin, old.items[i]);
    free(old.items);
    return ok;
}

bool intervals_want_renewal(const struct intervals *intervals)
{
    return intervals &&
           intervals->gone >= MAX(GONE_MIN, MIN(intervals->counts.count, ISA_LINES / 2) / 2);
}

bool intervals_renew(struct runtime *runtime, struct error *err)
{
    const signal_list *signals = signals_all(runtime->signals);

    if (!runtime_reach(runtime, err))
        return false;
    if (runtime->origin->cursor > runtime->now || wires_have_ended(runtime->wires))
        return true;
    for (size_t i = 0; i < signals->count; i++)
        signals->items[i]->counted = NULL;
    last_interval_drop_absent(&runtime->last_interval);
    return intervals_start(runtime, err) && recycling_round(runtime, err);
}

void intervals_stop(struct intervals *intervals)
{
    for (size_t i = 0; measurement_at(intervals, i); i++)
        origin_stop(intervals->runtime->origin, measurement_at(intervals, i));
}

/* A DCU's reply may end between two units' records. */
bool intervals_next_is_in(const struct intervals *intervals)
{
    if (!intervals || intervals->next == intervals->endings.count)
        return false;

    const struct runtime *runtime = intervals->runtime;
    uint64_t end = intervals->endings.items[intervals->next].end;

    return runtime->last_results.count == 0 || !runtime->wires ||
           last_results_have_reached(runtime, end) || runtime->origin->cursor > end ||
           wires_have_ended(runtime->wires);
}

uint64_t intervals_next_end(const struct intervals *intervals)
{
    if (intervals && intervals->next < intervals->endings.count)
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
    intervals->gone = 0;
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
        intervals->gone += counted->absent;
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
    last_results_close(intervals->runtime, (struct time_range){ ending->start, ending->end },
                       !away && !pass);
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
    struct runtime *runtime = intervals->runtime;
    struct ratio interval = intervals->measurement->plan->interval;

    if (interval.num == 0)
        interval = recorded_interval(intervals, &(bool){ false });
    if (interval.num == 0 || origin_can(runtime->origin, ORIGIN_NODES) ||
        runtime->now < add_saturating(runtime->last_interval.filled.end, ratio_ceil(interval, 1)))
        return;
    for (size_t i = 0; i < intervals->counts.count; i++)
        intervals->counts.items[i]->covered = 0;
    last_results_expire(runtime);
}
