/* The console's displays: where they come from, and changing them while all go on. */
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
/* The same, keeping the results. Unless `from` is NULL, that signal has been renamed. */
void displays_follow_library(struct session *session, const char *from, const char *to);
