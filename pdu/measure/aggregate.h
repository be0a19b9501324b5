/*
 * Joins recorded results into a measurement's own intervals: counts side by side, a column a
 * signal, and other kinds added up. Each moment of a signal is taken once, from the first record
 * that has it. Records come in the order of their ends, so that is the finest of its displays.
 *
 * The intervals of one recording follow on each other, so they are joined whole: counted from the
 * first, and anew after each gap. Those of many nodes do not, so they go by the clock: a record
 * counts in the interval in which it ends, and a signal without one has its last results held.
 */
#pragma once

#include "pdu/measure/origin.h"

struct aggregate;

/* It keeps the measurement's plan up to date, and gives its results to the measurement's sinks. */
struct aggregate *aggregate_new(struct origin *origin, struct measurement *measurement,
                                struct error *err);
void aggregate_free(struct aggregate *aggregate);
/* From now on it only passes on the results of that display, and has its plan. */
void aggregate_mirror(struct aggregate *aggregate, const struct plan *recorded);

/* Intervals of the plan's length count from that tick. One that is open goes on. */
bool aggregate_start(struct aggregate *aggregate, uint64_t from, struct error *err);
/* The same, forgetting all that it has taken. */
void aggregate_rewind(struct aggregate *aggregate, uint64_t from);

/* An entry that is not `within` the origin's range can only be held over into it. */
bool aggregate_take(struct aggregate *aggregate, const struct entry *entry, bool within,
                    struct error *err);
/* When to close the open interval, once all entries up to then have been taken; or TICK_NEVER. */
uint64_t aggregate_due(const struct aggregate *aggregate);
void aggregate_close(struct aggregate *aggregate, uint64_t tick);
/* As origin_stop(). */
void aggregate_stop(struct aggregate *aggregate, uint64_t tick);
/* The next entry is a gap. It is filed at its end, which no interval before it should wait for. */
void aggregate_meet_gap(struct aggregate *aggregate);

/* As origin_check_answered() and origin_recorded_interval(). */
bool aggregate_check(struct aggregate *aggregate, struct error *err);
struct ratio aggregate_recorded_interval(const struct aggregate *aggregate, bool *mixed);
