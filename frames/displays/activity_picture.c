/* Activity: a bar a signal, sixteen to a page, with their figures below. */
#include <math.h>
#include <string.h>

#include "frames/picture.h"

enum {
    CRAMPED_ROWS = 14,
    SLOT_MAX = 14,
    LABEL_ROWS_MAX = 3,
    FIGURES_WIDTH = 42,
    UNKNOWN_WIDTH = 10
};

struct page {
    const struct picture *picture;
    const struct column *columns;
    const struct series *series;
    size_t first, count;
    enum measure measure;
    int slot;              /* the columns for each bar */
    size_t prefix, suffix; /* bytes that all the names share, and the labels leave out */
    int label_rows;
    bool has_unknowns; /* in the whole run */
};

static bool all_share(const struct page *page, const char *part, size_t length, bool at_end)
{
    for (size_t i = 0; i < page->count; i++) {
        const char *name = page->columns[i].name;

        if (strlen(name) <= page->prefix + length ||
            strncmp(at_end ? name + strlen(name) - length : name, part, length) != 0)
            return false;
    }
    return true;
}

static char *label_of(const struct page *page, size_t i)
{
    const char *name = page->columns[i].name + page->prefix;

    return memory_slice(name, strlen(name) - page->suffix);
}

/* Labels that are wider than their bars stand in turn on two or three rows. */
static void plan_labels(struct page *page)
{
    const char *name = page->columns[0].name;
    const char *last_dot = strrchr(name, '.');

    for (size_t end = strlen(name); page->count > 1 && end > 0 && !page->prefix; end--)
        if ((name[end - 1] == '.' || name[end] == '[') && !memchr(name, ' ', end) &&
            all_share(page, name, end, false))
            page->prefix = end;
    if (page->count > 1 && last_dot && all_share(page, last_dot, strlen(last_dot), true))
        page->suffix = strlen(last_dot);
    for (size_t i = 0; i < page->count; i++) {
        char *label = label_of(page, i);

        page->label_rows =
            CLAMP(text_width(label) / page->slot + 1, page->label_rows, LABEL_ROWS_MAX);
        free(label);
    }
    page->label_rows = MIN(page->label_rows, (int)page->count);
}

static bool is_selected(const struct page *page, size_t i)
{
    return page->picture->view->selecting && page->picture->view->cursor == page->first + i;
}

static int bar_width(const struct page *page)
{
    return MAX(page->slot - 1 - page->slot / 4 + (page->slot == 4), 1);
}

static int bar_x(const struct page *page, size_t i)
{
    return (int)i * page->slot + (page->slot - bar_width(page) + 1) / 2;
}

static void draw_labels(struct area area, const struct page *page)
{
    int room = page->count == 1 ? area.width : page->label_rows * page->slot - 1;
    int taken[LABEL_ROWS_MAX] = { 0 };

    for (size_t i = 0; i < page->count; i++) {
        char *label = label_of(page, i);
        int y = (int)i % page->label_rows;
        int width = MIN(text_width(label), room);
        int x = CLAMP(CHART_MARGIN + bar_x(page, i) + (bar_width(page) - width) / 2, taken[y],
                      area.width - width);

        width = MIN(width, area.width - x);
        taken[y] = area_text_tail(area, x, y, width,
                                  is_selected(page, i) ? ROLE_SELECTED : ROLE_TEXT, label) +
                   1;
        free(label);
    }
}

static const struct summary *shown_summary(const struct page *page, size_t i)
{
    return page->picture->view->whole_run ? &page->series[i].run : &page->series[i].last;
}

static int figure_end(const struct page *page, size_t i)
{
    return CHART_MARGIN + bar_x(page, i) + MIN((bar_width(page) + 4) / 2, bar_width(page));
}

static void draw_unknown_shares(struct area row, const struct page *page)
{
    area_text(row, 2, 0, ROLE_WARNING, "╳ %");
    for (size_t i = 0; i < page->count; i++)
        if (shown_summary(page, i)->count.unknown > 0)
            area_text_before(
                row, figure_end(page, i), 0, ROLE_WARNING,
                chart_brief(summary_unknown_share(shown_summary(page, i)), true, page->slot - 1)
                    .text);
}

static void draw_figures(struct area area, const struct page *page)
{
    static const char *const names[] = { "now", "min", "mean", "max" };

    for (int y = 0; y < area.height && y < (int)COUNT_OF(names); y++) {
        area_text(area, 2, y, ROLE_DIM,
                  area.height > 1                 ? names[y]
                  : page->measure == MEASURE_DUTY ? "%"
                                                  : "");
        for (size_t i = 0; i < page->count; i++) {
            const struct series *series = &page->series[i];
            const double values[] = { summary_mean(&series->last, page->measure),
                                      summary_least(&series->run, page->measure),
                                      summary_mean(&series->run, page->measure),
                                      summary_max(&series->run, page->measure) };

            area_text_before(
                area, figure_end(page, i), y,
                y > 0           ? ROLE_TEXT
                : series->stale ? ROLE_ERROR
                                : ROLE_VALUE,
                y == 0 && series->stale && page->slot > 5
                    ? "stale"
                    : chart_brief(values[y], page->measure == MEASURE_DUTY, page->slot - 1).text);
        }
    }
}

