/*
 * A lane's SVG has a unit for each column, and stretches to its box. Strokes do not scale, so no
 * pulse vanishes on a narrow screen.
 */
#include "pdu/report/wave_html.h"

#include <math.h>
#include <string.h>

#include "frames/wave/wave_lane.h"
#include "pdu/report/page.h"

enum { HEIGHT = 26, TOP = 4, BOTTOM = 22, RULER_STEPS = 5 };
/* A span is written into if it has this part of the width. */
enum { LABELLED_PART = 50 };

struct lane {
    const struct wave_figure *figure;
    const struct wave_row *row;
    size_t columns;
    struct buffer trace, busy, high, failed, words, name;
};

/* In columns, and not rounded to one. */
static double place_of(struct wave_view view, uint64_t tick)
{
    struct time_range range = view.range;

    return (double)view.columns *
           quotient_to_double(CLAMP(tick, range.start, range.end) - range.start,
                              range.end - range.start);
}

/* The ruler */

struct ruler {
    double step, zero; /* in columns */
    double step_time;
    int first, last;
};

static struct ruler ruler_of(const struct wave_figure *figure)
{
    struct time_range range = figure->view.range;
    uint64_t length = range.end - range.start;
    struct ratio step =
        timebase_round_up(figure->base, RATIO(MAX(length, RULER_STEPS), RULER_STEPS));
    double columns = (double)figure->view.columns;
    struct ruler ruler = { columns * quotient_to_double(step.num, step.den) / (double)length,
                           place_of(figure->view, figure->zero),
                           .step_time = timebase_fraction(figure->base, step) };

    ruler.first = (int)ceil(-ruler.zero / ruler.step);
    ruler.last = (int)floor((columns - ruler.zero) / ruler.step);
    return ruler;
}

/* A number at the very edge would stick out of the box. */
static void add_ruler(struct buffer *out, const struct wave_figure *figure)
{
    struct ruler ruler = ruler_of(figure);

    buffer_add_text(out, "<span></span><div class=ruler>");
    for (int i = ruler.first; i <= ruler.last; i++) {
        double percent = 100 * (ruler.zero + i * ruler.step) / (double)figure->view.columns;
        struct label length = timebase_label(figure->base, abs(i) * ruler.step_time, 3);

        if (i != 0 && (percent < 6 || percent > 94))
            continue;
        buffer_printf(out, "<i style=left:%.2f%%>%s%s</i>", percent,
                      i < 0   ? "−"
                      : i > 0 ? "+"
                              : "",
                      i == 0 ? "0" : length.text);
    }
    buffer_add_text(out, "</div>\n");
}

static void add_background(struct buffer *out, const struct wave_figure *figure)
{
    struct ruler ruler = ruler_of(figure);
    struct time_range range = figure->view.range;
    const uint64_t ends[] = { figure->marked.start, figure->marked.end };
    double from = place_of(figure->view, ends[0]);

    buffer_printf(out, "<path class=span d='M%.1f 0H%.1fV%dH%.1fz'/><path class=grid d='", from,
                  place_of(figure->view, ends[1]), HEIGHT, from);
    for (int i = ruler.first; i <= ruler.last; i++)
        buffer_printf(out, "M%.1f 0v%d", ruler.zero + i * ruler.step, HEIGHT);
    buffer_add_text(out, "'/><path class=ends d='");
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (ends[i] >= range.start && ends[i] <= range.end)
            buffer_printf(out, "M%.1f 0v%d", place_of(figure->view, ends[i]), HEIGHT);
    buffer_add_text(out, "'/>");
}

/* Lanes */

static void add_words(struct lane *lane, const char *class, double from, double to,
                      const char *text)
{
    double percent = 100 / (double)lane->columns;
    bool written = (to - from) * LABELLED_PART >= (double)lane->columns;

    if (!written && !*class)
        return;
    buffer_printf(&lane->words, "<i%s%s style=left:%.2f%%;width:%.2f%% title='",
                  *class ? " class=" : "", class, from * percent, (to - from) * percent);
    page_add_text(&lane->words, text);
    buffer_add_text(&lane->words, "'>");
    if (written)
        page_add_element(&lane->words, "u", strlen(text) > 2 ? "long" : "", text);
    buffer_add_text(&lane->words, "</i>");
}

