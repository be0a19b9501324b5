/* The session's overview, and the displays that come of it. */
#pragma once

#include "pdu/console/session/session.h"

/* For a source that has just opened: starts one, unless all its displays were chosen for it. */
void session_begin_overview(struct session *session);
/* Starts one afresh, and shows it. */
bool session_scan(struct session *session, struct error *err);
/* Before the source closes. */
void session_end_overview(struct session *session);

/* Whether the displays should stay at the start, as the scan is about to choose better ones. */
bool session_awaits_scan(const struct session *session);
/* As origin_advance(). */
enum move session_advance_overview(struct session *session);

/*
 * Measures a display that a row leads to, in place of the last such one of its kind, and without
 * saving it. `*index` is its number among those of its kind.
 */
bool session_open_display(struct session *session, const struct display *display, size_t *index,
                          struct error *err);
/* Sets those up again, for a file that is measured anew. */
void session_reopen_displays(struct session *session);
/* The user has set up a display of that kind, so from now on all of those are the library's. */
void session_own_displays(struct session *session, enum display_kind kind);
