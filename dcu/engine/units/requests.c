#include "dcu/engine/units/requests.h"

#include <string.h>
#include <sys/queue.h>

#include "base/timebase.h"

enum { JOB_CHAINS = 4096 };

struct request {
    uint64_t began;
    uint32_t job;
    TAILQ_ENTRY(request) in_all, in_chain;
};

TAILQ_HEAD(request_list, request);

/* All lists have their oldest first. Jobs are numbered in turn, so they spread over the chains. */
struct jobs {
    struct request_list all, chains[JOB_CHAINS];
};

void requests_know_jobs(struct requests *requests)
{
    requests->jobs = NEW(struct jobs);
    TAILQ_INIT(&requests->jobs->all);
    for (size_t i = 0; i < JOB_CHAINS; i++)
        TAILQ_INIT(&requests->jobs->chains[i]);
}

void requests_add(struct requests *requests, uint64_t now, uint32_t job)
{
    requests->count++;
    if (!requests->jobs) {
        ARRAY_PUSH(requests->queue, now);
        return;
    }

    struct request *request = NEW(struct request);

    request->began = now;
    request->job = job;
    TAILQ_INSERT_TAIL(&requests->jobs->all, request, in_all);
    TAILQ_INSERT_TAIL(&requests->jobs->chains[job % JOB_CHAINS], request, in_chain);
}

static uint64_t answer_job(struct requests *requests, uint32_t job)
{
    struct request_list *chain = &requests->jobs->chains[job % JOB_CHAINS];
    struct request *request = TAILQ_FIRST(chain);

    while (request && request->job != job)
        request = TAILQ_NEXT(request, in_chain);
    if (!request)
        return TICK_NEVER;

    uint64_t began = request->began;

    TAILQ_REMOVE(chain, request, in_chain);
    TAILQ_REMOVE(&requests->jobs->all, request, in_all);
    free(request);
    requests->count--;
    return began;
}

uint64_t requests_answer(struct requests *requests, uint32_t job)
{
    if (requests->jobs)
        return answer_job(requests, job);
    if (requests->count == 0)
        return TICK_NEVER;

    uint64_t *queue = requests->queue.items;
    uint64_t began = queue[requests->head++];

    if (requests->head > --requests->count) {
        memcpy(queue, queue + requests->head, requests->count * sizeof *queue);
        requests->queue.count = requests->count;
        requests->head = 0;
    }
    return began;
}

uint64_t requests_oldest_from(const struct requests *requests, uint64_t tick)
{
    const struct request *request = requests->jobs ? TAILQ_FIRST(&requests->jobs->all) : NULL;
    size_t low = requests->head;

    for (; request; request = TAILQ_NEXT(request, in_all))
        if (request->began >= tick)
            return request->began;
    for (size_t high = requests->queue.count; low < high;) {
        size_t middle = (low + high) / 2;

        if (requests->queue.items[middle] < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low < requests->queue.count ? requests->queue.items[low] : TICK_NEVER;
}

void requests_copy(struct requests *into, const struct requests *from)
{
    const struct request *request = from->jobs ? TAILQ_FIRST(&from->jobs->all) : NULL;

    requests_clear(into);
    for (; request; request = TAILQ_NEXT(request, in_all))
        requests_add(into, request->began, request->job);
    for (size_t i = from->head; i < from->queue.count; i++)
        requests_add(into, from->queue.items[i], 0);
}

void requests_clear(struct requests *requests)
{
    struct request *next = requests->jobs ? TAILQ_FIRST(&requests->jobs->all) : NULL;

    for (struct request *request = next; request; request = next) {
        next = TAILQ_NEXT(request, in_all);
        TAILQ_INIT(&requests->jobs->chains[request->job % JOB_CHAINS]);
        free(request);
    }
    if (requests->jobs)
        TAILQ_INIT(&requests->jobs->all);
    requests->count = requests->queue.count = requests->head = 0;
}

void requests_free(struct requests *requests)
{
    requests_clear(requests);
    free(requests->queue.items);
    free(requests->jobs);
}
