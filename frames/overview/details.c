/* Below the table: what the chosen row is, what went wrong in it and when, and its trend at large.
 */
#include "frames/overview/drawing.h"

enum { CHART_ROWS_MIN = 5 };

static const char *event_name(const struct overview_row *row)
{
    static const char *const names[] = {
        [OVERVIEW_BUS] = "transfers", [OVERVIEW_CLOCK] = "rises",   [OVERVIEW_STATE] = "changes",
        [OVERVIEW_PWM] = "pulses",    [OVERVIEW_PULSES] = "pulses", [OVERVIEW_WORD] = "changes",
    };

    return row->recorded && !row->has_load ? "count" : names[row->kind];
}

static void draw_title(struct area row, const struct overview_listing *listing,
                       const struct listed_row *line)
{
    const char *shows = overview_trend_is_load(line->row)    ? "load"
                        : line->row->kind == OVERVIEW_NUMBER ? "value"
                        : listing->base->cycles              ? "rate, a cycle"
                                                             : "rate, a second";

    if (line->type == LINE_IDLE) {
        area_printf(row, 2, 0, ROLE_HEADING, " %s ", line->row->idle);
        return;
    }
    if (row.height > 0 && !overview_row_is_idle(line->row))
        row.width =
            area_text_before(row, row.width - 2, 0, ROLE_DIM, label_printf(" %s ", shows).text) - 1;

    char *title = memory_format(" %s%s ", line->inverted ? "!" : "",
                                line->row->recorded ? line->row->name : line->row->signal);

    area_text(row, 2, 0, ROLE_HEADING, title);
    free(title);
}

static int draw_link(struct area row, int x, const struct screen *screen, uint64_t tick,
                     enum overview_spot what, size_t number)
{
    int end = area_text(row, x, 0, ROLE_LINK, screen_moment(screen, tick).text);

    overview_spot(area_part(row, x, 0, end - x, 1), what, number);
    return end;
}

static void draw_figures(struct area row, const struct overview_listing *listing,
                         const struct listed_row *line)
{
    const struct overview_results *results = &line->row->results;
    const struct spectrum *durations = &results->durations;
    const struct count *count = &results->run.count;
    bool periodic = line->row->kind == OVERVIEW_CLOCK || line->row->kind == OVERVIEW_PWM;
    int x = 1;

    if (line->row->kind == OVERVIEW_NUMBER) {
        const double values[] = { summary_least(&results->run, MEASURE_DUTY),
                                  summary_mean(&results->run, MEASURE_DUTY),
                                  summary_max(&results->run, MEASURE_DUTY) };

        for (size_t i = 0; i < COUNT_OF(values); i++)
            x = chart_draw_figure(row, x, 0, (const char *[]){ "min", "mean", "max" }[i],
                                  chart_sensor(values[i], count, 4).text);
        return;
    }
    x = chart_draw_figure(row, x, 0, event_name(line->row), units_grouped(results->events).text);
    if (durations->count > 0) {
        x = chart_draw_figure(row, x, 0, periodic ? "period: min" : "min",
                              listing_length(listing, durations->min, 4).text);
        if (durations->fine_count > 0)
            x = chart_draw_figure(
                row, x, 0, "median",
                listing_length(listing, spectrum_percentile(durations, 500), 4).text);
        x = chart_draw_figure(row, x, 0, "max", listing_length(listing, durations->max, 4).text);
    }
    if (count->unknown > 0)
        chart_draw_figure(row, x, 0, "unknown",
                          chart_percent(summary_unknown_share(&results->run), 3).text);
}

static void draw_hint(struct area row, int x)
{
    if (x + text_width(".  w shows it.") > row.width)
        return;
    x = area_text(row, x, 0, ROLE_TEXT, ".  ");
    x = area_text(row, x, 0, ROLE_KEY, "w");
    area_text(row, x, 0, ROLE_TEXT, " shows it.");
}

