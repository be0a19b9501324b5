/* Two runs, side by side. What grows with a run's length is compared as a rate. */
#pragma once

#include "pdu/report/limits.h"

struct compared_run {
    const char *path;
    bool recorded; /* it is a diskette */
    struct run_totals totals;
};

/* A quantity of one signal. */
struct change {
    const struct total *a, *b; /* one may be NULL */
    const struct field *field;
    double from, to; /* NAN where a run lacks it */
    bool grows;      /* so they are rates */
    bool unrecorded; /* by one of the runs, which is an old diskette */
    bool unlike;     /* only one of the runs is outdated, so the values are of different things */
    bool beyond;     /* a limit */
};

struct comparison {
    struct compared_run a, b;
    limit_list limits;
    word_list left_out; /* the library's displays that are neither compared nor expect anything */
    ARRAY(struct change) changes;
    bool judged; /* by all its limits, of which there are some */
};

void comparison_free(struct comparison *comparison);
/* Lists the changes, and adds a gate for each limit. It may fail with some changes to show. */
bool comparison_judge(struct comparison *comparison, struct gates *gates, struct error *err);
/* In the output's format. */
void comparison_print(const struct comparison *comparison, struct output *output);

static inline const struct total *change_total(const struct change *change)
{
    return change->a ? change->a : change->b;
}

/* For people: one of the change's two values, and the change itself. */
struct label change_value_label(const struct change *change, const struct timebase *base,
                                double value);
struct label change_label(const struct change *change);
