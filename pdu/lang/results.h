/* A diskette as a program's source: it has intervals, and no edges. */
#pragma once

#include "pdu/lang/state.h"

/* Sets the runtime's source and stretch. */
struct results *results_open(struct runtime *runtime, struct error *err);
void results_close(struct results *results);

/* Finds the recorded signal that this one means, or those that it matches, and follows them. */
bool results_want(struct results *results, struct signal *signal, const struct library *library,
                  struct error *err);
/* From `now` on, recorded intervals are joined into the runtime's if it was given, or else into the
 * longest that a wanted signal has. */
void results_start(struct results *results);
/* As wires_move(), to the goal or the end of an interval. */
enum move results_move(struct results *results, uint64_t goal, struct error *err);
