/*
 * What a record measured, as a JSON array of whole numbers. SQL's views and playback read the same
 * bytes, under one checksum, and the format owes nothing to the link's, which is free to change.
 */
#pragma once

#include "signals-lib/plan.h"

void body_encode(struct buffer *out, const struct plan *plan, const struct record *record);
/* Fills in the type and the results, whose arrays go into `room`. False if it does not fit. */
bool body_decode(const char *body, const struct plan *plan, struct buffer *room,
                 struct record *record);

void body_add_decimal(struct buffer *out, u128 value);
/* The next number in `*text`, decimal or after 0x, which it moves past; false if there is none. */
bool body_scan(const char **text, u128 *value);
