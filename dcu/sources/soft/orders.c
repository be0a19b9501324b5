#include "dcu/sources/soft/orders.h"

#include <string.h>

#include "base/words.h"

/* For a call to start, and to end. What is left in the mailbox for longer has lost its caller. */
#define START_NS (2 * NS_PER_S)
#define END_NS (10 * NS_PER_S)

#define STATE_AT REGION_AT(mailbox.state)

enum { WORDS_MAX = 64 };

static enum outcome fail(struct order *order, const char *reason)
{
    order->failure = reason;
    return OUTCOME_DONE;
}

static enum outcome fail_undone(struct order *order, const char *reason)
{
    order->not_done = true;
    return fail(order, reason);
}

static bool write_call(const struct tap *tap, const char *line, struct pt_mailbox *call,
                       struct error *err)
{
    word_list words = { 0 };
    bool ok = words_split(line, &words, err);

    *call = (struct pt_mailbox){ .slot = (uint32_t)tap->index };
    for (size_t i = 0; ok && i < words.count; i++) {
        size_t size = strlen(words.items[i]) + 1;

        ok = (i < WORDS_MAX && size <= PT_WORDS_BYTES - call->size) ||
             FAIL(err, "an actuator takes up to %d words, of %d bytes in all; give it less",
                  WORDS_MAX, PT_WORDS_BYTES);
        if (ok)
            memcpy(call->words + call->size, words.items[i], size);
        call->size += (uint32_t)size;
    }
    words_free(&words);
    return ok;
}

static enum outcome post(struct mapping *mapping, const struct tap *tap, struct order *order,
                         struct error *err)
{
    struct pt_mailbox call;
    uint64_t now_ns = clock_now_ns();
    uint64_t state = mapping_word(mapping, STATE_AT);
    uint64_t claim = pt_in_phase(now_ns, PT_CLAIMED);
    bool free = state == pt_in_phase(state, PT_IDLE) ||
                (state != pt_in_phase(state, PT_RUNNING) && now_ns - state > END_NS + NS_PER_S);

    if (!write_call(tap, order->words, &call, err))
        return OUTCOME_FAULT;
    if (!free || !mapping_replace(mapping, STATE_AT, state, claim))
        return now_ns - order->given_ns < END_NS + 2 * NS_PER_S
                   ? OUTCOME_STARVED
                   : fail_undone(order, "its program is busy with another call");
    mapping_write(mapping, REGION_AT(mailbox.slot), &call.slot,
                  sizeof call - offsetof(struct pt_mailbox, slot));
    mapping_replace(mapping, STATE_AT, claim, pt_in_phase(claim, PT_POSTED));
    mapping_ring(mapping);
    order->ticket = claim;
    return OUTCOME_STARVED;
}

/* A call that has not started in time is taken back, so that it cannot run after it has failed. */
static enum outcome collect(struct mapping *mapping, struct order *order)
{
    uint64_t state = mapping_word(mapping, STATE_AT);
    uint64_t age_ns = clock_now_ns() - pt_in_phase(order->ticket, PT_IDLE);

    if (state == pt_in_phase(order->ticket, PT_POSTED))
        return age_ns > START_NS && mapping_replace(mapping, STATE_AT, state, PT_IDLE)
                   ? fail_undone(order,
                                 "its program did not take the call in 2 s; it may be stopped")
                   : OUTCOME_STARVED;
    if (state == pt_in_phase(order->ticket, PT_RUNNING))
        return age_ns > END_NS ? fail(order, "it is still running after 10 s") : OUTCOME_STARVED;

    bool success = state == pt_in_phase(order->ticket, PT_SUCCEEDED);

    if (!success && state != pt_in_phase(order->ticket, PT_FAILED))
        return fail(order, "its answer was lost");
    mapping_replace(mapping, STATE_AT, state, PT_IDLE);
    return success ? OUTCOME_DONE : fail_undone(order, "it returned false");
}

enum outcome orders_obey(struct process *process, const struct tap *tap, struct order *order,
                         struct error *err)
{
    if (tap && order->words && tap->kind != PT_KIND_ACTUATOR) {
        error_set(err, "%.200s is no actuator; \"pdu probes\" shows which are", tap->name);
        return OUTCOME_FAULT;
    }
    if (!tap)
        return fail(order, "its program has ended");

    struct mapping *mapping = &process->mapping;

    if (order->ticket != 0) { /* it may have answered before it ended */
        enum outcome outcome = collect(mapping, order);

        if (outcome == OUTCOME_DONE || process->ended_ns == 0)
            return outcome;
    }
    if (process->ended_ns != 0)
        return fail(order, "its program has ended");
    if (order->words)
        return post(mapping, tap, order, err);
    mapping_write(mapping, SLOT_AT(tap->index, wire.level), &(uint8_t){ (uint8_t)order->level }, 1);
    return OUTCOME_DONE;
}
