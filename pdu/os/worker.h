/* A thread that does something over and over, beside a main thread that must not wait for it. */
#pragma once

#include <pthread.h>

#include "base/base.h"

struct worker {
    pthread_mutex_t lock;  /* over whatever its owner shares with it */
    pthread_cond_t change; /* of any of that */
    bool stopping, started;
    pthread_t thread;
    bool (*turn)(void *context); /* called without the lock; false ends the thread */
    void *context;
};

/* Gives 0, or the errno value that says why there is no thread. */
int worker_try_start(struct worker *worker, bool (*turn)(void *context), void *context);
/* The same, but a failure ends the process. */
void worker_start(struct worker *worker, bool (*turn)(void *context), void *context);
/* Waits for the end of the present turn. One that is all zeros, or has stopped, is fine. */
void worker_stop(struct worker *worker);

void worker_lock(struct worker *worker);
/* With `changed`, it wakes whoever waits. */
void worker_unlock(struct worker *worker, bool changed);
/* With the lock held: waits for a change. False once the time has come, or it is being stopped. */
bool worker_wait(struct worker *worker, uint64_t until_ns);
/* Without the lock: waits that long, unless it is being stopped. */
void worker_rest(struct worker *worker, uint64_t length_ns);
