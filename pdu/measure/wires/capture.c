/*
 * A scout channel waits for the trigger, and a second one then traces the window; see backlog.h.
 * A file or a simulation is read anew, so only a shared source may have to be traced all along.
 */
#include "pdu/measure/wires/capture.h"

#include "pdu/measure/origin_class.h"
#include "pdu/measure/wires/backlog.h"
#include "pdu/measure/wires/capturing.h"
#include "pdu/os/interrupt.h"
#include "pdu/os/pace.h"
#include "signals-lib/sensors.h"

static const char *trigger_name(const struct capturing *run)
{
    return run->capture->display->options[DISPLAY_TRIGGER];
}

static struct label length_label(const struct capturing *run, uint64_t ticks)
{
    const struct timebase *base = &run->feed->info.timebase;

    return timebase_label(base, timebase_length(base, ticks), 9);
}

struct waveform capturing_waveform(const struct capturing *run)
{
    return (struct waveform){ .columns = run->plan->columns.items,
                              .column_count = run->plan->columns.count,
                              .scope = &run->feed->scope,
                              .timebase = run->feed->info.timebase,
                              .cycles = run->feed->info.cycle_times,
                              .sampled = run->feed->info.sampled,
                              .start = run->window.start,
                              .trigger = run->trigger };
}

static bool begin_writing(struct capturing *run, struct error *err)
{
    struct waveform waveform = capturing_waveform(run);

    run->writing = true;
    return writer_begin(run->capture->writer, &waveform, err);
}

static bool write_recent(struct capturing *run, struct error *err)
{
    struct time_range rest = { run->window.start, TICK_NEVER };
    uint64_t kept_from = recent_start(&run->recent);

    if (kept_from == TICK_NEVER) /* the first state is yet to come */
        return true;
    if (!recent_replay(&run->recent, rest, NULL, 0, run->capture->writer, err))
        return false;
    if (kept_from > rest.start)
        notes_say(run->capture->origin.listener.notes,
                  "a gap of %s: no longer in the backlog; raise --backlog",
                  length_label(run, kept_from - rest.start).text);
    return true;
}

static bool take_trigger(struct capturing *run, uint64_t tick, struct error *err)
{
    run->trigger = tick;
    run->window.start = MAX(run->range.start, tick - MIN(tick, run->before));
    run->window.end = MIN(run->range.end, add_saturating(tick, run->after));
    notes_say(
        run->capture->origin.listener.notes, "triggered at %s",
        cycle_times_moment(run->feed->info.cycle_times, &run->feed->info.timebase, tick).text);
    return run->recent.state_size == 0 || (begin_writing(run, err) && write_recent(run, err));
}

static bool take_waveform(struct capturing *run, const struct record *record, struct error *err)
{
    if (!run->writing) {
        if (run->recent.state_size > 0) {
            recent_add(&run->recent, record);
            recent_forget(&run->recent, record->start - MIN(record->start, run->before));
        }
        return true;
    }
    if (record->type == RECORD_GAP && record->start <= run->window.start &&
        record->end > run->window.start)
        notes_say(run->capture->origin.listener.notes, "the capture starts with a gap of %s: %s",
                  length_label(run, record->end - run->window.start).text, record->text);
    else if (record->type == RECORD_GAP && record->end > run->window.start)
        record_note_gap(record, &run->feed->info, run->capture->origin.listener.notes);
    return writer_take(run->capture->writer, record, err);
}

static bool take(void *context, const struct record *record, struct error *err)
{
    struct capturing *run = context;

    if (record->type == RECORD_MARK)
        return take_trigger(run, record->start, err);
    if (record->type == RECORD_STATE || record->type == RECORD_GAP)
        return take_waveform(run, record, err);
    return true;
}

static struct feed_listener listener_of(struct capturing *run, const struct notes *notes)
{
    return (struct feed_listener){ take, interrupt_is_absent, run, notes };
}

/* See plan_new(). */
static uint64_t states_of(const struct capturing *run)
{
    return writer_keeps_time(run->capture->writer) ? 0 : 1;
}

