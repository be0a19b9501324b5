#include "pdu/lang/runtime/replica.h"

#include "base/clock.h"
#include "pdu/lang/runtime/checkpoint.h"
#include "pdu/lang/runtime/intervals.h"
#include "pdu/measure/actor.h"

/* A state is too old to go on from once it is this much more than an interval old, outages aside.
 */
#define STATE_KEEPS_NS (60 * NS_PER_S)

/* What the last holder had read, and this one has yet to. */
enum recall { RECALL_NOTHING, RECALL_LAST_INTERVAL, RECALL_REST };

struct replica {
    struct runtime *runtime;
    struct takeover taken; /* its state is kept until it is restored */
    struct checkpoint checkpoint;
    bool resuming;
    enum recall recall;
};

static bool keep(struct replica *replica, bool with_rules, struct error *err)
{
    const struct contents *contents = replica->runtime->origin->contents;
    struct buffer text = { 0 };

    for (size_t i = 0; i < contents->plan_count; i++)
        if (plan_has_lines(contents->plans[i]) || replica->runtime->last_results.count > 0)
            replica->checkpoint.longest =
                MAX(replica->checkpoint.longest, ratio_ceil(contents->plans[i]->interval, 1));
    if (with_rules)
        replica->checkpoint.filled = replica->runtime->last_interval.filled;
    replica->checkpoint.tick = replica->runtime->now;
    replica->checkpoint.actions = actor_last_number(replica->runtime->actor);
    replica->checkpoint.interval = replica->runtime->interval;

    bool ok = checkpoint_write(&replica->checkpoint, with_rules ? replica->runtime : NULL,
                               replica->taken.state_limit, &text, err);

    if (ok)
        actor_keep(replica->runtime->actor, buffer_text(&text));
    buffer_free(&text);
    return ok;
}

/* Stands by, and then decides whether to go on from the state that it finds. */
static bool take_over(struct replica *replica, struct resumption *resume, struct error *err)
{
    const struct runtime_settings *settings = &replica->runtime->settings;
    struct actor *actor = replica->runtime->actor;
    struct checkpoint found = { 0 };

    if (!actor_take_lease(actor, settings->origin.source.name, settings->replica, &replica->taken,
                          err))
        return false;

    bool known = checkpoint_read(buffer_text(&replica->taken.state), &found);
    bool same = known && found.program == replica->checkpoint.program;
    uint64_t keeps_ns = STATE_KEEPS_NS + replica->taken.outage_ns;
    bool recent =
        known && replica->taken.now_ns < add_saturating(found.origin_ns + found.tick + keeps_ns,
                                                        ratio_ceil(found.interval, 1));
    uint64_t from = found.filled.end ? found.filled.start : found.tick;

    if (known && !(same && recent))
        notes_say(settings->host.notes, "replica %s: starting afresh, as the last state is %s",
                  settings->replica, same ? "over a minute old" : "another program's");
    if (!same || !recent)
        return actor_number_from(actor, found.actions, true, err);
    replica->checkpoint = found;
    replica->resuming = found.has_rules;
    *resume = (struct resumption){ found.origin_ns, from - MIN(from, found.longest), from };
    return actor_number_from(actor, found.actions, false, err);
}

struct replica *replica_new(struct runtime *runtime, struct error *err)
{
    struct replica *replica = NEW(struct replica);

    replica->runtime = runtime;
    replica->checkpoint.program = runtime->fingerprint;
    if (take_over(replica, &runtime->settings.origin.resume, err))
        return replica;
    replica_free(replica);
    return NULL;
}

void replica_free(struct replica *replica)
{
    if (!replica)
        return;
    buffer_free(&replica->taken.state);
    free(replica);
}

void replica_attach(struct replica *replica)
{
    struct runtime *runtime = replica->runtime;

    runtime->range.start = MAX(runtime->range.start, replica->checkpoint.tick);
    replica->checkpoint.origin_ns = runtime->info->utc_ns;
}

bool replica_begin(struct replica *replica, struct error *err)
{
    return replica->resuming || keep(replica, false, err);
}

bool replica_step_down(struct replica *replica, struct error *err)
{
    replica->runtime->deposed = true;
    return FAIL(err, "replica %s: another has taken over", replica->runtime->settings.replica);
}

/* What is recalled is read as one interval. */
static bool count_on(struct replica *replica, enum recall recall, struct error *err)
{
    struct runtime *runtime = replica->runtime;

    replica->recall = recall;
    return intervals_restart(runtime->intervals,
                             recall == RECALL_NOTHING ? runtime->interval : RATIO(0, 1), err);
}

/* By now the first statements have run, and the rules are in force. */
static bool restore(struct replica *replica, struct error *err)
{
    replica->runtime->interval = replica->checkpoint.interval;
    replica->resuming = false;
    return checkpoint_restore(buffer_text(&replica->taken.state), replica->runtime, err) &&
           count_on(replica, replica->checkpoint.filled.end ? RECALL_LAST_INTERVAL : RECALL_NOTHING,
                    err);
}

/*
 * Before any rule runs, a new holder reads the interval that the last one had last, and
 * then any time between that and the state. No `when` is tested, as that has been done.
 */
static enum move recall(struct replica *replica, struct error *err)
{
    struct runtime *runtime = replica->runtime;
    bool fills = replica->recall == RECALL_LAST_INTERVAL;
    uint64_t target = fills ? replica->checkpoint.filled.end : runtime->now;
    enum move move = origin_advance(runtime->origin, target, err);

    if (move == MOVE_FAULT || (move != MOVE_ENDED && runtime->origin->cursor < target))
        return move;
    intervals_stop(runtime->intervals);
    if (intervals_next_is_in(runtime->intervals))
        intervals_close(runtime->intervals, !fills);
    runtime->last_interval.closed = false;
    return count_on(replica, fills && target < runtime->now ? RECALL_REST : RECALL_NOTHING, err)
               ? MOVE_DONE
               : MOVE_FAULT;
}

/* The state is kept once all the rules of an interval's end have run, and before time goes on. */
static bool keep_lease(struct replica *replica, struct error *err)
{
    struct runtime *runtime = replica->runtime;
    bool unkept = runtime->now > replica->checkpoint.tick || !replica->checkpoint.has_rules;

    if (runtime->now == runtime->last_interval.boundary && unkept) {
        replica->checkpoint.has_rules = true;
        if (!keep(replica, true, err))
            return false;
    }
    return !actor_is_deposed(runtime->actor) || replica_step_down(replica, err);
}

bool replica_is_ready(struct replica *replica, enum move *move, struct error *err)
{
    if (replica->resuming) /* which may bring another goal */
        *move = restore(replica, err) ? MOVE_DONE : MOVE_FAULT;
    else if (replica->recall != RECALL_NOTHING)
        *move = recall(replica, err);
    else if (!keep_lease(replica, err))
        *move = MOVE_FAULT;
    else
        return true;
    return false;
}

bool replica_is_resuming(const struct replica *replica)
{
    return replica && replica->resuming;
}
