/*
 * The kinds of source. A driver is a plain loop in a thread of its own: it declares its probes,
 * and pours samples or changes into a chunk writer until the source ends or the chunk writer is
 * stopped. So parsers need no resumable state, and reading overlaps with counting.
 */
#pragma once

#include "dcu/stream/chunk_writer.h"
#include "isa/hints.h"

/* All zeros is the default. */
struct source_options {
    uint64_t raw;      /* probes in a raw sample */
    struct ratio rate; /* in hertz, for input that states none */
    uint64_t backlog, grain;
    struct hints hints;
};

struct source_driver {
    const char *scheme;    /* the "sim" of "sim:dualcpu" */
    enum source_kind kind; /* SOURCE_FILE stands for pipes too; the address tells which */
    bool (*run)(const char *address, const struct source_options *options, struct chunk_writer *out,
                struct error *err);
};

extern const struct source_driver capture_driver, sim_driver, test_driver, gpio_driver,
    serial_driver, sigrok_driver, host_driver, soft_driver, join_driver;
/* Of those that have a scheme. Each has its help in isa/schemes.c. */
extern const size_t source_driver_count;

/* A name without a known scheme is a capture's path. `*address` points into `name`. */
const struct source_driver *source_find_driver(const char *name, const char **address);

/* A tick for each sample at `rate`, or else at the options' rate, or else cycles, with a note. */
struct timebase source_sampled_timebase(const char *name, struct ratio rate,
                                        const struct source_options *options,
                                        struct chunk_writer *out);
