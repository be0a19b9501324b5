/* Random expressions, each with its value at every moment of a wave, worked out tick by tick. */
#pragma once

#include "tests/support/naive_wave.h"

struct naive_signal {
    char *text;
    uint64_t *values;
    uint64_t *unknown;  /* the bits that are; they are 0 in `values` */
    enum level *levels; /* of one bit */
    size_t width;
    bool is_signed;
    unsigned looseness; /* of its outermost operator, to tell where it needs parentheses */
};

/* They nest up to `depth` deep. */
struct naive_signal naive_signal(const struct wave *wave, struct chance *chance, unsigned depth);
struct naive_signal naive_word(const struct wave *wave, struct chance *chance, unsigned depth);
/* D[high:low] */
struct naive_signal naive_range(const struct wave *wave, size_t high, size_t low);
/* filter(a, ticks). It takes `a` over. */
struct naive_signal naive_filtered(const struct wave *wave, struct naive_signal a, uint64_t ticks);
void naive_signal_free(struct naive_signal *signal);

static inline i128 naive_number(const struct naive_signal *word, size_t at)
{
    bool negative = word->is_signed && word->values[at] >> (word->width - 1);

    return (i128)word->values[at] - ((i128)negative << word->width);
}

static inline bool naive_has_event(const struct wave *wave, const struct naive_signal *signal,
                                   size_t at)
{
    return wave->tick_fs ? wave_rises(wave, signal->levels, at) : signal->values[at];
}
