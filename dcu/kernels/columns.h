/*
 * The kernels that count columns of bits, written once in the compiler's own vectors. Each set of
 * kernels inlines them, and so gets AVX-512, AVX2, SSE2 or NEON.
 *
 * Rows are added sixteen at a time by carry-save adders, which keep every column's count modulo 16
 * in four vectors, a bit in each. Only the carry out of those is spread into a byte a column.
 */
#pragma once

#include <string.h>

#include "dcu/kernels/kernels.h"

/* AVX-512 has its own, and a COLUMN_GATE of three inputs, which takes a truth table. */
#ifndef COLUMN_BYTES
#define COLUMN_BYTES 32
#define COLUMNS_INLINE static inline __attribute__((always_inline))
#endif

typedef uint64_t column_bits __attribute__((vector_size(COLUMN_BYTES)));

struct column_sums {
    column_bits low[4];     /* the ones, twos, fours and eights */
    column_bits carries[8]; /* of each bit of a byte; at most 255 */
};

/* Adds `*a` and `*b` to `*sum`, and leaves the carry in `*a`. */
COLUMNS_INLINE void columns_add(column_bits *sum, column_bits *a, const column_bits *b)
{
#ifdef COLUMN_GATE
    column_bits old = *sum;

    *sum = COLUMN_GATE(*a, *b, old, 0x96);
    *a = COLUMN_GATE(*a, *b, old, 0xe8);
#else
    column_bits either = *a ^ *b;

    *a = (*a & *b) | (either & *sum);
    *sum ^= either;
#endif
}

/* Row `i` of a tile. `waiting` has the carries that have no partner yet, by their weight. */
COLUMNS_INLINE void columns_add_row(struct column_sums *sums, column_bits *waiting, size_t i,
                                    column_bits *row)
{
    size_t level = 0;

#pragma GCC unroll 4
    for (size_t pair = 0; pair < 4; pair++)
        if (level == pair && i >> pair & 1)
            columns_add(&sums->low[level++], row, &waiting[pair]);
    waiting[level] = *row;
}

/* Rows past `count` are zeros. An edge is where a row differs from `back` bytes before. */
COLUMNS_INLINE void columns_add_tile(struct column_sums *ones, struct column_sums *edges,
                                     const uint8_t *bytes, size_t stride, size_t count, size_t back)
{
    column_bits waiting_ones[5];
    column_bits waiting_edges[5];

#pragma GCC unroll 16
    for (size_t i = 0; i < 16; i++, bytes += stride) {
        column_bits row = { 0 };
        column_bits differences = { 0 };

        if (i < count) {
            kernels_fetch(bytes, KERNEL_AHEAD, 1);
            memcpy(&row, bytes, sizeof row);
            memcpy(&differences, bytes - back, sizeof differences);
        }
#ifdef COLUMN_GATE /* else GCC loads the row anew for each use, and works out every address */
        __asm__("" : "+v"(row), "+r"(bytes));
#endif
        differences ^= row;
        columns_add_row(ones, waiting_ones, i, &row);
        columns_add_row(edges, waiting_edges, i, &differences);
    }
#pragma GCC unroll 8
    for (unsigned bit = 0; bit < 8; bit++) {
        ones->carries[bit] += waiting_ones[4] >> bit & EVERY_BYTE(1);
        edges->carries[bit] += waiting_edges[4] >> bit & EVERY_BYTE(1);
    }
}

COLUMNS_INLINE void columns_total(const struct column_sums *sums, uint32_t *out)
{
    for (unsigned bit = 0; bit < 8; bit++) {
        column_bits rest = { 0 };
        uint8_t low[sizeof rest];
        uint8_t carries[sizeof rest];

        for (unsigned level = 0; level < 4; level++)
            rest |= (sums->low[level] >> bit & EVERY_BYTE(1)) << level;
        memcpy(low, &rest, sizeof low);
        memcpy(carries, &sums->carries[bit], sizeof carries);
        for (size_t byte = 0; byte < sizeof rest; byte++)
            out[8 * byte + bit] = 16U * carries[byte] + low[byte];
    }
}

COLUMNS_INLINE void columns_count_strip(const uint8_t *bytes, size_t stride, size_t rows,
                                        size_t back, uint32_t *ones_out, uint32_t *edges_out)
{
    struct column_sums ones = { 0 };
    struct column_sums edges = { 0 };

    for (; rows >= 16; rows -= 16, bytes += 16 * stride)
        columns_add_tile(&ones, &edges, bytes, stride, 16, back);
    columns_add_tile(&ones, &edges, bytes, stride, rows, back);
    columns_total(&ones, ones_out);
    columns_total(&edges, edges_out);
}

COLUMNS_INLINE void columns_count(const uint8_t *bytes, size_t stride, size_t rows, size_t back,
                                  struct column_counts *out)
{
    for (size_t at = 0; at < KERNEL_COLUMNS / 8; at += COLUMN_BYTES)
        columns_count_strip(bytes + at, stride, rows, back, out->ones + 8 * at,
                            out->edges + 8 * at);
}

COLUMNS_INLINE void columns_add_change(struct word_sums *sums, uint32_t high, uint32_t ticks,
                                       uint32_t edges)
{
    typedef uint32_t eight __attribute__((vector_size(32), aligned(4), may_alias));

#pragma GCC unroll 4
    for (unsigned first = 0; first < 32; first += 8) {
        eight bits = (eight){ 1, 2, 4, 8, 16, 32, 64, 128 } << first;

        *(eight *)&sums->high[first] += (eight)((bits & high) == bits) & ticks;
        *(eight *)&sums->edges[first] -= (eight)((bits & edges) == bits);
    }
}

COLUMNS_INLINE void columns_changes(uint64_t *out, const uint64_t *const *planes, size_t count,
                                    size_t words)
{
    typedef uint64_t four __attribute__((vector_size(32)));

    for (size_t word = 0; word < words; word += 4) {
        four any = { 0 };

        for (size_t i = 0; i < count; i++) {
            four bits;
            four before;

            memcpy(&bits, planes[i] + word, sizeof bits);
            memcpy(&before, planes[i] + word - 1, sizeof before);
            any |= bits ^ (bits << 1 | before >> 63);
        }
        memcpy(out + word, &any, sizeof any);
    }
}
