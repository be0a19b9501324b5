#include "dcu/sources/io/line_input.h"

#include <string.h>

enum { READ_BYTES = 1 << 17, HEAD_BYTES = 1 << 18 };

/* Returns the new size. */
static size_t make_plain(struct line_input *lines, char *text, size_t size)
{
    char *end = text + size;
    char *from = text + (lines->after_return && *text == '\n');
    char *to = text;

    lines->after_return = end[-1] == '\r';
    for (char *zero = text; (zero = memchr(zero, '\0', (size_t)(end - zero)));)
        *zero++ = LINE_FILLER;
    while (from < end) {
        char *stop = memchr(from, '\r', (size_t)(end - from));
        size_t count = (size_t)((stop ? stop : end) - from);

        if (to != from)
            memmove(to, from, count);
        to += count;
        if (!stop)
            break;
        from = stop + 1 + (stop + 1 < end && stop[1] == '\n');
        *to++ = '\n';
    }
    return (size_t)(to - text);
}

/* Reads once. */
static bool read_some(struct line_input *lines, struct error *err)
{
    struct buffer *text = &lines->text;
    size_t whole = (size_t)(lines->end - lines->next);

    if (lines->next && lines->next != (char *)text->bytes)
        buffer_drop(text, (size_t)(lines->next - (char *)text->bytes));

    char *room = (char *)buffer_room(text, READ_BYTES + LINE_OVERREAD);
    ssize_t count = input_read(lines->input, (uint8_t *)room, READ_BYTES, err);
    size_t size = count > 0 ? make_plain(lines, room, (size_t)count) : 0;

    lines->ended = count <= 0;
    lines->failed = count < 0;
    if (count == 0 && chunk_writer_is_cut(lines->input->out))
        text->size = whole; /* half a number would pass for a whole one */
    if (count == 0 && text->size > whole) {
        lines->unfinished = true;
        room[size++] = '\n';
    }
    text->size += size;
    lines->next = buffer_text(text);

    char *last = memrchr(lines->next + text->size - size, '\n', size);

    lines->end = last ? last + 1 : lines->next + whole;
    if (!lines->failed && !last && text->size - whole > LINE_BYTES_MAX) {
        uint64_t line = lines->line;

        for (const char *at = lines->next; at < lines->end; at++)
            line += *at == '\n';
        lines->ended = lines->failed = true;
        error_set(err, "%s:%" PRIu64 ": a line is over the limit of 1 MiB; export it again",
                  lines->input->name, line);
    }
    return !lines->failed;
}

bool line_input_more(struct line_input *lines, struct error *err)
{
    ptrdiff_t had = lines->end - lines->next;

    while (!lines->ended && lines->end - lines->next == had)
        if (!read_some(lines, err))
            return false;
    return lines->end - lines->next > had;
}

bool line_input_gather(struct line_input *lines, struct error *err)
{
    line_input_more(lines, err);
    for (uint64_t deadline_ns = clock_now_ns() + INPUT_PATIENCE_NS;
         !lines->ended && lines->end - lines->next < HEAD_BYTES &&
         input_is_ready(lines->input, deadline_ns);)
        read_some(lines, err);
    return !lines->failed;
}

char *line_input_take(struct line_input *lines, struct error *err)
{
    if (lines->next == lines->end && !line_input_more(lines, err))
        return NULL;

    char *line = lines->next;

    lines->next = rawmemchr(line, '\n');
    *lines->next++ = '\0';
    lines->line++;
    return line;
}
