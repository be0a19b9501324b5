/* UTF-16, as PowerShell's > writes it, turned into UTF-8 by a layer of input. */
#pragma once

#include "dcu/sources/input.h"

/* `below` must pass text_is_utf16(). Closes it too. */
struct input *utf16_input(struct input *below);
