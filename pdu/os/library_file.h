/* The signal library on disk. */
#pragma once

#include "signals-lib/library_edit.h"

/* The user's own library, under the XDG directories, for the caller to free. NULL without a home.
 */
char *library_file_default(void);
/* What headings know a source by besides its name: a file's absolute path. Free it. May be NULL. */
char *library_file_full_name(const char *source);

/* `source` may be NULL. A file that is not there is empty, unless it `must_exist`. */
struct library *library_file_load(const char *path, const char *source, bool must_exist,
                                  struct error *err);
/*
 * Applies the edit to the file as it is now, under a lock, and returns the result. The new text
 * takes the old one's place in one step, so a crash or a full disk leaves the old one whole.
 */
struct library *library_file_edit(const char *path, const char *source,
                                  const struct library_edit *edit, struct error *err);
