#include "pdu/job.h"

#include "frames/model.h"
#include "pdu/interrupt.h"
#include "pdu/pace.h"
#include "pdu/stretch.h"
#include "pdu/unknowns.h"

enum { HISTORY_POINTS = 73, MAIN_CHANNEL = 0, SURVEY_CHANNEL = 1, PACE_MS = 10 };

struct run {
    const struct job *job;
    struct feed *feed;
    struct stretch stretch;
    ARRAY(struct plan *) plans; /* by unit */
    struct unknowns unknowns;
    bool measuring;
    bool begun; /* the output */
    bool told_of_races;
    bool surveying;
    struct ratio surveyed_bin;
};

struct ratio job_default_interval(const struct timebase *base)
{
    struct ratio second = { 1, 1 };

    if (base->cycles)
        return RATIO(1000000, 1);
    return ratio_divide(second, base->tick, &second) && second.num >= second.den ? second
                                                                                 : RATIO(1, 1);
}

static void tell_of_races(struct run *run, const struct record *record)
{
    if (run->told_of_races || record->words.races == 0 || !run->feed->info.sampled ||
        run->job->source.clock || run->plans.items[record->unit]->display.options[DISPLAY_LATCH])
        return;
    run->told_of_races = true;
    notes_say(run->job->notes,
              "the word changed at the very sample of %s of its strobes, and was read a sample "
              "before; "
              "if the bus is sampled slowly, add --latch after",
              units_grouped(record->words.races).text);
}

static void begin_output(struct run *run)
{
    const struct job *job = run->job;

    if (run->begun)
        return;
    run->begun = true;
    job->output->start = run->stretch.start;
    output_begin(job->output, job->source.name, &run->feed->info, run->plans.items,
                 run->plans.count);
}

static bool take(void *context, const struct record *record, struct error *err)
{
    struct run *run = context;
    struct output *output = run->job->output;

    switch (record->type) {
    case RECORD_STATUS:
        if (run->measuring && (run->feed->info.kind != SOURCE_FILE || run->job->paced) &&
            record->status.cursor > run->stretch.start)
            begin_output(run);
        return output_flush(output, err);
    case RECORD_GAP:
        begin_output(run);
        output_take(output, NULL, record);
        return true;
    case RECORD_COUNTS:
    case RECORD_SPECTRUM:
    case RECORD_WORDS:
    case RECORD_STATE:
        if (unknowns_take(&run->unknowns, run->feed, record) || record->unit >= run->plans.count)
            return true;
        if (record->type == RECORD_WORDS)
            tell_of_races(run, record);
        begin_output(run);
        output_take(output, run->plans.items[record->unit], record);
        return true;
    default:
        return true;
    }
}

static bool take_survey(void *context, const struct record *record, struct error *err)
{
    struct run *run = context;

    (void)err;
    if (record->type == RECORD_BINNED) {
        run->surveyed_bin = record->bin;
        run->surveying = false;
    }
    return true;
}

static double share_done(const struct run *run, const struct feed *feed)
{
    uint64_t cursor = feed->status.cursor;
    double of_file = feed->info.kind == SOURCE_FILE ? feed->status.progress / 1e6 : -1;

    if (run->stretch.end == TICK_NEVER || cursor < run->stretch.start)
        return of_file;
    return MAX(of_file, quotient_to_double(cursor - run->stretch.start,
                                           run->stretch.end - run->stretch.start));
}

/* Runs the stored program until it halts, or an interrupt comes, or the survey has its answer. */
static bool run_program(struct run *run, struct feed *feed, double speed, struct error *err)
{
    struct pace pace =
        pace_from(&feed->info.timebase, MAX(run->stretch.start, feed->status.cursor), speed);
    bool sound = feed_call(feed, err);

    while (sound && !feed->status.halted && !interrupt_is_pending() &&
           (feed == run->feed || run->surveying)) {
        if (feed == run->feed)
            feed_grow(feed, run->plans.items, run->plans.count);

        /* The clock starts with the output, however long it takes to get to the first tick. */
        bool approaching = speed > 0 && !run->begun;

        feed_run(feed, approaching ? add_saturating(run->stretch.start, 1) : pace_horizon(&pace));
        sound = feed_await(feed, err);
        if (approaching)
            pace = pace_from(&feed->info.timebase, run->stretch.start, speed);
        if (sound && run->job->attend && feed == run->feed)
            run->job->attend(run->job->context, feed);
        if (run->job->show_progress)
            run->job->show_progress(&feed->info.timebase, feed->status.cursor,
                                    share_done(run, feed));
        if (sound && !feed->status.unfinished && !feed->status.halted)
            poll(NULL, 0, PACE_MS);
    }
    return sound;
}

