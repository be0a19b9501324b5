/*
 * The format of a diskette, which docs/diskettes.md describes. What a version means never changes:
 * a change that an older reader would misread takes a new number, and the old one is still read.
 */
#pragma once

#include "pdu/diskette/volume/db.h"
#include "signals-lib/plan.h"

enum {
    SCHEMA_APPLICATION = 0x5044534b, /* "PDSK" */
    SCHEMA_VERSION = 3,
    SCHEMA_CYCLE_EVENTS = 3, /* the first in which, under a clock, each high cycle is an event */
    SCHEMA_SENSOR = 2,       /* in the field `word` of columns and definitions */
    SCHEMA_TIMER = 3,        /* in that of columns: the spectrum is of its durations */
    SCHEMA_SIGNED = 4,       /* there too: a word in two's complement */
    SCHEMA_BUS = 5,          /* in that of either */
};

/* The columns that each table's checksum covers, in order. */
#define SCHEMA_VOLUME                                                                            \
    "set_id, number, keep, source, source_kind, format, tick_num, tick_den, cycles, origin_num," \
    "origin_den, sampled, utc_ns, created_ns, written_ns, displays, entries, first, last, "      \
    "continued"
#define SCHEMA_DISPLAY "id, words, kind, interval_num, interval_den, bin_num, bin_den, columns"
#define SCHEMA_COLUMN "display, place, name, first, width, word"
#define SCHEMA_ENTRY "id, tick, kind, display, start, length, covered, body"

/* The rows of the index `remarks`: alerts and kept frames. */
#define SCHEMA_REMARKS "kind >= 3"

/*
 * The table `volume` of any format, for reading. Before format 3 it has no `continued`, so the NULL
 * gets that name, and a NULL adds nothing to a checksum. Where it has, its own comes first.
 */
#define SCHEMA_ANY_VOLUME "(SELECT *, NULL AS continued FROM volume)"

/* What the field `word` says of a column; and back, once that has its width. */
unsigned schema_sort_of(const struct column *column);
void schema_take_sort(struct column *column, uint64_t sort);

/* Into a database that is empty. */
void schema_create(struct db *db);
/* Brings a volume that is about to be written to the newest format, in the caller's transaction. */
void schema_migrate(struct db *db);
