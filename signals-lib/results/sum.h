/*
 * Records of one kind, added up: the intervals of a run, or one interval of many nodes. Counts are
 * not among them, since each of their lines adds up by itself, with count_add().
 */
#pragma once

#include "signals-lib/measurement.h"
#include "signals-lib/results/totals.h"

struct open_key {
    struct word_value key;
    struct open_durations open;
};

/* What one sender's last interval of a spectrum left open. */
struct sum_sender {
    const void *id;
    uint64_t end;
    struct open_durations open;
    ARRAY(struct open_key) keys; /* those that have any */
    duration_list running;
};

/* All zeros, but for the class, is empty. From `record` on, it is the class's own. */
struct sum {
    const struct record_class *class;
    const void *sender; /* set by its user: whose the next part is, if there are several */
    const struct display *display; /* these two are borrowed from sum_begin(); else NULL */
    const struct timebase *base;
    struct record record;
    ARRAY(struct sum_sender) senders;
    struct totals totals;
};

/* Optional: has it count as the display says, and not as its first part does. */
bool sum_begin(struct sum *sum, const struct display *display, const struct timebase *base,
               struct error *err);
/* Whether the part was counted as the others were. If not, adding it loses some precision. */
bool sum_is_exact(const struct sum *sum, const struct record *part);
bool sum_add(struct sum *sum, const struct record *part, struct error *err);
/* Fills in the type and the results, which hold until it is cleared. It takes no more till then. */
void sum_finish(struct sum *sum, struct record *out);
/* Releases all that it holds. It goes on counting in the same way. */
void sum_clear(struct sum *sum);
