/* One measurement from start to end: some displays of one source, handed to an output. */
#pragma once

#include "pdu/feed.h"
#include "pdu/output/output.h"

struct job {
    struct master *master;
    struct feed_source source;
    const struct library *library;
    const struct display *displays;
    size_t display_count;
    const char *start, *length; /* --start and --for, or NULL */
    bool piecemeal;  /* --for does not lengthen the default interval, unless the source is a file */
    bool paced;      /* a file, or a simulation with an end, keeps to the clock too */
    bool few_states; /* state displays give only the first triggers of each interval, */
    const char *state_interval; /* which is this, or with NULL the default */
    struct output *output;
    const struct notes *notes;
    /* Called after each batch, if it is not NULL, with the share of the work done, or -1. */
    void (*show_progress)(const struct timebase *base, uint64_t cursor, double share);
    /* Called between batches, if it is not NULL, while the link is free for other work. */
    void (*attend)(void *context, struct feed *feed);
    void *context;
};

/* An interrupt ends it early, with what has been measured; for a file, that is a failure. */
bool job_run(const struct job *job, struct error *err);

/* The interval for a source that has no end: a second, or a million cycles. */
struct ratio job_default_interval(const struct timebase *base);
