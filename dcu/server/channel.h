/*
 * A channel carries out requests: runs of instructions, each checked as it comes. It has its own
 * source, cursor, panel, units and program. A reply is one batch: the records so far, and a
 * status. The rest of an unfinished request waits for an empty one.
 */
#pragma once

#include "dcu/sources/stream.h"

struct channel;

/* `siblings` are the ISA_CHANNELS channels of the same link, NULL where there is none. */
struct channel *channel_new(struct streams *streams, struct channel *const *siblings);
void channel_free(struct channel *channel);

void channel_request(struct channel *channel, const uint8_t *code, size_t size);
/* Works until `until_ns`. Done when the request is, or has failed, or the batch is full. */
enum outcome channel_work(struct channel *channel, uint64_t until_ns);
/* Whether it has stopped within an instruction that takes time, and not between two. */
bool channel_is_midway(const struct channel *channel);
bool channel_has_records(const struct channel *channel);
/* Whether INJECT has asked for damage to its frames. NULL has not. */
bool channel_has_broken_link(const struct channel *channel);
/* Ends the batch, and puts it in place of what `reply` held. */
void channel_reply(struct channel *channel, struct buffer *reply);
