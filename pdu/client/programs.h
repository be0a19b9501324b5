/* The programs that the PDU stores in the DCU's monitor for ordinary measurements. */
#pragma once

#include "signals-lib/plan.h"

/* A unit for a program to start. */
struct starter {
    uint16_t unit;
    struct ratio interval;
};

/* Each adds a STORE instruction to `code`. This one measures, interval after interval. */
void programs_measure(struct buffer *code, struct time_range range, const struct starter *units,
                      size_t count);
/* This one also has the state display send its lines at `rises` of its trigger, and then ends. */
void programs_trigger(struct buffer *code, struct time_range range, const struct starter *units,
                      size_t count, const struct plan *state, uint64_t rises);
/* This one only keeps going, for units that are started and changed by direct instructions. */
void programs_go_on(struct buffer *code);
