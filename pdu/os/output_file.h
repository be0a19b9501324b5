/*
 * Making a file for the user. It has no name until it is whole, so a run that fails or is killed
 * leaves nothing behind, and an old file stays as it was. Nothing here writes to one of the run's
 * inputs, or to a diskette.
 */
#pragma once

#include <stdio.h>

#include "pdu/os/inputs.h"

struct output_file {
    char *path;   /* as it was given */
    char *target; /* with links followed */
    FILE *stream;
    bool replace;
    enum input_role edited;
};

/*
 * A file that is replaced keeps its permissions, and a link to it stays one. One that is
 * write-protected is refused. On failure there is nothing to free.
 */
bool output_file_open(struct output_file *file, const char *path, bool replace, struct error *err);
/* False, with the reason in errno put into words. */
bool output_file_fail(const struct output_file *file, struct error *err);
/* Gives the file its name. */
bool output_file_commit(struct output_file *file, struct error *err);
void output_file_free(struct output_file *file);
/* Another nameless file on the same disk, for the caller to close. NULL sets errno. */
FILE *output_file_scratch(const struct output_file *file);

/* All of that for a text that the user has edited, and which may replace an input of that role. */
bool output_file_save(const char *path, const char *text, enum input_role edited,
                      struct error *err);
/* Writes in place instead, so that `path` may be a pipe, a device or a file under /sys. */
bool output_file_put(const char *path, const char *text, bool append, struct error *err);
