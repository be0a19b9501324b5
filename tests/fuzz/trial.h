/* What several targets do with a source, once they have made one of their bytes. */
#pragma once

#include "dcu/sources/source.h"
#include "pdu/job.h"
#include "tests/fuzz/fuzz.h"

/*
 * Reads up to `most` chunks of it, and insists on what dcu/chunk.h promises. `*ended` says whether
 * those were all.
 */
bool trial_read(const char *name, const struct source_options *options, size_t most, bool *ended,
                struct error *err);
/* Runs the job, with its text in the format that `choice` picks. Without a master it gets a DCU. */
bool trial_measure(struct job job, size_t choice, struct error *err);
