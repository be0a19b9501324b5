#include "pdu/fleet/watch.h"

#include <string.h>

#include "pdu/fleet/muster.h"
#include "pdu/interrupt.h"
#include "pdu/stretch.h"
#include "pdu/supply.h"

enum { HISTORY_POINTS = 73 };

struct watch {
    const struct job *job;
    struct output *tap;
    struct supply supply;
    struct source_info info;
    struct stretch stretch;
    struct muster *muster; /* NULL without a display */
    bool gathers;          /* else the output gets the nodes' own records */
    bool begun, has_results;
    const struct plan *state; /* a state display is that of the first node that has it */
    uint64_t states_left, cursor;
};

/* Records keep the nodes' own intervals, unless others are asked for or they are to be merged. */
static bool choose_interval(struct watch *watch, struct ratio *interval, struct error *err)
{
    const struct job *job = watch->job;
    const struct display *display = job->displays;
    const struct timebase *base = &watch->info.timebase;
    uint64_t end = MIN(watch->stretch.end, watch->info.length);

    watch->gathers = display->kind != DISPLAY_STATE;
    *interval = RATIO(0, 1);
    if (display->options[DISPLAY_INTERVAL])
        return plan_parse_interval(base, display->options[DISPLAY_INTERVAL], interval, err);
    if (end == TICK_NEVER)
        *interval = job_default_interval(base);
    else if (display->kind == DISPLAY_HISTORY)
        *interval = timebase_round_up(
            base, RATIO(MAX(end - MIN(end, watch->stretch.start), HISTORY_POINTS), HISTORY_POINTS));
    if (job->output->class != &text_output &&
        (display->kind == DISPLAY_HISTORY ||
         (display->kind == DISPLAY_ACTIVITY && end == TICK_NEVER)))
        watch->gathers = false;
    return true;
}

/* A node may yet come, so on a fleet a name that nobody has is only worth a note. */
static bool set_up(struct watch *watch, struct error *err)
{
    const struct job *job = watch->job;
    const struct contents *facts = watch->supply.facts;
    struct ratio interval;

    watch->info = facts->info;
    watch->info.kind = watch->supply.fleet ? SOURCE_LIVE : SOURCE_FILE;
    if (!stretch_parse_from(&watch->info.timebase, facts->first, job->start, job->length,
                            &watch->stretch, err))
        return false;
    if (job->display_count == 0 && watch->supply.fleet && facts->plan_count == 0)
        notes_say(job->notes, "no node has published to %s lately; waiting for one that does",
                  facts->source);
    if (job->display_count == 0)
        return true;
    if (!choose_interval(watch, &interval, err))
        return false;
    watch->states_left = job->displays->kind == DISPLAY_STATE
                             ? display_number(job->displays, DISPLAY_COUNT, 1)
                             : UINT64_MAX;
    watch->muster = muster_new(job->displays, interval, watch->stretch.start, watch->supply.fleet,
                               job->notes, err);
    for (size_t i = 0; watch->muster && i < facts->plan_count; i++)
        muster_meet(watch->muster, facts->plans[i]);
    if (!watch->muster || !muster_find_unmet(watch->muster))
        return watch->muster != NULL;
    muster_explain_unmet(watch->muster, watch->supply.facts, err);
    if (watch->supply.fleet)
        notes_say(job->notes, "%s; waiting for one that does", err->text);
    return watch->supply.fleet != NULL;
}

static void begin(struct watch *watch, const struct plan *plan)
{
    struct plan *copy = plan_copy(plan);

    output_begin(watch->job->output, watch->job->source.name, &watch->info, &copy, 1);
    watch->begun = true;
    plan_free(copy);
}

/* Each has a time covered of its own, and one with nothing new has no record: it is not zero. */
static void write_lines(struct output *output, const struct plan *plan, const struct record *record)
{
    for (size_t i = 0; i < record->counts.count; i++) {
        const struct presence *presence = &record->counts.presences[i];
        struct plan one = *plan;
        struct record line = { .type = RECORD_COUNTS,
                               .start = record->start,
                               .end = record->end,
                               .covered = presence->covered,
                               .counts = { .lines = &record->counts.lines[i], .count = 1 } };

        one.columns.items += i;
        one.columns.count = 1;
        if (presence->covered > 0 && !presence->held)
            output_take(output, &one, &line);
    }
}

static void close_interval(struct watch *watch, uint64_t end)
{
    struct record record;

    watch->cursor = end;
    if (!muster_close(watch->muster, end, &record))
        return;
    if (record.type == RECORD_COUNTS && watch->job->output->class != &text_output)
        write_lines(watch->job->output, muster_plan(watch->muster), &record);
    else
        output_take(watch->job->output, muster_plan(watch->muster), &record);
}

/* Closes the intervals that end before `tick`. */
static void close_before(struct watch *watch, uint64_t tick)
{
    while (watch->gathers && muster_due(watch->muster) < tick &&
           muster_due(watch->muster) <= watch->stretch.end)
        close_interval(watch, muster_due(watch->muster));
}

static void hand_over(struct output *output, const struct entry *entry)
{
    if (entry->kind <= ENTRY_GAP)
        output_take(output, entry->plan, &entry->record);
    else
        output_remark(output, &(struct remark){ entry->tick, entry->title, entry->text });
}

static void show_picked(struct watch *watch, const struct entry *entry)
{
    if (entry->record.type == RECORD_STATE && !watch->state) {
        watch->state = entry->plan;
        begin(watch, entry->plan);
    }
    if (entry->record.type != RECORD_STATE || entry->plan == watch->state) {
        hand_over(watch->job->output, entry);
        watch->states_left -= entry->record.type == RECORD_STATE;
    }
}

