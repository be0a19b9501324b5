/* SQLite, which is loaded on demand: linking it would add a tenth to the time of a short run. */
#pragma once

#include <sqlite3.h>

#include "base/loader.h"

/* clang-format off */
#define SQLITE_FUNCTIONS(X) \
    X(sqlite3_bind_int64) X(sqlite3_bind_text) X(sqlite3_busy_timeout) X(sqlite3_changes) \
    X(sqlite3_close) X(sqlite3_column_int64) X(sqlite3_column_text) X(sqlite3_create_function) \
    X(sqlite3_db_config) X(sqlite3_db_filename) X(sqlite3_errcode) X(sqlite3_errmsg) \
    X(sqlite3_errstr) X(sqlite3_exec) X(sqlite3_file_control) X(sqlite3_finalize) \
    X(sqlite3_free) X(sqlite3_get_autocommit) X(sqlite3_open_v2) X(sqlite3_prepare_v2) \
    X(sqlite3_reset) X(sqlite3_result_int64) X(sqlite3_serialize) X(sqlite3_step) \
    X(sqlite3_value_bytes) X(sqlite3_value_text) X(sqlite3_wal_checkpoint_v2)
/* clang-format on */

extern struct sqlite {
    SQLITE_FUNCTIONS(LOADER_POINTER)
} sqlite;

/* Ends the program if it cannot, as starting it without a linked library would. */
void sqlite_load(void);
/* Whether the regular file starts as a database does. This never drops the locks that SQLite holds.
 */
bool sqlite_is_database(const char *path);
