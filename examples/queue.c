/*
 * usage: queue [BURSTS]
 *
 * A queue whose monitor is part of its type, so that its users need know nothing of probes. A
 * producer adds bursts of 1 to 12 items, for ever unless BURSTS is given, and a worker takes them.
 *
 *     build/examples/queue & pdu soft:
 */
#include <probetop.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CAPACITY = 64, LIMIT = 8, BURST_MAX = 12, THE_END = -1 };

struct queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    long items[CAPACITY];
    unsigned first, count;
    struct pt_gauge *length;
    unsigned long warnings;
};

/* The monitor calls this, and the item is added all the same. */
static void warn(void *context, int64_t length)
{
    struct queue *queue = context;

    (void)length;
    queue->warnings++;
}

static void queue_open(struct queue *queue, const char *name)
{
    *queue = (struct queue){ .lock = PTHREAD_MUTEX_INITIALIZER,
                             .changed = PTHREAD_COND_INITIALIZER,
                             .length = pt_gauge_new(pt_class("queues"), name) };
    pt_gauge_limit(queue->length, LIMIT, warn, queue);
}

static void queue_close(struct queue *queue)
{
    pt_gauge_free(queue->length);
}

static void queue_add(struct queue *queue, long item)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->count == CAPACITY)
        pthread_cond_wait(&queue->changed, &queue->lock);
    pt_gauge_add(queue->length, 1);
    queue->items[(queue->first + queue->count++) % CAPACITY] = item;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

static long queue_take(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->count == 0)
        pthread_cond_wait(&queue->changed, &queue->lock);
    pt_gauge_add(queue->length, -1);
    queue->count--;

    long item = queue->items[queue->first++ % CAPACITY];

    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return item;
}

/* The rest uses the queue. */

static atomic_uint work_us = 2000;

/* The actuator "pace": how many microseconds an item takes. */
static bool set_pace(void *context, int count, const char *const words[])
{
    char *end = NULL;
    unsigned long wanted = count == 1 ? strtoul(words[0], &end, 10) : 0;

    (void)context;
    if (wanted == 0 || wanted > 999999 || *end)
        return false;
    work_us = (unsigned)wanted;
    return true;
}

static double read_pace(void *context)
{
    (void)context;
    return work_us / 1e6;
}

static void *work(void *queue)
{
    struct pt_wire *busy = pt_wire("worker.busy");
    struct pt_timer *service = pt_timer("service", PT_WALL);
    struct pt_events *done = pt_events("done");

    for (long item; (item = queue_take(queue)) != THE_END;) {
        uint64_t started = pt_start(service);

        pt_set(busy, true);
        usleep(work_us);
        pt_set(busy, false);
        pt_stop(service, started);
        pt_event(done, pt_id(0, (uint64_t)item % 2, (uint64_t)item));
    }
    return NULL;
}

int main(int argc, char **argv)
{
    long bursts = argc > 1 ? strtol(argv[1], NULL, 10) : -1;
    struct pt_counter *added = pt_counter("added");
    struct queue inbox;
    pthread_t worker;

    queue_open(&inbox, "inbox");
    pt_actuator("pace", set_pace, NULL);
    pt_sensor("item.time", read_pace, NULL);
    if (pthread_create(&worker, NULL, work, &inbox) != 0)
        return 1;
    for (long burst = 0; burst != bursts; burst++) {
        for (long item = 0; item <= burst * 5 % BURST_MAX; item++) {
            queue_add(&inbox, item);
            pt_count(added, 1);
        }
        usleep(25000);
    }
    queue_add(&inbox, THE_END);
    pthread_join(worker, NULL);
    printf("%lu items were added beyond the limit of %d\n", inbox.warnings, LIMIT);
    queue_close(&inbox);
    return 0;
}
