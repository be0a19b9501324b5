/*
 * The lines of a file that people type: programs, libraries, models. Byte order marks, UTF-16,
 * Windows-1252, the spaces that come with pasted text, and any of the three line endings are taken
 * care of here, so that parsers see plain UTF-8.
 */
#pragma once

#include "base/error.h"

#define LINES_FILE_LIMIT (16U << 20)

/* The whole text, with "\n" ending its lines, for the caller to free. On failure errno is set. */
char *lines_read_file(const char *path, struct error *err);
/* The same from bytes in memory; NULL where they are not text. */
char *lines_decode(const uint8_t *bytes, size_t size);

/* Cuts the next line off `*text`, in place; NULL at the end. */
char *lines_next(char **text);
/* Where a line's comment starts, or else ends: `mark` at the start or after a space, unquoted. */
size_t lines_comment_at(const char *line, char mark);
