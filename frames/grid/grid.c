#include "frames/grid/grid.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "base/text.h"

#define ELLIPSIS 0x2026

struct grid grid_new(int width, int height)
{
    struct grid grid = {
        .width = MAX(width, 0), .height = MAX(height, 0), .cursor_x = -1, .cursor_y = -1
    };

    grid.cells = memory_new((size_t)grid.width * (size_t)grid.height, sizeof *grid.cells);
    area_fill(grid_area(&grid), ' ', ROLE_TEXT);
    return grid;
}

void grid_free(struct grid *grid)
{
    free(grid->cells);
    free(grid->spots.items);
    *grid = (struct grid){ 0 };
}

struct area grid_area(struct grid *grid)
{
    return (struct area){ .grid = grid, .width = grid->width, .height = grid->height };
}

/* By the rows of dots that it has. */
static char braille_ascii(uint32_t dots)
{
    unsigned rows = (dots & 0x09 ? 1U : 0) | (dots & 0x12 ? 2U : 0) | (dots & 0x24 ? 4U : 0) |
                    (dots & 0xc0 ? 8U : 0);

    return " '-\"-|:|_|||,|||"[rows];
}

char grid_ascii(uint32_t glyph)
{
    static const char twins[] =
        "▁_▂_▃.▄=▅=▆#▇#█#▏|▎|▍|▌=▋=▊#▉#░:▒+─-│|┤+┼+┬+┌+┐+└+┘+▲^◀<▶>●*○o·.…~µu×x"
        "←<→>↑^↓v≥>━=╳X⋅ ▔-╱/╲\\▓#▀=═=╷|╵|┴+├+┊:▼v▸>";

    if (glyph >> 8 == 0x28)
        return braille_ascii(glyph & 0xff);
    for (const char *at = twins; glyph >= 0x80 && *at; at++)
        if (text_next(&at) == glyph)
            return *at;
    return (char)(glyph > 0 && glyph < 0x80 ? glyph : '?');
}

char cell_ascii(const struct cell *cell)
{
    return (char)(cell->ascii ? cell->ascii : grid_ascii(cell->glyph));
}

void grid_print(const struct grid *grid, bool ascii, struct buffer *out)
{
    size_t end = out->size;

    for (int y = 0; y < grid->height; y++) {
        const struct cell *row = grid->cells + (ptrdiff_t)y * grid->width;
        int width = grid->width;

        while (width > 0 && row[width - 1].glyph == ' ')
            width--;
        for (int x = 0; x < width; x++)
            if (ascii || row[x].glyph)
                text_add(out, ascii ? (uint32_t)cell_ascii(&row[x]) : row[x].glyph);
        text_add(out, '\n');
        end = width > 0 ? out->size : end;
    }
    out->size = end;
}

/* The next glyph, made safe, and its width: 0 for a combining mark, which is left out. */
static int next_glyph(const char **text, uint32_t *glyph)
{
    *glyph = text_next(text);
    if (text_is_control(*glyph))
        *glyph = TEXT_REPLACEMENT;

    int width = *glyph < 0x300 ? 1 : wcwidth((wchar_t)*glyph);

    return width < 0 ? 1 : width;
}

int text_width(const char *text)
{
    uint32_t glyph = 0;
    int width = 0;

    while (*text)
        width += next_glyph(&text, &glyph);
    return width;
}

struct area area_part(struct area area, int x, int y, int width, int height)
{
    x = CLAMP(x, 0, area.width);
    y = CLAMP(y, 0, area.height);
    return (struct area){ area.grid, area.x + x, area.y + y, CLAMP(width, 0, area.width - x),
                          CLAMP(height, 0, area.height - y) };
}

struct area area_take_top(struct area *area, int rows)
{
    struct area top = area_part(*area, 0, 0, area->width, rows);

    *area = area_part(*area, 0, top.height, area->width, area->height);
    return top;
}

struct area area_take_bottom(struct area *area, int rows)
{
    struct area bottom = area_part(*area, 0, area->height - rows, area->width, rows);

    area->height -= bottom.height;
    return bottom;
}

struct area area_take_left(struct area *area, int columns)
{
    struct area left = area_part(*area, 0, 0, columns, area->height);

    *area = area_part(*area, left.width, 0, area->width, area->height);
    return left;
}

static struct cell *cell_at(struct area area, int x, int y)
{
    return &area.grid->cells[(ptrdiff_t)(area.y + y) * area.grid->width + area.x + x];
}

