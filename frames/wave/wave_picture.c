#include "frames/wave/wave_picture.h"

#include <math.h>
#include <string.h>

#include "frames/wave/wave_lane.h"
#include "frames/widgets/chart.h"
#include "isa/bus.h"

enum {
    MARK_COLUMNS = 11,   /* at least, between two marks of the axis */
    ABSOLUTE_DIGITS = 5, /* with more, the marks count from the first */
    AXIS_ROWS = 2,
    PLOT_ROWS = 3,
    FOOTER_ROWS = 3,
    DETAIL_ROWS = 9, /* that are added for a transfer's words, where there is room */
    VALUE_WIDTH_MAX = 10,
    BUS_NAME_WIDTH = 14, /* past which it makes the names' column no wider */
    NAMES_MEASURED = 64,
};

/* The more room there is, the later of these a picture takes. */
enum spacing { SPACING_TIGHT, SPACING_LOOSE, SPACING_TALL };

struct layout {
    const char *scope;   /* a name that starts with what all plain names do, */
    size_t scope_length; /* which is left out */
    int name_width, value_width;
    int left; /* where the lanes start */
};

static const struct wave_row *row_at(const struct wave_pane *pane, size_t index)
{
    return &pane->table.rows.items[index];
}

static bool is_plain(const char *name)
{
    return !strpbrk(name, " (&|^");
}

static void find_scope(const struct wave_pane *pane, struct layout *layout)
{
    size_t same = 0;
    size_t count = 0;

    for (size_t i = 0; i < pane->table.rows.count; i++) {
        const char *name = row_at(pane, i)->column.name;

        if (!is_plain(name))
            continue;
        name += *name == '"';
        if (count++ == 0)
            same = strlen(layout->scope = name);
        while (strncmp(layout->scope, name, same) != 0)
            same--;
    }
    while (same > 0 && layout->scope[same - 1] != '.')
        same--;
    layout->scope_length = count > 1 ? same : 0;
}

static const char *past_scope(const struct layout *layout, const char *name)
{
    const char *bare = name + (*name == '"');

    return layout->scope_length > 0 && strncmp(bare, layout->scope, layout->scope_length) == 0
               ? bare + layout->scope_length
               : name;
}

static int value_width(const struct wave_row *row)
{
    const struct value_names *names = row->column.names;
    size_t count = value_names_count(names);

    if (row->form == WAVE_BUS || row->form == WAVE_EVENTS || row->form == WAVE_WIRE)
        return 1;
    if (row->form == WAVE_REAL || row->column.width > ISA_WORD_BITS || count > NAMES_MEASURED)
        return VALUE_WIDTH_MAX;

    int width =
        text_width(column_digits(&row->column, UINT64_C(1) << (row->column.width - 1)).text);

    for (size_t i = 0; i < count; i++)
        width = MAX(width, text_width(wave_lane_value(row, value_names_at(names, i)->first).text));
    return MIN(width, VALUE_WIDTH_MAX);
}

static struct layout layout_of(const struct wave_pane *pane)
{
    struct layout layout = { .scope = "", .name_width = 6 };

    find_scope(pane, &layout);
    for (size_t i = 0; i < pane->table.rows.count; i++) {
        const struct wave_row *row = row_at(pane, i);
        int width = text_width(past_scope(&layout, row->column.name));

        layout.name_width =
            MAX(layout.name_width, row->form == WAVE_BUS ? MIN(width, BUS_NAME_WIDTH) : width);
        layout.value_width = pane->printed ? 0 : MAX(layout.value_width, value_width(row));
    }
    layout.name_width = MIN(layout.name_width, pane->width / (pane->printed ? 5 : 6));
    layout.left = 2 + layout.name_width + (pane->printed ? 0 : layout.value_width + 1);
    return layout;
}

size_t wave_picture_columns(const struct wave_pane *pane)
{
    return (size_t)CLAMP(pane->width - layout_of(pane).left - !pane->printed, 1, WAVE_COLUMNS_MAX);
}

