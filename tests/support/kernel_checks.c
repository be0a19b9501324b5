#include "tests/support/kernel_checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/chance.h"

enum { WORDS = 64, ROWS = 64 * WORDS, SAMPLE_SIZE_MAX = 70, TOLD_MAX = 5 };

#define UNTOUCHED UINT64_C(0x5a5a5a5a5a5a5a5a)

static void expect(bool ok, size_t *failures, const char *kernel, size_t first, size_t second)
{
    if (!ok && ++*failures <= TOLD_MAX)
        fprintf(stderr, "%s is wrong in the case %zu, %zu\n", kernel, first, second);
}

static bool bit_at(const uint64_t *plane, size_t row)
{
    return plane[row / 64] >> row % 64 & 1;
}

/* The samples have no more slack than is promised, so a sanitizer sees any further read. */
static bool transposes(const struct kernels *kernels, struct chance *chance, size_t size,
                       size_t rows)
{
    static uint64_t storage[8 * SAMPLE_SIZE_MAX][WORDS + 1];
    uint64_t *planes[8 * SAMPLE_SIZE_MAX] = { NULL };
    uint8_t *samples = malloc(size * rows + KERNEL_OVERREAD);
    uint64_t rarity = chance_size(chance, 5);
    size_t words = (rows + 63) / 64;
    bool ok = true;

    if (!samples)
        return false;
    for (size_t i = 0; i < size * rows + KERNEL_OVERREAD; i++)
        samples[i] = (uint8_t)chance_bits(chance);
    for (size_t probe = 0; probe < 8 * size; probe++) {
        planes[probe] = chance_one_in(chance, rarity) ? storage[probe] : NULL;
        storage[probe][words] = UNTOUCHED;
    }
    kernels->transpose(samples, size, rows, planes);
    for (size_t probe = 0; probe < 8 * size; probe++) {
        for (size_t row = 0; planes[probe] && row < rows; row++)
            ok &= bit_at(planes[probe], row) == (samples[row * size + probe / 8] >> probe % 8 & 1);
        ok &= storage[probe][words] == UNTOUCHED;
    }
    free(samples);
    return ok;
}

size_t kernel_check_transpose(const struct kernels *kernels)
{
    static const size_t lengths[] = { 1, 63, 64, 65, 255, 256, 257, 512, 1000, ROWS };
    struct chance chance = { 1 };
    size_t failures = 0;

    for (size_t size = 1; size <= SAMPLE_SIZE_MAX; size++)
        for (size_t i = 0; i < COUNT_OF(lengths); i++)
            expect(transposes(kernels, &chance, size, lengths[i]), &failures, "transpose", size,
                   lengths[i]);
    return failures;
}

size_t kernel_check_count(const struct kernels *kernels)
{
    /* The fixed patterns give the most ones and the most rises that a counter must hold. */
    static const uint64_t patterns[] = { 0, UINT64_MAX, UINT64_MAX / 3, UINT64_MAX / 3 * 2 };
    struct chance chance = { 2 };
    size_t failures = 0;

    for (size_t words = 0; words <= WORDS; words++) {
        for (size_t way = 0; way < 12; way++) {
            uint64_t plane[1 + WORDS];
            struct bit_counts expected = { 0, 0 };

            for (size_t i = 0; i <= WORDS; i++)
                plane[i] = way < COUNT_OF(patterns) ? patterns[way] : chance_bits(&chance);
            for (size_t row = 64; row < 64 * (words + 1); row++) {
                expected.ones += bit_at(plane, row);
                expected.rises += bit_at(plane, row) && !bit_at(plane, row - 1);
            }

            struct bit_counts counts = kernels->count(plane + 1, words);

            expect(counts.ones == expected.ones && counts.rises == expected.rises, &failures,
                   "count", words, way);
        }
    }
    return failures;
}

/* `pattern` 0 is noise; 1 and 2 give the most ones and the most edges that a column can have. */
static bool counts_columns(const struct kernels *kernels, struct chance *chance, size_t stride,
                           size_t rows, size_t pattern)
{
    size_t size = (rows + 1) * stride + KERNEL_OVERREAD;
    uint8_t *bytes = malloc(size);
    struct column_counts counts;
    bool ok = bytes != NULL;

    for (size_t i = 0; ok && i < size; i++)
        bytes[i] = pattern == 0 ? (uint8_t)chance_bits(chance) : i / stride % pattern ? 0 : 0xff;
    if (ok)
        kernels->columns(bytes + stride, stride, rows, stride, &counts);
    for (size_t column = 0; ok && column < KERNEL_COLUMNS; column++) {
        for (size_t row = 0, at = column / 8; row < rows; row++, at += stride) {
            counts.ones[column] -= bytes[at + stride] >> column % 8 & 1;
            counts.edges[column] -= (bytes[at + stride] ^ bytes[at]) >> column % 8 & 1;
        }
        ok = counts.ones[column] == 0 && counts.edges[column] == 0;
    }
    free(bytes);
    return ok;
}

static bool adds_change(const struct kernels *kernels, struct chance *chance)
{
    uint32_t high = (uint32_t)chance_bits(chance);
    uint32_t ticks = (uint32_t)chance_bits(chance) / 2;
    uint32_t edges = (uint32_t)chance_bits(chance);
    struct word_sums sums = { 0 };
    bool ok = true;

    kernels->add_change(&sums, high, ticks, edges);
    kernels->add_change(&sums, high, ticks, edges);
    for (size_t bit = 0; bit < 32; bit++)
        ok &= sums.high[bit] == 2 * ticks * (high >> bit & 1) &&
              sums.edges[bit] == 2 * (edges >> bit & 1);
    return ok;
}

