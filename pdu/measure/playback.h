/* For an origin that has ORIGIN_SEEKS: going to any time in it, and reading it entry by entry. */
#pragma once

#include "pdu/measure/origin.h"
#include "signals-lib/results/kept_moment.h"
#include "signals-lib/results/search.h"

/* Goes to the first interval that ends after `tick`. Its measurements start afresh from there. */
void playback_seek(struct origin *origin, uint64_t tick);
/* The next entry, which holds until the next call; NULL at the end. It stays the next. */
const struct entry *playback_peek(struct origin *origin);
/* The same, but it is passed, and no measurement sees it. */
const struct entry *playback_next(struct origin *origin);
/* Takes in what has been recorded since. True if there was any. */
bool playback_refresh(struct origin *origin);

/* Those that it has kept evidence of, in order of time. Borrowed until the next refresh. */
const kept_moment_list *playback_moments(struct origin *origin);

/* A measurement that gives the results of one recorded display, just as they are. */
struct measurement *playback_add(struct origin *origin, const struct plan *recorded,
                                 struct sink sink);

/* Reads a time on the source's own axis, as records or frames print it. The caller adds the place.
 */
bool playback_parse_time(const struct origin *origin, const char *text, uint64_t *tick,
                         struct error *err);
/* As diskette_find(). Seek before reading on. */
bool playback_find(struct origin *origin, const struct search *search, uint64_t from,
                   enum search_direction direction, struct entry *out);
