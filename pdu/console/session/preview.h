/* Measures the signals that a frame wishes to show live, beside the displays. */
#pragma once

#include "pdu/console/session/session.h"

bool preview_is_of(const struct session *session, const word_list *wish);
void preview_set(struct session *session, const word_list *wish);

/* Frees its units, between session_settle() and session_commit(). */
void preview_drop(struct session *session);
/* The same for a channel that is closing anyway. */
void preview_forget(struct session *session);
