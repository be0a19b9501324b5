/* --metrics: keeps running totals of any records, and serves them to Prometheus. */
#pragma once

#include "pdu/output/output.h"

struct metrics;

struct metrics *metrics_new(const char *address, const struct notes *notes, struct error *err);
void metrics_free(struct metrics *metrics);
/* Forgets everything, for a new source. */
void metrics_begin(struct metrics *metrics, const char *source, const struct timebase *base);
/* `plan` is NULL for a gap. */
void metrics_take(struct metrics *metrics, const struct plan *plan, const struct record *record);
