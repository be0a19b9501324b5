#include "pdu/fleet/actions/lease.h"

#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "pdu/fleet/actions/action_log.h"
#include "pdu/os/interrupt.h"
#include "pdu/os/worker.h"

enum { LOOK_MS = 200 };

#define TERM_NS (3 * NS_PER_S)
#define RENEW_NS (500 * NS_PER_MS)
#define RETRY_NS (100 * NS_PER_MS)
#define NOBODY "-"

/* The register holds "TOKEN HOLDER", and after that line, the state. */
struct lease {
    struct broker *broker;
    char *name, *topic;
    const struct notes *notes;
    struct label holder;
    uint64_t token, revision;
    uint64_t outage_ns;
    struct worker worker;

    /* Under the worker's lock, while it runs. */
    struct buffer state;
    bool changed, writing, lost; /* the first two: the state is not with the servers yet */
    uint64_t renewed_ns;         /* when the last write that succeeded was begun */
};

static char *topic_of(const char *name)
{
    return memory_format("register.lease.%s", name);
}

static uint64_t token_in(struct envelope *envelope)
{
    return strtoull(buffer_text(&envelope->text), NULL, 10);
}

static bool is_held_by(struct envelope *envelope, uint64_t token, const char *holder)
{
    char *line = memory_format("%" PRIu64 " %s\n", token, holder);
    bool held = text_starts_with(buffer_text(&envelope->text), line);

    free(line);
    return held;
}

enum broker_result lease_read_token(struct broker *broker, const char *name, uint64_t *token,
                                    struct error *err)
{
    char *topic = topic_of(name);
    struct envelope envelope = { 0 };
    enum broker_result result = broker_read(broker, topic, &envelope, err);

    *token = token_in(&envelope);
    buffer_free(&envelope.text);
    free(topic);
    return result == BROKER_NOTHING ? BROKER_DONE : result;
}

/*
 * A write that was not answered may have happened, and then the next is refused as if another had
 * written. So a refusal is checked: BROKER_NOTHING only if the lease really is another's.
 */
static enum broker_result write_lease(struct lease *lease, const char *holder, const char *state,
                                      struct error *err)
{
    char *text = memory_format("%" PRIu64 " %s\n%s", lease->token, holder, state);
    enum broker_result result =
        broker_swap(lease->broker, lease->topic, text, &lease->revision, err);
    struct envelope envelope = { 0 };

    if (result == BROKER_NOTHING)
        result = broker_read(lease->broker, lease->topic, &envelope, err);
    if (envelope.sequence != 0) {
        result =
            is_held_by(&envelope, lease->token, lease->holder.text) ? BROKER_AWAY : BROKER_NOTHING;
        if (result == BROKER_AWAY)
            lease->revision = envelope.sequence;
    }
    buffer_free(&envelope.text);
    free(text);
    return result;
}

static bool renew(void *context)
{
    struct lease *lease = context;
    struct error err;

    worker_lock(&lease->worker);
    while (!lease->changed && worker_wait(&lease->worker, lease->renewed_ns + RENEW_NS))
        continue;

    char *state = memory_text(buffer_text(&lease->state));

    lease->writing = lease->changed;
    lease->changed = false;
    worker_unlock(&lease->worker, false);

    uint64_t begun_ns = clock_now_ns();
    enum broker_result result = write_lease(lease, lease->holder.text, state, &err);

    free(state);
    worker_lock(&lease->worker);
    if (result == BROKER_DONE)
        lease->renewed_ns = begun_ns;
    lease->changed |= result == BROKER_AWAY;
    lease->writing = false;
    lease->lost = result == BROKER_NOTHING || result == BROKER_REFUSED;
    worker_unlock(&lease->worker, true);
    if (result == BROKER_AWAY)
        worker_rest(&lease->worker, RETRY_NS);
    return result == BROKER_DONE || result == BROKER_AWAY;
}

struct lease *lease_new(struct broker *broker, const char *name, const struct notes *notes)
{
    struct lease *lease = NEW(struct lease);

    *lease = (struct lease){ .broker = broker,
                             .name = memory_text(name),
                             .topic = topic_of(name),
                             .notes = notes,
                             .holder = action_log_new_name(),
                             .lost = true };
    return lease;
}

void lease_free(struct lease *lease)
{
    if (!lease)
        return;
    worker_stop(&lease->worker);
    if (!lease->lost)
        write_lease(lease, NOBODY, buffer_text(&lease->state), &(struct error){ 0 });
    buffer_free(&lease->state);
    free(lease->topic);
    free(lease->name);
    free(lease);
}

