#include "pdu/lang/results.h"

#include <string.h>

#include "base/text.h"
#include "pdu/diskette/diskette.h"
#include "pdu/stretch.h"

typedef ARRAY(struct account *) account_list;

struct results {
    struct runtime *runtime;
    struct diskette *diskette;
    const struct contents *facts;
    struct library *recorded;     /* the definitions that it was recorded with; may be NULL */
    ARRAY(account_list) accounts; /* by plan and column */
    bool wants_some;
    struct entry next;
    bool has_next;
    uint64_t origin;       /* of the joined intervals */
    uint64_t opened, last; /* when the present interval began, and the last one ended */
};

/* A diskette that is being recorded may gain displays, and those columns. */
static void open_accounts(struct results *results)
{
    results->accounts.count = results->facts->plan_count;
    ARRAY_RESERVE(results->accounts, results->accounts.count);
    for (size_t i = 0; i < results->accounts.count; i++) {
        const struct plan *plan = results->facts->plans[i];
        account_list *accounts = &results->accounts.items[i];

        while (plan->display.kind <= DISPLAY_HISTORY && accounts->count < plan->columns.count) {
            const struct column *column = &plan->columns.items[accounts->count];
            struct account *account = ledger_account(&results->runtime->ledger, column->name);

            account->matchable = true;
            account->sensor = column->sensor;
            ARRAY_PUSH(*accounts, account);
        }
    }
}

struct results *results_open(struct runtime *runtime, struct error *err)
{
    const struct runtime_settings *settings = &runtime->settings;
    struct diskette *diskette = diskette_open(settings->source.name, err);

    if (!diskette)
        return NULL;

    struct results *results = NEW(struct results);
    const struct contents *facts = diskette_facts(diskette);

    *results = (struct results){ .runtime = runtime,
                                 .diskette = diskette,
                                 .facts = facts,
                                 .opened = TICK_NEVER,
                                 .last = TICK_NEVER };
    results->recorded = library_parse(facts->path, facts->definitions, (struct library_source){ 0 },
                                      &(struct error){ 0 });
    open_accounts(results);
    runtime->info = &facts->info;
    if (!stretch_parse_from(&facts->info.timebase, facts->first, settings->start, settings->length,
                            &runtime->stretch, err)) {
        results_close(results);
        return NULL;
    }
    diskette_seek(diskette, runtime->stretch.start);
    return results;
}

void results_close(struct results *results)
{
    if (!results)
        return;
    for (size_t i = 0; i < results->accounts.count; i++)
        free(results->accounts.items[i].items);
    free(results->accounts.items);
    library_free(results->recorded);
    diskette_close(results->diskette);
    free(results);
}

/* Letter case and leading scopes may be left out, as long as only one fits. */
static struct account *find_loosely(const struct ledger *ledger, const char *name)
{
    struct account *found = NULL;

    for (size_t i = 0; i < ledger->accounts.count; i++) {
        const char *full = ledger->accounts.items[i]->name;
        size_t extra = strlen(full) - MIN(strlen(full), strlen(name));

        if (strcasecmp(full + extra, name) != 0 || (extra > 0 && full[extra - 1] != '.'))
            continue;
        if (found || !expression_is_name(full))
            return NULL;
        found = ledger->accounts.items[i];
    }
    return found;
}

/* A defined name means what was recorded under it only if it was defined the same. */
static struct account *find_account(const struct results *results, const char *text,
                                    const struct library *library)
{
    const struct ledger *ledger = &results->runtime->ledger;
    const struct definition *wanted = library_find(library, text);
    const struct definition *recorded = library_find(results->recorded, text);
    struct account *account = ledger_find(ledger, text);

    if (!wanted)
        return account ? account : find_loosely(ledger, text);
    if (account && recorded && strcmp(recorded->expression, wanted->expression) == 0)
        return account;
    return find_account(results,
                        wanted->term->kind == TERM_NAME ? wanted->term->text : wanted->expression,
                        library);
}

bool results_want(struct results *results, struct signal *signal, const struct library *library,
                  struct error *err)
{
    const struct ledger *ledger = &results->runtime->ledger;
    struct buffer names = { 0 };
    bool found = false;

    signal->account = find_account(results, signal->text, library);
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        struct account *account = ledger->accounts.items[i];
        bool meant = signal->account
                         ? account == signal->account
                         : strpbrk(signal->text, "*?") && text_matches(signal->text, account->name);

        account->wanted |= meant;
        found |= meant;
        if (names.size < sizeof err->text)
            buffer_printf(&names, "%s %s", i ? "," : "", account->name);
    }
    if (!found)
        error_set(err, "the diskette holds results, not wires, and none of \"%.200s\"; it has%s",
                  signal->text, names.size ? buffer_text(&names) : " no activity at all");
    buffer_free(&names);
    results->wants_some |= found;
    return found;
}

/* The shortest interval at which it was recorded; 0 if only as one whole. */
static struct ratio finest_interval(const struct results *results, const struct account *account)
{
    struct ratio finest = { 0, 1 };

