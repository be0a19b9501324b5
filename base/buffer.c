#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){ 0 };
}

void buffer_grow(struct buffer *buffer, size_t size)
{
    buffer->bytes = memory_grow(buffer->bytes, &buffer->capacity, buffer->size + size, 1);
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_room(buffer, size), bytes, size);
    buffer->size += size;
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_number(struct buffer *buffer, uint64_t value, size_t size)
{
    store_little_endian(buffer_room(buffer, size), value, size);
    buffer->size += size;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t room = 128;;) {
        va_list args;

        va_start(args, format);
        int length = vsnprintf((char *)buffer_room(buffer, room), room, format, args);
        va_end(args);
        if (length < 0)
            return;
        if ((size_t)length < room) {
            buffer->size += (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

void buffer_drop(struct buffer *buffer, size_t size)
{
    buffer->size -= size;
    if (size && buffer->size)
        memmove(buffer->bytes, buffer->bytes + size, buffer->size);
}

char *buffer_text(struct buffer *buffer)
{
    *buffer_room(buffer, 1) = '\0';
    return (char *)buffer->bytes;
}
