#include "frames/picture.h"

#include "frames/displays/durations_picture.h"

#define AS_ROW(NAME, name) [DISPLAY_##NAME] = name##_draw,
static picture_painter *const painters[DISPLAY_KINDS] = { DISPLAY_KIND_LIST(AS_ROW) };

void picture_draw(struct area area, const struct picture *picture)
{
    if (picture->reading->plan->columns.count > 0) {
        painters[picture_display(picture)->kind](area, picture);
        return;
    }
    picture_draw_heading(&area, picture, "", "");
    picture_draw_notice(picture->view->printed ? area_take_top(&area, 1) : area,
                        "no probes yet: they appear here as programs start");
}

/* More rows than the picture can need; those left empty are not printed. */
static size_t most_rows(const struct reading *reading, const struct view *view, int width)
{
    const struct plan *plan = reading->plan;
    size_t rows = 60 + 12 * plan->columns.count;

    if (measurement_of(plan)->plain_only)
        return 60 + 4 * MIN(display_number(&plan->display, DISPLAY_TOP, 0), plan->columns.count);
    if (view->total > 0 || (plan_has_lines(plan) && plan->columns.count > PICTURE_SHEET))
        return PICTURE_SHEET + 3;
    for (size_t i = 0; i < plan->columns.count; i++)
        rows += (size_t)(text_width(plan->columns.items[i].name) / (width / 4));
    if (records_of(plan)->type == RECORD_SPECTRUM)
        rows +=
            (size_t)(durations_key_rows(reading, view->whole_run) + durations_list_rows(reading));
    if (reading->states)
        rows += MIN(reading->state_count - view->first, MODEL_STATES) *
                (2 + 6 * plan->nodes.count / (size_t)width);
    return rows + MIN(display_number(&plan->display, DISPLAY_TOP, 0),
                      reading->words[view->whole_run].count);
}

static void draw_printed_title(struct area area, const struct model *model,
                               const struct picture *picture)
{
    const struct measurement_class *class = measurement_of(picture->reading->plan);
    const struct summary *times =
        &picture->reading->times[picture->view->whole_run || class->against_time];
    uint64_t length = times->end - times->start;
    int x = area_printf(area, 0, 0, ROLE_HEADING, "%s  ", class->title);
    int end = area.width;

    if (picture->reading->intervals > 0) {
        if (times->covered < length)
            end = area_text_before(
                area, end, 0, ROLE_WARNING,
                label_printf(
                    ", %s in gaps",
                    chart_percent(quotient_to_double(length - times->covered, length), 3).text)
                    .text);
        end = area_text_before(area, end, 0, ROLE_TEXT,
                               timebase_moment(picture->base, times->start).text);
        end = area_text_before(
            area, end, 0, ROLE_TEXT,
            label_printf("  %s from ", picture_length(picture, (double)length, 7).text).text);
    }
    area_text_tail(area, x, 0, end - x, ROLE_TEXT, model->source);
}

void picture_print(const struct model *model, const struct reading *reading, struct view view,
                   int width, bool ascii, struct buffer *out)
{
    struct grid grid = grid_new(width, (int)MIN(most_rows(reading, &view, width), 100000));
    struct area area = grid_area(&grid);
    struct picture picture = { plan_base(reading->plan, &model->info.timebase), reading, &view,
                               model->info.cycle_times };

    view.printed = true;
    view.selecting = false;
    if (view.first == 0 || view.total == 0)
        draw_printed_title(area_take_top(&area, 1), model, &picture);
    picture_draw(area, &picture);
    grid_print(&grid, ascii, out);
    grid_free(&grid);
}

const struct display *picture_display(const struct picture *picture)
{
    return &picture->reading->plan->display;
}

struct axis picture_axis(const struct picture *picture, double peak, bool share)
{
    return axis_for(peak, share, picture_display(picture)->options[DISPLAY_SCALE]);
}

void picture_draw_heading(struct area *area, const struct picture *picture, const char *what,
                          const char *aside)
{
    const char *title = picture_display(picture)->options[DISPLAY_TITLE];
    struct area row = area_take_top(area, 1);
    int x = 1;

    if (*picture->view->place.text)
        x = area_text(row, x, 0, ROLE_KEY, picture->view->place.text) + 1;
    row.width = area_text_before(row, row.width - !picture->view->printed, 0, ROLE_DIM, aside) - 2;
    if (title)
        x = area_text(row, x, 0, ROLE_HEADING, title) + 2;
    if (!title || picture->view->printed || x + text_width(what) <= row.width)
        area_text(row, x, 0, title ? ROLE_DIM : ROLE_HEADING, what);
}

struct area picture_take_chart(struct area *area, const struct picture *picture, int below)
{
    return area_take_top(area,
                         picture->view->printed ? PICTURE_PRINTED_ROWS + 1 : area->height - below);
}

void picture_draw_notice(struct area plot, const char *text)
{
    area_text(plot, MAX((plot.width - text_width(text)) / 2, 0), plot.height / 2, ROLE_DIM, text);
}

struct label picture_length(const struct picture *picture, double ticks, int digits)
{
    return timebase_label(picture->base, ticks * timebase_length(picture->base, 1), digits);
}

struct label picture_moment(const struct picture *picture, uint64_t tick)
{
    struct label time = chart_time_of_day(picture->view->calendar_ns, picture->base, tick);

    return *time.text ? time : cycle_times_moment(picture->cycle_times, picture->base, tick);
}
