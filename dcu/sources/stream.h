/*
 * An open source: its driver, running in a thread of its own, with its catalogue and ring. Files
 * and simulations get a stream for each channel. A pipe or a live source has one, which channels
 * share and which stays open for as long as the DCU does.
 */
#pragma once

#include "base/memory.h"
#include "dcu/sources/source.h"
#include "dcu/stream/catalogue.h"
#include "dcu/stream/ring.h"

struct stream;

/* All the streams of one DCU. */
struct streams {
    int wake; /* an eventfd, readable when a channel that was starved can go on */
    ARRAY(struct stream *) shared;
    struct stream *served; /* by a shared DCU, which opens nothing else; NULL in a private one */
};

bool streams_init(struct streams *streams, struct error *err);
/* After every stream that was opened has been closed. */
void streams_free(struct streams *streams);
/* Starts the source, and makes it live. From now on every name opens it. */
bool streams_serve(struct streams *streams, const char *name, const struct source_options *options,
                   bool outputs_allowed, struct error *err);

/* Never waits; the catalogue tells when the source is open, or why it is not. */
struct stream *stream_open(struct streams *streams, const char *name,
                           const struct source_options *options, struct error *err);
/* A new stream of the same file or simulation. It fails if that has changed since the first was
 * opened. */
struct stream *stream_reopen(const struct stream *stream, struct error *err);
/* One more user, who closes it too. */
struct stream *stream_share(struct stream *stream);
void stream_close(struct stream *stream);

/* Of an open source: asks for that much. False if the first to ask has settled for less. */
bool stream_demand(struct stream *stream, const struct demand *demand);
bool stream_picks_lanes(const struct stream *stream);
/* Of an open source: as LOOKBACK. It fails if a live one has no room for that many. */
bool stream_look_back(struct stream *stream, uint64_t samples, struct error *err);

/* Busy until the driver has returned, which wakes the streams' owner. */
enum outcome stream_outcome(struct stream *stream, struct error *err);
/* Drives the output `probe` of an open source. */
bool stream_output(struct stream *stream, uint32_t probe, bool level, struct error *err);

/* Starved until it is done. */
enum outcome stream_order(struct stream *stream, struct order *order, struct error *err);
/* Of a live source that is open: tick 0 by the machine's clock. */
uint64_t stream_origin_ns(const struct stream *stream);

/* The identities that its files had when it was opened. */
const char *stream_files(const struct stream *stream);
struct catalogue *stream_catalogue(struct stream *stream);
struct ring *stream_ring(struct stream *stream);