/* Checks the signals before any waiting, and learns their names and kind. */
static bool study_signals(struct capturing *run, const struct scope *scope, struct error *err)
{
    struct display signals = *run->capture->display;
    struct circuit *scratch = circuit_new();

    signals.options[DISPLAY_TRIGGER] = NULL;
    signals.signals = (word_list){ 0 };
    for (size_t i = 0; i < run->capture->display->signals.count; i++)
        sensors_list_lines(scope, run->capture->display->signals.items[i], &signals.signals);
    plan_free(run->plan);
    run->plan = plan_new(&signals, scope, scratch, CAPTURE_UNIT, states_of(run), err);
    words_free(&signals.signals);
    run->has_memory = circuit_has_memory(scratch);
    circuit_free(scratch);
    return run->plan != NULL;
}

static bool parse_ticks(const struct capturing *run, const char *option, const char *text,
                        uint64_t *out, struct error *err)
{
    struct ratio ticks = { *out, 1 };

    if (text && !timebase_parse(&run->feed->info.timebase, text, &ticks, err))
        return FAIL_AT(err, "%s", option);
    *out = ratio_ceil(ticks, 1);
    return true;
}

static bool choose_times(struct capturing *run, struct error *err)
{
    const struct capture *capture = run->capture;

    run->range.start = run->feed->status.cursor;
    if (!origin_parse_range(&run->feed->info.timebase, capture->origin.start,
                            capture->origin.length, &run->range, err) ||
        !parse_ticks(run, "--before", capture->before, &run->before, err) ||
        !parse_ticks(run, "--after", capture->after, &run->after, err))
        return false;
    run->after = MAX(run->after, 1);
    run->window = run->range;
    return true;
}

uint64_t capturing_recent_bytes(const struct capturing *run)
{
    uint64_t given = run->capture->origin.source.backlog;

    return given ? given : memory_allowance();
}

bool capturing_fit_backlog(struct capturing *run, struct error *err)
{
    if (run->capture->origin.source.backlog || !source_is_shared(run->feed->info.kind))
        return true;
    EMIT(feed_code(run->feed), LOOKBACK, MIN(run->before, run->range.end - run->range.start));
    return feed_call(run->feed, err) || FAIL_AT(err, "--before");
}

void capturing_add_approach(struct capturing *run, struct time_range range)
{
    EMIT(&run->program, LIMIT, range.end);
    EMIT(&run->program, APPROACH, range.start);
}

bool capturing_plan_trace(struct capturing *run, struct error *err)
{
    struct feed *feed = run->feed;

    feed->scope.notes = NULL; /* they were heard when the signals were studied */

    struct plan *plan = feed_plan(feed, &run->plan->display, CAPTURE_UNIT, states_of(run), err);

    if (!plan)
        return false;
    plan_free(run->plan);
    run->plan = plan; /* only this feed's learns the texts that come */

    struct waveform waveform = capturing_waveform(run);

    feed_drop(feed, CAPTURE_UNIT);
    instruction_encode_list(feed_code(feed), INSTRUCTION(TRACE, CAPTURE_UNIT), plan->nodes.items,
                            waveform_lines(&waveform));
    return true;
}

static bool add_trace(struct capturing *run, struct error *err)
{
    EMIT(&run->program, START, CAPTURE_UNIT, 0, 1);
    return capturing_plan_trace(run, err);
}

bool capturing_add_wait(struct capturing *run, bool again, struct error *err)
{
    size_t start = run->program.size;
    uint16_t node = ISA_LOW;

    if (!feed_compile(run->feed, trigger_name(run), &node, err))
        return FAIL_AT(err, "--trigger");
    EMIT(&run->program, WAIT, node, TICK_NEVER);
    EMIT(&run->program, UNLESS, 0);

    size_t no_rise = run->program.size;

    EMIT(&run->program, MARK, 0);
    if (again)
        EMIT(&run->program, JUMP, start);
    instruction_land(&run->program, no_rise);
    return true;
}

