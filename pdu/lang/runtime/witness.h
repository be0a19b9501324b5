/*
 * A program's expects prove nothing if a signal that it looks at is never known. A rule that does
 * not fire cannot tell that from a quiet line, so the DCU counts the unknown time beside it.
 */
#pragma once

#include "pdu/lang/vm/signals.h"

struct runtime;

/* All zeros has seen nothing. */
struct witness {
    signal_list signals; /* of which it can tell */
    ARRAY(struct watched_group) groups;
};

/* What one measurement counts: those of the signals from `first` on, a column each. */
struct watched_group {
    const struct plan *plan;
    size_t first;
};

void witness_free(struct witness *witness);
/* From the cursor on, if the program expects anything and the source can have unknown values. */
void witness_follow(struct runtime *runtime, struct signal *const *signals, size_t count);
/* The program has been given a value of the signal, or a count of it. */
void witness_see(struct runtime *runtime, struct signal *signal, bool known);
/* Once the source has been ended: whether the program looked at it, and it was never known. */
bool witness_was_blind(const struct runtime *runtime, const struct signal *signal);
