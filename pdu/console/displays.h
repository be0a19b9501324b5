/* The console's displays: where they come from, changing them while all go on, and saving them. */
#pragma once

#include "pdu/console/session.h"

/* For each kind: the library's; or else what the source suggests; or else some of its probes. */
void displays_start(struct session *session);
/* Between batches: patterns take in new probes, and kinds that had none to show get a display. */
void displays_welcome(struct session *session);

/*
 * Puts a display in place of `old`, or for NULL, after the others. If it measures the same, the
 * results are kept. Nothing changes on failure.
 */
bool displays_set(struct session *session, const struct reading *old, const struct display *display,
                  struct error *err);
void displays_drop(struct session *session, const struct reading *reading);
/* Compiles all again, after a change of the interval or library; `afresh` clears all results. */
void displays_refresh(struct session *session, bool afresh);

/* Refused if the source lacks what a definition needs, or a display would no longer work. */
bool displays_edit_library(struct session *session, struct library_edit edit, struct error *err);
/* Writes those that have changed to the library, under the source's own heading. */
bool displays_save(struct session *session, struct error *err);
