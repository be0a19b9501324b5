/*
 * Writes snapshots: waveforms around a program's `now`. What comes after it is traced on the
 * program's channel as time passes. What lies before it comes in one of the ways of backlog.h.
 */
#pragma once

#include "pdu/measure/wires/wires.h"

enum { SNAPSHOTS_OPEN_MAX = WIRES_TRACES - 1 };

/* All is borrowed: the columns' names, which are the signals' texts, until the tracer is freed. */
struct snapshot_request {
    const char *path;
    ARRAY(struct column) columns;
    node_list nodes; /* of all columns */
    bool has_memory; /* some signal depends on its past */
    struct time_range window;
    uint64_t now;
};

struct tracer;

/* All three are borrowed. With `force`, a snapshot replaces a file that exists. */
struct tracer *tracer_new(struct wires *wires, const struct feed_source *source,
                          const struct notes *notes, bool force);
void tracer_free(struct tracer *tracer);

/* Traces these nodes all along, from `now` on. If any is new, the past that was kept is lost. */
bool tracer_keep(struct tracer *tracer, const node_list *nodes, uint64_t now, struct error *err);
bool tracer_keeps_any(const struct tracer *tracer);

/* Takes any record, and passes over those that are not for it. */
bool tracer_take(struct tracer *tracer, const struct record *record, struct error *err);
/* Completes the files whose time has passed, and forgets all but the last `past` ticks. */
bool tracer_tend(struct tracer *tracer, uint64_t now, uint64_t past, struct error *err);
/* Completes all files, as far as the source has come. */
bool tracer_finish(struct tracer *tracer, struct error *err);
/* When the first open snapshot ends; TICK_NEVER if there is none, as for NULL. */
uint64_t tracer_due(const struct tracer *tracer);

/* Before a snapshot, once the wires are settled: brings the cursor to `now`, and tends. */
bool tracer_catch_up(struct tracer *tracer, uint64_t now, uint64_t past, struct error *err);
bool tracer_is_full(const struct tracer *tracer);
/* Writes the past, and starts to trace the rest. The tracer must not be full. */
bool tracer_begin(struct tracer *tracer, const struct snapshot_request *request, struct error *err);
