/*
 * What a program answers when a shell asks, with --complete WORD..., how the last word could go on.
 * The first line says how many characters of that word come before a file's name, or is "-" if no
 * file would do. Each later line is a whole word, a tab, and what it means.
 */
#pragma once

#include "base/words.h"

struct offers {
    word_list before; /* the earlier words, without the shell's quotes */
    char *typed;      /* the last one, likewise */
    size_t skipped;   /* the length of the "--name=" at its start, if it has one */
    size_t file_at;   /* SIZE_MAX for none */
    struct buffer lines;
};

struct offers offers_begin(char *const *words, size_t count);
/* Adds the answer to `out`, and frees the offers. */
void offers_end(struct offers *offers, struct buffer *out);

/* What has been typed of the argument or value. */
const char *offers_start(const struct offers *offers);
/* Whether the last word is the start of an option's name. */
bool offers_want_option(const struct offers *offers);
/* The name of the option whose value the last word is, if that takes one; else "". */
const char *offers_owner(const struct offers *offers, struct buffer *name);

/* These add only what starts with what has been typed. */
void offers_add(struct offers *offers, const char *prefix, const char *word, const char *about);
/* Each word of such as "a|b|c". */
void offers_add_choices(struct offers *offers, const char *prefix, const char *choices,
                        const char *about);
/* The names of files, after `prefix`. */
void offers_add_files(struct offers *offers, const char *prefix);
