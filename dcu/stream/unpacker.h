/*
 * Turns chunks into blocks, drawing only the probes that are connected. It follows the level of
 * every other probe too, so one can be connected at any time.
 */
#pragma once

#include "base/error.h"
#include "dcu/kernels/kernels.h"
#include "dcu/stream/block.h"
#include "dcu/stream/chunk.h"

struct decoder;

struct decoder *decoder_new(const struct kernels *kernels);
void decoder_free(struct decoder *decoder);

/* From now on decoder_fill() draws the probe into `trace`; NULL disconnects it. */
void decoder_connect(struct decoder *decoder, uint32_t probe, struct trace *trace);
/* The same for a trace that is high while a sensor's last reading is from `least` to `most`. It
 * gets a `*probe` to be disconnected by. */
bool decoder_compare(struct decoder *decoder, uint32_t lane, double least, double most,
                     struct trace *trace, uint32_t *probe, struct error *err);
bool decoder_is_connected(const struct decoder *decoder, uint32_t probe);

/* Every chunk is entered and then left, in order, even one that is not measured. */
void decoder_enter(struct decoder *decoder, const struct chunk *chunk);
void decoder_leave(struct decoder *decoder);

/*
 * Makes a block that starts at `from`, in the present chunk, and ends by `until`. This only looks
 * ahead: the next block may start anywhere from `from` on. The times are borrowed until then.
 */
struct block decoder_fill(struct decoder *decoder, uint64_t from, uint64_t until);
/* No block will start before `tick`, which lies in or at the end of the last one. */
void decoder_pass(struct decoder *decoder, uint64_t tick);
/* A connected probe's level just before the `tick` that was last passed. */
bool decoder_level_before(const struct decoder *decoder, uint32_t probe, uint64_t tick);
