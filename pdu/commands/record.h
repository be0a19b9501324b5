/* The options of recording, which several commands take. */
#pragma once

#include "pdu/diskette/recorder.h"
#include "pdu/job.h"
#include "pdu/options.h"

/* `path` is the diskette; where it is NULL, the other options of recording are refused. */
bool record_settings(const struct invocation *call, const char *path, struct recorder_settings *out,
                     struct error *err);
/*
 * Measures every display of the library on the call's source, onto the diskette at `path` and into
 * the job's output; either may be NULL. That output is replaced by one for the caller to free.
 * `usual`, unless it is NULL, is the interval of the displays that state none.
 */
bool record_library(const struct invocation *call, const char *path, const char *usual,
                    struct job *job, struct error *err);
