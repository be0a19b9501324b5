/*
 * The files that this run reads, so that it never writes to one. Whoever opens an input adds it
 * here, and whoever makes an output asks first. Files are compared as the file system knows them
 * at that moment, so spellings and links make no difference. For the main thread.
 */
#pragma once

#include "base/error.h"

enum input_role { INPUT_NONE, INPUT_SOURCE, INPUT_PROGRAM, INPUT_LIBRARY, INPUT_DISKETTE };

/*
 * The file need not exist. It counts until the run ends, or until its `owner`, unless that is NULL,
 * is forgotten. Fails if standard output or standard error goes to it.
 */
bool inputs_add(const char *path, enum input_role role, const void *owner, struct error *err);
/* Adds the files behind the name of a source: a capture, a folder of them, or a model. */
bool inputs_add_source(const char *name, struct error *err);
/* The files that the DCU says it reads. Behind a socket or --via, no name tells them. */
bool inputs_set_served(const char *identities, struct error *err);
void inputs_forget(const void *owner);

/* That `path` is no input, but for one of the role that the user means to edit. */
bool inputs_check_output(const char *path, enum input_role edited, struct error *err);
