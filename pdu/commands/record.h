/* The options of recording, which several commands take. */
#pragma once

#include "pdu/diskette/recorder.h"
#include "pdu/measure/job.h"
#include "pdu/options/options.h"

/* `path` is the diskette; where it is NULL, the other options of recording are refused. */
bool record_settings(const struct invocation *call, const char *path, struct recorder_settings *out,
                     struct error *err);
/* Completes the job from the call, and runs it. It records on `path`, unless that is NULL. */
bool record_run_job(const struct invocation *call, const char *path, struct job *job,
                    struct error *err);
