/*
 * The requests that wait for their answers, each known by the tick at which it began. An answer
 * ends the oldest, or where the source tells which job is which, the oldest of its own job.
 */
#pragma once

#include "base/memory.h"

struct jobs;

/* All zeros is empty, and knows no jobs. */
struct requests {
    ARRAY(uint64_t) queue; /* its live part starts at `head` */
    size_t head;
    size_t count;
    struct jobs *jobs; /* in place of the queue; or NULL */
};

/* From now on `job` counts. */
void requests_know_jobs(struct requests *requests);
void requests_add(struct requests *requests, uint64_t now, uint32_t job);
/* Both give TICK_NEVER where there is none. */
uint64_t requests_answer(struct requests *requests, uint32_t job);
uint64_t requests_oldest_from(const struct requests *requests, uint64_t tick);
/* Both must know jobs, or neither. */
void requests_copy(struct requests *into, const struct requests *from);
void requests_clear(struct requests *requests);
void requests_free(struct requests *requests);
