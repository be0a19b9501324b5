#include "pdu/diskette/db.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/memory.h"

enum { PATIENCE_MS = 10000 };

static void checksum(sqlite3_context *context, int count, sqlite3_value **values)
{
    uLong crc = 0;

    for (int i = 0; i < count; i++) {
        const unsigned char *text = sqlite3_value_text(values[i]);

        if (text)
            crc = crc32_z(crc, text, (size_t)sqlite3_value_bytes(values[i]) + 1);
    }
    sqlite3_result_int64(context, (sqlite3_int64)crc);
}

/* The caller clears errno before the call that failed: SQLite does not keep it for every one. */
static void note_failure(struct db *db)
{
    int cause = errno;
    int code = sqlite3_errcode(db->handle);
    bool system = (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0;
    const char *why = system ? strerror(cause) : sqlite3_errmsg(db->handle);

    db->failed = true;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        error_set(&db->failure, "%s is damaged (%s); restore it from a copy", db->path, why);
    else if (code == SQLITE_BUSY)
        error_set(&db->failure, "%s is being written by another; try again when that has stopped",
                  db->path);
    else if (db->writes && (code == SQLITE_FULL || code == SQLITE_IOERR))
        error_set(&db->failure,
                  "cannot write %s: %s; what it held is whole: make room, and go on with --append",
                  db->path, why);
    else
        error_set(&db->failure, "cannot %s %s: %s; check the access to it and to its folder",
                  db->writes ? "write" : "read", db->path, why);
}

void db_open(struct db *db, const char *path, const char *name, bool writes)
{
    /* With a folder before it, no name means anything special to SQLite. */
    char *plain = memory_format("%s%s", *path == '/' ? "" : "./", path);
    int flags = SQLITE_OPEN_NOMUTEX | (writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);

    *db = (struct db){ .path = memory_text(name), .writes = writes };
    errno = 0;
    if (sqlite3_open_v2(plain, &db->handle, flags, NULL) != SQLITE_OK ||
        sqlite3_busy_timeout(db->handle, PATIENCE_MS) != SQLITE_OK ||
        sqlite3_create_function(db->handle, "checksum", -1, SQLITE_UTF8, NULL, checksum, NULL,
                                NULL) != SQLITE_OK)
        note_failure(db);
    else if (!writes) /* which lets SQLite read what is left of a file that was cut short */
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    free(plain);
}

void db_close(struct db *db)
{
    sqlite3_close(db->handle);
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
    sqlite3_file *file = NULL;

    if (!db->failed)
        sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file && file->pMethods && file->pMethods->xRead(file, bytes, (int)size, 0) == SQLITE_OK;
}

sqlite3_stmt *db_prepare(struct db *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;

    errno = 0;
    if (!db->failed && sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL) != SQLITE_OK)
        note_failure(db);
    return statement;
}

void db_bind(sqlite3_stmt *statement, const struct db_value *values, size_t count)
{
    sqlite3_reset(statement);
    for (size_t i = 0; statement && i < count; i++)
        if (values[i].text)
            sqlite3_bind_text(statement, (int)i + 1, values[i].text, -1, SQLITE_STATIC);
        else
            sqlite3_bind_int64(statement, (int)i + 1, (sqlite3_int64)values[i].number);
}

bool db_step(struct db *db, sqlite3_stmt *statement)
{
    errno = 0;

    int result = db->failed ? SQLITE_DONE : sqlite3_step(statement);

    if (result != SQLITE_ROW && result != SQLITE_DONE)
        note_failure(db);
    return result == SQLITE_ROW;
}

uint64_t db_number(sqlite3_stmt *statement, int column)
{
    return (uint64_t)sqlite3_column_int64(statement, column);
}

const char *db_text(sqlite3_stmt *statement, int column)
{
    const unsigned char *text = sqlite3_column_text(statement, column);

    return text ? (const char *)text : "";
}

void db_script(struct db *db, const char *sql)
{
    errno = 0;
    if (!db->failed && sqlite3_exec(db->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        note_failure(db);
}

uint64_t db_run(struct db *db, const char *sql, const struct db_value *values, size_t count)
{
    sqlite3_stmt *statement = db_prepare(db, sql);

    db_bind(statement, values, count);

    uint64_t number = db_step(db, statement) ? db_number(statement, 0) : 0;

    sqlite3_finalize(statement);
    return number;
}
