/* The names of values on a diskette, so that playing it needs no library and no ELF file. */
#pragma once

#include "pdu/diskette/volume/db.h"
#include "signals-lib/plan.h"

/* All that a stored display knows. */
void name_table_save(const struct plan *stored, struct db *db);
/* Gives the stored display those that go with a record of `plan`, and saves the new ones. */
void name_table_learn(struct plan *stored, const struct plan *plan, const struct record *record,
                      struct db *db);
/* Adds the volume's to the displays. A damaged row is passed over, and its value has no name. */
void name_table_load(struct plan *const *plans, size_t count, struct db *db);
