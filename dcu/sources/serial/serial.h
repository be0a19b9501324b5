/* What the modes of "serial:" share. The driver opens the port, and again whenever it has gone. */
#pragma once

#include "dcu/sources/serial/port.h"
#include "dcu/sources/source.h"

struct serial {
    const char *path;
    const struct source_options *options;
    struct outlet *out;
    struct port port;
    uint64_t baud;
    struct {
        uint64_t poll_ns;
        int high, low; /* the modem lines that masters have set, as TIOCM_ bits */
    } lines;
    struct {
        struct ratio rate;
        uint64_t probes, samples; /* 0 until the device has been asked, unless they were given */
        uint32_t divider;
        bool oldest_first;
    } sump;
};

struct serial_mode {
    const char *name;
    const char *keys; /* that it takes besides mode and baud, with spaces between */
    /* Makes sure of the device each time that the port has been opened. May be NULL. */
    bool (*greet)(struct serial *serial, struct error *err);
    /* Declares the probes and begins the outlet, once. */
    bool (*begin)(struct serial *serial, struct error *err);
    /* Ends any gap, and pours until stopped. False, with only the cause, if the device has gone. */
    bool (*pour)(struct serial *serial, struct error *err);
};

extern const struct serial_mode lines_mode, raw_mode, sump_mode;

/* Declares D0, D1... and begins a sampled source. */
void serial_begin_samples(struct serial *serial, const char *format, uint64_t probes,
                          struct timebase timebase);
