/*
 * Inflation of a deflate stream that is mostly long runs, as the samples of quiet lines are. The
 * libraries copy each match, of 258 bytes at most, from the bytes just written. This adds up the
 * matches of one distance, and fills them in at once. On other data it is slower than they are.
 */
#pragma once

#include "dcu/sources/io/input.h"

/* It pays where the data are at least this many times the size of the stream. */
enum { RUN_INFLATE_RATIO = 64 };

/* Closes `below` too. */
struct input *run_inflate_input(struct input *below);