static bool take(struct watch *watch, const struct entry *entry, struct error *err)
{
    uint64_t first = MAX(watch->stretch.start, watch->supply.fleet ? 1 : 0);
    bool within = (entry->plan ? entry->record.start : entry->tick) >= first;
    struct entry picked = *entry;
    bool wanted =
        within && (!entry->plan || !watch->muster || muster_pick(watch->muster, entry, &picked));

    watch->has_results |= wanted && entry->plan;
    if (wanted && watch->tap)
        hand_over(watch->tap, &picked);
    if (wanted && watch->muster && entry->plan && !watch->gathers)
        show_picked(watch, &picked);
    close_before(watch, entry->tick);
    if (wanted && watch->begun && !entry->plan)
        hand_over(watch->job->output, entry);
    return !watch->gathers || muster_take(watch->muster, entry, err);
}

static bool flush(const struct watch *watch, struct error *err)
{
    return (!watch->begun || output_flush(watch->job->output, err)) &&
           (!watch->tap || output_flush(watch->tap, err));
}

static bool follow(struct watch *watch, struct error *err)
{
    const struct contents *facts = watch->supply.facts;
    enum supply_state state = SUPPLY_GOES_ON;
    struct entry entry;

    while (state == SUPPLY_GOES_ON && !interrupt_is_pending()) {
        while (!interrupt_is_pending() && supply_next(&watch->supply, watch->stretch.end, &entry)) {
            if (watch->muster && watch->states_left == 0)
                return true;
            if (!take(watch, &entry, err))
                return false;
        }
        if (facts->last >= watch->stretch.end || (watch->muster && watch->states_left == 0))
            return !watch->supply.diskette || diskette_is_whole(watch->supply.diskette, err);
        if (!interrupt_is_pending())
            close_before(watch, add_saturating(facts->last, 1));
        state = flush(watch, err) ? supply_await(&watch->supply, err) : SUPPLY_FAILED;
    }
    return state != SUPPLY_FAILED;
}

static bool finish(struct watch *watch, struct error *err)
{
    const struct job *job = watch->job;
    uint64_t end = MIN(watch->stretch.end, watch->supply.facts->last);

    close_before(watch, end);
    if (watch->gathers && end > MAX(watch->cursor, watch->stretch.start))
        close_interval(watch, end);
    if (watch->begun)
        output_end(job->output);
    if (watch->tap)
        output_end(watch->tap);
    if (watch->muster && muster_left_out(watch->muster) > 0)
        notes_say(job->notes,
                  "%s records came from spools after their intervals had closed, and are left out; "
                  "\"pdu history --format json\" gives them all",
                  units_grouped(muster_left_out(watch->muster)).text);
    if (!flush(watch, err))
        return false;
    if (!watch->muster && !watch->has_results)
        return FAIL(err, "no results were recorded: no node sent a whole interval in that time; "
                         "record for longer, or see \"pdu nodes\"");
    if (interrupt_is_pending())
        return (watch->supply.fleet && !job->length) ||
               FAIL(err, "interrupted; the results cover only what came before");
    if (watch->muster && muster_find_unmet(watch->muster))
        muster_explain_unmet(watch->muster, watch->supply.facts, err);
    return !watch->muster || !muster_find_unmet(watch->muster);
}

bool watch_run(const struct job *job, struct output *tap, struct error *err)
{
    struct watch watch = { .job = job, .tap = tap };

    if (!supply_open(job->source.name, job->notes, &watch.supply, err))
        return false;

    bool sound = set_up(&watch, err);

    if (sound && tap) {
        tap->start = watch.stretch.start;
        output_begin(tap, job->source.name, &watch.info, NULL, 0);
        sound = output_flush(tap, err);
    }
    if (sound && watch.muster && job->displays->kind != DISPLAY_STATE)
        begin(&watch, muster_plan(watch.muster));
    sound = sound && follow(&watch, err) && finish(&watch, err);
    muster_free(watch.muster);
    supply_close(&watch.supply);
    return sound;
}

static void add_probes(const struct node *node, struct probes *probes)
{
    struct probe probe = { 0 };
    word_list names = { 0 };

    for (size_t i = 0; i < node->displays.count; i++) {
        const struct plan *plan = node->displays.items[i].plan;

        for (size_t j = 0; plan && j < plan->columns.count; j++) {
            size_t known = 0;

            probe.name = plan->columns.items[j].name;
            while (known < names.count && strcmp(names.items[known], probe.name) != 0)
                known++;
            if (known < names.count)
                continue;
            words_add(&names, probe.name);
            probe.id = (uint32_t)probes_entry_count(probes);
            probe.kind = plan->columns.items[j].sensor ? PROBE_SENSOR : PROBE_WIRE;
            probes_add(probes, &probe);
        }
    }
    words_free(&names);
}

bool watch_list(const char *address, struct output *output, struct error *err)
{
    struct fleet *fleet = fleet_open(address, (struct fleet_start){ 0 }, output->notes, err);
    struct probes *probes = probes_new();
    bool sound = fleet && fleet_catch_up(fleet, err);

    for (size_t i = 0; sound && i < fleet_node_count(fleet); i++)
        add_probes(fleet_node(fleet, i), probes);
    probes_index(probes);
    if (sound)
        output_list(output, address, &fleet_facts(fleet)->info, probes);
    probes_free(probes);
    fleet_close(fleet);
    return sound;
}
