/* The console's recording drive. A diskette is open from the first r or k until recording stops. */
#pragma once

#include "pdu/console/session/session.h"

/* These two open the diskette of the settings, or else a new probetop-N.dsk, if none is open. */
bool recording_start(struct session *session, struct error *err);
bool recording_keep(struct session *session, const char *title, const char *text,
                    struct error *err);
/* Closes the diskette, if one is open, and says so in a note. */
bool recording_stop(struct session *session, struct error *err);

/* Tells the diskette of the displays, before any has a result. */
void recording_declare(struct session *session);
/* Once the displays have changed, so that the evidence has their signals. */
bool recording_follow(struct session *session, struct error *err);
/* Keeps the evidence that still waits, and collects no more. */
void recording_leave_source(struct session *session);

void recording_take(struct session *session, const struct entry *entry);
/* Commits when that is due. A failure stops the recording, and is noted and kept. */
void recording_sync(struct session *session);
