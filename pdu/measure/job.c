#include "pdu/measure/job.h"

#include <string.h>

#include "frames/model.h"
#include "pdu/measure/defaults.h"
#include "pdu/measure/evidence/collector.h"
#include "pdu/measure/gates/expectations.h"
#include "pdu/measure/gates/timing_gate.h"
#include "pdu/measure/prescan.h"
#include "pdu/measure/tee.h"
#include "pdu/measure/wires/backlog.h"
#include "pdu/os/interrupt.h"
#include "pdu/os/pace.h"

enum { PRESCAN_CHANNEL = 1 };

struct run {
    struct job *job;
    struct origin *origin;
    struct prescan prescan;
    uint64_t end;               /* that it has found; or 0 */
    ARRAY(struct plan *) plans; /* by unit */
    measurement_list unbinned;
    struct tree texts;                 /* of the default displays */
    struct output *tap;                /* gets the nodes' own records; or NULL */
    struct expectations *expectations; /* or NULL */
    struct collector *collector;       /* or NULL */
    struct timing_gates timing;
    bool few_states;
    bool begun; /* the output */
    bool has_results;
};

static void begin_output(struct run *run)
{
    struct output *output = run->job->output;

    if (run->begun || !output)
        return;
    run->begun = true;
    output->start = run->origin->range.start;
    output_begin(output, run->origin->name, run->origin->info, run->plans.items, run->plans.count);
}

static void take_result(void *context, const struct plan *plan, const struct record *record)
{
    struct run *run = context;

    if (plan->columns.count == 0 && origin_can(run->origin, ORIGIN_NODES))
        return;
    begin_output(run);
    if (!run->job->transient || record->type != RECORD_TRANSFER)
        output_take(run->job->output, plan, record);
    collector_take(run->collector, plan, record);
    timing_gates_take(&run->timing, plan, record, run->collector);
    if (run->expectations)
        expectations_take(run->expectations, plan, record);
}

static void tap_result(void *context, const struct plan *plan, const struct record *record)
{
    struct run *run = context;

    run->has_results = true;
    if (run->tap)
        output_take(run->tap, plan, record);
}

/* A diskette's remarks are no part of a measurement, but those on nodes say why results stop. */
static void take_entry(void *context, const struct entry *entry)
{
    struct run *run = context;
    bool of_nodes = origin_can(run->origin, ORIGIN_NODES);

    if (entry->plan && run->plans.count == 0 && run->expectations)
        expectations_take(run->expectations, entry->plan, &entry->record);
    if (entry->plan && run->job->display_count == 0)
        tap_result(run, entry->plan, &entry->record);
    if (entry->plan || (entry_is_remark(entry) && !of_nodes))
        return;
    if (run->tap)
        output_entry(run->tap, entry);
    if (!of_nodes)
        begin_output(run);
    if (run->begun)
        output_entry(run->job->output, entry);
}

/* Nodes' records keep their own intervals, unless a picture or a sum needs others. */
static bool keeps_recorded_intervals(const struct run *run, const struct plan *plan, bool endless)
{
    return origin_can(run->origin, ORIGIN_NODES) && run->job->output->class != &text_output &&
           plan_has_lines(plan) && (endless || measurement_of(plan)->against_time);
}

static bool choose_interval(struct run *run, struct measurement *measurement, bool plotted,
                            struct error *err)
{
    const struct origin *origin = run->origin;
    struct plan *plan = measurement->plan;
    struct ratio usual = origin_usual_interval(origin);
    uint64_t end = MIN(origin->range.end, origin->info->length);
    bool file = origin->info->kind == SOURCE_FILE;
    bool endless = !file && origin->range.end == TICK_NEVER;
    bool against_time = measurement_of(plan)->against_time || plotted;

