#include "pdu/measure/aggregate.h"

#include <string.h>

#include "pdu/diskette/volume/display_table.h"
#include "pdu/fleet/timing.h"
#include "pdu/measure/aggregate_state.h"
#include "pdu/measure/results.h"

struct aggregate *aggregate_new(struct origin *origin, struct measurement *measurement,
                                struct error *err)
{
    const struct request *request = &measurement->request;
    struct aggregate *aggregate = NEW(struct aggregate);
    struct plan *plan = measurement->plan;

    *aggregate = (struct aggregate){ .origin = origin,
                                     .measurement = measurement,
                                     .by_clock = origin_can(origin, ORIGIN_NODES),
                                     .sum = { .class = records_of(plan) } };

    bool ok = selection_init(&aggregate->selection, origin, plan, request->display, err) &&
              (!aggregate->by_clock ||
               sum_begin(&aggregate->sum, &plan->display, &origin->info->timebase, err));

    if (ok && request->unmet != UNMET_PASSES && !selection_check(&aggregate->selection, err)) {
        ok = request->unmet == UNMET_WAITS && origin_can(origin, ORIGIN_FLEET);
        if (ok)
            notes_say(origin->scope->notes, "%s; waiting for one that does", err->text);
    } else if (ok) { /* else not yet, so that the columns come in the order of the arguments */
        selection_grow(&aggregate->selection);
        ok = selection_rename(&aggregate->selection, err);
    }
    if (ok)
        return aggregate;
    aggregate_free(aggregate);
    return NULL;
}

void aggregate_free(struct aggregate *aggregate)
{
    if (!aggregate)
        return;
    selection_free(&aggregate->selection);
    sum_clear(&aggregate->sum);
    free(aggregate->counts.items);
    free(aggregate->presences.items);
    free(aggregate);
}

/* It keeps its own unit, and the way that it is drawn. */
void aggregate_mirror(struct aggregate *aggregate, const struct plan *recorded)
{
    struct plan *plan = plan_of(aggregate);

    aggregate->mirrored = recorded;
    plan->display = display_copy(&recorded->display);
    plan->interval = recorded->interval;
    plan->durations = recorded->durations;
    plan->open = recorded->open;
    display_table_grow(plan, recorded);
}

void aggregate_hand_on(struct aggregate *aggregate, const struct plan *plan, struct record *record)
{
    record->unit = plan->unit;
    ((struct results *)aggregate->origin)->handed++;
    origin_check_record(aggregate->origin, plan, record);
    sink_take(aggregate->measurement->request.sink, plan, record);
}

static const struct timebase *base_of(const struct aggregate *aggregate)
{
    return plan_base(plan_of(aggregate), &aggregate->origin->info->timebase);
}

static bool is_timed(const struct aggregate *aggregate)
{
    return plan_of(aggregate)->interval.num != 0;
}

static bool joins(const struct aggregate *aggregate)
{
    return !aggregate->mirrored && !records_of(plan_of(aggregate))->momentary &&
           !records_of(plan_of(aggregate))->listed &&
           !(aggregate->by_clock && aggregate->measurement->as_recorded && !is_timed(aggregate));
}

/* Where the open interval is to end. */
static uint64_t limit_of(const struct aggregate *aggregate)
{
    if (is_timed(aggregate))
        return add_saturating(aggregate->zero,
                              ratio_ceil(plan_of(aggregate)->interval, aggregate->steps));
    return aggregate->measurement->as_recorded ? aggregate->end : TICK_NEVER;
}

/* Whether that recorded interval adds up to the one that is shown. */
static bool divides(const struct aggregate *aggregate, struct ratio recorded)
{
    struct ratio times;

    return !is_timed(aggregate) ||
           (recorded.num != 0 && ratio_divide(plan_of(aggregate)->interval, recorded, &times) &&
            times.den == 1);
}

struct ratio aggregate_recorded_interval(const struct aggregate *aggregate, bool *mixed)
{
    struct ratio longest = { 0, 1 };

    for (size_t i = 0; !aggregate->by_clock && i < aggregate->selection.members.count; i++) {
        struct ratio finest = aggregate->selection.members.items[i]->finest;

        *mixed |= longest.num && finest.num && ratio_compare(finest, longest) != 0;
        longest = ratio_compare(finest, longest) > 0 ? finest : longest;
    }
    return longest;
}

