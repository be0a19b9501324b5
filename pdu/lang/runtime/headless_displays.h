/*
 * Stands in for the console. A program that records or prints frames has displays of its own: the
 * library's, or else those that the source suggests. They are measured on its origin.
 */
#pragma once

#include "pdu/lang/runtime/state.h"

/* From `now` on. It also opens the diskette of the settings, if there is one. */
bool standin_start(struct runtime *runtime, struct error *err);
void standin_free(struct standin *standin);

/* These do nothing unless it is recording. */
void standin_take(struct standin *standin, const struct entry *entry);
bool standin_commit(struct standin *standin, struct error *err);
/* The same while the program is held up: it first brings the diskette up to the program's time. */
bool standin_sync(struct standin *standin, struct error *err);
void standin_alert(struct standin *standin, uint64_t tick, const char *text);
bool standin_stop_recording(struct standin *standin, struct error *err);

/* Takes over the runtime's interval. */
bool standin_set_interval(struct standin *standin, struct error *err);
/* A line of the console's prompt, as far as it makes sense without a screen. */
bool standin_obey(struct standin *standin, const char *line, struct error *err);
bool standin_print(struct standin *standin, const char *frame, struct buffer *out,
                   struct error *err);
