#include "pdu/lang/runtime/schedule.h"

#include "base/clock.h"
#include "pdu/lang/runtime/active_rules.h"
#include "pdu/lang/runtime/headless_displays.h"
#include "pdu/lang/runtime/intervals.h"
#include "pdu/lang/runtime/program_evidence.h"
#include "pdu/lang/runtime/replica.h"
#include "pdu/measure/actor.h"

#define GRACE_NS (100 * NS_PER_MS)

enum stage { STAGE_APPROACH, STAGE_RUN, STAGE_FINALLY, STAGE_SNAPSHOTS, STAGE_OVER };

struct schedule {
    struct runtime *runtime;
    enum stage stage;
    struct active_rules rules;
    const struct routine *entered; /* a body that has not started yet */
    struct fiber body, rule;
    bool body_runs;      /* it is not waiting */
    bool ended;          /* the source has */
    uint64_t stop_by_ns; /* after an interrupt: when to give up catching up with the DCU; or 0 */
};

struct schedule *schedule_new(struct runtime *runtime)
{
    struct schedule *schedule = NEW(struct schedule);

    schedule->runtime = runtime;
    schedule->rules = (struct active_rules){ .runtime = runtime,
                                             .next_due = TICK_NEVER,
                                             .next_stop = TICK_NEVER };
    return schedule;
}

void schedule_free(struct schedule *schedule)
{
    if (!schedule)
        return;
    fiber_free(&schedule->body);
    fiber_free(&schedule->rule);
    active_rules_free(&schedule->rules);
    free(schedule);
}

struct active_rules *schedule_active_rules(struct schedule *schedule)
{
    return &schedule->rules;
}

bool schedule_is_idle(const struct schedule *schedule)
{
    return !schedule->entered && schedule->body.calls.count == 0 && schedule->rule.calls.count == 0;
}

bool schedule_is_over(const struct schedule *schedule)
{
    return schedule->stage == STAGE_OVER;
}

struct place schedule_place(const struct schedule *schedule)
{
    return schedule->body.calls.count ? fiber_place(&schedule->body) : (struct place){ 0 };
}

void schedule_enter(struct schedule *schedule, const struct routine *body)
{
    struct runtime *runtime = schedule->runtime;

    schedule->entered = body;
    runtime->pause.deadline = runtime->wires ? runtime->origin->cursor : 0;
}

static void stop_body(struct schedule *schedule)
{
    fiber_stop(&schedule->body);
    schedule->entered = NULL;
    schedule->body_runs = false;
    runtime_end_pause(schedule->runtime);
}

void schedule_cancel(struct schedule *schedule)
{
    if (schedule->rule.calls.count > 0)
        active_rules_drop_present(&schedule->rules);
    fiber_stop(&schedule->rule);
    stop_body(schedule);
    builtins_end_child(schedule->runtime);
}

static void report(struct schedule *schedule, struct faults *faults)
{
    const struct host *host = &schedule->runtime->settings.host;

    host->report(host->context, faults, false);
    faults_clear(faults);
}

/* What has been recorded and what can be had of the snapshots are kept, whatever went wrong. */
static void close_down(struct schedule *schedule, const struct error *failure)
{
    struct runtime *runtime = schedule->runtime;
    struct faults faults = { 0 };
    struct error err;

    schedule_cancel(schedule);
    schedule->stage = STAGE_OVER;
    runtime->failed |= failure != NULL;
    if (failure)
        faults_add_plain(&faults, failure);
    if (!runtime_finish(runtime, &err) && !failure)
        faults_add_plain(&faults, &err);
    if (faults.count > 0) {
        runtime->exit_status = 2;
        report(schedule, &faults);
    }
}

static void begin_finally(struct schedule *schedule)
{
    schedule_cancel(schedule);
    schedule->stage = STAGE_FINALLY;
    active_rules_begin_finally(&schedule->rules);
}

