/*
 * Waveforms around `now`. What comes after it is traced on the program's channel as time passes.
 * What lies before it comes from the DCU's backlog, through a second channel. A signal with a
 * memory, such as a latch, depends on more of the past than any backlog holds, and so does all
 * under a sampling clock: those are traced all along, and the PDU keeps the recent part.
 */
#pragma once

#include "pdu/lang/runtime/state.h"

/* Starts to keep the past of those signals that need it. */
bool snapshots_prepare(struct runtime *runtime, struct error *err);
/* Takes a signal that was built while the program ran among its own, if its past can be had. */
bool snapshots_meet(struct runtime *runtime, struct signal *signal, struct error *err);
void snapshots_free(struct snapshots *snapshots);

/* Takes any record, and passes over those that are not for it. */
bool snapshots_take(struct snapshots *snapshots, const struct record *record, struct error *err);
/* Completes the files whose time has passed; or all of them, as far as the source has come. */
bool snapshots_tend(struct runtime *runtime, struct error *err);
bool snapshots_finish(struct runtime *runtime, struct error *err);
/* When the first open one ends; TICK_NEVER if there is none, as for NULL. */
uint64_t snapshots_due(const struct snapshots *snapshots);
