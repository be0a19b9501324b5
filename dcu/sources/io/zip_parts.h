/* Samples that a zip holds in numbered parts, STEM-1, STEM-2 and so on, read as one input. */
#pragma once

#include "dcu/sources/io/zip_member.h"

/*
 * A member called just `stem` is the only part. The input's `size` is that of all parts, and may
 * be 0. `archive_input` lends its name and chunk writer.
 */
struct input *zip_parts_open(zip_t *archive, const char *stem, const struct input *archive_input,
                             struct error *err);
