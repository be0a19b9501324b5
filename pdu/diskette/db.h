/*
 * SQLite, as the diskette uses it. A connection keeps its first failure and does nothing after it,
 * so a run of statements is checked once, at its end. Its SQL has one function more, checksum():
 * the CRC-32 of its arguments as text, each followed by a zero byte.
 */
#pragma once

#include <sqlite3.h>

#include "base/error.h"

struct db {
    sqlite3 *handle;
    char *path; /* for messages */
    bool writes, failed;
    struct error failure;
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
void db_close(struct db *db);
bool db_check(const struct db *db, struct error *err);
/* The file's first bytes. A descriptor of our own would drop SQLite's locks when it was closed. */
bool db_peek(struct db *db, uint8_t *bytes, size_t size);

/* NULL after a failure, which all that follow can take. Release it with sqlite3_finalize(). */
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
