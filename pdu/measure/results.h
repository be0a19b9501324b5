/*
 * What the origins without wires share. They give entries in order of time, and each measurement
 * is an aggregate of those.
 */
#pragma once

#include "base/tree.h"
#include "pdu/measure/origin_class.h"

/* Such an origin's struct starts with this. */
struct results {
    struct origin origin;
    struct source_info info;
    struct scope scope;
    struct loose_names loose;
    struct probes *probes;
    char *format;
    uint64_t handed; /* results, so far */
};

void results_open(struct origin *origin, const struct origin_settings *settings,
                  const struct contents *contents, enum source_kind kind);
void results_close(struct origin *origin);
/* Adds its signals to the list of probes. `known` has the names that are there, and gains them. */
void results_list_plan(struct origin *origin, const struct plan *plan, struct tree *known);

/* For their classes. */
bool results_add(struct origin *origin, struct measurement *measurement, uint16_t unit,
                 struct error *err);
bool results_adopt(struct origin *origin, struct measurement *measurement,
                   const struct display *display, struct ratio interval);
bool results_start(struct origin *origin, struct measurement *measurement, struct error *err);
void results_stop(struct origin *origin, struct measurement *measurement);
enum move results_advance(struct origin *origin, uint64_t horizon, struct error *err);
bool results_end(struct origin *origin, struct error *err);

#define RESULTS_FUNCTIONS                                                                     \
    .add = results_add, .adopt = results_adopt, .start = results_start, .stop = results_stop, \
    .advance = results_advance, .end = results_end