/*
 * A cluster of version 2.9 can let two writes to one revision both through, but never two first
 * writes. So each token is claimed in the action log, as an action is, and no two have the same.
 */
static bool claim_token(struct lease *lease, uint64_t after)
{
    char *author = memory_format("%s.token", lease->name);

    lease->token = MAX(lease->token, after) + 1;

    struct action_result result = action_log_claim(
        lease->broker, &(struct logged_action){ author, lease->token, 0, "take the lease" });

    free(author);
    return result.outcome == OUTCOME_CLAIMED;
}

/*
 * Each waits a time of its own first, so that two seldom try at once. A try that was not answered
 * shows at the next look, as a lease that is already ours.
 */
static enum broker_result try_to_take(struct lease *lease, struct envelope *envelope,
                                      struct error *err)
{
    const char *state = strchrnul(buffer_text(&envelope->text), '\n');

    lease->state.size = 0;
    buffer_add_text(&lease->state, state + (*state != '\0'));
    lease->revision = envelope->sequence;
    poll(NULL, 0, (int)(text_hash(lease->holder.text, strlen(lease->holder.text)) % LOOK_MS));
    if (!claim_token(lease, token_in(envelope)))
        return BROKER_NOTHING;
    lease->renewed_ns = clock_now_ns();
    return write_lease(lease, lease->holder.text, buffer_text(&lease->state), err);
}

bool lease_take(struct lease *lease, struct buffer *state, struct error *err)
{
    struct envelope envelope = { 0 };
    uint64_t seen = 0;
    uint64_t seen_ns = 0;
    enum broker_result result = BROKER_AWAY;

    worker_stop(&lease->worker);
    lease->lost = true;
    while (lease->lost && result != BROKER_REFUSED && !interrupt_is_pending()) {
        uint64_t asked_ns = clock_now_ns();

        result = broker_read(lease->broker, lease->topic, &envelope, err);
        if (result == BROKER_AWAY) { /* nor can the holder renew it, so its term begins anew */
            seen_ns = clock_now_ns();
        } else if (result == BROKER_NOTHING ||
                   (result == BROKER_DONE &&
                    (is_held_by(&envelope, token_in(&envelope), NOBODY) ||
                     is_held_by(&envelope, token_in(&envelope), lease->holder.text) ||
                     (envelope.sequence == seen && asked_ns >= seen_ns + TERM_NS)))) {
            result = try_to_take(lease, &envelope, err);
            lease->lost = result != BROKER_DONE;
        } else if (result == BROKER_DONE && envelope.sequence != seen) {
            if (seen == 0)
                notes_say(lease->notes, "replica %s: standing by", lease->name);
            seen = envelope.sequence;
            seen_ns = clock_now_ns();
        }
        poll(NULL, 0, lease->lost ? LOOK_MS : 0);
        if (result == BROKER_AWAY)
            lease->outage_ns += clock_now_ns() - asked_ns;
    }
    buffer_free(&envelope.text);
    if (lease->lost)
        return result != BROKER_REFUSED && FAIL(err, "interrupted while standing by");
    notes_say(lease->notes, "replica %s: acting, with token %" PRIu64, lease->name, lease->token);
    state->size = 0;
    buffer_add_text(state, buffer_text(&lease->state));
    worker_start(&lease->worker, renew, lease);
    return true;
}

static bool is_sure(const struct lease *lease)
{
    return !lease->changed && !lease->writing && clock_now_ns() < lease->renewed_ns + TERM_NS;
}

bool lease_is_lost(struct lease *lease)
{
    worker_lock(&lease->worker);

    bool lost = lease->lost;

    worker_unlock(&lease->worker, false);
    return lost;
}

bool lease_confirm(struct lease *lease)
{
    uint64_t until_ns = clock_now_ns() + RENEW_NS;
    bool held = false;

    worker_lock(&lease->worker);
    while (!lease->lost && !(held = is_sure(lease)) &&
           !(interrupt_is_pending() && clock_now_ns() > until_ns))
        worker_wait(&lease->worker, clock_now_ns() + RETRY_NS);
    worker_unlock(&lease->worker, false);
    return held;
}

void lease_keep(struct lease *lease, const char *state)
{
    worker_lock(&lease->worker);
    lease->state.size = 0;
    buffer_add_text(&lease->state, state);
    lease->changed = true;
    worker_unlock(&lease->worker, true);
}

uint64_t lease_token(const struct lease *lease)
{
    return lease->token;
}

uint64_t lease_outage_ns(const struct lease *lease)
{
    return lease->outage_ns;
}