    if (plan->interval.num != 0)
        return true;
    if (plan_is_clocked(plan) && run->job->interval)
        return plan_parse_interval(&origin->info->timebase, run->job->interval, &plan->interval,
                                   err);
    if (plan_is_clocked(plan) && !origin_can(origin, ORIGIN_WIRES)) {
        measurement->as_recorded = against_time;
        return true;
    }
    measurement->as_recorded = keeps_recorded_intervals(run, plan, endless);
    if (measurement->as_recorded)
        return true;
    if (endless || (records_of(plan)->momentary && run->few_states)) {
        plan->interval = usual;
    } else if (against_time && !origin_can(origin, ORIGIN_WIRES) &&
               !origin_can(origin, ORIGIN_NODES)) {
        plan->interval = origin_recorded_interval(measurement, &(bool){ false });
    } else if (against_time) {
        if (file && origin->info->length == TICK_NEVER && run->end == 0 &&
            !prescan_end(&run->prescan, &run->end, err))
            return false;
        end = run->end ? run->end : end;
        plan->interval = origin_filling_interval(origin, end - MIN(end, origin->range.start));
    }
    if (run->job->piecemeal && !file &&
        (plan->interval.num == 0 || ratio_compare(plan->interval, usual) > 0))
        plan->interval = usual;
    return true;
}

/* A timer chooses its bins when its first interval ends, at the latest; a file allows better. */
static bool wants_prescanned_bins(const struct run *run, const struct plan *plan)
{
    const struct origin *origin = run->origin;
    bool repeats = origin->info->kind == SOURCE_FILE ||
                   (origin->info->kind == SOURCE_SIMULATED && origin->range.end != TICK_NEVER);

    return origin_can(origin, ORIGIN_WIRES) && repeats && plan->interval.num != 0 &&
           display_kind_takes(plan->display.kind, DISPLAY_BIN) &&
           !plan->display.options[DISPLAY_BIN];
}

/* Expectations belong to the run, so diskettes and fleets know a display without them. */
static struct display without_expectations(const struct display *display)
{
    struct display bare = *display;

    bare.expectations = (word_list){ 0 };
    return bare;
}

static bool expect(struct run *run, const word_list *texts, const struct plan *plan,
                   struct error *err)
{
    return !run->expectations || !texts || expectations_add(run->expectations, texts, plan, err);
}

/* An expectation is of each interval, so other intervals would change what it means. */
static bool is_plotted(const struct job *job, const struct display *display)
{
    return job->plotted && display->expectations.count == 0 &&
           !(job->expectations && job->expectations->count > 0);
}

static bool add(struct run *run, const struct display *display, struct error *err)
{
    struct display bare = without_expectations(display);
    bool ends = run->job->display_count == 1 && measurements[display->kind]->records->momentary;
    struct request request = {
        .display = &bare,
        .sink = { take_result, run },
        .tap = { tap_result, run },
        .states = ends ? display_number(display, DISPLAY_COUNT, 1)
                  : run->few_states
                      ? display_number(display, DISPLAY_COUNT, MODEL_STATES_AN_INTERVAL)
                      : UINT64_MAX,
        .ends = ends,
        .kept = run->collector != NULL,
        .unmet = UNMET_WAITS,
    };

    if (display->options[DISPLAY_CLOCK] && (run->job->metrics || run->job->in_seconds))
        return FAIL(err,
                    "%s in seconds, and a display with --clock counts cycles; leave that out, or "
                    "give a --library without the display",
                    run->job->metrics ? "--metrics are" : "a fleet keeps time");
    if (run->plans.count == PLAN_UNITS)
        return FAIL(err, "that is more than the limit of %d displays; measure fewer at once",
                    PLAN_UNITS);

    struct measurement *measurement = origin_add(run->origin, &request, err);

    if (!measurement)
        return false;
    ARRAY_PUSH(run->plans, measurement->plan);
    if (!expect(run, &display->expectations, measurement->plan, err) ||
        !choose_interval(run, measurement, is_plotted(run->job, display), err))
        return false;
    if (wants_prescanned_bins(run, measurement->plan))
        ARRAY_PUSH(run->unbinned, measurement);
    return origin_start(run->origin, measurement, err);
}

