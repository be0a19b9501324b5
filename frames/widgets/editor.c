#include "frames/widgets/editor.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "frames/grid/keys.h"

enum { MARGIN = 6, TEXT_MAX = 1 << 20 };

void editor_set(struct editor *editor, const char *text)
{
    typing_start(&editor->typing, text);
    editor->typing.offered = false;
    editor->typing.cursor = editor->top = 0;
}

static size_t line_start(const struct editor *editor)
{
    size_t at = editor->typing.cursor;

    while (at > 0 && typing_text(&editor->typing)[at - 1] != '\n')
        at--;
    return at;
}

static size_t line_end(const struct editor *editor)
{
    return editor->typing.cursor +
           strcspn(typing_text(&editor->typing) + editor->typing.cursor, "\n");
}

size_t editor_line(const struct editor *editor)
{
    size_t line = 1;

    for (size_t i = 0; i < editor->typing.cursor; i++)
        line += typing_text(&editor->typing)[i] == '\n';
    return line;
}

void editor_go_to(struct editor *editor, size_t line, size_t at)
{
    const char *text = typing_text(&editor->typing);
    const char *start = text;

    for (; line > 1 && strchr(start, '\n'); line--)
        start = strchr(start, '\n') + 1;
    at = MIN(at, strcspn(start, "\n"));
    while (at > 0 && (start[at] & 0xc0) == 0x80)
        at--;
    editor->typing.cursor = (size_t)(start - text) + at;
}

static void cut_to_end(struct editor *editor)
{
    size_t start = editor->typing.cursor;
    size_t end = line_end(editor);

    editor->typing.cursor = end + (end == start && end < editor->typing.text.size);
    typing_replace(&editor->typing, start, "");
}

void editor_press(struct editor *editor, uint32_t key, size_t page)
{
    struct typing *typing = &editor->typing;
    size_t line = editor_line(editor);
    size_t column = typing->cursor - line_start(editor);
    size_t lines = key == PRESS_UP || key == PRESS_DOWN ? 1 : page;

    if (key == PRESS_UP || key == PRESS_PAGE_UP)
        editor_go_to(editor, line - MIN(line, lines), column);
    else if (key == PRESS_DOWN || key == PRESS_PAGE_DOWN)
        editor_go_to(editor, line + lines, column);
    else if (key == PRESS_HOME || key == PRESS_CONTROL('a'))
        typing->cursor = line_start(editor);
    else if (key == PRESS_END || key == PRESS_CONTROL('e'))
        typing->cursor = line_end(editor);
    else if (key == PRESS_CONTROL('u'))
        typing_replace(typing, line_start(editor), "");
    else if (key == PRESS_CONTROL('k'))
        cut_to_end(editor);
    else if (typing->text.size >= TEXT_MAX && key < PRESS_UP && key != PRESS_BACKSPACE)
        return;
    else if (key == PRESS_ENTER || key == PRESS_TAB)
        typing_replace(typing, typing->cursor, key == PRESS_ENTER ? "\n" : "  ");
    else
        typing_press(typing, key);
}

/* Draws one line, `shift` columns to the left. Returns the column of `cursor`, if that is in it. */
static int draw_line(struct area row, const char *at, const char *cursor, int shift)
{
    enum role role = ROLE_TEXT;
    struct buffer one = { 0 };
    bool escaped = false;
    int cursor_x = 0;

    for (int x = 0; at <= cursor || x - shift < row.width;) {
        cursor_x = at <= cursor ? x : cursor_x;
        if (!*at || *at == '\n')
            break;

        uint32_t character = text_next(&at);
        bool quote = character == '"' && !escaped && role != ROLE_DIM;

        one.size = 0;
        text_add(&one, character == '\t' ? ' ' : character);
        role = character == '#' && role == ROLE_TEXT ? ROLE_DIM : role;
        if (x >= shift)
            area_text(row, x - shift, 0, quote ? ROLE_VALUE : role, buffer_text(&one));
        x += text_width(buffer_text(&one));
        role = !quote ? role : role == ROLE_TEXT ? ROLE_VALUE : ROLE_TEXT;
        escaped = character == '\\' && !escaped;
    }
    buffer_free(&one);
    return cursor_x;
}

void editor_draw(struct area area, struct editor *editor, struct editor_marks marks)
{
    const char *at = typing_text(&editor->typing);
    const char *cursor = at + editor->typing.cursor;
    size_t current = editor_line(editor);
    size_t rows = (size_t)MAX(area.height, 1);

    editor->top = CLAMP(editor->top, current - MIN(current, rows), current - 1);
    for (size_t line = 1; at && line <= editor->top + rows; line++) {
        struct area row =
            line > editor->top ? area_take_top(&area, 1) : area_part(area, 0, 0, 0, 0);
        struct area margin = area_take_left(&row, MARGIN);
        bool typed_in = line == current && marks.typing;
        int x = typed_in ? draw_line(area_part(row, 0, 0, 0, 0), at, cursor, 0) : 0;
        int shift = MAX(x - row.width + 2, 0);

        area_printf(margin, 0, 0,
                    line == marks.faulty ? ROLE_BADGE_BAD
                    : line == current    ? ROLE_SELECTED
                                         : ROLE_DIM,
                    "%4zu", line);
        area_text(margin, 4, 0, line == marks.faulty ? ROLE_ERROR : ROLE_GOOD,
                  line == marks.faulty   ? "!"
                  : line == marks.active ? ">"
                                         : "");
        draw_line(row, at, at, shift);
        if (typed_in && row.height > 0) {
            row.grid->cursor_x = row.x + x - shift;
            row.grid->cursor_y = row.y;
        }
        at = strchr(at, '\n');
        at += at != NULL;
    }
}
