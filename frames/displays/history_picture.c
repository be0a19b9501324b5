/*
 * History: each signal against time, in a lane of its own. Where a column stands for several
 * intervals, its bar is their mean, and a lighter one behind it reaches their peak. That of a word
 * is always its mean: solid up to its least value, and with the lighter one up to its greatest.
 */
#include <math.h>

#include "frames/picture.h"

enum { LANE_ROWS_MIN = 4, PRINTED_LANE_ROWS = 10 };

/* The intervals that the plot's columns share out. */
struct window {
    uint64_t first, count;
    uint64_t width;
};

static struct window window_of(const struct picture *picture, int width)
{
    const struct view *view = picture->view;
    uint64_t total = picture->reading->intervals;
    struct window window = { .width = (uint64_t)MAX(width, 1), .count = MAX(total, 1) };

    if (view->printed || view->whole_run)
        return window;
    window.count = window.width << view->zoom;

    uint64_t end = (total + low_bits(view->zoom)) & ~low_bits(view->zoom);

    window.first = end - MIN(end, window.count);
    if (view->selecting && view->cursor < window.first)
        window.first = (view->cursor - MIN(view->cursor, window.count / 2)) & ~low_bits(view->zoom);
    return window;
}

static uint64_t column_start(const struct window *window, int x)
{
    return window->first + ratio_floor(RATIO(window->count, window->width), (uint64_t)x);
}

static struct summary column_summary(const struct track *track, const struct window *window, int x)
{
    uint64_t from = column_start(window, x);

    return track_summarise(track, from, MAX(column_start(window, x + 1), from + 1));
}

/* The interval of a column that has its peak. */
static uint64_t column_peak(const struct track *track, const struct window *window, int x,
                            enum measure measure)
{
    uint64_t from = column_start(window, x);

    for (uint64_t to = MIN(column_start(window, x + 1), track->count); from + 1 < to;) {
        uint64_t middle = from + (to - from) / 2;
        struct summary halves[] = { track_summarise(track, from, middle),
                                    track_summarise(track, middle, to) };

        if (halves[0].intervals == 0 ||
            summary_max(&halves[1], measure) > summary_max(&halves[0], measure))
            from = middle;
        else
            to = middle;
    }
    return from;
}

static int cursor_column(const struct picture *picture, const struct window *window)
{
    int x = 0;

    while (x + 1 < (int)window->width && column_start(window, x + 1) <= picture->view->cursor)
        x++;
    return picture->view->selecting ? x : -1;
}

static struct label figure(double value, enum measure measure, const struct count *sensor)
{
    if (sensor)
        return chart_sensor(value, sensor, 4);
    if (measure == MEASURE_DUTY || isnan(value))
        return chart_percent(value, 3);
    return value == floor(value) || value >= 1000 ? units_grouped((uint64_t)llround(value))
                                                  : label_printf("%.4g", value);
}

static void draw_figures(struct area area, const struct picture *picture, size_t lane,
                         const struct summary *shown)
{
    const struct series *series = &picture->reading->series[lane];
    enum measure measure = reading_measure(picture->reading);
    const struct count *sensor =
        picture->reading->plan->columns.items[lane].sensor ? &series->run.count : NULL;
    const struct summary *summary = shown ? shown : &series->run;
    struct label unknown = { "" };

    if (summary->count.unknown > 0)
        unknown = label_printf("╳ unknown %s%s", summary->count.unknown_unrecorded ? ">=" : "",
                               chart_percent(summary_unknown_share(summary), 3).text);
    area_text_before(area, area.width, 0, ROLE_WARNING, unknown.text);
    area.width -= text_width(unknown.text);

    int x = area_text_tail(area, CHART_MARGIN, 0,
                           MAX(area.width - CHART_MARGIN - 52, *unknown.text ? 10 : 0), ROLE_VALUE,
                           picture->reading->plan->columns.items[lane].name) +
            3;

    if (shown && shown->intervals <= 1 && !count_has_ranged(&shown->count)) {
        chart_draw_figure(area, x, 0, "at the cursor",
                          figure(summary_mean(shown, measure), measure, sensor).text);
        return;
    }
    /* A stub of an interval counts for neither min nor max, and could lie outside them. */
    if (!shown && !picture->view->printed && series->last.short_intervals == 0)
        x = chart_draw_figure(area, x, 0, "now",
                              figure(summary_mean(&series->last, measure), measure, sensor).text);
    x = chart_draw_figure(area, x, 0, "min",
                          figure(summary_least(summary, measure), measure, sensor).text);
    if (!count_is_extreme(&summary->count))
        x = chart_draw_figure(area, x, 0, "mean",
                              figure(summary_mean(summary, measure), measure, sensor).text);
    x = chart_draw_figure(area, x, 0, "max",
                          figure(summary_max(summary, measure), measure, sensor).text);
    if (summary->count.statistic == STATISTIC_SUM)
        chart_draw_figure(area, x, 0, "total",
                          figure(count_value(&summary->count), measure, sensor).text);
}

