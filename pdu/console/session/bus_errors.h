/*
 * A recording keeps the errors of the overview's buses. Each that no display decodes is decoded
 * for the diskette alone, which gets its counts, and of its transfers only those that failed.
 */
#pragma once

#include "pdu/console/session/session.h"

/* Decodes those that need it, and no others. It stands where a change to the channel may. */
void bus_errors_follow(struct session *session);
/* Before the recorder is closed, or the source left: they give the interval that is under way. */
void bus_errors_end(struct session *session);
/* Whether the plan is one of theirs. */
bool bus_errors_own(const struct session *session, const struct plan *plan);
