/* What a diskette measures: its displays, numbered in the order they came, and the definitions. */
#pragma once

#include "pdu/diskette/volume/db.h"
#include "signals-lib/library.h"
#include "signals-lib/plan.h"

/* A display's unit is its place here. All zeros is an empty display table. */
struct display_table {
    struct plan *plans[PLAN_UNITS];
    struct ratio bins[PLAN_UNITS]; /* of a spectrum, once it has chosen; else 0 */
    size_t count;
};

/* Whether `b` is `a`, or what `a` has grown into. */
bool display_table_continues(const struct plan *a, const struct plan *b);
/* Gives `known` the columns that `plan` has gained. False if there are none. */
bool display_table_grow(struct plan *known, const struct plan *plan);

void display_table_free(struct display_table *table);
/*
 * The place of the display that measures what `plan` does, or `count`. Spectra with other bins do
 * not add up, and so are other displays; a `bin` of 0 goes with any.
 */
size_t display_table_find(const struct display_table *table, const struct plan *plan,
                          struct ratio bin);
/* Copies the plan. There must be room. */
void display_table_add(struct display_table *table, const struct plan *plan);

void display_table_save(const struct display_table *table, size_t place, struct db *db);
/* Adds the stored displays that it lacks, until it has `count`. False if one is damaged. */
bool display_table_load(struct display_table *table, struct db *db, uint64_t count);

/* Stores those that are new or have changed, as in force from `tick`. */
void definitions_save(const struct library *library, uint64_t tick, struct db *db);
/* A name that the displays rest on, and that `library` defines otherwise than `db`; or NULL. */
const char *definitions_find_changed(const struct display_table *table,
                                     const struct library *library, struct db *db);
/* The latest of each name, as lines of a library, for the caller to free. */
char *definitions_load(struct db *db);
