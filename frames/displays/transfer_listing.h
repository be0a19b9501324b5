/*
 * Transfers as lines of text, for reading and for grep: each line has its own time, and where
 * there are several buses, its bus. A UART's frames are gathered into lines of text, or where they
 * are no text, into rows of words.
 */
#pragma once

#include "signals-lib/plan.h"

struct transfer_listing;

typedef ARRAY(struct time_range) time_range_list;

/* Lines go to `out`, and have nothing in them that a terminal would obey. All is borrowed. */
struct transfer_listing *transfer_listing_new(const struct timebase *base, bool ascii,
                                              struct buffer *out);
void transfer_listing_free(struct transfer_listing *listing);

/* From now on, it adds when each line was to `times`. */
void transfer_listing_keep_times(struct transfer_listing *listing, time_range_list *times);
/* Adds the fields that it has, each after a space; unless `named`, an address as a bare number. */
void transfer_listing_add_fields(struct buffer *out, const struct transfer *transfer, bool named);
/* Learns a decode display's buses, so that the first lines already have room for all names. */
void transfer_listing_meet(struct transfer_listing *listing, const struct plan *plan);
/* The line that stands over the others. */
void transfer_listing_add_heading(const struct transfer_listing *listing);
void transfer_listing_take(struct transfer_listing *listing, const struct plan *plan,
                           const struct record *record);
/* No more transfers end before `tick`, so lines that a pause has ended are written. */
void transfer_listing_pass(struct transfer_listing *listing, uint64_t tick);
