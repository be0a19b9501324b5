#include "pdu/fleet/view/receiver.h"

#include "base/memory.h"
#include "pdu/fleet/timing.h"
#include "pdu/os/worker.h"

enum { AHEAD_ENVELOPES = 1024, AHEAD_BYTES = 16 << 20 };

#define RETRY_NS (100 * NS_PER_MS)

struct receiver {
    struct broker *broker;
    struct worker worker;
    uint64_t heard_ns; /* the thread's own */

    /* Under the worker's lock. */
    struct envelope ring[AHEAD_ENVELOPES];
    size_t first, count, bytes;
    enum broker_result result; /* while there is no envelope */
    struct error trouble;
};

static bool is_full(const struct receiver *receiver)
{
    return receiver->count == AHEAD_ENVELOPES || receiver->bytes > AHEAD_BYTES;
}

static bool receive(void *context)
{
    struct receiver *receiver = context;
    struct envelope envelope = { 0 };
    struct error err = { 0 };
    enum broker_result result = broker_next(receiver->broker, &envelope, &err);
    enum broker_result beat =
        result == BROKER_NOTHING ? broker_beat(receiver->broker, &err) : BROKER_DONE;

    worker_lock(&receiver->worker);
    if (result == BROKER_DONE) {
        receiver->ring[(receiver->first + receiver->count++) % AHEAD_ENVELOPES] = envelope;
        receiver->bytes += envelope.text.size;
        receiver->heard_ns = clock_now_ns();
        receiver->result = BROKER_NOTHING;
    } else if (result == BROKER_REFUSED || beat == BROKER_REFUSED) {
        receiver->result = BROKER_REFUSED;
        receiver->trouble = err;
    } else if ((result == BROKER_AWAY || beat == BROKER_AWAY) &&
               clock_now_ns() - receiver->heard_ns > FLEET_OUTAGE_NS) {
        receiver->result = BROKER_AWAY;
        receiver->trouble = err;
    }
    worker_unlock(&receiver->worker, true);
    if (result == BROKER_AWAY || beat == BROKER_AWAY)
        worker_rest(&receiver->worker, RETRY_NS);
    worker_lock(&receiver->worker);
    while (is_full(receiver) && !receiver->worker.stopping)
        worker_wait(&receiver->worker, clock_now_ns() + NS_PER_S);
    worker_unlock(&receiver->worker, false);
    return result != BROKER_REFUSED && beat != BROKER_REFUSED;
}

struct receiver *receiver_new(struct broker *broker, uint64_t from_ns)
{
    struct receiver *receiver = NEW(struct receiver);

    receiver->broker = broker;
    receiver->heard_ns = clock_now_ns();
    receiver->result = BROKER_NOTHING;
    broker_follow(broker, from_ns);
    worker_start(&receiver->worker, receive, receiver);
    return receiver;
}

void receiver_free(struct receiver *receiver)
{
    if (!receiver)
        return;
    worker_stop(&receiver->worker);
    for (size_t i = 0; i < receiver->count; i++)
        buffer_free(&receiver->ring[(receiver->first + i) % AHEAD_ENVELOPES].text);
    free(receiver);
}

enum broker_result receiver_next(struct receiver *receiver, uint64_t until_ns, struct envelope *out,
                                 struct error *err)
{
    worker_lock(&receiver->worker);
    while (receiver->count == 0 && clock_now_ns() < until_ns &&
           worker_wait(&receiver->worker, until_ns))
        continue;

    bool was_full = is_full(receiver);
    enum broker_result result = receiver->count > 0 ? BROKER_DONE : receiver->result;

    if (result == BROKER_DONE) {
        *out = receiver->ring[receiver->first];
        receiver->first = (receiver->first + 1) % AHEAD_ENVELOPES;
        receiver->count--;
        receiver->bytes -= out->text.size;
    } else if (result != BROKER_NOTHING) {
        *err = receiver->trouble;
    }
    worker_unlock(&receiver->worker, was_full);
    return result;
}
