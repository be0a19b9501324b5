/*
 * The last states and gaps of a waveform, for looking back where the DCU's backlog cannot: it
 * holds the probes' past, but not what a latch or a sampling clock had made of an older one.
 */
#pragma once

#include "pdu/output/waveform/writer.h"

struct recent {
    size_t state_size;   /* in bytes */
    uint64_t most_bytes; /* beyond which the oldest are lost */
    struct buffer entries;
    bool has_unknowns;
    size_t first; /* the offset of the oldest that is wanted */
};

struct recent recent_of(size_t lines, uint64_t most_bytes);
void recent_add(struct recent *recent, const struct record *record);
/* Keeps only what is needed to tell the levels from `tick` on. */
void recent_forget(struct recent *recent, uint64_t tick);
/* When the oldest one begins; TICK_NEVER if there is none. */
uint64_t recent_start(const struct recent *recent);
/*
 * Writes a window that starts with the writer's waveform; what is gone of it is a gap. Line i of
 * the `count` that are written is the kept line `lines[i]`. With NULL, all are written as they are.
 */
bool recent_replay(const struct recent *recent, struct time_range window, const size_t *lines,
                   size_t count, struct writer *writer, struct error *err);
void recent_free(struct recent *recent);
