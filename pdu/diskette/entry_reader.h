/*
 * Reads the entries of one volume by their ids, which count from 1 in order of tick. They are
 * fetched some at a time, so that no lock is held between calls, and checked as they come.
 */
#pragma once

#include "pdu/diskette/slot.h"
#include "pdu/diskette/volume.h"

struct reel;

/* The caller frees the header. */
struct reel *reel_open(const char *path, struct header *header, struct error *err);
void reel_close(struct reel *reel);
/* For the other tables. Its last failure is forgotten, as damage is only ever local. */
struct db *reel_db(struct reel *reel);

/* NULL if it is damaged; else borrowed until the next call. `direction` says which come next. */
const struct slot *reel_read(struct reel *reel, uint64_t id, enum search_direction direction);
/* Of the first `count` entries, the first that is, or if damaged may be, at `tick` or later. */
uint64_t reel_find_tick(struct reel *reel, uint64_t count, uint64_t tick);
/* The nearest alert or kept frame from `id` on, or back; 0 if there is none, `id` if in doubt. */
uint64_t reel_find_remark(struct reel *reel, uint64_t id, enum search_direction direction);
