#include "pdu/fleet/muster.h"

#include <string.h>

#include "base/text.h"
#include "pdu/fleet/timing.h"
#include "pdu/fleet/tree.h"
#include "pdu/replay.h"

/* One signal of one node. */
struct member {
    struct column column;
    uint64_t reached; /* no moment before this is taken again, from another of its displays */
    uint64_t expires; /* its last results stand until then */
    struct count count;
    uint64_t covered;
    bool fresh; /* those two are of the open interval, and not of an earlier one */
};

/* What is wanted of one of a node's displays. */
struct pick {
    const struct plan *from;
    size_t seen;       /* of its columns, which may grow */
    struct plan *plan; /* NULL if it measures in another way */
    ARRAY(size_t) lines;
    ARRAY(struct member *) members;
};

struct muster {
    const struct fleet *fleet;
    const struct notes *notes;
    struct display wanted;    /* without its bins, which need not be the nodes' */
    bool *met;                /* by pattern */
    struct tree picks, names; /* of picks by their plans, and of members by their names */
    ARRAY(struct member *) members;
    struct plan plan;
    const struct pick *first;
    size_t plans_freed; /* by the fleet, when the picks were made */

    uint64_t origin, steps, start, left_out;
    ARRAY(struct count) counts;
    ARRAY(struct presence) presences;
    struct ratio bin_start, bin;
    struct spectrum spectrum;
    struct totals totals;
    bool closed, told_of_bins;
};

static bool counts_signals(const struct muster *muster)
{
    return muster->wanted.kind <= DISPLAY_HISTORY;
}

static int compare_picks(const void *first, const void *second)
{
    return COMPARE((uintptr_t)((const struct pick *)first)->from,
                   (uintptr_t)((const struct pick *)second)->from);
}

static int compare_members(const void *first, const void *second)
{
    return strverscmp(((const struct member *)first)->column.name,
                      ((const struct member *)second)->column.name);
}

static int compare_places(const void *first, const void *second)
{
    return compare_members(*(struct member *const *)first, *(struct member *const *)second);
}

static bool parse_time(const struct display *display, enum display_option option, struct ratio *out,
                       struct error *err)
{
    struct timebase base = timebase_seconds(RATIO(1, NS_PER_S), 0);

    *out = RATIO(0, 1);
    return !display->options[option] || timebase_parse(&base, display->options[option], out, err) ||
           FAIL_AT(err, "--%s", display_option_table[option].name);
}

struct muster *muster_new(const struct display *display, struct ratio interval, uint64_t start,
                          const struct fleet *fleet, const struct notes *notes, struct error *err)
{
    struct muster *muster = NEW(struct muster);

    *muster = (struct muster){
        .fleet = fleet,
        .notes = notes,
        .wanted = display_copy(display),
        .met = memory_new(display->signals.count, sizeof *muster->met),
        .plan = { .display = display_copy(display), .interval = interval, .open = true },
        .picks = { .compare = compare_picks },
        .names = { .compare = compare_members },
        .origin = start,
        .steps = 1,
        .start = start
    };
    display_set(&muster->wanted, DISPLAY_BIN, NULL, err);
    display_set(&muster->wanted, DISPLAY_BIN_START, NULL, err);
    if (parse_time(display, DISPLAY_BIN, &muster->bin, err) &&
        parse_time(display, DISPLAY_BIN_START, &muster->bin_start, err))
        return muster;
    muster_free(muster);
    return NULL;
}

static void free_pick(void *item)
{
    struct pick *pick = item;

    plan_free(pick->plan);
    free(pick->lines.items);
    free(pick->members.items);
    free(pick);
}

static void free_member(void *item)
{
    free(((struct member *)item)->column.name);
    free(item);
}

