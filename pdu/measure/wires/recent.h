/*
 * The last states and gaps of a waveform, for looking back where the DCU's backlog cannot: it
 * holds the probes' past, but not what a latch or a sampling clock had made of an older one.
 */
#pragma once

#include "pdu/output/waveform/writer.h"

/* Set the first two, and leave the rest zero. */
struct recent {
    size_t state_size;   /* in bytes */
    uint64_t most_bytes; /* beyond which the oldest are lost */
    struct buffer entries;
    bool has_unknowns;
    size_t first; /* the offset of the oldest that is wanted */
};

void recent_add(struct recent *recent, const struct record *record);
/* Keeps only what is needed to tell the levels from `tick` on. */
void recent_forget(struct recent *recent, uint64_t tick);
/* The offset of the one that is in force at `tick`, or else of the oldest. */
size_t recent_find(const struct recent *recent, uint64_t tick);
/* Reads the one at `*offset`, and moves past it. The record borrows until the next change. */
bool recent_next(const struct recent *recent, size_t *offset, struct record *out);
/* Writes all from `start` on. `*lost` gets how many ticks of that are gone, and so a gap. */
bool recent_replay(struct recent *recent, uint64_t start, struct writer *writer, uint64_t *lost,
                   struct error *err);
void recent_free(struct recent *recent);
