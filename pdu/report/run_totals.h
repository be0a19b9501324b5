/* A whole run, from a diskette or measured now, as one result for each thing that it measured. */
#pragma once

#include "base/tree.h"
#include "pdu/measure/job.h"
#include "signals-lib/measurements/decode.h"
#include "signals-lib/results/sum.h"

/* A field of the whole run, in seconds or cycles. One that grows with the length is a rate. */
struct quantity {
    double value; /* NAN for null */
    bool foreign; /* such results have no such field */
    bool grows;   /* with the run, so that the value is its rate */
    bool partial; /* as a field's value may be */
    struct occurrence low, high;
};

struct total {
    char *name; /* as plan_subject() gives it */
    const struct result_type *type;
    word_list signals;
    bool outdated; /* as its plan is */
    char *clock;   /* its display's own, or NULL */
    struct timebase base;
    uint64_t covered;
    struct quantity *quantities; /* one for each field of the type */

    /* While it is added up. */
    const struct plan *plan;
    size_t column;
    struct time_range time;
    uint64_t reached, spanned; /* in the source's ticks */
    uint64_t outside_gaps;
    struct count count;
    struct sum sum;
    struct traffic_total traffic;
};

/* All zeros is empty. */
struct run_totals {
    char *source; /* for a diskette, what was recorded on it */
    char *format;
    struct source_info info; /* it has that format, and no other text */
    uint64_t covered;        /* the most of any total, in the source's ticks */
    bool finished;
    ARRAY(struct total *) list;
    struct tree known;
    struct buffer name;
};

void run_totals_free(struct run_totals *totals);

/* Whether runs are compared by such results; by any that such records have. */
bool run_totals_cover(const struct result_type *type);
bool run_totals_cover_any(const struct record_class *records);
/* Reads a diskette to its end. Fails only if interrupted. */
bool run_totals_read(struct run_totals *totals, struct origin *diskette, struct error *err);
/* An output for a job. */
struct output *run_totals_output(struct run_totals *totals);

/* The one that measures the same as another run's; or NULL. */
const struct total *run_totals_find(const struct run_totals *totals, const struct total *other);
/* Null where there is no total. */
const struct quantity *total_quantity(const struct total *total, const struct field *field);