static bool is_flipped(const struct wave_pane *pane, const struct wave_row *row)
{
    for (size_t i = 0; i < pane->flipped.count; i++)
        if (strcmp(pane->flipped.items[i], row->column.name) == 0)
            return true;
    return false;
}

static bool is_number(const struct wave_row *row)
{
    return row->form == WAVE_REAL || row->form == WAVE_SIGNED;
}

/* A word without names is plotted where its values could not be read. */
bool wave_picture_plots(const struct wave_pane *pane, const struct wave_row *row)
{
    if (row->form != WAVE_UNSIGNED)
        return is_number(row) && !is_flipped(pane, row);
    return row->column.width <= ISA_WORD_BITS &&
           (is_flipped(pane, row) || (row->cells && !row->column.names &&
                                      wave_lane_is_crowded(row, pane->table.view.columns)));
}

static bool has_two_lanes(const struct wave_row *row)
{
    const struct bus_config *bus = row->column.bus;

    return bus && bus->bus->fields[BUS_DATA + 1].kind == BUS_FIELD_WORDS &&
           bus_field_width(bus, BUS_DATA) > 0 && bus_field_width(bus, BUS_DATA + 1) > 0;
}

/* On the screen it does not depend on the zoom, so that the rows stand still. */
static int lane_height(const struct wave_pane *pane, const struct wave_row *row,
                       enum spacing spacing)
{
    if (wave_picture_plots(pane, row) && (pane->printed || is_number(row) || is_flipped(pane, row)))
        return PLOT_ROWS;
    if (row->form == WAVE_BUS)
        return 1 + has_two_lanes(row);
    return spacing == SPACING_TALL ? 2 : 1;
}

static int rows_height(const struct wave_pane *pane, size_t first, size_t end, enum spacing spacing)
{
    int height = 0;

    for (size_t i = first; i < end; i++)
        height +=
            lane_height(pane, row_at(pane, i), spacing) + (i > first && spacing != SPACING_TIGHT);
    return height;
}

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

/* The column of a tick, or -1 if that is out of sight. The end of the view counts as in it. */
static int column_of(const struct wave_pane *pane, uint64_t tick)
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
static void draw_axis(struct area area, const struct wave_pane *pane)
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

        int x = column_of(pane, view.range.start + (uint64_t)fmax(into, 0));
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

/* A line down through the lanes, which hides nothing, under a sign on the axis. */
static void draw_rule(struct area area, int x, uint32_t sign, enum role role)
{
    for (int y = 1; x >= 0 && x < area.width && y < area.height; y++)
        if (area.grid->cells[(ptrdiff_t)(area.y + y) * area.grid->width + area.x + x].glyph == ' ')
            area_put(area, x, y, U'┊', role);
    area_put(area, x, 0, sign, role);
}

static const char *absence_of(const struct wave_pane *pane, uint64_t tick)
{
    if (tick >= pane->extent.end)
        return pane->growing ? "yet to come" : "after the end";
    if (tick >= pane->extent.start)
        return "not kept";
    return source_is_shared(pane->info.kind) ? "no longer in the backlog" : "before the start";
}

/* Says why a stretch of the lane is empty. */
static void draw_absences(struct area area, const struct wave_pane *pane,
                          const struct wave_row *row)
{
    struct wave_view view = pane->table.view;

    for (size_t x = 0, end = 0; x < view.columns; x = end + 1) {
        for (end = x; end < view.columns && (row->cells[end].seen & ~(1U << WAVE_ABSENT)) == 0;)
            end++;

        struct area stretch = area_part(area, (int)x, area.height - 1, (int)(end - x), 1);
        const char *why = absence_of(pane, wave_view_start(view, (x + end) / 2));

        area_fill(stretch, U'·', ROLE_AXIS);
        if (stretch.width >= text_width(why) + 4)
            area_printf(stretch, (stretch.width - text_width(why)) / 2 - 1, 0, ROLE_DIM, " %s ",
                        why);
    }
}

