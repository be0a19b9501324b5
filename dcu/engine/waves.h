/* What the engine does for a waveform: it reads a source once more, and answers about its rows. */
#pragma once

#include "dcu/engine/engine.h"

/*
 * REVISIT: an engine on the source of `first`, which is open. With a clock like that of `first`, it
 * has the same cycles. If it `leads`, a pipe no longer waits for its slowest channel.
 */
struct engine *engine_revisit(const struct engine *first, bool leads, const struct kernels *kernels,
                              struct buffer *outbox, struct error *err);
/* CELLS, FIRST, LAST and DIGEST. */
enum outcome engine_ask_waveform(struct engine *engine, const struct instruction *in,
                                 struct error *err);

/* For engine.c, after an external clock has made `cycles` of a chunk of the source. */
void engine_note_cycles(struct engine *engine, const struct chunk *chunk,
                        const struct chunk *cycles);
