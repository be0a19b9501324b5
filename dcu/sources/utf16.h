/* UTF-16, as PowerShell's > writes it, turned into UTF-8 by a layer of input. */
#pragma once

#include "dcu/sources/input.h"

/* Whether the bytes that have been looked at start with its byte order mark. */
bool utf16_is_marked(const struct input *input);
/* `below` must be marked. Closes it too. */
struct input *utf16_input(struct input *below);