/* A call that does not fit goes by its function, its first argument and its field: "spi SCK". */
static void draw_name(struct area area, const struct layout *layout, const char *name)
{
    size_t function = strspn(name, "abcdefghijklmnopqrstuvwxyz_0123456789");

    if (is_plain(name)) {
        char *bare = memory_text(past_scope(layout, name));

        for (char *quote = NULL; *name == '"' && (quote = strchr(bare, '"'));)
            memmove(quote, quote + 1, strlen(quote));
        area_text_tail(area, 0, 0, area.width, ROLE_TEXT, bare);
        free(bare);
    } else if (text_width(name) <= area.width || function == 0 || name[function] != '(' ||
               !strchr(name, ')')) {
        area_text(area, 0, 0, ROLE_TEXT, name);
    } else {
        const char *first = past_scope(layout, name + function + 1 + (name[function + 1] == '"'));
        char *rest =
            memory_format("%.*s%s", (int)strcspn(first, "\",)"), first, strrchr(name, ')') + 1);
        int x = area_printf(area, 0, 0, ROLE_TEXT, "%.*s ", (int)function, name);

        area_text_tail(area, x, 0, area.width - x, ROLE_TEXT, rest);
        free(rest);
    }
}

/* Until the answer for the cursor's tick has come, a column without changes will do; or else NULL.
 */
static const struct wave_cell *cell_at_cursor(const struct wave_pane *pane, size_t index)
{
    const struct wave_table *exact = &pane->at_cursor;
    const struct wave_cell *cells = row_at(pane, index)->cells;
    int x = pane->cursor < pane->table.view.range.end ? column_of(pane, pane->cursor) : -1;

    if (index < exact->rows.count && exact->rows.items[index].cells &&
        (exact->view.range.start == pane->cursor || pane->following))
        return exact->rows.items[index].cells;
    return cells && x >= 0 && cells[x].changes == 0 && cells[x].seen == 1U << cells[x].state
               ? &cells[x]
               : NULL;
}

static struct label value_at_cursor(const struct wave_pane *pane, size_t index)
{
    const struct wave_row *row = row_at(pane, index);
    const struct wave_cell *cell = cell_at_cursor(pane, index);

    if (!cell || pane->printed || row->form == WAVE_BUS || row->form == WAVE_EVENTS)
        return (struct label){ "" };
    if (cell->state != WAVE_KNOWN)
        return label_printf("%s", cell->state == WAVE_UNKNOWN ? "x" : "");
    return wave_lane_value(row, cell->value);
}

/* A plot's greatest and least value stand over and under its name. */
static void draw_scale(struct area labels, const struct wave_lane *lane)
{
    uint64_t least = 0;
    uint64_t most = 0;

    if (labels.height < PLOT_ROWS || !wave_lane_range(lane, &least, &most))
        return;
    area_text_before(labels, labels.width - 1, 0, ROLE_DIM, wave_lane_value(lane->row, most).text);
    area_text_before(labels, labels.width - 1, labels.height - 1, ROLE_DIM,
                     wave_lane_value(lane->row, least).text);
}

