/* Standard error: notes, errors, the trace and the progress bar. And what a terminal can show. */
#pragma once

#include "base/error.h"
#include "base/timebase.h"

extern const struct notes messages_notes, messages_trace;

/* An error, or a gate's finding. */
void messages_say(const char *text);
/* A command to paste, byte for byte. One that could steer a terminal is left out. */
void messages_suggest(const char *purpose, const char *command);
/* On a terminal, once the work has taken a while. `share` is from 0 to 1, or -1 if not known. */
void messages_show_progress(const struct timebase *base, uint64_t cursor, double share);
void messages_clear_progress(void);
/* How many notes and errors there have been. */
uint64_t messages_count(void);

/* Whether the locale has no more than ASCII. */
bool terminal_is_ascii(void);
/* A time with "us" in place of its micro sign, if so. */
struct label terminal_label(struct label time);
/* False, leaving both as they are, where `fd` is no terminal. */
bool terminal_size(int fd, int *columns, int *rows);
