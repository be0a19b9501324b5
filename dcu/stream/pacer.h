/*
 * Makes a file or a simulation live: it cuts each chunk into slices, and publishes every slice
 * when the clock has reached its end. A cycle counts as a microsecond.
 */
#pragma once

#include "dcu/stream/chunk_writer.h"

/* As ring_publish(), but it returns only when the chunk's time has passed, or the chunk writer
 * stops. */
void pacer_publish(struct chunk_writer *out, const struct chunk *chunk, size_t used);
