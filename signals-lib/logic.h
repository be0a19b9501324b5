/*
 * Comparators, adders and encoders, built of plain gates so that the DCU needs nothing special for
 * them. Each is unknown while any bit that it reads is.
 */
#pragma once

#include "signals-lib/node_word.h"

/* `relation` is one of == != < <= > >=. Words are compared as numbers, each with its own sign. */
uint16_t logic_compare(struct circuit *circuit, const struct node_word *left, const char *relation,
                       const struct node_word *right);
/* The exact sum or difference, one bit wider than what holds both. */
void logic_add(struct circuit *circuit, const struct node_word *a, bool subtracts,
               const struct node_word *b, struct node_word *out);
/* How many bits of the word are high. */
void logic_count_ones(struct circuit *circuit, const struct node_word *word, struct node_word *out);
/* Makes every bit of the word unknown while a node is high. */
void logic_make_unknown(struct circuit *circuit, struct node_word *word, uint16_t unknown);
/* The bit, but unknown before the strobe's first event. */
uint16_t logic_once_given(struct circuit *circuit, uint16_t bit, uint16_t strobe);
/* The strobe of a word that is made of two others. */
uint16_t logic_either_strobe(struct circuit *circuit, uint16_t a, uint16_t b);
/* The word that holds the place, from 1, of the first high signal, or else 0. */
void logic_encode(struct circuit *circuit, const node_list *signals, struct node_word *out);
