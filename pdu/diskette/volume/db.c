#include "pdu/diskette/volume/db.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/buffer.h"
#include "base/memory.h"

enum { PATIENCE_MS = 10000 };

static void checksum(sqlite3_context *context, int count, sqlite3_value **values)
{
    uLong crc = 0;

    for (int i = 0; i < count; i++) {
        const unsigned char *text = sqlite.sqlite3_value_text(values[i]);

        if (text)
            crc = crc32_z(crc, text, (size_t)sqlite.sqlite3_value_bytes(values[i]) + 1);
    }
    sqlite.sqlite3_result_int64(context, (sqlite3_int64)crc);
}

/* The caller clears errno before the call that failed: SQLite does not keep it for every one. */
static void note_failure(struct db *db)
{
    int cause = errno;
    int code = sqlite.sqlite3_errcode(db->handle);
    bool system = (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0;
    const char *why = system ? strerror(cause) : sqlite.sqlite3_errmsg(db->handle);

    db->failed = true;
    db->busy = code == SQLITE_BUSY;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        error_set(&db->failure, "%s is damaged (%s); restore it from a copy", db->path, why);
    else if (db->busy && db->writes)
        error_set(&db->failure,
                  "%s is locked by a query in another program; try again when that has finished",
                  db->path);
    else if (db->busy)
        error_set(&db->failure, "%s is being written by another; try again when that has stopped",
                  db->path);
    else if (db->writes && (code == SQLITE_FULL || code == SQLITE_IOERR))
        error_set(&db->failure,
                  "cannot write %s: %s; what it held is whole: make room, then start again or go "
                  "on with --append",
                  db->path, why);
    else
        error_set(&db->failure, "cannot %s %s: %s; check the access to it and to its folder",
                  db->writes ? "write" : "read", db->path, why);
}

static void connect_to(struct db *db, const char *target, int flags)
{
    flags |= SQLITE_OPEN_NOMUTEX | (db->writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    sqlite_load();
    errno = 0;
    if (sqlite.sqlite3_open_v2(target, &db->handle, flags, NULL) != SQLITE_OK ||
        sqlite.sqlite3_busy_timeout(db->handle, PATIENCE_MS) != SQLITE_OK ||
        sqlite.sqlite3_create_function(db->handle, "checksum", -1, SQLITE_UTF8, NULL, checksum,
                                       NULL, NULL) != SQLITE_OK) {
        note_failure(db);
    } else if (!db->writes) {
        /* The first lets SQLite read what is left of a file that was cut short. */
        sqlite.sqlite3_db_config(db->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
        sqlite.sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    }
}

void db_open(struct db *db, const char *path, const char *name, bool writes)
{
    /* With a folder before it, no name means anything special to SQLite. */
    char *plain = memory_format("%s%s", *path == '/' ? "" : "./", path);

    *db = (struct db){ .path = memory_text(name), .writes = writes };
    connect_to(db, plain, 0);
    free(plain);
}

void db_open_scratch(struct db *db, const char *name)
{
    *db = (struct db){ .path = memory_text(name), .writes = true };
    connect_to(db, ":memory:", 0);
}

const char *db_file(struct db *db)
{
    return sqlite.sqlite3_db_filename(db->handle, "main");
}

/*
 * An immutable file is read without its log. A connection in exclusive mode indexes the log in its
 * own memory, and "unix-none" grants that mode to one that only reads.
 */
static void reopen_as_snapshot(struct db *db, bool with_log)
{
    struct buffer uri = { 0 };

    buffer_add_text(&uri, "file:");
    for (const char *at = db_file(db); *at; at++)
        buffer_printf(&uri, "%%%02x", (unsigned char)*at);
    buffer_add_text(&uri, with_log ? "?vfs=unix-none" : "?immutable=1");
    sqlite.sqlite3_close(db->handle);
    connect_to(db, buffer_text(&uri), SQLITE_OPEN_URI);
    if (with_log)
        db_script(db, "PRAGMA locking_mode = EXCLUSIVE");
    db->snapshot = true;
    buffer_free(&uri);
}

void db_ignore_log(struct db *db)
{
    db->failed = db->busy = db->lacks_log = false;
    reopen_as_snapshot(db, false);
}

static int read_zeros(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    (void)file;
    (void)offset;
    memset(bytes, 0, (size_t)size);
    return SQLITE_IOERR_SHORT_READ;
}

static sqlite3_file *file_of(struct db *db)
{
    sqlite3_file *file = NULL;

    if (!db->failed)
        sqlite.sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file && file->pMethods ? file : NULL;
}

void db_ignore_file(struct db *db)
{
    sqlite.sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    db->failed = false;

    sqlite3_file *file = file_of(db);

    if (!file)
        return;
    db->methods = *file->pMethods;
    db->methods.xRead = read_zeros;
    file->pMethods = &db->methods;
    db_script(db, "PRAGMA cache_size = -1000000"); /* so that it forgets nothing */
}

bool db_is_logged(struct db *db)
{
    uint8_t marks[DB_MODE_AT + DB_MODE_SIZE];

    return db_peek(db, marks, sizeof marks) && marks[DB_MODE_AT] == DB_MODE_LOGGED;
}

/* On a full disk, it is the log's index that cannot be written. */
static bool is_shut_out(struct db *db)
{
    int code = sqlite.sqlite3_exec(db->handle, "PRAGMA schema_version", NULL, NULL, NULL);

    return code == SQLITE_CANTOPEN || code == SQLITE_READONLY || code == SQLITE_IOERR;
}

/*
 * SQLite would make a log or index that is missing. That fails in a folder that is not ours, and in
 * a shared one it leaves files that the diskette's owner cannot write.
 */
void db_begin_reading(struct db *db)
{
    char *log = memory_format("%s-wal", db_file(db));
    char *index = memory_format("%s-shm", db_file(db));
    struct stat status;
    bool has_log = stat(log, &status) == 0;
    bool has_commits = has_log && status.st_size > 0;
    bool logged = db_is_logged(db);

    if (has_commits && !logged) { /* SQLite would read it all the same */
        db_ignore_log(db);
        db->foreign_log = true;
    } else if ((has_log ? access(index, F_OK) != 0 : logged) || is_shut_out(db)) {
        bool readable = access(log, R_OK) == 0;

        db->lacks_log = has_commits && !readable && errno == EACCES;
        reopen_as_snapshot(db, has_commits && readable);
    }
    free(log);
    free(index);
}

bool db_is_stale(struct db *db)
{
    int moved = 0;

    sqlite.sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return db->snapshot || moved;
}

void db_close(struct db *db)
{
    sqlite.sqlite3_close(db->handle);
    free(db->path);
    db->handle = NULL;
    db->path = NULL;
}

bool db_check(const struct db *db, struct error *err)
{
    if (db->failed)
        *err = db->failure;
    return !db->failed;
}

bool db_peek(struct db *db, uint8_t *bytes, size_t size)
{
    sqlite3_file *file = file_of(db);

    return file && file->pMethods->xRead(file, bytes, (int)size, 0) == SQLITE_OK;
}

sqlite3_stmt *db_prepare(struct db *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;

    errno = 0;
    if (!db->failed &&
        sqlite.sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL) != SQLITE_OK)
        note_failure(db);
    return statement;
}

void db_bind(sqlite3_stmt *statement, const struct db_value *values, size_t count)
{
    sqlite.sqlite3_reset(statement);
    for (size_t i = 0; statement && i < count; i++)
        if (values[i].text)
            sqlite.sqlite3_bind_text(statement, (int)i + 1, values[i].text, -1, SQLITE_STATIC);
        else
            sqlite.sqlite3_bind_int64(statement, (int)i + 1, (sqlite3_int64)values[i].number);
}

bool db_step(struct db *db, sqlite3_stmt *statement)
{
    errno = 0;

    int result = db->failed ? SQLITE_DONE : sqlite.sqlite3_step(statement);

    if (result != SQLITE_ROW && result != SQLITE_DONE)
        note_failure(db);
    return result == SQLITE_ROW;
}

uint64_t db_number(sqlite3_stmt *statement, int column)
{
    return (uint64_t)sqlite.sqlite3_column_int64(statement, column);
}

const char *db_text(sqlite3_stmt *statement, int column)
{
    const unsigned char *text = sqlite.sqlite3_column_text(statement, column);

    return text ? (const char *)text : "";
}

void db_script(struct db *db, const char *sql)
{
    errno = 0;
    if (!db->failed && sqlite.sqlite3_exec(db->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        note_failure(db);
}

uint64_t db_run(struct db *db, const char *sql, const struct db_value *values, size_t count)
{
    sqlite3_stmt *statement = db_prepare(db, sql);

    db_bind(statement, values, count);

    uint64_t number = db_step(db, statement) ? db_number(statement, 0) : 0;

    sqlite.sqlite3_finalize(statement);
    return number;
}