void muster_free(struct muster *muster)
{
    if (!muster)
        return;
    tree_free(&muster->picks, free_pick);
    tree_free(&muster->names, free_member);
    display_free(&muster->wanted);
    display_free(&muster->plan.display);
    spectrum_clear(&muster->spectrum);
    totals_free(&muster->totals);
    free(muster->plan.columns.items);
    free(muster->members.items);
    free(muster->counts.items);
    free(muster->presences.items);
    free(muster->met);
    free(muster);
}

static struct member *enrol(struct muster *muster, const struct column *column)
{
    struct member *known = tree_find(&muster->names, &(struct member){ .column = *column });

    if (known)
        return known;

    struct member *member = NEW(struct member);

    member->column = *column;
    member->column.name = memory_text(column->name);
    tree_add(&muster->names, member);
    ARRAY_PUSH(muster->members, member);
    return member;
}

static bool is_wanted(struct muster *muster, const char *name)
{
    const word_list *patterns = &muster->wanted.signals;
    bool wanted = patterns->count == 0;

    for (size_t i = 0; i < patterns->count; i++) {
        if (strcmp(patterns->items[i], name) == 0 ||
            fleet_matches(muster->fleet, patterns->items[i], name))
            wanted = muster->met[i] = true;
    }
    return wanted;
}

static void choose_columns(struct muster *muster, struct pick *pick)
{
    for (; pick->seen < pick->from->columns.count; pick->seen++) {
        struct column column = pick->from->columns.items[pick->seen];

        if (!is_wanted(muster, column.name))
            continue;
        if (counts_signals(muster))
            column.first = pick->lines.count;
        ARRAY_PUSH(pick->members, enrol(muster, &column));
        ARRAY_PUSH(pick->lines, pick->seen);
        column.name = memory_text(column.name);
        ARRAY_PUSH(pick->plan->columns, column);
        muster->first = muster->first ? muster->first : pick;
    }
}

static struct pick *add_pick(struct muster *muster, const struct plan *plan)
{
    struct pick *pick = NEW(struct pick);

    pick->from = plan;
    if (replay_agrees(&muster->wanted, &plan->display)) {
        struct plan bare = *plan;

        bare.unit = 0;
        bare.columns.count = 0;
        pick->plan = plan_copy(&bare);
    }
    tree_add(&muster->picks, pick);
    return pick;
}

/* NULL where nothing is wanted of that display. */
static const struct pick *pick_of(struct muster *muster, const struct plan *plan)
{
    if (muster->wanted.kind == DISPLAY_STATE && plan->display.kind != DISPLAY_STATE)
        return NULL;
    if (muster->wanted.kind != DISPLAY_STATE && muster->fleet &&
        muster->plans_freed != fleet_plans_freed(muster->fleet)) {
        muster->plans_freed = fleet_plans_freed(muster->fleet);
        muster->first = NULL;
        tree_free(&muster->picks, free_pick);
    }

    struct pick *known = tree_find(&muster->picks, &(struct pick){ .from = plan });
    struct pick *pick = known ? known : add_pick(muster, plan);

    if (pick->plan)
        choose_columns(muster, pick);
    return pick->lines.count > 0 ? pick : NULL;
}

/* How many of the pick's lines a record has: an early one lacks the signals that came later. */
static size_t lines_in(const struct pick *pick, const struct record *record)
{
    size_t count = pick->lines.count;

    while (count > 0 && pick->lines.items[count - 1] >= record->counts.count)
        count--;
    return count;
}

const struct plan *muster_first_pick(const struct muster *muster)
{
    return muster->first ? muster->first->plan : NULL;
}

bool muster_meet(struct muster *muster, const struct plan *plan)
{
    return pick_of(muster, plan) != NULL;
}

const char *muster_find_unmet(const struct muster *muster)
{
    for (size_t i = 0; i < muster->wanted.signals.count; i++)
        if (!muster->met[i])
            return muster->wanted.signals.items[i];
    return muster->members.count == 0 ? "*" : NULL;
}

void muster_explain_unmet(const struct muster *muster, const struct contents *facts,
                          struct error *err)
{
    const char *pattern = muster_find_unmet(muster);
    const char *kind = measurements[muster->wanted.kind]->name;
    const char *example = "NODE/SIGNAL";
    struct suggestion near = { .typed = pattern };

