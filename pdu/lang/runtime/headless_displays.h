/*
 * Stands in for the console. A program that records or prints frames has displays of its own: the
 * library's, or else those that the source suggests. They are measured on its origin.
 */
#pragma once

#include "pdu/lang/runtime/state.h"

/* From `now` on. It also opens the diskette of the settings, if there is one. */
bool headless_displays_start(struct runtime *runtime, struct error *err);
void headless_displays_free(struct headless_displays *headless);

/* NULL unless it is recording. */
struct recorder *headless_displays_recorder(const struct headless_displays *headless);
/* These do nothing unless it is recording. */
void headless_displays_take(struct headless_displays *headless, const struct entry *entry);
bool headless_displays_commit(struct headless_displays *headless, struct error *err);
/* The same while the program is held up: it first brings the diskette up to the program's time. */
bool headless_displays_sync(struct headless_displays *headless, struct error *err);
void headless_displays_alert(struct headless_displays *headless, uint64_t tick, const char *text);
bool headless_displays_stop_recording(struct headless_displays *headless, struct error *err);

/* Takes over the runtime's interval. */
bool headless_displays_set_interval(struct headless_displays *headless, struct error *err);
/* A line of the console's prompt, as far as it makes sense without a screen. */
bool headless_displays_obey(struct headless_displays *headless, const char *line,
                            struct error *err);
bool headless_displays_print(struct headless_displays *headless, const char *frame,
                             struct buffer *out, struct error *err);
