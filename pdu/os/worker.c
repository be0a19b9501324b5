#include "pdu/os/worker.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"

static void *work(void *context)
{
    struct worker *worker = context;

    for (bool going = true; going;) {
        going = worker->turn(worker->context);
        worker_lock(worker);
        going &= !worker->stopping;
        worker_unlock(worker, false);
    }
    return NULL;
}

int worker_try_start(struct worker *worker, bool (*turn)(void *context), void *context)
{
    sigset_t all;
    sigset_t before;

    *worker = (struct worker){ .lock = PTHREAD_MUTEX_INITIALIZER,
                               .change = PTHREAD_COND_INITIALIZER,
                               .turn = turn,
                               .context = context };
    sigfillset(&all); /* signals are for the main thread */
    pthread_sigmask(SIG_SETMASK, &all, &before);

    int failure = pthread_create(&worker->thread, NULL, work, worker);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    worker->started = failure == 0;
    return failure;
}

void worker_start(struct worker *worker, bool (*turn)(void *context), void *context)
{
    if (worker_try_start(worker, turn, context) != 0) {
        fputs("pdu: cannot start a thread; the machine is short of memory\n", stderr);
        exit(2);
    }
}

void worker_stop(struct worker *worker)
{
    if (!worker->started)
        return;
    worker_lock(worker);
    worker->stopping = true;
    worker_unlock(worker, true);
    pthread_join(worker->thread, NULL);
    worker->started = false;
}

void worker_lock(struct worker *worker)
{
    pthread_mutex_lock(&worker->lock);
}

void worker_unlock(struct worker *worker, bool changed)
{
    if (changed)
        pthread_cond_broadcast(&worker->change);
    pthread_mutex_unlock(&worker->lock);
}

bool worker_wait(struct worker *worker, uint64_t until_ns)
{
    struct timespec until = { (time_t)(until_ns / NS_PER_S), (long)(until_ns % NS_PER_S) };

    return !worker->stopping &&
           pthread_cond_clockwait(&worker->change, &worker->lock, CLOCK_MONOTONIC, &until) == 0 &&
           !worker->stopping;
}

void worker_rest(struct worker *worker, uint64_t length_ns)
{
    uint64_t until_ns = clock_now_ns() + length_ns;

    worker_lock(worker);
    while (worker_wait(worker, until_ns))
        continue;
    worker_unlock(worker, false);
}
