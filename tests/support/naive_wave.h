/*
 * The naive model's picture of a source: every probe at every tick, in an array. The model is
 * written from the manual's definitions, and shares nothing with the engine.
 */
#pragma once

#include "base/ratio.h"
#include "base/units.h"
#include "tests/support/chance.h"

/* D0 to D7 are wires, and D[39:8] is a bus. */
enum { WAVE_WIRES = 8, WAVE_PROBES = 40 };

struct moment {
    uint64_t probes;
    uint64_t unknown; /* those of them that are x or z; they are low in `probes` */
    bool gap;
    bool fresh; /* the first of the source, or after a gap: it has no edges */
};

/* The last known one, by which edges go. */
enum level { NO_LEVEL, LOW, HIGH };

struct wave {
    size_t start;      /* the moment of --start */
    struct moment *at; /* the caller frees it */
    size_t length;     /* in ticks */
    size_t moments;    /* one more than that where a change can stand at the very end */
    uint64_t first;    /* the source's tick of at[0] */
    uint64_t tick_fs;  /* 0 where time counts in the cycles of a clock */
};

/* Its tick is 1 ns. Only a list of changes gets gaps, and a moment at its very end. */
struct wave wave_random(struct chance *chance, bool changes);
/* Makes some probes unknown for stretches of it, which only a VCD can hold. */
void wave_add_unknowns(struct wave *wave, struct chance *chance);
/* Returns the number of probes in a sample, which has some to spare. */
uint64_t wave_write_raw(const struct wave *wave, struct chance *chance, const char *path);
void wave_write_vcd(const struct wave *wave, struct chance *chance, const char *path);

/* What --clock, --resample, and --start with --for leave of it. */
struct wave wave_clocked(const struct wave *wave, const enum level *clock);
struct wave wave_resampled(const struct wave *wave, uint64_t tick_fs);
struct wave wave_cut(const struct wave *wave, size_t start, size_t end);

/* A TIME of that many quarters of a tick. */
struct label wave_time(const struct wave *wave, uint64_t quarters);

static inline bool wave_rises(const struct wave *wave, const enum level *levels, size_t at)
{
    return !wave->at[at].gap && !wave->at[at].fresh && levels[at] == HIGH && levels[at - 1] == LOW;
}
