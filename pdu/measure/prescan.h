/*
 * A first look at a file or a simulation, on a channel of its own, to choose what suits it. The
 * settings are those that the origin was opened with.
 */
#pragma once

#include "pdu/measure/origin.h"

typedef ARRAY(struct measurement *) measurement_list;

struct prescan {
    const struct origin *origin;
    const struct origin_settings *settings;
    uint8_t channel;
    /* Called between batches; may be NULL. */
    progress_function *show_progress;
};

/* Reads the range to its end, which `*end` gets. */
bool prescan_end(const struct prescan *prescan, uint64_t *end, struct error *err);
/* Reads until those spectra have chosen their bins, and gives them those. */
bool prescan_bins(const struct prescan *prescan, const measurement_list *spectra,
                  struct error *err);

struct glimpse {
    uint64_t length; /* TICK_NEVER where it is not known */
    bool estimated;
    word_list lively; /* those of the first probes that were seen to rise */
};

/* Reads a file for a fraction of a second. A fault is left for the measurement to meet. */
struct glimpse prescan_glimpse(const struct prescan *prescan);
