/*
 * The memory of a repeat detector: a counter for each value that a word has had, made when the
 * value is first seen. Like all of the panel it looks ahead, so what it has counted since the last
 * commit can be undone.
 */
#pragma once

#include "base/base.h"

struct repeats;

/* A counter fires at its `modulo`-th count, if that is `within` ticks of its first, and restarts.
 */
struct repeats *repeats_new(uint64_t modulo, uint64_t within);
void repeats_free(struct repeats *repeats);

/* Goes back to the last commit, or if `afresh`, to nothing. A block that starts at `now` follows.
 */
void repeats_begin(struct repeats *repeats, bool afresh, uint64_t now);
/* True if the value's counter fires. */
bool repeats_count(struct repeats *repeats, uint64_t value, uint64_t now);
void repeats_commit(struct repeats *repeats);
/* More values are being counted than it may hold, so it has stopped. */
bool repeats_is_full(const struct repeats *repeats);
