#include "pdu/measure/actor.h"

#include <string.h>

#include "pdu/client/steering.h"
#include "pdu/fleet/address.h"
#include "pdu/measure/nodes.h"

struct actor {
    struct origin *origin;
    struct action_client client;
    struct label author;   /* of one that is no replica */
    struct broker *broker; /* the lease's */
    uint64_t claim;        /* its revision in the log */
    bool calling;          /* an actuator on wires, whose answer has not come */
};

struct actor *actor_new(const struct notes *notes)
{
    struct actor *actor = NEW(struct actor);

    actor->author = action_log_new_name();
    actor->client = (struct action_client){ .author = actor->author.text, .notes = notes };
    return actor;
}

void actor_free(struct actor *actor)
{
    if (!actor)
        return;
    lease_free(actor->client.lease);
    broker_free(actor->broker);
    free(actor);
}

void actor_attach(struct actor *actor, struct origin *origin)
{
    actor->origin = origin;
    actor->client.broker = nodes_fleet(origin) ? fleet_broker(nodes_fleet(origin)) : NULL;
}

static enum acted acted_of(enum outcome outcome)
{
    return outcome == OUTCOME_SUCCESS   ? ACTED_WELL
           : outcome == OUTCOME_CLAIMED ? ACTED_PENDING
           : outcome == OUTCOME_FENCED  ? ACTED_FENCED
                                        : ACTED_BADLY;
}

static enum acted conclude(const struct actor *actor, const struct action_request *request,
                           bool success, const struct error *err)
{
    if (!success)
        notes_say(actor->client.notes, "%s %.200s: %s", request->verb, request->name, err->text);
    return success ? ACTED_WELL : ACTED_BADLY;
}

/* Programs come and go, so the name is looked up each time. */
static enum acted call_on_wires(struct actor *actor, const struct action_request *request,
                                struct error *err)
{
    struct feed *feed = actor->origin->feed;

    if (!actor->calling) {
        if (!feed_learn(feed, err))
            return ACTED_FAULT;
        if (!steering_prepare_call(feed, request->name, request->values.items,
                                   request->values.count, err))
            return ACTED_UNFIT;
        feed_send(feed);
    }

    actor->calling = false;
    if (!master_pump(feed->master, err) || !feed_poll(feed, err))
        return ACTED_UNFIT;
    if (!feed_is_busy(feed) && feed->status.unfinished)
        feed_send(feed);
    actor->calling = feed_is_busy(feed);
    return actor->calling ? ACTED_PENDING
                          : conclude(actor, request, steering_succeeded(feed, err), err);
}

/* A line may be impossible to drive just now, as when it is unplugged. */
static enum acted set_on_wires(const struct actor *actor, const struct action_request *request,
                               struct error *err)
{
    struct feed *feed = actor->origin->feed;
    const struct probe *output = scope_find_output(actor->origin->scope, request->name, err);

    if (!output || !feed_call(feed, err))
        return ACTED_FAULT;
    EMIT(feed_code(feed), OUTPUT, output->id, strcmp(request->values.items[0], "1") == 0);
    return conclude(actor, request, feed_call(feed, err), err);
}

enum acted actor_act(struct actor *actor, const struct action_request *request, struct error *err)
{
    if (actor->origin->feed)
        return strcmp(request->verb, "set") == 0 ? set_on_wires(actor, request, err)
                                                 : call_on_wires(actor, request, err);
    if (!group_check_name(request->name, err))
        return ACTED_FAULT;
    return acted_of(group_act(&actor->client, nodes_fleet(actor->origin), request));
}

void actor_cancel(struct actor *actor)
{
    actor->calling = false;
}

bool actor_is_calling(const struct actor *actor)
{
    return actor->calling;
}

enum acted actor_claim(struct actor *actor, const word_list *words)
{
    struct action_result result = action_client_claim(&actor->client, words);

    if (result.outcome == OUTCOME_UNKNOWN)
        notes_say(actor->client.notes, "%s", result.reason.text);
    actor->claim = result.revision;
    return acted_of(result.outcome);
}

void actor_settle(struct actor *actor, const word_list *words, bool success)
{
    struct action_result result = { .outcome = success ? OUTCOME_SUCCESS : OUTCOME_FAILURE,
                                    .revision = actor->claim };

    if (!success)
        error_set(&result.reason, "the command failed");
    action_client_settle(&actor->client, words, &result);
}

bool actor_check_level(const char *level, struct error *err)
{
    return steering_parse_level(level, &(unsigned){ 0 }, err);
}

enum acted actor_set_level(struct origin *origin, const char *probes, const char *level,
                           struct error *err)
{
    unsigned number = 0;

    if (!steering_parse_level(level, &number, err) ||
        !(origin->feed ? feed_learn(origin->feed, err) : group_check_name(probes, err)))
        return ACTED_FAULT;
    return (origin->feed ? steering_set_level(origin->feed, probes, number, err)
                         : group_set_level(nodes_fleet(origin), probes, level, err))
               ? ACTED_WELL
               : ACTED_UNFIT;
}

bool actor_take_lease(struct actor *actor, const char *address, const char *name,
                      struct takeover *out, struct error *err)
{
    if (!address_check_name(name, err))
        return FAIL_AT(err, "--replica");
    actor->broker = broker_new(address, err);
    if (!actor->broker || !broker_await(actor->broker, NULL, err))
        return false;
    actor->client.author = name;
    actor->client.lease = lease_new(actor->broker, name, actor->client.notes);
    if (!lease_take(actor->client.lease, &out->state, err) ||
        !broker_await(actor->broker, &out->now_ns, err))
        return false;
    out->outage_ns = lease_outage_ns(actor->client.lease);
    out->state_limit = broker_limit(actor->broker) / 2;
    return true;
}

/* A fresh start must not take the actions of the one before for its own. */
bool actor_number_from(struct actor *actor, uint64_t last, bool afresh, struct error *err)
{
    struct logged_action next = { actor->client.author, last + 1, 0, "" };

    while (afresh && action_log_read(actor->broker, &next).outcome != OUTCOME_NONE)
        next.number++;
    actor->client.number = next.number - 1;
    return !afresh || broker_await(actor->broker, NULL, err);
}

uint64_t actor_last_number(const struct actor *actor)
{
    return actor->client.number;
}

void actor_keep(struct actor *actor, const char *state)
{
    lease_keep(actor->client.lease, state);
}

bool actor_may_act(struct actor *actor)
{
    return !actor->client.lease || lease_confirm(actor->client.lease);
}

bool actor_is_deposed(struct actor *actor)
{
    return !actor_may_act(actor) && lease_is_lost(actor->client.lease);
}
