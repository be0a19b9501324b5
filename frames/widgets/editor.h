/* Many lines of text, with a cursor: a small editor in the manner of nano. */
#pragma once

#include "frames/widgets/typing.h"

/* All zeros is an empty one. */
struct editor {
    struct typing typing; /* the whole text */
    size_t top;           /* the first line that is shown, from 0 */
};

void editor_set(struct editor *editor, const char *text);
/* From 1. */
size_t editor_line(const struct editor *editor);
/* To that byte of that line, or as near as there is. */
void editor_go_to(struct editor *editor, size_t line, size_t at);
/* Takes a character, or an editing key. `page` is how many lines one has. */
void editor_press(struct editor *editor, uint32_t key, size_t page);

struct editor_marks {
    bool typing;   /* the cursor shows; otherwise its line's number does */
    size_t active; /* lines that are marked; or 0 */
    size_t faulty;
};

/* With line numbers, and with comments and strings set off. It scrolls to the cursor. */
void editor_draw(struct area area, struct editor *editor, struct editor_marks marks);
