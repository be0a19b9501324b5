/* The names that an operator can choose from, as a searchable list and for completion. */
#pragma once

#include "base/words.h"
#include "frames/grid/grid.h"
#include "signals-lib/compiler.h"

enum { CHOICES_MAX = 20000 };

enum choice_kind { CHOOSE_PROBES = 1, CHOOSE_LIBRARY = 2, CHOOSE_VECTORS = 4 };

/* All zeros is an empty list. */
struct choices {
    word_list names;
    uint64_t cursor;
    char *filter; /* may be NULL */
};

void choices_free(struct choices *choices);
/* Whether `name` has the filter in it, in any case, or matches it as a pattern. */
bool choices_admit(const struct choices *choices, const char *name);
/* Adds the names of those kinds that the filter admits, up to CHOICES_MAX. */
void choices_add(struct choices *choices, const struct scope *scope, unsigned kinds);
void choices_set_filter(struct choices *choices, const char *filter);
/* The name at the cursor; NULL in an empty list. */
const char *choices_current(const struct choices *choices);

/* The first name to show in `rows` rows: the list moves by pages. */
size_t choices_top(const struct choices *choices, int rows);
/* "3 of 120", and the filter. */
void choices_draw_heading(struct area row, const struct choices *choices, const char *title);

/* Adds the names that start with `start`; if none does, those that have it in them, or functions.
 */
void choices_complete(const struct scope *scope, const char *start, word_list *out);
/* A vector's name without its range, in place of what `out` held. */
const char *choices_word_name(const struct probes *probes, size_t entry, struct buffer *out);
