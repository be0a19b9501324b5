/* Where the user's own files go. */
#pragma once

#include "base/base.h"

/*
 * The path of `name` in Probetop's folder under the XDG `variable`, or under `fallback` in the
 * home folder, for the caller to free. NULL where neither is set.
 */
char *folders_user_file(const char *variable, const char *fallback, const char *name);
/* The same for what is merely remembered between runs; `to_write` makes its folder. */
char *folders_state_file(const char *name, bool to_write);
/* The folder that `path` is in, for the caller to free. */
char *folders_parent(const char *path);
/* Makes the folder and those above it. On failure errno says why. */
bool folders_make(const char *path);
