/*
 * Reads the entries of one volume by their ids, which count from 1 in order of tick. They are
 * fetched some at a time, so that no lock is held between calls, and checked as they come.
 */
#pragma once

#include "pdu/diskette/volume/slot.h"
#include "pdu/diskette/volume/volume.h"

struct entry_reader;

/* The caller frees the header. */
struct entry_reader *entry_reader_open(const char *path, struct header *header, struct error *err);
void entry_reader_close(struct entry_reader *reader);
/* For the other tables. Its last failure is forgotten, as damage is only ever local. */
struct db *entry_reader_db(struct entry_reader *reader);

/* NULL if it is damaged; else borrowed until the next call. `direction` says which come next. */
const struct slot *entry_reader_read(struct entry_reader *reader, uint64_t id,
                                     enum search_direction direction);
/* Of the first `count` entries, the first that is, or if damaged may be, at `tick` or later. */
uint64_t entry_reader_find_tick(struct entry_reader *reader, uint64_t count, uint64_t tick);
/* The nearest alert or kept frame from `id` on, or back; 0 if there is none, `id` if in doubt. */
uint64_t entry_reader_find_remark(struct entry_reader *reader, uint64_t id,
                                  enum search_direction direction);
