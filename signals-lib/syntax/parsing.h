/*
 * What the grammars share: that of expressions in expression.c, of a call's arguments in calls.c,
 * and of a sensor's formula in formula.c. A function that gives NULL or false has set the error.
 */
#pragma once

#include "signals-lib/expression.h"

#define DIGITS "0123456789"
#define FIELD_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
#define FIRST_LETTERS FIELD_LETTERS "/"
#define LETTERS FIRST_LETTERS DIGITS ".#$"

struct parsing {
    const char *text, *at;
    unsigned depth;
    struct error *err;
};

char parsing_peek(struct parsing *parser);
bool parsing_accept(struct parsing *parser, const char *token);
bool parsing_fail(struct parsing *parser);
bool parsing_expected(struct parsing *parser, const char *what);
struct term *parsing_new_term(const struct parsing *parser, enum term_kind kind);
struct term *parsing_take(struct parsing *parser, enum term_kind kind, size_t length);
/* The term if all went well with it; else it is freed. */
struct term *term_kept_if(bool ok, struct term *term);
bool term_add_part(struct term *term, struct term *part);
/* A name may hold subscripts, as in "core[2].busy" or "mem[5][7:0]", but does not end in one. */
size_t parsing_name_length(const char *text);
/* quoted: '"' text '"', where \" and \\ stand for " and \ */
struct term *parsing_quoted(struct parsing *parser);
/* Of the number that comes next, with its sign, exponent and unit; 0 if there is none. */
size_t parsing_number_length(struct parsing *parser);
/* Takes both parts over; either may be NULL, after an error. */
struct term *parsing_new_operation(const struct parsing *parser, const char *name,
                                   struct term *left, struct term *right);

struct term *parsing_expression(struct parsing *parser);
/* call: name '(' arguments ('.' name)?. Takes the name over, which has been read with the '('. */
struct term *parsing_call(struct parsing *parser, struct term *call);
