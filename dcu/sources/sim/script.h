/*
 * A model's text, read a line and then a word at a time. Each $NAME is replaced as its line is
 * read, so a routine or a pick is compiled by reading its lines again with other values.
 * Functions that fail leave the place out of the message: script_blame() adds it, once.
 */
#pragma once

#include "base/words.h"

struct variable {
    char *name, *value;
    const char *setting; /* the parameter, set in the source's name, that the value came from */
};

struct script {
    char *text;
    ARRAY(char *) lines; /* without their comments */
    size_t line;         /* the present one, from 1; set it to read on from there */
    size_t caller;       /* the line that does the present routine; else 0 */
    size_t lines_read;
    struct buffer expanded; /* the present line */
    word_list words;
    size_t next_word;
    const char *form;    /* how the present statement is written, for messages */
    const char *setting; /* the last one that the present line used */
    ARRAY(struct variable) variables;
    struct error *err;
};

/* Close it even if this fails. */
bool script_open(struct script *script, const char *text, struct error *err);
void script_close(struct script *script);
/* Puts the file and the present line before the error, and any setting that may be its cause. */
void script_blame(struct script *script, const char *path);

/* Copies both. It hides any earlier variable of that name, until script_unbind(). */
void script_bind(struct script *script, const char *name, const char *value, const char *setting);
/* Keeps only the first `count` variables. */
void script_unbind(struct script *script, size_t count);
const struct variable *script_variable(const struct script *script, const char *name);

/* Moves to the next line that has words. At the end of the file it succeeds, with none. */
bool script_next_line(struct script *script);
/* Moves to the "end" of the block that the present line opens, without expanding anything. */
bool script_skip_block(struct script *script, const char *openers);
/* Fails, saying that the block which `line` opens is never closed. */
bool script_unclosed(struct script *script, size_t line);

/* The next word, or NULL at the end of the line. It lasts as long as the line does. */
const char *script_peek(const struct script *script);
/* Takes the next word if it is this one. */
bool script_accept(struct script *script, const char *word);
/* Fails, saying that `what` should stand where the next word does. */
bool script_expected(struct script *script, const char *what);
bool script_end_of_line(struct script *script);
/* These take the next word, and give NULL where it is missing or is not a name. */
const char *script_word(struct script *script, const char *what);
const char *script_name(struct script *script);
/* A name that $NAME can stand for, which has no dots. */
const char *script_variable_name(struct script *script);
