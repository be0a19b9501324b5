/*
 * What has been measured, as plain data that is filled by applying records. Text output and the
 * console both draw from it. Its size does not grow with time.
 */
#pragma once

#include "frames/track.h"
#include "frames/transfer_log.h"
#include "frames/word_counts.h"
#include "signals-lib/results/sum.h"

enum { MODEL_STATES = 256, MODEL_STATES_AN_INTERVAL = 16, MODEL_PEAKS = 32 };

/* One signal of an activity or history display. */
struct series {
    struct summary last, run;
    bool stale;            /* its node has fallen silent */
    double gain[MEASURES]; /* the last value, or if higher, what is left of an earlier one */
    struct track track;    /* of a history display */
};

struct state {
    uint64_t tick;
    struct state_lines lines;
};

/* One display's results. Index 0 of a pair is the last interval, and 1 the whole run. */
struct reading {
    struct plan *plan;
    bool began_late; /* its own clock's cycles do not count from the start of the source */
    bool tracked;    /* its series keep their past */
    uint64_t intervals;
    struct summary times[2]; /* only start, end and covered */
    double gain;             /* as in a series, for the tallest bar of the last interval */
    double share_gain;       /* the same for a word map's bars of time */
    struct series *series;   /* one a column */
    size_t series_count;
    const struct count *lines; /* in place of those, where toggles are printed as they come */
    struct word_counts words[2];
    struct sum sums[2];                /* of any other kind, such as a spectrum */
    struct elapsed peaks[MODEL_PEAKS]; /* of that: the longest of an interval, in falling order */
    size_t peak_count;
    struct state *states; /* a ring of MODEL_STATES */
    uint64_t state_count;
    struct transfer_log log;
};

struct model {
    char *source;
    struct source_info info; /* without its texts */
    struct status status;
    uint64_t gaps, gap_ticks;
    ARRAY(struct reading *) readings;
    struct overview *overview; /* NULL unless the console has made one */
};

/* Takes the plan over. */
struct reading *reading_new(struct plan *plan);
/* Takes on the columns that `plan`, which its own is a copy of, has gained since. */
void reading_grow(struct reading *reading, const struct plan *plan);
/* The same for a plan that measures the same, but may be written or drawn in another way. */
void reading_replan(struct reading *reading, const struct plan *plan);
void reading_free(struct reading *reading);
/* The record must be of the plan's unit, and a word map's must have its totals, in order. */
void reading_apply(struct reading *reading, const struct record *record);
/* Once a run is over: bins that its first interval chose give way, if many lie outside them. */
void reading_fit_bins(struct reading *reading, const struct timebase *source);
/* What an activity or history display shows of its wires. */
enum measure reading_measure(const struct reading *reading);
static inline const struct spectrum *reading_spectrum(const struct reading *reading, bool whole_run)
{
    return &reading->sums[whole_run].record.spectrum;
}

/* SIZE_MAX where it has none of that name, or is NULL. */
size_t reading_find_column(const struct reading *reading, const char *name);
/* State number `index`, from 0, as a record that borrows from the reading. */
struct record reading_state(const struct reading *reading, uint64_t index);

struct model *model_new(const char *source, const struct source_info *info);
struct model *model_copy(const struct model *model);
void model_free(struct model *model);
/* Display number `index`, from 0, among those of a kind; NULL if there are fewer. */
struct reading *model_find(const struct model *model, enum display_kind kind, size_t index);
/* Among those of its kind, the number of the last that measures the same; or SIZE_MAX. */
size_t model_find_display(const struct model *model, const struct display *display);
/* Takes any record, and passes over those that are not for it. */
void model_apply(struct model *model, const struct record *record);