/* Gives the expectations of a repeated display to the plan that has its words. */
static bool expect_again(struct run *run, const word_list *texts, const char *words,
                         struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && texts->count > 0 && i < run->plans.count; i++) {
        char *own = display_text(&run->plans.items[i]->display);

        ok = strcmp(own, words) != 0 || expect(run, texts, run->plans.items[i], err);
        free(own);
    }
    return ok;
}

/*
 * A diskette knows a display by its words, so a repeat is left out. Nobody asked for a suggested
 * state, whose trigger may come thousands of times a second: a job gets few of those, and none if
 * it is sparing with states already.
 */
static bool add_default(void *context, const struct display *given, bool suggested,
                        struct error *err)
{
    struct run *run = context;
    const struct job *job = run->job;
    struct display display = display_copy(given);
    bool momentary = measurements[display.kind]->records->momentary;
    const char *interval = job->interval                                      ? job->interval
                           : !momentary && !display.options[DISPLAY_INTERVAL] ? job->usual_interval
                                                                              : NULL;
    /* The run's interval is in the source's time, and a clocked display's own is in cycles. */
    bool ok = !interval || display_set(&display, DISPLAY_INTERVAL,
                                       display.options[DISPLAY_CLOCK] ? NULL : interval, err);
    struct display bare = without_expectations(&display);
    char *text = display_text(&bare);

    run->few_states |= suggested;
    if (ok && !(suggested && momentary && job->few_states))
        ok = tree_add_text(&run->texts, text) ? add(run, &display, err)
                                              : expect_again(run, &display.expectations, text, err);
    free(text);
    display_free(&display);
    return ok;
}

static bool add_displays(struct run *run, struct error *err)
{
    const struct job *job = run->job;
    const struct origin *origin = run->origin;
    struct defaults defaults = { .origin = run->origin,
                                 .strict = true,
                                 .one_interval = job->interval != NULL,
                                 .add = add_default,
                                 .context = run };

    for (size_t i = 0; i < job->display_count; i++)
        if (!add(run, &job->displays[i], err))
            return false;
    if (job->display_count > 0)
        return true;
    if (origin_can(origin, ORIGIN_NODES) && origin->contents->plan_count == 0)
        notes_say(origin->listener.notes,
                  "no node has published to %s lately; waiting for one that does", origin->name);
    if (origin_can(origin, ORIGIN_NODES))
        return true;

    bool ok = !job->interval || plan_parse_interval(&origin->info->timebase, job->interval,
                                                    &(struct ratio){ 0 }, err);

    for (size_t i = 0; ok && job->defaults && i < job->defaults->count; i++)
        if (origin_check(run->origin, &job->defaults->items[i], &(struct error){ 0 }))
            ok = add_default(run, &job->defaults->items[i], false, err);
    ok = ok && (run->plans.count > 0 || defaults_choose(&defaults, err));

    defaults_free(&defaults);
    return ok;
}

/* A recording, and metrics, are of results as they were first measured, and not of sums. */
static bool add_outputs(struct run *run, struct error *err)
{
    struct job *job = run->job;
    struct output **first = origin_can(run->origin, ORIGIN_NODES) ? &run->tap : &job->output;
    const struct plan *lone = job->display_count == 1 ? run->plans.items[0] : NULL;

    if (!tee_insert(job, plan_base(lone, &run->origin->info->timebase), first, err))
        return false;
    if (run->tap) {
        run->tap->start = run->origin->range.start;
        output_begin(run->tap, run->origin->name, run->origin->info, NULL, 0);
    }
    return true;
}

static bool flush(const struct run *run, struct error *err)
{
    return (!run->job->output || output_flush(run->job->output, err)) &&
           (!run->tap || output_flush(run->tap, err));
}

