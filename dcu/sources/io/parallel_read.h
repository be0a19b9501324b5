/*
 * Reads a large file of bare samples on several cores. Each tallies its pieces while it has them in
 * its cache, so plain probes are counted without their samples ever moving to another core.
 */
#pragma once

#include "dcu/sources/io/input.h"

/*
 * Hands on the whole pieces that come next, if that can be done and is worth it. What it leaves is
 * for input_read(): the end of the file, and whatever could not be read.
 */
void parallel_read_samples(struct input *input);
