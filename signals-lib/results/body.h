/*
 * What a record measured, as a JSON array of numbers. SQL's views, playback and the fleet read the
 * same bytes, and the format owes nothing to the link's, which is free to change.
 *
 * Each kind writes its layout down once, as calls that either write or read. The shape follows from
 * the plan, so reading needs only the numbers, in order.
 */
#pragma once

#include "signals-lib/measurement.h"

void body_encode(struct buffer *out, const struct plan *plan, const struct record *record);
/* Fills in the type and the results, whose arrays go into `room`. False if it does not fit. */
bool body_decode(const char *text, const struct plan *plan, struct buffer *room,
                 struct record *record);

struct body {
    struct buffer *out; /* NULL when reading */
    const char *text;
    struct buffer *room;
    bool failed;
};

/* Each writes `value` and returns it, or returns what it reads. */
u128 body_number(struct body *body, u128 value);
/* As text, since JSON's readers round a number of 64 bits. */
uint64_t body_word(struct body *body, uint64_t value);
/* A word of any width, from a state's lines. */
void body_write_column(struct body *body, const struct column *column, const struct record *state);
/* Sets the lines of a column, of any width, that are high. */
void body_read_column(struct body *body, const struct column *column, struct record *state,
                      struct state_lines *room);
/* Whether the next item is "x", an unknown value. If not, the caller goes on with the value. */
bool body_unknown(struct body *body, bool unknown);
/* The same for null. */
bool body_null(struct body *body, bool null);
i128 body_whole(struct body *body, i128 value);
/* A whole number of up to 64 bits, or a double. */
long double body_long_real(struct body *body, long double value);
/* Null unless it is `known`. */
double body_real(struct body *body, double value, bool known);
/* Whether the present array has another item: when writing, `more`. */
bool body_goes_on(const struct body *body, bool more);
/* When reading: whether an array comes before the next number. */
bool body_is_at_array(const struct body *body);
void body_open(struct body *body);
void body_close(struct body *body);
/* An array of pairs, which ends the body. Their values must rise, and stay within `max`. */
void body_tallies(struct body *body, struct tally **items, size_t *count, uint64_t max);

#define BODY_FIELD(field) ((field) = (__typeof__(field))body_number(body, (field)))

void body_add_decimal(struct buffer *out, u128 value);
/* The next number in `*text`, decimal or after 0x, which it moves past; false if there is none. */
bool body_scan(const char **text, u128 *value);
