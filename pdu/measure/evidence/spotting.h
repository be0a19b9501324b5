/* Finds the moments in results that are worth a waveform: long durations, and errors on a bus. */
#pragma once

#include "signals-lib/results/kept_moment.h"

/* What one subject has had so far. All zeros is nothing. */
struct spotting {
    uint64_t longest;       /* of the durations that have ended */
    struct elapsed running; /* the one that has outlasted them, if it still runs */
};

/* The moment lacks its subject, and its text is borrowed. */
typedef void moment_spotter(void *context, struct kept_moment moment);

void spotting_take_spectrum(struct spotting *spotting, const struct plan *plan,
                            const struct record *record, moment_spotter *spot, void *context);

/* For a transfer record. */
bool spotting_is_error(const struct plan *plan, const struct record *record);
