/*
 * One row of a waveform: changes or transfers go in, and columns come out, in a time that depends
 * on the columns and not on the changes. Both programs reduce with this.
 */
#pragma once

#include "isa/record.h"
#include "isa/wave.h"

struct wave_log;

/* It is absent until its first change. `width` is in bits. */
struct wave_log *wave_log_new(enum wave_form form, size_t width);
void wave_log_free(struct wave_log *log);

/*
 * From `tick` on the row has this state, and if that is known, this value. A tick that is earlier
 * than the last counts as that. A known value counts as a change even if it is the same as before;
 * any other state that repeats is passed over. End the data with WAVE_ABSENT.
 */
void wave_log_add(struct wave_log *log, uint64_t tick, enum wave_state state, uint64_t value);
/* Of a bus, which is WAVE_KNOWN and WAVE_IDLE between them: in the order in which they ended. */
void wave_log_add_transfer(struct wave_log *log, const struct record *transfer);
