#include "pdu/report/compare.h"

#include <math.h>
#include <string.h>

#include "pdu/output/messages.h"

/* So that rounding does not push a change of just the limit beyond it. */
#define ROUNDING 1e-12

enum { UNTESTED_NAMED = 3 };

void comparison_free(struct comparison *comparison)
{
    run_totals_free(&comparison->a.totals);
    run_totals_free(&comparison->b.totals);
    limits_free(&comparison->limits);
    words_free(&comparison->left_out);
    free(comparison->changes.items);
}

/* A count is never null for want of anything to count. */
static bool is_unrecorded(const struct total *total, const struct field *field)
{
    return total && total->covered > 0 && field->type == FIELD_COUNT &&
           isnan(total_quantity(total, field)->value);
}

/* Counts of 0 do not show that anything was measured, as a duty or a duration does. */
static bool has_measured(const struct total *total)
{
    for (const struct field *field = total ? total->type->fields : NULL; field && field->name;
         field++)
        if (field->compared && !isnan(total_quantity(total, field)->value) &&
            (field->type != FIELD_COUNT || total_quantity(total, field)->value > 0))
            return true;
    return false;
}

static void add_changes(struct comparison *comparison, const struct total *a, const struct total *b)
{
    const struct total *total = a ? a : b;

    for (const struct field *field = total->type->fields; field->name; field++) {
        bool wanted = field->compared;

        for (size_t i = 0; i < comparison->limits.count; i++)
            wanted |= limit_is_about(&comparison->limits.items[i], total, field);
        if (wanted && !total_quantity(total, field)->foreign)
            ARRAY_PUSH(comparison->changes,
                       { a, b, field, total_quantity(a, field)->value,
                         total_quantity(b, field)->value,
                         .grows = field->grows || total_quantity(a, field)->grows ||
                                  total_quantity(b, field)->grows,
                         .unrecorded = is_unrecorded(a, field) || is_unrecorded(b, field),
                         .unlike = a && b && a->outdated != b->outdated });
    }
}

static void list_changes(struct comparison *comparison)
{
    const struct run_totals *a = &comparison->a.totals;
    const struct run_totals *b = &comparison->b.totals;

    for (size_t i = 0; i < a->list.count; i++)
        add_changes(comparison, a->list.items[i], run_totals_find(b, a->list.items[i]));
    for (size_t i = 0; i < b->list.count; i++)
        if (!run_totals_find(a, b->list.items[i]))
            add_changes(comparison, NULL, b->list.items[i]);
}

/* When the second run's value came about. */
static const struct occurrence *occurrence_of(const struct change *change)
{
    const struct quantity *quantity = total_quantity(change->b, change->field);

    return change->to < change->from ? &quantity->low : &quantity->high;
}

/* One limit, on its way through the changes. */
struct trial {
    struct comparison *comparison;
    const struct limit *limit;
    struct gate *gate;
    size_t tested, failed, untested;
    const struct total *last_untested;
    const struct change *worst; /* of the failures that can be shown, if any can */
    double excess;              /* of the worst, as a share */
    const struct change *brief; /* the first whose signal the second run has measured too briefly */
};

/* On its own side, a limit takes the place of the tolerance. */
static bool is_overruled(const struct trial *trial, const struct change *change, bool rises)
{
    const limit_list *limits = &trial->comparison->limits;

    for (size_t i = 0; !trial->limit->field && i < limits->count; i++)
        if (limits->items[i].field && limits->items[i].on_rise == rises &&
            limit_is_about(&limits->items[i], change_total(change), change->field))
            return true;
    return false;
}

static void note_untested(struct trial *trial, const struct change *change, const char *reason)
{
    const struct total *total = change_total(change);

    if (total != trial->last_untested && trial->untested++ < UNTESTED_NAMED)
        gate_find(trial->gate, GATE_UNTESTED, "%.200s was not tested for %.300s: %s",
                  trial->limit->name, total->name, reason);
    trial->last_untested = total;
}

