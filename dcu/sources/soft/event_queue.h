/*
 * What the programs have done, put in order of time and poured into a chunk writer whose tick is a
 * nanosecond. Each program has its own log, so things wait here until all logs are known that far.
 */
#pragma once

#include "base/words.h"
#include "dcu/stream/chunk_writer.h"

struct soft_event {
    uint64_t time_ns; /* by the machine's clock */
    uint64_t value;
    uint32_t lane, weight;
    enum {
        SOFT_LEVEL,   /* the lane has the value, from a tick of its own */
        SOFT_STATE,   /* the same, but it was so already and has only been found out */
        SOFT_PULSE,   /* the lane is 1 for a tick */
        SOFT_EVENT,   /* the same, and the next lane has the value */
        SOFT_READING, /* of a sensor */
        SOFT_LOSS,    /* nothing is known from here until the time in `value` */
        SOFT_ABSENCE, /* the same, because the DCU did not look */
    } kind;
};

/* Zero it, and set `out`. */
struct event_queue {
    struct chunk_writer *out;
    ARRAY(struct soft_event) waiting;
    bool sorted;
    uint64_t lost_until; /* the tick at which the present gap ends; else 0 */
    word_list notes;
};

void event_queue_free(struct event_queue *queue);
void event_queue_add(struct event_queue *queue, struct soft_event event);
void event_queue_read(struct event_queue *queue, uint64_t time_ns, uint32_t lane, double value,
                      uint64_t weight);
/* It is passed on with the next release, since the chunk writer may not have begun. */
void event_queue_note(struct event_queue *queue, const char *format, ...) PRINTF_LIKE(2, 3);
/* Pours all that happened before `known_ns`, and hands on the time up to then. */
void event_queue_release(struct event_queue *queue, uint64_t known_ns);
