/* What the interval that ended last held, for each signal that is counted. */
#pragma once

#include "base/tree.h"
#include "base/words.h"
#include "isa/record.h"

struct last_count {
    char *name;
    bool matchable; /* by a pattern: it is a probe, and no expression */
    bool sensor;
    bool absent; /* its program has ended, or its node is stale, so patterns pass over it */
    bool held;   /* on a fleet: nothing new came, and the count is an earlier interval's */
    struct count count;
    uint64_t covered; /* 0 until an interval has ended */
};

/* All zeros is an empty one. */
struct last_interval {
    ARRAY(struct last_count *) counts;
    struct tree by_name;
    word_list live_nodes;
    struct time_range filled; /* that interval; it ends at 0 if there is none */
    uint64_t boundary;        /* where the one that is under way began */
    bool closed;              /* one that is not short ends at now; the schedule takes this back */
    bool broken;              /* it does not follow on the one before */
};

/* Adds one if need be, which stays until it is dropped. */
struct last_count *last_interval_add(struct last_interval *last_interval, const char *name);
struct last_count *last_interval_find(const struct last_interval *last_interval, const char *name);
void last_interval_sort(struct last_interval *last_interval);
void last_interval_drop_absent(struct last_interval *last_interval);
void last_interval_free(struct last_interval *last_interval);
