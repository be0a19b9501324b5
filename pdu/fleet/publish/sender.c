#include "pdu/fleet/publish/sender.h"

#include "base/clock.h"
#include "base/memory.h"
#include "pdu/diskette/rotation.h"
#include "pdu/fleet/message.h"
#include "pdu/fleet/worker.h"

#define RETRY_NS (100 * NS_PER_MS)
#define IDLE_NS (250 * NS_PER_MS)
#define DRAIN_NS (2 * NS_PER_S) /* with no progress */
#define SKEW_EVERY_NS (60 * NS_PER_S)
#define SKEW_SLACK_NS (100 * NS_PER_MS)

struct courier {
    struct bus *bus;
    char *topic;
    struct worker worker;

    /* Under the worker's lock. */
    struct spool *spool;
    struct buffer greeting;
    enum bus_result result; /* of the last try */
    struct error trouble;

    /* The thread's own. */
    struct ownership *ownership;
    struct buffer text;
    int64_t skew_ns; /* the servers' clock less ours */
    uint64_t skew_due_ns;

    /* The main thread's own. */
    const struct notes *notes;
    bool told_away, told_dropped;
};

/* The skew stays as it is, and so do the lengths of intervals, until it is plainly wrong. */
static enum bus_result compare_clocks(struct courier *courier, struct error *err)
{
    uint64_t asked_ns = clock_now_ns();
    uint64_t ours_ns = wall_clock_ns();
    uint64_t theirs_ns = 0;
    enum bus_result result = bus_time(courier->bus, &theirs_ns, err);
    int64_t trip_ns = (int64_t)(clock_now_ns() - asked_ns);
    int64_t skew_ns = (int64_t)(theirs_ns - ours_ns);

    if (result != BUS_DONE)
        return result;
    if (llabs(skew_ns - courier->skew_ns) > trip_ns + (int64_t)SKEW_SLACK_NS)
        courier->skew_ns = skew_ns;
    courier->skew_due_ns = asked_ns + SKEW_EVERY_NS;
    return result;
}

static enum bus_result send_text(struct courier *courier, uint64_t number, struct error *err)
{
    enum bus_result result =
        clock_now_ns() >= courier->skew_due_ns ? compare_clocks(courier, err) : BUS_DONE;

    if (result != BUS_DONE)
        return result;

    char *stamped =
        bulletin_stamp(buffer_text(&courier->text),
                       &(struct stamp){ .spool = spool_id(courier->spool),
                                        .number = number,
                                        .skew_ns = courier->skew_ns,
                                        .claim_ns = ownership_claim_ns(courier->ownership) });

    result = bus_append(courier->bus, courier->topic, stamped, err);
    free(stamped);
    return result;
}

static bool carry(void *context)
{
    struct courier *courier = context;
    struct error err = { 0 };

    worker_lock(&courier->worker);
    if (spool_count(courier->spool) == 0 && courier->greeting.size == 0)
        worker_wait(&courier->worker, clock_now_ns() + IDLE_NS);

    uint64_t number = spool_peek(courier->spool, &courier->text);

    if (number == 0 && courier->greeting.size > 0)
        buffer_add_text(&courier->text, buffer_text(&courier->greeting));
    if (number == 0)
        courier->greeting.size = 0;
    worker_unlock(&courier->worker, false);

    enum bus_result result = ownership_keep(courier->ownership, &err);

    if (result == BUS_DONE && courier->text.size == 0)
        return true;
    if (result == BUS_DONE)
        result = send_text(courier, number, &err);
    worker_lock(&courier->worker);
    if (result == BUS_DONE && number != 0)
        spool_remove(courier->spool, number);
    if (result != BUS_NOTHING) {
        courier->result = result;
        courier->trouble = err;
    }
    worker_unlock(&courier->worker, true);
    if (result != BUS_DONE)
        worker_rest(&courier->worker, RETRY_NS);
    return result != BUS_REFUSED;
}

struct courier *courier_new(struct bus *bus, const char *node, const struct notes *notes,
                            struct spool *spool, struct ownership *ownership)
{
    struct courier *courier = NEW(struct courier);

    *courier = (struct courier){ .bus = bus,
                                 .spool = spool,
                                 .ownership = ownership,
                                 .notes = notes,
                                 .topic = memory_format("log.%s", node) };
    worker_start(&courier->worker, carry, courier);
    return courier;
}

void courier_free(struct courier *courier)
{
    if (!courier)
        return;
    worker_stop(&courier->worker);
    buffer_free(&courier->greeting);
    buffer_free(&courier->text);
    free(courier->topic);
    free(courier);
}

bool courier_post(struct courier *courier, const char *bulletin, struct error *err)
{
    worker_lock(&courier->worker);

    bool sound = spool_add(courier->spool, bulletin, err);

    worker_unlock(&courier->worker, true);
    return sound;
}

void courier_greet(struct courier *courier, const char *bulletin)
{
    worker_lock(&courier->worker);
    courier->greeting.size = 0;
    buffer_add_text(&courier->greeting, bulletin);
    worker_unlock(&courier->worker, true);
}

bool courier_check(struct courier *courier, struct error *err)
{
    worker_lock(&courier->worker);

    enum bus_result result = courier->result;
    struct error trouble = courier->trouble;
    uint64_t waiting = spool_count(courier->spool);
    uint64_t dropped = spool_dropped(courier->spool);

    worker_unlock(&courier->worker, false);
    if (result == BUS_AWAY && !courier->told_away)
        notes_say(courier->notes, "%s. Results wait in the spool meanwhile", trouble.text);
    if (result == BUS_DONE && courier->told_away && waiting == 0)
        notes_say(courier->notes, "the servers are back, and the spool is empty");
    courier->told_away = result == BUS_AWAY || (courier->told_away && waiting > 0);
    if (dropped > 0 && !courier->told_dropped)
        notes_say(courier->notes, "the spool is full: its oldest results are dropped, and viewers "
                                  "will see a gap; --spool-size makes it larger");
    courier->told_dropped = dropped > 0;
    return result != BUS_REFUSED || FAIL(err, "%s", trouble.text);
}

uint64_t courier_drain(struct courier *courier)
{
    uint64_t waiting = UINT64_MAX;
    uint64_t until_ns = 0;

    worker_lock(&courier->worker);
    courier->greeting.size = 0;
    do {
        if (spool_count(courier->spool) < waiting)
            until_ns = clock_now_ns() + DRAIN_NS;
        waiting = spool_count(courier->spool);
    } while (waiting > 0 && courier->result != BUS_REFUSED &&
             worker_wait(&courier->worker, until_ns));
    worker_unlock(&courier->worker, false);
    return waiting;
}