    for (size_t i = 0; i < results->accounts.count; i++) {
        const struct plan *plan = results->facts->plans[i];

        for (size_t k = 0; plan->interval.num && k < results->accounts.items[i].count; k++)
            if (results->accounts.items[i].items[k] == account &&
                (finest.num == 0 || ratio_compare(plan->interval, finest) < 0))
                finest = plan->interval;
    }
    return finest;
}

void results_start(struct results *results)
{
    struct runtime *runtime = results->runtime;
    struct ratio longest = { 0, 1 };
    bool mixed = false;

    results->origin = runtime->now;
    for (size_t i = 0; !runtime->interval_given && i < runtime->ledger.accounts.count; i++) {
        const struct account *account = runtime->ledger.accounts.items[i];
        struct ratio finest = account->wanted || runtime->uses.counts_others
                                  ? finest_interval(results, account)
                                  : RATIO(0, 1);

        mixed |= longest.num && finest.num && ratio_compare(finest, longest) != 0;
        longest = ratio_compare(finest, longest) > 0 ? finest : longest;
    }
    if (!mixed)
        return;
    runtime->interval = longest;
    runtime->interval_given = true;
    notes_say(
        runtime->settings.host.notes,
        "these signals were recorded at different intervals, and are joined to %s",
        scale_label(&runtime->scale, scale_length(&runtime->scale, longest.num, longest.den).whole)
            .text);
}

/* The end of the joined interval in which the tick lies. */
static uint64_t joined_end(const struct results *results, uint64_t tick)
{
    struct ratio period = results->runtime->interval;
    uint64_t index = ratio_floor(RATIO(period.den, period.num), tick - MIN(tick, results->origin));

    return add_saturating(results->origin, ratio_ceil(period, index + 1));
}

/* Of several displays that hold a signal, the one with the shortest interval comes first. */
static bool take_counts(struct results *results, const struct entry *entry, struct error *err)
{
    struct runtime *runtime = results->runtime;
    const struct record *record = &entry->record;
    bool all = !results->wants_some || runtime->uses.counts_others;

    open_accounts(results);
    for (size_t i = 0; record->start >= runtime->stretch.start && i < record->counts.count; i++) {
        struct account *account = results->accounts.items[entry->plan->unit].items[i];

        if (!(all || account->wanted) || record->start < account->until)
            continue;
        if (runtime->interval_given && record->end > joined_end(results, record->start))
            return FAIL(
                err,
                "the diskette's intervals can only be joined; give a multiple of %s as "
                "the interval",
                scale_label(&runtime->scale,
                            scale_length(&runtime->scale, record->end - record->start, 1).whole)
                    .text);
        count_add(&account->joined, &record->counts.lines[i]);
        account->joined_covered += record->covered;
        account->until = record->end;
        account->joining = true;
        results->opened = MIN(results->opened, record->start);
    }
    return true;
}

static void close_interval(struct results *results, uint64_t end)
{
    struct ledger *ledger = &results->runtime->ledger;

    for (size_t i = 0; i < ledger->accounts.count; i++) {
        struct account *account = ledger->accounts.items[i];

        if (!account->joining)
            continue;
        account->count = account->joined;
        account->covered = account->joined_covered;

        account->joined = (struct count){ 0 };
        account->joined_covered = 0;
        account->joining = false;
    }
    ledger->closed = true;
    ledger->broken = results->last < results->opened;
    ledger->length =
        end - (results->last == TICK_NEVER ? results->opened : MAX(results->last, results->opened));
    results->opened = TICK_NEVER;
    results->last = end;
}

/* The tick of the next entry; TICK_NEVER at the end. */
static uint64_t peek(struct results *results)
{
    results->has_next = results->has_next || diskette_next(results->diskette, &results->next);
    return results->has_next && results->next.tick <= results->runtime->stretch.end
               ? results->next.tick
               : TICK_NEVER;
}

enum move results_move(struct results *results, uint64_t goal, struct error *err)
{
    struct runtime *runtime = results->runtime;
    uint64_t end = MIN(results->facts->last, runtime->stretch.end);
    uint64_t target = MIN(MIN(goal, end), peek(results));

    if (runtime->now >= end)
        return diskette_is_whole(results->diskette, err) ? MOVE_ENDED : MOVE_FAULT;
    if (runtime->interval_given && results->opened != TICK_NEVER)
        target = MIN(target, joined_end(results, results->opened));
    runtime->now = MAX(runtime->now, target);
    for (; peek(results) <= runtime->now; results->has_next = false) {
        const struct entry *entry = &results->next;

        if (entry->kind == ENTRY_GAP)
            runtime_tell_gap(runtime, &entry->record);
        else if (entry->kind == ENTRY_RECORD && entry->record.type == RECORD_COUNTS &&
                 !take_counts(results, entry, err))
            return MOVE_FAULT;
    }
    if (results->opened != TICK_NEVER && (!runtime->interval_given || runtime->now >= end ||
                                          runtime->now >= joined_end(results, results->opened)))
        close_interval(results, runtime->now);
    return MOVE_DONE;
}