static struct recorder *recorder_of(const struct run *run)
{
    return tee_recorder(run->tap ? run->tap : run->job->output);
}

/* Among nodes, the lines of a state are known only once it comes. */
static bool knows_columns(const struct run *run)
{
    return !origin_can(run->origin, ORIGIN_NODES) || run->plans.count == 0 ||
           !records_of(run->plans.items[0])->momentary;
}

/* An output that replaces a file waits until a file gives a result, or another source data. */
static enum move follow(struct run *run, struct error *err)
{
    const struct job *job = run->job;
    struct origin *origin = run->origin;
    const struct timebase *base = &origin->info->timebase;
    bool file = origin->info->kind == SOURCE_FILE;
    bool simulated = origin->info->kind == SOURCE_SIMULATED;
    bool keeps_time = job->paced ? file || simulated : simulated && origin->range.end == TICK_NEVER;
    struct pace pace = pace_from(base, MAX(origin->range.start, origin->cursor), keeps_time);
    enum move move = MOVE_DONE;

    if (job->transient && origin->range.end == TICK_NEVER &&
        (simulated || origin->info->kind == SOURCE_LIVE))
        notes_say(origin->listener.notes, "measuring until Ctrl-C; --for sets an end");
    if (job->output && !job->output->replaces && !(job->paced && keeps_time) && knows_columns(run))
        begin_output(run);
    while (move != MOVE_ENDED && move != MOVE_FAULT && !interrupt_is_pending()) {
        /* The clock starts with the output, however long it takes to get to the first tick. */
        bool approaching = keeps_time && !run->begun;

        move = origin_advance(
            origin, approaching ? add_saturating(origin->range.start, 1) : pace_horizon(&pace),
            err);
        if (approaching)
            pace = pace_from(base, origin->range.start, keeps_time);
        if ((!file || job->paced) && origin->cursor > origin->range.start && knows_columns(run))
            begin_output(run);
        if (!file && run->begun)
            output_pass(job->output, origin->cursor);
        if (move != MOVE_FAULT &&
            !(collector_tend(run->collector, recorder_of(run), err) && flush(run, err)))
            return MOVE_FAULT;
        if (move == MOVE_STARVED)
            origin_wait(origin);
        if (move == MOVE_DONE && job->attend)
            job->attend(job->context, origin->feed);
        if (move == MOVE_DONE && job->show_progress && !origin_can(origin, ORIGIN_FLEET))
            job->show_progress(origin);
    }
    return move;
}

/* Why a run that went without a fault is still no answer, if so. */
static bool check_answered(const struct run *run, struct error *err)
{
    const struct origin_settings *settings = &run->job->origin;
    const struct origin *origin = run->origin;
    const struct timebase *base = &origin->info->timebase;

    if (settings->source.clock && origin->cursor == 0)
        return FAIL(err, "--clock: \"%.200s\" never rises; name a signal that does",
                    settings->source.clock);
    if (settings->start && origin->range.start > 0 && origin->cursor <= origin->range.start)
        return FAIL(
            err, "--start %.60s is not before the end of the source, which lasts %s; give less",
            settings->start, timebase_label(base, timebase_length(base, origin->cursor), 9).text);
    for (size_t i = 0; i < run->plans.count; i++)
        if (!origin_check_answered(origin->measurements.items[i], err))
            return false;
    return true;
}

