/* CALL and LEVEL: the instructions that a source's driver carries out, in time of its own. */
#pragma once

#include "dcu/sources/stream.h"
#include "isa/instruction.h"

/* One step. `*order` is all zeros at first, and keeps the state until it is done or fails. */
enum outcome driver_request_run(struct order *order, struct stream *stream,
                                const struct instruction *in, uint64_t cursor,
                                struct buffer *outbox, struct error *err);
