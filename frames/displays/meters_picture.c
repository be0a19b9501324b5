/*
 * Activity where there are sensors. Bytes a second and a queue's length have no axis in common, so
 * each signal gets a row, with its figures and a meter whose scale is its own.
 */
#include <math.h>

#include "frames/picture.h"

enum { FIGURE_WIDTH = 8, METER_MIN = 8, SCALE_WIDTH = 7 };
enum { NOW, LEAST, MEAN, MOST, TOTAL, FIGURES };

struct table {
    const struct picture *picture;
    enum measure measure; /* of the wires */
    int names, figures, figure_width;
};

/* Events are pulses of one tick, whose duty says nothing. */
static enum measure measure_of(const struct table *table, size_t index)
{
    const struct summary *run = &table->picture->reading->series[index].run;

    return run->count.pulses > 0 && run->count.active == run->count.pulses ? MEASURE_PULSES
                                                                           : table->measure;
}

/* A lone figure has room for all that is known of it. */
static struct label lone_figure(const struct count *count)
{
    u128 size = count->whole < 0 ? -(u128)count->whole : (u128)count->whole;

    if (!count_is_whole(count) && count->ranged && !count->units && fabs(count->value) >= 1 &&
        fabs(count->value) < 1e15)
        return label_printf("%.*g", MAX((int)log10(fabs(count->value)) + 2, 7), count->value);
    if (!count_is_whole(count))
        return chart_sensor(count_value(count), count, count->exact || count->ranged ? 7 : 4);
    if (size > UINT64_MAX)
        return wide_label(count->whole);
    return label_printf("%s%s", count->whole < 0 ? "-" : "", units_grouped((uint64_t)size).text);
}

static struct label figure(const struct table *table, size_t index, int which)
{
    const struct series *series = &table->picture->reading->series[index];
    const struct count *run = &series->run.count;
    enum measure measure = measure_of(table, index);
    const double values[FIGURES] = {
        [NOW] = summary_mean(&series->last, measure),
        [LEAST] = summary_least(&series->run, measure),
        [MEAN] = count_is_extreme(run) ? (double)NAN : summary_mean(&series->run, measure),
        [MOST] = summary_max(&series->run, measure),
        [TOTAL] = run->statistic == STATISTIC_SUM ? count_value(run) : (double)NAN,
    };
    double value = values[which];

    if (which == NOW && series->stale)
        return label_printf("stale");
    if (run->sensor || isnan(value))
        return table->figures == 1 && run->sensor ? lone_figure(run) : chart_sensor(value, run, 4);
    if (measure == MEASURE_PULSES)
        return label_printf("%s×", chart_real(value, 4).text);
    return value > 0 && value < 1e-4 ? label_printf("<0.01%%") : chart_percent(value, 3);
}

static void draw_meter(struct area area, const struct table *table, size_t index, double value)
{
    enum measure measure = measure_of(table, index);
    const struct column *column = &table->picture->reading->plan->columns.items[index];
    const struct summary *run = &table->picture->reading->series[index].run;
    struct axis axis = column->sensor || measure == MEASURE_PULSES
                           ? axis_between(run->least[measure], run->most[measure],
                                          picture_display(table->picture)->options[DISPLAY_SCALE])
                           : axis_for(1, true, "full");
    struct area meter = area_part(area, 0, 0, area.width - SCALE_WIDTH, 1);
    double fraction = axis_fraction(&axis, value);

    if (meter.width < METER_MIN || run->intervals == 0)
        return;
    area_fill(meter, U'·', ROLE_AXIS);
    chart_draw_meter(meter, fraction);
    area_text(area, meter.width + 1, 0, ROLE_DIM,
              axis.share ? "100%" : chart_real(axis.top, 2).text);
}

static void draw_row(struct area row, const struct table *table, size_t index, bool selected)
{
    const struct view *view = table->picture->view;
    enum measure measure = measure_of(table, index);
    const struct column *column = &table->picture->reading->plan->columns.items[index];
    const struct series *series = &table->picture->reading->series[index];
    int x = 2 + table->names;

    area_text_tail(row, 2, 0, table->names, ROLE_TEXT, column->name);
    if (selected)
        area_paint(area_part(row, 1, 0, table->names + 2, 1), ROLE_SELECTED);
    for (int i = 0; i < MIN(table->figures, FIGURES); i++)
        area_text_before(row, x += table->figure_width, 0,
                         i != NOW        ? ROLE_TEXT
                         : series->stale ? ROLE_ERROR
                                         : ROLE_VALUE,
                         figure(table, index, i).text);
    draw_meter(area_part(row, x + 2, 0, row.width - x - 2, 1), table, index,
               summary_mean(view->whole_run ? &series->run : &series->last, measure));
}

