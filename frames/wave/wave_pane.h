/*
 * A pane on the waveform: which rows and what time the operator wants to see, and what has come
 * back so far. It asks nothing itself. Its feed looks at the wishes, and hands in the answers.
 */
#pragma once

#include "frames/displays/worst_cases.h"
#include "signals-lib/wave_table.h"

enum { WAVE_MARKERS = 2, WAVE_USUAL_ROWS = 24 /* the most, where none are named */ };

enum wave_hunt_kind { HUNT_NONE, HUNT_EDGE, HUNT_ERROR, HUNT_RISE, HUNT_CYCLE };

/* A search that moves the cursor. */
struct wave_hunt {
    enum wave_hunt_kind kind;
    bool backward;
    uint64_t from; /* the first tick to look at; or going backward, the one after it */
    bool one_row;  /* the selected one, and not all */
    bool arrives;  /* what it finds is what the pane was opened for */
    bool quiet;    /* it is no news if there is none */
};

struct wave_pane {
    /* How it is used. */
    int width, height;     /* of its area */
    uint64_t calendar_ns;  /* the date of tick 0, if moments are times of day; else 0 */
    uint64_t endless_span; /* stands for the whole of a source that has no end; else 0 */
    bool printed;
    bool shown;   /* in frame 3, in place of its lists */
    bool insists; /* it was asked for, so it stays even where there is nothing to show */

    /* The rows that it wishes for. */
    bool rows_changed; /* until the feed has taken them */
    bool rows_chosen;  /* by the operator, and not for want of any */
    bool provisional;  /* a scan may yet tell of better ones */
    struct display rows;
    size_t own_rows;   /* the signals after these are only company, which may be left out */
    size_t row, top;   /* the selected one, and the first in sight */
    word_list flipped; /* those that are drawn the other way: words as plots, numbers as text */

    /* The time. */
    uint64_t start, span;                   /* a span of 0 is the whole run */
    uint64_t cursor, markers[WAVE_MARKERS]; /* TICK_NEVER for none */
    bool opened;                            /* it has been given any, */
    bool anywhere;      /* or has chosen its own, from which nobody has moved it */
    bool following;     /* it keeps to the newest data */
    bool homing;        /* it zooms in on the cursor, answer by answer, until it can be read */
    size_t were_lively; /* rows with changes, at the last step of that */
    struct wave_hunt hunt;
    uint64_t serial; /* counts hunts and homings, so that each gets answers of its own */
    char *rise;      /* the expression that was last searched for; or NULL */

    /* What it was opened on. */
    struct time_range subject;
    char *clock;  /* whose cycles that counts, during a HUNT_CYCLE */
    size_t alert; /* 1 + its place, if it is one of the screen's; else 0 */
    struct error caption;

    /* The answers. */
    bool open_ended; /* more than the extent can be had by asking for it */
    bool growing;    /* more will come by itself */
    bool waiting;
    double progress;         /* of that; -1 if it is not known */
    struct source_info info; /* without its texts and cycle times */
    struct time_range extent;
    worst_case_list kept; /* the moments that a diskette has evidence of, the gravest first */
    struct wave_table table, at_cursor;
    struct error failure; /* why there is no picture; else empty */
    struct error news;    /* for the message line, until that has taken it */
};

struct wave_pane *wave_pane_new(void);
void wave_pane_free(struct wave_pane *pane);
/* For another source: as new, but for whether it is shown. */
void wave_pane_reset(struct wave_pane *pane);

/* Takes the display over. */
void wave_pane_set_rows(struct wave_pane *pane, struct display rows, size_t own_rows);
/* Forgets what it was opened on, and shows those ticks: see struct wave_target. */
void wave_pane_open(struct wave_pane *pane, struct time_range ticks, const char *caption);
/* The same for cycles of a clock, counted from the start of the source. */
void wave_pane_open_cycles(struct wave_pane *pane, const char *clock, struct time_range cycles,
                           const char *caption);
/* The same, on a first stretch that is worth a look. */
void wave_pane_open_anywhere(struct wave_pane *pane);

/* Reads a time on the source's axis, which may be before its zero. */
bool wave_pane_parse_moment(const struct timebase *base, const char *text, uint64_t *tick,
                            struct error *err);

/* The values of those options, each of which may be NULL. */
struct wave_aim {
    const char *at, *trigger, *span;
    uint64_t from; /* without --at, no earlier than this */
};

/* Opens it there, once it has a feed. */
bool wave_pane_aim(struct wave_pane *pane, struct wave_aim aim, struct error *err);

/* As users know it: the extent of a list of changes has one more tick, for those at its very end.
 */
uint64_t wave_pane_end(const struct wave_pane *pane);
/* What is to be drawn. It ends at TICK_NEVER for the whole of what has no known end yet. */
struct time_range wave_pane_window(const struct wave_pane *pane);

/* The moves. */
void wave_pane_go_to(struct wave_pane *pane, uint64_t tick);
/* To the roundest tick of a column of the last answer. */
void wave_pane_go_to_column(struct wave_pane *pane, size_t column);
void wave_pane_step(struct wave_pane *pane, bool back);
void wave_pane_pan(struct wave_pane *pane, bool back);
void wave_pane_go_to_end(struct wave_pane *pane, bool back);
/* By a factor of two, and `tick` stays where it is. */
void wave_pane_zoom(struct wave_pane *pane, bool in, uint64_t tick);
void wave_pane_fit(struct wave_pane *pane, struct time_range ticks);
/* Zooms in on the cursor until what is there can be read. */
void wave_pane_home(struct wave_pane *pane);
void wave_pane_show_whole(struct wave_pane *pane);
void wave_pane_set_rise(struct wave_pane *pane, const char *expression);
void wave_pane_begin_hunt(struct wave_pane *pane, struct wave_hunt hunt);
/* The same, from the cursor. */
void wave_pane_hunt(struct wave_pane *pane, enum wave_hunt_kind kind, bool backward);

/* The expression whose rise the hunt is for, for the caller to free; or NULL. */
char *wave_pane_hunted(const struct wave_pane *pane);
/* For the feed: `table` has a new answer; the hunt is over, at that tick or TICK_NEVER. */
void wave_pane_answered(struct wave_pane *pane);
void wave_pane_found(struct wave_pane *pane, uint64_t tick, size_t row);

/* The transfer that the cursor is in, in that row; or NULL. */
const struct wave_transfer *wave_pane_transfer(const struct wave_pane *pane, size_t row);
bool wave_pane_plots(const struct wave_pane *pane, const struct wave_row *row);