static void draw_longest(struct area row, const struct screen *screen,
                         const struct overview_listing *listing, const struct listed_row *line)
{
    const struct spectrum *durations = &line->row->results.durations;
    struct label length = listing_length(listing, line->longest.length, 4);
    bool unfinished = spectrum_is_unfinished(durations);
    int x = 1;

    if (line->fault == FAULT_STUCK)
        x = area_printf(row, x, 0, ROLE_ERROR, "Not over after %s", length.text);
    else if (line->fault == FAULT_HANG)
        x = area_printf(
            row, x, 0, ROLE_ERROR, "One took %s%s, %s times the median",
            unfinished ? "at least " : "", length.text,
            units_grouped(line->longest.length / MAX(spectrum_percentile(durations, 500), 1)).text);
    else
        x = area_printf(row, x, 0, ROLE_TEXT, "The longest took %s%s",
                        unfinished ? "at least " : "", length.text);
    x = area_text(row, x, 0, ROLE_TEXT, ", from ");
    x = draw_link(row, x, screen, line->longest.began, PICK_LONGEST,
                  (size_t)(line->row - listing->overview->rows.items));
    if (line->fault != FAULT_ERRORS)
        draw_hint(row, x);
}

static void draw_errors(struct area row, const struct screen *screen,
                        const struct overview_listing *listing, const struct listed_row *line)
{
    int x = area_text(row, 1, 0, ROLE_WARNING, listed_errors(line->row).text);

    x = area_text(row, x, 0, ROLE_TEXT, overview_row_errors(line->row) > 1 ? ", one at " : " at ");
    x = draw_link(row, x, screen, line->row->results.error.began, PICK_ERROR,
                  (size_t)(line->row - listing->overview->rows.items));
    if (line->fault == FAULT_ERRORS)
        draw_hint(row, x);
}

static void draw_chart(struct area area, const struct screen *screen,
                       const struct overview_listing *listing, const struct listed_row *line)
{
    struct area labels = area_take_bottom(&area, 1);
    int width = area.width - CHART_MARGIN - 1;

    area.width--;
    overview_draw_trend(area, listing, line, true);
    chart_draw_times(area_part(area, CHART_MARGIN, area.height - 1, width, 1),
                     area_part(labels, CHART_MARGIN, 0, width + 1, 1), listing->base,
                     overview_trend_time(listing, width), screen_calendar(screen));
}

void overview_draw_details(struct area area, const struct screen *screen,
                           const struct overview_listing *listing, size_t below)
{
    const struct listed_row *line = listing_current(listing);
    struct area rule = area_take_top(&area, 1);

    area_fill(rule, U'─', ROLE_AXIS);
    if (below > 0)
        rule.width = area_text_before(rule, rule.width - 2, 0, ROLE_KEY,
                                      label_printf(" ↓ %s more ", units_grouped(below).text).text);
    draw_title(rule, listing, line);
    if (overview_row_is_idle(line->row)) {
        char *names = listed_name(listing, line);

        area_text(area_take_top(&area, 1), 1, 0, ROLE_DIM,
                  "No edge has been seen here. A line gets a row of its own once it has one.");
        area_paragraph(area_part(area, 1, 0, area.width - 2, area.height), 0, ROLE_TEXT, names);
        free(names);
        return;
    }
    if (line->row->results.run.end > 0)
        draw_figures(area_take_top(&area, 1), listing, line);
    if (line->row->spared)
        area_printf(area_take_top(&area, 1), 1, 0, ROLE_DIM, "%s Enter measures it.",
                    line->row->spared);
    else if (line->fault == FAULT_ERRORS)
        draw_errors(area_take_top(&area, 1), screen, listing, line);
    else if (line->longest.length > 0)
        draw_longest(area_take_top(&area, 1), screen, listing, line);
    if (line->fault > FAULT_ERRORS && overview_row_errors(line->row) > 0)
        draw_errors(area_take_top(&area, 1), screen, listing, line);
    if (area.height >= CHART_ROWS_MIN && line->row->results.run.end > 0)
        draw_chart(area, screen, listing, line);
}