static void draw_row(struct area area, const struct wave_pane *pane, const struct layout *layout,
                     size_t index, enum spacing spacing)
{
    const struct wave_row *row = row_at(pane, index);
    static const enum role roles[2][2] = { { ROLE_TRACE, ROLE_TRACE_OTHER },
                                           { ROLE_BAR, ROLE_BAR_OTHER } };
    bool packed = spacing == SPACING_TIGHT && !pane->printed;
    struct wave_lane lane = { row, pane->table.view, roles[packed][index % 2],
                              wave_picture_plots(pane, row), packed };
    bool selected = !pane->printed && index == pane->row;
    struct label value = value_at_cursor(pane, index);
    int y = has_two_lanes(row) ? 0 : area.height / 2;

    area_spot(area, (struct spot){ .kind = SPOT_ITEM,
                                   .value = index,
                                   .length = (uint64_t)(area.x + layout->left) });

    struct area labels = area_take_left(&area, layout->left);

    draw_name(area_part(labels, 1, y, layout->name_width, 1), layout, row->column.name);
    area_text(area_part(labels, 0, y, labels.width - 1, 1),
              labels.width - 1 - MIN(text_width(value.text), layout->value_width), 0, ROLE_VALUE,
              value.text);
    if (selected)
        area_paint(area_part(labels, 0, y, labels.width - 1, 1), ROLE_SELECTED);
    if (selected)
        area_put(labels, 0, y, U'▸', ROLE_SELECTED);
    if (has_two_lanes(row))
        area_text_before(labels, labels.width - 1, 1, ROLE_DIM,
                         row->column.bus->bus->fields[BUS_DATA + 1].name);
    if (!row->cells)
        return;
    if (lane.plotted)
        draw_scale(labels, &lane);
    wave_lane_draw(area, &lane);
    draw_absences(area, pane, row);
}

/* The axis and the rows from `first` on, as many as fit. Returns the end of those. */
static size_t draw_rows(struct area *area, const struct wave_pane *pane, size_t first,
                        enum spacing spacing)
{
    struct layout layout = layout_of(pane);
    struct area axis = area_take_top(area, AXIS_ROWS);
    struct area lanes = area_part(axis, layout.left, 1, axis.width, 1);
    size_t end = first;

    if (layout.scope_length > 0) {
        char *scope = memory_slice(layout.scope, layout.scope_length);

        area_text_tail(axis, 1, 1, layout.left - 2, ROLE_DIM, scope);
        free(scope);
    }
    area_spot(axis,
              (struct spot){ .kind = SPOT_ITEM, .value = SIZE_MAX, .length = (uint64_t)lanes.x });
    if (pane->table.view.columns > 0)
        draw_axis(area_part(axis, layout.left, 0, axis.width, 2), pane);
    for (; end < pane->table.rows.count; end++) {
        int gap = end > first && spacing != SPACING_TIGHT;
        int height = lane_height(pane, row_at(pane, end), spacing);

        if (gap + height > area->height)
            break;
        area_take_top(area, gap);
        draw_row(area_take_top(area, height), pane, &layout, end, spacing);
    }
    lanes.height = pane->printed ? 1 : area->y - lanes.y;
    draw_rule(lanes, column_of(pane, pane->cursor), U'▼', ROLE_KEY);
    for (uint32_t i = 0; i < WAVE_MARKERS; i++)
        draw_rule(lanes, column_of(pane, pane->markers[i]), 'A' + i,
                  pane->markers[i] == pane->cursor ? ROLE_KEY : ROLE_WARNING);
    return end;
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
    const struct wave_row *selected = row_at(pane, pane->row);
    const struct wave_transfer *listed = wave_pane_transfer(pane, pane->row);
    const struct wave_cell *cell = cell_at_cursor(pane, pane->row);
    struct buffer text = { 0 };
    int x = 1;

    if (listed) {
        buffer_printf(&text, "%s:",
                      length_label(pane, (double)(listed->time.end - listed->time.start), 4).text);
        wave_lane_add_transfer(&text, listed, BUS_LANES);
    } else {
        x = area_text(row, x, 0, ROLE_DIM, selected->column.name) + 1;
        buffer_add_text(&text, value_at_cursor(pane, pane->row).text);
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

static void draw_heading(struct area row, const struct wave_pane *pane)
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
    area_text(row, 1, 0, ROLE_HEADING, *pane->caption.text ? pane->caption.text : "waveform");
}

static enum spacing scroll_rows(struct wave_pane *pane, int height)
{
    size_t count = pane->table.rows.count;
    enum spacing spacing = SPACING_TALL;

