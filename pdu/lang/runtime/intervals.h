/* Has the origin count a program's signals in every interval, and keeps the last as `now` moves. */
#pragma once

#include "pdu/lang/runtime/state.h"

/* From `now` on, with the signals that the program counts. The cursor must not be past it. */
bool intervals_start(struct runtime *runtime, struct error *err);
/* Without wires: goes on with the same signals, in intervals of that length, or 0 for one. */
bool intervals_restart(struct intervals *intervals, struct ratio interval, struct error *err);
/* Whether most columns are of programs that have gone. This takes NULL too. */
bool intervals_want_renewal(const struct intervals *intervals);
/* Where an interval has just ended: counts on without those, if the cursor is there too. */
bool intervals_renew(struct runtime *runtime, struct error *err);
/* For last_results.h: a diskette may have its intervals only from such results. */
void intervals_hear_of(struct intervals *intervals, struct time_range interval);
/* Ends the one that is under way. */
void intervals_stop(struct intervals *intervals);
void intervals_free(struct intervals *intervals);

/* Whether the next one's records have come. These two take NULL too. */
bool intervals_next_is_in(const struct intervals *intervals);
/* When the next one ends. Without wires, that is known only once it is in. */
uint64_t intervals_next_end(const struct intervals *intervals);
/* Makes the next one the last; or with `pass`, or if nothing is known of it, passes over it. */
void intervals_close(struct intervals *intervals, bool pass);
/* Without wires: forgets the last one, once another should have ended by now. */
void intervals_expire(struct intervals *intervals);
