/* The packings of an FST's pieces, and its numbers. */
#pragma once

#include "base/buffer.h"

enum fst_packing { FST_STORED, FST_ZLIB, FST_GZIP, FST_LZ4, FST_FASTLZ };

#define FST_PIECE_MAX (UINT64_C(1) << 30)
/* No byte of deflate gives more than that many, nor one of LZ4 or FastLZ. */
enum { FST_DEFLATE_RATIO_MAX = 1032, FST_LZ_RATIO_MAX = 255 };
/* So many zeros follow an unpacked piece, so that a number can be read before it is checked. */
enum { FST_PADDING = 16 };

/*
 * Replaces the contents of `out`. False unless `packed` gives exactly `size` bytes; a size that it
 * cannot give takes no memory.
 */
bool fst_unpack(enum fst_packing packing, struct scanner packed, uint64_t size, struct buffer *out);

/* Seven bits a byte, least significant first. It reads ten bytes at most. */
static inline uint64_t fst_load_varint(const uint8_t **at)
{
    uint64_t number = *(*at)++;

    if (__builtin_expect(number < 0x80, true))
        return number;
    number &= 0x7f;
#pragma GCC unroll 2
    for (unsigned shift = 7; shift < 64; shift += 7) {
        uint8_t byte = *(*at)++;

        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

static inline uint64_t fst_load_big_endian(const uint8_t *bytes)
{
    uint64_t number = 0;

    __builtin_memcpy(&number, bytes, sizeof number);
    return __builtin_bswap64(number);
}

/* Of a scanner over a piece with its padding. */
static inline uint64_t fst_scan_varint(struct scanner *scanner)
{
    const uint8_t *at = scanner->next;
    uint64_t number = fst_load_varint(&at);

    return scanner_bytes(scanner, (size_t)(at - scanner->next)) ? number : 0;
}

static inline uint64_t fst_scan_big_endian(struct scanner *scanner)
{
    return __builtin_bswap64(scanner_number(scanner, 8));
}

static inline struct scanner fst_scan(const struct buffer *piece)
{
    return (struct scanner){ .next = piece->bytes, .left = piece->size };
}

/* Makes `piece` that long, with its padding, and returns its bytes. */
uint8_t *fst_piece_resize(struct buffer *piece, size_t size);
