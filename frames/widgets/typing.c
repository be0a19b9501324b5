#include "frames/widgets/typing.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "frames/grid/keys.h"

static void splice(struct typing *typing, size_t from, size_t to, const char *text)
{
    struct buffer spliced = { 0 };

    buffer_add(&spliced, typing_text(typing), from);
    buffer_add_text(&spliced, text);
    typing->cursor = spliced.size;
    buffer_add_text(&spliced, typing_text(typing) + to);
    buffer_text(&spliced);
    buffer_free(&typing->text);
    typing->text = spliced;
    typing->offered = false;
}

void typing_start(struct typing *typing, const char *text)
{
    splice(typing, 0, typing->text.size, text);
    typing->offered = *text != '\0';
}

const char *typing_text(const struct typing *typing)
{
    return typing->text.bytes ? (const char *)typing->text.bytes : "";
}

/* The start of the next character to the left (-1) or right (1). */
static size_t beside(const struct typing *typing, int direction)
{
    size_t at = typing->cursor;

    while (direction < 0 ? at > 0 : at < typing->text.size) {
        at = direction < 0 ? at - 1 : at + 1;
        if ((typing_text(typing)[at] & 0xc0) != 0x80)
            break;
    }
    return at;
}

size_t typing_word_start(const struct typing *typing)
{
    size_t at = typing->cursor;

    while (at > 0 && !strchr(" \n!&|^(){},<>='\"", typing_text(typing)[at - 1]))
        at--;
    return at;
}

void typing_replace(struct typing *typing, size_t start, const char *text)
{
    splice(typing, start, typing->cursor, text);
}

static bool move(struct typing *typing, uint32_t key)
{
    if (key == PRESS_LEFT || key == PRESS_RIGHT)
        typing->cursor = beside(typing, key == PRESS_LEFT ? -1 : 1);
    else if (key == PRESS_HOME || key == PRESS_CONTROL('a'))
        typing->cursor = 0;
    else if (key == PRESS_END || key == PRESS_CONTROL('e'))
        typing->cursor = typing->text.size;
    else
        return false;
    typing->offered = false;
    return true;
}

bool typing_press(struct typing *typing, uint32_t key)
{
    struct buffer character = { 0 };

    if (key == PRESS_BACKSPACE) {
        typing_replace(typing, beside(typing, -1), "");
    } else if (key == PRESS_DELETE) {
        splice(typing, typing->offered ? 0 : typing->cursor, beside(typing, 1), "");
    } else if (key == PRESS_CONTROL('u')) {
        typing_replace(typing, 0, "");
    } else if (key == PRESS_CONTROL('k')) {
        splice(typing, typing->cursor, typing->text.size, "");
    } else if (key == PRESS_CONTROL('w')) {
        typing_replace(typing, MIN(typing_word_start(typing), beside(typing, -1)), "");
    } else if (key < PRESS_UP && !text_is_control(key)) {
        text_add(&character, key);
        typing_replace(typing, typing->offered ? 0 : typing->cursor, buffer_text(&character));
        buffer_free(&character);
    } else {
        return move(typing, key);
    }
    return true;
}

void typing_draw(struct area row, const char *text, size_t cursor, enum role role)
{
    char *before = memory_slice(text, cursor);
    int x = area_text_tail(row, 0, 0, MAX(row.width - (text[cursor] ? 6 : 1), 1), role, before);

    area_text(row, x, 0, role, text + cursor);
    if (row.height > 0 && x < row.width) {
        row.grid->cursor_x = row.x + x;
        row.grid->cursor_y = row.y;
    }
    free(before);
}
