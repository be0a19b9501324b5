/*
 * The DCU computes each of the panel's nodes for every block, so a signal that was built as the
 * program ran gives its nodes back once it is out of use. It gets them again if it is used again.
 * That would cost a filter or a latch its past, so those are kept as long as can be.
 */
#pragma once

#include "pdu/lang/vm/signals.h"

struct runtime;

/* All zeros to start with. */
struct recycling {
    size_t built; /* since the last round */
    bool told;
};

/* The signal is about to be used, and to get nodes if it has none. */
void recycling_note_used(struct recycling *recycling, struct signal *signal);
/* It is about to be measured, by a plan that has nodes of its own. */
void recycling_note_measured(struct runtime *runtime, struct signal *signal);
/* The cursor must be at `now`. */
bool recycling_round(struct runtime *runtime, struct error *err);
/* The same, if one is due. For a built-in that needs the present, before it looks a signal up. */
bool recycling_tend(struct runtime *runtime, struct error *err);