static double time_of(const struct total *total)
{
    return timebase_length(&total->base, total->covered);
}

/* A whole design has bits that nothing drives. Other displays name signals that should work. */
static bool is_undriven_bit(const struct total *total)
{
    return total && strcmp(total->type->name, "toggle") == 0 && total->covered == 0 &&
           total->count.unknown > 0;
}

/* What is in only one run is beyond any limit, and the least telling of the failures. */
static bool try_change(struct trial *trial, struct change *change, struct error *err)
{
    const struct limit *limit = trial->limit;
    bool shared = !isnan(change->from) && !isnan(change->to);
    bool rises = change->to > change->from;
    double distance = fabs(change->to - change->from);
    double allowed = 0;

    if (change->unlike) {
        note_untested(trial, change,
                      "the old diskette took a run of high cycles for one event; record it again");
        return true;
    }
    if (change->unrecorded || (isnan(change->from) && isnan(change->to))) {
        if (is_undriven_bit(change->a) && is_undriven_bit(change->b))
            return true;
        if (limit->field && change->unrecorded)
            note_untested(trial, change, "a diskette is too old to hold that; record it again");
        else if (limit->field || (!has_measured(change->a) && !has_measured(change->b)))
            note_untested(trial, change, "neither run had anything to measure there");
        return true;
    }
    if (change->grows && limit->amount)
        return FAIL(err, "%.100s: %.200s is a sum, and so is compared as a rate; give a percentage",
                    limit->name, change_total(change)->name);
    if (!limit_allowance(limit, change->field, &change_total(change)->base, change->from, &allowed,
                         err))
        return FAIL_AT(err, "%.100s", limit->name);
    trial->tested++;
    if (shared && !trial->brief && 2 * time_of(change->b) < time_of(change->a))
        trial->brief = change;
    if (shared &&
        (distance <= allowed + ROUNDING * fabs(change->from) ||
         !(rises ? limit->on_rise : limit->on_fall) || is_overruled(trial, change, rises))) {
        if (limit->field &&
            total_quantity(limit->on_rise ? change->b : change->a, change->field)->partial)
            note_untested(trial, change, FIELD_PARTIAL "; record it again, or limit max_finished");
        return true;
    }

    double excess = !shared ? 0 : change->from == 0 ? 1 : distance / fabs(change->from);
    int clearer = trial->worst ? COMPARE(occurrence_of(change)->pinpointed,
                                         occurrence_of(trial->worst)->pinpointed)
                               : 1;

    change->beyond = true;
    trial->failed++;
    if (clearer > 0 || (clearer == 0 && excess > trial->excess)) {
        trial->worst = change;
        trial->excess = excess;
    }
    return true;
}

static void tell_of_worst(const struct trial *trial, struct gates *gates)
{
    const struct compared_run *run = &trial->comparison->b;
    const struct change *worst = trial->worst;
    const struct timebase *base = &(worst->b ? worst->b : worst->a)->base;
    const struct occurrence *when = occurrence_of(worst);

    gate_find(trial->gate, GATE_FAILED,
              "%.200s failed for %zu of %zu, such as %s of %.300s, from %s to %s%s (%s)%s%s",
              trial->limit->name, trial->failed, trial->tested, worst->field->name,
              change_total(worst)->name, change_value_label(worst, base, worst->from).text,
              when->unfinished ? "at least " : "", change_value_label(worst, base, worst->to).text,
              change_label(worst).text, when->pinpointed ? ", " : "",
              when->pinpointed ? occurrence_text(when, base, run->totals.info.cycle_times).text
                               : "");
    if (worst->b && when->pinpointed)
        gates_show(gates, trial->gate,
                   &(struct evidence){ run->path, &run->totals.info, run->recorded,
                                       &worst->b->signals, when->time, when->filed,
                                       worst->b->clock });
}

