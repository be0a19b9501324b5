/*
 * For the files that add forms of expressions to the model. A form is a function that writes its
 * text, with parts that it adds, and works out `out` from those. naive_signal.c lists the forms.
 */
#pragma once

#include "base/buffer.h"
#include "tests/support/naive_signal.h"

enum looseness { PRIMARY, SUM, COMPARISON, AND, XOR, OR };
enum { PARTS_MAX = 5 };

/* One expression while it is made. */
struct maker {
    const struct wave *wave;
    struct chance *chance;
    unsigned depth; /* for its parts */
    struct naive_signal parts[PARTS_MAX], out;
    size_t part_count;
    struct buffer text;
};

/* Gives what a form makes, as a signal unless it sets the width. Its parts are one less deep. */
struct naive_signal maker_run(void (*form)(struct maker *m), const struct wave *wave,
                              struct chance *chance, unsigned depth);

/* These write `before` and a part, in parentheses if it is looser than `loosest`. */
const struct naive_signal *maker_add_part(struct maker *m, const char *before,
                                          struct naive_signal part, unsigned loosest);
const struct naive_signal *maker_add_signal(struct maker *m, const char *before, unsigned loosest);
const struct naive_signal *maker_add_word(struct maker *m, const char *before, unsigned loosest);
/* With commas between. */
void maker_add_signals(struct maker *m, const char *before, size_t count);
/* Returns it in quarters of a tick. */
uint64_t maker_add_time(struct maker *m, const char *before);

/* Whether a part has an event. */
bool maker_acts(const struct maker *m, size_t part, size_t t);
/* All of it is unknown wherever any bit of a part is. */
void maker_spread_unknowns(struct maker *m);

/* naive_words.c: any of its forms of a word, and prev() of a signal. */
void naive_form_of_word(struct maker *m);
void naive_form_of_prev(struct maker *m);
