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

/* One call counts that many columns of bits, in up to that many rows. */
enum { KERNEL_COLUMNS = 512, KERNEL_COLUMN_ROWS = 255 * 16 };

enum { KERNEL_LINES_BYTES = 4096 };

struct column_counts {
    uint32_t ones[KERNEL_COLUMNS], edges[KERNEL_COLUMNS];
};

/* Of each bit of a word: how long it has been high, and how often it has changed. */
struct word_sums {
    uint32_t high[32], edges[32];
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
    /* Of rows that are `stride` bytes apart. An edge is a bit that differs `back` bytes earlier. */
    void (*columns)(const uint8_t *bytes, size_t stride, size_t rows, size_t back,
                    struct column_counts *out);
    /* The word was `high` for that many ticks, and then the bits of `edges` changed. */
    void (*add_change)(struct word_sums *sums, uint32_t high, uint32_t ticks, uint32_t edges);
    /* Where any of the planes differs from its row before. It rounds `words` up as gate() does. */
    void (*changes)(uint64_t *out, const uint64_t *const *planes, size_t count, size_t words);
    /* May round `words` up to a multiple of 4. */
    void (*gate)(enum gate gate, uint64_t *out, const uint64_t *a, const uint64_t *b, size_t words);
    /* Reads the binary digits at `text`, up to 64, and returns how many there are. */
    size_t (*binary)(const char *text, uint64_t *value);
    /*
     * Lists where the newlines are in KERNEL_LINES_BYTES of a VCD, and returns how many; up to
     * KERNEL_OVERREAD more places are overwritten. It returns 0 unless the text is printable ASCII,
     * in which the lines that start with b, and no others, have a space: one, after their digits.
     * NULL where it would gain nothing.
     */
    size_t (*lines)(const char *text, uint16_t *ends);
};

extern const struct kernels kernels_portable;

/* Those that this processor can run, fastest first; NULL after the last, the portable ones. */
const struct kernels *kernels_available(size_t index);
/* The fastest, or those that PROBETOP_KERNELS names. */
const struct kernels *kernels_best(void);

/* The rest is for the kernels themselves. */

#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
/* How far ahead samples are fetched. */
#define KERNEL_AHEAD 4096U

/* Each is NULL on any other processor. */
const struct kernels *kernels_avx2(void);
const struct kernels *kernels_avx512(void);
void kernels_avx2_transpose(const uint8_t *samples, size_t size, size_t rows,
                            uint64_t *const *planes);
void kernels_avx2_changes(uint64_t *out, const uint64_t *const *planes, size_t count, size_t words);
void kernels_avx2_gate(enum gate kind, uint64_t *out, const uint64_t *a, const uint64_t *b,
                       size_t words);
size_t kernels_avx2_binary(const char *text, uint64_t *value);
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

/*
 * Asks for bytes that will soon be needed, and need not exist. Samples lie in the cache of the core
 * that read them, and the processor's own look-ahead stops at every page.
 */
static inline void kernels_fetch(const uint8_t *bytes, size_t from, size_t size)
{
#pragma GCC unroll 8
    for (size_t line = 0; line < size; line += 64)
        __builtin_prefetch(bytes + from + line, 0, 2);
}
