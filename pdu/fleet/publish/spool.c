#include "pdu/fleet/publish/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "pdu/diskette/volume/db.h"
#include "pdu/diskette/volume/paths.h"

#define APPLICATION_ID 1347703632 /* "PTSP" */

struct spool {
    struct db db;
    struct label id;
    uint64_t count, bytes, most_bytes, dropped;
};

static const char schema[] =
    "PRAGMA auto_vacuum = FULL;"
    "PRAGMA journal_mode = WAL;"
    "PRAGMA journal_size_limit = 0;"
    "PRAGMA wal_autocheckpoint = 256;"
    "PRAGMA synchronous = NORMAL;"
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS spool (id TEXT NOT NULL);"
    "CREATE TABLE IF NOT EXISTS messages (number INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT);"
    "INSERT INTO spool SELECT lower(hex(randomblob(8))) WHERE NOT EXISTS (SELECT * FROM spool)";

static bool check(const struct spool *spool, struct error *err)
{
    int code = sqlite.sqlite3_errcode(spool->db.handle);

    if (spool->db.failed && code == SQLITE_BUSY)
        return FAIL(err, "another publisher has the spool %s; stop it, or give another --node",
                    spool->db.path);
    return !spool->db.failed ||
           FAIL(err, "cannot use the spool %s (%s); make room, or name another file with --spool",
                spool->db.path, sqlite.sqlite3_errstr(code == SQLITE_OK ? SQLITE_IOERR : code));
}

static bool prepare(struct spool *spool, struct error *err)
{
    struct db *db = &spool->db;

    sqlite.sqlite3_busy_timeout(db->handle, 0);
    db_script(db, "PRAGMA locking_mode = EXCLUSIVE");
    if (db_run(db, "SELECT count(*) FROM sqlite_schema", NULL, 0) > 0 &&
        db_run(db, "PRAGMA application_id", NULL, 0) != APPLICATION_ID)
        return FAIL(err, "%s is not a spool; name another file with --spool", db->path);
    db_script(db, schema);
    db_script(db, label_printf("PRAGMA application_id = %d; COMMIT", APPLICATION_ID).text);
    spool->count = db_run(db, "SELECT count(*) FROM messages", NULL, 0);
    spool->bytes = db_run(db, "SELECT sum(length(CAST(text AS BLOB))) FROM messages", NULL, 0);

    sqlite3_stmt *row = db_prepare(db, "SELECT id FROM spool");

    if (db_step(db, row))
        spool->id = label_printf("%.32s", db_text(row, 0));
    sqlite.sqlite3_finalize(row);
    return check(spool, err);
}

struct spool *spool_open(const char *path, uint64_t most_bytes, struct error *err)
{
    if (!paths_check_beside(path, err))
        return NULL;

    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0 && errno != EEXIST) {
        error_set(err, "cannot make the spool %s: %s; name another file with --spool", path,
                  strerror(errno));
        return NULL;
    }
    if (fd >= 0)
        close(fd);

    struct spool *spool = NEW(struct spool);

    spool->most_bytes = most_bytes;
    db_open(&spool->db, path, path, true);
    if (check(spool, err) && prepare(spool, err))
        return spool;
    spool_close(spool);
    return NULL;
}

void spool_close(struct spool *spool)
{
    if (spool)
        db_close(&spool->db);
    free(spool);
}

const char *spool_id(const struct spool *spool)
{
    return spool->id.text;
}

uint64_t spool_count(const struct spool *spool)
{
    return spool->count;
}

uint64_t spool_dropped(const struct spool *spool)
{
    return spool->dropped;
}

bool spool_add(struct spool *spool, const char *text, struct error *err)
{
    size_t size = strlen(text);

    for (; spool->count > 0 && spool->bytes + size > spool->most_bytes && !spool->db.failed;
         spool->dropped++)
        spool_remove(spool, db_run(&spool->db, "SELECT min(number) FROM messages", NULL, 0));
    db_run(&spool->db, "INSERT INTO messages (text) VALUES (?)", DB_VALUES(DB_TEXT(text)));
    spool->count++;
    spool->bytes += size;
    return check(spool, err);
}

uint64_t spool_peek(struct spool *spool, struct buffer *out)
{
    sqlite3_stmt *row =
        db_prepare(&spool->db, "SELECT number, text FROM messages ORDER BY number LIMIT 1");
    uint64_t number = db_step(&spool->db, row) ? db_number(row, 0) : 0;

    out->size = 0;
    if (number)
        buffer_add_text(out, db_text(row, 1));
    sqlite.sqlite3_finalize(row);
    return number;
}

void spool_remove(struct spool *spool, uint64_t number)
{
    uint64_t size =
        db_run(&spool->db, "SELECT length(CAST(text AS BLOB)) FROM messages WHERE number = ?",
               DB_VALUES(DB_NUMBER(number)));

    db_run(&spool->db, "DELETE FROM messages WHERE number = ?", DB_VALUES(DB_NUMBER(number)));
    if (!spool->db.failed && sqlite.sqlite3_changes(spool->db.handle) > 0) {
        spool->count--;
        spool->bytes -= size;
    }
}