/*
 * Reads a file once beforehand, on a channel of its own: until a spectrum's timer has chosen its
 * bins, or without one, to the end, which `*end` then gets.
 */
static bool survey(struct run *run, const struct display *spectrum, uint64_t *end,
                   struct error *err)
{
    const struct job *job = run->job;
    struct feed_listener listener = { .take = take_survey,
                                      .go_on = interrupt_is_absent,
                                      .context = run };
    struct feed *feed =
        feed_open(job->master, SURVEY_CHANNEL, &job->source, job->library, listener, err);
    struct plan *plan = feed && spectrum ? feed_plan(feed, spectrum, 0, 0, err) : NULL;
    bool sound = feed && (plan || !spectrum);

    run->surveying = true;
    run->surveyed_bin = RATIO(0, 1);
    if (sound) {
        programs_measure(feed_code(feed), run->stretch, &(struct starter){ 0, { 0, 1 } },
                         plan != NULL);
        sound = run_program(run, feed, 0, err);
        *end = feed->status.cursor;
    }
    plan_free(plan);
    feed_close(feed);
    return sound &&
           (!interrupt_is_pending() || FAIL(err, "interrupted before anything was measured"));
}

static bool choose_interval(struct run *run, struct plan *plan, struct error *err)
{
    const struct source_info *info = &run->feed->info;
    struct ratio usual = job_default_interval(&info->timebase);
    uint64_t end = MIN(run->stretch.end, info->length);

    if (plan->interval.num != 0)
        return true;
    if (plan->display.kind == DISPLAY_STATE && run->job->few_states) {
        plan->interval = usual;
        return !run->job->state_interval ||
               plan_parse_interval(&info->timebase, run->job->state_interval, &plan->interval, err);
    }
    if (info->kind != SOURCE_FILE && run->stretch.end == TICK_NEVER) {
        plan->interval = usual;
    } else if (plan->display.kind == DISPLAY_HISTORY) {
        if (info->kind == SOURCE_FILE && info->length == TICK_NEVER &&
            !survey(run, NULL, &end, err))
            return false;
        end -= MIN(end, run->stretch.start);
        plan->interval =
            timebase_round_up(&info->timebase, RATIO(MAX(end, HISTORY_POINTS), HISTORY_POINTS));
    }
    if (run->job->piecemeal && info->kind != SOURCE_FILE &&
        (plan->interval.num == 0 || ratio_compare(plan->interval, usual) > 0))
        plan->interval = usual;
    return true;
}

/* A timer chooses its bins when its first interval ends, at the latest; a file allows better. */
static bool choose_bins(struct run *run, const struct plan *plan, struct error *err)
{
    const struct display *display = &plan->display;
    const char *given_start = display->options[DISPLAY_BIN_START];
    struct ratio start = { 0, 1 };
    uint64_t end = 0;

    if (display->kind != DISPLAY_SPECTRUM || display->options[DISPLAY_BIN] ||
        plan->interval.num == 0 || run->feed->info.kind > SOURCE_SIMULATED ||
        (run->feed->info.kind == SOURCE_SIMULATED && !run->job->length))
        return true;
    if (!survey(run, display, &end, err) ||
        (given_start && !timebase_parse(&run->feed->info.timebase, given_start, &start, err)))
        return false;
    EMIT(feed_code(run->feed), BINS, plan->unit, start.num, start.den, run->surveyed_bin.num,
         run->surveyed_bin.den);
    return true;
}

