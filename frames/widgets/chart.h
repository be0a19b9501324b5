/* Bar charts: a y axis with automatic gain, and bars to an eighth of a cell. */
#pragma once

#include "base/timebase.h"
#include "frames/grid/grid.h"
#include "isa/count.h"

#define CHART_MARGIN 7 /* columns left of the plot */
#define CHART_UNKNOWN U'╳'

struct axis {
    double top;
    bool share;    /* of 1, shown in percent; else a count */
    int decades;   /* on a logarithmic axis; else 0 */
    bool real;     /* of a sensor: any number */
    double bottom; /* 0, unless a sensor goes below that */
};

/* The least round axis that holds `peak`. `scale` is a display's --scale, or NULL. */
struct axis axis_for(double peak, bool share, const char *scale);

/* The same for a sensor's values. With "full" it reaches 1 at least. */
struct axis axis_between(double least, double most, const char *scale);
/* How far up the axis a value is, from 0 to 1. */
double axis_fraction(const struct axis *axis, double value);

/* Draws the axis at the left and the base line in the last row. Returns the plot between them. */
struct area chart_draw_axes(struct area area, const struct axis *axis);
/* A bar of `value`, with a lighter one up to `peak` behind it. Anything above 0 shows. */
void chart_draw_bar(struct area plot, int x, int width, const struct axis *axis, double value,
                    double peak);
/* After a bar of `value`: shades the whole cells of it that lie above `least`. */
void chart_draw_floor(struct area plot, int x, const struct axis *axis, double least, double value);
/*
 * After the bar: hatches what it leaves free of that share of the plot's height, from the top. Any
 * share above 0 also marks the base line.
 */
void chart_draw_unknown(struct area plot, int x, int width, double share);
/* Bar number `index` of a row of them, `slot` columns apart. */
void chart_draw_bin(struct area plot, int index, int slot, const struct axis *axis, double value);
/* A bar that runs from the left, over `fraction` of the area's width. */
void chart_draw_meter(struct area area, double fraction);

/*
 * Marks round times on a base line that spans `time`, and names them in the row below. They are
 * times of day unless `calendar_ns`, the date of tick 0, is 0.
 */
void chart_draw_times(struct area line, struct area labels, const struct timebase *base,
                      struct time_range time, uint64_t calendar_ns);
/* When `tick` is by the calendar, as "10:01:41.250"; empty where `calendar_ns` is 0. */
struct label chart_time_of_day(uint64_t calendar_ns, const struct timebase *base, uint64_t tick);

/* "34.1%", never rounded to 0% or 100% unless it is that. */
struct label chart_percent(double share, int digits);
/* A sensor's value with its units: "90.12 Hz", "4.8 ms", "1.2k/s"; a whole one of a word, "1,024".
 */
struct label chart_sensor(double value, const struct count *of, int digits);
/* "-0.25", "4.5m", "1.234G": to that many significant digits, and "-" for NAN. */
struct label chart_real(double value, int digits);
/* A share, in percent but without the sign, or a count, in at most `width` columns, from 3. */
struct label chart_brief(double value, bool share, int width);
/* "03:14:15", or "2d 03:14:15". */
struct label chart_clock(uint64_t seconds);
/* Writes a dim name and its value, and returns the column for the next pair. */
int chart_draw_figure(struct area area, int x, int y, const char *name, const char *value);
