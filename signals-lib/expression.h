/* The syntax of signals and words. Names get their meaning later, from a source and a library. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

#define EXPRESSION_DEPTH_MOST 200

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
    TERM_LATCH,
    TERM_SEQ,
    TERM_DIVIDE,
    TERM_BURST,
    TERM_ENCODE,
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

/* The functions of the panel, for parsing, help and completion. */
struct function {
    const char *name;
    enum term_kind kind;
    const char *arguments; /* s signal or word, n number, t time; + more signals */
    const char *synopsis, *effect;
};

extern const struct function expression_functions[];
extern const size_t expression_function_count;

/* An error gives the column. Release the result with term_free(). */
struct term *expression_parse(const char *text, struct error *err);
/* The same for a sensor's formula: arithmetic on sensors and numbers. */
struct term *formula_parse(const char *text, struct error *err);
/* Whichever of the two `text` is, an expression if both; the error is that of the likelier. */
struct term *term_parse(const char *text, struct error *err);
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

/* Whether it can stand in an expression without quotes. */
bool expression_is_name(const char *text);
/* A probe's name as it must be written in an expression, for the caller to free. */
char *expression_quote(const char *name);
