/* The pictures of the five displays, as the console shows them and as commands print them. */
#pragma once

#include "frames/model.h"
#include "frames/widgets/chart.h"

/* How the operator is looking at a display. All zeros is how it starts. */
struct view {
    bool printed;         /* there is no cursor, and no limit to the height */
    bool whole_run;       /* not the last interval */
    bool stopped;         /* no more results will come */
    bool selecting;       /* a cursor is shown */
    uint64_t cursor;      /* a signal, an interval, a bin, a value's rank or a state */
    size_t listed;        /* 1 + the place of the listed duration that is selected; else 0 */
    unsigned zoom;        /* a history's column is 2^zoom intervals */
    uint64_t calendar_ns; /* as screen_calendar() */
    const word_list *resting_high; /* lines that are active while low; may be NULL */
    struct label place;            /* "2/3", among several displays of one kind */
    uint64_t first;                /* printed states start here; so do the signals of a sheet */
    size_t total; /* of a printed activity of which the reading is one sheet: its signals; else 0 */
};

struct picture {
    const struct timebase *base;
    const struct reading *reading;
    const struct view *view;
    const struct cycle_times *cycle_times; /* may be NULL */
};

enum {
    PICTURE_SHEET = 4096,     /* an activity of more signals is printed as tables of that many */
    PICTURE_BARS = 16,        /* on a page of the activity display */
    PICTURE_PRINTED_ROWS = 12 /* of a printed chart */
};

typedef void picture_painter(struct area area, const struct picture *picture);

#define PICTURE_DECLARE(NAME, name) picture_painter name##_draw;
DISPLAY_KIND_LIST(PICTURE_DECLARE)
/* Activity with sensors in it, each of which needs a scale of its own. */
picture_painter meters_draw;

/* Whichever of those is the reading's. */
void picture_draw(struct area area, const struct picture *picture);
/* The frame as it is printed, under a line that says what it shows. */
void picture_print(const struct model *model, const struct reading *reading, struct view view,
                   int width, bool ascii, struct buffer *out);

/* For the pictures: */
const struct display *picture_display(const struct picture *picture);
struct axis picture_axis(const struct picture *picture, double peak, bool share);
/* The top row: the display's title if it has one, then `what`; and `aside` at the right. */
void picture_draw_heading(struct area *area, const struct picture *picture, const char *what,
                          const char *aside);
/* The room for a chart, above `below` more rows. */
struct area picture_take_chart(struct area *area, const struct picture *picture, int below);
/* A line across the middle of a chart that has nothing to show. */
void picture_draw_notice(struct area plot, const char *text);
struct label picture_length(const struct picture *picture, double ticks, int digits);
/* When `tick` is. A cycle has its time in the source beside it, if that is known. */
struct label picture_moment(const struct picture *picture, uint64_t tick);
