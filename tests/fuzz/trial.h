/* What several targets do with a source, once they have made one of their bytes. */
#pragma once

#include "dcu/sources/source.h"
#include "tests/fuzz/fuzz.h"

struct job;

/* Insists on what dcu/stream/chunk.h promises of one that follows the tick `start`. */
void trial_check_chunk(const struct chunk *chunk, uint64_t start);
/* Reads and checks up to `most` chunks of it. `*ended` says whether those were all. */
bool trial_read(const char *name, const struct source_options *options, size_t most, bool *ended,
                struct error *err);
/* Goes nowhere, in the format that `choice` picks. */
struct output *trial_output(size_t choice);
/* Runs the job, with such an output. Without a master it gets a DCU. */
bool trial_measure(struct job job, size_t choice, struct error *err);
