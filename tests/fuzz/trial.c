#include "tests/fuzz/trial.h"

#include <sys/eventfd.h>

#include "base/text.h"
#include "dcu/sources/stream.h"
#include "pdu/measure/job.h"
#include "tests/support/loopback.h"

void trial_check_chunk(const struct chunk *chunk, uint64_t start)
{
    uint64_t tick = chunk->start;

    INSIST(chunk->start == start && chunk->end >= start,
           "a chunk from %" PRIu64 " to %" PRIu64 " follows %" PRIu64, chunk->start, chunk->end,
           start);
    INSIST(chunk->lanes <= CHUNK_LANES_MAX, "a chunk has %" PRIu32 " lanes", chunk->lanes);
    for (size_t i = 0; i < chunk->change_count; i++) {
        const struct change *change = &chunk->changes[i];

        INSIST(change->tick >= tick && change->tick <= chunk->end, "a change is out of order");
        INSIST(change->lane < chunk->lanes, "a change is in a lane that the chunk lacks");
        tick = change->tick;
    }
}

bool trial_read(const char *name, const struct source_options *options, size_t most, bool *ended,
                struct error *err)
{
    struct streams streams;

    INSIST(streams_init(&streams, err), "%s", err->text);

    struct stream *stream = stream_open(&streams, name, options, err);
    uint64_t tick = 0;

    INSIST(stream, "%s", err->text);

    struct ring_reader *reader = ring_join(stream_ring(stream), &tick);
    enum outcome outcome = OUTCOME_DONE;

    for (*ended = false; most > 0 && !*ended && outcome != OUTCOME_FAULT;) {
        const struct chunk *chunk = NULL;

        outcome = ring_read(reader, &chunk, err);
        *ended = outcome == OUTCOME_DONE && !chunk;
        if (outcome == OUTCOME_STARVED) {
            poll(&(struct pollfd){ .fd = streams.wake, .events = POLLIN }, 1, -1);
            eventfd_read(streams.wake, &(eventfd_t){ 0 });
        } else if (outcome == OUTCOME_DONE && chunk) {
            trial_check_chunk(chunk, tick);
            tick = chunk->end;
            most--;
        }
    }
    ring_leave(reader);
    stream_close(stream);
    streams_free(&streams);
    return outcome != OUTCOME_FAULT;
}

struct output *trial_output(size_t choice)
{
    static const char *const formats[] = { "text", "csv", "json" };

    return output_new(formats[choice % COUNT_OF(formats)], -1, NULL);
}

bool trial_measure(struct job job, size_t choice, struct error *err)
{
    struct loopback loop = { 0 };

    if (!job.origin.link) {
        loopback_start(&loop);
        job.origin.link = loop.master;
    }
    job.output = trial_output(choice);

    bool ok = job_run(&job, err);

    INSIST(ok || !loop.master || !text_ends_with(err->text, "from one release"), "%s", err->text);
    output_free(job.output);
    if (loop.master)
        loopback_stop(&loop);
    return ok;
}
