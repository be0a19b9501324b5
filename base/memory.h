/*
 * Allocation that does not fail. Every size that input controls has a stated limit, so running
 * out of memory is the machine's fault: the process says so and exits with status 2, through
 * its atexit() handlers. Release all of it with free().
 */
#pragma once

#include <stdlib.h>

#include "base/base.h"

/* Zeroed. */
void *memory_new(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
/* Not zeroed, and aligned to a cache line. */
void *memory_aligned(size_t size) __attribute__((malloc, returns_nonnull));
/* Makes room for at least `wanted` items, and zeroes the room that it adds. */
void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t size)
    __attribute__((returns_nonnull));
void *memory_copy(const void *bytes, size_t size) __attribute__((returns_nonnull));
/* The first `length` bytes of `text`, terminated. */
char *memory_slice(const char *text, size_t length) __attribute__((returns_nonnull));
/* NULL for NULL. */
char *memory_text(const char *text);
char *memory_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
/* The bytes that one store may take unasked: an eighth of the machine's. */
uint64_t memory_allowance(void);

#define NEW(type) ((type *)memory_new(1, sizeof(type)))

/* A growing array. All zeros is an empty one; free `items` when done. */
#define ARRAY(type)              \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }
#define ARRAY_RESERVE(array, wanted)                                         \
    ((array).items = memory_grow((array).items, &(array).capacity, (wanted), \
                                 sizeof(__typeof__(*(array).items))))
#define ARRAY_PUSH(array, ...)                           \
    do {                                                 \
        __typeof__(*(array).items) pushed = __VA_ARGS__; \
        ARRAY_RESERVE(array, (array).count + 1);         \
        (array).items[(array).count++] = pushed;         \
    } while (0)
