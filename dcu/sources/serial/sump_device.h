/* What a SUMP analyzer says of itself, and how its firmware departs from the protocol. */
#pragma once

#include "base/buffer.h"
#include "base/units.h"

/* Periods count ticks of this clock: one more than the protocol's divider. */
enum { SUMP_CLOCK_HZ = 100000000 };

struct sump_device;

struct sump_firmware {
    const char *name; /* a pattern */
    uint32_t period_max;
    /* Whether it samples at exactly that period when it is told to. NULL: at any. */
    bool (*keeps)(const struct sump_device *device, uint32_t period);
    uint64_t pause_ns;         /* that it needs after a command */
    uint64_t memory, top_rate; /* in place of what it states; else 0 */
    bool whole_samples;        /* its memory holds all probes, also those that are switched off */
    bool fills_memory;         /* before it uploads, however few samples are wanted */
    bool either_order;         /* builds that nothing tells apart upload in opposite orders */
    bool swaps_pairs; /* some builds do; so it takes two samples for each one that is kept */
    bool unknown;
};

struct sump_device {
    struct label name;
    uint64_t probes, memory, top_rate; /* 0 where it does not say; memory is in bytes */
    const struct sump_firmware *firmware;
};

/* From its answer to the metadata command, which may be empty. */
struct sump_device sump_device_read(struct scanner metadata);
bool sump_device_equals(const struct sump_device *a, const struct sump_device *b);
/* The period of the highest rate, up to `rate`, that the device keeps exactly. */
bool sump_device_period(const struct sump_device *device, struct ratio rate, uint32_t *out,
                        struct error *err);
