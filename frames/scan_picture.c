#include "frames/scan_picture.h"

#include <string.h>

#include "frames/grid/grid.h"

enum { MARGIN = 2, ROWS_OF_KIND_MAX = 32, ROWS_OF_SUMMARY_MAX = 4 };

/* The names, as many as fit. A parallel bus goes by its word. */
static char *names_of(const struct scan_finding *finding, int room)
{
    const word_list *signals = &finding->signals;
    struct buffer text = { 0 };

    if (strcmp(finding->kind, "bus") == 0 && signals->count > 1)
        return memory_text(finding->expression);
    buffer_add_text(&text, signals->items[0]);
    for (size_t i = 1; i < signals->count; i++) {
        struct label rest = label_printf(" +%zu", signals->count - i);
        int needed = 1 + text_width(signals->items[i]) +
                     (i + 1 < signals->count ? text_width(rest.text) : 0);

        if (text_width(buffer_text(&text)) + needed > room) {
            buffer_add_text(&text, rest.text);
            break;
        }
        buffer_printf(&text, " %s", signals->items[i]);
    }
    return buffer_text(&text);
}

static bool is_shown(const finding_list *findings, size_t index)
{
    size_t before = 0;

    for (size_t i = 0; i < index && before < ROWS_OF_KIND_MAX; i++)
        before += strcmp(findings->items[i].kind, findings->items[index].kind) == 0;
    return before < ROWS_OF_KIND_MAX;
}

static void draw_title(struct area row, const char *source, const struct stretch *stretch)
{
    const struct timebase *base = &stretch->base;
    struct label length =
        timebase_label(base, timebase_length(base, stretch->time.end - stretch->time.start), 7);
    int x = area_text(row, 0, 0, ROLE_HEADING, "Scan  ");
    int end = area_text_before(row, row.width, 0, ROLE_TEXT,
                               timebase_moment(base, stretch->time.start).text);

    end = area_text_before(row, end, 0, ROLE_TEXT, label_printf("  %s from ", length.text).text);
    area_text_tail(row, x, 0, end - x, ROLE_TEXT, source);
}

void scan_picture_print(const char *source, const struct stretch *stretch,
                        const finding_list *findings, int width, bool ascii, struct buffer *out)
{
    ARRAY(const struct scan_finding *) shown = { 0 };
    word_list names = { 0 };
    int column = text_width("signals");

    for (size_t i = 0; i < findings->count; i++) {
        if (is_shown(findings, i)) {
            ARRAY_PUSH(shown, &findings->items[i]);
            ARRAY_PUSH(names, names_of(&findings->items[i], width / 3));
            column = CLAMP(text_width(names.items[names.count - 1]), column, 2 * width / 5);
        }
    }

    struct grid grid = grid_new(width, 4 + ROWS_OF_SUMMARY_MAX * (int)shown.count);
    struct area area = grid_area(&grid);

    draw_title(area_take_top(&area, 1), source, stretch);
    area_take_left(&area, MARGIN);

    struct area left = area_take_left(&area, column + MARGIN);
    int y = 1;

    area_text(left, 0, 0, ROLE_DIM, "signals");
    area_text(area, 0, 0, ROLE_DIM, "are");
    for (size_t i = 0; i < shown.count; i++) {
        area_text_tail(left, 0, y, column, ROLE_TEXT, names.items[i]);
        y = area_paragraph(area, y, ROLE_VALUE, shown.items[i]->summary);
    }
    if (shown.count < findings->count)
        area_printf(area, 0, y, ROLE_DIM, "and %s more; --format csv lists all",
                    units_grouped(findings->count - shown.count).text);
    grid_print(&grid, ascii, out);
    grid_free(&grid);
    words_free(&names);
    free(shown.items);
}
