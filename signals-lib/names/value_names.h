/*
 * Names for a word's values: a table from values, or runs of them, to texts. Plans share one table,
 * which may gain names but never loses any. Where a function reads a table, NULL is an empty one.
 * The texts are the user's, and must be made safe wherever they are shown.
 */
#pragma once

#include "base/error.h"

struct value_name {
    uint64_t first, last; /* the same, unless it is a function or a source line */
    uint64_t key;         /* the value that a word map sums it under */
    const char *text;     /* lives as long as the table */
};

enum names_kind {
    NAMES_OF_VALUES,
    NAMES_OF_FUNCTIONS, /* the values are addresses */
    NAMES_OF_LINES,
    NAMES_KINDS
};

struct value_names;

struct value_names *value_names_new(enum names_kind kind);
/* The same table, for one more owner. Each owner frees it. */
struct value_names *value_names_share(struct value_names *names);
void value_names_free(struct value_names *names);

/* Copies the text. False, and nothing is added, if one of its values has a name already. */
bool value_names_add(struct value_names *names, struct value_name name);
/* The value must have a name. Its old text still lasts. */
void value_names_rename(struct value_names *names, uint64_t value, const char *text);

enum names_kind value_names_kind(const struct value_names *names);
size_t value_names_count(const struct value_names *names);
/* In the order of their values. These three give NULL for none, and lend until the next add. */
const struct value_name *value_names_at(const struct value_names *names, size_t index);
const struct value_name *value_names_find(const struct value_names *names, uint64_t value);
/* The next with this text, which several may share. Start with `after` NULL. */
const struct value_name *value_names_find_text(const struct value_names *names, const char *text,
                                               const struct value_name *after);
/* Fails, saying that no value of `word` is called `text`, and which names there are. */
bool value_names_refuse(const struct value_names *names, const char *word, const char *text,
                        struct error *err);
