/* The words that a timer reads as a duration begins: its key, its number, and those it shows. */
#pragma once

#include "dcu/engine/units/unit.h"

struct durations;
struct running;

/* Some of a unit's lines, the most significant first. With a width of 0 there is no such word. */
struct word_lines {
    size_t first, width;
    bool before; /* it is read a tick before the event */
};

enum { ID_OF_REQUEST, ID_OF_ANSWER };

struct duration_words {
    struct word_lines key, ids[2], shown[SPECTRUM_SHOWN];
};

/* KEY, IDS and SHOW. The caller then adds the instruction's list to the unit's lines. */
bool duration_words_add(struct unit *unit, const struct instruction *in, struct error *err);
bool duration_words_are_alike(const struct duration_words *a, const struct duration_words *b);
/* The word at an event in that row of the block. */
struct word_value duration_words_read(struct durations *durations, const struct word_lines *word,
                                      const struct block *block, size_t row);
/* Gives a duration that begins in that row its key, if that is a word of its own, and its values.
 */
void duration_words_fill(struct durations *durations, struct running *running,
                         const struct block *block, size_t row);
