/* One capture from start to end: some signals of a source, whole or around a trigger. */
#pragma once

#include "pdu/client/feed.h"
#include "pdu/output/waveform/writer.h"

struct capture {
    struct master *master;
    struct feed_source source;
    const struct library *library;
    const struct display *display; /* a state display: the signals, and any trigger */
    const char *start, *length;    /* --start and --for, or NULL */
    const char *before, *after;    /* the same */
    struct writer *writer;
    const struct notes *notes;
    /* As in a job. */
    void (*show_progress)(const struct timebase *base, uint64_t cursor, double share);
};

/* An interrupt finishes the file early; where the capture had an end, that is a failure too. */
bool capture_run(const struct capture *capture, struct error *err);
