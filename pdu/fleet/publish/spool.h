/*
 * A publisher's messages, from when they are made until the servers have them: a bounded queue in
 * an SQLite file, which outlives the process. Its numbers go on from run to run, so a viewer can
 * tell both a message that comes twice and one that never came. It is not for two threads at once.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct spool;

/* Makes the file if need be, and keeps every other process out of it. */
struct spool *spool_open(const char *path, uint64_t most_bytes, struct error *err);
void spool_close(struct spool *spool);

/* Tells this file's numbers from those of any other. */
const char *spool_id(const struct spool *spool);
uint64_t spool_count(const struct spool *spool);
/* How many messages have been pushed out, to make room, since it was opened. */
uint64_t spool_dropped(const struct spool *spool);

bool spool_add(struct spool *spool, const char *text, struct error *err);
/* The oldest message's number, from 1, with its text in `out`; 0 if there is none. */
uint64_t spool_peek(struct spool *spool, struct buffer *out);
/* Does nothing if that one has been pushed out meanwhile. */
void spool_remove(struct spool *spool, uint64_t number);
