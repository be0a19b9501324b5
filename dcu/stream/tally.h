/* Counts the probes of packed samples as they lie, without a plane for each. */
#pragma once

#include "dcu/kernels/kernels.h"
#include "dcu/stream/chunk.h"
#include "dcu/stream/demand.h"

/*
 * Of `count` samples, each of which is compared with the one before, the first too. `out` has a
 * place for each bit of a sample, but only those of the `wanted` lanes mean anything.
 */
void tally_samples(const struct kernels *kernels, const uint8_t *samples, size_t size, size_t count,
                   const struct demand *wanted, struct probe_tally *out);
