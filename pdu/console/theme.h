/* How each role looks, in each theme, with 256 colours, with 8, and with none. */
#pragma once

#include "frames/grid/grid.h"

enum { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_REVERSE = 4, STYLE_UNDERLINE = 8 };

struct look {
    short foreground, background; /* -1 is the terminal's own */
    unsigned style;
};

/* `theme` is one of SCREEN_THEMES, or NULL; `colours` is how many the terminal has. */
struct look theme_look(const char *theme, enum role role, int colours);

/* The theme that was last chosen, for the caller to free; or NULL. */
char *theme_recall(void);
void theme_remember(const char *theme);
