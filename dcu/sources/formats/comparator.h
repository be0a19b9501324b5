/* Turns an analog channel into a probe, as --threshold and --hysteresis say. */
#pragma once

#include "base/buffer.h"
#include "dcu/stream/chunk_writer.h"
#include "isa/hints.h"

struct comparator {
    bool set;        /* there is a threshold; without one it only keeps the range */
    bool named;      /* the threshold was given for this very channel */
    bool bare;       /* and without a unit */
    char unit;       /* of the channel: 'V', 'A', or 0 where it is not known */
    double limit;    /* that the next value must be above */
    double after[2]; /* the limit after a low value, and after a high one */
    double least, most;
};

/* For the channel of that name; leading scopes and letter case do not matter. */
struct comparator comparator_for(const struct hints *hints, const char *name);
/* The same where the channel is known to be in volts, 'V', or amperes, 'A'. */
struct comparator comparator_for_unit(const struct hints *hints, const char *name, char unit);
/* For values that count a converter's steps, of that many volts each. */
void comparator_count_steps(struct comparator *comparator, double step);
/* For values of single precision, so that a sample of 0.1 is not above a threshold of 0.1. */
void comparator_round_to_float(struct comparator *comparator);

static inline bool comparator_take(struct comparator *comparator, double value)
{
    bool high = value > comparator->limit;

    comparator->limit = comparator->after[high];
    return high;
}

static inline void comparator_observe(struct comparator *comparator, double value)
{
    comparator->least = value < comparator->least ? value : comparator->least;
    comparator->most = value > comparator->most ? value : comparator->most;
}

/* Where there is no threshold, it makes `probe` a number, with the range seen so far. */
void comparator_describe(const struct comparator *comparator, struct probe *probe);

/* What a capture's analog channels need to be told of. All zeros is none. */
struct analog_report {
    struct buffer ranges; /* of those without a threshold */
    size_t unset, set;
    double middle; /* of the first range */
    char unit[2];  /* of that */
};

void analog_report_add(struct analog_report *report, const char *name,
                       const struct comparator *comparator);
/*
 * Tells of the channels that lack a threshold, and of a threshold that nothing uses: in a note if
 * the capture has `other_probes`, and else as an error. It frees the report.
 */
bool analog_report_finish(struct analog_report *report, const char *source,
                          const struct hints *hints, bool other_probes, struct chunk_writer *out,
                          struct error *err);

/* Fails if the thresholds name a channel that is not among these. */
bool comparator_check_names(const struct hints *hints, const char *source, char *const *names,
                            size_t count, struct error *err);