/* The source ends where the DCU is, and the rules get a moment to catch up with that. */
void schedule_end(struct schedule *schedule)
{
    struct wires *wires = schedule->runtime->wires;
    struct error err;

    schedule->ended = true; /* so that no snapshot is waited for */
    if (schedule->stage == STAGE_RUN && wires && !schedule->stop_by_ns) {
        schedule->stop_by_ns = clock_now_ns() + GRACE_NS;
        if (!wires_end(wires, schedule->runtime->now, &err))
            close_down(schedule, &err);
    } else if (schedule->stage == STAGE_RUN) {
        begin_finally(schedule);
    } else if (schedule->stage != STAGE_OVER) {
        close_down(schedule, NULL);
    }
}

/* At a prompt, an error costs only the piece, or the rule, that has it. */
static void fail(struct schedule *schedule, struct faults *faults, bool in_rule)
{
    struct runtime *runtime = schedule->runtime;

    report(schedule, faults);
    if (!runtime->settings.interactive) {
        runtime->exit_status = 2;
        runtime->failed = true;
        close_down(schedule, NULL);
    } else if (in_rule) {
        active_rules_drop_present(&schedule->rules);
        fiber_stop(&schedule->rule);
    } else {
        stop_body(schedule);
    }
}

/* A reply that is left lying would keep waking the owner's loop. */
static enum turn starve(struct schedule *schedule)
{
    struct wires *wires = schedule->runtime->wires;
    struct error err;

    if (!wires || !wires_are_busy(wires))
        return TURN_STARVED;

    enum move move = wires_collect(wires, &err);

    if (move == MOVE_FAULT)
        close_down(schedule, &err);
    return move == MOVE_STARVED ? TURN_STARVED : TURN_TAKEN;
}

static enum turn run_fiber(struct schedule *schedule, struct fiber *fiber)
{
    struct machine *machine = &schedule->runtime->machine;
    bool in_rule = fiber == &schedule->rule;
    struct value result = VALUE_NONE;
    enum halt halt = fiber_run(fiber, machine, &result);

    if (halt == HALT_EXIT && schedule->stage == STAGE_FINALLY) {
        fiber_stop(fiber);
    } else if (halt == HALT_EXIT) {
        begin_finally(schedule);
    } else if (halt == HALT_FAULT) {
        struct faults faults = { 0 };

        fiber_explain(fiber, machine, &faults);
        fail(schedule, &faults, in_rule);
    } else if (halt == HALT_DONE && in_rule) {
        struct place place;

        if (!active_rules_take_result(&schedule->rules, result, &place, &machine->err)) {
            struct faults faults = { 0 };

            faults_add(&faults, place, "%s", machine->err.text);
            fail(schedule, &faults, true);
        }
    } else if (halt == HALT_DONE || halt == HALT_PAUSE) {
        schedule->body_runs = false;
    }
    value_release(result);
    return halt == HALT_AGAIN ? starve(schedule) : TURN_TAKEN;
}

static bool is_pause_over(const struct runtime *runtime)
{
    const struct pause *pause = &runtime->pause;

    for (size_t i = 0; i < pause->watches.count; i++)
        if (pause->watches.items[i]->rose == runtime->now &&
            pause->watches.items[i]->untaken <= runtime->now)
            return true;
    return runtime->now >= pause->deadline;
}

static void wake_body(struct schedule *schedule)
{
    struct error err;

    schedule->body_runs = true;
    schedule->body.resumed = !schedule->entered;
    if (!schedule->entered)
        return;
    fiber_start(&schedule->body, schedule->entered);
    schedule->entered = NULL;
    if (!runtime_begin_piece(schedule->runtime, &err))
        close_down(schedule, &err);
}

static enum move move_on_wires(struct schedule *schedule, struct route route, struct error *err)
{
    struct runtime *runtime = schedule->runtime;
    bool known = intervals_next_is_in(runtime->intervals);
    uint64_t end = intervals_next_end(runtime->intervals);
    bool renews = intervals_want_renewal(runtime->intervals);

    route.goal = MIN(route.goal, end);
    route.unclosed = known ? TICK_NEVER : end;
    if (schedule->rules.stops_at_intervals || renews)
        route.stop = MIN(route.stop, end);

    enum move move = wires_move(runtime->wires, route, &runtime->now, err);

