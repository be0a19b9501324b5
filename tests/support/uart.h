/*
 * What a pseudo-terminal lacks: modem lines, a driver's counts, a place in sysfs, and USB packets.
 * A preloaded library takes the first three from the scratch folder. For the last, each write to a
 * port arrives behind a byte that tells its size.
 */
#pragma once

#include <linux/serial.h>

#include "base/base.h"

enum { UART_PACKET_MAX = 64 };

struct uart {
    int lines; /* TIOCM_ bits */
    struct serial_icounter_struct counts;
};

/* In place of shell_set_up(). */
int uart_set_up(void **state);
void uart_set(const struct uart *uart);
/* Puts every port on a USB device. `serial` is its number, or "". */
void uart_attach(const char *driver, const char *socket, const char *serial);
