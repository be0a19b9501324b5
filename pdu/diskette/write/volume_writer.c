#include "pdu/diskette/write/volume_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "pdu/diskette/volume/paths.h"
#include "pdu/diskette/volume/schema.h"

/* Beside its body, an entry may take a leaf of the table and of the index, and their parents. */
enum { PAGE_SIZE_BYTES = 4096, PAGES_AN_ENTRY_MAX = 5 };

/* How long a query may hold up going into the log's mode, and coming out. */
enum { LOAD_PATIENCE_MS = 3000, EJECT_PATIENCE_MS = 200 };

/* A descriptor that holds the lock, or -1. */
static int claim(const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        error_set(err, "cannot open %s: %s; record somewhere else", path, strerror(errno));
    else if (paths_is_protected(path))
        error_set(err, "%s is write-protected; record somewhere else, or chmod u+w it", path);
    else if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        error_set(err, "%s is being recorded; stop that recorder, or record somewhere else", path);
    else
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

bool volume_writer_check_free(const char *path, struct error *err)
{
    int fd = claim(path, err);

    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

/* It is born in the log's mode, since a query could stand in the way of the change. */
bool volume_writer_format(const char *path, const struct header *header,
                          const struct display_table *table, const struct library *library,
                          struct error *err)
{
    sqlite3_int64 size = 0;
    struct db db;

    db_open_scratch(&db, path);
    db_script(&db, "PRAGMA page_size = 4096; BEGIN");
    header_create(&db, header);
    for (size_t i = 0; i < table->count; i++)
        display_table_save(table, i, &db);
    definitions_save(library, header->extent.last, &db);
    db_script(&db, "COMMIT");

    uint8_t *image = db.failed ? NULL : sqlite.sqlite3_serialize(db.handle, "main", &size, 0);
    bool ok = db_check(&db, err) && (image || FAIL(err, "cannot make %s: out of memory", path));

    if (ok) {
        memset(image + DB_MODE_AT, DB_MODE_LOGGED, DB_MODE_SIZE);
        ok = paths_create(path, image, (size_t)size, err);
    }
    sqlite.sqlite3_free(image);
    db_close(&db);
    return ok;
}

/*
 * Going into and out of the log's mode changes the file's first page alone. That is done without
 * a rollback journal, since one that a kill left behind would shut out SQL for all who only read.
 */
static void start_log(struct db *db)
{
    sqlite.sqlite3_busy_timeout(db->handle, LOAD_PATIENCE_MS);
    if (!db_run(db, "SELECT journal_mode = 'wal' FROM pragma_journal_mode", NULL, 0))
        db_script(db, "PRAGMA journal_mode = MEMORY; PRAGMA journal_mode = WAL");
    db_script(db, "PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 0; BEGIN IMMEDIATE");
    schema_migrate(db);
    db_script(db, "COMMIT");
}

/* This may fail, as when the disk is full or a reader is there; the log then stays, and is read. */
static bool empty_log(struct db *db)
{
    sqlite.sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    sqlite.sqlite3_busy_timeout(db->handle, EJECT_PATIENCE_MS);
    return sqlite.sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL,
                                            NULL) == SQLITE_OK;
}

/* It removes the log by name. */
static void stop_log(struct db *db)
{
    sqlite.sqlite3_busy_timeout(db->handle, 0);
    sqlite.sqlite3_exec(db->handle, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL);
}

/* The claim goes last: closing any descriptor of the file drops SQLite's locks. */
static void let_go(struct volume_writer *writer)
{
    db_close(&writer->db);
    close(writer->claim);
    *writer = (struct volume_writer){ .db.busy = writer->db.busy };
}

static void note_size(struct volume_writer *writer)
{
    struct stat status;

    if (fstat(writer->claim, &status) == 0)
        writer->filed_size = (uint64_t)status.st_size;
}

bool volume_writer_load(struct volume_writer *writer, const char *path, struct header *header,
                        struct error *err)
{
    *writer =
        (struct volume_writer){ .claim = claim(path, err), .ahead = true, .size_max = UINT64_MAX };
    if (writer->claim < 0)
        return false;
    if (volume_open(&writer->db, path, true, header, err)) {
        start_log(&writer->db);
        writer->identity = rescue_identify(&writer->db, writer->claim);
        writer->committed_entries = header->extent.entries;
        note_size(writer);
        writer->insert =
            db_prepare(&writer->db, "INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8,"
                                    " checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8))");
        if (db_check(&writer->db, err))
            return true;
        header_free(header);
    }
    let_go(writer);
    return false;
}

bool volume_writer_is_in_place(struct volume_writer *writer)
{
    return !writer->db.handle || rescue_is_in_place(&writer->db, &writer->identity);
}

/* Closing would remove the log by name, unless it is told not to. */
static void prepare_to_close(struct volume_writer *writer)
{
    sqlite.sqlite3_finalize(writer->insert);
    sqlite.sqlite3_db_config(writer->db.handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

void volume_writer_eject(struct volume_writer *writer)
{
    if (!writer->db.handle)
        return;
    prepare_to_close(writer);
    if (empty_log(&writer->db) && volume_writer_is_in_place(writer))
        stop_log(&writer->db);
    let_go(writer);
}

bool volume_writer_is_overwritten(struct volume_writer *writer, const struct header *header)
{
    uint64_t size = writer->filed_size;

    if (!writer->db.handle || !volume_writer_is_in_place(writer))
        return false;
    note_size(writer);

    struct filed filed = volume_filed(db_file(&writer->db));

    return writer->filed_size < size || (filed.opened && !filed_leads_to(&filed, header)) ||
           (filed.known && filed.entries < writer->filed_entries);
}

void volume_writer_abandon(struct volume_writer *writer)
{
    prepare_to_close(writer);
    let_go(writer);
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

bool volume_writer_rescue(struct volume_writer *writer, struct error *news)
{
    struct db *db = &writer->db;
    char *moved = rescue_locate(&writer->identity, writer->claim);

    prepare_to_close(writer);

    bool whole = empty_log(db) && moved;
    char *copy = whole ? NULL : rescue_copy(db, &writer->identity);
    bool saved = whole || copy;

    tell_of_rescue(db, moved, whole ? moved : copy, news);
    if (saved)
        rescue_remove_log(&writer->identity, db_file(db));
    if (whole) { /* under its new name, it can leave the log's mode */
        rescue_remove_log(&writer->identity, moved);
        db_close(db);
        db_open(db, moved, moved, true);
        stop_log(db);
    }
    let_go(writer);
    free(moved);
    free(copy);
    return saved;
}

static bool is_dirty(const struct volume_writer *writer)
{
    return writer->db.handle && !sqlite.sqlite3_get_autocommit(writer->db.handle);
}

struct db *volume_writer_begin(struct volume_writer *writer)
{
    if (!is_dirty(writer))
        db_script(&writer->db, "BEGIN IMMEDIATE");
    return &writer->db;
}

static uint64_t bytes_max(uint64_t body)
{
    return body + body / 256 + (uint64_t)PAGES_AN_ENTRY_MAX * PAGE_SIZE_BYTES;
}

void volume_writer_forget_size(struct volume_writer *writer)
{
    writer->size_max = UINT64_MAX;
}

void volume_writer_write(struct volume_writer *writer, uint64_t id, const struct slot *slot)
{
    struct db *db = volume_writer_begin(writer);

    db_bind(writer->insert,
            DB_VALUES(DB_NUMBER(id), DB_NUMBER(slot->tick), DB_NUMBER(slot->kind),
                      DB_NUMBER(slot->display), DB_NUMBER(slot->start), DB_NUMBER(slot->length),
                      DB_NUMBER(slot->covered), DB_TEXT(slot->body)));
    db_step(db, writer->insert);
    writer->size_max = add_saturating(writer->size_max, bytes_max(strlen(slot->body)));
}

void volume_writer_commit(struct volume_writer *writer, const struct header *header)
{
    if (!is_dirty(writer))
        return;
    header_update(&writer->db, header);
    db_script(&writer->db, "COMMIT");
    if (!writer->db.failed)
        writer->committed_entries = header->extent.entries;
    writer->ahead = true;
    writer->size_max = UINT64_MAX; /* displays and definitions take room too */
}

void volume_writer_checkpoint(struct volume_writer *writer)
{
    int logged = 0;
    int copied = 0;

    if (writer->ahead &&
        sqlite.sqlite3_wal_checkpoint_v2(writer->db.handle, NULL, SQLITE_CHECKPOINT_PASSIVE,
                                         &logged, &copied) == SQLITE_OK)
        writer->ahead = copied < logged;
    if (!writer->ahead)
        writer->filed_entries = writer->committed_entries;
    note_size(writer);
}

bool volume_writer_has_room(struct volume_writer *writer, uint64_t bytes, uint64_t limit)
{
    if (add_saturating(writer->size_max, bytes_max(bytes)) > limit)
        writer->size_max = db_run(&writer->db, "PRAGMA page_count", NULL, 0) * PAGE_SIZE_BYTES;
    return writer->size_max + bytes_max(bytes) <= limit;
}
