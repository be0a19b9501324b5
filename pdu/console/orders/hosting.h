/*
 * The console as a host of the measurement language. Frame 16's program has a channel, and the
 * statements of the : prompt have another, so both run beside the displays.
 */
#pragma once

#include "pdu/console/orders/orders.h"

/* Runs the text of frame 16, in place of any program that is running. */
bool hosting_run(struct desk *desk, char *const *arguments, size_t count, struct error *err);
/* Its finally blocks run; a second time, they are broken off too. It also ends a statement. */
bool hosting_stop(struct desk *desk, struct error *err);

/* Whether a line that was typed at the prompt is one for the language. */
bool hosting_wants(const struct desk *desk, const char *line);
bool hosting_enter(struct desk *desk, const char *line, struct error *err);
void hosting_complete(const struct desk *desk, const char *start, word_list *out);

/* Does what can be done without waiting. Returns when to call it again, unless the link wakes. */
uint64_t hosting_step(struct desk *desk);
/* Whether a program or a statement has not ended yet. */
bool hosting_is_busy(const struct desk *desk);
void hosting_free(struct desk *desk);
