/* Random spectra with keys, numbers, lists or duties, and every duration that each must find. */
#pragma once

#include "isa/record.h"
#include "signals-lib/display.h"
#include "tests/support/naive_signal.h"

struct naive_durations;

/* Gives the display its signal and options. It measures the wave from the moment `from` on. */
struct naive_durations *naive_durations_new(const struct wave *wave, size_t from,
                                            struct chance *chance, struct display *display,
                                            const char *name);
/* The record of the moments from `start` to before `end`. Returns how many durations it held. */
uint64_t naive_durations_check(struct naive_durations *naive, const struct record *record,
                               size_t start, size_t end);
/* Checks that the records add up to that of one long interval, and frees it. */
void naive_durations_finish(struct naive_durations *naive);