    for (size_t i = 0; i < facts->plan_count; i++) {
        for (size_t j = 0; j < facts->plans[i]->columns.count; j++) {
            const char *name = facts->plans[i]->columns.items[j].name;

            suggestion_consider(&near, name);
            if (strchr(name, '/') && strcmp(strchr(name, '/') + 1, pattern) == 0)
                example = name;
        }
    }
    if (facts->plan_count == 0)
        error_set(err, "no node has published to %s lately", facts->source);
    else
        error_set(err,
                  "no node has published the %s of \"%.100s\", with those options; a fleet has "
                  "results, not wires, with names such as %.100s%s",
                  kind, pattern, near.best ? near.best : example,
                  muster->fleet ? " (\"pdu nodes\" lists them)" : "");
}

/* Whether the member has had that time already. An earlier record of the same display has not. */
static bool is_repeat(const struct member *member, const struct record *record)
{
    return record->start < member->reached && record->type != RECORD_STATE;
}

bool muster_pick(struct muster *muster, const struct entry *entry, struct entry *out)
{
    const struct pick *pick = entry->plan ? pick_of(muster, entry->plan) : NULL;

    if (!pick)
        return false;
    *out = *entry;
    out->plan = pick->plan;
    out->record.unit = 0;
    if (entry->record.type == RECORD_COUNTS) {
        out->record.counts.count = lines_in(pick, &entry->record);
        ARRAY_RESERVE(muster->counts, pick->lines.count);
        for (size_t i = 0; i < out->record.counts.count; i++)
            muster->counts.items[i] = entry->record.counts.lines[pick->lines.items[i]];
        out->record.counts.lines = muster->counts.items;
    }
    return true;
}

uint64_t muster_due(const struct muster *muster)
{
    return muster->plan.interval.num == 0
               ? TICK_NEVER
               : add_saturating(muster->origin, ratio_ceil(muster->plan.interval, muster->steps));
}

void muster_set_interval(struct muster *muster, struct ratio interval, uint64_t from)
{
    muster->plan.interval = interval;
    muster->origin = from;
    muster->steps = 1;
}

static void reopen(struct muster *muster)
{
    if (muster->closed) {
        spectrum_clear(&muster->spectrum);
        totals_free(&muster->totals);
    }
    muster->closed = false;
}

static void take_counts(struct muster *muster, const struct pick *pick, const struct entry *entry)
{
    const struct record *record = &entry->record;
    bool earlier = entry->tick <= muster->origin;

    if (record->end + FLEET_LATE_NS < MIN(muster->start, entry->tick)) {
        muster->left_out += record->start >= muster->origin && record->end > 0;
        return;
    }
    for (size_t i = 0, lines = lines_in(pick, record); i < lines; i++) {
        struct member *member = pick->members.items[i];
        const struct count *count = &record->counts.lines[pick->lines.items[i]];

        if (is_repeat(member, record))
            continue;
        if (!member->fresh) {
            member->count = (struct count){ 0 };
            member->covered = 0;
        }
        count_add(&member->count, count);
        member->covered += record->covered;
        member->fresh = !earlier;
        member->reached = record->end;
        member->expires =
            add_saturating(entry->tick + FLEET_STALE_NS, ratio_ceil(pick->plan->interval, 1));
    }
}

/* The first bins that come are kept, unless the display has its own. */
static void take_spectrum(struct muster *muster, struct spectrum part)
{
    if (muster->bin.num == 0 && part.bin.num != 0) {
        muster->bin = part.bin;
        if (!muster->plan.display.options[DISPLAY_BIN_START])
            muster->bin_start = part.bin_start;
    }
    if (part.count > 0 && muster->bin.num != 0 &&
        (ratio_compare(part.bin, muster->bin) != 0 ||
         ratio_compare(part.bin_start, muster->bin_start) != 0)) {
        spectrum_rebin(&part, muster->bin_start, muster->bin);
        if (!muster->told_of_bins)
            notes_say(muster->notes,
                      "a node has other bins, so a duration within 1%% of a bin's edge may be "
                      "counted beside it; give all the nodes this --bin for exact counts");
        muster->told_of_bins = true;
    }
    spectrum_merge(&muster->spectrum, &part);
}

