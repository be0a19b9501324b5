/* What the word map's frame must know of its picture. */
#pragma once

#include "frames/picture.h"

/* Whether it is drawn as a bar for each value, and not as a list. */
bool wordmap_has_bars(const struct plan *plan);
