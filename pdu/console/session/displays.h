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
/* Sets all up again, after `edit`, or for NULL, another change; `afresh` clears all results. */
void session_refresh(struct session *session, bool afresh, const struct library_edit *edit);