    while (spacing > SPACING_TIGHT && rows_height(pane, 0, count, spacing) > height)
        spacing--;
    pane->row = MIN(pane->row, count - 1);
    pane->top = MIN(pane->top, pane->row);
    while (pane->top > 0 && rows_height(pane, pane->top - 1, count, spacing) <= height)
        pane->top--;
    while (pane->top < pane->row && rows_height(pane, pane->top, pane->row + 1, spacing) > height)
        pane->top++;
    return spacing;
}

static bool has_bus(const struct wave_pane *pane)
{
    for (size_t i = 0; i < pane->table.rows.count; i++)
        if (row_at(pane, i)->form == WAVE_BUS)
            return true;
    return false;
}

void wave_picture_draw(struct area area, struct wave_pane *pane)
{
    size_t count = pane->table.rows.count;

    pane->width = area.width;
    pane->height = area.height;
    draw_heading(area_take_top(&area, 1), pane);
    if (*pane->failure.text || count == 0) {
        area_paragraph(area_part(area, 4, area.height / 3, area.width - 8, area.height), 0,
                       ROLE_WARNING, pane->failure.text);
        return;
    }

    enum spacing spacing = scroll_rows(pane, area.height - AXIS_ROWS - FOOTER_ROWS);
    int spare = area.height - AXIS_ROWS - FOOTER_ROWS - rows_height(pane, 0, count, spacing) - 1;
    struct area below =
        area_take_bottom(&area, FOOTER_ROWS + (has_bus(pane) ? CLAMP(spare, 0, DETAIL_ROWS) : 0));
    struct area corner = area_part(area, 1, 0, layout_of(pane).left - 2, 1);
    size_t end = draw_rows(&area, pane, pane->top, spacing);

    if (end - pane->top < count)
        area_printf(corner, 0, 0, ROLE_DIM, "%zu-%zu/%zu", pane->top + 1, end, count);
    if (pane->extent.end > pane->extent.start)
        draw_map(area_part(below, 0, 0, below.width, 1), pane);
    if (pane->cursor == TICK_NEVER)
        return;
    draw_times(area_part(below, 0, 1, below.width, 1), pane);
    draw_selected(area_part(below, 0, 2, below.width, below.height), pane);
}

/* It explains those signs that the picture has. */
static void draw_legend(struct area row, const struct wave_pane *pane)
{
    struct wave_view view = pane->table.view;
    unsigned seen = 0;
    bool busy = false;
    bool failed = false;
    int x = 1;

    for (size_t i = 0; i < pane->table.rows.count; i++) {
        const struct wave_row *lane = row_at(pane, i);

        for (size_t k = 0; lane->cells && k < view.columns; k++) {
            seen |= lane->cells[k].seen;
            busy |= lane->cells[k].changes > 2 && !wave_picture_plots(pane, lane);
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

void wave_picture_print(const struct wave_pane *pane, const char *source, bool ascii,
                        struct buffer *out)
{
    struct grid grid =
        grid_new(pane->width, 5 + rows_height(pane, 0, pane->table.rows.count, SPACING_TIGHT));
    struct area area = grid_area(&grid);
    struct area title = area_take_top(&area, 1);
    int x = area_text(title, 0, 0, ROLE_HEADING, "Waveform  ");
    int end =
        area_text_before(title, title.width, 0, ROLE_TEXT,
                         timebase_moment(&pane->info.timebase, pane->table.view.range.start).text);

    end = area_text_before(title, end, 0, ROLE_TEXT,
                           label_printf("  %s from ", scale_label(pane).text).text);
    area_text_tail(title, x, 0, end - x, ROLE_TEXT, source);
    if (*pane->caption.text)
        area_text(area_take_top(&area, 1), 1, 0, ROLE_TEXT, pane->caption.text);
    draw_rows(&area, pane, 0, SPACING_TIGHT);
    draw_legend(area_take_top(&area, 1), pane);
    grid_print(&grid, ascii, out);
    grid_free(&grid);
}
