/*
 * A channel's end of its stream. It notes which probes the channel connects, and asks a file for
 * only those when it first reads. If one is connected after that, the file has to be read again.
 */
#pragma once

#include "dcu/sources/stream.h"

struct intake;

/* Takes `stream` over, and joins it at `*tick` as ring_join() does. */
struct intake *intake_new(struct stream *stream, uint64_t *tick);
void intake_free(struct intake *intake);
/* Borrowed until the next rewind or read. */
struct stream *intake_stream(const struct intake *intake);

/* As ring_passed(). */
uint64_t intake_passed(const struct intake *intake);
/* As ring_stand_aside(). */
void intake_stand_aside(struct intake *intake, bool leads);

void intake_want(struct intake *intake, uint32_t probe, bool plain);
/* Whether the chunks that it has read lack a probe that is wanted now. */
bool intake_lacks(struct intake *intake);
/* Starts again, from a new reading of the file. That frees the chunk that was last read. */
bool intake_rewind(struct intake *intake, struct error *err);

/* As ring_read(). Nothing before `from` is needed; only the first read takes that into account. */
enum outcome intake_read(struct intake *intake, uint64_t from, const struct chunk **out,
                         struct error *err);
/* Adds the name records that are new. After a rewind they all are. */
void intake_list_names(struct intake *intake, struct buffer *out);
/* False for a note that an earlier reading has given. */
bool intake_is_news(struct intake *intake, const char *note);
