#include "frames/wave/wave_readout.h"

#include <math.h>

#include "frames/wave/wave_lane.h"
#include "frames/widgets/chart.h"

enum {
    MARK_COLUMNS = 11,   /* at least, between two marks of the axis */
    ABSOLUTE_DIGITS = 5, /* with more, the marks count from the first */
};

static struct label length_label(const struct wave_pane *pane, double ticks, int digits)
{
    const struct timebase *base = &pane->info.timebase;

    return timebase_label(base, ticks * timebase_length(base, 1), digits);
}

static struct label moment_label(const struct wave_pane *pane, uint64_t tick)
{
    struct label time = chart_time_of_day(pane->calendar_ns, &pane->info.timebase, tick);

    return *time.text ? time : timebase_moment(&pane->info.timebase, tick);
}

int wave_readout_column(const struct wave_pane *pane, uint64_t tick)
{
    struct wave_view view = pane->table.view;

    if (view.columns == 0 || tick < view.range.start || tick > view.range.end)
        return -1;
    return (int)wave_view_column(view, tick);
}

static struct label mark_label(const struct timebase *base, double time, int digits)
{
    if (time == 0)
        return label_printf("0");
    return base->cycles ? label_printf("%.0f", time) : timebase_label(base, time, digits);
}

/* Marks stand at round times. Where those need many digits, only the first has them. */
void wave_readout_draw_axis(struct area area, const struct wave_pane *pane)
{
    const struct timebase *base = &pane->info.timebase;
    struct wave_view view = pane->table.view;
    struct ratio each = timebase_round_up(
        base,
        RATIO(ratio_ceil(RATIO(MARK_COLUMNS, view.columns), view.range.end - view.range.start), 1));
    double step = timebase_fraction(base, each);
    double start = timebase_time(base, view.range.start);
    double digits =
        floor(log10(fmax(fabs(start), fabs(timebase_time(base, view.range.end))) / step + 1)) + 2;
    double first = digits > 15 ? start : ceil(start / step - 1e-6) * step;
    double offset = (first - start) / timebase_length(base, 1);

    area_fill(area_part(area, 0, 1, (int)view.columns, 1), U'─', ROLE_AXIS);
    if (pane->calendar_ns && step >= 1e-6) {
        chart_draw_times(area_part(area, 0, 1, (int)view.columns, 1), area, base, view.range,
                         pane->calendar_ns);
        return;
    }
    for (int mark = 0, end = 0; mark < area.width; mark++) {
        double into = round(offset + mark * quotient_to_double(each.num, each.den));

        if (into >= (double)(view.range.end - view.range.start))
            break;

        int x = wave_readout_column(pane, view.range.start + (uint64_t)fmax(into, 0));
        double time = fabs(first + mark * step) < step / 2 ? 0 : first + mark * step;
        struct label label =
            mark == 0 || digits <= ABSOLUTE_DIGITS
                ? mark_label(base, time, (int)MIN(digits, 15))
                : label_printf("+%s", mark_label(base, mark * step, ABSOLUTE_DIGITS).text);

        area_put(area, x, 1, U'┬', ROLE_AXIS);
        if (x >= end && x + text_width(label.text) <= area.width)
            end = area_text(area, x, 0, ROLE_DIM, label.text) + 1;
    }
}

/* Until the answer for the cursor's tick has come, a column without changes will do; or else NULL.
 */
static const struct wave_cell *cell_at_cursor(const struct wave_pane *pane, size_t index)
{
    const struct wave_table *exact = &pane->at_cursor;
    const struct wave_cell *cells = pane->table.rows.items[index].cells;
    int x =
        pane->cursor < pane->table.view.range.end ? wave_readout_column(pane, pane->cursor) : -1;

    if (index < exact->rows.count && exact->rows.items[index].cells &&
        (exact->view.range.start == pane->cursor || pane->following))
        return exact->rows.items[index].cells;
    return cells && x >= 0 && cells[x].changes == 0 && cells[x].seen == 1U << cells[x].state
               ? &cells[x]
               : NULL;
}

struct label wave_readout_value(const struct wave_pane *pane, size_t index)
{
    const struct wave_row *row = &pane->table.rows.items[index];
    const struct wave_cell *cell = cell_at_cursor(pane, index);

