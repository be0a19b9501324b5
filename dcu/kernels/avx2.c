/*
 * The kernels for x86-64 with AVX2. Only these functions are compiled for it, so one binary runs
 * everywhere.
 *
 * Transposition takes 256 rows at a time, as 32 groups of 8. A byte transposition gathers, for
 * each byte of the sample and each k, that byte of row k of all groups into one register. Then
 * exchanging bits between a byte's 8 registers leaves 8 planes with their rows in order.
 */
#include "dcu/kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#include "dcu/kernels/columns.h"
#include "dcu/kernels/lines.h"

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define AVX2_INLINE AVX2 __attribute__((always_inline)) inline
#define UNROLLED _Pragma("GCC unroll 16")

enum { GROUP = 8, TILE_ROWS = 256, TILE_BYTES = 16 };

static AVX2_INLINE __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

/* out[c] gets byte c of each of 32 groups that are `stride` apart, for c below `columns`. */
static AVX2_INLINE void transpose_bytes(const uint8_t *bytes, size_t stride, size_t columns,
                                        __m256i *out)
{
    __m256i pairs[16];

    UNROLLED
    for (size_t i = 0; i < 8; i++) {
        const uint8_t *at = bytes + 2 * i * stride;
        __m256i even = _mm256_loadu2_m128i((const void *)(at + 16 * stride), (const void *)at);
        __m256i odd =
            _mm256_loadu2_m128i((const void *)(at + 17 * stride), (const void *)(at + stride));

        pairs[i] = _mm256_unpacklo_epi8(even, odd);
        pairs[i + 8] = _mm256_unpackhi_epi8(even, odd);
    }
    UNROLLED
    for (size_t half = 0; half < columns; half += 8) {
        __m256i fours[8];
        __m256i eights[8];

        UNROLLED
        for (size_t i = 0; i < 4; i++) {
            fours[i] = _mm256_unpacklo_epi16(pairs[half + 2 * i], pairs[half + 2 * i + 1]);
            fours[i + 4] = _mm256_unpackhi_epi16(pairs[half + 2 * i], pairs[half + 2 * i + 1]);
        }
        UNROLLED
        for (size_t i = 0; i < 4; i++) {
            eights[i / 2 * 4 + i % 2] = _mm256_unpacklo_epi32(fours[2 * i], fours[2 * i + 1]);
            eights[i / 2 * 4 + i % 2 + 2] = _mm256_unpackhi_epi32(fours[2 * i], fours[2 * i + 1]);
        }
        UNROLLED
        for (size_t i = 0; i < 8; i += 2) {
            out[half + i] = _mm256_unpacklo_epi64(eights[i], eights[i + 1]);
            out[half + i + 1] = _mm256_unpackhi_epi64(eights[i], eights[i + 1]);
        }
    }
}

/* From one byte's 8 registers, which are `stride` apart, to 4 words of each of its planes. */
static AVX2_INLINE void transpose_bits(const __m256i *gathered, size_t stride,
                                       uint64_t *const *planes, size_t word)
{
    __m256i bits[8];

    UNROLLED
    for (size_t k = 0; k < 8; k++)
        bits[k] = gathered[k * stride];
    UNROLLED
    for (int step = 1; step < 8; step *= 2) {
        __m256i mask = _mm256_set1_epi8((char)(0xff / ((1 << step) + 1)));

        UNROLLED
        for (int k = 0; k < 8; k++) {
            if (k & step)
                continue;

            __m256i differ = (_mm256_srli_epi64(bits[k], step) ^ bits[k + step]) & mask;

            bits[k + step] ^= differ;
            bits[k] ^= _mm256_slli_epi64(differ, step);
        }
    }
    UNROLLED
    for (size_t bit = 0; bit < 8; bit++)
        if (planes[bit])
            _mm256_storeu_si256((void *)(planes[bit] + word), bits[bit]);
}

/* A flag for each of `columns` bytes of the sample: whether any of its planes is wanted. */
static unsigned wanted_columns(uint64_t *const *planes, size_t columns)
{
    unsigned wanted = 0;

    for (size_t column = 0; column < columns; column++)
        wanted |= (unsigned)kernels_wanted(planes + 8 * column) << column;
    return wanted;
}

/*
 * The first bytes, up to 16, of each sample. Small samples are gathered several at a time.
 * Meanwhile as much is fetched from `ahead`.
 */
