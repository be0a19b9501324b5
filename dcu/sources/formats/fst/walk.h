/*
 * Walks over one signal's changes in one block. It needs nothing but the unpacked chain, so walks
 * may run side by side.
 *
 * A change starts with a varint that has its distance from the last in the table of times. For a
 * single bit, that varint also holds the value. For a vector or a real, its lowest bit says whether
 * digits follow, or their bits, packed from the top down. A string has a length and its bytes.
 */
#pragma once

#include "dcu/sources/formats/fst/unpack.h"

#define FST_WALK_ENDED UINT64_MAX

struct fst_walk {
    const uint8_t *next, *end;
    uint64_t index; /* of the present change's time; FST_WALK_ENDED after the last */
    uint64_t word;  /* its value, if it is packed and of up to 64 bits */
    const uint8_t *bytes;
    uint32_t width; /* of the signal: 8 for a real, and 0 for a string */
    uint32_t size;  /* of the bytes */
    bool packed;    /* every digit is 0 or 1, and the bytes hold a bit for each */
};

/* Moves on to the next change. False after the last; see fst_walk_is_whole(). */
static inline __attribute__((always_inline)) bool fst_walk_next(struct fst_walk *walk)
{
    static const uint8_t other_digits[] = "xzhuwl-?";
    const uint8_t *at = walk->next;

    if (walk->width == 1 && at < walk->end && !(*at & 0x81)) { /* soon, and to 0 or 1 */
        walk->packed = true;
        walk->word = *at >> 1 & 1;
        walk->index += *at >> 2;
        walk->next++;
        return true;
    }

    uint64_t code = fst_load_varint(&at);
    uint64_t size = 0;

    walk->packed = !(code & 1) && walk->width > 0;
    if (walk->width == 1) {
        walk->word = code >> 1 & 1;
        walk->bytes = &other_digits[code >> 1 & 7];
        walk->size = 1;
        code >>= walk->packed ? 2 : 4;
    } else {
        size = walk->packed     ? (walk->width + 7) / 8
               : walk->width    ? walk->width
               : at < walk->end ? fst_load_varint(&at)
                                : UINT64_MAX;
        walk->bytes = at;
        walk->size = (uint32_t)size;
        code >>= 1;
    }
    if (at > walk->end || size > (size_t)(walk->end - at) || code > UINT32_MAX) {
        walk->index = FST_WALK_ENDED;
        return false;
    }
    if (walk->packed && walk->width > 1)
        walk->word = fst_load_big_endian(at) >> (-walk->width & 63);
    walk->next = at + size;
    walk->index += code;
    return true;
}

/* It stands before the first change. */
static inline struct fst_walk fst_walk_start(const struct buffer *chain, uint32_t width)
{
    return (
        struct fst_walk){ .next = chain->bytes, .end = chain->bytes + chain->size, .width = width };
}

/* Whether it has ended, and not at a damaged change. */
static inline bool fst_walk_is_whole(const struct fst_walk *walk)
{
    return walk->index == FST_WALK_ENDED && walk->next == walk->end;
}

/* The present value as the frame has it, a byte for each of `width`; or a string's bytes. */
static inline char *fst_walk_text(const struct fst_walk *walk, struct buffer *out)
{
    out->size = 0;
    if (!walk->packed) {
        buffer_add(out, walk->bytes, walk->size);
        return buffer_text(out);
    }

    uint8_t *digits = buffer_room(out, walk->width);

    for (uint32_t i = 0; i < walk->width; i++)
        digits[i] =
            '0' | (walk->width == 1 ? walk->word & 1 : walk->bytes[i / 8] >> (7 - i % 8) & 1);
    out->size = walk->width;
    return buffer_text(out);
}

/* Of a packed vector of any width: its bits from number 64 * `lane` up. */
static inline uint64_t fst_walk_lane(const struct fst_walk *walk, uint32_t lane)
{
    uint32_t end = walk->width - 64 * lane;
    uint32_t count = MIN(end, 64);
    uint32_t first = end - count;
    const uint8_t *at = walk->bytes + first / 8;
    uint64_t top = fst_load_big_endian(at) << first % 8 | (uint64_t)at[8] >> (8 - first % 8);

    return top >> (64 - count);
}
