/*
 * The names that go with results to where the wires are not: onto a diskette, or to the fleet. A
 * short table goes whole, and of a long one, such as a program's symbols, only what is used.
 */
#pragma once

#include "signals-lib/results/result.h"

/* `column` is a place in the plan. A name may come more than once. */
typedef void name_visitor(void *context, size_t column, uint64_t value, const char *text);

bool plan_has_names(const struct plan *plan);
/*
 * What --names and --elf are for, or NULL: a list's only word, or the last among a single
 * argument's columns, which is a spectrum's key.
 */
const struct column *plan_sole_word(const struct plan *plan);
/* With `record` NULL, only the short tables. */
void record_names_each(const struct plan *plan, const struct record *record, name_visitor *visit,
                       void *context);
/* Whether both have the same kind of names in each column, and no value has two. */
bool plan_names_agree(const struct plan *a, const struct plan *b);
/* If it has names: trades them for a table of its own, with only those that go whole. */
void column_own_names(struct column *column);
/* Gives a value of a column with names its name, unless it has one. True if that is news. */
bool column_learn_name(struct column *column, uint64_t value, const char *text);
/* The same for results that are added up from several displays: two names become "a or b". */
void column_merge_name(struct column *column, uint64_t value, const char *text);
/* Gives a recorded word the display's --names or --elf, in place of any names that it has. */
bool column_take_names(struct column *column, const struct display *display,
                       const struct scope *scope, struct error *err);
