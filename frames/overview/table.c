/* The overview's table. Names and forms give way to each other, and the trend takes what is left.
 */
#include <string.h>

#include "frames/overview/drawing.h"

enum { GAP = 2, TREND_MIN = 12, TEXT_MIN = 8, TEXT_MAX = 44 };

static const char *const headings[OVERVIEW_COLUMNS] = { "",     "signal",  "is",   "load",
                                                        "rate", "longest", "flags" };

struct layout {
    int x[OVERVIEW_COLUMNS], width[OVERVIEW_COLUMNS];
    int trend_x, trend_width;
};

static bool is_figure(enum overview_column column)
{
    return column >= COLUMN_LOAD && column <= COLUMN_LONGEST;
}

static int indent_of(const struct overview_listing *listing, const struct listed_row *line)
{
    return listing->by_scope && line->type == LINE_ROW && line->row->scope_length > 0;
}

/* Without as many of its last parts as it takes to fit. */
static struct label abridge(struct label text, int width)
{
    for (char *comma;
         text_width(text.text) > width && (comma = strrchr(text.text, ',')) && comma[1] == ' ';)
        *comma = '\0';
    return text;
}

static void measure_line(struct layout *layout, const struct overview_listing *listing,
                         const struct listed_row *line, int flags_max)
{
    int *width = layout->width;

    if (line->type == LINE_ROW) {
        char *name = listed_name(listing, line);

        width[COLUMN_NAME] = MAX(width[COLUMN_NAME], text_width(name) + indent_of(listing, line));
        free(name);
    }
    for (enum overview_column column = COLUMN_FORM; column < OVERVIEW_COLUMNS; column++)
        width[column] =
            MAX(width[column], text_width(abridge(listed_cell(listing, line, column),
                                                  column == COLUMN_FLAGS ? flags_max : TEXT_MAX)
                                              .text));
}

/* The figures' widths have a floor, so that columns stay put while they change. */
static struct layout lay_out(const struct overview_listing *listing, int total)
{
    struct layout layout = { .width = { 0, total / 8, TEXT_MIN, 6, 7, 8, 0 } };
    int *width = layout.width;
    int used = 2 * GAP + TREND_MIN + 5;

    for (size_t i = 0; i < listing->lines.count; i++)
        measure_line(&layout, listing, &listing->lines.items[i], total / 8);
    if (width[COLUMN_FLAGS] > 0 || listing->view->sort == COLUMN_FLAGS)
        width[COLUMN_FLAGS] = MAX(width[COLUMN_FLAGS], 6);
    width[COLUMN_NAME] = MIN(width[COLUMN_NAME], TEXT_MAX);
    for (enum overview_column column = COLUMN_NAME; column < OVERVIEW_COLUMNS; column++)
        used += width[column];
    for (used += width[COLUMN_FLAGS] > 0; used > total && width[COLUMN_NAME] > TEXT_MIN; used--)
        width[width[COLUMN_NAME] + 8 > width[COLUMN_FORM] && !listing->by_scope ? COLUMN_NAME
              : width[COLUMN_NAME] > width[COLUMN_FORM] + 8                     ? COLUMN_NAME
                                                                                : COLUMN_FORM]--;

    int gap = total - used >= 12 ? GAP : 1;

    layout.x[COLUMN_NAME] = 1;
    for (enum overview_column column = COLUMN_FORM; column <= COLUMN_LONGEST; column++)
        layout.x[column] =
            layout.x[column - 1] + width[column - 1] + (column == COLUMN_FORM ? GAP : gap);
    layout.x[COLUMN_FLAGS] = total - 1 - width[COLUMN_FLAGS];
    layout.trend_x = layout.x[COLUMN_LONGEST] + width[COLUMN_LONGEST] + GAP;
    layout.trend_width = layout.x[COLUMN_FLAGS] - layout.trend_x - (width[COLUMN_FLAGS] ? gap : 0);
    return layout;
}

static struct area cell_of(struct area row, const struct layout *layout,
                           enum overview_column column)
{
    return area_part(row, layout->x[column], 0, layout->width[column], 1);
}

/* Returns what the text covers. */
static struct area draw_cell(struct area cell, enum overview_column column, enum role role,
                             const char *text)
{
    int x = is_figure(column) ? MAX(cell.width - text_width(text), 0) : 0;

    return area_part(cell, x, 0, area_text(cell, x, 0, role, text) - x, 1);
}

