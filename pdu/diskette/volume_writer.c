#include "pdu/diskette/volume_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "pdu/diskette/paths.h"
#include "pdu/diskette/schema.h"

/* Beside its body, an entry may take a leaf of the table and of the index, and their parents. */
enum { PAGE_SIZE_BYTES = 4096, PAGES_AN_ENTRY_MOST = 5 };

/* How long a query may hold up going into the log's mode, and coming out. */
enum { LOAD_PATIENCE_MS = 3000, EJECT_PATIENCE_MS = 200 };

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

/* It is born in the log's mode, since a query could stand in the way of the change. */
bool drive_format(const char *path, const struct header *header, const struct roster *roster,
                  const struct library *library, struct error *err)
{
    sqlite3_int64 size = 0;
    struct db db;

    db_open_scratch(&db, path);
    db_script(&db, "PRAGMA page_size = 4096; BEGIN");
    header_create(&db, header);
    for (size_t i = 0; i < roster->count; i++)
        roster_save(roster, i, &db);
    definitions_save(library, header->extent.last, &db);
    db_script(&db, "COMMIT");

    uint8_t *image = db.failed ? NULL : sqlite3_serialize(db.handle, "main", &size, 0);
    bool sound = db_check(&db, err) && (image || FAIL(err, "cannot make %s: out of memory", path));

    if (sound) {
        memset(image + DB_MODE_AT, DB_MODE_LOGGED, DB_MODE_SIZE);
        sound = shelf_create(path, image, (size_t)size, err);
    }
    sqlite3_free(image);
    db_close(&db);
    return sound;
}

/*
 * Going into and out of the log's mode changes the file's first page alone. That is done without
 * a rollback journal, since one that a kill left behind would shut out SQL for all who only read.
 */
static void start_log(struct db *db)
{
    sqlite3_busy_timeout(db->handle, LOAD_PATIENCE_MS);
    if (!db_run(db, "SELECT journal_mode = 'wal' FROM pragma_journal_mode", NULL, 0))
        db_script(db, "PRAGMA journal_mode = MEMORY; PRAGMA journal_mode = WAL");
    db_script(db, "PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
    schema_migrate(db);
    db_script(db, "COMMIT");
}

/* This may fail, as when the disk is full or a reader is there; the log then stays, and is read. */
static bool empty_log(struct db *db)
{
    sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    sqlite3_busy_timeout(db->handle, EJECT_PATIENCE_MS);
    return sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) ==
           SQLITE_OK;
}

/* It removes the log by name. */
static void stop_log(struct db *db)
{
    sqlite3_busy_timeout(db->handle, 0);
    sqlite3_exec(db->handle, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL);
}

/* The claim goes last: closing any descriptor of the file drops SQLite's locks. */
static void let_go(struct drive *drive)
{
    db_close(&drive->db);
    close(drive->claim);
    *drive = (struct drive){ .db.busy = drive->db.busy };
}

bool drive_load(struct drive *drive, const char *path, struct header *header, struct error *err)
{
    *drive = (struct drive){ .claim = claim(path, err), .ahead = true, .size_most = UINT64_MAX };
    if (drive->claim < 0)
        return false;
    if (volume_open(&drive->db, path, true, header, err)) {
        start_log(&drive->db);
        drive->identity = rescue_identify(&drive->db, drive->claim);
        drive->insert =
            db_prepare(&drive->db, "INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8,"
                                   " checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8))");
        if (db_check(&drive->db, err))
            return true;
        header_free(header);
    }
    let_go(drive);
    return false;
}

bool drive_is_in_place(struct drive *drive)
{
    return !drive->db.handle || rescue_is_in_place(&drive->db, &drive->identity);
}

/* Closing would remove the log by name, unless it is told not to. */
static void prepare_to_close(struct drive *drive)
{
    sqlite3_finalize(drive->insert);
    sqlite3_db_config(drive->db.handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

void drive_eject(struct drive *drive)
{
    if (!drive->db.handle)
        return;
    prepare_to_close(drive);
    if (empty_log(&drive->db) && drive_is_in_place(drive))
        stop_log(&drive->db);
    let_go(drive);
}

static void tell_of_rescue(struct db *db, const char *moved, const char *saved, struct error *news)
{
    char *what = !moved                            ? memory_text("was deleted")
                 : strcmp(moved, db_file(db)) == 0 ? memory_text("lost its log")
                                                   : memory_format("was moved to %s", moved);

    if (saved)
        error_set(news, "%s %s while it was being recorded; all that was recorded is in %s",
                  db->path, what, saved);
    else
        error_set(news, "%s %s while it was being recorded, and no folder would take a copy",
                  db->path, what);
    free(what);
}

bool drive_rescue(struct drive *drive, struct error *news)
{
    struct db *db = &drive->db;
    char *moved = rescue_locate(&drive->identity, drive->claim);

    prepare_to_close(drive);

    bool whole = empty_log(db) && moved;
    char *copy = whole ? NULL : rescue_copy(db, &drive->identity);
    bool saved = whole || copy;

    tell_of_rescue(db, moved, whole ? moved : copy, news);
    if (saved)
        rescue_remove_log(&drive->identity, db_file(db));
    if (whole) { /* under its new name, it can leave the log's mode */
        rescue_remove_log(&drive->identity, moved);
        db_close(db);
        db_open(db, moved, moved, true);
        stop_log(db);
    }
    let_go(drive);
    free(moved);
    free(copy);
    return saved;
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
    drive->ahead = true;
    drive->size_most = UINT64_MAX; /* displays and definitions take room too */
}

void drive_checkpoint(struct drive *drive)
{
    int logged = 0;
    int copied = 0;

    if (drive->ahead && sqlite3_wal_checkpoint_v2(drive->db.handle, NULL, SQLITE_CHECKPOINT_PASSIVE,
                                                  &logged, &copied) == SQLITE_OK)
        drive->ahead = copied < logged;
}

bool drive_has_room(struct drive *drive, const struct slot *slot, uint64_t limit)
{
    if (add_saturating(drive->size_most, bytes_most(slot)) > limit)
        drive->size_most = db_run(&drive->db, "PRAGMA page_count", NULL, 0) * PAGE_SIZE_BYTES;
    return drive->size_most + bytes_most(slot) <= limit;
}
