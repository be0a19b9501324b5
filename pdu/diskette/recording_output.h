/* An output that puts everything on a diskette, and passes it on to another output. */
#pragma once

#include "pdu/diskette/recorder.h"
#include "pdu/output/output.h"

/*
 * Takes `next` over, which may be NULL; the settings' texts and the library are borrowed. The
 * diskette is made when the output begins, and output_flush() reports its failures.
 */
struct output *recording_new(const struct recorder_settings *settings,
                             const struct library *library, struct output *next);
