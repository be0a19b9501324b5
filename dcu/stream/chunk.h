/*
 * A stretch of a source as the source gave it, before any probe is picked out: packed samples, or
 * a list of changes. Either way a probe's id is a bit position. In samples it is the bit of the
 * sample; in a change list the probes lie in 64-bit lanes, and probe p is bit p % 64 of lane p
 * / 64.
 *
 * A lane may have a later one as its twin, whose bits are set while its own are unknown.
 *
 * A sensor has a lane to itself, whose value is the bits of a double: the last reading, or NAN.
 *
 * Chunks follow each other without holes. A change may stand at a chunk's very end, and a chunk
 * may have no length: such changes show in the first row of the next chunk that has one. So a
 * source can hand on what it has at any moment, even halfway through one tick's changes.
 */
#pragma once

#include "base/base.h"

#define CHUNK_LANES_MAX (1U << 24)

struct change {
    uint64_t tick;
    uint64_t value; /* of the whole lane, from this tick on */
    uint32_t lane;
    /*
     * Of a sensor's reading, among those of an interval. Of a twin: how far back its lane is. Of a
     * simulated pulse's rise: the number of its job.
     */
    uint32_t weight;
};

/* Of one probe: its samples that are high, and those that differ from the one before. */
struct probe_tally {
    uint32_t ones, edges;
};

/* A few neighbouring lanes of every sample, copied out for a reader that transposes only those. */
struct excerpt {
    const uint8_t *samples; /* or NULL */
    uint32_t first_lane, lanes;
};

struct chunk {
    uint64_t start, end;    /* ticks covered, end excluded */
    const char *gap;        /* why nothing is known of this time; else NULL */
    const char *note;       /* for the user; else NULL */
    bool cut;               /* the note says why the source ends here, before its proper end */
    bool lost;              /* the gap is only this reader's, who has fallen out of the backlog */
    bool closing;           /* a change list's last tick, which has edges but no length */
    bool twins;             /* the source has those, and so no sensors */
    bool steady;            /* it has one sample, which stands for every tick */
    const uint8_t *samples; /* one a tick, then KERNEL_OVERREAD bytes; NULL in a change list */
    size_t sample_size;
    const struct probe_tally *tallies; /* of each probe, in the samples after the first; or NULL */
    struct excerpt excerpt;
    const struct change *changes; /* in order of time; of several at one tick, the last stands */
    size_t change_count;
    uint32_t lanes;    /* that the source has so far */
    uint32_t entries;  /* in its catalogue so far */
    uint32_t progress; /* millionths of a file */
};

static inline const uint8_t *chunk_sample(const struct chunk *chunk, uint64_t tick)
{
    return chunk->samples + (chunk->steady ? 0 : (tick - chunk->start) * chunk->sample_size);
}

/* What became of one step of some work. */
enum outcome {
    OUTCOME_DONE,
    OUTCOME_BUSY,    /* it got further: call again */
    OUTCOME_STARVED, /* it waits for the source */
    OUTCOME_FAULT,
};
