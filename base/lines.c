#include "base/lines.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

/* Windows-1252 is Latin-1, but for these: its signs and letters in place of control codes. */
static uint32_t from_windows(uint32_t byte)
{
    static const uint16_t characters[32] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178,
    };

    return byte >= 0x80 && byte < 0xa0 ? characters[byte - 0x80] : byte;
}

static bool is_space(uint32_t character)
{
    return character == 0xa0 || (character >= 0x2000 && character <= 0x200a) ||
           character == 0x202f || character == 0x3000;
}

char *lines_decode(const uint8_t *bytes, size_t size)
{
    struct buffer raw = { 0 };
    struct buffer text = { 0 };

    if (text_is_utf16(bytes, size))
        text_add_utf16(&raw, &(struct utf16_reader){ 0 }, bytes, size);
    else
        buffer_add(&raw, bytes, size);

    const char *at = buffer_text(&raw);
    bool binary = strlen(at) < raw.size;

    while (!binary && *at) {
        const char *start = at;
        uint32_t character = text_next(&at);

        if (at == start + 1)
            character = from_windows(character);

        if (character == '\r' && *at != '\n')
            text_add(&text, '\n');
        else if (character != '\r' && character != 0xfeff && character != 0x200b &&
                 (character != 0x1a || *at))
            text_add(&text, is_space(character) ? ' ' : character);
    }
    buffer_free(&raw);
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
            error_set(err, "%s: not a text file; check the path", path);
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
        else if (quote && line[at] == quote)
            quote = '\0';
        else if (!quote && (line[at] == '"' || line[at] == '\''))
            quote = line[at];
        else if (!quote && line[at] == mark && (at == 0 || strchr(" \t", line[at - 1])))
            break;
    }
    return at;
}
