#include "pdu/lang/nodes.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "pdu/fleet/muster.h"
#include "pdu/lang/checkpoint.h"
#include "pdu/stretch.h"
#include "pdu/supply.h"

/* A state is too old to go on from once it is this much more than an interval old, outages aside.
 */
#define STATE_KEEPS_NS (60 * NS_PER_S)

struct nodes {
    struct runtime *runtime;
    struct supply supply;
    struct display wanted;
    struct muster *muster;            /* from the first move */
    uint64_t origin;                  /* of its intervals */
    ARRAY(struct account *) accounts; /* by its columns */
    ARRAY(const struct node *) live;  /* when the last interval ended */
    uint64_t closed_at;

    struct caller caller;
    struct label author; /* of a program that is no replica */
    struct bus *bus;     /* the lease's */
    struct buffer state; /* that has been taken over, until it is restored */
    struct checkpoint checkpoint;
    bool resuming;
    enum {
        RECALL_NOTHING,
        RECALL_LEDGER,
        RECALL_REST
    } recall; /* of what the last holder had read */
};

static bool keep(struct nodes *nodes, bool with_rules, struct error *err)
{
    struct buffer text = { 0 };

    nodes->checkpoint.tick = nodes->runtime->now;
    nodes->checkpoint.actions = nodes->caller.number;
    nodes->checkpoint.interval = nodes->runtime->interval;

    bool sound = checkpoint_write(&nodes->checkpoint, with_rules ? nodes->runtime : NULL,
                                  bus_limit(nodes->bus) / 2, &text, err);

    if (sound)
        lease_keep(nodes->caller.lease, buffer_text(&text));
    buffer_free(&text);
    return sound;
}

/* A fresh start must not take the actions of the one before for its own. */
static bool pass_used_ids(struct nodes *nodes, struct error *err)
{
    struct deed next = { nodes->caller.author, nodes->caller.number + 1, 0, "" };

    for (; deeds_read(nodes->bus, &next).outcome != OUTCOME_NONE; next.number++)
        nodes->caller.number = next.number;
    return bus_await(nodes->bus, NULL, err);
}

/* Stands by, and then decides whether to go on from the state that it finds. */
static bool take_over(struct nodes *nodes, struct fleet_start *start, struct error *err)
{
    const struct runtime_settings *settings = &nodes->runtime->settings;
    struct checkpoint found = { 0 };
    uint64_t now_ns = 0;

    nodes->bus = bus_new(settings->source.name, err);
    if (!nodes->bus || !bus_await(nodes->bus, NULL, err))
        return false;
    nodes->caller.author = settings->replica;
    nodes->caller.lease = lease_new(nodes->bus, settings->replica, settings->host.notes);
    if (!lease_take(nodes->caller.lease, &nodes->state, err) ||
        !bus_await(nodes->bus, &now_ns, err))
        return false;

    bool known = checkpoint_read(buffer_text(&nodes->state), &found);
    bool same = known && found.program == nodes->checkpoint.program;
    uint64_t keeps_ns = STATE_KEEPS_NS + lease_outage_ns(nodes->caller.lease);
    bool recent = known && now_ns < add_saturating(found.origin_ns + found.tick + keeps_ns,
                                                   ratio_ceil(found.interval, 1));
    uint64_t from = found.filled.end ? found.filled.start : found.tick;

    nodes->caller.number = found.actions;
    if (known && !(same && recent))
        notes_say(settings->host.notes, "replica %s: starting afresh, as the last state is %s",
                  settings->replica, same ? "over a minute old" : "another program's");
    if (!same || !recent)
        return pass_used_ids(nodes, err);
    nodes->checkpoint = found;
    nodes->resuming = found.has_rules;
    *start = (struct fleet_start){ .origin_ns = found.origin_ns,
                                   .tick = from - MIN(from, found.longest) };
    return true;
}

