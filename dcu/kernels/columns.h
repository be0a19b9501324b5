/*
 * The kernels that count columns of bits, written once in the compiler's own vectors. Each set of
 * kernels inlines them, and so gets AVX2, SSE2 or NEON.
 *
 * Rows are added sixteen at a time by carry-save adders, which keep every column's count modulo 16
 * in four vectors, a bit in each. Only the carry out of those is spread into a byte a column.
 */
#pragma once

#include <string.h>

#include "dcu/kernels/kernels.h"

#define COLUMNS_INLINE static inline __attribute__((always_inline))

typedef uint64_t column_bits __attribute__((vector_size(KERNEL_COLUMNS / 8)));

struct column_sums {
    column_bits low[4];     /* the ones, twos, fours and eights */
    column_bits carries[8]; /* of each bit of a byte; at most 255 */
};

/* Adds `*a` and `*b` to `*sum`, and leaves the carry in `*a`. */
COLUMNS_INLINE void columns_add(column_bits *sum, column_bits *a, const column_bits *b)
{
    column_bits either = *a ^ *b;

    *a = (*a & *b) | (either & *sum);
    *sum ^= either;
}

/* Rows past `count` are zeros. With `back`, a row is where it differs from that many bytes ago. */
COLUMNS_INLINE void columns_add_tile(struct column_sums *sums, const uint8_t *bytes, size_t stride,
                                     size_t count, bool differences, size_t back)
{
    column_bits waiting[5];

#pragma GCC unroll 16
    for (size_t i = 0; i < 16; i++) {
        column_bits row = { 0 };
        column_bits before = { 0 };
        size_t level = 0;

        if (i < count)
            memcpy(&row, bytes + i * stride, sizeof row);
        if (i < count && differences)
            memcpy(&before, bytes + i * stride - back, sizeof before);
        row ^= before;
#pragma GCC unroll 4
        for (size_t pair = 0; pair < 4; pair++)
            if (level == pair && i >> pair & 1)
                columns_add(&sums->low[level++], &row, &waiting[pair]);
        waiting[level] = row;
    }
#pragma GCC unroll 8
    for (unsigned bit = 0; bit < 8; bit++)
        sums->carries[bit] += waiting[4] >> bit & EVERY_BYTE(1);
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

COLUMNS_INLINE void columns_count(const uint8_t *bytes, size_t stride, size_t rows, size_t back,
                                  struct column_counts *out)
{
    struct column_sums ones = { 0 };
    struct column_sums edges = { 0 };

    for (; rows >= 16; rows -= 16, bytes += 16 * stride) {
        kernels_fetch(bytes, KERNEL_AHEAD, 16 * sizeof(column_bits));
        columns_add_tile(&ones, bytes, stride, 16, false, 0);
        columns_add_tile(&edges, bytes, stride, 16, true, back);
    }
    columns_add_tile(&ones, bytes, stride, rows, false, 0);
    columns_add_tile(&edges, bytes, stride, rows, true, back);
    columns_total(&ones, out->ones);
    columns_total(&edges, out->edges);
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
    for (size_t word = 0; word < words; word += 4) {
        column_bits any = { 0 };

        for (size_t i = 0; i < count; i++) {
            column_bits bits;
            column_bits before;

            memcpy(&bits, planes[i] + word, sizeof bits);
            memcpy(&before, planes[i] + word - 1, sizeof before);
            any |= bits ^ (bits << 1 | before >> 63);
        }
        memcpy(out + word, &any, sizeof any);
    }
}
