#include "frames/wave/wave_picture.h"

#include <string.h>

#include "frames/wave/wave_lane.h"
#include "frames/wave/wave_readout.h"
#include "isa/bus.h"
#include "signals-lib/hierarchy.h"

enum {
    AXIS_ROWS = 2,
    PLOT_ROWS = 3,
    FOOTER_ROWS = 3,
    DETAIL_ROWS = 9, /* that are added for a transfer's words, where there is room */
    VALUE_WIDTH_MAX = 10,
    BUS_NAME_WIDTH = 14, /* past which it makes the names' column no wider */
    NAMES_MEASURED = 64,
};

/* Between which lanes there is an empty row. A bus's looks unlike any other, so it can do without.
 */
enum gaps { GAPS_NONE, GAPS_BETWEEN_TRACES, GAPS_ALL };

struct spacing {
    int wire_rows, plot_rows;
    enum gaps gaps;
};

/* A picture takes the first that fits, and a printed one the last. */
static const struct spacing spacings[] = {
    { 2, 10, GAPS_ALL },         { 2, 6, GAPS_ALL },
    { 2, PLOT_ROWS, GAPS_ALL },  { 2, PLOT_ROWS, GAPS_BETWEEN_TRACES },
    { 1, PLOT_ROWS, GAPS_ALL },  { 1, PLOT_ROWS, GAPS_BETWEEN_TRACES },
    { 1, PLOT_ROWS, GAPS_NONE },
};

#define TIGHTEST (&spacings[COUNT_OF(spacings) - 1])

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
    layout.name_width =
        MIN(layout.name_width, pane->width / (pane->printed || layout.scope_length > 0 ? 5 : 6));
    layout.left = 2 + layout.name_width + (pane->printed ? 0 : layout.value_width + 1);
    return layout;
}

size_t wave_picture_columns(const struct wave_pane *pane)
{
    return (size_t)CLAMP(pane->width - layout_of(pane).left - !pane->printed, 1, WAVE_COLUMNS_MAX);
}

static bool has_two_lanes(const struct wave_row *row)
{
    const struct bus_config *bus = row->column.bus;

    return bus && bus->bus->fields[BUS_DATA + 1].kind == BUS_FIELD_WORDS &&
           bus_field_width(bus, BUS_DATA) > 0 && bus_field_width(bus, BUS_DATA + 1) > 0;
}

/* On the screen it does not depend on the zoom, so that the rows stand still. */
static int lane_height(const struct wave_pane *pane, const struct wave_row *row,
                       const struct spacing *spacing)
{
    if (wave_pane_plots(pane, row) &&
        (pane->printed || row->form != WAVE_UNSIGNED ||
         words_find(&pane->flipped, row->column.name) < pane->flipped.count))
        return spacing->plot_rows;
    if (row->form == WAVE_BUS)
        return 1 + has_two_lanes(row);
    return spacing->wire_rows;
}

static bool has_gap_before(const struct wave_pane *pane, size_t index,
                           const struct spacing *spacing)
{
    if (spacing->gaps != GAPS_BETWEEN_TRACES)
        return spacing->gaps == GAPS_ALL;
    return row_at(pane, index - 1)->form != WAVE_BUS && row_at(pane, index)->form != WAVE_BUS;
}

static int rows_height(const struct wave_pane *pane, size_t first, size_t end,
                       const struct spacing *spacing)
{
    int height = 0;

    for (size_t i = first; i < end; i++)
        height += lane_height(pane, row_at(pane, i), spacing) +
                  (i > first && has_gap_before(pane, i, spacing));
    return height;
}