static bool open_supply(struct nodes *nodes, struct error *err)
{
    const struct runtime_settings *settings = &nodes->runtime->settings;
    struct fleet_start start = { 0 };

    if (!settings->replica)
        return supply_open(settings->source.name, settings->host.notes, &nodes->supply, err);
    nodes->checkpoint.program = nodes->runtime->fingerprint;
    if (!take_over(nodes, &start, err))
        return false;
    nodes->supply.fleet = fleet_open(settings->source.name, start, settings->host.notes, err);
    nodes->supply.facts = nodes->supply.fleet ? fleet_facts(nodes->supply.fleet) : NULL;
    return nodes->supply.fleet != NULL;
}

struct nodes *nodes_open(struct runtime *runtime, struct error *err)
{
    const struct runtime_settings *settings = &runtime->settings;
    struct nodes *nodes = NEW(struct nodes);

    nodes->runtime = runtime;
    nodes->author = deeds_new_name();
    nodes->caller = (struct caller){ .author = nodes->author.text, .notes = settings->host.notes };
    if (!open_supply(nodes, err) ||
        !stretch_parse_from(&nodes->supply.facts->info.timebase, nodes->supply.facts->first,
                            settings->start, settings->length, &runtime->stretch, err)) {
        nodes_close(nodes);
        return NULL;
    }
    runtime->info = &nodes->supply.facts->info;
    runtime->stretch.start = MAX(runtime->stretch.start, nodes->checkpoint.tick);
    nodes->checkpoint.origin_ns = runtime->info->utc_ns;
    nodes->caller.bus = nodes->supply.fleet ? fleet_bus(nodes->supply.fleet) : NULL;
    return nodes;
}

void nodes_close(struct nodes *nodes)
{
    if (!nodes)
        return;
    lease_free(nodes->caller.lease);
    bus_free(nodes->bus);
    muster_free(nodes->muster);
    supply_close(&nodes->supply);
    display_free(&nodes->wanted);
    buffer_free(&nodes->state);
    free(nodes->accounts.items);
    free(nodes->live.items);
    free(nodes);
}

bool nodes_want(struct nodes *nodes, const struct signal *signal, struct error *err)
{
    const struct contents *facts = nodes->supply.facts;
    struct display display = { .kind = DISPLAY_ACTIVITY };
    bool of_nodes = !strchr(signal->text, '/') &&
                    (strpbrk(signal->text, "@*?") ||
                     (nodes->supply.fleet && fleet_find_node(nodes->supply.fleet, signal->text)));

    if (*signal->text == '@' && !nodes->supply.fleet)
        return FAIL(err, "a diskette does not keep the groups; name the nodes with a pattern");
    words_add(&display.signals, signal->text);
    words_add(&nodes->wanted.signals, signal->text);

    struct muster *trial = muster_new(&display, RATIO(0, 1), 0, nodes->supply.fleet, NULL, err);

    for (size_t i = 0; i < facts->plan_count && muster_find_unmet(trial); i++)
        muster_meet(trial, facts->plans[i]);

    bool met = of_nodes || !muster_find_unmet(trial);
    bool may_come = nodes->supply.fleet && strchr(signal->text, '/');

    if (!met)
        muster_explain_unmet(trial, facts, err);
    if (!met && may_come)
        notes_say(&nodes->runtime->notes_once, "%s; waiting for one that does", err->text);
    muster_free(trial);
    display_free(&display);
    return met || may_come;
}

void nodes_start(struct nodes *nodes)
{
    nodes->origin = nodes->closed_at = nodes->runtime->now;
    if (nodes->muster)
        muster_set_interval(nodes->muster, nodes->runtime->interval, nodes->origin);
}

bool nodes_step_down(struct nodes *nodes, struct error *err)
{
    const struct runtime_settings *settings = &nodes->runtime->settings;

    nodes->runtime->deposed = true;
    return FAIL(err, "replica %s: another has taken over", settings->replica);
}

