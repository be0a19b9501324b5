/* Finds the moments in a spectrum's results that are worth a waveform. */
#pragma once

#include "pdu/measure/origin.h"
#include "signals-lib/results/kept_moment.h"

/* What one subject has had so far. All zeros is nothing. */
struct spotting {
    uint64_t longest; /* of the durations that have ended */
    bool runs;        /* one has outlasted them, and still runs; */
    uint64_t began;   /* that is its first tick */
};

/* A result, while the origin hands it on. */
struct sighting {
    const struct origin *origin;
    const struct plan *plan;
    const struct record *record;
    /* The moment lacks its subject, and its text is borrowed. */
    void (*spot)(void *context, struct kept_moment moment);
    void *context;
};

/* Makes the source's ticks of a time that the result tells of. False where those are not known. */
bool sighting_place(const struct sighting *sighting, struct time_range *time);

/* The first takes the result in, and the second then spots its moments. */
void spotting_update(struct spotting *spotting, const struct sighting *sighting);
void spotting_spot(const struct spotting *spotting, const struct sighting *sighting);
