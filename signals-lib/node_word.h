/* What an expression is compiled to: nodes of a circuit, and how they are read as a value. */
#pragma once

#include "signals-lib/circuit.h"

/* In comparisons, states and waveforms. What takes a word as one number stops at ISA_WORD_BITS. */
enum { WORD_BITS_MAX = ISA_LINES };

/*
 * A signal has one bit, a word several, the most significant first, and a sensor one node. It is
 * large: a function that recurses keeps it on the heap.
 */
struct node_word {
    size_t width;
    bool word, sensor;
    bool is_signed;  /* a word in two's complement; a range or a list of its bits is not */
    bool derived;    /* a sensor that has a value each interval, but no readings */
    uint16_t strobe; /* has an event at each tick that gives the word a value; ISA_LOW for none */
    struct value_names *names; /* of its values; borrowed, and NULL for none */
    const struct probe *probe; /* the sensor or real of the source that it is, or NULL */
    uint16_t bits[WORD_BITS_MAX];
};

/* What a word with a strobe is where events are wanted: that, or if it has one bit, when it is 1.
 */
static inline uint16_t node_word_event(struct circuit *circuit, const struct node_word *word)
{
    return word->width > 1 ? word->strobe
                           : circuit_gate(circuit, ISA_AND, word->bits[0], word->strobe);
}

/* Bit 0 is the least significant. Above its own bits, a word has its sign. */
static inline uint16_t node_word_bit(const struct node_word *word, size_t bit)
{
    if (bit < word->width)
        return word->bits[word->width - 1 - bit];
    return word->is_signed ? word->bits[0] : ISA_LOW;
}