static AVX2_INLINE void transpose_strip(const uint8_t *samples, size_t size, size_t columns,
                                        size_t rows, const uint8_t *ahead, uint64_t *const *planes)
{
    __m256i gathered[GROUP * TILE_BYTES];
    unsigned wanted = wanted_columns(planes, columns);
    size_t apart = MAX(size, TILE_BYTES);

    for (size_t row = 0; wanted && row < rows; row += TILE_ROWS) {
        const uint8_t *tile = samples + row * size;
        __m256i *out = gathered;
        size_t at = 0;

        for (; at + TILE_BYTES <= GROUP * size; at += apart, out += TILE_BYTES)
            transpose_bytes(tile + at, GROUP * size, TILE_BYTES, out);
        if (at < GROUP * size)
            transpose_bytes(tile + at, GROUP * size, TILE_BYTES / 2, out);
        for (size_t column = 0; column < columns; column++) {
            kernels_fetch(ahead, row * columns + column * TILE_ROWS, TILE_ROWS);
            if (wanted >> column & 1)
                transpose_bits(gathered + column, MIN(size, TILE_BYTES), planes + 8 * column,
                               row / 64);
        }
    }
}

static AVX2_INLINE void transpose_strips(const uint8_t *samples, size_t size, size_t rows,
                                         uint64_t *const *planes)
{
    const uint8_t *ahead = samples + (size <= TILE_BYTES ? KERNEL_AHEAD : rows * size);

    for (size_t first = 0; first < size; first += TILE_BYTES)
        transpose_strip(samples + first, size, MIN(size - first, TILE_BYTES), rows,
                        ahead + first * rows, planes + 8 * first);
}

/* The commonest sizes get code of their own, in which the addresses are constants. */
AVX2 void kernels_avx2_transpose(const uint8_t *samples, size_t size, size_t rows,
                                 uint64_t *const *planes)
{
    size_t tiled = rows / TILE_ROWS * TILE_ROWS;

    if (size == 1)
        transpose_strips(samples, 1, tiled, planes);
    else if (size == 2)
        transpose_strips(samples, 2, tiled, planes);
    else if (size == 8)
        transpose_strips(samples, 8, tiled, planes);
    else if (size == 32)
        transpose_strips(samples, 32, tiled, planes);
    else
        transpose_strips(samples, size, tiled, planes);
    if (tiled < rows)
        kernels_transpose_rest(samples, size, tiled, rows, planes);
}

static AVX2_INLINE __m256i count_in_bytes(__m256i bits)
{
    const __m256i table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i nibble = _mm256_set1_epi8(0x0f);

    return _mm256_add_epi8(_mm256_shuffle_epi8(table, bits & nibble),
                           _mm256_shuffle_epi8(table, _mm256_srli_epi64(bits, 4) & nibble));
}

static AVX2_INLINE uint64_t add_bytes(__m256i bytes)
{
    __m256i sums = _mm256_sad_epu8(bytes, _mm256_setzero_si256());
    __m128i halves = _mm_add_epi64(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));

    return (uint64_t)(halves[0] + halves[1]);
}

/* 64 words add at most 128 to a byte, so the bytes are summed only once. */
static AVX2 struct bit_counts count(const uint64_t *plane, size_t words)
{
    const uint64_t *end = plane + words;
    __m256i ones = _mm256_setzero_si256();
    __m256i rises = ones;

    for (; end - plane >= 4; plane += 4) {
        __m256i bits = load(plane);
        __m256i before = _mm256_add_epi64(bits, bits) | _mm256_srli_epi64(load(plane - 1), 63);

        ones = _mm256_add_epi8(ones, count_in_bytes(bits));
        rises = _mm256_add_epi8(rises, count_in_bytes(_mm256_andnot_si256(before, bits)));
    }

    struct bit_counts counts = { add_bytes(ones), add_bytes(rises) };

    for (; plane < end; plane++) {
        counts.ones += (uint64_t)__builtin_popcountll(*plane);
        counts.rises += (uint64_t)__builtin_popcountll(*plane & ~(*plane << 1 | plane[-1] >> 63));
    }
    return counts;
}

AVX2 void kernels_avx2_gate(enum gate kind, uint64_t *out, const uint64_t *a, const uint64_t *b,
                            size_t words)
{
    for (size_t i = 0; i < words; i += 4) {
        __m256i x = load(a + i);
        __m256i y = load(b + i);

        _mm256_storeu_si256((void *)(out + i), kind == GATE_AND  ? x & y
                                               : kind == GATE_OR ? x | y
                                                                 : x ^ y);
    }
}

