/* Runs a decoder on samples in memory, with a unit of each kind that reads a bus. */
#pragma once

#include "isa/bus.h"

struct bus_rig {
    struct bus_config config;
    uint8_t probes[BUS_LINES_MAX]; /* of each line's least significant bit */
    const uint64_t *samples;       /* a bit a probe */
    size_t ticks;
    size_t gap_at; /* the data break off before this tick, unless it is 0 */
    bool clocked;  /* each sample is a cycle */
    uint64_t seed;
};

struct bus_findings {
    struct buffer transfers; /* a line each: "START: i2c, data 01 02, address 0x50, read 0" */
    struct buffer lengths;   /* of those, each with a space after it */
    struct buffer others;    /* the listing of all other records */
    uint64_t count, cuts;    /* of the transfers */
    uint64_t starts, dones;  /* the pulses of `busy` and `done` */
    uint64_t odd_words;      /* and of a gate: the strobe of `index`, and its lowest bit */
    uint64_t widths;         /* the count of a plain timer of the pulses of `busy` */
    uint64_t busy, load;     /* the ticks of the first, and those that `traffic` gives */
    uint64_t timed, total;   /* the count and the sum of the transfers' spectrum */
    uint64_t periods;        /* the count of their periods, by key */
    struct bus_timing timings[BUS_TIMINGS_MAX];
};

/*
 * Decodes the samples whole; then in random chunks with the cursor stopping anywhere, once as
 * samples and once as changes. Returns whether all three gave the same records.
 */
bool bus_rig_run(const struct bus_rig *rig, struct bus_findings *out);
void bus_findings_free(struct bus_findings *findings);
