/* The kernels in plain 64-bit C, for little-endian processors. */
#include <string.h>

#include "dcu/kernels/columns.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "words are loaded from bytes as they lie");

/* Within each byte, exchanges bit b of words[k] with bit k of words[b]. */
static void transpose_bits(uint64_t words[8])
{
    static const uint64_t masks[] = {
        [1] = EVERY_BYTE(0x55), [2] = EVERY_BYTE(0x33), [4] = EVERY_BYTE(0x0f)
    };

#pragma GCC unroll 3
    for (unsigned step = 1; step < 8; step *= 2) {
#pragma GCC unroll 8
        for (unsigned k = 0; k < 8; k++) {
            if (k & step)
                continue;

            uint64_t differ = (words[k] >> step ^ words[k + step]) & masks[step];

            words[k + step] ^= differ;
            words[k] ^= differ << step;
        }
    }
}

/* Byte j of words[k] becomes that of row 8j + k, so that transposing leaves the rows in order. */
static void gather_column(const uint8_t *column, size_t size, size_t rows, uint64_t words[8])
{
    memset(words, 0, 8 * sizeof *words);
    if (rows < 64) {
        for (size_t row = 0; row < rows; row++)
            words[row % 8] |= (uint64_t)column[row * size] << row / 8 * 8;
        return;
    }
#pragma GCC unroll 64
    for (size_t row = 0; row < 64; row++)
        words[row % 8] |= (uint64_t)column[row * size] << row / 8 * 8;
}

void kernels_transpose_rest(const uint8_t *samples, size_t size, size_t first, size_t rows,
                            uint64_t *const *planes)
{
    for (size_t row = first; row < rows; row += 64) {
        for (size_t column = 0; column < size; column++) {
            uint64_t words[8];

            if (!kernels_wanted(planes + 8 * column))
                continue;
            gather_column(samples + row * size + column, size, rows - row, words);
            transpose_bits(words);
            for (size_t bit = 0; bit < 8; bit++)
                if (planes[8 * column + bit])
                    planes[8 * column + bit][row / 64] = words[bit];
        }
    }
}

static void transpose(const uint8_t *samples, size_t size, size_t rows, uint64_t *const *planes)
{
    kernels_transpose_rest(samples, size, 0, rows, planes);
}

static struct bit_counts count(const uint64_t *plane, size_t words)
{
    struct bit_counts counts = { 0, 0 };

    for (const uint64_t *word = plane; word < plane + words; word++) {
        counts.ones += (uint64_t)__builtin_popcountll(*word);
        counts.rises += (uint64_t)__builtin_popcountll(*word & ~(*word << 1 | word[-1] >> 63));
    }
    return counts;
}

static void gate(enum gate kind, uint64_t *out, const uint64_t *a, const uint64_t *b, size_t words)
{
    for (size_t i = 0; i < words; i++)
        out[i] = kind == GATE_AND ? a[i] & b[i] : kind == GATE_OR ? a[i] | b[i] : a[i] ^ b[i];
}

static size_t binary(const char *text, uint64_t *value)
{
    size_t length = 0;

    *value = 0;
    for (size_t digits = 8; digits == 8 && length < 64; length += digits) {
        uint64_t eight = 0;

        memcpy(&eight, text + length, sizeof eight);

        uint64_t others = (eight & EVERY_BYTE(0xfe)) ^ EVERY_BYTE('0');
        /* The product collects the low bit of each byte in its top byte, the first one highest. */
        uint64_t bits = (eight & EVERY_BYTE(1)) * UINT64_C(0x8040201008040201) >> 56;

        digits = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
        *value = *value << digits | bits >> (8 - digits);
    }
    return length;
}

static void add_change(struct word_sums *sums, uint32_t high, uint32_t ticks, uint32_t edges)
{
    columns_add_change(sums, high, ticks, edges);
}

static void changes(uint64_t *out, const uint64_t *const *planes, size_t count, size_t words)
{
    columns_changes(out, planes, count, words);
}

static void columns(const uint8_t *bytes, size_t stride, size_t rows, size_t back,
                    struct column_counts *out)
{
    columns_count(bytes, stride, rows, back, out);
}

const struct kernels kernels_portable = {
    .name = "portable",
    .transpose = transpose,
    .count = count,
    .columns = columns,
    .add_change = add_change,
    .changes = changes,
    .gate = gate,
    .binary = binary,
};
