/*
 * Comparators and encoders, built of plain gates so that the DCU needs nothing special for them.
 * Each is unknown while any bit that it reads is.
 */
#pragma once

#include "signals-lib/compiler.h"

/*
 * A number that `word` is compared with, as a word of constant nodes. In a binary one, each x sets
 * its bit of `*ignored`. In an `equality`, hexadecimal and binary give a signed word's bits.
 */
bool logic_constant(const char *text, const struct node_word *word, bool equality,
                    struct node_word *out, uint64_t *ignored, struct error *err);
/* `relation` is one of == != < <= > >=. Words are compared as numbers, each with its own sign. */
uint16_t logic_compare(struct circuit *circuit, const struct node_word *left, const char *relation,
                       const struct node_word *right, uint64_t ignored);
/* The word that holds the place, from 1, of the first high signal, or else 0. */
void logic_encode(struct circuit *circuit, const node_list *signals, struct node_word *out);
