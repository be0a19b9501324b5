/*
 * The ring of chunks between one source's thread and the channels that read it. It stands before
 * the panel, and knows every lane's level at its oldest chunk, so a reader can join at any tick
 * that it still holds.
 *
 * A paced ring makes the source wait for its slowest reader, and keeps `backlog` bytes behind
 * that one. A live ring never waits: it keeps the last `backlog` bytes, and a reader that falls
 * out of those gets a gap. All readers belong to one thread.
 */
#pragma once

#include "base/error.h"
#include "dcu/stream/chunk.h"
#include "dcu/stream/demand.h"

struct ring;
struct ring_reader;
struct ring_room;

/* The ring writes to the eventfd `wake` when a reader that was starved can go on. */
struct ring *ring_new(bool live, uint64_t backlog, int wake);
/*
 * From now on that waits until several chunks are ready, since waking a thread costs the source as
 * much as filling a room. It is for a source that never pauses.
 */
void ring_batch(struct ring *ring);
/* Raises the backlog to that many bytes, if it is less. */
void ring_keep_at_least(struct ring *ring, uint64_t backlog);
/* After its readers have left, and its source has ended. */
void ring_free(struct ring *ring);

/* For the source: memory for one chunk's samples or changes, which ring_publish() takes back. */
void *ring_room(struct ring *ring, size_t size);
/* The chunk's data are the first `used` bytes of the room. Its gap and note are copied. */
void ring_publish(struct ring *ring, const struct chunk *chunk, size_t used);
/*
 * The same for a source with several threads, each of which may hold rooms. A `writer` gets those
 * that it has had before, which its core may still have in its cache.
 */
struct ring_room *ring_room_take(struct ring *ring, size_t size, unsigned writer);
uint8_t *ring_room_bytes(struct ring_room *room);
void ring_publish_room(struct ring *ring, const struct chunk *chunk, struct ring_room *room);
/* One that will not be published; it may be NULL. */
void ring_room_free(struct ring_room *room);
/* No more will come; `failure` is NULL at a proper end. */
void ring_end(struct ring *ring, const struct error *failure);
/* The source need not wait any longer: from now on, what it publishes is dropped. */
void ring_stop(struct ring *ring);

/*
 * The first demand stands, and is returned to all; reading before there is one demands everything.
 * It lives as long as the ring.
 */
const struct demand *ring_demand(struct ring *ring, const struct demand *demand);
/* For the source. NULL while there is none, or if it waits, once the ring is stopped. */
const struct demand *ring_demanded(struct ring *ring, bool wait);

/* Joins at `*tick`. For TICK_NEVER it picks one: now if live, else where the slowest reader is. */
struct ring_reader *ring_join(struct ring *ring, uint64_t *tick);
/* The first tick that it holds. */
uint64_t ring_oldest(struct ring *ring);
/*
 * A paced ring no longer waits for this reader, who may get a gap. If it `leads`, the ring waits
 * from now on only for whichever reader has come furthest.
 */
void ring_stand_aside(struct ring_reader *reader, bool leads);
/* How far the reader has come, in percent of the backlog; 0 without one, and if the ring is live.
 */
uint64_t ring_passed(const struct ring_reader *reader);
void ring_leave(struct ring_reader *reader);
/* The next chunk, borrowed until the next call; NULL, and done, at the end. Never waits. */
enum outcome ring_read(struct ring_reader *reader, const struct chunk **out, struct error *err);
