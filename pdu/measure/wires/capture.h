/* One capture from start to end: some signals of a source, whole or around triggers. */
#pragma once

#include "pdu/measure/origin.h"
#include "pdu/os/file_series.h"
#include "pdu/output/waveform/writer.h"

struct capture {
    struct origin_settings origin;
    const struct display *display; /* a state display: the signals, and any trigger */
    const char *before, *after;    /* or NULL */
    struct writer *writer;
    /* Or NULL. Each trigger gets one of these files, and the writer only tells their format. */
    struct file_series *files;
    /* As in a job. */
    void (*show_progress)(const struct timebase *base, uint64_t cursor, double share);
};

/* An interrupt finishes the file early; where the capture had an end, that is a failure too. */
bool capture_run(const struct capture *capture, struct error *err);
