/* What the `lines` kernels share: the form of a VCD's lines, checked 64 bytes at a time. */
#pragma once

#include "base/base.h"

/* A bit for each byte of that kind. A digit is 0, 1, x or z, and `other` is no printable ASCII. */
struct byte_kinds {
    uint64_t newline, space, digit, b, other;
};

/* All zeros at the start. */
struct line_check {
    uint64_t after_newline, in_vector; /* 1 if the next byte is */
    uint64_t faults;
};

/* Adding 1 to a run of digits carries to the byte after it, which alone may be a space, and must.
 */
static inline void lines_check(struct line_check *check, struct byte_kinds kinds)
{
    uint64_t vectors = (kinds.newline << 1 | check->after_newline) & kinds.b;
    uint64_t sum = 0;
    bool carry = __builtin_add_overflow(vectors << 1 | check->in_vector, kinds.digit, &sum);

    check->faults |=
        ((sum & ~kinds.digit) ^ kinds.space) | (kinds.other & ~kinds.newline & ~kinds.space);
    check->after_newline = kinds.newline >> 63;
    check->in_vector = vectors >> 63 | carry;
}