void capturing_show_progress(const struct capturing *run, const struct feed *feed)
{
    double share = feed->info.kind == SOURCE_FILE ? feed->status.progress / 1e6 : -1;

    if (run->window.end != TICK_NEVER)
        share = MAX(share, quotient_to_double(feed->status.cursor, run->window.end));
    if (run->capture->show_progress)
        run->capture->show_progress(&feed->info.timebase, feed->status.cursor, share);
}

bool capturing_store_program(struct capturing *run, struct error *err)
{
    struct feed *feed = run->feed;

    instruction_encode_bytes(feed_code(feed), ISA_STORE, run->program.bytes, run->program.size);
    run->program.size = 0;
    return circuit_check(feed->circuit, err) && feed_call(feed, err);
}

/* Runs it until it halts, or an interrupt ends the source where the cursor is. */
static bool run_program(struct capturing *run, struct error *err)
{
    struct feed *feed = run->feed;
    bool keeps_time = feed->info.kind == SOURCE_SIMULATED && run->window.end == TICK_NEVER;
    struct pace pace =
        pace_from(&feed->info.timebase,
                  run->trigger == TICK_NEVER ? run->range.start : run->trigger, keeps_time);
    bool ok = capturing_store_program(run, err);

    while (ok && !feed->status.halted && !interrupt_is_pending()) {
        feed_run(feed, pace_horizon(&pace));
        ok = feed_await(feed, err);
        capturing_show_progress(run, feed);
        if (ok && !feed->status.unfinished && !feed->status.halted)
            poll(NULL, 0, CAPTURE_PACE_MS);
    }
    run->interrupted = !feed->status.halted;
    feed->listener.go_on = NULL;
    if (run->interrupted)
        EMIT(feed_code(feed), LIMIT, 0);
    return ok && feed_call(feed, err);
}

static bool check_triggered(const struct capturing *run, struct error *err)
{
    if (run->trigger != TICK_NEVER)
        return true;
    if (run->interrupted)
        return FAIL(err, "interrupted before the trigger came, so nothing was written");
    return FAIL(err,
                "--trigger: \"%.200s\" has not risen by the end, at %s, so nothing was written; "
                "\"pdu activity\" shows which signals do",
                trigger_name(run),
                timebase_moment(&run->feed->info.timebase, run->feed->status.cursor).text);
}

static bool trace_window(struct capturing *run, struct error *err)
{
    capturing_add_approach(run, run->window);
    if (!add_trace(run, err) || !begin_writing(run, err))
        return false;
    EMIT(&run->program, ADVANCE, TICK_NEVER);
    return run_program(run, err);
}

static bool trace_all_along(struct capturing *run, struct error *err)
{
    struct waveform waveform = capturing_waveform(run);

    run->recent = recent_of(waveform_lines(&waveform), capturing_recent_bytes(run));
    capturing_add_approach(run, run->range);
    if (!add_trace(run, err) || !capturing_add_wait(run, false, err))
        return false;
    EMIT(&run->program, SLEEP, run->after);
    EMIT(&run->program, LIMIT, 0);
    return run_program(run, err) && check_triggered(run, err);
}

static bool scout(struct capturing *run, struct error *err)
{
    capturing_add_approach(run, run->range);
    return capturing_fit_backlog(run, err) && capturing_add_wait(run, false, err) &&
           run_program(run, err) && check_triggered(run, err);
}

static bool is_shared(const struct capturing *run)
{
    return source_is_shared(run->feed->info.kind);
}

/* The scout keeps a shared source open until the second channel has joined it. */
static bool go_back(struct capturing *run, struct error *err)
{
    run->source.beside = is_shared(run) ? run->feed : NULL;

    struct feed *second =
        backlog_open(run->feed, run->source, run->window.start, listener_of(run, NULL), err);

    feed_close(run->feed);
    run->feed = second;
    if (second)
        second->listener.notes = run->capture->origin.listener.notes;
    return second != NULL;
}

