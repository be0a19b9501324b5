/* A program on a pseudo-terminal of its own. Much lighter than a window, but there is no screen. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"

struct seat {
    pid_t process;
    int terminal;        /* -1 once it is hung up */
    struct buffer drawn; /* the latest of what it has written */
};

/* Runs a line of sh. Begin it with exec to signal the program. */
struct seat seat_take(const char *line);
/* Reads what has been drawn, and never waits. False once the program has let the terminal go. */
bool seat_read(struct seat *seat);
bool seat_has_shown(struct seat *seat, const char *text);
void seat_type(const struct seat *seat, const char *keys);
void seat_hang_up(struct seat *seat);
/* Waits for the program, and returns its status, or 128 + a fatal signal. */
int seat_leave(struct seat *seat);