static bool finish(struct run *run, bool interrupted, struct error *err)
{
    const struct job *job = run->job;
    struct origin *origin = run->origin;

    if (!origin_end(origin, err))
        return false;
    if (interrupted && job->output && !run->begun && knows_columns(run))
        return FAIL(err, "interrupted before the first result; nothing was replaced");

    bool whole = !interrupted
                     ? check_answered(run, err)
                     : (origin->info->kind != SOURCE_FILE && !job->origin.length) ||
                           FAIL(err, "interrupted at %s; the results cover only what came before",
                                timebase_moment(&origin->info->timebase, origin->cursor).text);

    if (whole && knows_columns(run))
        begin_output(run);
    whole &= collector_finish(run->collector, recorder_of(run), whole ? err : &(struct error){ 0 });
    if (run->begun && (whole || interrupted))
        output_end(job->output);
    if (run->tap)
        output_end(run->tap);
    if (!flush(run, err))
        return false;
    if (run->plans.count == 0 && !run->has_results)
        return FAIL(err, "no results were recorded: no node sent a whole interval in that time; "
                         "record for longer, or see \"pdu nodes\"");
    if (whole && origin->garbled && job->gates && job->gates->list.count > 0 &&
        origin_check_whole(origin, err))
        return FAIL(err, "a bus was garbled, so no test can pass; mend its setting");
    return origin_check_whole(origin, err) && whole;
}

static bool prepare_expectations(const struct run *run, struct error *err)
{
    if (!run->expectations)
        return true;
    expectations_follow(run->expectations, run->plans.items, run->plans.count);
    return expectations_check(run->expectations, run->plans.items, run->plans.count, err);
}

/* With nothing that could have a moment, the DCU is spared the work. */
static bool prepare_evidence(const struct run *run, struct error *err)
{
    word_list tested = { 0 };
    bool wanted = run->expectations && expectations_list_signals(run->expectations, &tested);

    for (size_t i = 0; i < run->plans.count; i++)
        wanted |= collector_heeds(run->plans.items[i]);

    bool ok = !wanted || collector_follow(run->collector, &tested, NULL, err);

    words_free(&tested);
    return ok;
}

bool job_run(struct job *job, struct error *err)
{
    struct run run = { .job = job, .few_states = job->few_states };

    job->origin.listener = (struct origin_listener){ take_entry, interrupt_is_absent, &run,
                                                     job->origin.listener.notes };
    /* For the scan that names the right setting of a bus. */
    for (size_t i = 0; i < job->display_count; i++)
        if (job->displays[i].kind == DISPLAY_DECODE)
            backlog_keep_unless_file(&job->origin.source);
    run.origin = origin_open(&job->origin, err);
    run.prescan = (struct prescan){ run.origin, &job->origin, PRESCAN_CHANNEL, job->show_progress };
    if (run.origin && job->diskette.path && job->diskette.evidence_size > 0)
        run.collector = collector_new(run.origin);
    if (run.collector && job->gates && origin_can(run.origin, ORIGIN_WIRES) &&
        !job->diskette.append && !job->transient)
        job->gates->diskette = job->diskette.path;
    run.expectations = job->gates ? expectations_new(job->gates, run.origin, run.collector) : NULL;

    bool ok = run.origin && add_displays(&run, err) && expect(&run, job->expectations, NULL, err) &&
              prepare_expectations(&run, err) && prepare_evidence(&run, err) &&
              (run.unbinned.count == 0 || prescan_bins(&run.prescan, &run.unbinned, err)) &&
              origin_begin(run.origin, err) && add_outputs(&run, err) && flush(&run, err);
    enum move move = ok ? follow(&run, err) : MOVE_FAULT;

    ok = move != MOVE_FAULT && finish(&run, move != MOVE_ENDED, err);
    if (!ok) { /* the intervals that were finished before a fault are good */
        collector_finish(run.collector, recorder_of(&run), &(struct error){ 0 });
        flush(&run, &(struct error){ 0 });
    }
    if (run.expectations)
        expectations_conclude(run.expectations, run.plans.items, run.plans.count);
    timing_gates_conclude(&run.timing, run.origin, job->gates);
    expectations_free(run.expectations);
    output_free(run.tap);
    origin_close(run.origin);
    collector_free(run.collector);
    tree_free(&run.texts, free);
    free(run.plans.items);
    free(run.unbinned.items);
    return ok;
}