/* A signal that is asked for by name must fit. Of those that a pattern chose, some must. */
static bool check_interval(struct aggregate *aggregate, struct error *err)
{
    const struct contents *contents = aggregate->origin->contents;
    const struct timebase *base = base_of(aggregate);
    struct selection *selection = &aggregate->selection;
    const struct member *misfit = NULL;
    size_t fitting = 0;

    for (size_t i = 0; i < contents->plan_count; i++) {
        const struct pick *pick = selection_pick(selection, contents->plans[i]);

        for (size_t j = 0;
             divides(aggregate, plan_record_interval(pick->from)) && j < pick->members.count; j++)
            pick->members.items[j]->fits = true;
    }
    for (size_t i = 0; i < selection->members.count; i++) {
        struct member *member = selection->members.items[i];

        fitting += member->fits;
        if (!member->fits && (!misfit || !member->matched))
            misfit = member;
        member->fits = false;
    }
    if (!misfit || (misfit->matched && fitting > 0))
        return true;
    if (misfit->finest.num == 0 && plan_is_clocked(plan_of(aggregate)))
        return FAIL(err, "--interval: this display was recorded without an --interval in cycles; "
                         "leave it out, and \"pdu play\" prints each result");
    if (misfit->finest.num == 0)
        return FAIL(err, "--interval: this display was recorded as one interval, which cannot be "
                         "split; leave it out");
    return FAIL(err,
                "--interval: the diskette's intervals can only be joined; give a multiple of %s",
                timebase_label(base, timebase_fraction(base, misfit->finest), 9).text);
}

bool aggregate_start(struct aggregate *aggregate, uint64_t from, struct error *err)
{
    bool goes_on = aggregate->measurement->running;

    aggregate->from = aggregate->zero = from;
    aggregate->steps = aggregate->by_clock || aggregate->open;
    if (aggregate->by_clock && !goes_on)
        aggregate->start = from;
    return aggregate->by_clock || !joins(aggregate) || check_interval(aggregate, err);
}

void aggregate_rewind(struct aggregate *aggregate, uint64_t from)
{
    for (size_t i = 0; i < aggregate->selection.members.count; i++) {
        struct member *member = aggregate->selection.members.items[i];

        member->reached = member->expires = member->listed = 0;
        member->fresh = false;
    }
    sum_clear(&aggregate->sum);
    aggregate->from = aggregate->zero = aggregate->start = aggregate->end = from;
    aggregate->span = (struct time_range){ from, from };
    aggregate->steps = aggregate->by_clock;
    aggregate->open = false;
}

/* Records may come late, so an interval is complete only once its signals have all got to its end.
 * Its zero may lie within a run of fractional intervals, and that is up to a tick late.
 */
uint64_t aggregate_due(const struct aggregate *aggregate)
{
    if (!joins(aggregate) || (!aggregate->by_clock && !aggregate->open))
        return TICK_NEVER;
    if (plan_is_clocked(plan_of(aggregate))) /* the next record will tell */
        return TICK_NEVER;

    uint64_t limit = limit_of(aggregate);
    uint64_t slack = plan_of(aggregate)->interval.den > 1;

    for (size_t i = 0; !aggregate->by_clock && i < aggregate->selection.members.count; i++) {
        const struct member *member = aggregate->selection.members.items[i];
        bool expected =
            member->fresh || (member->reached == aggregate->start && aggregate->start > 0);

        if (limit == TICK_NEVER ||
            (expected && is_timed(aggregate) && member->reached + slack < limit))
            return TICK_NEVER;
    }
    return limit;
}

static void give_counts(struct aggregate *aggregate, struct record *out)
{
    size_t count = aggregate->selection.columns.count;
    bool alike = !aggregate->by_clock;

    ARRAY_RESERVE(aggregate->counts, count);
    ARRAY_RESERVE(aggregate->presences, count);
    for (size_t i = 0; i < count; i++) {
        const struct member *member = aggregate->selection.columns.items[i];
        bool held = !member->fresh && out->end <= member->expires && member->expires > 0;
        bool known = member->fresh || held;

        aggregate->counts.items[i] =
            known ? member->count : (struct count){ .sensor = member->column.sensor };
        aggregate->presences.items[i] = (struct presence){ known ? member->covered : 0, held };
        alike &= member->fresh && member->covered == out->covered;
    }
    if (aggregate->by_clock)
        out->covered = out->end - out->start;
    out->counts.lines = aggregate->counts.items;
    out->counts.presences = alike ? NULL : aggregate->presences.items;
    out->counts.count = count;
}

/* The nodes run side by side, so a key's time is a node's on average, and shares add up to 1. */
static void average_key_times(const struct selection *selection, struct record *record)
{
    u128 covered = 0;

    for (size_t i = 0; i < selection->members.count; i++)
        covered += selection->members.items[i]->fresh ? selection->members.items[i]->covered : 0;
    for (size_t i = 0; covered > 0 && i < record->details.keys.count; i++) {
        uint64_t *time = &record->details.keys.items[i].time;

        *time = (uint64_t)((u128)*time * record->covered / covered);
    }
}

