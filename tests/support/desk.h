/* A console without a terminal: the real session and DCU, driven by scripted keys. */
#pragma once

#include "pdu/console/orders/orders.h"

/* Writes rig.vcd, a small system with wires and buses, and rig.sig, a library for it. */
void desk_write_rig(void);

/* `line` is pdu's arguments; the first is the source. Fails the test if it cannot be opened. */
struct desk *desk_open(const char *line);
void desk_close(struct desk *desk);

/* Presses one key, and carries out its orders. */
void desk_press(struct desk *desk, uint32_t key);
/* Presses each character; ↑ ↓ ← → are the arrows, and ⇱ ⇲ Home and End. */
void desk_type(struct desk *desk, const char *keys);
/* A press of the mouse on the first cell of `text`, which the 80x24 screen must show. */
void desk_point(struct desk *desk, uint32_t key, const char *text);
/* Measures until the source has ended, with the previews and the self-test that are wished for. */
void desk_settle(struct desk *desk);
/* The screen as text, borrowed until the next call. */
const char *desk_screen(struct desk *desk, int width, int height, bool ascii);
/* The same, once the waveform has been read for that size. */
const char *desk_look(struct desk *desk, int width, int height, bool ascii);
