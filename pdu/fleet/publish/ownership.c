#include "pdu/fleet/publish/ownership.h"

#include <stdatomic.h>
#include <string.h>

#include "base/text.h"
#include "pdu/fleet/actions/action_client.h"
#include "pdu/fleet/timing.h"

/* The register holds "SPOOL PROCESS", or nothing once it has been handed back. */
struct ownership {
    struct broker *broker;
    const char *node;
    char *topic;
    char *spool, *owner; /* how the texts of that spool start, and our own text */
    uint64_t revision, claim_ns;
    atomic_uint_least64_t renewed_ns; /* when the last write that succeeded was begun; or 0 */
    uint64_t seen, seen_ns;           /* another's revision, and since when it has stood still */
};

struct ownership *ownership_new(struct broker *broker, const char *node, const char *spool)
{
    struct ownership *ownership = NEW(struct ownership);

    ownership->broker = broker;
    ownership->node = node;
    ownership->topic = memory_format("register.node.%s", node);
    ownership->spool = memory_format("%s ", spool);
    ownership->owner = memory_format("%s %s", spool, action_log_new_name().text);
    return ownership;
}

void ownership_free(struct ownership *ownership)
{
    struct error ignored;

    if (!ownership)
        return;
    if (ownership_is_sure(ownership))
        broker_swap(ownership->broker, ownership->topic, "", &ownership->revision, &ignored);
    free(ownership->topic);
    free(ownership->spool);
    free(ownership->owner);
    free(ownership);
}

static bool was_renewed_within(const struct ownership *ownership, uint64_t length_ns)
{
    uint64_t renewed_ns = ownership->renewed_ns;

    return renewed_ns != 0 && clock_now_ns() - renewed_ns < length_ns;
}

bool ownership_is_sure(const struct ownership *ownership)
{
    return was_renewed_within(ownership, FLEET_STALE_NS);
}

uint64_t ownership_claim_ns(const struct ownership *ownership)
{
    return ownership->claim_ns;
}

static enum broker_result refuse(struct ownership *ownership, struct error *err)
{
    error_set(
        err,
        ownership->claim_ns
            ? "another publisher took the name %s while this one was away; give another --node"
            : "the fleet has a node %s already; give another --node",
        ownership->node);
    ownership->renewed_ns = 0;
    return BROKER_REFUSED;
}

static enum broker_result write_owner(struct ownership *ownership, struct error *err)
{
    return broker_swap(ownership->broker, ownership->topic, ownership->owner, &ownership->revision,
                       err);
}

/* Only one process can have a spool open, so an owner with ours that does not answer has died. */
static enum broker_result challenge(struct ownership *ownership, struct envelope *envelope,
                                    uint64_t asked_ns, struct error *err)
{
    word_list question = { .items = (char *[]){ (char[]){ "who" } }, .count = 1 };
    bool vacant = envelope->text.size == 0;
    bool renewed = !vacant && ownership->seen != 0 && ownership->seen != envelope->sequence;

    if (ownership->seen != envelope->sequence || ownership->seen_ns == 0)
        ownership->seen_ns = clock_now_ns();
    ownership->seen = vacant ? 0 : envelope->sequence;
    if (ownership->claim_ns != 0
            ? envelope->sequence != 0 /* or the servers have lost their store */
            : renewed || action_client_request(ownership->broker, ownership->node, &question, err))
        return refuse(ownership, err);
    if (!vacant && !text_starts_with(buffer_text(&envelope->text), ownership->spool) &&
        asked_ns < ownership->seen_ns + FLEET_STALE_NS)
        return BROKER_NOTHING;
    return write_owner(ownership, err);
}

/* A write that was not answered may have happened, so this goes by what the register holds. */
static enum broker_result take(struct ownership *ownership, struct error *err)
{
    uint64_t asked_ns = clock_now_ns();
    struct envelope envelope = { 0 };
    enum broker_result result = broker_read(ownership->broker, ownership->topic, &envelope, err);

    ownership->revision = envelope.sequence;
    if (result == BROKER_DONE && strcmp(buffer_text(&envelope.text), ownership->owner) == 0)
        result = write_owner(ownership, err);
    else if (result == BROKER_DONE || result == BROKER_NOTHING)
        result = challenge(ownership, &envelope, asked_ns, err);
    buffer_free(&envelope.text);
    if (result == BROKER_DONE && ownership->claim_ns == 0)
        result = broker_time(ownership->broker, &ownership->claim_ns, err);
    if (result == BROKER_AWAY) /* nor can the owner renew it, so its term begins anew */
        ownership->seen_ns = 0;
    return result;
}

enum broker_result ownership_keep(struct ownership *ownership, struct error *err)
{
    uint64_t begun_ns = clock_now_ns();

    if (was_renewed_within(ownership, FLEET_GREETING_NS))
        return BROKER_DONE;

    enum broker_result result =
        ownership->renewed_ns ? write_owner(ownership, err) : BROKER_NOTHING;

    if (result == BROKER_NOTHING)
        result = take(ownership, err);
    if (result == BROKER_DONE)
        ownership->renewed_ns = begun_ns;
    return result;
}
