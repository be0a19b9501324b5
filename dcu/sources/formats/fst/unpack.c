#include "dcu/sources/formats/fst/unpack.h"

#include <lz4.h>
#include <string.h>

#include "base/memory.h"
#include "dcu/sources/io/inflate.h"

enum { FASTLZ_LITERALS = 32, FASTLZ_LONG = 7, FASTLZ_FAR = 0x1fff };

/* A buffer's own way to grow would write each byte once more. */
uint8_t *fst_piece_resize(struct buffer *piece, size_t size)
{
    if (piece->capacity < size + FST_PADDING) {
        free(piece->bytes);
        piece->capacity = size + FST_PADDING;
        piece->bytes = memory_new(piece->capacity, 1);
    }
    piece->size = size;
    memset(piece->bytes + size, 0, FST_PADDING);
    return piece->bytes;
}

struct match {
    size_t length, distance;
};

/* The second level lets a length go on for any number of bytes, and has far distances. */
static struct match scan_match(struct scanner *packed, size_t code, bool second_level)
{
    struct match match = { .length = (code >> 5) + 2 };

    for (bool more = code >> 5 == FASTLZ_LONG; more;) {
        uint64_t byte = scanner_number(packed, 1);

        match.length += byte;
        more = second_level && byte == UINT8_MAX;
    }
    match.distance = (code & 31) << 8 | scanner_number(packed, 1);
    if (second_level && match.distance == FASTLZ_FAR)
        match.distance += __builtin_bswap16((uint16_t)scanner_number(packed, 2));
    match.distance++;
    return match;
}

/* Runs of literals and matches. The first is of literals, and its top bits give the level. */
static bool unpack_fastlz(struct scanner packed, const struct buffer *out)
{
    unsigned level = packed.left > 0 ? *packed.next >> 5 : 0;
    size_t done = 0;

    while (packed.left > 0) {
        size_t code = scanner_number(&packed, 1) & (done == 0 ? FASTLZ_LITERALS - 1 : UINT8_MAX);
        struct match match = code < FASTLZ_LITERALS ? (struct match){ .length = code + 1 }
                                                    : scan_match(&packed, code, level == 1);
        const uint8_t *from = match.distance == 0 ? scanner_bytes(&packed, match.length) : NULL;
        uint8_t *to = out->bytes + done;

        if (packed.overrun || match.distance > done || match.length > out->size - done)
            return false;
        from = from ? from : to - match.distance;
        for (size_t i = 0; i < match.length; i++) /* a match may overlap itself */
            to[i] = from[i];
        done += match.length;
    }
    return level <= 1 && done == out->size;
}

bool fst_unpack(enum fst_packing packing, struct scanner packed, uint64_t size, struct buffer *out)
{
    uint64_t ratio = packing == FST_STORED                        ? 1
                     : packing == FST_ZLIB || packing == FST_GZIP ? FST_DEFLATE_RATIO_MAX
                                                                  : FST_LZ_RATIO_MAX;

    if (MAX(size, packed.left) > FST_PIECE_MAX || size > ratio * packed.left)
        return false;
    fst_piece_resize(out, size);
    switch (packing) {
    case FST_ZLIB:
    case FST_GZIP:
        return inflate_whole(packed, packing == FST_GZIP, out);
    case FST_LZ4:
        return LZ4_decompress_safe((const char *)packed.next, (char *)out->bytes, (int)packed.left,
                                   (int)size) == (int)size;
    case FST_FASTLZ:
        return unpack_fastlz(packed, out);
    default:
        memcpy(out->bytes, packed.next, size);
        return size == packed.left;
    }
}