static void draw_headings(struct area row, const struct table *table)
{
    static const char *const names[] = { "now", "min", "mean", "max", "total" };

    area_text(row, 2, 0, ROLE_DIM, "signal");
    for (int i = 0; i < table->figures && i < (int)COUNT_OF(names); i++)
        area_text_before(row, 2 + table->names + (i + 1) * table->figure_width, 0, ROLE_DIM,
                         table->figures == 1 ? "value" : names[i]);
}

/* The signals of a program that has ended stay only in a view of the whole run. */
static bool is_shown(const struct picture *picture, size_t index)
{
    return picture->view->whole_run ||
           !column_is_absent(&picture->reading->plan->columns.items[index],
                             &picture->reading->series[index].last.count);
}

/* On the screen, columns are as wide as figures in their units can be, so that they stand still. */
static void fit_row(struct table *table, size_t index)
{
    const struct reading *reading = table->picture->reading;
    const struct count *run = &reading->series[index].run.count;
    int width = table->figures == 1 ? text_width(figure(table, index, NOW).text) + 2
                                    : text_width(chart_sensor(-111.1e3, run, 4).text) + 1;

    table->names = MAX(table->names, text_width(reading->plan->columns.items[index].name));
    table->figure_width = MAX(table->figure_width, width);
    if (run->statistic == STATISTIC_SUM && table->figures > 1)
        table->figures = FIGURES;
}

void meters_draw(struct area area, const struct picture *picture)
{
    const struct view *view = picture->view;
    const struct plan *plan = picture->reading->plan;
    struct table table = { .picture = picture,
                           .measure = reading_measure(picture->reading),
                           .names = 6,
                           .figure_width = FIGURE_WIDTH,
                           .figures =
                               view->printed && picture->reading->intervals <= 1 ? 1 : TOTAL };
    ARRAY(size_t) shown = { 0 };
    size_t cursor = 0;
    bool wires = false, sensors = false;
    size_t sheet = MIN(view->cursor, plan->columns.count - 1) / PICTURE_SHEET * PICTURE_SHEET;

    for (size_t i = sheet; i < MIN(plan->columns.count, sheet + PICTURE_SHEET); i++) {
        if (!is_shown(picture, i))
            continue;
        cursor = i <= view->cursor ? shown.count : cursor;
        ARRAY_PUSH(shown, i);
        wires |= !plan->columns.items[i].sensor;
        sensors |= plan->columns.items[i].sensor;
        fit_row(&table, i);
    }

    table.names = MAX(MIN(table.names, area.width - 2 - table.figures * table.figure_width), 6);

    size_t rows = view->printed ? MAX(shown.count, 1) : (size_t)MAX(area.height - 2, 1);
    size_t first = cursor / rows * rows;
    size_t end = MIN(first + rows, shown.count);
    struct label aside = label_printf("%s", view->whole_run ? "meters: the mean" : "");
    size_t before = view->total > 0 ? view->first : sheet;
    size_t total =
        MAX(view->total, plan->columns.count > PICTURE_SHEET ? plan->columns.count : shown.count);

    if (total > end - first)
        aside = label_printf("%zu-%zu of %zu", before + first + 1, before + end, total);
    picture_draw_heading(&area, picture,
                         !wires     ? "values"
                         : !sensors ? (table.measure == MEASURE_DUTY ? "duty" : "pulses")
                         : table.measure == MEASURE_DUTY ? "values, and the duty of wires"
                                                         : "values, and the pulses of wires",
                         aside.text);
    draw_headings(area_take_top(&area, 1), &table);
    for (size_t i = first; i < end; i++)
        draw_row(area_take_top(&area, 1), &table, shown.items[i], view->selecting && i == cursor);
    if (shown.count == 0)
        area_text(area, 2, 0, ROLE_DIM, "all their programs have ended");
    free(shown.items);
}
