/*
 * Turns chunks into blocks, drawing only the probes that are connected. It follows the level of
 * every other probe too, so one can be connected at any time.
 */
#pragma once

#include "base/error.h"
#include "dcu/kernels/kernels.h"
#include "dcu/stream/block.h"
#include "dcu/stream/chunk.h"

struct unpacker;

/* If `clocked`, any tick can have an event, so each gets a row even where nothing changes. */
struct unpacker *unpacker_new(const struct kernels *kernels, bool clocked);
void unpacker_free(struct unpacker *unpacker);

/* From now on unpacker_fill() draws the probe into `trace`; NULL disconnects it. */
void unpacker_connect(struct unpacker *unpacker, uint32_t probe, struct trace *trace);
/* The same for a trace that is high while a sensor's last reading is from `least` to `most`. It
 * gets a `*probe` to be disconnected by. */
bool unpacker_compare(struct unpacker *unpacker, uint32_t lane, double least, double most,
                      struct trace *trace, uint32_t *probe, struct error *err);
bool unpacker_is_connected(const struct unpacker *unpacker, uint32_t probe);

/* Every chunk is entered and then left, in order, even one that is not measured. */
void unpacker_enter(struct unpacker *unpacker, const struct chunk *chunk);
void unpacker_leave(struct unpacker *unpacker);
/* Forgets every level, for a source that starts again. */
void unpacker_rewind(struct unpacker *unpacker);

/*
 * Makes a block that starts at `from`, in the present chunk, and ends by `until`. This only looks
 * ahead: the next block may start anywhere from `from` on. The times are borrowed until then.
 */
struct block unpacker_fill(struct unpacker *unpacker, uint64_t from, uint64_t until);
/* No block will start before `tick`, which lies in or at the end of the last one. */
void unpacker_pass(struct unpacker *unpacker, uint64_t tick);
/* A connected probe's level just before the `tick` that was last passed. */
bool unpacker_level_before(const struct unpacker *unpacker, uint32_t probe, uint64_t tick);
/* Of a probe that was unknown there: its last known level. */
enum level unpacker_last_known(const struct unpacker *unpacker, uint32_t probe);
/* Of 64 probes, at the start of a block of changes; of samples, only the last two. */
struct lane_levels {
    uint64_t now, unknown;
    uint64_t last_known, any; /* before the block, and which have had one */
};

/* `tick` is where the present block starts. `twin` is a lane too, or 0. */
struct lane_levels unpacker_lane(const struct unpacker *unpacker, uint32_t lane, uint32_t twin,
                                 uint64_t tick);
/* No level from before `tick` is a last known one any more. */
void unpacker_forget(struct unpacker *unpacker, uint64_t tick);
