/*
 * A table with several time columns, each for the values beside it: a time group. The cells of one
 * row may lie hours apart, so each time group's changes wait in a temporary file, and are merged by
 * time once all rows are in. Memory stays flat.
 */
#pragma once

#include "dcu/sources/formats/table/axis.h"

struct multi_time;

/* `levels` are those before the first row; it copies them, and borrows `head`. NULL on failure. */
struct multi_time *multi_time_new(struct table_head *head, const struct axis *axis,
                                  const uint64_t *levels, struct error *err);
void multi_time_free(struct multi_time *groups);

/* Takes a row. The caller adds the place to the message. */
bool multi_time_add(struct multi_time *groups, const struct cells *cells, struct error *err);
/* The commonest forms of one. Returns the next line, or NULL to leave it to multi_time_add(). */
const char *multi_time_scan(struct multi_time *groups, char separator, const char *text);
/* After the last row. */
bool multi_time_rewind(struct multi_time *groups, struct error *err);
/* Makes the earliest change that is left in `levels`, and gives its time. False after the last. */
bool multi_time_next(struct multi_time *groups, uint64_t *levels, i128 *time);
/* Whether all that multi_time_next() read came back whole. */
bool multi_time_check(const struct multi_time *groups, struct error *err);
