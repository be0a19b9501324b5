/*
 * A measuring function without a time, as in `when spectrum(req, to: ack).p99 > 2ms`, gives the
 * result of the interval that ended last. Its displays are measured in step with intervals.h.
 */
#pragma once

#include "pdu/lang/runtime/state.h"

/* One display. Its origin may run ahead of `now`, so its results wait until their interval ends. */
struct last_result {
    struct runtime *runtime;
    struct display display;
    struct measurement *measurement; /* NULL until the intervals next start */
    ARRAY(struct waiting_result {
        uint64_t end;
        struct value results;
    })
    waiting;
    size_t next;          /* of those */
    uint64_t reached;     /* the end of the latest that has come */
    struct value results; /* as result_values_add() makes them; or none */
    struct value held;    /* on a fleet: what stands in where an interval has none, */
    uint64_t expires;     /* until then */
};

/* Checks the displays, and gives what the built-in needs to find their results. */
bool last_results_add(struct runtime *runtime, const display_list *displays, struct value *out,
                      struct error *err);
/* Takes back those from a piece that had an error. */
void last_results_cut(struct runtime *runtime, size_t count);
/* Once the origin is closed. */
void last_results_free(struct runtime *runtime);
bool last_results_have_new(const struct runtime *runtime);

/* Gives each a new measurement, not yet started. Their old ones are stopped, and added to `old`. */
bool last_results_plan(struct runtime *runtime, measurement_list *old, struct error *err);
bool last_results_have_reached(const struct runtime *runtime, uint64_t end);
/* An interval has ended. Unless it `counts`, its results are passed over. */
void last_results_close(struct runtime *runtime, struct time_range interval, bool counts);
void last_results_expire(struct runtime *runtime);
