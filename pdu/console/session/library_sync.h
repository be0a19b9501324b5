/* What the console writes to the library: definitions, and its displays. */
#pragma once

#include "pdu/console/session/session.h"

/* Refused if the source lacks what a definition needs, or a display would no longer work. */
bool library_sync_edit(struct session *session, struct library_edit edit, struct error *err);
/* Writes those that have changed to the library, under the source's own heading. */
bool library_sync_save(struct session *session, struct error *err);
