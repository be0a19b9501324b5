/* Changing the console's displays while all go on. */
#pragma once

#include "pdu/console/session/session.h"

/*
 * Puts a display in place of `old`, or for NULL, after the others. If it measures the same, the
 * results are kept. Nothing changes on failure.
 */
bool session_set_display(struct session *session, const struct reading *old,
                         const struct display *display, struct error *err);
void session_drop_display(struct session *session, const struct reading *reading);
/* Sets all up again, after a change of the interval or library; `afresh` clears all results. */
void session_refresh(struct session *session, bool afresh);
/* The same, keeping the results. Unless `from` is NULL, that signal has been renamed. */
void session_follow_library(struct session *session, const char *from, const char *to);