static AVX2_INLINE uint64_t top_bits(__m256i first, __m256i second)
{
    return (uint32_t)_mm256_movemask_epi8(first) | (uint64_t)(uint32_t)_mm256_movemask_epi8(second)
                                                       << 32;
}

AVX2 size_t kernels_avx2_binary(const char *text, uint64_t *value)
{
    const __m256i one = _mm256_set1_epi8(1);
    const __m256i digit = _mm256_set1_epi8('1');
    const __m256i backwards = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8));
    __m256i first = load(text);
    __m256i second = load(text + 32);
    size_t length = _tzcnt_u64(
        ~top_bits(_mm256_cmpeq_epi8(first | one, digit), _mm256_cmpeq_epi8(second | one, digit)));
    uint64_t bits = top_bits(_mm256_slli_epi64(_mm256_shuffle_epi8(first, backwards), 7),
                             _mm256_slli_epi64(_mm256_shuffle_epi8(second, backwards), 7));

    *value = length ? __builtin_bswap64(bits) >> (64 - length) : 0;
    return length;
}

/* The bytes that are `byte`, but for the bits of `ignored`. */
static AVX2_INLINE uint64_t find_bytes(__m256i first, __m256i second, char byte, char ignored)
{
    __m256i mask = _mm256_set1_epi8(ignored);
    __m256i wanted = _mm256_set1_epi8((char)(byte | ignored));

    return top_bits(_mm256_cmpeq_epi8(first | mask, wanted),
                    _mm256_cmpeq_epi8(second | mask, wanted));
}

static AVX2 size_t lines(const char *text, uint16_t *ends)
{
    const __m256i printable = _mm256_set1_epi8('!');
    struct line_check check = { 0 };
    uint64_t found[KERNEL_LINES_BYTES / 64];
    size_t count = 0;

    for (size_t at = 0; at < KERNEL_LINES_BYTES; at += 64) {
        __m256i first = load(text + at);
        __m256i second = load(text + at + 32);

        found[at / 64] = find_bytes(first, second, '\n', 0);
        lines_check(&check,
                    (struct byte_kinds){ .newline = found[at / 64],
                                         .space = find_bytes(first, second, ' ', 0),
                                         .digit = find_bytes(first, second, '0', 1) |
                                                  find_bytes(first, second, 'x', 2),
                                         .b = find_bytes(first, second, 'b', 0),
                                         .other = top_bits(_mm256_cmpgt_epi8(printable, first),
                                                           _mm256_cmpgt_epi8(printable, second)) });
    }
    for (size_t at = 0; at < KERNEL_LINES_BYTES && !check.faults; at += 64) {
        uint64_t newlines = found[at / 64];
        uint16_t *end = ends + count;

        count += (size_t)_mm_popcnt_u64(newlines);
        do { /* eight at a time, so that the branch is seldom taken */
            UNROLLED
            for (size_t i = 0; i < 8; i++, newlines = _blsr_u64(newlines))
                *end++ = (uint16_t)(at + _tzcnt_u64(newlines));
        } while (newlines);
    }
    return count;
}

static AVX2 void add_change(struct word_sums *sums, uint32_t high, uint32_t ticks, uint32_t edges)
{
    columns_add_change(sums, high, ticks, edges);
}

AVX2 void kernels_avx2_changes(uint64_t *out, const uint64_t *const *planes, size_t count,
                               size_t words)
{
    columns_changes(out, planes, count, words);
}

static AVX2 void columns(const uint8_t *bytes, size_t stride, size_t rows, size_t back,
                         struct column_counts *out)
{
    columns_count(bytes, stride, rows, back, out);
}

const struct kernels *kernels_avx2(void)
{
    static const struct kernels avx2 = {
        .name = "avx2",
        .transpose = kernels_avx2_transpose,
        .count = count,
        .columns = columns,
        .add_change = add_change,
        .changes = kernels_avx2_changes,
        .gate = kernels_avx2_gate,
        .binary = kernels_avx2_binary,
        .lines = lines,
    };

    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? &avx2 : NULL;
}

#else

const struct kernels *kernels_avx2(void)
{
    return NULL;
}

#endif
