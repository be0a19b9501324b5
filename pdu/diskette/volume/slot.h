/* An entry as it is stored: a row of the table `entries`. */
#pragma once

#include "pdu/diskette/diskette.h"
#include "pdu/diskette/volume/db.h"

struct slot {
    uint64_t tick;
    enum entry_kind kind;
    uint64_t display; /* from 1; 0 for all but records */
    uint64_t start, length, covered;
    const char *body;
};

/* The row begins with the columns of SCHEMA_ENTRY. The body is borrowed until the next step. */
static inline struct slot slot_of(sqlite3_stmt *row)
{
    return (struct slot){ .tick = db_number(row, 1),
                          .kind = (enum entry_kind)db_number(row, 2),
                          .display = db_number(row, 3),
                          .start = db_number(row, 4),
                          .length = db_number(row, 5),
                          .covered = db_number(row, 6),
                          .body = db_text(row, 7) };
}
