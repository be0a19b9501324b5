#include "pdu/fleet/publish/ownership.h"

#include <stdatomic.h>
#include <string.h>

#include "base/text.h"
#include "pdu/fleet/actions/action_client.h"
#include "pdu/fleet/timing.h"

/* The register holds "SPOOL PROCESS", or nothing once it has been handed back. */
struct ownership {
    struct bus *bus;
    const char *node;
    char *topic;
    char *spool, *owner; /* how the texts of that spool start, and our own text */
    uint64_t revision, claim_ns;
    atomic_uint_least64_t renewed_ns; /* when the last write that succeeded was begun; or 0 */
    uint64_t seen, seen_ns;           /* another's revision, and since when it has stood still */
};

struct ownership *ownership_new(struct bus *bus, const char *node, const char *spool)
{
    struct ownership *ownership = NEW(struct ownership);

    ownership->bus = bus;
    ownership->node = node;
    ownership->topic = memory_format("register.node.%s", node);
    ownership->spool = memory_format("%s ", spool);
    ownership->owner = memory_format("%s %s", spool, deeds_new_name().text);
    return ownership;
}

void ownership_free(struct ownership *ownership)
{
    struct error ignored;

    if (!ownership)
        return;
    if (ownership_is_sure(ownership))
        bus_swap(ownership->bus, ownership->topic, "", &ownership->revision, &ignored);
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

static enum bus_result refuse(struct ownership *ownership, struct error *err)
{
    error_set(
        err,
        ownership->claim_ns
            ? "another publisher took the name %s while this one was away; give another --node"
            : "the fleet has a node %s already; give another --node",
        ownership->node);
    ownership->renewed_ns = 0;
    return BUS_REFUSED;
}

static enum bus_result write_owner(struct ownership *ownership, struct error *err)
{
    return bus_swap(ownership->bus, ownership->topic, ownership->owner, &ownership->revision, err);
}

/* Only one process can have a spool open, so an owner with ours that does not answer has died. */
static enum bus_result challenge(struct ownership *ownership, struct letter *letter,
                                 uint64_t asked_ns, struct error *err)
{
    word_list question = { .items = (char *[]){ (char[]){ "who" } }, .count = 1 };
    bool vacant = letter->text.size == 0;
    bool renewed = !vacant && ownership->seen != 0 && ownership->seen != letter->sequence;

    if (ownership->seen != letter->sequence || ownership->seen_ns == 0)
        ownership->seen_ns = clock_now_ns();
    ownership->seen = vacant ? 0 : letter->sequence;
    if (ownership->claim_ns != 0
            ? letter->sequence != 0 /* or the servers have lost their store */
            : renewed || caller_request(ownership->bus, ownership->node, &question, err))
        return refuse(ownership, err);
    if (!vacant && !text_starts_with(buffer_text(&letter->text), ownership->spool) &&
        asked_ns < ownership->seen_ns + FLEET_STALE_NS)
        return BUS_NOTHING;
    return write_owner(ownership, err);
}

/* A write that was not answered may have happened, so this goes by what the register holds. */
static enum bus_result take(struct ownership *ownership, struct error *err)
{
    uint64_t asked_ns = clock_now_ns();
    struct letter letter = { 0 };
    enum bus_result result = bus_read(ownership->bus, ownership->topic, &letter, err);

    ownership->revision = letter.sequence;
    if (result == BUS_DONE && strcmp(buffer_text(&letter.text), ownership->owner) == 0)
        result = write_owner(ownership, err);
    else if (result == BUS_DONE || result == BUS_NOTHING)
        result = challenge(ownership, &letter, asked_ns, err);
    buffer_free(&letter.text);
    if (result == BUS_DONE && ownership->claim_ns == 0)
        result = bus_time(ownership->bus, &ownership->claim_ns, err);
    if (result == BUS_AWAY) /* nor can the owner renew it, so its term begins anew */
        ownership->seen_ns = 0;
    return result;
}

enum bus_result ownership_keep(struct ownership *ownership, struct error *err)
{
    uint64_t begun_ns = clock_now_ns();

    if (was_renewed_within(ownership, FLEET_GREETING_NS))
        return BUS_DONE;

    enum bus_result result = ownership->renewed_ns ? write_owner(ownership, err) : BUS_NOTHING;

    if (result == BUS_NOTHING)
        result = take(ownership, err);
    if (result == BUS_DONE)
        ownership->renewed_ns = begun_ns;
    return result;
}
