/*
 * A scout channel marks every trigger. A second one follows it, `before` behind, and traces only
 * the windows, so busy signals cost little between them. Where that cannot be (see backlog.h), and
 * in a pipe, which waits for its slowest channel, the scout itself traces all along.
 */
#include "pdu/measure/origin_class.h"
#include "pdu/measure/wires/backlog.h"
#include "pdu/measure/wires/capturing.h"
#include "pdu/measure/wires/occurrences.h"
#include "pdu/os/interrupt.h"
#include "pdu/os/pace.h"

struct every {
    struct capturing *run; /* its feed traces */
    struct feed *scout;    /* may be that same one */
    struct occurrences *occurrences;
    bool tracing;
};

static bool take_trace(void *context, const struct record *record, struct error *err)
{
    struct every *every = context;

    return (record->type != RECORD_STATE && record->type != RECORD_GAP) || !every->tracing ||
           occurrences_take(every->occurrences, record, err);
}

static bool take_scouted(void *context, const struct record *record, struct error *err)
{
    struct every *every = context;

    if (record->type == RECORD_MARK)
        occurrences_add(every->occurrences, record->start);
    if (record->type == RECORD_GAP)
        record_note_gap(record, &every->scout->info, every->scout->listener.notes);
    return every->scout != every->run->feed || take_trace(every, record, err);
}

static bool open_follower(struct every *every, struct error *err)
{
    struct capturing *run = every->run;

    run->source.beside = source_is_shared(run->feed->info.kind) ? run->feed : NULL;

    struct feed *follower =
        backlog_open(run->feed, run->source, run->feed->status.cursor,
                     (struct feed_listener){ take_trace, .context = every }, err);

    if (!follower)
        return false;
    run->feed = follower;
    EMIT(feed_code(follower), LIMIT, run->range.end);
    return capturing_plan_trace(run, err) && circuit_check(follower->circuit, err) &&
           feed_call(follower, err);
}

static bool set_up(struct every *every, struct error *err)
{
    struct capturing *run = every->run;
    enum source_kind kind = run->feed->info.kind;

    every->tracing = kind == SOURCE_PIPE || run->source.clock ||
                     (kind == SOURCE_LIVE && !backlog_suffices(&run->source, run->has_memory));
    every->scout->listener.take = take_scouted;
    every->scout->listener.context = every;
    capturing_add_approach(run, run->range);
    if (every->tracing ? !capturing_plan_trace(run, err) : !capturing_fit_backlog(run, err))
        return false;
    if (every->tracing)
        EMIT(&run->program, START, CAPTURE_UNIT, 0, 1);
    if (!capturing_add_wait(run, true, err) || !capturing_store_program(run, err) ||
        (!every->tracing && !open_follower(every, err)))
        return false;
    every->occurrences = occurrences_new(&(struct occurrence_settings){
        .files = run->capture->files,
        .waveform = capturing_waveform(run),
        .info = &run->feed->info,
        .range = run->range,
        .before = run->before,
        .after = run->after,
        .backlog = capturing_recent_bytes(run),
        .notes = run->capture->origin.listener.notes,
    });
    return true;
}

/* It goes on tracing for as long as it stands still, since a later window may start behind it. */
static bool approach(struct every *every, uint64_t tick, struct error *err)
{
    struct feed *feed = every->run->feed;

    if (every->tracing)
        EMIT(feed_code(feed), STOP, CAPTURE_UNIT);
    every->tracing = false;
    EMIT(feed_code(feed), APPROACH, tick);
    return feed_call(feed, err);
}

/* A state at the cursor shows that no gap, which is told only when over, is open there. */
static bool trace_to(struct every *every, uint64_t tick, struct error *err)
{
    struct feed *feed = every->run->feed;

    if (!every->tracing)
        EMIT(feed_code(feed), START, CAPTURE_UNIT, 0, 1);
    every->tracing = true;
    EMIT(feed_code(feed), ADVANCE, tick);
    if (tick >= occurrences_window(every->occurrences).end && tick < every->scout->status.cursor)
        EMIT(feed_code(feed), SAMPLE, CAPTURE_UNIT);
    return feed_call(feed, err);
}

/* Does all that the triggers so far allow. Past a window that ends in a gap, its steps double. */
static bool follow(struct every *every, struct error *err)
{
    const struct status *status = &every->run->feed->status;
    uint64_t scouted = every->scout->status.halted ? TICK_NEVER : every->scout->status.cursor;
    bool ok = true;

    while (ok && !status->ended && status->cursor < scouted) {
        struct time_range window = occurrences_window(every->occurrences);
        uint64_t idle_to = MIN(window.start, scouted - MIN(scouted, every->run->before));
        uint64_t step = status->cursor < window.end ? window.end - status->cursor
                                                    : status->cursor - window.end + 1;

        if (window.start <= status->cursor)
            ok = trace_to(every, status->cursor + MIN(step, scouted - status->cursor), err);
        else if (idle_to > status->cursor && (scouted != TICK_NEVER || window.start != TICK_NEVER))
            ok = approach(every, idle_to, err);
        else
            break;
    }
    return ok;
}

static bool tend(struct every *every, struct error *err)
{
    struct feed *feed = every->run->feed;

    if (feed != every->scout)
        return follow(every, err);
    if (feed->status.ended || occurrences_window(every->occurrences).end > feed->status.cursor)
        return true;
    EMIT(feed_code(feed), SAMPLE, CAPTURE_UNIT);
    feed_send(feed);
    return feed_await(feed, err);
}

static bool end_at_cursor(struct feed *feed, struct error *err)
{
    feed->listener.go_on = NULL;
    EMIT(feed_code(feed), LIMIT, 0);
    return feed_call(feed, err);
}

static bool scout_all(struct every *every, struct error *err)
{
    struct capturing *run = every->run;
    struct feed *scout = every->scout;
    struct pace pace =
        pace_from(&scout->info.timebase, run->range.start,
                  scout->info.kind == SOURCE_SIMULATED && run->range.end == TICK_NEVER);

    while (!scout->status.halted && !interrupt_is_pending()) {
        feed_run(scout, pace_horizon(&pace));
        if (!feed_await(scout, err))
            return false;

        bool rests = !scout->status.unfinished && !scout->status.halted;

        if (!tend(every, err))
            return false;
        capturing_show_progress(run, scout);
        if (rests)
            poll(NULL, 0, CAPTURE_PACE_MS);
    }
    run->interrupted = !scout->status.halted;
    return end_at_cursor(run->feed, err) && end_at_cursor(scout, err) &&
           occurrences_finish(every->occurrences, run->feed->status.cursor, err);
}

static bool check_end(const struct every *every, struct error *err)
{
    const struct feed *scout = every->scout;

    if (every->run->interrupted &&
        (scout->info.kind == SOURCE_FILE || every->run->range.end != TICK_NEVER))
        return FAIL(err, "interrupted at %s; the files hold what came before",
                    timebase_moment(&scout->info.timebase, scout->status.cursor).text);
    if (!every->run->interrupted && scout->status.cursor <= every->run->range.start)
        return capturing_refuse_nothing(every->run, scout, err);
    return feed_check_whole(scout, err);
}

bool capture_every(struct capturing *run, struct error *err)
{
    struct every every = { .run = run, .scout = run->feed };
    bool ok = set_up(&every, err) && scout_all(&every, err) && check_end(&every, err);

    every.scout->listener.take = run->feed->listener.take = NULL;
    occurrences_free(every.occurrences);
    if (every.scout != run->feed)
        feed_close(every.scout);
    return ok;
}
