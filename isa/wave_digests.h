/*
 * Running sums of the hashes of a bus's transfers, noted every so often. They prove that a decoder
 * that was restarted somewhere has found just the transfers that one found which read everything.
 */
#pragma once

#include "base/memory.h"
#include "isa/record.h"

/* The transfers that ended before the tick. */
struct wave_mark {
    uint64_t tick, sum;
};

/* All zeros is an empty one. */
struct wave_digests {
    ARRAY(struct wave_mark) marks;
    struct wave_mark all;
    unsigned thinned;  /* how often every other mark has been dropped */
    uint64_t unmarked; /* ticks with an end, since the last mark */
};

struct wave_digest {
    struct time_range ends; /* it is of the transfers that ended then */
    uint64_t sum;
    uint64_t restart; /* the end of an earlier transfer, so that a decoder has time to lock; or 0 */
};

void wave_digests_free(struct wave_digests *digests);
size_t wave_digests_bytes(const struct wave_digests *digests);
/* In the order of their ends. Of its words, the first WAVE_WORDS_MAX count. */
void wave_digests_add(struct wave_digests *digests, const struct record *transfer,
                      uint64_t busy_from);
void wave_digests_thin(struct wave_digests *digests);
/* Once it has been thinned, the time may have to be a longer one. */
struct wave_digest wave_digests_around(const struct wave_digests *digests, struct time_range ends);