void aggregate_close(struct aggregate *aggregate, uint64_t tick)
{
    struct selection *selection = &aggregate->selection;
    struct record record;

    if (!joins(aggregate) || (aggregate->by_clock ? tick <= aggregate->start : !aggregate->open))
        return;
    selection_grow(selection);
    sum_finish(&aggregate->sum, &record);
    if (selection->renames && aggregate->sum.class->group)
        aggregate->sum.class->group(plan_of(aggregate), &record);
    record.start = aggregate->start;
    record.end = aggregate->by_clock ? tick : aggregate->end;
    record.clocked = plan_is_clocked(plan_of(aggregate));
    record.span = aggregate->span;
    for (size_t i = 0; i < selection->members.count; i++)
        if (selection->members.items[i]->fresh)
            record.covered = MAX(record.covered, MIN(selection->members.items[i]->covered,
                                                     record.end - record.start));
    for (size_t i = 0; !aggregate->by_clock && i < selection->members.count; i++) {
        struct member *member = selection->members.items[i];

        member->lacking +=
            record.covered - MIN(record.covered, member->fresh ? member->covered : 0);
    }
    if (record.type == RECORD_COUNTS)
        give_counts(aggregate, &record);
    if (record.type == RECORD_SPECTRUM && aggregate->by_clock)
        average_key_times(selection, &record);
    aggregate_hand_on(aggregate, plan_of(aggregate), &record);
    sum_clear(&aggregate->sum);
    for (size_t i = 0; i < selection->members.count; i++)
        selection->members.items[i]->fresh = false;
    if (!aggregate->by_clock)
        aggregate->sum = (struct sum){ .class = aggregate->sum.class };
    aggregate->steps += aggregate->by_clock;
    aggregate->start = aggregate->end = aggregate->closed = record.end;
    aggregate->open = false;
}

void aggregate_stop(struct aggregate *aggregate, uint64_t tick)
{
    if (aggregate->measurement->request.spans && !aggregate->by_clock && aggregate->closed < tick) {
        if (aggregate->taken == 0)
            sum_begin(&aggregate->sum, &plan_of(aggregate)->display,
                      &aggregate->origin->info->timebase, &(struct error){ 0 });
        aggregate->start = MAX(aggregate->from, aggregate->closed);
        aggregate->end = tick;
        aggregate->open = true;
    }
    aggregate_close(aggregate, tick);
}

/* How many of the pick's lines a record has: an early one lacks the signals that came later. */
static size_t lines_in(const struct pick *pick, const struct record *record)
{
    size_t count = pick->lines.count;

    while (record->type == RECORD_COUNTS && count > 0 &&
           pick->lines.items[count - 1] >= record->counts.count)
        count--;
    return count;
}

/* The record as one of the pick's plan. It holds until the next call. */
static struct record picked(struct aggregate *aggregate, const struct pick *pick,
                            const struct record *record)
{
    struct record part = *record;

    part.unit = pick->plan->unit;
    if (record->type != RECORD_COUNTS)
        return part;
    ARRAY_RESERVE(aggregate->counts, pick->lines.count);
    part.counts.lines = aggregate->counts.items;
    part.counts.count = lines_in(pick, record);
    for (size_t i = 0; i < part.counts.count; i++)
        part.counts.lines[i] = record->counts.lines[pick->lines.items[i]];
    return part;
}

static void tell_of_unjoinable(struct aggregate *aggregate, const struct member *member)
{
    if (member->count.statistic != STATISTIC_AVERAGED || aggregate->told_of_inexact)
        return;
    aggregate->told_of_inexact = true;
    notes_say(aggregate->origin->scope->notes,
              "\"%.100s\" has no value for joined intervals, since theirs do not tell it; give the "
              "recorded --interval, or record its parts",
              member->column.name);
}