    if (known && runtime->now >= end)
        intervals_close(runtime->intervals, false);
    if (renews && known && move == MOVE_DONE && runtime->now == end &&
        !intervals_renew(runtime, err))
        return MOVE_FAULT;
    /* No rule is to act on an interval that an interrupt has cut short. */
    if (schedule->stop_by_ns && runtime->now == runtime->origin->cursor)
        runtime->last_interval.closed = false;
    if (runtime->tracer && move != MOVE_FAULT &&
        !tracer_tend(runtime->tracer, runtime->now, runtime->uses.past, err))
        return MOVE_FAULT;
    return move;
}

/* `now` follows the cursor, which stops wherever an interval ends. */
static enum move move_on_results(struct runtime *runtime, uint64_t goal, struct error *err)
{
    struct origin *origin = runtime->origin;
    uint64_t end = MIN(origin->range.end,
                       origin_can(origin, ORIGIN_FLEET) ? TICK_NEVER : origin->contents->last);
    enum move move = MOVE_DONE;

    if (runtime->replica && !replica_is_ready(runtime->replica, &move, err))
        return move;
    if (!intervals_next_is_in(runtime->intervals) && origin->cursor <= runtime->now)
        move = origin_advance(origin, goal, err);
    if (move == MOVE_FAULT || (origin->cursor >= end && !origin_end(origin, err)))
        return MOVE_FAULT;

    bool known = intervals_next_is_in(runtime->intervals);

    if (!known && origin->cursor <= runtime->now)
        return move != MOVE_ENDED || origin_check_whole(origin, err) ? move : MOVE_FAULT;
    if (!actor_may_act(runtime->actor))
        return MOVE_STARVED;
    runtime->now = MAX(runtime->now, origin->cursor);
    if (known)
        intervals_close(runtime->intervals, false);
    else if (runtime->intervals)
        intervals_expire(runtime->intervals);
    return MOVE_DONE;
}

static void meet_end(struct schedule *schedule)
{
    struct runtime *runtime = schedule->runtime;
    struct place place = schedule_place(schedule);

    schedule->ended = true;
    if (schedule->stop_by_ns) {
        begin_finally(schedule);
        return;
    }
    runtime->left_waiting = place;
    if (place.script && !runtime->settings.interactive)
        expects_note_wait(runtime, place);
    if (place.script && (runtime->measuring || runtime->settings.interactive))
        notes_say(runtime->settings.host.notes, "%s:%zu: the source has ended before this was over",
                  place.script->name, place_line(place));
    if (runtime->settings.interactive && schedule->entered)
        runtime->pause.deadline = 0;
    else if (runtime->settings.interactive)
        stop_body(schedule);
    else if (schedule->stage == STAGE_RUN)
        begin_finally(schedule);
}

/* No horizon holds back a source that has ended. */
static bool may_move(const struct schedule *schedule, uint64_t horizon, bool waits)
{
    const struct runtime *runtime = schedule->runtime;

    if (schedule->stop_by_ns)
        return true;
    if (runtime->settings.interactive && !waits && schedule->stage == STAGE_RUN)
        return !schedule->ended && horizon > runtime->now &&
               (runtime->settings.follows || runtime->info->kind == SOURCE_LIVE);
    return horizon > runtime->now || (runtime->wires && wires_have_ended(runtime->wires) &&
                                      runtime->origin->cursor <= runtime->now);
}

/* Where a list of changes ends, the last interval may close only after the tick has been had. */
static enum turn move(struct schedule *schedule, uint64_t horizon)
{
    struct runtime *runtime = schedule->runtime;
    bool waits = schedule->entered || schedule->body.calls.count > 0;
    uint64_t stop = MIN(horizon, waits ? runtime->pause.deadline : TICK_NEVER);
    uint64_t before = runtime->now;
    struct route route = { MIN(stop, schedule->rules.next_due),
                           MIN(stop, schedule->rules.next_stop), TICK_NEVER };
    struct error *err = &runtime->machine.err;

    if (!may_move(schedule, horizon, waits))
        return starve(schedule);

