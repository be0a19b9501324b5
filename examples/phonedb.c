/*
 * usage: phonedb CLIENTS SERVERS SECONDS
 *
 * A telephone directory, to check a model against: see phonedb.sim. Each client thinks for 25 to
 * 75 ms, and then asks in turn for a search by pattern or a look-up by name. Those took 77 ms and
 * 14.5 ms in the system that this follows; here they take a tenth of that. A server serves by
 * sleeping, so the results do not depend on the number of cores.
 */
#include <probetop.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS_MAX = 64, THINK_MIN_US = 25000, THINK_RANGE_US = 50000 };
enum kind { SEARCH, LOOKUP, KINDS };

static const unsigned service_us[KINDS] = { 7700, 1450 };

struct client {
    pthread_t thread;
    unsigned seed;
    enum kind asks;
    sem_t answered;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    struct client *waiting[THREADS_MAX];
    unsigned first, count;
    bool closed;
} queue = { .lock = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER };

static atomic_bool closing;
static struct pt_timer *service[KINDS], *response;
static struct pt_gauge *queue_length;
static struct pt_counter *requests;

static void ask(struct client *client)
{
    uint64_t asked = pt_start(response);

    pt_count(requests, 1);
    pthread_mutex_lock(&queue.lock);
    queue.waiting[(queue.first + queue.count++) % THREADS_MAX] = client;
    pt_gauge_add(queue_length, 1);
    pthread_cond_signal(&queue.filled);
    pthread_mutex_unlock(&queue.lock);
    sem_wait(&client->answered);
    pt_stop(response, asked);
}

static void *be_client(void *context)
{
    struct client *client = context;

    while (!closing) {
        usleep(THINK_MIN_US + (unsigned)rand_r(&client->seed) % THINK_RANGE_US);
        ask(client);
        client->asks = client->asks == SEARCH ? LOOKUP : SEARCH;
    }
    return NULL;
}

/* NULL once the directory has closed. */
static struct client *next_client(void)
{
    struct client *client = NULL;

    pthread_mutex_lock(&queue.lock);
    while (queue.count == 0 && !queue.closed)
        pthread_cond_wait(&queue.filled, &queue.lock);
    if (queue.count > 0) {
        client = queue.waiting[queue.first++ % THREADS_MAX];
        queue.count--;
        pt_gauge_add(queue_length, -1);
    }
    pthread_mutex_unlock(&queue.lock);
    return client;
}

static void *be_server(void *busy)
{
    for (struct client *client; (client = next_client());) {
        uint64_t started = pt_start(service[client->asks]);

        pt_set(busy, true);
        usleep(service_us[client->asks]);
        pt_set(busy, false);
        pt_stop(service[client->asks], started);
        sem_post(&client->answered);
    }
    return NULL;
}

static void start(pthread_t *thread, void *(*run)(void *context), void *context)
{
    if (pthread_create(thread, NULL, run, context) != 0) {
        fputs("phonedb: cannot start a thread\n", stderr);
        exit(1);
    }
}

static void run(unsigned client_count, unsigned server_count, unsigned seconds)
{
    static struct client clients[THREADS_MAX];
    static pthread_t servers[THREADS_MAX];

    for (unsigned i = 0; i < server_count; i++) {
        char name[32];

        snprintf(name, sizeof name, "server%u.busy", i + 1);
        start(&servers[i], be_server, pt_wire(name));
    }
    for (unsigned i = 0; i < client_count; i++) {
        clients[i] = (struct client){ .seed = i + 1, .asks = i % KINDS };
        sem_init(&clients[i].answered, 0, 0);
        start(&clients[i].thread, be_client, &clients[i]);
    }
    sleep(seconds);
    closing = true;
    for (unsigned i = 0; i < client_count; i++)
        pthread_join(clients[i].thread, NULL);
    pthread_mutex_lock(&queue.lock);
    queue.closed = true;
    pthread_cond_broadcast(&queue.filled);
    pthread_mutex_unlock(&queue.lock);
    for (unsigned i = 0; i < server_count; i++)
        pthread_join(servers[i], NULL);
}

int main(int argc, char **argv)
{
    unsigned long clients = argc == 4 ? strtoul(argv[1], NULL, 10) : 0;
    unsigned long servers = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;

    if (clients < 1 || clients > THREADS_MAX || servers < 1 || servers > THREADS_MAX) {
        fprintf(stderr, "usage: phonedb CLIENTS SERVERS SECONDS, with 1 to %d of each\n",
                THREADS_MAX);
        return 2;
    }
    service[SEARCH] = pt_timer("service.search", PT_WALL);
    service[LOOKUP] = pt_timer("service.lookup", PT_WALL);
    response = pt_timer("response", PT_WALL);
    queue_length = pt_gauge("queue.length");
    requests = pt_counter("requests");
    run((unsigned)clients, (unsigned)servers, (unsigned)strtoul(argv[3], NULL, 10));
    return 0;
}
