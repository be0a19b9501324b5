/* The measuring commands and pdu record, on a fleet or on a diskette that was recorded from one. */
#pragma once

#include "pdu/job.h"

/*
 * Takes the job's source name, stretch and notes, and its display and output, if it has them.
 * `tap`, which may be NULL, gets the records as the nodes sent them: the display's, or else all.
 */
bool watch_run(const struct job *job, struct output *tap, struct error *err);
/* Lists the signals that the nodes publish. */
bool watch_list(const char *address, struct output *output, struct error *err);