    enum move move = runtime->wires ? move_on_wires(schedule, route, err)
                                    : move_on_results(runtime, route.goal, err);

    if (move == MOVE_FAULT)
        close_down(schedule, err);
    else if ((runtime->now != before || runtime->last_interval.closed) &&
             schedule->stage == STAGE_RUN)
        active_rules_begin_tick(&schedule->rules);
    else if (move == MOVE_ENDED)
        meet_end(schedule);
    return move == MOVE_STARVED ? TURN_STARVED : TURN_TAKEN;
}

/* Under a clock, the tick at which a rule comes into force can have an event. */
static enum turn settle_new_rules(struct schedule *schedule)
{
    struct runtime *runtime = schedule->runtime;
    struct error err;
    enum move move = wires_settle(runtime->wires, runtime->now, &err);

    if (move == MOVE_FAULT)
        close_down(schedule, &err);
    else if (move == MOVE_DONE)
        active_rules_begin_tick(&schedule->rules);
    return move == MOVE_STARVED ? TURN_STARVED : TURN_TAKEN;
}

static enum turn approach(struct schedule *schedule)
{
    struct runtime *runtime = schedule->runtime;
    struct error err;
    enum move move =
        runtime->wires ? wires_skip(runtime->wires, runtime->range.start, &err) : MOVE_DONE;

    if (move == MOVE_STARVED)
        return TURN_STARVED;
    schedule->stage = STAGE_RUN;
    if (move == MOVE_FAULT || !runtime_begin(runtime, &err))
        close_down(schedule, &err);
    return TURN_TAKEN;
}

static enum turn take_turn(struct schedule *schedule, uint64_t horizon)
{
    struct runtime *runtime = schedule->runtime;

    if (schedule->rule.calls.count > 0)
        return run_fiber(schedule, &schedule->rule);
    if (schedule->body_runs)
        return run_fiber(schedule, &schedule->body);
    if (schedule->stage == STAGE_APPROACH)
        return approach(schedule);
    if (schedule->stage == STAGE_SNAPSHOTS) {
        if (!schedule->ended && tracer_due(runtime->tracer) != TICK_NEVER)
            return move(schedule, MIN(horizon, MAX(tracer_due(runtime->tracer), runtime->now + 1)));
        close_down(schedule, NULL);
        return TURN_OVER;
    }

    const struct routine *next = active_rules_next(&schedule->rules, !schedule->entered);
    bool waits = schedule->entered || schedule->body.calls.count > 0;

    if (next)
        fiber_start(&schedule->rule, next);
    else if (waits && is_pause_over(runtime))
        wake_body(schedule);
    else if (schedule->stage == STAGE_FINALLY)
        schedule->stage = STAGE_SNAPSHOTS;
    else if (!(waits || schedule->rules.timed || runtime->settings.interactive))
        begin_finally(schedule);
    else if (schedule->rules.unsettled)
        return settle_new_rules(schedule);
    else
        return move(schedule, horizon);
    return TURN_TAKEN;
}

enum turn schedule_turn(struct schedule *schedule, uint64_t horizon)
{
    struct machine *machine = &schedule->runtime->machine;
    enum turn turn = TURN_TAKEN;
    struct error err;

    if (schedule->stage == STAGE_RUN && !program_evidence_tend(schedule->runtime, &err))
        close_down(schedule, &err);
    if (schedule->stop_by_ns && schedule->stage == STAGE_RUN &&
        clock_now_ns() > schedule->stop_by_ns)
        begin_finally(schedule);
    if (schedule->stop_by_ns)
        horizon = TICK_NEVER;
    if (machine->signals)
        signals_collect(machine->signals);
    for (; turn == TURN_TAKEN && machine->budget > 0; machine->budget--)
        turn = schedule->stage == STAGE_OVER ? TURN_OVER : take_turn(schedule, horizon);

    struct headless_displays *headless = schedule->runtime->headless;

    if (headless && schedule->stage != STAGE_OVER &&
        (turn == TURN_STARVED || horizon != TICK_NEVER) && !headless_displays_sync(headless, &err))
        close_down(schedule, &err);
    return turn;
}
