/*
 * What the programs have done, put in order of time and poured into an outlet whose tick is a
 * nanosecond. Each program has its own log, so things wait here until all logs are known that far.
 */
#pragma once

#include "base/memory.h"
#include "dcu/stream/chunk_writer.h"

struct happening {
    uint64_t time_ns; /* by the machine's clock */
    uint64_t value;
    uint32_t lane, weight;
    enum {
        HAPPENING_LEVEL,   /* the lane has the value, from a tick of its own */
        HAPPENING_STATE,   /* the same, but it was so already and has only been found out */
        HAPPENING_PULSE,   /* the lane is 1 for a tick */
        HAPPENING_EVENT,   /* the same, and the next lane has the value */
        HAPPENING_READING, /* of a sensor */
        HAPPENING_LOSS,    /* nothing is known from here until the time in `value` */
        HAPPENING_ABSENCE, /* the same, because the DCU did not look */
    } kind;
};

/* Zero it, and set `out`. */
struct diary {
    struct outlet *out;
    ARRAY(struct happening) waiting;
    bool sorted;
    uint64_t lost_until; /* the tick at which the present gap ends; else 0 */
    ARRAY(char *) notes;
};

void diary_free(struct diary *diary);
void diary_add(struct diary *diary, struct happening happening);
void diary_read(struct diary *diary, uint64_t time_ns, uint32_t lane, double value,
                uint64_t weight);
/* It is passed on with the next release, since the outlet may not have begun. */
void diary_note(struct diary *diary, const char *format, ...) PRINTF_LIKE(2, 3);
/* Pours all that happened before `known_ns`, and hands on the time up to then. */
void diary_release(struct diary *diary, uint64_t known_ns);
