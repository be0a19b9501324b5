/* The syntax of signals and words. Names get their meaning later, from a source and a library. */
#pragma once

#include "base/error.h"
#include "signals-lib/term.h"

#define EXPRESSION_DEPTH_MAX 200

/* An error gives the column. Release the result with term_free(). */
struct term *expression_parse(const char *text, struct error *err);
/* The same for a sensor's formula: arithmetic on sensors and numbers. */
struct term *formula_parse(const char *text, struct error *err);
/* Whichever of the two `text` is, an expression if both; the error is that of the likelier. */
struct term *term_parse(const char *text, struct error *err);

/* Whether it can stand in an expression without quotes. */
bool expression_is_name(const char *text);
/* A probe's name as it must be written in an expression, for the caller to free. */
char *expression_quote(const char *name);
