#include "base/lines.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/encoding.h"
#include "base/text.h"

static bool is_space(uint32_t character)
{
    return character == 0xa0 || (character >= 0x2000 && character <= 0x200a) ||
           character == 0x202f || character == 0x3000;
}

char *lines_decode(const uint8_t *bytes, size_t size)
{
    struct buffer raw = { 0 };
    struct buffer utf8 = { 0 };
    struct buffer text = { 0 };

    buffer_add(&raw, bytes, size);

    bool converted = encoding_convert(encoding_of(bytes, size), &raw, &utf8);
    const char *at = buffer_text(&utf8);
    bool binary = !converted || strlen(at) < utf8.size;

    while (!binary && *at) {
        uint32_t character = text_next(&at);

        if (character == '\r' && *at != '\n')
            text_add(&text, '\n');
        else if (character != '\r' && character != 0xfeff && character != 0x200b &&
                 (character != 0x1a || *at))
            text_add(&text, is_space(character) ? ' ' : character);
    }
    buffer_free(&raw);
    buffer_free(&utf8);
    return binary ? NULL : buffer_text(&text);
}

char *lines_read_file(const char *path, struct error *err)
{
    struct buffer raw = { 0 };
    char *text = NULL;
    FILE *file = fopen(path, "rbe");
    int cause = EINVAL;

    while (file && !feof(file) && !ferror(file) && raw.size <= LINES_FILE_LIMIT)
        raw.size += fread(buffer_room(&raw, BUFSIZ), 1, BUFSIZ, file);
    if (!file || ferror(file)) {
        cause = errno;
        error_set(err, "%s: cannot read it: %s; check the path", path, strerror(cause));
    } else if (raw.size > LINES_FILE_LIMIT) {
        error_set(err, "%s: over the limit of %u MiB for a typed file; check the path", path,
                  LINES_FILE_LIMIT >> 20);
    } else {
        text = lines_decode(raw.bytes, raw.size);
        if (!text)
            error_set(
                err,
                "%s: not a text file, for it has zero bytes; check the path, or save it as text",
                path);
    }
    if (file)
        fclose(file);
    buffer_free(&raw);
    errno = cause;
    return text;
}

char *lines_next(char **text)
{
    char *line = *text;
    char *end = line + strcspn(line, "\n");

    if (!*line)
        return NULL;
    *text = end + (*end != '\0');
    *end = '\0';
    return line;
}

size_t lines_comment_at(const char *line, char mark)
{
    char quote = '\0';
    size_t at = 0;

    for (; line[at]; at++) {
        if (quote == '"' && line[at] == '\\' && line[at + 1])
            at++;
        else if (quote && line[at] == quote && text_is_quote(line, line + at))
            quote = '\0';
        else if (!quote && text_is_quote(line, line + at))
            quote = line[at];
        else if (!quote && line[at] == mark && (at == 0 || strchr(" \t", line[at - 1])))
            break;
    }
    return at;
}
