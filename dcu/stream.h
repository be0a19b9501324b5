/*
 * An open source: its driver, running in a thread of its own, with its catalogue and ring. Files
 * and simulations get a stream for each channel. A pipe or a live source has one, which channels
 * share and which stays open for as long as the DCU does.
 */
#pragma once

#include "base/memory.h"
#include "dcu/catalogue.h"
#include "dcu/ring.h"
#include "dcu/sources/source.h"

struct stream;

/* All the streams of one DCU. */
struct streams {
    int wake; /* an eventfd, readable when a channel that was starved can go on */
    ARRAY(struct stream *) shared;
};

bool streams_init(struct streams *streams, struct error *err);
/* After every stream that was opened has been closed. */
void streams_free(struct streams *streams);

/* Never waits; the catalogue tells when the source is open, or why it is not. */
struct stream *stream_open(struct streams *streams, const char *name,
                           const struct source_options *options, struct error *err);
/* One more user, who closes it too. */
struct stream *stream_share(struct stream *stream);
void stream_close(struct stream *stream);

struct catalogue *stream_catalogue(struct stream *stream);
struct ring *stream_ring(struct stream *stream);
