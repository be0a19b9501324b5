/* For tests of live sources: shared DCUs, pseudo-terminals, and totals of a run that goes on. */
#pragma once

#include "tests/support/shell.h"

/* Starts "dcu --listen link ARGUMENTS", with its messages in the file "log", and waits for it. */
pid_t live_listen(const char *arguments);
/*
 * Starts "pdu ARGUMENTS --format json", writing to the files NAME and NAME.err, and waits until its
 * source is open.
 */
pid_t live_follow(const char *name, const char *arguments);
/* Waits until the file has that many more lines that hold `text`. */
void live_await_more(const char *name, const char *text, unsigned count);

/* The sums over one signal's activity records, in seconds, and over all gap records. */
struct live_totals {
    uint64_t intervals, pulses, gaps;
    double length, covered, active, gap_length;
};

struct live_totals live_total(const char *name, const char *signal);

/* The near side is the device; the far side is the port, which a symbolic link names. */
struct pty {
    int near, far;
    const char *link;
};

struct pty pty_plug(const char *link);
void pty_unplug(struct pty *pty);
void pty_write(const struct pty *pty, const void *bytes, size_t size);
