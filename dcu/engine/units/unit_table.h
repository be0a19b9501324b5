/* A channel's measuring units, by number, and their intervals. */
#pragma once

#include "dcu/engine/units/unit.h"

/* Zero it, and set the first two fields. */
struct unit_table {
    const struct kernels *kernels;
    struct buffer *outbox;
    enum part
        broken; /* for the self-test: new units of this part have their last input stuck low */
    struct unit *units[ISA_UNITS];
    struct unit *running[ISA_UNITS]; /* in order of number, as their records are */
    size_t running_count;
    struct unit *stopped; /* a list of those that another may take over from */
    uint64_t next_end;    /* of any running unit's interval */
    uint64_t intervals;   /* that have ended so far */
    bool urgent;          /* a unit wants the batch to end */
};

/* Carries out an instruction from COUNTERS to FREE, but for SAMPLE, at the tick `cursor`. */
bool unit_table_execute(struct unit_table *table, struct panel *panel, const struct timebase *base,
                        const struct instruction *in, uint64_t cursor, struct error *err);
/* NULL, and *err says so, where there is no such unit. */
struct unit *unit_table_unit(const struct unit_table *table, uint64_t number, struct error *err);
void unit_table_clear(struct unit_table *table, struct panel *panel);

/* The tick at which the next interval ends. No span may pass it. */
uint64_t unit_table_next_end(const struct unit_table *table);
/* Shows the units a chunk that has no length. */
void unit_table_miss(struct unit_table *table, struct time_range time, bool lost);
void unit_table_pass(struct unit_table *table, const struct chunk *chunk);
bool unit_table_measure(struct unit_table *table, const struct span *span, struct error *err);
/* Reports the intervals that end at `cursor`. */
void unit_table_end_intervals(struct unit_table *table, uint64_t cursor);
/* The same for one unit, whenever its interval was to end. */
void unit_table_end_interval(struct unit_table *table, struct unit *unit, uint64_t cursor);
/* The data end where the last span did. */
void unit_table_cut(struct unit_table *table);
void unit_table_restart(struct unit_table *table);
/* Reports every interval that is open, however short, and stops its unit. */
void unit_table_stop(struct unit_table *table, uint64_t cursor);