    if (!cell || pane->printed || row->form == WAVE_BUS || row->form == WAVE_EVENTS)
        return (struct label){ "" };
    if (cell->state != WAVE_KNOWN)
        return label_printf("%s", cell->state == WAVE_UNKNOWN ? "x" : "");
    return wave_lane_value(row, cell->value);
}

/* Where the view is in the whole run. */
static void draw_map(struct area row, const struct wave_pane *pane)
{
    const struct timebase *base = &pane->info.timebase;
    struct time_range view = pane->table.view.range;
    int x = area_text(row, 1, 0, ROLE_DIM,
                      mark_label(base, timebase_time(base, pane->extent.start), 4).text) +
            1;
    int end =
        area_text_before(
            row, row.width - 1, 0, ROLE_DIM,
            label_printf("%s%s",
                         timebase_label(base, timebase_time(base, wave_pane_end(pane)), 4).text,
                         pane->open_ended ? "…" : "")
                .text) -
        1;
    struct area line = area_part(row, x, 0, end - x, 1);
    struct wave_view whole = { pane->extent, (size_t)MAX(line.width, 1) };
    int from = (int)wave_view_column(whole, view.start);

    area_fill(line, U'─', ROLE_AXIS);
    if (view.end > whole.range.start && view.start < whole.range.end)
        area_fill(area_part(line, from, 0, (int)wave_view_column(whole, view.end) - from + 1, 1),
                  U'━', ROLE_KEY);
    for (int i = 0; i < line.width; i++)
        area_spot(area_part(line, i, 0, 1, 1),
                  (struct spot){ .kind = SPOT_TIME, .value = wave_view_start(whole, (size_t)i) });
}

static int draw_distance(struct area row, int x, const struct wave_pane *pane, const char *name,
                         uint64_t from, uint64_t to)
{
    uint64_t ticks = MAX(from, to) - MIN(from, to);
    double seconds = timebase_length(&pane->info.timebase, ticks);

    x = chart_draw_figure(
        row, x, 0, name,
        label_printf("%s%s", to < from ? "-" : "", length_label(pane, (double)ticks, 12).text)
            .text);
    if (pane->info.timebase.cycles || ticks == 0 || seconds >= 1)
        return x;

    struct label rate = label_printf("%.4g", 1 / seconds);

    return area_printf(row, x - 2, 0, ROLE_DIM, "(%s)", units_hertz(strtod(rate.text, NULL)).text) +
           3;
}

static void draw_times(struct area row, const struct wave_pane *pane)
{
    const uint64_t *markers = pane->markers;
    int x = chart_draw_figure(row, 1, 0, pane->following && pane->growing ? "now" : "▼",
                              moment_label(pane, pane->cursor).text);

    if (markers[0] != TICK_NEVER && markers[1] != TICK_NEVER)
        x = draw_distance(row, x, pane, "B-A", markers[0], markers[1]);
    else if (markers[0] != markers[1])
        x = draw_distance(row, x, pane, markers[0] == TICK_NEVER ? "from B" : "from A",
                          MIN(markers[0], markers[1]), pane->cursor);
    for (size_t i = 0; i < WAVE_MARKERS; i++)
        if (markers[i] != TICK_NEVER)
            x = chart_draw_figure(row, x, 0, i ? "B" : "A", moment_label(pane, markers[i]).text);
}

/* The selected row by its whole name, with all that it has under the cursor. */
static void draw_selected(struct area row, const struct wave_pane *pane)
{
    const struct wave_row *selected = &pane->table.rows.items[pane->row];
    const struct wave_transfer *listed = wave_pane_transfer(pane, pane->row);
    const struct wave_cell *cell = cell_at_cursor(pane, pane->row);
    struct buffer text = { 0 };
    int x = 1;

    if (listed) {
        buffer_printf(&text, "takes %s:",
                      length_label(pane, (double)(listed->time.end - listed->time.start), 4).text);
        wave_lane_add_transfer(&text, listed, BUS_LANES);
    } else {
        x = area_text(row, x, 0, ROLE_DIM, selected->column.name) + 1;
        buffer_add_text(&text, wave_readout_value(pane, pane->row).text);
    }
    if (cell && cell->state == WAVE_KNOWN && selected->form == WAVE_UNSIGNED &&
        selected->column.width <= ISA_WORD_BITS &&
        !(selected->column.width == TEXT_STATE_BITS && selected->column.names))
        buffer_printf(&text, " = %" PRIu64, cell->value);
    if (listed)
        area_paragraph(area_part(row, x, 0, row.width - 2, row.height), 0, ROLE_VALUE,
                       buffer_text(&text));
    else
        x = area_text(row, x, 0, ROLE_VALUE, buffer_text(&text));
    if (selected->afresh && !listed)
        area_text(row, x + 2, 0, ROLE_WARNING, "its memory starts where the backlog does");
    buffer_free(&text);
}

