/* What the commands that measure, record and publish share. */
#pragma once

#include "pdu/measure/job.h"
#include "pdu/options/options.h"

/* Completes the job from the call, and runs it. It records on `path`, unless that is NULL. */
bool record_run_job(const struct invocation *call, const char *path, struct job *job,
                    struct error *err);
