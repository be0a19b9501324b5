/*
 * The functions of expressions. One row gives a function to the parser, the compiler, help,
 * completion and the language. The rows stand in families, a file each, in functions/.
 */
#pragma once

#include "signals-lib/compiler.h"

enum { FUNCTION_PARAMETERS = 12 };

enum parameter_kind {
    PARAMETER_NONE, /* after the last */
    /* Expressions. */
    PARAMETER_SIGNAL,
    PARAMETER_WORD,  /* or a signal; of up to ISA_WORD_BITS */
    PARAMETER_WIDE,  /* the same, of any width */
    PARAMETER_VALUE, /* a sensor, or a word or signal of up to ISA_WORD_BITS */
    /* Literals. */
    PARAMETER_NUMBER,
    PARAMETER_TIME,
    PARAMETER_RATE,
    PARAMETER_TEXT, /* bare, or in double quotes */
};

/* Those with a name come last. They are written `name: value`, in any order. */
struct parameter {
    enum parameter_kind kind;
    const char *name;
    bool required;        /* though it has a name */
    bool repeats;         /* the last without a name: a signal, given once or more */
    uint64_t least, most; /* of a number */
    const char *choices;  /* of a text, as "none|even|odd"; NULL for any */
};

struct argument {
    const struct term *term; /* NULL where it was left out; then all else is 0 */
    const char *text;        /* of a literal, without its quotes */
    struct node_word *word;  /* of an expression */
    uint16_t node;           /* of a signal */
    uint64_t number;
    struct ratio ratio; /* a time in ticks, or a rate in Hz */
};

/* A call, with its arguments checked and compiled. */
struct function_call {
    const struct function *function;
    struct argument arguments[FUNCTION_PARAMETERS]; /* one for each parameter */
    node_list signals;                              /* all of them that have no name, in order */
    const char *field;                              /* what follows the dot; NULL for none */
    const struct scope *scope;
    struct circuit *circuit;
    struct compiler *compiler;
    struct error *err;
};

/* What a function gives, as far as syntax can tell. */
enum function_result { GIVES_SIGNAL, GIVES_WORD, GIVES_LIKE_FIRST, GIVES_NUMBER, GIVES_FIELDS };

struct function {
    const char *name;
    enum function_result gives; /* only with GIVES_FIELDS can a call have a field */
    /* `*out` starts as a signal that is always low. */
    bool (*compile)(const struct function_call *call, struct node_word *out);
    const char *synopsis, *effect;
    struct parameter parameters[FUNCTION_PARAMETERS + 1];
    const void *data; /* for rows that share their `compile` */
};

/* NULL after the last. */
const struct function *function_at(size_t index);
/* NULL for none. */
const struct function *function_find(const char *name);

static inline bool parameter_is_literal(const struct parameter *parameter)
{
    return parameter->kind >= PARAMETER_NUMBER;
}

/* The families. Each ends in a row without a name. */
const struct function *panel_functions(void);
const struct function *word_functions(void);
const struct function *number_functions(void);
const struct function *bus_functions(void);
