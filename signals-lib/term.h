/* The tree that an expression or a formula is parsed into, and what it tells without a source. */
#pragma once

#include "base/memory.h"

enum term_kind {
    TERM_NAME,
    TERM_RANGE,   /* name[left:right] or name[left] */
    TERM_LITERAL, /* an argument that is no expression, a number in a comparison, or 8'hff */
    TERM_NOT,
    TERM_AND, /* these three have any number of parts, and their mark as text */
    TERM_XOR,
    TERM_OR,
    TERM_COMPARE,   /* the text is the operator */
    TERM_JOIN,      /* {a, b, c} */
    TERM_CALL,      /* the parts are its arguments */
    TERM_FIELD,     /* call.text */
    TERM_SLICE,     /* part[left:right], of what is no name; the text is that of the part */
    TERM_VALUE,     /* the right side of a comparison, where it can only be a value's name */
    TERM_NAMED,     /* its part, with the list of names that is the text */
    TERM_SYMBOLS,   /* the same, with the path of an ELF file */
    TERM_CONSTANT,  /* in arithmetic: a number or time, as text */
    TERM_OPERATION, /* on its two parts; the text is + - * / min or max */
};

struct term {
    enum term_kind kind;
    char *text;
    int32_t left, right;
    size_t at, length;                 /* where it stands; of a range, only the name */
    const struct function *function;   /* of a call */
    const struct parameter *parameter; /* of a call's argument, */
    char *source;                      /* and how that was written */
    ARRAY(struct term *) parts;
};

void term_free(struct term *term);
/* Whether it is a formula, as far as syntax tells. */
bool term_is_formula(const struct term *term);
/* Whether it has several bits, as far as syntax tells. */
bool term_is_word(const struct term *term);
/* Whether it is a number, or digits that are one unless they name a probe. */
bool term_may_be_number(const struct term *term);
/* Whether it is a call that can have a field, as a bus has. */
bool term_has_fields(const struct term *term);
/* In `signal idle = task == idle`, the second idle cannot be the first. */
void term_mark_values(struct term *term, const char *name);
/* Calls `visit` for each name and range in it, from the left, until that returns false. */
bool term_visit_names(const struct term *term,
                      bool (*visit)(const struct term *name, void *context), void *context);
/* Whether a name or range can mean the signal `name`, as "A[3:0]" can mean "A" or "A2". */
bool term_can_mean(const struct term *term, const char *name);
