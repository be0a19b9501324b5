/* One digital channel of a Saleae Logic 2 capture (.sal), read as the samples of its edges. */
#pragma once

#include "dcu/sources/io/input.h"

enum { SAL_EDGES = 256 };

/* Nine years at 500 MHz. */
#define SAL_SAMPLES_MAX (UINT64_C(1) << 57)

struct sal_channel {
    /* The edges at hand, each a change to the other level; then TICK_NEVER. */
    const uint64_t *edge;
    bool ended; /* there are no more after those */
    bool first_level;
    uint64_t first, reached; /* the samples that it has, so far */

    /* From its header. */
    uint32_t version;
    double rate;
    uint64_t start_ms; /* of sample 0, since 1970 */
    double start_fraction;
    uint64_t begin, end; /* the samples that are left where the capture was trimmed */
    uint64_t chunks;     /* that are still to come */
    double rough_length; /* if all were as long as the first */

    struct input *input;
    size_t chunk_bytes_max; /* of version 1, whose chunks must be held whole */
    struct buffer bytes;
    size_t taken;        /* of those */
    uint64_t bytes_read; /* in all */
    uint64_t run_bytes;  /* that the present chunk still has */
    uint64_t chunk_end;
    bool level; /* at `reached` */
    uint64_t edges[SAL_EDGES + 1];
};

/* An edge at sample `from` + N, before `until`, flips `bit` of bytes[N * stride]. */
struct sal_marks {
    uint8_t *bytes;
    size_t stride;
    uint8_t bit;
    uint64_t from, until;
};

/* Reads the header. Zero it, and set `input` and `chunk_bytes_max`; free `bytes` in any case. */
bool sal_channel_open(struct sal_channel *channel, struct error *err);
/* Once the edges at hand are used up: brings more, unless it has ended. */
bool sal_channel_refill(struct sal_channel *channel, struct error *err);
/* A short cut for fast clocks, just before that: marks some of the next edges, and passes them. */
void sal_channel_mark_short_runs(struct sal_channel *channel, struct sal_marks marks);
