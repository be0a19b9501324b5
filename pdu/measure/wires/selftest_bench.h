/*
 * One check of the self-test: displays on the test module's pattern, and what they must find. To
 * add one, define its bench, in a file of its own if it is long, and list it in selftest.c.
 *
 * To blame one part and no other, each unit is tested on bare probes, which pass no gate, and the
 * panel fails only if two different kinds of unit both find its outputs wrong.
 */
#pragma once

#include "isa/selftest.h"
#include "pdu/client/feed.h"

enum { BENCH_TICKS = 20011, BENCH_DISPLAYS = 2 };

struct score {
    uint64_t compared, wrong;
    uint64_t disagreements[2]; /* about the panel: of the counters, and of the word map */
};

struct bench {
    enum part part;
    const char *displays[BENCH_DISPLAYS]; /* their units are numbered from 0 */
    void (*check)(struct score *score, const struct record *record);
    uint64_t records; /* that must come */
};

static inline bool pattern_level(uint64_t tick, unsigned probe)
{
    return pattern_sample(tick) >> probe & 1;
}

static inline bool pattern_rises(uint64_t tick, unsigned probe)
{
    return tick > 0 && pattern_level(tick, probe) && !pattern_level(tick - 1, probe);
}

static inline void score_compare(struct score *score, uint64_t got, uint64_t expected)
{
    score->compared++;
    score->wrong += got != expected;
}

/* selftest_numbers.c */
extern const struct bench numbers_bench;
/* selftest_panel.c */
extern const struct bench gates_bench, words_bench;

/* Tests each bus's decoder on a source of its own, and adds to `*total`. */
bool selftest_buses(struct master *master, uint8_t channel, enum part broken, struct score *total,
                    struct error *err);
/* selftest_durations.c */
extern const struct bench dwells_bench, keys_bench;
