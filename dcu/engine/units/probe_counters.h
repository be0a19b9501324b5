/*
 * Counters for any number of plain probes. They read chunks, and so need no node and no plane: a
 * change costs the same however many probes there are, and samples are never transposed.
 */
#pragma once

#include "dcu/engine/units/unit.h"

struct probe_counters;

struct probe_counters *probe_counters_new(const struct kernels *kernels);
void probe_counters_free(struct probe_counters *counters);

/*
 * Adds lines for the probes from `first` + `count` - 1 down to `first`, after `other_lines` of the
 * unit's own. `twin` is that of `first`, or 0. Only before they have measured anything.
 */
bool probe_counters_add(struct probe_counters *counters, uint32_t first, uint32_t twin,
                        uint64_t count, size_t other_lines, struct error *err);

/* As a unit's class has them. */
void probe_counters_restart(struct probe_counters *counters);
void probe_counters_measure(struct probe_counters *counters, const struct span *span);
void probe_counters_pass(struct probe_counters *counters, const struct change *changes,
                         size_t count);
/* Puts its lines among those that the record has, and clears them. They stand until the next. */
void probe_counters_report(struct probe_counters *counters, struct record *record);
