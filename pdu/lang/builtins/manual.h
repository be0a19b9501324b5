/* Help at a prompt. */
#pragma once

#include "base/buffer.h"

/* Adds lines on a keyword or a built-in; for "", an overview. False if it knows no such word. */
bool manual_explain(const char *word, struct buffer *out);
