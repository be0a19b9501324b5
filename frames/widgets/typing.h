/* One line of text that is being typed. */
#pragma once

#include "frames/grid/grid.h"

/* All zeros is an empty one. */
struct typing {
    struct buffer text;
    size_t cursor; /* in bytes */
    bool offered;  /* the old text is selected: the first character typed takes its place */
};

void typing_start(struct typing *typing, const char *text);
const char *typing_text(const struct typing *typing);
/* Takes a character, or an editing key. False for any other. */
bool typing_press(struct typing *typing, uint32_t key);

/* Where the name that ends at the cursor starts, in bytes. */
size_t typing_word_start(const struct typing *typing);
/* Puts `text` in place of the bytes from `start` to the cursor. */
void typing_replace(struct typing *typing, size_t start, const char *text);

/* Scrolls so that the cursor shows, and puts the grid's cursor there. */
void typing_draw(struct area row, const char *text, size_t cursor, enum role role);
