/*
 * A volume that is moved or deleted while it is being written. SQLite reads and writes its files
 * through descriptors, which still work, but removes the log by name, which may by now be
 * another's.
 */
#pragma once

#include <sys/stat.h>

#include "pdu/diskette/volume/db.h"

enum { IDENTITY_FILES = 3 };

/* Which files a connection has open: the volume, its log, and the log's index. */
struct identity {
    struct stat files[IDENTITY_FILES];
};

/* `fd` is a descriptor of the volume. The connection must have its log open. */
struct identity rescue_identify(struct db *db, int fd);
/* Whether the names that the connection was opened with still lead to those files. */
bool rescue_is_in_place(struct db *db, const struct identity *identity);
/* Where the volume is now, for the caller to free; NULL if it has been deleted. */
char *rescue_locate(const struct identity *identity, int fd);
/* Removes the log and its index from beside `path`, if they are those files. */
void rescue_remove_log(const struct identity *identity, const char *path);
/*
 * Has `save` make NAME.rescued.dsk: in the volume's folder, or failing that in the current, the
 * home or the temporary one. Gives its path, for the caller to free, or NULL.
 */
typedef bool rescue_saver(void *context, const char *path, mode_t mode);
char *rescue_save(struct db *db, const struct identity *identity, rescue_saver *save,
                  void *context);
/* The same, with a copy of all that is committed. */
char *rescue_copy(struct db *db, const struct identity *identity);