bool muster_take(struct muster *muster, const struct entry *entry, struct error *err)
{
    const struct pick *pick = entry->plan ? pick_of(muster, entry->plan) : NULL;
    const struct record *record = &entry->record;

    reopen(muster);
    if (pick && record->type == RECORD_COUNTS)
        take_counts(muster, pick, entry);
    if (!pick || record->type == RECORD_COUNTS || record->end <= muster->origin ||
        is_repeat(pick->members.items[0], record))
        return true;

    struct member *member = pick->members.items[0];

    member->covered = (member->fresh ? member->covered : 0) + record->covered;
    member->fresh = true;
    member->reached = record->end;
    if (record->type == RECORD_SPECTRUM)
        take_spectrum(muster, record->spectrum);
    return record->type != RECORD_WORDS ||
           totals_add(&muster->totals, record->words.values, record->words.count, err);
}

struct plan *muster_plan(struct muster *muster)
{
    struct plan *plan = &muster->plan;
    size_t count = counts_signals(muster) ? muster->members.count : MIN(muster->members.count, 1);

    if (plan->columns.count == count)
        return plan;
    qsort(muster->members.items + plan->columns.count, count - plan->columns.count,
          sizeof(struct member *), compare_places);
    for (size_t i = plan->columns.count; i < count; i++) {
        ARRAY_PUSH(plan->columns, muster->members.items[i]->column);
        plan->columns.items[i].first = i;
    }
    if (!counts_signals(muster) && plan->display.signals.count > 0)
        plan->columns.items[0].name = plan->display.signals.items[0];
    return plan;
}

static void give_counts(struct muster *muster, struct record *out)
{
    size_t count = muster->members.count;

    ARRAY_RESERVE(muster->counts, count);
    ARRAY_RESERVE(muster->presences, count);
    for (size_t i = 0; i < count; i++) {
        const struct member *member = muster->members.items[i];
        bool held = !member->fresh && out->end <= member->expires;

        muster->counts.items[i] = member->fresh || held
                                      ? member->count
                                      : (struct count){ .sensor = member->column.sensor };
        muster->presences.items[i] =
            (struct presence){ member->fresh || held ? member->covered : 0, held };
    }
    out->type = RECORD_COUNTS;
    out->covered = out->end - out->start;
    out->counts.lines = muster->counts.items;
    out->counts.presences = muster->presences.items;
    out->counts.count = count;
}

bool muster_close(struct muster *muster, uint64_t end, struct record *out)
{
    bool known = muster_plan(muster)->columns.count > 0;

    reopen(muster);
    *out = (struct record){ .start = muster->start, .end = end };
    if (counts_signals(muster)) {
        give_counts(muster, out);
    } else if (muster->wanted.kind == DISPLAY_SPECTRUM) {
        out->type = RECORD_SPECTRUM;
        out->spectrum = muster->spectrum;
        out->spectrum.bin_start = muster->bin_start;
        out->spectrum.bin = muster->bin;
    } else {
        totals_sort(&muster->totals);
        out->type = RECORD_WORDS;
        out->words.values = muster->totals.places;
        out->words.count = muster->totals.count;
    }
    for (size_t i = 0; i < muster->members.count; i++) {
        struct member *member = muster->members.items[i];

        if (member->fresh)
            out->covered = MAX(out->covered, MIN(member->covered, end - out->start));
        member->fresh = false;
    }
    muster->closed = true;
    muster->start = end;
    muster->steps++;
    return known;
}

uint64_t muster_left_out(const struct muster *muster)
{
    return muster->left_out;
}
