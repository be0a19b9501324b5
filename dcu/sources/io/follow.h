/* A file that is still being written, read as if it were a pipe from its writer. */
#pragma once

#include "dcu/sources/io/input.h"

/*
 * As input_open(), but at the end of a file reading waits, until the writer has closed it. If it is
 * truncated or replaced, it is cut short. One that has no writer is opened as usual, with a note.
 */
struct input *follow_open(const char *path, struct chunk_writer *out, struct error *err);