/* By now the first statements have run, and the rules are in force. */
static bool settle_in(struct nodes *nodes, struct error *err)
{
    struct runtime *runtime = nodes->runtime;
    bool all = runtime->uses.counts_others || runtime->settings.interactive;

    if (nodes->resuming) {
        runtime->interval = nodes->checkpoint.interval;
        if (!checkpoint_restore(buffer_text(&nodes->state), runtime, err))
            return false;
        nodes->resuming = false;
        nodes->recall = nodes->checkpoint.filled.end ? RECALL_LEDGER : RECALL_NOTHING;
    }
    if (all || nodes->wanted.signals.count == 0)
        words_add(&nodes->wanted.signals, all ? "*" : "");
    nodes->muster =
        muster_new(&nodes->wanted, runtime->interval,
                   nodes->recall == RECALL_LEDGER ? nodes->checkpoint.filled.start : nodes->origin,
                   nodes->supply.fleet, runtime->settings.host.notes, err);
    return nodes->muster != NULL;
}

static int compare_accounts(const void *first, const void *second)
{
    return strverscmp((*(struct account *const *)first)->name,
                      (*(struct account *const *)second)->name);
}

/* Accounts are in order of name, so that all replicas agree, whichever signal each saw first. */
static void fill_ledger(struct nodes *nodes, const struct record *record)
{
    struct ledger *ledger = &nodes->runtime->ledger;
    const struct plan *plan = muster_plan(nodes->muster);
    bool grows = plan->columns.count > nodes->accounts.count;

    for (size_t i = 0; i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];
        const struct node *node =
            nodes->supply.fleet ? fleet_find_node(nodes->supply.fleet, column->name) : NULL;

        if (i == nodes->accounts.count) {
            ARRAY_PUSH(nodes->accounts, ledger_open(ledger, column->name));
            nodes->accounts.items[i]->matchable = true;
            nodes->accounts.items[i]->sensor = column->sensor;
        }

        struct account *account = nodes->accounts.items[i];

        account->count = record->counts.lines[i];
        account->absent = (node && node->stale) || record_covered(record, i) == 0 ||
                          (column->sensor && isnan(count_value(&account->count)));
        account->covered = account->absent ? 0 : record_covered(record, i);
        account->held = record->counts.presences[i].held;
    }
    if (grows)
        qsort(ledger->accounts.items, ledger->accounts.count, sizeof(struct account *),
              compare_accounts);
    nodes->live.count = 0;
    for (size_t i = 0; nodes->supply.fleet && i < fleet_node_count(nodes->supply.fleet); i++)
        if (!fleet_node(nodes->supply.fleet, i)->stale)
            ARRAY_PUSH(nodes->live, fleet_node(nodes->supply.fleet, i));
    ledger->length = record->end - record->start;
    nodes->checkpoint.filled = (struct stretch){ record->start, record->end };
}

static void hold_ledger(struct nodes *nodes)
{
    for (size_t i = 0; i < nodes->accounts.count; i++)
        nodes->accounts.items[i]->held = true;
}

/* While the servers are away, nothing is known of the nodes: no `when` is tested on that. */
static void close_interval(struct nodes *nodes)
{
    struct record record;

    nodes->closed_at = nodes->runtime->now;
    muster_close(nodes->muster, nodes->closed_at, &record);
    if (nodes->supply.fleet && fleet_was_away(nodes->supply.fleet, nodes->closed_at)) {
        hold_ledger(nodes);
        return;
    }
    fill_ledger(nodes, &record);
    nodes->runtime->ledger.closed = true;
}

static bool read_to(struct nodes *nodes, uint64_t tick, struct error *err)
{
    struct runtime *runtime = nodes->runtime;
    struct entry entry;

    while (supply_next(&nodes->supply, tick, &entry)) {
        bool news = entry.tick > runtime->stretch.start;

        if (entry.kind == ENTRY_GAP && news)
            runtime_tell_gap(runtime, &entry.record);
        if (entry.kind == ENTRY_ALERT && news)
            notes_say(runtime->settings.host.notes, "%s", entry.text);
        if (entry.kind <= ENTRY_GAP && entry.record.start > 0 && runtime->settings.metrics)
            metrics_take(runtime->settings.metrics, entry.plan, &entry.record);
        if (entry.plan && entry.record.type == RECORD_COUNTS) {
            nodes->checkpoint.longest =
                MAX(nodes->checkpoint.longest, entry.record.end - entry.record.start);
            if (!muster_take(nodes->muster, &entry, err))
                return false;
        }
    }
    return true;
}