static struct label scale_label(const struct wave_pane *pane)
{
    struct wave_view view = pane->table.view;

    return length_label(
        pane,
        (double)((pane->span ? view.range.end : MIN(view.range.end, wave_pane_end(pane))) -
                 view.range.start),
        4);
}

/* A subject in cycles of a clock cannot be held against the view. */
static bool has_left_subject(const struct wave_pane *pane)
{
    struct time_range window = wave_pane_window(pane);

    return !pane->clock && (pane->subject.end < window.start || pane->subject.start > window.end);
}

void wave_readout_draw_heading(struct area row, const struct wave_pane *pane)
{
    struct label aside = { "" };

    if (pane->waiting)
        aside = label_printf("%s%s%s", pane->hunt.kind ? "searching" : "reading",
                             pane->progress < 0 ? "…" : " ",
                             pane->progress < 0 ? "" : chart_percent(pane->progress, 2).text);
    else if (pane->table.view.columns > 0)
        aside = label_printf(pane->span ? "%s across" : "all %s", scale_label(pane).text);
    row.width = area_text_before(row, row.width - 1, 0, pane->waiting ? ROLE_WARNING : ROLE_DIM,
                                 aside.text) -
                2;
    area_text(row, 1, 0, ROLE_HEADING,
              *pane->caption.text && !has_left_subject(pane) ? pane->caption.text : "waveform");
}

/* It explains those signs that the picture has. */
void wave_readout_draw_legend(struct area row, const struct wave_pane *pane)
{
    struct wave_view view = pane->table.view;
    unsigned seen = 0;
    bool busy = false;
    bool failed = false;
    int x = 1;

    for (size_t i = 0; i < pane->table.rows.count; i++) {
        const struct wave_row *lane = &pane->table.rows.items[i];

        for (size_t k = 0; lane->cells && k < view.columns; k++) {
            seen |= lane->cells[k].seen;
            busy |= lane->cells[k].changes > 2 && !wave_pane_plots(pane, lane);
            failed |= lane->form == WAVE_BUS && lane->cells[k].most == WAVE_FAILED;
        }
    }
    if (pane->markers[0] != TICK_NEVER)
        x = chart_draw_figure(row, x, 0, "A", moment_label(pane, pane->markers[0]).text);
    else if (pane->cursor != TICK_NEVER)
        x = chart_draw_figure(row, x, 0, "▼", moment_label(pane, pane->cursor).text);
    x = chart_draw_figure(
        row, x, 0, "a column is",
        length_label(pane, quotient_to_double(view.range.end - view.range.start, view.columns), 3)
            .text);
    x = busy ? chart_draw_figure(row, x, 0, "▓", "many edges") : x;
    x = failed ? chart_draw_figure(row, x, 0, "!", "error") : x;
    x = seen >> WAVE_UNKNOWN & 1 ? chart_draw_figure(row, x, 0, "x", "unknown") : x;
    if (seen >> WAVE_GAP & 1)
        chart_draw_figure(row, x, 0, "░", "no data");
}

void wave_readout_draw_footer(struct area below, const struct wave_pane *pane)
{
    if (pane->extent.end > pane->extent.start)
        draw_map(area_part(below, 0, 0, below.width, 1), pane);
    if (pane->cursor == TICK_NEVER)
        return;
    draw_times(area_part(below, 0, 1, below.width, 1), pane);
    draw_selected(area_part(below, 0, 2, below.width, below.height), pane);
}

void wave_readout_draw_title(struct area title, const struct wave_pane *pane, const char *source)
{
    int x = area_text(title, 0, 0, ROLE_HEADING, "Waveform  ");
    int end =
        area_text_before(title, title.width, 0, ROLE_TEXT,
                         timebase_moment(&pane->info.timebase, pane->table.view.range.start).text);

    end = area_text_before(title, end, 0, ROLE_TEXT,
                           label_printf("  %s from ", scale_label(pane).text).text);
    area_text_tail(title, x, 0, end - x, ROLE_TEXT, source);
}
