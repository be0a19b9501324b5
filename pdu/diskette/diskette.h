/*
 * Reads a diskette, or a set of volumes as if it were one; it may still be being written. Only
 * what passes its checksum is ever handed out: the rest is skipped, and diskette_is_whole() tells.
 * Memory does not grow with the length, and no lock is held between calls.
 */
#pragma once

#include "pdu/diskette/label.h"
#include "signals-lib/results/kept_moment.h"
#include "signals-lib/results/search.h"

struct diskette;

/* It stands before the first entry. */
struct diskette *diskette_open(const char *path, struct error *err);
void diskette_close(struct diskette *diskette);
/* The pointer, and each plan, holds until the diskette closes; the rest until the next refresh. */
const struct contents *diskette_contents(const struct diskette *diskette);

/* Goes to the first interval that ends after `tick`, or anything else that is at it or later. */
void diskette_seek(struct diskette *diskette, uint64_t tick);
/* In order of `tick`. False at the end, which a refresh may move. */
bool diskette_next(struct diskette *diskette, struct entry *out);
/* Takes in what has been recorded since: entries, displays and volumes. True if there was any. */
bool diskette_refresh(struct diskette *diskette);
/* False if damage has been met so far, and then `err` says where. */
bool diskette_is_whole(const struct diskette *diskette, struct error *err);

/* Its evidence, in order of time. The caller frees the list. */
kept_moment_list diskette_moments(struct diskette *diskette);
/* All that it has of the row with exactly that name, in no order. They may overlap. */
void diskette_each_excerpt(struct diskette *diskette, const char *row, excerpt_visitor *visit,
                           void *context);

/* Reads a time on the source's own axis, as records or frames print it. The caller adds the place.
 */
bool diskette_parse_time(const struct diskette *diskette, const char *text, uint64_t *tick,
                         struct error *err);

/*
 * The nearest match whose `tick` is after `from`, or before it; forward from 0 takes in tick 0 too.
 * The worst is sought on the whole diskette, whatever `from` and `direction`. False: there is none.
 * It does not move the place of diskette_next().
 */
bool diskette_find(struct diskette *diskette, const struct search *search, uint64_t from,
                   enum search_direction direction, struct entry *out);
