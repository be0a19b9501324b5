/* Lines split into words as a shell would, with quotes but no expansion, and options among them. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"

/* It owns its words. */
typedef ARRAY(char *) word_list;

void words_add(word_list *words, const char *word);
void words_add_all(word_list *words, const word_list *more);
void words_free(word_list *words);
/* Its place, or else their count. */
size_t words_find(const word_list *words, const char *word);

/* Adds the words of `line`. It fails only on an open quote. */
bool words_split(const char *line, word_list *out, struct error *err);
/* Adds `word` so that words_split() reads it back, after a space unless `out` is empty. */
void words_quote(struct buffer *out, const char *word);

/* Walks over arguments and options, which may be mixed: --name, --name VALUE, --name=VALUE, --. */
struct word_reader {
    char *const *words;
    size_t count, next;
    bool options_ended;
    const char *word;     /* the present one */
    char option[40];      /* its name, or "" if it is an argument */
    const char *attached; /* its value after an = */
};

bool words_next(struct word_reader *reader);
/* The present option's value. `synopsis` names it in errors; if that is NULL it has none: "". */
const char *words_value(struct word_reader *reader, const char *synopsis, struct error *err);
/* Fails, for an option that has been given before. */
bool words_refuse_repeat(const struct word_reader *reader, struct error *err);
