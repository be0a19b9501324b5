/*
 * A fully associative counter array. No counter is assigned beforehand: a value takes a spare one,
 * or else that of the value which the policy gives up. A hash table finds the counters, and a heap
 * keeps the next to go at its top, so one mechanism serves all policies.
 */
#pragma once

#include "isa/sensor.h"
#include "isa/spectrum.h"

struct array;

/* Release it with array_free(), which takes NULL too. */
struct array *array_new(size_t counters, enum policy policy);
void array_free(struct array *array);

/* Returns what had to leave for it; that has a count of 0 if nothing did. */
struct tally array_count(struct array *array, uint64_t value);
/* Takes any one counter out. False once all are spare. */
bool array_take(struct array *array, struct tally *out);
