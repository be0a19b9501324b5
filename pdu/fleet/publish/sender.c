#include "pdu/fleet/publish/sender.h"

#include "base/clock.h"
#include "base/memory.h"
#include "pdu/fleet/message.h"
#include "pdu/os/worker.h"

#define RETRY_NS (100 * NS_PER_MS)
#define IDLE_NS (250 * NS_PER_MS)
#define DRAIN_NS (2 * NS_PER_S) /* with no progress */
#define SKEW_EVERY_NS (60 * NS_PER_S)
#define SKEW_SLACK_NS (100 * NS_PER_MS)

struct sender {
    struct broker *broker;
    char *topic;
    struct worker worker;

    /* Under the worker's lock. */
    struct spool *spool;
    struct buffer greeting;
    enum broker_result result; /* of the last try */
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
static enum broker_result compare_clocks(struct sender *sender, struct error *err)
{
    uint64_t asked_ns = clock_now_ns();
    uint64_t ours_ns = clock_wall_ns();
    uint64_t theirs_ns = 0;
    enum broker_result result = broker_time(sender->broker, &theirs_ns, err);
    int64_t trip_ns = (int64_t)(clock_now_ns() - asked_ns);
    int64_t skew_ns = (int64_t)(theirs_ns - ours_ns);

    if (result != BROKER_DONE)
        return result;
    if (llabs(skew_ns - sender->skew_ns) > trip_ns + (int64_t)SKEW_SLACK_NS)
        sender->skew_ns = skew_ns;
    sender->skew_due_ns = asked_ns + SKEW_EVERY_NS;
    return result;
}

static enum broker_result send_text(struct sender *sender, uint64_t number, struct error *err)
{
    enum broker_result result =
        clock_now_ns() >= sender->skew_due_ns ? compare_clocks(sender, err) : BROKER_DONE;

    if (result != BROKER_DONE)
        return result;

    char *stamped =
        message_stamp(buffer_text(&sender->text),
                      &(struct stamp){ .spool = spool_id(sender->spool),
                                       .number = number,
                                       .skew_ns = sender->skew_ns,
                                       .claim_ns = ownership_claim_ns(sender->ownership) });

    result = broker_append(sender->broker, sender->topic, stamped, err);
    free(stamped);
    return result;
}

static bool carry(void *context)
{
    struct sender *sender = context;
    struct error err = { 0 };

    worker_lock(&sender->worker);
    if (spool_count(sender->spool) == 0 && sender->greeting.size == 0)
        worker_wait(&sender->worker, clock_now_ns() + IDLE_NS);

    uint64_t number = spool_peek(sender->spool, &sender->text);

    if (number == 0 && sender->greeting.size > 0)
        buffer_add_text(&sender->text, buffer_text(&sender->greeting));
    if (number == 0)
        sender->greeting.size = 0;
    worker_unlock(&sender->worker, false);

    enum broker_result result = ownership_keep(sender->ownership, &err);

    if (result == BROKER_DONE && sender->text.size == 0)
        return true;
    if (result == BROKER_DONE)
        result = send_text(sender, number, &err);
    worker_lock(&sender->worker);
    if (result == BROKER_DONE && number != 0)
        spool_remove(sender->spool, number);
    if (result != BROKER_NOTHING) {
        sender->result = result;
        sender->trouble = err;
    }
    worker_unlock(&sender->worker, true);
    if (result != BROKER_DONE)
        worker_rest(&sender->worker, RETRY_NS);
    return result != BROKER_REFUSED;
}

struct sender *sender_new(struct broker *broker, const char *node, const struct notes *notes,
                          struct spool *spool, struct ownership *ownership)
{
    struct sender *sender = NEW(struct sender);

    *sender = (struct sender){ .broker = broker,
                               .spool = spool,
                               .ownership = ownership,
                               .notes = notes,
                               .topic = memory_format("log.%s", node) };
    worker_start(&sender->worker, carry, sender);
    return sender;
}

void sender_free(struct sender *sender)
{
    if (!sender)
        return;
    worker_stop(&sender->worker);
    buffer_free(&sender->greeting);
    buffer_free(&sender->text);
    free(sender->topic);
    free(sender);
}

bool sender_post(struct sender *sender, const char *message, struct error *err)
{
    worker_lock(&sender->worker);

    bool ok = spool_add(sender->spool, message, err);

    worker_unlock(&sender->worker, true);
    return ok;
}

void sender_greet(struct sender *sender, const char *message)
{
    worker_lock(&sender->worker);
    sender->greeting.size = 0;
    buffer_add_text(&sender->greeting, message);
    worker_unlock(&sender->worker, true);
}

bool sender_check(struct sender *sender, struct error *err)
{
    worker_lock(&sender->worker);

    enum broker_result result = sender->result;
    struct error trouble = sender->trouble;
    uint64_t waiting = spool_count(sender->spool);
    uint64_t dropped = spool_dropped(sender->spool);

    worker_unlock(&sender->worker, false);
    if (result == BROKER_AWAY && !sender->told_away)
        notes_say(sender->notes, "%s. Results wait in the spool meanwhile", trouble.text);
    if (result == BROKER_DONE && sender->told_away && waiting == 0)
        notes_say(sender->notes, "the servers are back, and the spool is empty");
    sender->told_away = result == BROKER_AWAY || (sender->told_away && waiting > 0);
    if (dropped > 0 && !sender->told_dropped)
        notes_say(sender->notes, "the spool is full: its oldest results are dropped, and viewers "
                                 "will see a gap; --spool-size makes it larger");
    sender->told_dropped = dropped > 0;
    return result != BROKER_REFUSED || FAIL(err, "%s", trouble.text);
}

uint64_t sender_drain(struct sender *sender)
{
    uint64_t waiting = UINT64_MAX;
    uint64_t until_ns = 0;

    worker_lock(&sender->worker);
    sender->greeting.size = 0;
    do {
        if (spool_count(sender->spool) < waiting)
            until_ns = clock_now_ns() + DRAIN_NS;
        waiting = spool_count(sender->spool);
    } while (waiting > 0 && sender->result != BROKER_REFUSED &&
             worker_wait(&sender->worker, until_ns));
    worker_unlock(&sender->worker, false);
    return waiting;
}
