/* A zip lists its members at its end, so one that is cut short cannot be opened as it is. */
#pragma once

#include "dcu/sources/io/input.h"

/*
 * A descriptor of a temporary copy of the zip in `file`, with the members that are left, as far as
 * each goes, and a list of them. -1 unless the zip stops short, and the copy can be made.
 */
int zip_repair(int file, const struct input *input);
