/*
 * What lies before a trigger has gone by when the trigger comes. There are two ways back:
 *
 *  - A second channel joins the source in the DCU's backlog, or reads it anew, and traces the
 *    window. Only the window crosses the link.
 *  - A signal with a memory, such as a latch, depends on more of the past than any backlog holds,
 *    and so does all under a sampling clock. Those are traced all along, into a `struct recent`.
 */
#pragma once

#include "pdu/client/feed.h"

enum { BACKLOG_USUAL_BYTES = 32 << 20 }; /* where there is looking back, and no --backlog */

/* Before the source is opened, by whoever may want to read it a second time. */
void backlog_keep_unless_file(struct feed_source *source);
/* Whether the first way will do. */
bool backlog_suffices(const struct feed_source *source, bool has_memory);
/* Opens the channel after `first`'s, for a window that starts at `from`. */
struct feed *backlog_open(const struct feed *first, struct feed_source source, uint64_t from,
                          struct feed_listener listener, struct error *err);
