#include "pdu/fleet/view/receiver.h"

#include "base/memory.h"
#include "pdu/fleet/timing.h"
#include "pdu/fleet/worker.h"

enum { AHEAD_LETTERS = 1024, AHEAD_BYTES = 16 << 20 };

#define RETRY_NS (100 * NS_PER_MS)

struct receiver {
    struct bus *bus;
    struct worker worker;
    uint64_t heard_ns; /* the thread's own */

    /* Under the worker's lock. */
    struct letter ring[AHEAD_LETTERS];
    size_t first, count, bytes;
    enum bus_result result; /* while there is no letter */
    struct error trouble;
};

static bool is_full(const struct receiver *receiver)
{
    return receiver->count == AHEAD_LETTERS || receiver->bytes > AHEAD_BYTES;
}

static bool receive(void *context)
{
    struct receiver *receiver = context;
    struct letter letter = { 0 };
    struct error err = { 0 };
    enum bus_result result = bus_next(receiver->bus, &letter, &err);
    enum bus_result beat = result == BUS_NOTHING ? bus_beat(receiver->bus, &err) : BUS_DONE;

    worker_lock(&receiver->worker);
    if (result == BUS_DONE) {
        receiver->ring[(receiver->first + receiver->count++) % AHEAD_LETTERS] = letter;
        receiver->bytes += letter.text.size;
        receiver->heard_ns = clock_now_ns();
        receiver->result = BUS_NOTHING;
    } else if (result == BUS_REFUSED || beat == BUS_REFUSED) {
        receiver->result = BUS_REFUSED;
        receiver->trouble = err;
    } else if ((result == BUS_AWAY || beat == BUS_AWAY) &&
               clock_now_ns() - receiver->heard_ns > FLEET_OUTAGE_NS) {
        receiver->result = BUS_AWAY;
        receiver->trouble = err;
    }
    worker_unlock(&receiver->worker, true);
    if (result == BUS_AWAY || beat == BUS_AWAY)
        worker_rest(&receiver->worker, RETRY_NS);
    worker_lock(&receiver->worker);
    while (is_full(receiver) && !receiver->worker.stopping)
        worker_wait(&receiver->worker, clock_now_ns() + NS_PER_S);
    worker_unlock(&receiver->worker, false);
    return result != BUS_REFUSED && beat != BUS_REFUSED;
}

struct receiver *receiver_new(struct bus *bus, uint64_t from_ns)
{
    struct receiver *receiver = NEW(struct receiver);

    receiver->bus = bus;
    receiver->heard_ns = clock_now_ns();
    receiver->result = BUS_NOTHING;
    bus_follow(bus, from_ns);
    worker_start(&receiver->worker, receive, receiver);
    return receiver;
}

void receiver_free(struct receiver *receiver)
{
    if (!receiver)
        return;
    worker_stop(&receiver->worker);
    for (size_t i = 0; i < receiver->count; i++)
        buffer_free(&receiver->ring[(receiver->first + i) % AHEAD_LETTERS].text);
    free(receiver);
}

enum bus_result receiver_next(struct receiver *receiver, uint64_t until_ns, struct letter *out,
                              struct error *err)
{
    worker_lock(&receiver->worker);
    while (receiver->count == 0 && clock_now_ns() < until_ns &&
           worker_wait(&receiver->worker, until_ns))
        continue;

    bool was_full = is_full(receiver);
    enum bus_result result = receiver->count > 0 ? BUS_DONE : receiver->result;

    if (result == BUS_DONE) {
        *out = receiver->ring[receiver->first];
        receiver->first = (receiver->first + 1) % AHEAD_LETTERS;
        receiver->count--;
        receiver->bytes -= out->text.size;
    } else if (result != BUS_NOTHING) {
        *err = receiver->trouble;
    }
    worker_unlock(&receiver->worker, was_full);
    return result;
}
