/* A zip, opened as a layer of input. It gives no bytes; its members do. */
#pragma once

#include "base/libzip.h"
#include "dcu/sources/io/input.h"

/* Puts a layer with an `archive` over `*input`, which the caller closes in any case. */
bool zip_archive_open(struct input **input, struct error *err);
bool zip_archive_has(const struct input *input, const char *name);
/* The member of that name, which is an error if it is not there. */
struct input *zip_archive_member(const struct input *input, const char *name, struct error *err);
/* All of such a member, as UTF-8 text for the caller to free. */
char *zip_archive_text(const struct input *input, const char *name, struct error *err);