static bool finds_changes(const struct kernels *kernels, struct chance *chance, size_t count)
{
    uint64_t words[3][1 + WORDS];
    const uint64_t *planes[] = { words[0] + 1, words[1] + 1, words[2] + 1 };
    uint64_t found[WORDS];
    bool ok = true;

    for (size_t i = 0; i < 3; i++)
        for (size_t word = 0; word <= WORDS; word++)
            words[i][word] = chance_bits(chance);
    kernels->changes(found, planes, count, WORDS);
    for (size_t row = 0; row < ROWS; row++) {
        bool changes = false;

        for (size_t i = 0; i < count; i++)
            changes |= bit_at(words[i], 64 + row) != bit_at(words[i], 63 + row);
        ok &= bit_at(found, row) == changes;
    }
    return ok;
}

size_t kernel_check_columns(const struct kernels *kernels)
{
    static const size_t lengths[] = { 0, 1, 15, 16, 17, 100, KERNEL_COLUMN_ROWS };
    struct chance chance = { 5 };
    size_t failures = 0;

    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        for (size_t pattern = 0; pattern < 3; pattern++)
            expect(counts_columns(kernels, &chance, 30 + pattern * 3, lengths[i], pattern),
                   &failures, "columns", lengths[i], pattern);
    for (size_t round = 0; round < 100; round++)
        expect(adds_change(kernels, &chance), &failures, "add_change", round, 0);
    for (size_t count = 1; count <= 3; count++)
        expect(finds_changes(kernels, &chance, count), &failures, "changes", count, 0);
    return failures;
}

size_t kernel_check_gate(const struct kernels *kernels)
{
    static const bool truth[][4] = {
        [GATE_AND] = { 0, 0, 0, 1 }, [GATE_OR] = { 0, 1, 1, 1 }, [GATE_XOR] = { 0, 1, 1, 0 }
    };
    struct chance chance = { 3 };
    size_t failures = 0;

    for (size_t words = 1; words <= WORDS; words++) {
        for (enum gate gate = GATE_AND; gate <= GATE_XOR; gate++) {
            uint64_t a[WORDS];
            uint64_t b[WORDS];
            uint64_t out[WORDS + 1] = { 0 };
            size_t reach = (words + 3) / 4 * 4;

            for (size_t i = 0; i < WORDS; i++) {
                a[i] = chance_bits(&chance);
                b[i] = chance_bits(&chance);
            }
            out[reach] = UNTOUCHED;
            kernels->gate(gate, out, a, b, words);

            bool ok = out[reach] == UNTOUCHED;

            for (size_t row = 0; row < 64 * words; row++)
                ok &= bit_at(out, row) == truth[gate][2 * bit_at(a, row) + bit_at(b, row)];
            expect(ok, &failures, "gate", words, gate);
        }
    }
    return failures;
}

size_t kernel_check_binary(const struct kernels *kernels)
{
    struct chance chance = { 4 };
    size_t failures = 0;

    for (size_t place = 0; place <= 64; place++) {
        for (size_t byte = 0; byte < 256; byte++) {
            char text[1 + KERNEL_OVERREAD];
            uint64_t expected = 0;
            uint64_t value = UNTOUCHED;
            size_t length = 0;

            for (size_t i = 0; i < sizeof text; i++)
                text[i] = chance_one_in(&chance, 2) ? '1' : '0';
            text[place] = (char)byte;
            for (; length < 64 && (text[length] == '0' || text[length] == '1'); length++)
                expected = 2 * expected + (text[length] == '1');
            expect(kernels->binary(text, &value) == length && value == expected, &failures,
                   "binary", place, byte);
        }
    }
    return failures;
}

static size_t list_lines(const char *text, uint16_t *ends)
{
    bool in_vector = false;
    size_t count = 0;

    for (size_t at = 0; at < KERNEL_LINES_BYTES; at++) {
        char byte = text[at];
        bool digit = byte && strchr("01xz", byte);

        if ((byte == ' ') != (in_vector && !digit) || ((signed char)byte < ' ' && byte != '\n'))
            return 0;
        in_vector = in_vector ? digit : byte == 'b' && at > 0 && text[at - 1] == '\n';
        if (byte == '\n')
            ends[count++] = (uint16_t)at;
    }
    return count;
}

/* Sound lines, some longer than a block and some empty, and in most cases one byte that is not. */
size_t kernel_check_lines(const struct kernels *kernels)
{
    struct chance chance = { 5 };
    size_t failures = 0;

    for (size_t round = 0; kernels->lines && round < 400; round++) {
        char text[KERNEL_LINES_BYTES + 256];
        uint16_t ends[2][KERNEL_LINES_BYTES + KERNEL_OVERREAD];

        for (char *at = text; at < text + KERNEL_LINES_BYTES;) {
            bool vector = round % 50 > 0 && chance_one_in(&chance, 2);

            at = stpcpy(at, vector ? "\nb" : round % 100 == 0 ? "\n" : "\n1b");
            if (!vector)
                continue;
            for (uint64_t digits = chance_below(&chance, 150); digits > 0; digits--)
                *at++ = "01xz"[chance_below(&chance, 4)];
            at = stpcpy(at, " b0");
        }
        if (round % 4 > 0)
            text[chance_below(&chance, KERNEL_LINES_BYTES)] =
                " \n\r\200b2"[chance_below(&chance, 6)];

        size_t count = list_lines(text, ends[0]);

        expect(kernels->lines(text, ends[1]) == count && (count > 0 || round % 4 > 0) &&
                   memcmp(ends[0], ends[1], count * sizeof **ends) == 0,
               &failures, "lines", round, count);
    }
    return failures;
}
