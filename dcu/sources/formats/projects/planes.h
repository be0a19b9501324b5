/* Samples from bit planes: an input for each channel, with eight ticks a byte, the first lowest. */
#pragma once

#include "dcu/sources/io/input.h"

enum { PLANES_MAX = 64 };

/* In bytes, for that many planes: 1, 2, 4 or 8. */
static inline size_t planes_sample_size(size_t count)
{
    return count <= 8 ? 1 : count <= 16 ? 2 : count <= 32 ? 4 : 8;
}

/* Gives `length` samples, in which bit N is from input N, to a chunk writer that has begun. */
bool planes_pour(struct input *const *inputs, size_t count, uint64_t length,
                 struct chunk_writer *out, struct error *err);
