/*
 * The volume that is being written. A new one gets its name only once it is whole. While it is in
 * the volume writer, commits go to SQLite's write-ahead log, so that no reader is ever in their
 * way. Ejecting folds that in, and leaves one file.
 */
#pragma once

#include "pdu/diskette/volume/display_table.h"
#include "pdu/diskette/volume/slot.h"
#include "pdu/diskette/volume/volume.h"
#include "pdu/diskette/write/rescue.h"

/* All zeros is an empty volume writer. Failures to write are kept in `db`. */
struct volume_writer {
    struct db db;
    int claim; /* a descriptor whose lock keeps other recorders out */
    struct identity identity;
    bool ahead;                         /* the log has commits that the file lacks */
    uint64_t filed_size, filed_entries; /* the file itself has at least so many */
    uint64_t committed_entries;
    sqlite3_stmt *insert;
    uint64_t size_max; /* the file is no larger than this */
};

/* That the file is neither write-protected nor in another recorder's volume writer. */
bool volume_writer_check_free(const char *path, struct error *err);
/* Makes a volume without entries. It never replaces a file. */
bool volume_writer_format(const char *path, const struct header *header,
                          const struct display_table *table, const struct library *library,
                          struct error *err);

/*
 * It brings the volume to the newest format. On failure the volume writer is still empty, there is
 * no header to free, and `db.busy` tells whether a query was in the way.
 */
bool volume_writer_load(struct volume_writer *writer, const char *path, struct header *header,
                        struct error *err);
/* What is not committed is lost. */
void volume_writer_eject(struct volume_writer *writer);
/* False once the file or its log has been moved or deleted. */
bool volume_writer_is_in_place(struct volume_writer *writer);
/* Then, this ejects it. `news` says where what was committed is; false if that is nowhere. */
bool volume_writer_rescue(struct volume_writer *writer, struct error *news);

/* Whether another has cut the file short or written over it. Ask before each checkpoint. */
bool volume_writer_is_overwritten(struct volume_writer *writer, const struct header *header);
/* Ejects it, and leaves its files as they are. */
void volume_writer_abandon(struct volume_writer *writer);

/* The connection, for changes that go into the next commit. */
struct db *volume_writer_begin(struct volume_writer *writer);
void volume_writer_write(struct volume_writer *writer, uint64_t id, const struct slot *slot);
void volume_writer_commit(struct volume_writer *writer, const struct header *header);
/* Copies commits from the log to the file, as far as queries allow. It never waits for one. */
void volume_writer_checkpoint(struct volume_writer *writer);
/* After a change through volume_writer_begin() that may be large. */
void volume_writer_forget_size(struct volume_writer *writer);
/* Whether the file would stay within `limit` with so many more. */
bool volume_writer_has_room(struct volume_writer *writer, uint64_t bytes, uint64_t limit);
