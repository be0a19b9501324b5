/*
 * A table's time: from a cell to picoseconds, exactly, and from those to a tick. With a sample
 * rate a tick is a sample, and the time column, which is often rounded, only tells which.
 */
#pragma once

#include "dcu/sources/formats/table/columns.h"
#include "dcu/sources/source.h"

struct axis {
    /* Reading a cell. */
    struct moment moment;        /* the last */
    i128 midnights;              /* that times of day have passed, in picoseconds */
    struct decimal unit;         /* of a bare number, in seconds; a sample's number counts as 1 s */
    struct label cell_unit;      /* the last that a cell stated, */
    struct decimal cell_seconds; /* and its value */
    char mark;
    bool calendar, month_first;
    bool order_is_open; /* no date so far tells the day from the month */
    bool hours_lead;    /* in such as 12:30 */

    /* Placing it. */
    bool sampled;
    bool counts;       /* rows or sample numbers, and not times */
    bool row_a_sample; /* a row is the next sample, unless its time is clearly later */
    bool rows_differ;  /* two rows are never the same sample */
    bool from_zero;    /* the first row stands at 0, whatever its time */
    bool begun;
    bool crowded;                       /* some row had to be moved to a later sample */
    uint32_t tick_picoseconds;          /* where it is not sampled */
    double per_picosecond, bias, slack; /* in samples */
    double time_error, rate_error; /* how far rounding may have moved those, as parts of them */
    uint64_t tick;                 /* of the last row */
    i128 first, last;
    struct timebase timebase; /* its origin is that of the time 0 */
};

bool axis_settle(struct axis *axis, struct table_head *head, const struct source_options *options,
                 struct error *err);

/* `date` is the cell of the date column, or NULL. The caller adds the place to the message. */
bool axis_read(struct axis *axis, const char *cell, const char *date, i128 *time,
               struct error *err);
/* The commonest forms, within a row. Returns what follows, or NULL to leave it to axis_read(). */
const char *axis_scan(const struct axis *axis, const char *text, char mark, i128 *time);

/* Takes the time of the first row, and tells the source's time base and origin. */
void axis_begin(struct axis *axis, i128 time, struct source_info *info);
/* Moves `axis->tick` to the next row. False, and nothing moves, where that is too early or late. */
bool axis_advance(struct axis *axis, i128 time);
