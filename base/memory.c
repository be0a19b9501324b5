#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void *checked(void *memory)
{
    if (!memory) {
        fprintf(stderr, "%s: out of memory; measure fewer signals, or free some\n",
                program_invocation_short_name);
        exit(2);
    }
    return memory;
}

void *memory_new(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *memory_aligned(size_t size)
{
    return checked(aligned_alloc(64, (size / 64 + 1) * 64));
}

void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    if (items && wanted <= *capacity)
        return items;

    size_t larger = MAX(wanted, *capacity + *capacity / 2 + 4);
    uint8_t *grown = items ? checked(reallocarray(items, larger, size)) : memory_new(larger, size);

    if (items) /* else its pages stay untouched until they are used */
        memset(grown + *capacity * size, 0, (larger - *capacity) * size);
    *capacity = larger;
    return grown;
}

void *memory_copy(const void *bytes, size_t size)
{
    void *copy = memory_new(size, 1);

    return size ? memcpy(copy, bytes, size) : copy;
}

char *memory_slice(const char *text, size_t length)
{
    char *copy = memory_new(length + 1, 1);

    return length ? memcpy(copy, text, length) : copy;
}

char *memory_text(const char *text)
{
    return text ? memory_slice(text, strlen(text)) : NULL;
}

char *memory_format(const char *format, ...)
{
    char *text = NULL;
    va_list args;

    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

uint64_t memory_allowance(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 8;
}
