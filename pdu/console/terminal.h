/* The terminal, through ncurses: cells out, and keys in. There is one, so it is static. */
#pragma once

#include "base/error.h"
#include "frames/grid/grid.h"

/* Takes /dev/tty over. It is given back by terminal_close(), at exit, and on a fatal signal. */
bool terminal_open(struct error *err);
void terminal_close(void);

/* Lets another program have it, until the next picture. */
void terminal_lend(void);

int terminal_descriptor(void);
/* The next key of frames/grid/keys.h, TERMINAL_REDRAW, or 0 if none is waiting. */
uint32_t terminal_key(void);
#define TERMINAL_REDRAW UINT32_MAX
/* Where that was, if it was a press of the mouse. */
bool terminal_pointer(int *x, int *y);

/* NULL is the default. */
void terminal_set_theme(const char *name);
/* An empty grid of the terminal's size. */
struct grid terminal_grid(void);
void terminal_show(const struct grid *grid);
/* How long to leave between pictures that no key has asked for: longer on a slow line. */
uint64_t terminal_pause_ns(void);
/* Whether it can show only ASCII. */
bool terminal_is_plain(void);
