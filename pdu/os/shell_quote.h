/* For commands that are printed to be pasted. */
#pragma once

#include "base/buffer.h"

/* Adds a space, and `word` as one word of a POSIX shell. */
void shell_quote(struct buffer *out, const char *word);
