/*
 * A diskette as the source of a display. It holds results and no wires, so the display must be one
 * that was recorded, or some of its signals. Its intervals can be joined, but not split.
 */
#pragma once

#include "pdu/job.h"

/* Takes the job's first display, source name, stretch, output and notes. */
bool replay_run(const struct job *job, struct error *err);
/* An option that decides what is measured must be as it was recorded, if it is given at all. */
bool replay_agrees(const struct display *wanted, const struct display *recorded);
