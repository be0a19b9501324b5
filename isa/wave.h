/* A waveform that has been reduced to columns: what the `cells` record holds. */
#pragma once

#include "base/timebase.h"

enum {
    WAVE_COLUMNS_MAX = 4096,
    WAVE_ROWS_MAX = 256,
    WAVE_LISTED_MAX = 4096, /* transfers in one row */
    WAVE_WORDS_MAX = 256,   /* that come with one of those */
};

/* What a row's values are. Published numbers never change. */
enum wave_form {
    WAVE_WIRE,
    WAVE_UNSIGNED, /* of a word that is wider than 64 bits, the value is the low 64 */
    WAVE_SIGNED,
    WAVE_REAL,   /* the 32 or 64 bits of IEEE 754 */
    WAVE_BUS,    /* an enum wave_traffic */
    WAVE_EVENTS, /* always 0, and each change is an event */
    WAVE_FORMS
};

enum wave_traffic { WAVE_IDLE, WAVE_BUSY, WAVE_FAILED };

/* What is known of a row at some tick. */
enum wave_state {
    WAVE_ABSENT, /* outside the run, no longer in the backlog, or not kept in a recording */
    WAVE_GAP,    /* the source has no data */
    WAVE_UNKNOWN,
    WAVE_KNOWN
};

/* One row in one column. All zeros is absent. */
struct wave_cell {
    uint64_t value;       /* at its end, if `state` is known */
    uint64_t least, most; /* of the known values in it, in the order of the row's form */
    /*
     * Up to UINT32_MAX. To or from unknown is one; the start or end of the data is none. A strobe
     * that repeats a word's value is one. A transfer is two, and so is a wire's dip between events.
     */
    uint32_t changes;
    uint8_t state; /* at its end: an enum wave_state */
    uint8_t seen;  /* a bit for each of those that some of its time has */
};

static inline bool wave_cell_has(const struct wave_cell *cell, enum wave_state state)
{
    return cell->seen >> state & 1;
}

/*
 * Some time, cut into columns. Where a column has many ticks, its start is rounded down, by less
 * than a quarter of it, to a multiple of a power of two: the grain. The end of the last is rounded
 * up. A summary that is no coarser than the grain then gives exactly what the changes would.
 */
struct wave_view {
    struct time_range range; /* not empty */
    size_t columns;          /* from 1 to WAVE_COLUMNS_MAX */
};

uint64_t wave_view_grain(struct wave_view view);
/* A column's first tick; for `view.columns`, the end. With fewer ticks than columns, some have
 * none, and show the tick before. */
uint64_t wave_view_start(struct wave_view view, size_t column);
/* The same for all columns and the end, much sooner. */
void wave_view_list_starts(struct wave_view view, uint64_t *starts);
/* The column that holds a tick, or for one outside the view, the nearest. */
size_t wave_view_column(struct wave_view view, uint64_t tick);

/* What can be searched for in a row. Published numbers never change. */
enum wave_quarry {
    WAVE_CHANGE,  /* as a cell counts them */
    WAVE_FAILURE, /* of a bus: the start of a transfer with an error other than `cut` */
    WAVE_RISE,    /* a change to a value other than 0 */
    WAVE_QUARRIES
};
