/*
 * Turning a file's bytes into UTF-8. ICU tells which of the manual's three encodings they are in,
 * and iconv converts them.
 */
#pragma once

#include "base/buffer.h"

enum encoding {
    ENCODING_UNKNOWN,
    ENCODING_UTF8,
    ENCODING_WINDOWS_1252,
    ENCODING_UTF16LE,
    ENCODING_UTF16BE
};

/* How much text, from the first byte that is not ASCII, is looked at to tell the encoding. */
enum { ENCODING_SAMPLE_BYTES = 4096 };

/* How many of the first bytes are ASCII. */
size_t encoding_ascii_length(const uint8_t *bytes, size_t size);
/* Unknown only if ICU fails. */
enum encoding encoding_of(const uint8_t *bytes, size_t size);
bool encoding_is_wide(enum encoding encoding);

/*
 * Moves the whole characters of `from` to `to`, as UTF-8; one that has no meaning becomes U+FFFD.
 * False where this system cannot convert it.
 */
bool encoding_convert(enum encoding encoding, struct buffer *from, struct buffer *to);
