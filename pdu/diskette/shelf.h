/* Diskettes as files: the names of a set's volumes, the write-protect tab, and removal. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef ARRAY(uint64_t) volume_numbers;

/* week.002.dsk for week.dsk and 2; for 0, the name itself. For the caller to free. */
char *shelf_path(const char *name, uint64_t number);
/* The volumes that `name` stands for, in rising order: 0 alone if it is a file itself. */
volume_numbers shelf_list(const char *name);

bool shelf_is_protected(const char *path);
/* With its log. */
uint64_t shelf_size(const char *path);
/* Removes a file, if it is there, and the log that SQLite keeps beside it. */
bool shelf_remove(const char *path, struct error *err);
