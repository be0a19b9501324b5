/*
 * Loads a shared library only when it is wanted. Those that bring OpenSSL or GnuTLS with them would
 * otherwise double the time of every short run.
 */
#pragma once

#include "base/error.h"

/* For a list of its functions: the members of a table, and the names in the same order. */
#define LOADER_POINTER(name) __typeof__(name) *(name);
#define LOADER_NAME(name) #name,

/* Fills in the table, once for all threads. `names` ends with NULL. */
bool loader_load(const char *file, const char *const *names, void *table, struct error *err);