/* Adds what its signals have not had yet. `earlier` results are only there to be held over. */
static bool add(struct aggregate *aggregate, const struct pick *pick, const struct entry *entry,
                bool earlier, struct error *err)
{
    const struct record *record = &entry->record;

    for (size_t i = 0, lines = lines_in(pick, record); i < lines; i++) {
        struct member *member = pick->members.items[i];

        if (record_span(record).start < member->reached)
            continue;
        if (!member->fresh) {
            member->count = (struct count){ 0 };
            member->covered = 0;
        }
        member->covered += record->covered;
        member->fresh = !earlier;
        member->reached = record_span(record).end;
        if (aggregate->by_clock)
            member->expires =
                add_saturating(entry->tick + FLEET_STALE_NS, ratio_ceil(pick->from->interval, 1));
        if (record->type == RECORD_COUNTS) {
            count_add(&member->count, &record->counts.lines[pick->lines.items[i]]);
            tell_of_unjoinable(aggregate, member);
            continue;
        }
        if (!sum_is_exact(&aggregate->sum, record) && !aggregate->told_of_inexact) {
            aggregate->told_of_inexact = true;
            notes_say(aggregate->origin->scope->notes, "%s", aggregate->sum.class->inexact);
        }
        aggregate->sum.sender = member;
        selection_learn_names(&aggregate->selection, pick, record);
        return sum_add(&aggregate->sum, record, err);
    }
    return true;
}

static bool take_by_clock(struct aggregate *aggregate, const struct pick *pick,
                          const struct entry *entry, struct error *err)
{
    const struct record *record = &entry->record;

    if (record->type != RECORD_COUNTS)
        return record->end <= aggregate->from || add(aggregate, pick, entry, false, err);
    if (record->end + FLEET_LATE_NS >= MIN(aggregate->start, entry->tick))
        return add(aggregate, pick, entry, entry->tick <= aggregate->from, err);
    aggregate->late += record->start >= aggregate->from && record->end > 0;
    return true;
}

static void widen(struct time_range *range, uint64_t start, uint64_t end)
{
    if (start < end)
        *range = (struct time_range){ range->end ? MIN(range->start, start) : start,
                                      MAX(range->end, end) };
}

void aggregate_note_left_out(struct aggregate *aggregate, const struct record *record, bool taken)
{
    struct time_range *passed = &aggregate->passed;
    struct time_range span = record_span(record);

    if (!taken) {
        widen(passed, MAX(span.start, end_of(aggregate)),
              MAX(span.end, add_saturating(span.start, 1)));
        return;
    }
    widen(&aggregate->left_out, passed->start, MIN(passed->end, span.start));
    *passed = (struct time_range){ 0 };
    aggregate->taken++;
}

/* The next interval is counted from the next record, wherever that begins. */
static void break_off(struct aggregate *aggregate)
{
    aggregate_close(aggregate, aggregate->end);
    aggregate->steps = 0;
}

void aggregate_meet_gap(struct aggregate *aggregate)
{
    if (!aggregate->by_clock && is_timed(aggregate))
        break_off(aggregate);
}

/* Ends the open interval, unless the record continues it. */
static void make_way(struct aggregate *aggregate, const struct record *record)
{
    bool bounded = is_timed(aggregate) || aggregate->measurement->as_recorded;
    uint64_t limit = limit_of(aggregate);
    bool counted_anew = record->clocked && record->span.start >= aggregate->span.end &&
                        record->start < aggregate->end;

    if ((bounded && record->start > aggregate->end) || counted_anew ||
        !sum_is_exact(&aggregate->sum, record) ||
        (aggregate->open && record->end > limit && limit > record->start + 1))
        break_off(aggregate);
    else if (aggregate->open && record->end > limit)
        aggregate_close(aggregate, limit);
}

/* A program's calls follow each other, so only a start that was asked for is told of. */
static void tell_of_earlier(const struct aggregate *aggregate, const struct record *first)
{
    const struct origin *origin = aggregate->origin;
    const struct record_class *class = aggregate->sum.class;

    if (origin->range.start > 0 && class->continues && class->continues(first) &&
        (!aggregate->measurement->request.spans || aggregate->from == origin->range.start))
        notes_say(origin->scope->notes,
                  "\"%.100s\" was being timed already at %s, and a diskette cannot leave that out; "
                  "on the capture, --start counts only what begins later",
                  plan_of(aggregate)->display.signals.items[0],
                  timebase_moment(&origin->info->timebase, record_span(first).start).text);
}

static bool take_in_turn(struct aggregate *aggregate, const struct pick *pick,
                         const struct entry *entry, struct error *err)
{
    const struct record *record = &entry->record;
    struct time_range span = record_span(record);
    bool fresh = false;

    for (size_t i = 0, lines = lines_in(pick, record); !fresh && i < lines; i++)
        fresh = span.start >= pick->members.items[i]->reached;
    fresh = fresh && divides(aggregate, plan_record_interval(pick->from));
    aggregate_note_left_out(aggregate, record, fresh);
    if (!fresh)
        return true;
    if (aggregate->taken == 1)
        tell_of_earlier(aggregate, record);
    make_way(aggregate, record);
    aggregate->steps += !aggregate->open;
    aggregate->start = aggregate->open ? MIN(aggregate->start, record->start) : record->start;
    aggregate->end = aggregate->open ? MAX(aggregate->end, record->end) : record->end;
    aggregate->span.start = aggregate->open ? MIN(aggregate->span.start, span.start) : span.start;
    aggregate->span.end = aggregate->open ? MAX(aggregate->span.end, span.end) : span.end;
    if (aggregate->steps == 1 && (record->clocked || aggregate->start >= aggregate->from))
        aggregate->zero = aggregate->start;
    aggregate->open = true;
    return add(aggregate, pick, entry, false, err);
}

