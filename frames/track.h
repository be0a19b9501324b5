/*
 * One signal's past in bounded memory. Level k holds the last 1,024 summaries of 2^k intervals
 * each, and the top level holds the whole run, so zooming out loses detail but never a peak.
 */
#pragma once

#include "base/memory.h"
#include "isa/record.h"

enum measure { MEASURE_DUTY, MEASURE_PULSES, MEASURES };

/* Of any number of intervals. All zeros is none. */
struct summary {
    uint64_t start, end;
    uint64_t intervals; /* with any data */
    uint64_t covered;
    struct count
        count; /* its unknown time is no part of `covered`; a sensor's value is every measure */
    uint64_t short_intervals;
    double short_amount;                    /* their pulses, or their sum */
    double least[MEASURES], most[MEASURES]; /* in one interval; a short one only if all are */
};

/* `usual` is as for interval_is_short(). */
struct summary summary_of(const struct record *counts, size_t line, uint64_t usual);
void summary_add(struct summary *total, const struct summary *later);
/*
 * The duty, the pulses or the sum an interval, or the value, which for a least or greatest one is
 * no mean. NAN without data, as for the two after it.
 */
double summary_mean(const struct summary *summary, enum measure measure);
double summary_least(const struct summary *summary, enum measure measure);
double summary_max(const struct summary *summary, enum measure measure);
/* Of the time outside gaps. */
double summary_unknown_share(const struct summary *summary);

/* All zeros is an empty one. */
struct track {
    uint64_t count; /* of intervals */
    ARRAY(struct summary *) levels;
};

void track_free(struct track *track);
struct track track_copy(const struct track *track);
/* For a signal that comes late: `count` intervals without data, at the times of `beside`, if any.
 */
struct track track_blank(const struct track *beside, uint64_t count);
void track_add(struct track *track, const struct summary *interval);
/* Intervals `from` to before `to`; in the far past, those of the nearest coarser summaries. */
struct summary track_summarise(const struct track *track, uint64_t from, uint64_t to);
/* The interval with the highest value, the first such; as nearly as the far past still tells. */
uint64_t track_find_peak(const struct track *track, enum measure measure);