static void add_box(struct buffer *path, size_t from, size_t to)
{
    buffer_printf(path, "M%zu %dH%zuV%dH%zuz", from, TOP, to, BOTTOM, from);
}

enum look { LOOK_ABSENT, LOOK_GAP, LOOK_UNKNOWN, LOOK_STEADY, LOOK_BUSY };

/* However short a gap or an unknown value is, it takes its column. Edges that touch are a blur. */
static enum look look_of(const struct lane *lane, size_t column)
{
    const struct wave_cell *cell = &lane->row->cells[column];
    bool wide = lane->figure->view.range.end - lane->figure->view.range.start > lane->columns;
    bool crowded = wide && column > 0 && column + 1 < lane->columns && cell[-1].changes > 0 &&
                   cell[1].changes > 0;

    if (wave_cell_has(cell, WAVE_GAP))
        return LOOK_GAP;
    if (wave_cell_has(cell, WAVE_UNKNOWN))
        return LOOK_UNKNOWN;
    if (!wave_cell_has(cell, WAVE_KNOWN))
        return LOOK_ABSENT;
    return cell->changes > 1 || crowded || (cell->state != WAVE_KNOWN && cell->least != cell->most)
               ? LOOK_BUSY
               : LOOK_STEADY;
}

static uint64_t value_of(const struct wave_cell *cell)
{
    return cell->state == WAVE_KNOWN ? cell->value : cell->most;
}

/* Where the columns that look like the one at `from` end. */
static size_t run_end(const struct lane *lane, size_t from)
{
    const struct wave_cell *cells = lane->row->cells;
    enum look look = look_of(lane, from);
    size_t to = from + 1;

    while (to < lane->columns && look_of(lane, to) == look &&
           (look != LOOK_STEADY || (cells[to].changes == 0 && cells[to].least == cells[to].most)))
        to++;
    return to;
}

static void add_level(struct lane *lane, size_t from, size_t to)
{
    const struct wave_cell *cell = &lane->row->cells[from];
    bool high = value_of(cell) != 0;

    buffer_printf(&lane->trace, "M%zu %d", from, high != (cell->changes > 0) ? TOP : BOTTOM);
    buffer_printf(&lane->trace, "V%dH%zu", high ? TOP : BOTTOM, to);
    if (high)
        add_box(&lane->high, from, to);
}

static void add_value(struct lane *lane, size_t from, size_t to)
{
    const struct wave_cell *cell = &lane->row->cells[from];

    buffer_printf(&lane->trace, "M%zu %dH%zu%c%d", to, TOP, from, cell->changes > 0 ? 'V' : 'm',
                  cell->changes > 0 ? BOTTOM : 0);
    if (cell->changes == 0)
        buffer_printf(&lane->trace, " %d", BOTTOM - TOP);
    buffer_printf(&lane->trace, "H%zu", to);
    add_words(lane, "", (double)from, (double)to, wave_lane_value(lane->row, value_of(cell)).text);
}

static void add_traffic(struct lane *lane, size_t from, size_t to)
{
    uint64_t traffic = value_of(&lane->row->cells[from]);

    if (traffic == WAVE_IDLE) {
        buffer_printf(&lane->trace, "M%zu %dH%zu", from, HEIGHT / 2, to);
        return;
    }
    add_box(&lane->trace, from, to);
    add_box(traffic == WAVE_FAILED ? &lane->failed : &lane->high, from, to);
}

static void add_busy(struct lane *lane, size_t from, size_t to)
{
    add_box(&lane->trace, from, to);
    add_box(&lane->busy, from, to);
    for (size_t i = from; lane->row->form == WAVE_BUS && i < to; i++)
        if (lane->row->cells[i].most == WAVE_FAILED)
            add_box(&lane->failed, i, i + 1);
}

static double height_of(const struct lane *lane, uint64_t value, double least, double most)
{
    double real = column_real(&lane->row->column, value);

    return most > least && isfinite(most - least)
               ? BOTTOM - (BOTTOM - TOP) * (real - least) / (most - least)
               : HEIGHT / 2.0;
}

