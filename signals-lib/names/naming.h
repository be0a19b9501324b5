/* How users give names: a list such as `0:idle 1:net 2:"wait for ack"`, or an ELF file. */
#pragma once

#include "signals-lib/names/value_names.h"
#include "signals-lib/node_word.h"

enum { NAMES_LISTED_MAX = 4096 };

/* A new table for `word`, which must be able to hold each value. NULL is one of 64 bits. */
struct value_names *naming_from_list(const char *list, const struct node_word *word,
                                     struct error *err);
bool naming_check_list(const char *list, struct error *err);
/* As symbols_load(). Some of the file's addresses must fit the word. */
struct value_names *naming_from_file(const char *path, enum names_kind kind,
                                     const struct node_word *word, struct error *err);
/* A file's name as it follows `symbols`, perhaps in quotes; for the caller to free. */
char *naming_parse_path(const char *text, struct error *err);
