/*
 * A unit with a clock of its own. It samples all probes before each rise of a node, into a panel
 * of its own, where an inner unit with the same number measures in cycles. The outer one runs on
 * the source's ticks as any other does, so one cursor serves every clock. A `span` record before
 * each of the inner unit's results tells when that was.
 */
#pragma once

#include "dcu/engine/units/unit_table.h"
#include "dcu/engine/units/worst_ticks.h"

/* A panel and its units, where instructions are carried out. */
struct domain {
    struct panel *panel;
    struct unit_table *table;
    const struct timebase *base;
    uint64_t cursor;
};

/* Unless its intervals are `in_cycles`, they are in the source's ticks. */
struct unit *own_clock_new(const struct kernels *kernels, bool in_cycles);
/* The unit may be NULL. */
bool unit_is_clocked(const struct unit *unit);
struct domain own_clock_domain(struct unit *unit);
/* START or FOLLOW, for the inner unit. It leaves in `in` what the outer one is to do. */
bool own_clock_start(struct unit *unit, struct instruction *in, struct error *err);
/* Sends the state of its last cycle, if it has had one. */
void own_clock_send_state(struct unit *unit, uint64_t tick);

/* These three are for all the running units that have a clock. After the source was read anew: */
void own_clock_catch_up(const struct unit_table *table);
/* The tick at which the first of their intervals ends within the span, or else the span does. */
uint64_t own_clock_next_end(const struct unit_table *table, const struct span *span);
/* Puts the outbox in order of time, from the offset at which one span's records begin. */
void own_clock_sort(const struct unit_table *table, size_t offset);
/* As worst_ticks_add(), in the source's ticks, as far as it knows them. */
void own_clock_add_worst_ticks(struct unit *unit, tick_list *ticks);
