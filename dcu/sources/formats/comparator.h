/* Turns an analog channel into a probe, as --threshold and --hysteresis say. */
#pragma once

#include "base/memory.h"
#include "dcu/stream/chunk_writer.h"
#include "isa/hints.h"

struct comparator {
    const char *name; /* of the channel; borrowed */
    bool set;         /* there is a threshold; without one it only keeps the range */
    bool named;       /* the threshold was given for this very channel */
    bool bare;        /* and without a unit */
    char unit;        /* of the channel: 'V', 'A', or 0 where it is not known */
    double limit;     /* that the next value must be above */
    double after[2];  /* the limit after a low value, and after a high one */
    double least, most;
};

typedef ARRAY(struct comparator) comparator_list;

/* For the channel of that name; leading scopes and letter case do not matter. */
struct comparator comparator_for(const struct hints *hints, const char *name, char unit);
/* The same for single precision, so that a sample of 0.1 is not above a threshold of 0.1. */
struct comparator comparator_for_floats(const struct hints *hints, const char *name);
/* For values that count a converter's steps, of that many volts each. */
void comparator_count_steps(struct comparator *comparator, double step);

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

/* The same for a channel whose values are given too, with their bits from `id` on. */
void comparator_describe_real(const struct comparator *comparator, uint32_t id,
                              struct probe *probe);

/* Fails if the thresholds name a channel that is not among these. */
bool comparators_check_names(const comparator_list *channels, const char *source,
                             const struct hints *hints, struct error *err);
/* Tells of a threshold, if the capture has no channel that takes it. */
void comparators_note_unused(const comparator_list *channels, const char *source,
                             const struct hints *hints, struct chunk_writer *out);
/*
 * For a format that cannot give reals. Tells of the channels that lack a threshold, and of a
 * threshold that nothing uses: in a note if the capture has `other_probes`, and else as an error.
 */
bool comparators_report(const comparator_list *channels, const char *source,
                        const struct hints *hints, bool other_probes, struct chunk_writer *out,
                        struct error *err);