bool aggregate_take(struct aggregate *aggregate, const struct entry *entry, bool within,
                    struct error *err)
{
    struct record record;

    if (entry->kind == ENTRY_GAP)
        aggregate_meet_gap(aggregate);
    if (entry->plan && entry->plan == aggregate->mirrored) {
        record = entry->record;
        display_table_grow(plan_of(aggregate), entry->plan);
        aggregate_hand_on(aggregate, plan_of(aggregate), &record);
    }
    if (!entry->plan || aggregate->mirrored)
        return true;
    within &= record_span(&entry->record).start >= aggregate->from;
    /* Among nodes, a state is that of the first one to send it. */
    if (within && aggregate->by_clock && !aggregate->last && records_of(entry->plan)->momentary &&
        records_of(plan_of(aggregate))->momentary)
        selection_narrow(&aggregate->selection, entry->plan);

    const struct pick *pick = selection_pick(&aggregate->selection, entry->plan);

    if (!pick->plan || (aggregate->by_clock && pick->lines.count == 0))
        return true;
    if (records_of(entry->plan)->listed) {
        if (within)
            aggregate_take_listed(aggregate, pick, entry->record);
        return true;
    }
    if (within && aggregate->by_clock) {
        record = picked(aggregate, pick, &entry->record);
        sink_take(aggregate->measurement->request.tap, pick->plan, &record);
    }
    if (joins(aggregate) && aggregate->by_clock)
        return take_by_clock(aggregate, pick, entry, err);
    if (!within && aggregate->measurement->request.spans && pick->lines.count > 0)
        widen(&aggregate->left_out, aggregate->from, record_span(&entry->record).end);
    if (!within)
        return true;
    if (joins(aggregate))
        return take_in_turn(aggregate, pick, entry, err);
    if (records_of(entry->plan)->momentary)
        aggregate_take_state(aggregate, pick, &entry->record);
    else
        aggregate_hand_on(aggregate, pick->plan, &record);
    return true;
}

static void tell_of_lacking(const struct aggregate *aggregate)
{
    const struct timebase *base = base_of(aggregate);
    const struct member *worst = NULL;
    size_t count = 0;

    for (size_t i = 0; i < aggregate->selection.members.count; i++) {
        const struct member *member = aggregate->selection.members.items[i];

        count += member->lacking > 0;
        worst = member->lacking > (worst ? worst->lacking : 0) ? member : worst;
    }
    if (worst)
        notes_say(aggregate->origin->scope->notes,
                  "\"%.100s\" has no results for %s of this time%s; its figures are of the rest",
                  worst->column.name,
                  timebase_label(base, timebase_length(base, worst->lacking), 9).text,
                  count > 1 ? label_printf(", and %zu more lack some", count - 1).text : "");
}

bool aggregate_check(struct aggregate *aggregate, struct error *err)
{
    const struct origin *origin = aggregate->origin;
    const struct timebase *base = &origin->info->timebase;
    struct time_range *left_out = &aggregate->left_out;

    widen(left_out, aggregate->passed.start, aggregate->passed.end);
    if (left_out->end != 0 && !aggregate->by_clock)
        notes_say(
            origin->scope->notes,
            "results between %s and %s are left out, as %s; \"pdu play\" prints them all",
            timebase_moment(base, left_out->start).text, timebase_moment(base, left_out->end).text,
            aggregate->measurement->request.spans ? "their interval began earlier"
                                                  : "they have other signals or another interval");
    tell_of_lacking(aggregate);
    if (aggregate->late > 0)
        notes_say(origin->scope->notes,
                  "%s records came from spools after their intervals had closed, and are left out; "
                  "\"pdu history --format json\" gives them all",
                  units_grouped(aggregate->late).text);
    if (!selection_check(&aggregate->selection, err))
        return false;
    return aggregate->taken > 0 || aggregate->by_clock || !joins(aggregate) ||
           aggregate->measurement->request.spans ||
           FAIL(err, "no whole recorded interval lies in that stretch; widen --start and --for");
}