/* A line down through the lanes, which hides nothing, under a sign on the axis. */
static void draw_rule(struct area area, int x, uint32_t sign, enum role role)
{
    for (int y = 1; x >= 0 && x < area.width && y < area.height; y++) {
        struct cell cell =
            area.grid->cells[(ptrdiff_t)(area.y + y) * area.grid->width + area.x + x];

        if (cell.glyph == ' ' || (cell.glyph == '_' && cell.role == ROLE_AXIS))
            area_put(area, x, y, U'┊', role);
    }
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
        const char *start = name + function + 1 + (name[function + 1] == '"');
        const char *field = strrchr(name, ')') + 1;
        char *first = memory_slice(start, strcspn(start, "\",)"));
        int x = area_printf(area, 0, 0, ROLE_TEXT, "%.*s ", (int)function, name);
        int room = area.width - MIN(text_width(field), area.width - x);

        x = area_text(area_part(area, 0, 0, room, 1), x, 0, ROLE_TEXT, hierarchy_last_part(first));
        area_text(area, MIN(x, room), 0, ROLE_TEXT, field);
        free(first);
    }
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
                     size_t index, const struct spacing *spacing)
{
    const struct wave_row *row = row_at(pane, index);
    static const enum role roles[2][2] = { { ROLE_TRACE, ROLE_TRACE_OTHER },
                                           { ROLE_BAR, ROLE_BAR_OTHER } };
    bool packed = spacing == TIGHTEST && !pane->printed;
    struct wave_lane lane = { row, pane->table.view, roles[packed][index % 2],
                              wave_pane_plots(pane, row), packed };
    bool selected = !pane->printed && index == pane->row;
    struct label value = wave_readout_value(pane, index);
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
                        const struct spacing *spacing)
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
        wave_readout_draw_axis(area_part(axis, layout.left, 0, axis.width, 2), pane);
    for (; end < pane->table.rows.count; end++) {
        int gap = end > first && has_gap_before(pane, end, spacing);
        int height = lane_height(pane, row_at(pane, end), spacing);

        if (gap + height > area->height)
            break;
        area_take_top(area, gap);
        draw_row(area_take_top(area, height), pane, &layout, end, spacing);
    }
    lanes.height = pane->printed ? 1 : area->y - lanes.y;
    draw_rule(lanes, wave_readout_column(pane, pane->cursor), U'▼', ROLE_KEY);
    for (uint32_t i = 0; i < WAVE_MARKERS; i++)
        draw_rule(lanes, wave_readout_column(pane, pane->markers[i]), 'A' + i,
                  pane->markers[i] == pane->cursor ? ROLE_KEY : ROLE_WARNING);
    return end;
}

static const struct spacing *scroll_rows(struct wave_pane *pane, int height)
{
    size_t count = pane->table.rows.count;
    const struct spacing *spacing = spacings;

    while (spacing < TIGHTEST && rows_height(pane, 0, count, spacing) > height)
        spacing++;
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
    wave_readout_draw_heading(area_take_top(&area, 1), pane);
    if (*pane->failure.text || count == 0) {
        area_paragraph(area_part(area, 4, area.height / 3, area.width - 8, area.height), 0,
                       ROLE_WARNING, pane->failure.text);
        return;
    }

    const struct spacing *spacing = scroll_rows(pane, area.height - AXIS_ROWS - FOOTER_ROWS);
    int spare = area.height - AXIS_ROWS - FOOTER_ROWS - rows_height(pane, 0, count, spacing) - 1;
    struct area below =
        area_take_bottom(&area, FOOTER_ROWS + (has_bus(pane) ? CLAMP(spare, 0, DETAIL_ROWS) : 0));
    struct area corner = area_part(area, 1, 0, layout_of(pane).left - 2, 1);
    size_t end = draw_rows(&area, pane, pane->top, spacing);

    if (end - pane->top < count)
        area_printf(corner, 0, 0, ROLE_DIM, "%zu-%zu/%zu", pane->top + 1, end, count);
    wave_readout_draw_footer(below, pane);
}

void wave_picture_print(const struct wave_pane *pane, const char *source, bool ascii,
                        struct buffer *out)
{
    struct grid grid =
        grid_new(pane->width, 5 + rows_height(pane, 0, pane->table.rows.count, TIGHTEST));
    struct area area = grid_area(&grid);

    wave_readout_draw_title(area_take_top(&area, 1), pane, source);
    if (*pane->caption.text)
        area_text(area_take_top(&area, 1), 1, 0, ROLE_TEXT, pane->caption.text);
    draw_rows(&area, pane, 0, TIGHTEST);
    wave_readout_draw_legend(area_take_top(&area, 1), pane);
    grid_print(&grid, ascii, out);
    grid_free(&grid);
}
