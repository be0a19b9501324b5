/*
 * SQLite, as the diskette uses it. A connection keeps its first failure and does nothing after it,
 * so a run of statements is checked once, at its end. Its SQL has one function more, checksum():
 * the CRC-32 of its arguments as text, each followed by a zero byte.
 */
#pragma once

#include "base/error.h"
#include "pdu/os/sqlite.h"

/* Two bytes of every SQLite file, which say whether its commits go to a write-ahead log. */
enum { DB_MODE_AT = 18, DB_MODE_SIZE = 2, DB_MODE_LOGGED = 2 };

struct db {
    sqlite3 *handle;
    char *path; /* for messages */
    bool writes, failed;
    bool busy;        /* the failure is that another connection was in the way */
    bool snapshot;    /* it takes no locks, and sees no later commit */
    bool lacks_log;   /* there is one, with commits in it, but it may not be read */
    bool foreign_log; /* there is one, but of another file, or of another state of this one */
    struct error failure;
    sqlite3_io_methods methods; /* of its file, once that is ignored */
};

/* Text, or if that is NULL, a number. */
struct db_value {
    const char *text;
    uint64_t number;
};

#define DB_TEXT(value) ((struct db_value){ .text = (value) })
#define DB_NUMBER(value) ((struct db_value){ .number = (uint64_t)(value) })
#define DB_VALUES(...)                        \
    (const struct db_value[]){ __VA_ARGS__ }, \
        sizeof((const struct db_value[]){ __VA_ARGS__ }) / sizeof(struct db_value)

/* Opens a file that is there, which messages call `name`. Close it whether or not that worked. */
void db_open(struct db *db, const char *path, const char *name, bool writes);
/* An empty one, in memory. */
void db_open_scratch(struct db *db, const char *name);
/*
 * Before the first statement of a connection that only reads. Whoever may read the file can then
 * query it, whatever the state of its log, and nothing is left beside it.
 */
void db_begin_reading(struct db *db);
/* Has a connection that only reads start anew, on the file alone. */
void db_ignore_log(struct db *db);
/* Has a connection read no more of its file: all but what is in the log or in memory is damage. */
void db_ignore_file(struct db *db);
/* Whether the file says that its commits go to a log. */
bool db_is_logged(struct db *db);
void db_close(struct db *db);
bool db_check(const struct db *db, struct error *err);
/* The path that SQLite names the log after: absolute, and without links. */
const char *db_file(struct db *db);
/* Whether only a new connection would see what is now under its name. */
bool db_is_stale(struct db *db);
/* The file's first bytes. A descriptor of our own would drop SQLite's locks when it was closed. */
bool db_peek(struct db *db, uint8_t *bytes, size_t size);

/* NULL after a failure, which all that follow can take. Release it with sqlite.sqlite3_finalize().
 */
sqlite3_stmt *db_prepare(struct db *db, const char *sql);
/* Rewinds it too. Texts are borrowed while it runs. */
void db_bind(sqlite3_stmt *statement, const struct db_value *values, size_t count);
/* Whether there is another row. */
bool db_step(struct db *db, sqlite3_stmt *statement);
uint64_t db_number(sqlite3_stmt *statement, int column);
/* Never NULL. Borrowed until the next step. */
const char *db_text(sqlite3_stmt *statement, int column);

void db_script(struct db *db, const char *sql);
/* Runs one statement, and gives the first number of its result, or 0. */
uint64_t db_run(struct db *db, const char *sql, const struct db_value *values, size_t count);
