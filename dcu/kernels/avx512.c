/*
 * The kernels for x86-64 with AVX-512 and GFNI: Ice Lake, Zen 4 and later. What gains nothing
 * from those is left to the AVX2 ones.
 *
 * Transposition takes 512 rows at a time. Each 64-bit word first gets one byte of 8 rows. That is
 * a square of bits, which one instruction turns over. The rest is dealing words out to registers.
 */
#include "dcu/kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#include "dcu/kernels/lines.h"

#define AVX512                                                                \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vbmi,avx512vbmi2," \
                          "avx512vpopcntdq,gfni")))
#define AVX512_INLINE AVX512 __attribute__((always_inline)) inline
#define UNROLLED _Pragma("GCC unroll 8")

#define COLUMN_BYTES 64
#define COLUMNS_INLINE static AVX512_INLINE
#define COLUMN_GATE(a, b, c, table) \
    (column_bits) _mm512_ternarylogic_epi64((__m512i)(a), (__m512i)(b), (__m512i)(c), table)
#include "dcu/kernels/columns.h"

enum { TILE_ROWS = 512, STRIP_BYTES = 8, STRIPS_MAX = 8 };

/* Deals the words of 1, 2, 4 or 8 registers out to them in turn, like cards. */
static AVX512_INLINE void deal(__m512i *hands, size_t count)
{
    const __m512i evens = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odds = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);

    UNROLLED
    for (size_t step = 1; step < count; step *= 2) {
        UNROLLED
        for (size_t i = 0; i < count; i++) {
            if (i & step)
                continue;

            __m512i first = hands[i];

            hands[i] = _mm512_permutex2var_epi64(first, evens, hands[i + step]);
            hands[i + step] = _mm512_permutex2var_epi64(first, odds, hands[i + step]);
        }
    }
}

/* The order of bytes that gives each word one byte of 8 samples of this size, the last first. */
static AVX512_INLINE __m512i order_by_column(size_t size)
{
    __m512i order = _mm512_setzero_si512();

    UNROLLED
    for (size_t word = 0; word < 8; word++)
        order[word] = (long long)(UINT64_C(0x0001020304050607) * size +
                                  EVERY_BYTE(word / size * 8 * size + word % size));
    return order;
}

/* From one byte of 64 samples, in that order, to a word of each of its 8 planes. */
static AVX512_INLINE __m512i turn_over(__m512i column)
{
    const __m512i each_bit = _mm512_set1_epi64((long long)UINT64_C(0x8040201008040201));
    const __m512i by_plane = _mm512_set1_epi8(56) ^ order_by_column(8);

    return _mm512_permutexvar_epi8(by_plane, _mm512_gf2p8affine_epi64_epi8(each_bit, column, 0));
}

/* A tile of samples of 1, 2, 4 or 8 bytes. Meanwhile as much is fetched from `ahead`. */
static AVX512_INLINE void transpose_tile(const uint8_t *samples, size_t size, const uint8_t *ahead,
                                         uint64_t *const *planes, size_t word)
{
    const __m512i order = order_by_column(size);
    __m512i columns[STRIP_BYTES][8];

    UNROLLED
    for (size_t group = 0; group < 8; group++) {
        __m512i hands[STRIP_BYTES];

        kernels_fetch(ahead, 64 * size * group, 64 * size);
        UNROLLED
        for (size_t i = 0; i < size; i++)
            hands[i] = _mm512_permutexvar_epi8(
                order, _mm512_loadu_si512(samples + 64 * (size * group + i)));
        deal(hands, size);
        UNROLLED
        for (size_t i = 0; i < size; i++)
            columns[i][group] = turn_over(hands[i]);
    }
    for (size_t column = 0; column < size; column++, planes += 8) {
        __m512i hands[8];

        UNROLLED
        for (size_t group = 0; group < 8; group++)
            hands[group] = columns[column][group];
        deal(hands, 8);
        UNROLLED
        for (size_t bit = 0; bit < 8; bit++)
            if (planes[bit])
                _mm512_storeu_si512(planes[bit] + word, hands[bit]);
    }
}

/* Wider samples are first cut into strips of 8 bytes. */
static AVX512_INLINE void transpose_wide_tile(const uint8_t *samples, size_t strips,
                                              const uint8_t *ahead, uint64_t *const *planes,
                                              size_t word)
{
    __m512i cut[STRIPS_MAX][TILE_ROWS / 8];

    for (size_t group = 0; group < TILE_ROWS / 8; group++) {
        __m512i hands[STRIPS_MAX];

        UNROLLED
        for (size_t i = 0; i < strips; i++)
            hands[i] = _mm512_loadu_si512(samples + 64 * (strips * group + i));
        deal(hands, strips);
        UNROLLED
        for (size_t i = 0; i < strips; i++)
            cut[i][group] = hands[i];
    }
    for (size_t i = 0; i < strips; i++)
        transpose_tile((const uint8_t *)cut[i], STRIP_BYTES, ahead + i * sizeof cut[i],
                       planes + 64 * i, word);
}

static AVX512_INLINE void transpose_tiles(const uint8_t *samples, size_t size, size_t rows,
                                          uint64_t *const *planes)
{
    size_t row = 0;

    for (; row + TILE_ROWS <= rows; row += TILE_ROWS) {
        const uint8_t *tile = samples + row * size;
        const uint8_t *ahead = tile + MAX(KERNEL_AHEAD, TILE_ROWS * size);

        if (size <= STRIP_BYTES)
            transpose_tile(tile, size, ahead, planes, row / 64);
        else
            transpose_wide_tile(tile, size / STRIP_BYTES, ahead, planes, row / 64);
    }
    if (row < rows)
        kernels_transpose_rest(samples, size, row, rows, planes);
}

