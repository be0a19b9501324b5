/* What the modes of "serial:" share. The driver opens the port, and again whenever it has gone. */
#pragma once

#include "dcu/sources/serial/adapter.h"
#include "dcu/sources/serial/port.h"
#include "dcu/sources/serial/sump_device.h"
#include "dcu/sources/source.h"

enum { SUMP_PROBES_MAX = 32, SUMP_SAMPLES_MAX = 1 << 24 };

struct sump {
    struct ratio rate;
    uint64_t probes, samples; /* 0 until the device has been asked, unless they were given */
    enum { SUMP_ORDER_UNSTATED, SUMP_ORDER_NEWEST, SUMP_ORDER_OLDEST } order;
    struct sump_device device; /* as it was first met */
    uint32_t period;
    size_t groups; /* of 8 probes that are on */
    size_t stride; /* the bytes that are uploaded for each sample */
};

struct serial {
    const char *path;
    const struct source_options *options;
    struct chunk_writer *out;
    struct port port;
    uint64_t baud;
    struct adapter adapter; /* as it was at the start */
    bool stranger;          /* the latest try to come back found another device */
    struct {
        uint64_t poll_ns;
        int high, low; /* the modem lines that masters have set, as TIOCM_ bits */
    } lines;
    struct sump sump;
};

enum pour_end {
    POUR_STOPPED,
    POUR_GONE, /* the device may come back; the error is only the cause */
    POUR_FAILED,
};

struct serial_mode {
    const char *name;
    const char *keys; /* that it takes besides mode and baud, with spaces between */
    /* Makes sure of the device each time that the port has been opened. May be NULL. */
    bool (*greet)(struct serial *serial, struct error *err);
    /* Declares the probes and begins the chunk writer, once. */
    bool (*begin)(struct serial *serial, struct error *err);
    /* Ends any gap, and pours for as long as it can. */
    enum pour_end (*pour)(struct serial *serial, struct error *err);
};

extern const struct serial_mode lines_mode, raw_mode, sump_mode;

/* Declares D0, D1... and begins a sampled source. */
void serial_begin_samples(struct serial *serial, const char *format, uint64_t probes,
                          struct timebase timebase);
