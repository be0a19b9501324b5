/* Random displays, each of which knows the records that it must give, and fails on any other. */
#pragma once

#include "isa/record.h"
#include "signals-lib/display.h"
#include "tests/support/naive_signal.h"

struct naive_display;

/* It measures the wave, which it borrows, from the moment `from` on. `name` starts its errors. */
struct naive_display *naive_display_new(enum display_kind kind, const struct wave *wave,
                                        size_t from, struct chance *chance, const char *name);
/* A word map of the whole bus with every wire, in one interval. */
struct naive_display *naive_display_wide(const struct wave *wave, const char *name);
/* The activity of one signal, which it takes over, in intervals of that many ticks. */
struct naive_display *naive_display_activity(const struct wave *wave, struct naive_signal signal,
                                             uint64_t interval, const char *name);
/* Fails unless every record has come. Returns how many pulses, durations or reads they held. */
uint64_t naive_display_finish(struct naive_display *naive);

const struct display *naive_display_settings(const struct naive_display *naive);
/* For a state display: only the first `count` rises are read. */
void naive_display_limit(struct naive_display *naive, uint64_t count);
void naive_display_take(struct naive_display *naive, const struct record *record);