static void tell_of_brevity(const struct trial *trial, const char *what,
                            const struct timebase *base, double a, double b)
{
    const struct comparison *comparison = trial->comparison;

    gate_find(trial->gate, GATE_FAILED,
              "%.200s failed: %.200s has %s of %.300s, which is under half of the %s of %.200s",
              trial->limit->name, comparison->b.path, timebase_label(base, b, 4).text, what,
              timebase_label(base, a, 4).text, comparison->a.path);
}

static bool try_limit(struct trial *trial, struct gates *gates, struct error *err)
{
    struct comparison *comparison = trial->comparison;
    const struct timebase *base = &comparison->a.totals.info.timebase;
    double a = timebase_length(base, comparison->a.totals.covered);
    double b = timebase_length(&comparison->b.totals.info.timebase, comparison->b.totals.covered);

    for (size_t i = 0; i < comparison->changes.count; i++) {
        struct change *change = &comparison->changes.items[i];

        if (limit_is_about(trial->limit, change_total(change), change->field) &&
            !try_change(trial, change, err))
            return false;
    }
    for (size_t i = 0; !trial->limit->field && i < comparison->left_out.count; i++)
        gate_find(trial->gate, GATE_UNTESTED,
                  "%.200s was not tested for \"%.300s\": runs are not compared by those; give that "
                  "line an --expect, or take it out of the library",
                  trial->limit->name, comparison->left_out.items[i]);
    if (trial->untested > UNTESTED_NAMED)
        gate_find(trial->gate, GATE_UNTESTED, "%.200s was not tested for %zu more",
                  trial->limit->name, trial->untested - UNTESTED_NAMED);
    if (trial->tested + trial->untested == 0)
        gate_find(trial->gate, GATE_UNTESTED,
                  "%.200s was not tested: neither run measures that; record it, or put its "
                  "display in the library",
                  trial->limit->name);
    if (2 * b < a)
        tell_of_brevity(trial, "measured time", base, a, b);
    else if (trial->brief)
        tell_of_brevity(trial, trial->brief->a->name, &trial->brief->a->base,
                        time_of(trial->brief->a), time_of(trial->brief->b));
    if (trial->worst)
        tell_of_worst(trial, gates);
    return true;
}

static bool has_anything_in_common(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct change *change = &comparison->changes.items[i];

        if (!isnan(change->from) && !isnan(change->to) &&
            (has_measured(change->a) || has_measured(change->b)))
            return true;
    }
    return false;
}

static void note_partial(const struct comparison *comparison, const struct compared_run *run)
{
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct change *change = &comparison->changes.items[i];

        if (total_quantity(run == &comparison->a ? change->a : change->b, change->field)->partial) {
            notes_say(&messages_notes, "%.200s: " FIELD_PARTIAL " in its %s", run->path,
                      change->field->name);
            return;
        }
    }
}

bool comparison_judge(struct comparison *comparison, struct gates *gates, struct error *err)
{
    const struct compared_run *a = &comparison->a;
    const struct compared_run *b = &comparison->b;

    if (a->totals.info.timebase.cycles != b->totals.info.timebase.cycles)
        return FAIL(err,
                    "one of %s and %s counts in cycles, the other in seconds; measure both alike",
                    a->path, b->path);
    list_changes(comparison);
    if (!has_anything_in_common(comparison))
        return FAIL(err,
                    "%s and %s have no activity or durations in common; measure the same signals, "
                    "while they are at work",
                    a->path, b->path);

    note_partial(comparison, a);
    note_partial(comparison, b);
    for (size_t i = 0; i < comparison->left_out.count; i++)
        notes_say(&messages_notes, "\"%.300s\" is not compared", comparison->left_out.items[i]);

    char *group = memory_format("%s to %s", a->path, b->path);
    bool ok = true;

    for (size_t i = 0; ok && i < comparison->limits.count; i++) {
        const struct limit *limit = &comparison->limits.items[i];

        ok = try_limit(
            &(struct trial){ comparison, limit, .gate = gates_add(gates, group, limit->name) },
            gates, err);
    }
    free(group);
    comparison->judged = ok && comparison->limits.count > 0;
    return ok;
}
