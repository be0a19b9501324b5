/*
 * The sampling clocks. A sampler stands between the source and the panel, and turns each chunk
 * into one whose ticks are samples. It keeps every probe, so they can still be connected at any
 * time. A list of changes stays one, with new times, so idle time is free at any rate.
 */
#pragma once

#include "dcu/engine/panel/panel.h"

struct sampler;

/* Samples before each rise of `clock`, from tick `from` on. It takes the clock's panel over. */
struct sampler *sampler_new_external(struct panel *panel, const struct trace *clock, uint64_t from);
/* Sample j is the tick in force at j * `step`. */
struct sampler *sampler_new_internal(struct ratio step);
void sampler_free(struct sampler *sampler);
/* Before its first chunk: the number that its first cycle is to have. */
void sampler_count_from(struct sampler *sampler, uint64_t cycle);
/* Before its first chunk: has it send `cycle` records. False if its clock is not external. */
bool sampler_tell_cycles(struct sampler *sampler, struct buffer *outbox);
/* The first of the source's ticks that the samples from number `sample` on depend on. */
uint64_t sampler_needs_from(const struct sampler *sampler, uint64_t sample);
/* For a source that starts again. No `cycle` record is sent twice. */
void sampler_rewind(struct sampler *sampler);

/*
 * For an external one without a panel, whose owner finds the clock's rises in each chunk. The
 * result is as that of sampler_convert().
 */
const struct chunk *sampler_convert_at(struct sampler *sampler, const struct chunk *chunk,
                                       const uint64_t *rises, size_t count);
/* The same for the changes of a chunk that has no length, which the next one will have. */
void sampler_hold(struct sampler *sampler, const struct change *changes, size_t count);
/* The result is borrowed until the next call, and for no longer than `chunk` is. */
const struct chunk *sampler_convert(struct sampler *sampler, const struct chunk *chunk,
                                    struct error *err);
