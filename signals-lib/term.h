/* The tree that an expression or a formula is parsed into, and what it tells without a source. */
#pragma once

#include "base/memory.h"

enum term_kind {
    TERM_NAME,
    TERM_RANGE,   /* name[left:right] or name[left] */
    TERM_LITERAL, /* a number or time, as text */
    TERM_NOT,
    TERM_AND, /* these three have any number of parts */
    TERM_XOR,
    TERM_OR,
    TERM_COMPARE, /* the text is the operator */
    TERM_JOIN,    /* {a, b, c} */
    TERM_LUT,
    TERM_FILTER,
    TERM_RISE,
    TERM_FALL,
    TERM_LATCH,
    TERM_SEQ,
    TERM_DIVIDE,
    TERM_BURST,
    TERM_ENCODE,
    TERM_UNKNOWN,
    TERM_TRISTATE,
    TERM_MODULO,
    TERM_SURGE,
    TERM_CONSTANT,  /* in a formula: a number or time, as text */
    TERM_OPERATION, /* on its two parts; the text is + - * / min or max */
};

struct term {
    enum term_kind kind;
    char *text;
    int32_t left, right;
    size_t at, length; /* where it stands; of a range, only the name */
    ARRAY(struct term *) parts;
};

void term_free(struct term *term);
/* Whether it is a formula, as far as syntax tells. */
bool term_is_formula(const struct term *term);
/* Whether it has several bits, as far as syntax tells. */
bool term_is_word(const struct term *term);
/* Calls `visit` for each name and range in it, from the left, until that returns false. */
bool term_visit_names(const struct term *term,
                      bool (*visit)(const struct term *name, void *context), void *context);
/* Whether a name or range can mean the signal `name`, as "A[3:0]" can mean "A" or "A2". */
bool term_can_mean(const struct term *term, const char *name);
