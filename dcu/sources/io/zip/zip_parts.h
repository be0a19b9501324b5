/* Samples that a zip holds in numbered parts, STEM-1, STEM-2 and so on, read as one input. */
#pragma once

#include "dcu/sources/io/zip/zip_member.h"

/*
 * A member called just `stem` is the only part. The input's `size` is that of all parts, and may
 * be 0. `archive_input` lends its name and chunk writer.
 */
struct input *zip_parts_open(zip_t *archive, const char *stem, const struct input *archive_input,
                             struct error *err);
/* The same, of parts that are numbered from 0 in `folder`, which ends with a slash. */
struct input *zip_parts_open_folder(zip_t *archive, const char *folder,
                                    const struct input *archive_input, struct error *err);
