/*
 * A fully associative counter array. No counter is assigned beforehand: a value takes a spare one,
 * or else that of the value which the policy gives up. A hash table finds the counters, and a heap
 * keeps the next to go at its top, so one mechanism serves all policies.
 */
#pragma once

#include "isa/sensor.h"
#include "isa/word_tally.h"

struct array;

/* Release it with array_free(), which takes NULL too. */
struct array *array_new(size_t counters, enum policy policy);
void array_free(struct array *array);

/* Returns what had to leave for it; that is empty if nothing did. */
struct word_tally array_add(struct array *array, struct word_tally tally);
/* Takes any one counter out. False once all are spare. */
bool array_take(struct array *array, struct word_tally *out);