void area_put_twins(struct area area, int x, int y, struct cell twins)
{
    if (x < 0 || y < 0 || x >= area.width || y >= area.height)
        return;

    struct cell *cell = cell_at(area, x, y);

    /* Half of a wide glyph must not stay behind. */
    if (twins.glyph && cell->glyph == 0 && area.x + x > 0)
        cell[-1].glyph = cell[-1].glyph < 0x300 ? cell[-1].glyph : ' ';
    if (area.x + x + 1 < area.grid->width && cell[1].glyph == 0)
        cell[1].glyph = ' ';
    *cell = twins;
}

void area_put(struct area area, int x, int y, uint32_t glyph, enum role role)
{
    area_put_twins(area, x, y, (struct cell){ glyph, .role = role });
}

void area_fill(struct area area, uint32_t glyph, enum role role)
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            area_put(area, x, y, glyph, role);
}

void area_spot(struct area area, struct spot spot)
{
    spot.x = area.x;
    spot.y = area.y;
    spot.width = area.width;
    spot.height = area.height;
    ARRAY_PUSH(area.grid->spots, spot);
}

void area_spot_row(struct area row, size_t index, size_t selected, uint32_t focus)
{
    area_spot(row, (struct spot){ .kind = SPOT_ROW, .value = index - selected, .length = focus });
}

void area_paint(struct area area, enum role role)
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            cell_at(area, x, y)->role = role;
}

int area_text(struct area area, int x, int y, enum role role, const char *text)
{
    while (*text && x < area.width) {
        uint32_t glyph = 0;
        int width = next_glyph(&text, &glyph);

        if (x + width + (*text != '\0') > area.width) {
            area_put(area, x, y, ELLIPSIS, role);
            return x + 1;
        }
        for (int half = 0; x >= 0 && half < width; half++)
            area_put(area, x + half, y, half ? 0 : glyph, role);
        x += width;
    }
    return x;
}

int area_printf(struct area area, int x, int y, enum role role, const char *format, ...)
{
    char text[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    return area_text(area, x, y, role, text);
}

int area_text_before(struct area area, int end, int y, enum role role, const char *text)
{
    int start = MAX(end - text_width(text), 0);

    area.width = MIN(area.width, end);
    area_text(area, start, y, role, text);
    return start;
}

int area_text_tail(struct area area, int x, int y, int width, enum role role, const char *text)
{
    int excess = text_width(text) - width;
    const char *open = text + strspn(text, "!_abcdefghijklmnopqrstuvwxyz2");
    const char *close = open > text && *open == '(' ? strrchr(open, ')') : NULL;
    uint32_t glyph = 0;

    if (excess > 0 && close && width > open - text + 2 + text_width(close)) {
        struct area call = area_part(area, 0, 0, x + width - text_width(close), area.height);
        const char *last = open + 1 + (open[1] == '"'); /* the first argument, past its scopes */

        for (const char *at = last; !strchr("\" ,()", *at); at++)
            last = *at == '.' ? at + 1 : last;
        if (last[-1] == '.') {
            x = area_printf(call, x, y, role, "%.*s…", (int)(open + 1 - text), text);
            text = last;
        }
        return area_text(area, area_text(call, x, y, role, text), y, role, close);
    }
    if (excess > 0 && width > 0)
        area_put(area, x++, y, ELLIPSIS, role);
    for (excess += excess > 0; excess > 0 && *text;)
        excess -= next_glyph(&text, &glyph);
    return area_text(area, x, y, role, text);
}

int area_paragraph(struct area area, int y, enum role role, const char *text)
{
    while (*text && area.width > 1) {
        const char *end = text;
        const char *space = NULL;
        uint32_t glyph = 0;

        for (int width = 0; *end && *end != '\n';) {
            const char *next = end;

            space = *end == ' ' ? end : space;
            width += next_glyph(&next, &glyph);
            if (width > area.width) {
                end = space && space > text ? space : end;
                break;
            }
            end = next;
        }

        /* The last row takes all the rest, and so ends in an ellipsis if that is too much. */
        char *line =
            memory_slice(text, y == area.height - 1 ? strcspn(text, "\n") : (size_t)(end - text));

        area_text(area, 0, y++, role, line);
        free(line);
        text = end + (*end == ' ' || *end == '\n');
    }
    return y;
}
