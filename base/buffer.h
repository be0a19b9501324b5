/* Bytes that grow as they are written, and a bounds-checked way to read bytes back. */
#pragma once

#include "base/base.h"

/* All zeros is an empty buffer. */
struct buffer {
    uint8_t *bytes;
    size_t size, capacity;
};

void buffer_free(struct buffer *buffer);
void buffer_grow(struct buffer *buffer, size_t size);

/* Room for `size` more bytes, at the end. The caller adds what it uses to `buffer->size`. */
static inline uint8_t *buffer_room(struct buffer *buffer, size_t size)
{
    if (!buffer->bytes || size > buffer->capacity - buffer->size)
        buffer_grow(buffer, size);
    return buffer->bytes + buffer->size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
/* The low `size` bytes of `value`, little-endian. */
void buffer_add_number(struct buffer *buffer, uint64_t value, size_t size);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Removes the first `size` bytes. */
void buffer_drop(struct buffer *buffer, size_t size);
/* The contents with a terminator, borrowed until the buffer next changes. */
char *buffer_text(struct buffer *buffer);

static inline void store_little_endian(uint8_t *bytes, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

enum { VARINT_BYTES_MAX = 10 };

/* Seven bits a byte, the lowest first, with the top bit set where more follow. Gives the size. */
static inline size_t store_varint(uint8_t *bytes, uint64_t value)
{
    size_t size = 0;

    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size] = (uint8_t)value;
    return size + 1;
}

static inline void buffer_add_varint(struct buffer *buffer, uint64_t value)
{
    size_t size = store_varint(buffer_room(buffer, VARINT_BYTES_MAX), value);

    buffer->size += size;
}

static inline uint64_t load_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;

    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

/* Reading past the end gives zeros and sets `overrun`, so a parser checks once, when done. */
struct scanner {
    const uint8_t *next;
    size_t left;
    bool overrun;
};

/* NULL where fewer than `size` bytes are left. */
static inline const uint8_t *scanner_bytes(struct scanner *scanner, size_t size)
{
    const uint8_t *bytes = scanner->next;

    if (size > scanner->left) {
        scanner->overrun = true;
        scanner->left = 0;
        return NULL;
    }
    if (size)
        scanner->next += size;
    scanner->left -= size;
    return bytes;
}

static inline uint64_t scanner_number(struct scanner *scanner, size_t size)
{
    const uint8_t *bytes = scanner_bytes(scanner, size);

    return bytes ? load_little_endian(bytes, size) : 0;
}
