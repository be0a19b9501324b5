#include "base/text.h"

#include <ctype.h>
#include <string.h>

uint32_t text_next(const char **text)
{
    static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const uint8_t *bytes = (const uint8_t *)*text;
    size_t length = 1 + (size_t)(*bytes >= 0xc0) + (*bytes >= 0xe0) + (*bytes >= 0xf0);
    uint32_t character = *bytes & (0xffU >> length);
    size_t taken = 1;

    for (; taken < length && (bytes[taken] & 0xc0) == 0x80; taken++)
        character = character << 6 | (bytes[taken] & 0x3fU);
    if (length == 1 || taken < length || character < least[length] || character > 0x10ffff ||
        (character >= 0xd800 && character <= 0xdfff)) {
        *text += 1;
        return *bytes;
    }
    *text += length;
    return character;
}

void text_add(struct buffer *out, uint32_t character)
{
    static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
    unsigned more = (unsigned)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    uint8_t *at = buffer_room(out, 4);

    out->size += more + 1;
    *at++ = (uint8_t)(leads[more] | character >> 6 * more);
    while (more--)
        *at++ = (uint8_t)(0x80 | (character >> 6 * more & 0x3f));
}

bool text_is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* By a bit for each byte, since comparisons would branch at random on hexadecimal digits. */
static inline bool is_plain(char byte)
{
    return (uint8_t)(byte - ' ') <= '~' - ' ' && byte != '"' && byte != '\\';
}

/* Adds the printable ASCII at the start of `text`, up to a quote or backslash. Gives the rest. */
static const char *add_plain(struct buffer *out, const char *text)
{
    const char *end = text;

    while (is_plain(*end))
        end++;
    buffer_add(out, text, (size_t)(end - text));
    return end;
}

void text_add_safe(struct buffer *out, const char *text, bool lines)
{
    while (*(text = add_plain(out, text))) {
        uint32_t character = text_next(&text);

        if (!text_is_control(character) || (lines && character == '\n'))
            text_add(out, character);
        else if (character < 0x100)
            buffer_printf(out, "\\x%02x", character);
        else
            buffer_printf(out, "\\u%04x", character);
    }
}

void text_add_quoted(struct buffer *out, const char *text)
{
    enum { SHORT = 64 };
    uint8_t *at = buffer_room(out, SHORT + 2);

    /* Records come by the million, and most of their text ends here. */
    *at++ = '"';
    for (const uint8_t *end = at + SHORT; at < end && is_plain(*text); text++)
        *at++ = (uint8_t)*text;
    *at = '"';
    out->size = (size_t)(at - out->bytes) + !*text;
    if (!*text)
        return;
    while (*(text = add_plain(out, text))) {
        uint32_t character = text_next(&text);

        if (character == '"' || character == '\\')
            text_add(out, '\\');
        if (text_is_control(character))
            buffer_printf(out, "\\u%04x", character);
        else
            text_add(out, character);
    }
    text_add(out, '"');
}

char *text_trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

bool text_is_one_of(const char *word, const char *words)
{
    for (size_t length = 0; *words; words += length + (words[length] != 0)) {
        length = strcspn(words, " |");
        if (strncmp(word, words, length) == 0 && !word[length])
            return true;
    }
    return false;
}

/* Whether a comparison comes before `at`, or an operator that stands alone. */
static bool follows_operator(const char *line, const char *at)
{
    while (at > line && at[-1] == ' ')
        at--;
    return at - line >= 2 && ((at[-1] == '=' && strchr(" =!<>", at[-2])) ||
                              (at[-2] == ' ' && strchr("<>+-&|^", at[-1])));
}

bool text_is_quote(const char *line, const char *at)
{
    if (*at != '\'')
        return *at == '"';

    const char *size = at;
    const char *base = at + 1 + (at[1] == 's' || at[1] == 'S');

    while (size > line && isdigit((unsigned char)size[-1]))
        size--;
    return (size == at && !follows_operator(line, at)) ||
           (size > line && isalpha((unsigned char)size[-1])) || !*base ||
           !strchr("bodhBODH", *base) || strspn(base + 1, "0123456789abcdefxABCDEFX") == 0;
}

bool text_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL;
    const char *retry = NULL;

    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == '?') {
            pattern++;
            text_next(&text);
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text_next(&retry);
            text = retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t text_distance(const char *a, const char *b)
{
    enum { LONGEST = 127 };
    uint8_t rows[3][LONGEST + 1] = { { 0 } };
    size_t a_length = strlen(a);
    size_t b_length = strlen(b);

    if (a_length > LONGEST || b_length > LONGEST)
        return SIZE_MAX / 2;
    for (size_t i = 0; i <= a_length; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *above = rows[(i + 2) % 3];

        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);

            if (i > 0 && j > 0)
                best =
                    MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                best = MIN(best, rows[(i + 1) % 3][j - 2] + 1);
            row[j] = (uint8_t)best;
        }
    }
    return rows[a_length % 3][b_length];
}

uint64_t text_hash(const void *bytes, size_t size)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash ^ hash >> 32;
}

void suggestion_consider(struct suggestion *suggestion, const char *word)
{
    size_t distance = text_distance(suggestion->typed, word);

    if (distance <= 1 + strlen(word) / 4 &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = word;
        suggestion->distance = distance;
    }
}
