/*
 * What the parts of the compiler share. compiler.c is the way in, lookup.c gives names their
 * meaning, operators.c and comparison.c the operators theirs, and calls.c serves the functions.
 */
#pragma once

#include "signals-lib/compiler.h"

struct known {
    char *name;
    const struct term *owner; /* of a field; else NULL */
    struct node_word *value;  /* cut off after its last bit */
};

/* A bus of the library whose lines are being compiled. */
struct open_bus {
    const struct term *call;
    const struct open_bus *outer;
};

/* Under --by line, comparisons still go by function. */
struct source_lines {
    struct value_names *functions, *lines;
};

struct compiler {
    const struct scope *scope;
    struct circuit *circuit;
    ARRAY(struct known) known; /* definitions and loose names: each costs, and is noted, once */
    const struct open_bus *open_bus;
    unsigned depth;
    bool in_word;                  /* a bit of a range is being compiled, and may be the clock */
    bool placed;                   /* the error has the place of a definition */
    unsigned definitions;          /* that are being compiled, one within another */
    const struct display *display; /* whose --names, --elf and --by hold; or NULL */
    node_list compared;            /* the first word that a comparison took its names for */
    ARRAY(struct value_names *) tables;
    ARRAY(struct source_lines) lines;
    struct error *err;
};

/* Any term. */
bool compile_term(struct compiler *compiler, const struct term *term, struct node_word *out);
/* One that must be a signal or a word. */
bool compile_wires(struct compiler *compiler, const struct term *term, struct node_word *out);
bool compile_signal(struct compiler *compiler, const struct term *term, uint16_t *out);

/* These check a value. `name` is for the message, and may be NULL. */
bool need_wires(struct compiler *compiler, const struct node_word *value, const char *name);
bool need_signal(struct compiler *compiler, const struct node_word *value, const char *name);
bool need_width(struct compiler *compiler, size_t width, size_t most, const char *name);
/* The name of a term that has one, or NULL. */
const char *name_of_term(const struct term *term);
bool refuse_clock(struct compiler *compiler, const char *name);

/* lookup.c */
bool compile_name(struct compiler *compiler, const char *name, struct node_word *out);
bool compile_range(struct compiler *compiler, const struct term *term, struct node_word *out);

/* operators.c */
bool compile_join(struct compiler *compiler, const struct term *term, struct node_word *out);
bool compile_not(struct compiler *compiler, const struct term *term, struct node_word *out);
bool compile_chain(struct compiler *compiler, const struct term *term, struct node_word *out);
bool compile_operation(struct compiler *compiler, const struct term *term, struct node_word *out);
/* Keeps the bits of `*word` that a range or a slice names. */
bool slice_word(struct compiler *compiler, const struct term *term, struct node_word *word);

/* comparison.c */
bool compile_comparison(struct compiler *compiler, const struct term *term, struct node_word *out);

/* names.c */
bool compile_naming(struct compiler *compiler, const struct term *term, struct node_word *out);
/* A comparison of `word` with one of its names. If the right side is none, `*done` is false. */
bool compile_by_name(struct compiler *compiler, const struct term *term, struct node_word *word,
                     uint16_t *out, bool *done);
/* That its values are not mere hashes of texts. */
bool need_numbers(struct compiler *compiler, const struct node_word *word, const char *name);

/* calls.c. `field` may be NULL. */
bool compile_call(struct compiler *compiler, const struct term *term, const char *field,
                  struct node_word *out);
/* The call with fields that the library defines `name` as, perhaps by way of other names; or NULL.
 */
const struct term *find_call_with_fields(const struct library *library, const char *name);
