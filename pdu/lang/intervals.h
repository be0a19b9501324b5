/* Has the DCU count a program's signals in every interval, and fills the ledger as `now` moves. */
#pragma once

#include "pdu/lang/state.h"

/* From `now` on, with the signals that the program counts. The cursor must not be past it. */
bool intervals_start(struct runtime *runtime, struct error *err);
/* Counts the newcomers that its patterns match. */
void intervals_grow(struct runtime *runtime);
void intervals_free(struct intervals *intervals);

/* A record of UNIT_INTERVALS. Returns the plan that it belongs to. */
const struct plan *intervals_take(struct intervals *intervals, const struct record *record);
/* When the next one ends, and whether its record has come. */
uint64_t intervals_next_end(const struct intervals *intervals, bool *known);
/* Puts the next one in the ledger. */
void intervals_close(struct intervals *intervals, struct ledger *ledger);
