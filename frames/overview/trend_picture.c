/* A trend shows a row's load; or where it has none, its rate; or a number's value. */
#include <math.h>

#include "frames/overview/drawing.h"

enum { POINTS_MIN = 20, LATELY_POINTS = TREND_POINTS / 2 };

struct trend_column {
    struct time_range time;
    double value; /* NAN without data */
    unsigned marks;
    enum role role;
};

struct time_range overview_trend_time(const struct overview_listing *listing, int width)
{
    const struct overview *overview = listing->overview;
    struct time_range time = overview->time;
    uint64_t column = overview->interval * (uint64_t)MAX(LATELY_POINTS / MAX(width, 1), 1);
    uint64_t columns = (time.end - time.start + column - 1) / column;

    /* It scrolls by whole columns, so that what it shows keeps its shape. */
    if (listing->span == OVERVIEW_LATELY && columns > (uint64_t)MIN(width, LATELY_POINTS)) {
        time.end = time.start + columns * column;
        time.start = time.end - (uint64_t)MIN(width, LATELY_POINTS) * column;
    }
    if (overview->has_lately)
        time.end = MAX(time.end, time.start + POINTS_MIN * overview->interval);
    else if (overview->length != TICK_NEVER && !overview->complete)
        time.end = MAX(time.end, add_saturating(time.start, overview->length));
    return time;
}

/* It shows in all of each point that it touches. */
static bool shows_hang(const struct trend_scale *scale, const struct listed_row *line,
                       struct time_range time)
{
    uint64_t began = MAX(line->longest.began, scale->start) - scale->start;
    uint64_t end = MAX(line->longest.began + line->longest.length, scale->start) - scale->start;

    return line->fault >= FAULT_HANG && end > 0 &&
           (time.end - 1 - scale->start) / scale->step >= began / scale->step &&
           (time.start - scale->start) / scale->step <= (end - 1) / scale->step;
}

static struct trend_column column_at(const struct overview_listing *listing,
                                     const struct listed_row *line, int x, int width)
{
    const struct overview_row *row = line->row;
    struct time_range all = overview_trend_time(listing, width);
    struct ratio each = RATIO(all.end - all.start, (uint64_t)width);
    struct trend_column column = { .time.start = all.start + ratio_floor(each, (uint64_t)x) };

    column.time.end = MAX(all.start + ratio_floor(each, (uint64_t)x + 1), column.time.start + 1);

    const struct trend_scale *scale = &listing->overview->scales[listing->span];
    struct trend_point sum = trend_sum(&row->results.trends[listing->span], scale, column.time);

    column.marks = sum.marks;
    column.role = shows_hang(scale, line, column.time) ? ROLE_BAR_HOT
                  : sum.marks & TREND_ERROR            ? ROLE_BAR_WARM
                                                       : ROLE_BAR;
    column.value = !(sum.known > 0) ? (double)NAN
                   : overview_trend_is_load(row) || row->kind == OVERVIEW_NUMBER
                       ? sum.active / sum.known
                       : sum.events / sum.known / timebase_length(listing->base, 1);
    if (line->inverted)
        column.value = 1 - column.value;
    return column;
}

/* A small one leaves room above a steady row, which would else be a wall. */
static struct axis axis_of(const struct listed_row *line, const struct trend_column *columns,
                           int width, bool round)
{
    double least = INFINITY;
    double most = -INFINITY;

    for (int x = 0; x < width; x++) {
        least = fmin(least, columns[x].value);
        most = fmax(most, columns[x].value);
    }
    if (least > most)
        least = most = 0;
    if (round)
        return overview_trend_is_load(line->row) ? axis_for(most, true, NULL)
                                                 : axis_between(least, most, NULL);
    if (line->row->kind == OVERVIEW_NUMBER && least < most)
        return (struct axis){ .bottom = least - (most - least) / 8, .top = most };
    return (struct axis){ .bottom = fmin(2 * least, 0), .top = fmax(fmax(most, 2 * least), 1e-30) };
}

static void draw_column(struct area strip, const struct axis *axis,
                        const struct trend_column *column, bool axes)
{
    struct area foot = area_part(strip, 0, strip.height - 1, 1, 1);
    enum role role = column->role;

    chart_draw_bar(strip, 0, 1, axis, column->value, 0);
    area_paint(strip, role);
    if (column->marks & TREND_GAP)
        area_fill(foot, U'×', ROLE_WARNING);
    else if (isnan(column->value) && (column->marks & TREND_UNKNOWN))
        area_fill(foot, CHART_UNKNOWN, ROLE_WARNING);
    else if (axis_fraction(axis, column->value) == 0 && !isnan(column->value) &&
             (!axes || role != ROLE_BAR))
        area_fill(foot, U'⋅', role == ROLE_BAR ? ROLE_AXIS : role);
}

void overview_draw_trend(struct area area, const struct overview_listing *listing,
                         const struct listed_row *line, bool axes)
{
    int width = MAX(area.width - (axes ? CHART_MARGIN : 0), 1);
    struct trend_column *columns = memory_new((size_t)width, sizeof *columns);

    for (int x = 0; x < width; x++)
        columns[x] = column_at(listing, line, x, width);

    struct axis axis = axis_of(line, columns, width, axes);
    struct area plot = axes ? chart_draw_axes(area, &axis) : area;

    if (!axes) /* or it would touch the one above */
        axis.top += (axis.top - axis.bottom) / (area.height > 1 ? 2 * area.height - 1 : 7);
    for (int x = 0; x < plot.width; x++) {
        struct area strip = area_part(plot, x, 0, 1, plot.height);
        struct time_range time = columns[x].time;

        draw_column(strip, &axis, &columns[x], axes);
        if (axes && columns[x].role != ROLE_BAR)
            area_put(area, CHART_MARGIN + x, plot.height, U'▲', columns[x].role);
        if (axes && time.start < listing->overview->time.end)
            area_spot(strip, (struct spot){ .kind = SPOT_TIME,
                                            .value = time.start,
                                            .length = time.end - time.start });
    }
    free(columns);
}
