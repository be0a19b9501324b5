/* One member of a zip archive as an input: inflated, and checked against its size and CRC. */
#pragma once

#include "base/libzip.h"
#include "dcu/sources/io/input.h"

#define ZIP_REMEDY "copy or save it again"

/* `archive_input` lends its name and chunk writer. */
struct input *zip_member_open(zip_t *archive, uint64_t index, const struct input *archive_input,
                              struct error *err);