static enum move read_more(struct nodes *nodes, struct error *err)
{
    uint64_t known = nodes->supply.facts->last;

    if (!fleet_refresh(nodes->supply.fleet, 0, err))
        return MOVE_FAULT;
    return nodes->supply.facts->last > known ? MOVE_DONE : MOVE_STARVED;
}

/*
 * Before any rule runs, a new holder reads the interval that the last one had in its ledger, and
 * then any time between that and the state. No `when` is tested, as that has been done.
 */
static enum move recall(struct nodes *nodes, struct error *err)
{
    bool fills = nodes->recall == RECALL_LEDGER;
    uint64_t target = fills ? nodes->checkpoint.filled.end : nodes->origin;
    struct record record;

    if (!read_to(nodes, target, err))
        return MOVE_FAULT;
    if (nodes->supply.facts->last < target)
        return read_more(nodes, err);
    muster_close(nodes->muster, target, &record);
    muster_set_interval(nodes->muster, nodes->runtime->interval, target);
    if (fills)
        fill_ledger(nodes, &record);
    else if (fleet_was_away(nodes->supply.fleet, target))
        hold_ledger(nodes);
    nodes->recall = fills && target < nodes->origin ? RECALL_REST : RECALL_NOTHING;
    return MOVE_DONE;
}

/* The state is kept once all the rules of an interval's end have run, and before time goes on. */
static bool keep_lease(struct nodes *nodes, struct error *err)
{
    struct runtime *runtime = nodes->runtime;
    bool unkept = runtime->now > nodes->checkpoint.tick || !nodes->checkpoint.has_rules;

    if (!nodes->caller.lease)
        return true;
    if (runtime->now == nodes->closed_at && unkept) {
        nodes->checkpoint.has_rules = true;
        if (!keep(nodes, true, err))
            return false;
    }
    return lease_confirm(nodes->caller.lease) || !lease_is_lost(nodes->caller.lease) ||
           nodes_step_down(nodes, err);
}

bool nodes_begin(struct nodes *nodes, struct error *err)
{
    nodes_start(nodes);
    return !nodes->caller.lease || nodes->resuming || keep(nodes, false, err);
}

enum move nodes_move(struct nodes *nodes, uint64_t goal, struct error *err)
{
    struct runtime *runtime = nodes->runtime;
    struct fleet *fleet = nodes->supply.fleet;
    uint64_t end = MIN(runtime->stretch.end, fleet ? TICK_NEVER : nodes->supply.facts->last);

    if (!nodes->muster) /* which may bring another goal */
        return settle_in(nodes, err) ? MOVE_DONE : MOVE_FAULT;
    if (nodes->recall != RECALL_NOTHING)
        return recall(nodes, err);
    if (!keep_lease(nodes, err))
        return MOVE_FAULT;
    if (runtime->now >= end)
        return fleet || supply_await(&nodes->supply, err) == SUPPLY_ENDED ? MOVE_ENDED : MOVE_FAULT;

    uint64_t target = MIN(MIN(goal, end), muster_due(nodes->muster));

    if (!read_to(nodes, target, err))
        return MOVE_FAULT;
    if (fleet && nodes->supply.facts->last < target)
        return read_more(nodes, err);
    if (nodes->caller.lease && !lease_confirm(nodes->caller.lease))
        return MOVE_STARVED;
    runtime->now = target;
    if (target == muster_due(nodes->muster) || target == end)
        close_interval(nodes);
    return MOVE_DONE;
}

const struct fleet *nodes_fleet(const struct nodes *nodes)
{
    return nodes ? nodes->supply.fleet : NULL;
}

size_t nodes_count_live(const struct nodes *nodes, const char *pattern)
{
    size_t count = 0;

    for (size_t i = 0; i < nodes->live.count; i++)
        count += fleet_matches(nodes->supply.fleet, pattern, nodes->live.items[i]->name);
    return count;
}

struct caller *nodes_caller(struct nodes *nodes)
{
    return nodes && nodes->supply.fleet ? &nodes->caller : NULL;
}

bool nodes_is_resuming(const struct nodes *nodes)
{
    return nodes && nodes->resuming;
}
