/* Diskettes as files: the names of a set's volumes, the write-protect tab, and removal. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef ARRAY(uint64_t) volume_numbers;

/* week.002.dsk for week.dsk and 2; for 0, the name itself. For the caller to free. */
char *shelf_path(const char *name, uint64_t number);
/* The volumes that `name` stands for, in rising order: 0 alone if it is a file itself. */
volume_numbers shelf_list(const char *name);

/* The reverse of shelf_path(), for the caller to free; NULL if `path` is not named as a volume. */
char *shelf_set_name(const char *path, uint64_t number);

bool shelf_is_protected(const char *path);
/* Whether it is the very file that is read as `input`, which is "-" for standard input. */
bool shelf_is_input(const char *path, const char *input);
/* With its log. */
uint64_t shelf_size(const char *path);
/* Removes a file, if it is there, and the log that SQLite keeps beside it. */
bool shelf_remove(const char *path, struct error *err);