/* A real is a small plot, which says its own range. */
static void add_plot(struct lane *lane)
{
    const struct wave_row *row = lane->row;
    uint64_t range[2] = { 0 };

    if (!wave_lane_range(&(struct wave_lane){ row, .view = lane->figure->view }, range, range + 1))
        return;

    double least = column_real(&row->column, range[0]);
    double most = column_real(&row->column, range[1]);

    for (size_t i = 0; i < lane->columns; i++)
        if (wave_cell_has(&row->cells[i], WAVE_KNOWN))
            buffer_printf(&lane->trace, "%c%zu %.1fV%.1fV%.1fh1",
                          i > 0 && row->cells[i - 1].state == WAVE_KNOWN ? 'L' : 'M', i,
                          height_of(lane, row->cells[i].least, least, most),
                          height_of(lane, row->cells[i].most, least, most),
                          height_of(lane, value_of(&row->cells[i]), least, most));
    buffer_printf(&lane->words, "<i class=range><u>%s to %s</u></i>",
                  wave_lane_value(row, range[0]).text, wave_lane_value(row, range[1]).text);
}

static void add_run(struct lane *lane, size_t from, size_t to)
{
    static const char *const texts[] = { "not kept", "no data", "x" };
    enum look look = look_of(lane, from);
    enum wave_form form = lane->row->form;

    if (look == LOOK_ABSENT || look == LOOK_GAP || look == LOOK_UNKNOWN)
        add_words(lane, look == LOOK_UNKNOWN ? "x" : "void", (double)from, (double)to, texts[look]);
    else if (form != WAVE_REAL)
        (look == LOOK_BUSY   ? add_busy
         : form == WAVE_WIRE ? add_level
         : form == WAVE_BUS  ? add_traffic
                             : add_value)(lane, from, to);
}

static void add_transfers(struct lane *lane)
{
    struct buffer text = { 0 };

    for (size_t i = 0; i < lane->row->transfers.count; i++) {
        const struct wave_transfer *each = &lane->row->transfers.items[i];

        text.size = 0;
        wave_lane_add_transfer(&text, each, BUS_LANES);
        add_words(lane, "", place_of(lane->figure->view, each->time.start),
                  place_of(lane->figure->view, each->time.end),
                  buffer_text(&text) + (text.size > 0));
    }
    buffer_free(&text);
}

/* It frees the path. */
static void add_path(struct buffer *out, const char *class, struct buffer *path)
{
    if (path->size > 0)
        buffer_printf(out, "<path class=%s d='%s'/>", class, buffer_text(path));
    buffer_free(path);
}

const char *wave_html_name(const struct wave_row *row, struct buffer *room)
{
    room->size = 0;
    for (const char *at = row->column.name; *at;) {
        size_t length = MAX(strcspn(at, " (),:!&|"), 1);
        const char *last = memrchr(at, '.', length);
        const char *outer = last ? memrchr(at, '.', (size_t)(last - at)) : NULL;
        const char *from = outer ? outer + 1 : at;

        at += length;
        buffer_add(room, from, (size_t)(at - from));
    }
    return buffer_text(room);
}

static void add_lane(struct buffer *out, const struct wave_figure *figure, size_t place)
{
    struct lane lane = { figure, figure->rows.items[place], .columns = figure->view.columns };

    for (size_t from = 0, to = 0; from < lane.columns; from = to) {
        to = run_end(&lane, from);
        add_run(&lane, from, to);
    }
    if (lane.row->form == WAVE_REAL)
        add_plot(&lane);
    add_transfers(&lane);
    buffer_printf(out, "<span%s title='", place < figure->own_rows ? " class=own" : "");
    page_add_text(out, lane.row->column.name);
    buffer_add_text(out, "'>");
    page_add_text(out, wave_html_name(lane.row, &lane.name));
    buffer_printf(out,
                  "</span><div class=lane><svg viewBox='0 0 %zu %d' preserveAspectRatio=none "
                  "role=img aria-label=waveform>",
                  lane.columns, HEIGHT);
    add_background(out, figure);
    add_path(out, "high", &lane.high);
    add_path(out, "busy", &lane.busy);
    add_path(out, "trace", &lane.trace);
    add_path(out, "failed", &lane.failed);
    buffer_printf(out, "</svg>%s</div>\n", buffer_text(&lane.words));
    buffer_free(&lane.words);
    buffer_free(&lane.name);
}

void wave_html_add(struct buffer *out, const struct wave_figure *figure)
{
    buffer_add_text(out, "<div class=wave>");
    add_ruler(out, figure);
    for (size_t i = 0; i < figure->rows.count; i++)
        add_lane(out, figure, i);
    buffer_add_text(out, "</div>");
}
