/* A zip lists its members at its end, so one that is cut short cannot be opened as it is. */
#pragma once

#include "base/libzip.h"
#include "dcu/sources/io/input.h"

/*
 * Opens the zip in `file` as if it had a list of the members that are left, as far as each goes.
 * The file is neither changed nor kept. NULL unless it stops short.
 */
zip_t *zip_repair(int file, const struct input *input);
