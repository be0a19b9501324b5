/*
 * One channel's way through its source: chunks from the ring go through the sampler, if there is
 * one, and the panel, to the units. Everything before the cursor has been measured, and nothing
 * at or after it; the cursor can stop at any tick.
 *
 * The functions that give an outcome do a bounded step of work, and are called until done.
 */
#pragma once

#include "dcu/kernels/kernels.h"
#include "dcu/sources/stream.h"
#include "isa/instruction.h"
#include "isa/selftest.h"

struct engine;

/* Takes `stream` over, and joins it at `tick` as ring_join() does. Records go to `outbox`. */
struct engine *engine_new(struct stream *stream, uint64_t tick, const struct kernels *kernels,
                          struct buffer *outbox);
void engine_free(struct engine *engine);

struct stream *engine_stream(const struct engine *engine);
/* Fills in what the engine knows: the cursor, the end, the progress. */
void engine_status(const struct engine *engine, struct status *status);
/* Adds the names of values that the source has given since the last call. */
void engine_list_names(struct engine *engine, struct buffer *out);
uint64_t engine_cursor(const struct engine *engine);
bool engine_has_ended(const struct engine *engine);
/* Whether a unit has wanted the batch to end since this was last asked. */
bool engine_take_urgency(struct engine *engine);
/* How many intervals have ended so far. */
uint64_t engine_intervals(const struct engine *engine);

/* Notes the probe that the instruction will connect, if any. A file may then be read again. */
void engine_expect(struct engine *engine, const struct instruction *in);
/* Done once the source is open, and gives every expected probe. All that follow need that. */
enum outcome engine_await_source(struct engine *engine, struct error *err);
/* The source as the panel sees it: after the sampling clock. */
const struct source_info *engine_info(const struct engine *engine);

/* CLOCK, RESAMPLE, and the instructions of the panel and units but SAMPLE and RECALL. */
bool engine_configure(struct engine *engine, const struct instruction *in, struct error *err);
/* Nodes or units of that part that are made from now on have an input stuck low. */
void engine_break(struct engine *engine, enum part part);
/* KNOWN, and whether the cursor has come to probes beyond that many. */
void engine_know(struct engine *engine, uint64_t entries);
bool engine_has_news(const struct engine *engine);
void engine_limit(struct engine *engine, uint64_t tick);

enum outcome engine_skip(struct engine *engine, uint64_t tick, struct error *err);
enum outcome engine_approach(struct engine *engine, uint64_t tick, struct error *err);
/* Done at `tick`, or at the end of the source. */
enum outcome engine_advance(struct engine *engine, uint64_t tick, struct error *err);
/* Done at the node's next rise, with *rose set, or at `deadline`. Call it before `horizon`. */
enum outcome engine_wait(struct engine *engine, uint16_t node, uint64_t deadline, uint64_t horizon,
                         bool *rose, struct error *err);
/* UNTIL: done at the first rise of any of its nodes, at or after the cursor, or at its tick. */
enum outcome engine_until(struct engine *engine, const struct instruction *in, struct error *err);
/* These read at the cursor. In a gap a level is low, and no state is sent. After the end a level is
 * low, and a state has the last levels. */
enum outcome engine_level(struct engine *engine, uint16_t node, bool *level, struct error *err);
enum outcome engine_sample(struct engine *engine, uint16_t unit, struct error *err);
enum outcome engine_look(struct engine *engine, struct error *err);
/* RECALL. It sends nothing at the start, and after a gap or a skip. */
bool engine_recall(struct engine *engine, uint16_t unit, struct error *err);