bool capturing_refuse_nothing(const struct capturing *run, const struct feed *feed,
                              struct error *err)
{
    if (run->interrupted)
        return FAIL(err, "interrupted before anything was captured");
    if (run->source.clock && feed->status.cursor == 0)
        return FAIL(err, "--clock: \"%.200s\" never rises; name a signal that does",
                    run->source.clock);
    if (!run->capture->origin.start)
        return FAIL(err, "%.200s lasts no time, so there is nothing to capture", run->source.name);
    return FAIL(err, "--start %.60s is not before the end of the source, which lasts %s; give less",
                run->capture->origin.start, length_label(run, feed->status.cursor).text);
}

static bool scout_to(struct capturing *run, uint64_t cycle, struct error *err)
{
    EMIT(&run->program, APPROACH, cycle);
    return run_program(run, err);
}

/* The scout has found the window among the cycles. It is traced as the source has it. */
static bool leave_cycles(struct capturing *run, struct error *err)
{
    const struct cycle_times *times = run->feed->info.cycle_times;
    const struct status *status = &run->feed->status;
    struct time_range cycles = run->window;

    if (!scout_to(run, add_saturating(run->trigger == TICK_NEVER ? cycles.start : run->trigger, 1),
                  err))
        return false;
    if (status->cursor <= cycles.start)
        return capturing_refuse_nothing(run, run->feed, err);
    run->window.start = cycle_times_start(times, cycles.start);
    if (run->trigger != TICK_NEVER)
        run->trigger = cycle_times_start(times, run->trigger + 1);
    if (cycles.end != TICK_NEVER && !scout_to(run, cycles.end, err))
        return false;
    run->window.end =
        status->cursor < cycles.end ? TICK_NEVER : cycle_times_start(times, cycles.end) + 1;
    run->source.clock = NULL;
    return true;
}

/* Under --clock, that is possible where no signal counts cycles, and the source can be read anew.
 */
static bool study(struct capturing *run, struct error *err)
{
    struct scope unclocked = run->feed->scope;

    unclocked.clock = NULL;
    unclocked.clock_probe = 0;
    run->as_it_was = run->feed->info.cycle_times && !run->capture->files &&
                     writer_keeps_time(run->capture->writer) && !is_shared(run) &&
                     study_signals(run, &unclocked, err) && !run->has_memory;
    return run->as_it_was || study_signals(run, &run->feed->scope, err);
}

static bool trace(struct capturing *run, struct error *err)
{
    if (!trigger_name(run) && !run->as_it_was)
        return trace_window(run, err);
    if (is_shared(run) && !backlog_suffices(&run->source, run->has_memory))
        return trace_all_along(run, err);
    return (!trigger_name(run) || scout(run, err)) && (!run->as_it_was || leave_cycles(run, err)) &&
           go_back(run, err) && trace_window(run, err);
}

static bool finish(struct capturing *run, struct error *err)
{
    const struct feed *feed = run->feed;

    if (feed->status.cursor <= run->window.start)
        return capturing_refuse_nothing(run, run->feed, err);
    if (!writer_finish(run->capture->writer, feed->status.cursor, err))
        return false;
    if (run->interrupted && (feed->info.kind == SOURCE_FILE || run->window.end != TICK_NEVER))
        return FAIL(err, "interrupted at %s; the file holds what came before",
                    timebase_moment(&feed->info.timebase, feed->status.cursor).text);
    return feed_check_whole(feed, err);
}

bool capture_run(const struct capture *capture, struct error *err)
{
    struct capturing run = { .capture = capture,
                             .source = capture->origin.source,
                             .before = 1, /* so that the trigger's rise is an edge in the file */
                             .after = TICK_NEVER,
                             .trigger = TICK_NEVER };

    if (trigger_name(&run) && !run.source.backlog)
        run.source.backlog = BACKLOG_USUAL_BYTES;

    struct master *master = dcu_origin_connect(&capture->origin, err);

    if (master)
        run.feed = feed_open(master, 0, &run.source, capture->origin.library,
                             listener_of(&run, capture->origin.listener.notes), err);

    bool ok = run.feed && choose_times(&run, err) && study(&run, err) &&
              (capture->files ? capture_every(&run, err) : trace(&run, err) && finish(&run, err));

    feed_close(run.feed);
    master_free(master);
    plan_free(run.plan);
    recent_free(&run.recent);
    buffer_free(&run.program);
    return ok;
}
