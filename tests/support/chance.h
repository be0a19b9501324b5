/* Seeded random choices (SplitMix64), the same on every machine. */
#pragma once

#include "base/base.h"

struct chance {
    uint64_t state;
};

static inline uint64_t chance_bits(struct chance *chance)
{
    uint64_t bits = chance->state += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint64_t chance_below(struct chance *chance, uint64_t end)
{
    return (uint64_t)((u128)chance_bits(chance) * end >> 64);
}

static inline bool chance_one_in(struct chance *chance, uint64_t count)
{
    return chance_below(chance, count) == 0;
}

/* From 1 to 2^bits, with each octave about as likely as any other. */
static inline uint64_t chance_size(struct chance *chance, unsigned bits)
{
    return 1 + chance_below(chance, UINT64_C(1) << chance_below(chance, bits + 1));
}

#define CHANCE_PICK(chance, array) ((array)[chance_below(chance, COUNT_OF(array))])
