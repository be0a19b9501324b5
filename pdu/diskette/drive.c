#include "pdu/diskette/drive.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "pdu/diskette/shelf.h"

/* Beside its body, an entry may take a leaf of the table and of the index, and their parents. */
enum { PAGE_SIZE_BYTES = 4096, PAGES_AN_ENTRY_MOST = 5 };

/* A descriptor that holds the lock, or -1. */
static int claim(const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        error_set(err, "cannot open %s: %s; record somewhere else", path, strerror(errno));
    else if (shelf_is_protected(path))
        error_set(err, "%s is write-protected; record somewhere else, or chmod u+w it", path);
    else if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        error_set(err, "%s is being recorded; stop that recorder, or record somewhere else", path);
    else
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

bool drive_check_free(const char *path, struct error *err)
{
    int fd = claim(path, err);

    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

static bool refuse_making(const char *path, struct error *err)
{
    return FAIL(err, "cannot make %s: %s; record somewhere else", path, strerror(errno));
}

static bool make_empty(const char *draft, const char *path, struct error *err)
{
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    return (fd >= 0 && close(fd) == 0) || refuse_making(path, err);
}

/* A log that a removed diskette left under this name would be taken for the new one's. */
static bool give_name(const char *draft, const char *path, struct error *err)
{
    if (access(path, F_OK) != 0 && !shelf_remove(path, err))
        return false;
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
        return true;
    /* Some file systems do not know the flag. */
    return (errno == EINVAL && access(path, F_OK) != 0 && rename(draft, path) == 0) ||
           refuse_making(path, err);
}

bool drive_format(const char *path, const struct header *header, const struct roster *roster,
                  const struct library *library, struct error *err)
{
    char *draft = memory_format("%s-new", path);
    struct db db;

    unlink(draft);
    if (!make_empty(draft, path, err)) {
        free(draft);
        return false;
    }
    db_open(&db, draft, path, true);
    db_script(&db, "PRAGMA page_size = 4096; PRAGMA journal_mode = MEMORY; BEGIN");
    header_create(&db, header);
    for (size_t i = 0; i < roster->count; i++)
        roster_save(roster, i, &db);
    definitions_save(library, header->extent.last, &db);
    db_script(&db, "COMMIT");
    db_close(&db);

    bool sound = db_check(&db, err) && give_name(draft, path, err);

    if (!sound)
        unlink(draft);
    free(draft);
    return sound;
}

/*
 * Going into and out of the log's mode changes the file's first page alone. That is done without
 * a rollback journal, since one that a kill left behind would shut out all who can only read.
 */
static void start_log(struct db *db)
{
    if (!db_run(db, "SELECT journal_mode = 'wal' FROM pragma_journal_mode", NULL, 0))
        db_script(db, "PRAGMA journal_mode = MEMORY; PRAGMA journal_mode = WAL");
    db_script(db, "PRAGMA synchronous = FULL");
}

/* This may fail, as when the disk is full or a reader is there; the log then stays, and is read. */
static void fold_log(struct db *db)
{
    sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    sqlite3_busy_timeout(db->handle, 200);
    if (sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) !=
        SQLITE_OK)
        return;
    sqlite3_busy_timeout(db->handle, 0);
    sqlite3_exec(db->handle, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL);
}

bool drive_load(struct drive *drive, const char *path, struct header *header, struct error *err)
{
    drive->claim = claim(path, err);
    if (drive->claim < 0)
        return false;
    if (!volume_open(&drive->db, path, true, header, err)) {
        close(drive->claim);
        return false;
    }
    start_log(&drive->db);
    drive->size_most = UINT64_MAX;
    drive->insert = db_prepare(&drive->db, "INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,"
                                           " ?8, checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8))");
    if (db_check(&drive->db, err))
        return true;
    header_free(header);
    drive_eject(drive);
    return false;
}

void drive_eject(struct drive *drive)
{
    if (!drive->db.handle)
        return;
    sqlite3_finalize(drive->insert);
    fold_log(&drive->db);
    db_close(&drive->db);
    close(drive->claim);
    *drive = (struct drive){ 0 };
}

bool drive_is_dirty(const struct drive *drive)
{
    return drive->db.handle && !sqlite3_get_autocommit(drive->db.handle);
}

struct db *drive_begin(struct drive *drive)
{
    if (!drive_is_dirty(drive))
        db_script(&drive->db, "BEGIN IMMEDIATE");
    return &drive->db;
}

static uint64_t bytes_most(const struct slot *slot)
{
    uint64_t body = strlen(slot->body);

    return body + body / 256 + (uint64_t)PAGES_AN_ENTRY_MOST * PAGE_SIZE_BYTES;
}

void drive_write(struct drive *drive, uint64_t id, const struct slot *slot)
{
    struct db *db = drive_begin(drive);

    db_bind(drive->insert,
            DB_VALUES(DB_NUMBER(id), DB_NUMBER(slot->tick), DB_NUMBER(slot->kind),
                      DB_NUMBER(slot->display), DB_NUMBER(slot->start), DB_NUMBER(slot->length),
                      DB_NUMBER(slot->covered), DB_TEXT(slot->body)));
    db_step(db, drive->insert);
    drive->size_most = add_saturating(drive->size_most, bytes_most(slot));
}

void drive_commit(struct drive *drive, const struct header *header)
{
    if (!drive_is_dirty(drive))
        return;
    header_update(&drive->db, header);
    db_script(&drive->db, "COMMIT");
    drive->size_most = UINT64_MAX; /* displays and definitions take room too */
}

bool drive_has_room(struct drive *drive, const struct slot *slot, uint64_t limit)
{
    if (add_saturating(drive->size_most, bytes_most(slot)) > limit)
        drive->size_most = db_run(&drive->db, "PRAGMA page_count", NULL, 0) * PAGE_SIZE_BYTES;
    return drive->size_most + bytes_most(slot) <= limit;
}
