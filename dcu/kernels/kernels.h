/*
 * The inner loops, in one version for each kind of processor, chosen at run time. This folder
 * needs nothing but the C library, so its tests can be cross-compiled.
 */
#pragma once

#include "base/base.h"

/* A kernel may read this many bytes past the samples or text that it is given. */
#define KERNEL_OVERREAD 64

enum gate { GATE_AND, GATE_OR, GATE_XOR };

struct bit_counts {
    uint64_t ones, rises;
};

struct kernels {
    const char *name;
    /*
     * Spreads `rows` samples of `size` bytes into planes: bit r of planes[p] becomes bit p of
     * sample r. Planes that are NULL cost little. The rest of a plane's last word is undefined.
     */
    void (*transpose)(const uint8_t *samples, size_t size, size_t rows, uint64_t *const *planes);
    /* Of up to 64 whole words. The bit before the first is the top one of plane[-1]. */
    struct bit_counts (*count)(const uint64_t *plane, size_t words);
    /* May round `words` up to a multiple of 4. */
    void (*gate)(enum gate gate, uint64_t *out, const uint64_t *a, const uint64_t *b, size_t words);
    /* Reads the binary digits at `text`, up to 64, and returns how many there are. */
    size_t (*binary)(const char *text, uint64_t *value);
};

extern const struct kernels kernels_portable;

/* Those that this processor can run, fastest first; NULL after the last, the portable ones. */
const struct kernels *kernels_available(size_t index);
/* The fastest, or those that PROBETOP_KERNELS names. */
const struct kernels *kernels_best(void);

/* NULL on any other processor. */
const struct kernels *kernels_avx2(void);
/* The portable transposition from `first`, a multiple of 64, on: it finishes the others' work. */
void kernels_transpose_rest(const uint8_t *samples, size_t size, size_t first, size_t rows,
                            uint64_t *const *planes);

/* Whether any of the 8 planes of one byte of the sample is wanted. */
static inline bool kernels_wanted(uint64_t *const *planes)
{
    uintptr_t any = 0;

#pragma GCC unroll 8
    for (size_t bit = 0; bit < 8; bit++)
        any |= (uintptr_t)planes[bit];
    return any != 0;
}