static void draw_headings(struct area row, const struct overview_listing *listing,
                          const struct layout *layout)
{
    struct time_range time = overview_trend_time(listing, layout->trend_width);
    struct label span =
        label_printf("trend of %s", listing_length(listing, time.end - time.start, 3).text);

    for (enum overview_column column = COLUMN_NAME; column < OVERVIEW_COLUMNS; column++) {
        bool sorts = listing->view->sort == column;
        bool rises = (column <= COLUMN_FORM) != listing->view->reversed;
        struct area cell = cell_of(row, layout, column);

        draw_cell(cell, column, sorts ? ROLE_KEY : ROLE_DIM,
                  label_printf("%s%s", headings[column],
                               !sorts  ? ""
                               : rises ? "↑"
                                       : "↓")
                      .text);
        overview_spot(cell, PICK_COLUMN, column);
    }
    area_text(row, layout->trend_x, 0, ROLE_DIM,
              time.end > time.start && text_width(span.text) <= layout->trend_width ? span.text
                                                                                    : "trend");
}

/* Of several names, as many as fit, and how many more there are. */
static void draw_name(struct area cell, enum role role, char *name, size_t count)
{
    size_t left_out = 0;
    struct label more = { "" };

    for (char *space; left_out + 1 < count && (space = strrchr(name, ' ')) &&
                      text_width(name) + text_width(more.text) > cell.width;
         *space = '\0')
        more = label_printf(" +%zu", ++left_out);
    area_text(cell, area_text_tail(cell, 0, 0, cell.width - text_width(more.text), role, name), 0,
              ROLE_DIM, more.text);
}

static void draw_line(struct area area, const struct overview_listing *listing,
                      const struct layout *layout, const struct listed_row *line)
{
    struct area row = area_part(area, 0, area.height - 1, area.width, 1);
    size_t number = (size_t)(line->row - listing->overview->rows.items);
    bool idle = overview_row_is_idle(line->row);
    bool hangs = line->fault >= FAULT_HANG;
    char *name = listed_name(listing, line);
    struct area cell = cell_of(row, layout, COLUMN_NAME);

    area_take_left(&cell, indent_of(listing, line));
    overview_spot(area, PICK_ROW, number);
    draw_name(cell, idle ? ROLE_DIM : ROLE_VALUE, name,
              line->row->kind == OVERVIEW_BUS && !line->row->own && !line->row->recorded
                  ? line->row->lines.count
                  : line->count);
    free(name);
    for (enum overview_column column = COLUMN_FORM; column < OVERVIEW_COLUMNS; column++) {
        enum role role = idle                       ? ROLE_DIM
                         : column == COLUMN_FLAGS   ? hangs ? ROLE_ERROR : ROLE_WARNING
                         : column == COLUMN_LONGEST ? hangs ? ROLE_ERROR : ROLE_TEXT
                                                    : ROLE_TEXT;

        cell = draw_cell(cell_of(row, layout, column), column, role,
                         abridge(listed_cell(listing, line, column), layout->width[column]).text);
        if (column >= COLUMN_LONGEST)
            overview_spot(cell, column == COLUMN_FLAGS ? PICK_FLAG : PICK_LONGEST, number);
    }
    if (!idle)
        overview_draw_trend(area_part(area, layout->trend_x, 0, layout->trend_width, area.height),
                            listing, line, false);
    if (line == listing_current(listing)) {
        area_put(row, 0, 0, U'▶', ROLE_SELECTED);
        area_paint(area_part(row, 0, 0, layout->trend_x - 1, 1), ROLE_SELECTED);
    }
}

void overview_draw_table(struct area area, const struct overview_listing *listing, int rows,
                         size_t *top)
{
    struct layout layout = lay_out(listing, area.width);
    const struct listed_row *lines = listing->lines.items;

    draw_headings(area_take_top(&area, 1), listing, &layout);

    size_t shown = (size_t)MAX(area.height / rows, 1);
    size_t cursor = listing->cursor;

    *top = MIN(*top, listing->lines.count - MIN(listing->lines.count, shown));
    *top = CLAMP(*top, cursor + 1 - MIN(cursor + 1, shown), cursor - (cursor > 0 && shown > 1));
    for (size_t i = *top; i < MIN(listing->lines.count, *top + shown); i++) {
        /* The first row keeps its scope in sight. */
        struct listed_row scope = { .type = LINE_SCOPE, .row = lines[i].row };

        if (lines[i].type == LINE_SCOPE ||
            (i == *top && i != cursor && indent_of(listing, &lines[i]))) {
            char *name = listed_name(listing, &scope);

            area_text_tail(area_take_top(&area, 1), 1, 0, area.width - 2, ROLE_HEADING, name);
            free(name);
        } else {
            draw_line(area_take_top(&area, rows), listing, &layout, &lines[i]);
        }
    }
}