static void draw_heading(struct area *area, const struct page *page)
{
    const struct view *view = page->picture->view;
    size_t total = page->picture->reading->plan->columns.count;
    const char *name = page->columns[0].name;
    struct buffer what = { 0 };
    struct label aside = { "" };

    buffer_printf(&what, "%s%s", view->whole_run ? "mean " : "",
                  page->measure == MEASURE_DUTY ? "duty" : "pulses");
    if (page->prefix || page->suffix)
        buffer_printf(&what, " of %.*s*%s", (int)page->prefix, name,
                      name + strlen(name) - page->suffix);
    if (view->whole_run)
        aside = label_printf("░ up to the max");
    if (page->has_unknowns)
        aside = label_printf("╳ unknown");
    if (total > PICTURE_BARS)
        aside = label_printf("%zu-%zu of %zu", page->first + 1, page->first + page->count, total);
    picture_draw_heading(area, page->picture, buffer_text(&what), aside.text);
    buffer_free(&what);
}

/* No data is not zero. */
static struct label active_of(const struct picture *picture, const struct summary *summary,
                              int digits)
{
    return summary->intervals ? picture_length(picture, (double)summary->count.active, digits)
                              : (struct label){ "-" };
}

static struct label pulses_of(const struct summary *summary)
{
    return summary->intervals ? units_grouped(summary->count.pulses) : (struct label){ "-" };
}

static void draw_exact(struct area area, const struct picture *picture,
                       const struct summary *summary, bool stale)
{
    if (stale && summary->intervals == 0) {
        area_text_before(area, 10, 0, ROLE_ERROR, "stale");
        return;
    }
    area_text_before(area, 10, 0, ROLE_VALUE,
                     chart_percent(summary_mean(summary, MEASURE_DUTY), 4).text);
    area_text_before(area, 26, 0, ROLE_VALUE, active_of(picture, summary, 7).text);
    area_text_before(area, FIGURES_WIDTH, 0, ROLE_VALUE, pulses_of(summary).text);
    if (summary->count.unknown > 0)
        area_text_before(area, FIGURES_WIDTH + UNKNOWN_WIDTH, 0, ROLE_WARNING,
                         label_printf("%s%s", summary->count.unknown_unrecorded ? ">=" : "",
                                      chart_percent(summary_unknown_share(summary), 4).text)
                             .text);
}

/* On paper nothing can be selected, so every signal gets its whole name and exact figures. */
static void draw_table(struct area *area, const struct page *page)
{
    int figures = FIGURES_WIDTH + (page->has_unknowns ? UNKNOWN_WIDTH : 0);
    int names = 6;

    for (size_t i = 0; i < page->count; i++)
        names = CLAMP(text_width(page->columns[i].name), names, area->width - figures - 2);

    struct area heading = area_part(area_take_top(area, 2), 2, 1, area->width, 1);

    area_text(heading, 0, 0, ROLE_DIM, "signal");
    area_printf(heading, names, 0, ROLE_DIM, "%10s%16s%16s", "duty", "active", "pulses");
    if (page->has_unknowns)
        area_text_before(heading, names + figures, 0, ROLE_DIM, "unknown");
    for (size_t i = 0; i < page->count; i++) {
        int rows = MAX(area_paragraph(area_part(*area, 2, 0, area->width, area->height), 0,
                                      ROLE_TEXT, page->columns[i].name),
                       1);

        area_take_top(area, text_width(page->columns[i].name) > names ? rows : 0);
        draw_exact(area_part(area_take_top(area, 1), 2 + names, 0, figures, 1), page->picture,
                   shown_summary(page, i), page->series[i].stale);
    }
    area_take_top(area, 1);
}

static void draw_selected(struct area area, const struct page *page, size_t i)
{
    const struct summary *summary = shown_summary(page, i);
    int x = area_text_tail(area, 1, 0, area.width - 52, ROLE_HEADING, page->columns[i].name) + 3;

    if (page->series[i].stale && summary->intervals == 0) {
        area_text(area, x, 0, ROLE_ERROR, "stale");
        return;
    }
    x = chart_draw_figure(area, x, 0, "duty",
                          chart_percent(summary_mean(summary, MEASURE_DUTY), 4).text);
    x = chart_draw_figure(area, x, 0, "active", active_of(page->picture, summary, 4).text);
    chart_draw_figure(area, x, 0, "pulses", pulses_of(summary).text);
}

static bool rests_high(const struct picture *picture, size_t column)
{
    const word_list *names = picture->view->resting_high;

    return names &&
           words_find(names, picture->reading->plan->columns.items[column].name) < names->count;
}

static double active_mean(const struct picture *picture, size_t column, enum measure measure)
{
    double mean = summary_mean(&picture->reading->series[column].run, measure);

    return measure == MEASURE_DUTY && rests_high(picture, column) ? 1 - mean : mean;
}

