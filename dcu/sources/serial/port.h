/*
 * An open serial port. libserialport sets up the ports that it knows, at any baud rate; plain
 * termios does for the rest, such as pseudo-terminals. Either way, all else goes by the descriptor.
 */
#pragma once

#include <linux/serial.h>
#include <sys/types.h>

#include "dcu/stream/chunk_writer.h"

struct port {
    int fd; /* -1 while closed */
    struct sp_port *known;
};

bool port_open(struct port *port, const char *path, uint64_t baud, struct error *err);
/* Closing it again is fine. */
void port_close(struct port *port);

/* The messages of these two are only the cause. Reading gives 0 at `until_ns`, or once stopped. */
ssize_t port_read(struct port *port, struct chunk_writer *out, uint8_t *bytes, size_t size,
                  uint64_t until_ns, struct error *err);
/* Returns `pause_ns` after the bytes have left. */
bool port_write(struct port *port, const uint8_t *bytes, size_t size, uint64_t pause_ns,
                struct error *err);

/* The driver's running counts of line changes and faults; false, and zeros, if it keeps none. */
bool port_count(const struct port *port, struct serial_icounter_struct *out);

/* Two of those counts: overruns, and bytes that were no proper frame. */
struct port_faults {
    unsigned dropped, damaged;
};

struct port_faults port_faults(const struct port *port);
