/*
 * A table with several time columns, each for the values beside it: a strand. The cells of one
 * row may lie hours apart, so each strand's changes wait in a temporary file, and are merged by
 * time once all rows are in. Memory stays flat.
 */
#pragma once

#include "dcu/sources/formats/table/axis.h"

struct strands;

/* `levels` are those before the first row; it copies them, and borrows `head`. NULL on failure. */
struct strands *strands_new(struct table_head *head, const struct axis *axis,
                            const uint64_t *levels, struct error *err);
void strands_free(struct strands *strands);

/* Takes a row. The caller adds the place to the message. */
bool strands_add(struct strands *strands, const struct cells *cells, struct error *err);
/* The commonest forms of one. Returns the next line, or NULL to leave it to strands_add(). */
const char *strands_scan(struct strands *strands, char separator, const char *text);
/* After the last row. */
bool strands_rewind(struct strands *strands, struct error *err);
/* Makes the earliest change that is left in `levels`, and gives its time. False after the last. */
bool strands_next(struct strands *strands, uint64_t *levels, i128 *time);
/* Whether all that strands_next() read came back whole. */
bool strands_check(const struct strands *strands, struct error *err);