/* A line that never moves is more likely tied high than busy, so it comes after all that do. */
static double busyness(const struct picture *picture, size_t column, enum measure measure)
{
    const struct summary *run = &picture->reading->series[column].run;

    return run->intervals ? active_mean(picture, column, measure) + (run->count.pulses > 0) : -1;
}

/* Where a newcomer should look first. */
static void draw_busiest(struct area area, const struct picture *picture, enum measure measure)
{
    const struct plan *plan = picture->reading->plan;
    size_t busiest = 0;
    double most = -1;

    for (size_t i = 0; i < plan->columns.count; i++) {
        double each = busyness(picture, i, measure);

        busiest = each > most ? i : busiest;
        most = fmax(most, each);
    }

    double mean = active_mean(picture, busiest, measure);
    int x = area_text(area, 2, 0, ROLE_DIM, "busiest") + 1;

    x = area_text_tail(area, x, 0, area.width - 48, ROLE_HEADING,
                       plan->columns.items[busiest].name);
    if (measure == MEASURE_DUTY)
        area_printf(area, x, 0, ROLE_DIM, ", %s for %s of the run",
                    rests_high(picture, busiest) ? "low" : "high", chart_percent(mean, 3).text);
    else
        area_printf(area, x, 0, ROLE_DIM, ", with %s pulses an interval", units_brief(mean).text);
}

static void draw_page(struct area *area, const struct picture *picture, size_t first)
{
    const struct reading *reading = picture->reading;
    const struct view *view = picture->view;
    struct page page = { .picture = picture,
                         .columns = reading->plan->columns.items + first,
                         .series = reading->series + first,
                         .first = first,
                         .count = MIN(reading->plan->columns.count - first, PICTURE_BARS),
                         .measure = reading_measure(picture->reading),
                         .label_rows = 1 };
    int figure_rows = view->printed                 ? reading->intervals <= 1 ? 1 : 4
                      : area->height < CRAMPED_ROWS ? 0
                                                    : 4;
    double peak = 0;

    page.slot =
        CLAMP((area->width - CHART_MARGIN) / (int)page.count, 2, MAX(SLOT_MAX, area->width / 8));
    for (size_t i = 0; i < page.count; i++)
        page.has_unknowns |= page.series[i].run.count.unknown > 0;
    plan_labels(&page);
    draw_heading(area, &page);
    for (size_t i = 0; i < page.count; i++)
        peak = fmax(peak, view->whole_run ? page.series[i].run.most[page.measure]
                                          : page.series[i].gain[page.measure]);

    struct axis axis = picture_axis(picture, peak, page.measure == MEASURE_DUTY);
    struct area plot = chart_draw_axes(
        picture_take_chart(area, picture, page.label_rows + figure_rows + page.has_unknowns + 1),
        &axis);

    for (size_t i = 0; i < page.count; i++) {
        const struct summary *shown = shown_summary(&page, i);
        struct area column = area_part(plot, bar_x(&page, i), 0, bar_width(&page), plot.height);

        chart_draw_bar(plot, bar_x(&page, i), bar_width(&page), &axis,
                       summary_mean(shown, page.measure),
                       view->whole_run ? shown->most[page.measure] : 0);
        if (rests_high(picture, first + i))
            area_paint(column, ROLE_BAR_OTHER);
        area_spot(column, (struct spot){ .kind = SPOT_ITEM, .value = first + i });
        chart_draw_unknown(plot, bar_x(&page, i), bar_width(&page), summary_unknown_share(shown));
    }
    if (reading->intervals == 0)
        picture_draw_notice(plot, "measuring the first interval");
    draw_labels(area_take_top(area, page.label_rows), &page);
    draw_figures(area_take_top(area, figure_rows), &page);
    if (page.has_unknowns)
        draw_unknown_shares(area_take_top(area, 1), &page);
    if (view->printed)
        draw_table(area, &page);
    else if (!view->selecting && reading->series->run.intervals > 0 &&
             reading->plan->columns.count > 1)
        draw_busiest(*area, picture, page.measure);
    for (size_t i = 0; i < page.count; i++)
        if (is_selected(&page, i))
            draw_selected(*area, &page, i);
}

void activity_draw(struct area area, const struct picture *picture)
{
    size_t count = picture->reading->plan->columns.count;

    for (size_t i = 0; i < count; i++) {
        if (count > PICTURE_SHEET || picture->view->total > 0 ||
            picture->reading->plan->columns.items[i].sensor ||
            picture->reading->plan->columns.items[i].gone) {
            meters_draw(area, picture);
            return;
        }
    }
    if (!picture->view->printed)
        draw_page(&area, picture,
                  MIN(picture->view->cursor, count - 1) / PICTURE_BARS * PICTURE_BARS);
    for (size_t first = 0; picture->view->printed && first < count; first += PICTURE_BARS)
        draw_page(&area, picture, first);
}
