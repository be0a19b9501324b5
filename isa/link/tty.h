/* Serial lines through plain termios: eight bits, no parity, and nothing done to the bytes. */
#pragma once

#include "base/error.h"

enum {
    TTY_BAUD_DEFAULT = 115200,
    /* Where one byte in a thousand is damaged, six frames in seven of this size get through. */
    TTY_PAYLOAD_MAX = 128,
};

/* Opens the port, non-blocking, and locks it against others who ask. -1 on failure. */
int tty_claim(const char *path, struct error *err);
bool tty_configure(int fd, const char *path, uint64_t baud, struct error *err);

/* Whether a link's name, PATH or PATH,baud=N, means a serial port and not a socket. */
bool tty_is_named(const char *name);
/* Claims and configures the port of that name. -1 on failure. */
int tty_open(const char *name, uint64_t *baud, struct error *err);