/* Each size gets code of its own, in which the registers have fixed numbers. */
static AVX512 void transpose(const uint8_t *samples, size_t size, size_t rows,
                             uint64_t *const *planes)
{
    if (size == 1)
        transpose_tiles(samples, 1, rows, planes);
    else if (size == 2)
        transpose_tiles(samples, 2, rows, planes);
    else if (size == 4)
        transpose_tiles(samples, 4, rows, planes);
    else if (size == 8)
        transpose_tiles(samples, 8, rows, planes);
    else if (size == 16)
        transpose_tiles(samples, 16, rows, planes);
    else if (size == 32)
        transpose_tiles(samples, 32, rows, planes);
    else
        kernels_avx2_transpose(samples, size, rows, planes);
}

/* Adds the ones and the rises of the words that `which` picks out of 8. */
static AVX512_INLINE void count_words(const uint64_t *plane, __mmask8 which, __m512i *ones,
                                      __m512i *rises)
{
    __m512i bits = _mm512_maskz_loadu_epi64(which, plane);
    __m512i before = _mm512_shldi_epi64(bits, _mm512_maskz_loadu_epi64(which, plane - 1), 1);

    *ones += _mm512_popcnt_epi64(bits);
    *rises += _mm512_popcnt_epi64(bits & ~before);
}

static AVX512 struct bit_counts count(const uint64_t *plane, size_t words)
{
    __m512i ones = _mm512_setzero_si512();
    __m512i rises = ones;

    for (; words >= 8; words -= 8, plane += 8)
        count_words(plane, 0xff, &ones, &rises);
    if (words > 0)
        count_words(plane, (__mmask8)low_bits(words), &ones, &rises);

    uint64_t both = (uint64_t)_mm512_reduce_add_epi64(ones | rises << 32);

    return (struct bit_counts){ both & UINT32_MAX, both >> 32 };
}

/* The bytes that are `byte`, but for the bits of `ignored`. */
static AVX512_INLINE uint64_t find_bytes(__m512i bytes, char byte, char ignored)
{
    return _mm512_cmpeq_epi8_mask(bytes | _mm512_set1_epi8(ignored),
                                  _mm512_set1_epi8((char)(byte | ignored)));
}

static AVX512_INLINE void store_places(uint16_t *ends, __m256i places, size_t offset)
{
    _mm512_storeu_si512(
        ends, _mm512_add_epi16(_mm512_cvtepu8_epi16(places), _mm512_set1_epi16((short)offset)));
}

static AVX512 size_t lines(const char *text, uint16_t *ends)
{
    const __m512i numbers = _mm512_set1_epi64(0x0706050403020100) +
                            _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7) * 0x0808080808080808;
    struct line_check check = { 0 };
    uint64_t newlines[KERNEL_LINES_BYTES / 64];
    size_t count = 0;

    for (size_t at = 0; at < KERNEL_LINES_BYTES; at += 64) {
        __m512i bytes = _mm512_loadu_si512(text + at);

        newlines[at / 64] = find_bytes(bytes, '\n', 0);
        lines_check(&check, (struct byte_kinds){
                                .newline = newlines[at / 64],
                                .space = find_bytes(bytes, ' ', 0),
                                .digit = find_bytes(bytes, '0', 1) | find_bytes(bytes, 'x', 2),
                                .b = find_bytes(bytes, 'b', 0),
                                .other = _mm512_cmplt_epi8_mask(bytes, _mm512_set1_epi8('!')) });
    }
    for (size_t at = 0; at < KERNEL_LINES_BYTES && !check.faults; at += 64) {
        __m512i places = _mm512_mask_compress_epi8(numbers, newlines[at / 64], numbers);
        size_t found = (size_t)__builtin_popcountll(newlines[at / 64]);

        store_places(ends + count, _mm512_castsi512_si256(places), at);
        if (found > 32)
            store_places(ends + count + 32, _mm512_extracti64x4_epi64(places, 1), at);
        count += found;
    }
    return count;
}

static AVX512 void columns(const uint8_t *bytes, size_t stride, size_t rows, size_t back,
                           struct column_counts *out)
{
    columns_count(bytes, stride, rows, back, out);
}

static AVX512_INLINE void add_where(uint32_t *sums, uint32_t where, uint32_t amount)
{
    UNROLLED
    for (size_t first = 0; first < 32; first += 16) {
        __m512i old = _mm512_loadu_si512(sums + first);

        _mm512_storeu_si512(sums + first,
                            _mm512_mask_add_epi32(old, (__mmask16)(where >> first), old,
                                                  _mm512_set1_epi32((int)amount)));
    }
}

static AVX512 void add_change(struct word_sums *sums, uint32_t high, uint32_t ticks, uint32_t edges)
{
    add_where(sums->high, high, ticks);
    add_where(sums->edges, edges, 1);
}

const struct kernels *kernels_avx512(void)
{
    static const struct kernels avx512 = {
        .name = "avx512",
        .transpose = transpose,
        .count = count,
        .columns = columns,
        .add_change = add_change,
        .changes = kernels_avx2_changes,
        .gate = kernels_avx2_gate,
        .binary = kernels_avx2_binary,
        .lines = lines,
    };
    bool supported = kernels_avx2() && __builtin_cpu_supports("avx512bw") &&
                     __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi") &&
                     __builtin_cpu_supports("avx512vbmi2") &&
                     __builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("gfni");

    return supported ? &avx512 : NULL;
}

#else

const struct kernels *kernels_avx512(void)
{
    return NULL;
}

#endif
