/*
 * The volume that is being written. A new one gets its name only once it is whole. While it is in
 * the drive, commits go to SQLite's write-ahead log, so that no reader is ever in their way.
 * Ejecting folds that in, and leaves one file.
 */
#pragma once

#include "pdu/diskette/display_table.h"
#include "pdu/diskette/rescue.h"
#include "pdu/diskette/slot.h"
#include "pdu/diskette/volume.h"

/* All zeros is an empty drive. Failures to write are kept in `db`. */
struct drive {
    struct db db;
    int claim; /* a descriptor whose lock keeps other recorders out */
    struct identity identity;
    bool ahead; /* the log has commits that the file lacks */
    sqlite3_stmt *insert;
    uint64_t size_most; /* the file is no larger than this */
};

/* That the file is neither write-protected nor in another recorder's drive. */
bool drive_check_free(const char *path, struct error *err);
/* Makes a volume without entries. It never replaces a file. */
bool drive_format(const char *path, const struct header *header, const struct roster *roster,
                  const struct library *library, struct error *err);

/*
 * It brings the volume to the newest format. On failure the drive is still empty, there is no
 * header to free, and `db.busy` tells whether a query was in the way.
 */
bool drive_load(struct drive *drive, const char *path, struct header *header, struct error *err);
/* What is not committed is lost. */
void drive_eject(struct drive *drive);
/* False once the file or its log has been moved or deleted. */
bool drive_is_in_place(struct drive *drive);
/* Then, this ejects it. `news` says where what was committed is; false if that is nowhere. */
bool drive_rescue(struct drive *drive, struct error *news);

/* Whether there is anything to commit. */
bool drive_is_dirty(const struct drive *drive);
/* The connection, for changes that go into the next commit. */
struct db *drive_begin(struct drive *drive);
void drive_write(struct drive *drive, uint64_t id, const struct slot *slot);
void drive_commit(struct drive *drive, const struct header *header);
/* Copies commits from the log to the file, as far as queries allow. It never waits for one. */
void drive_checkpoint(struct drive *drive);
/* Whether the file would stay within `limit` bytes with this entry. */
bool drive_has_room(struct drive *drive, const struct slot *slot, uint64_t limit);
