/* Diskettes as files: the names of a set's volumes, the write-protect tab, making and removal. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"
#include "base/memory.h"

typedef ARRAY(uint64_t) volume_numbers;

/* week.002.dsk for week.dsk and 2; for 0, the name itself. For the caller to free. */
char *paths_path(const char *name, uint64_t number);
/*
 * The files that are named as volumes of `name`, in rising order: 0 alone if it is a file itself.
 * Whether they are its volumes is for members.h to say.
 */
volume_numbers paths_list(const char *name);
/* week.WORD.dsk, or else week.WORD-2.dsk...: a name that no file or set has. The caller frees it.
 */
char *paths_spare_name(const char *name, const char *word);

/* The reverse of paths_path(), for the caller to free; NULL if `path` is not named as a volume. */
char *paths_set_name(const char *path, uint64_t number);

bool paths_is_protected(const char *path);
/* Whether the name is one of that very file. */
bool paths_leads_to(const char *path, const struct stat *file);
/* Whether something that is not empty is named as its log. */
bool paths_has_log(const char *path);
/* That all which is named as its log, its index or its journal is that, and not a user's file. */
bool paths_check_beside(const char *path, struct error *err);
/* With its log. */
uint64_t paths_size(const char *path);
/* Makes a file that has its name only once it is whole and on the disk. It never replaces one. */
bool paths_create(const char *path, const uint8_t *bytes, size_t size, struct error *err);
/* Renames a file and its log. It never replaces one. */
bool paths_move(const char *from, const char *to, struct error *err);
/* Removes a file, if it is there, and the log that SQLite keeps beside it. */
bool paths_remove(const char *path, struct error *err);
