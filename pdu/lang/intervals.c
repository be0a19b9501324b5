#include "pdu/lang/intervals.h"

struct ending {
    uint64_t start, end, covered;
    size_t first, lines; /* of `counts` */
};

struct intervals {
    struct plan *plan;                /* NULL where no signal is counted */
    ARRAY(struct account *) accounts; /* by column */
    struct ratio period;
    uint64_t origin, count; /* of those that have come */

    /* Those whose end `now` has not reached, from `next` on. */
    ARRAY(struct ending) endings;
    ARRAY(struct count) counts;
    size_t next;
};

void intervals_free(struct intervals *intervals)
{
    if (!intervals)
        return;
    plan_free(intervals->plan);
    free(intervals->accounts.items);
    free(intervals->endings.items);
    free(intervals->counts.items);
    free(intervals);
}

/* What is counted by way of a variable could be any signal that the program names, or any probe. */
static struct display choose_signals(struct runtime *runtime)
{
    struct uses *uses = &runtime->uses;
    struct display display = { .kind = DISPLAY_ACTIVITY };

    uint64_t probes = probes_pin_count(runtime->wires->feed->probes);

    uses->counts_all =
        uses->counts_others && probes <= ISA_LINES / 2 && (probes > 0 || runtime->info->growing);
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

static void open_accounts(struct runtime *runtime, struct intervals *intervals)
{
    const struct scope *scope = &runtime->wires->feed->scope;

    for (size_t i = intervals->accounts.count;
         intervals->plan && i < intervals->plan->columns.count; i++) {
        const char *name = intervals->plan->columns.items[i].name;
        struct account *account = ledger_account(&runtime->ledger, name);

        account->matchable = scope_has_name(scope, name) && !library_find(scope->library, name);
        account->sensor = intervals->plan->columns.items[i].sensor;
        ARRAY_PUSH(intervals->accounts, account);
    }
}

void intervals_grow(struct runtime *runtime)
{
    struct intervals *intervals = runtime->intervals;

    if (!intervals->plan)
        return;
    feed_grow(runtime->wires->feed, &intervals->plan, 1);
    open_accounts(runtime, intervals);
}

bool intervals_start(struct runtime *runtime, struct error *err)
{
    struct feed *feed = runtime->wires->feed;

    if (!wires_reach(runtime->wires, runtime->now, err) || !feed_call(feed, err))
        return false;
    if (runtime->intervals)
        feed_drop(feed, UNIT_INTERVALS);
    intervals_free(runtime->intervals);

    struct intervals *intervals = runtime->intervals = NEW(struct intervals);
    struct display display = choose_signals(runtime);
    bool counts = display.signals.count > 0;

    intervals->period = runtime->interval;
    intervals->origin = runtime->now;
    intervals->plan = counts ? feed_plan(feed, &display, UNIT_INTERVALS, 0, err) : NULL;
    display_free(&display);
    if (intervals->plan)
        intervals->plan->interval = intervals->period;
    else
        instruction_encode_list(feed_code(feed), INSTRUCTION(COUNTERS, UNIT_INTERVALS), NULL, 0);
    open_accounts(runtime, intervals);
    EMIT(feed_code(feed), START, UNIT_INTERVALS, intervals->period.num, intervals->period.den);
    return feed_call(feed, err) && (intervals->plan || !counts);
}

const struct plan *intervals_take(struct intervals *intervals, const struct record *record)
{
    size_t lines = intervals->accounts.count;

    if (record->type != RECORD_COUNTS || record->counts.count != lines)
        return NULL;
    intervals->count++;
    if (record->end == record->start)
        return NULL;
    ARRAY_PUSH(intervals->endings,
               { record->start, record->end, record->covered, intervals->counts.count, lines });
    ARRAY_RESERVE(intervals->counts, intervals->counts.count + lines);
    for (size_t i = 0; i < lines; i++)
        intervals->counts.items[intervals->counts.count++] = record->counts.lines[i];
    return intervals->plan;
}

uint64_t intervals_next_end(const struct intervals *intervals, bool *known)
{
    *known = intervals->next < intervals->endings.count;
    return *known ? intervals->endings.items[intervals->next].end
                  : add_saturating(intervals->origin,
                                   ratio_ceil(intervals->period, intervals->count + 1));
}

void intervals_close(struct intervals *intervals, struct ledger *ledger)
{
    const struct ending *ending = &intervals->endings.items[intervals->next];
    size_t passed = ending->first + ending->lines;

    for (size_t i = 0; i < ending->lines; i++) {
        struct account *account = intervals->accounts.items[i];

        account->count = intervals->counts.items[ending->first + i];
        account->covered = ending->covered;
        account->absent = column_is_absent(&intervals->plan->columns.items[i], &account->count);
    }
    ledger->closed = true;
    ledger->length = ending->end - ending->start;
    if (2 * ++intervals->next < intervals->endings.count)
        return;

    /* The rest moves down, so that the queue never grows with time. */
    intervals->endings.count -= intervals->next;
    intervals->counts.count -= passed;
    for (size_t i = 0; i < intervals->endings.count; i++) {
        intervals->endings.items[i] = intervals->endings.items[intervals->next + i];
        intervals->endings.items[i].first -= passed;
    }
    for (size_t i = 0; i < intervals->counts.count; i++)
        intervals->counts.items[i] = intervals->counts.items[passed + i];
    intervals->next = 0;
}