static bool set_up(struct run *run, struct error *err)
{
    const struct job *job = run->job;
    struct starter starters[ISA_UNITS];
    size_t count = 0;

    if (job->display_count > PLAN_UNITS)
        return FAIL(err, "that is more than the limit of %d displays; measure fewer at once",
                    PLAN_UNITS);
    for (size_t i = 0; i < job->display_count; i++) {
        const struct display *display = &job->displays[i];
        uint64_t states = job->few_states
                              ? display_number(display, DISPLAY_COUNT, MODEL_STATES_AN_INTERVAL)
                              : UINT64_MAX;
        struct plan *plan = feed_plan(run->feed, display, (uint16_t)i, states, err);

        if (plan)
            ARRAY_PUSH(run->plans, plan);
        if (!plan || !choose_interval(run, plan, err) || !choose_bins(run, plan, err))
            return false;
        starters[count++] = (struct starter){ plan->unit, plan->interval };
    }

    const struct plan *state =
        count == 1 && job->displays->kind == DISPLAY_STATE && !job->few_states ? run->plans.items[0]
                                                                               : NULL;

    count -= state != NULL;
    if (unknowns_set_up(&run->unknowns, run->feed, (uint16_t)job->display_count))
        starters[count++] = (struct starter){ run->unknowns.unit, { 0, 1 } };
    if (state)
        programs_trigger(feed_code(run->feed), run->stretch, starters, count, state,
                         display_number(&state->display, DISPLAY_COUNT, 1));
    else
        programs_measure(feed_code(run->feed), run->stretch, starters, count);
    return circuit_check(run->feed->circuit, err);
}

/* Why a run that went without a fault is still not the whole answer, if so. */
static bool check_whole(const struct run *run, bool interrupted, struct error *err)
{
    const struct job *job = run->job;
    const struct feed *feed = run->feed;
    const struct timebase *base = &feed->info.timebase;

    if (interrupted && (feed->info.kind == SOURCE_FILE || job->length))
        return FAIL(err, "interrupted at %s; the results cover only what came before",
                    timebase_moment(base, feed->status.cursor).text);
    if (!interrupted && job->source.clock && feed->status.cursor == 0)
        return FAIL(err, "--clock: \"%.200s\" never rises; name a signal that does",
                    job->source.clock);
    if (!interrupted && run->stretch.start > 0 && feed->status.cursor <= run->stretch.start &&
        job->start)
        return FAIL(
            err, "--start %.60s is not before the end of the source, which lasts %s; give less",
            job->start, timebase_label(base, timebase_length(base, feed->status.cursor), 9).text);
    return true;
}

static bool measure(struct run *run, struct error *err)
{
    const struct job *job = run->job;
    struct feed *feed = run->feed;
    bool keeps_time = job->paced ? feed->info.kind <= SOURCE_SIMULATED
                                 : feed->info.kind == SOURCE_SIMULATED && !job->length;

    run->measuring = true;
    /* Otherwise not until a file that is read flat out gives a result, or another source data. */
    if (!job->output->replaces && !(job->paced && keeps_time))
        begin_output(run);
    if (!run_program(run, feed, keeps_time, err))
        return false;

    bool interrupted = !feed->status.halted;

    feed->listener.go_on = NULL;
    if (interrupted)
        EMIT(feed_code(feed), LIMIT, 0);
    if (!feed_call(feed, err))
        return false;

    bool whole = check_whole(run, interrupted, err);

    if (interrupted && !run->begun)
        return FAIL(err, "interrupted before the first result; nothing was replaced");
    if (whole)
        begin_output(run);
    if (whole || interrupted)
        output_end(job->output);
    return output_flush(job->output, err) && whole && feed_check_whole(feed, err);
}

bool job_run(const struct job *job, struct error *err)
{
    struct run run = { .job = job };
    struct feed_listener listener = {
        .take = take, .go_on = interrupt_is_absent, .context = &run, .notes = job->notes
    };

    run.feed = feed_open(job->master, MAIN_CHANNEL, &job->source, job->library, listener, err);

    bool sound = run.feed && stretch_parse(run.feed, job->start, job->length, &run.stretch, err) &&
                 set_up(&run, err) && measure(&run, err);

    if (!sound) /* the intervals that were finished before a fault are good */
        output_flush(job->output, &(struct error){ 0 });
    feed_close(run.feed);
    for (size_t i = 0; i < run.plans.count; i++)
        plan_free(run.plans.items[i]);
    free(run.plans.items);
    unknowns_free(&run.unknowns);
    return sound;
}
