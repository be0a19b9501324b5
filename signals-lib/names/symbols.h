/* Names for addresses, from a program's ELF file. */
#pragma once

#include "signals-lib/names/value_names.h"

/*
 * Its functions and variables, or its source lines; an address without a line has the name of its
 * function. The caller frees the table. A file is read again only once it has changed.
 */
struct value_names *symbols_load(const char *path, enum names_kind kind, struct error *err);