static void draw_lane(struct area area, const struct picture *picture, size_t lane,
                      const struct window *window)
{
    const struct track *track = &picture->reading->series[lane].track;
    enum measure measure = reading_measure(picture->reading);
    struct area figures = area_take_top(&area, 1);
    struct summary all = track_summarise(track, window->first, window->first + window->count);
    struct axis axis = picture->reading->plan->columns.items[lane].sensor
                           ? axis_between(all.least[measure], all.most[measure],
                                          picture_display(picture)->options[DISPLAY_SCALE])
                           : picture_axis(picture, all.most[measure], measure == MEASURE_DUTY);
    struct area plot = chart_draw_axes(area, &axis);
    int cursor = cursor_column(picture, window);
    struct summary selected = column_summary(track, window, MAX(cursor, 0));

    if (cursor >= 0) {
        area_fill(area_part(plot, cursor, 0, 1, plot.height), U'│', ROLE_KEY);
        area_put(area, CHART_MARGIN + cursor, plot.height, U'▲', ROLE_KEY);
    }
    for (int x = 0; x < plot.width; x++) {
        struct summary column = column_summary(track, window, x);

        chart_draw_bar(plot, x, 1, &axis, summary_mean(&column, measure),
                       summary_max(&column, measure));
        if (count_has_ranged(&column.count))
            chart_draw_floor(plot, x, &axis, summary_least(&column, measure),
                             summary_mean(&column, measure));
        chart_draw_unknown(plot, x, 1, summary_unknown_share(&column));
        if (!picture->view->printed && column.end > column.start)
            area_spot(area_part(plot, x, 0, 1, plot.height),
                      (struct spot){ .kind = SPOT_ITEM,
                                     .value = column_peak(track, window, x, measure) });
        if (column.covered + column.count.unknown < column.end - column.start)
            area_put(area, CHART_MARGIN + x, plot.height, U'×', ROLE_WARNING);
    }
    if (track->count == 0)
        picture_draw_notice(plot, "measuring the first interval");
    draw_figures(figures, picture, lane, cursor >= 0 ? &selected : NULL);
}

static void draw_times(struct area area, const struct picture *picture, const struct window *window)
{
    const struct track *track = &picture->reading->series[0].track;
    struct summary first = column_summary(track, window, 0);
    struct summary one = track_summarise(track, track->count - MIN(track->count, 2),
                                         track->count - (track->count > 1));
    uint64_t length = ratio_floor(RATIO(one.end - one.start, 1), window->count);

    area_take_left(&area, CHART_MARGIN);
    chart_draw_times(area_part(area, 0, 0, area.width, 1), area_part(area, 0, 1, area.width, 1),
                     picture->base,
                     (struct time_range){ first.start, add_saturating(first.start, length) },
                     picture->view->calendar_ns);
}

static const char *measure_name(const struct picture *picture)
{
    const struct plan *plan = picture->reading->plan;
    bool duty = reading_measure(picture->reading) == MEASURE_DUTY;
    size_t sensors = 0;

    for (size_t i = 0; i < plan->columns.count; i++)
        sensors += plan->columns.items[i].sensor;
    if (sensors == 0)
        return duty ? "duty" : "pulses";
    return sensors == plan->columns.count ? "value" : duty ? "value or duty" : "value or pulses";
}

static void draw_heading(struct area *area, const struct picture *picture,
                         const struct window *window)
{
    const struct reading *reading = picture->reading;
    struct summary one = track_summarise(&reading->series[0].track, 0, 1);
    struct ratio interval = plan_record_interval(reading->plan);
    struct label each = picture_length(picture,
                                       interval.num ? quotient_to_double(interval.num, interval.den)
                                                    : (double)(one.end - one.start),
                                       4);
    int cursor = cursor_column(picture, window);
    struct label aside = { "" };

    if (cursor >= 0)
        aside = label_printf(
            "cursor at %s",
            picture_moment(picture, column_summary(&reading->series[0].track, window, cursor).start)
                .text);
    else if (count_has_ranged(&reading->series[0].run.count))
        aside = label_printf("█ least ▒ mean ░ greatest");
    else if (window->count > window->width)
        aside = label_printf("%s intervals a column; ░ peak",
                             units_brief((double)window->count / (double)window->width).text);
    picture_draw_heading(area, picture,
                         label_printf("%s every %s%s", measure_name(picture),
                                      !interval.num && reading->plan->interval.num ? "~" : "",
                                      each.text)
                             .text,
                         aside.text);
}

void history_draw(struct area area, const struct picture *picture)
{
    struct window window = window_of(picture, area.width - CHART_MARGIN);
    int lanes = (int)picture->reading->plan->columns.count;
    int rows = lanes > 1 ? PRINTED_LANE_ROWS : PICTURE_PRINTED_ROWS + 2;

    draw_heading(&area, picture, &window);
    if (!picture->view->printed) {
        int shown = CLAMP((area.height - 1) / LANE_ROWS_MIN, 1, lanes);

        if (shown < lanes)
            area_printf(area_take_bottom(&area, 1), 1, 0, ROLE_WARNING,
                        "%d more in a taller window", lanes - shown);
        lanes = shown;
        rows = (area.height - 1) / lanes;
    }
    for (int lane = 0; lane < lanes; lane++)
        draw_lane(area_part(area, 0, lane * rows, area.width, rows), picture, (size_t)lane,
                  &window);
    if (lanes * rows > 0 && lanes * rows < area.height)
        draw_times(area_part(area, 0, lanes * rows - 1, area.width, 2), picture, &window);
}
