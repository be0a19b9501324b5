#include "dcu/sources/io/sigrok_lines.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define RATE_LINE "META samplerate: "

enum { LINE_BYTES_MAX = 128, STRIDE = 64 };

/* In a form, '#' stands for a whole number, '@' for a key, and '*' for any text. */
static bool fits(char form, uint8_t byte)
{
    bool digit = byte >= '0' && byte <= '9';

    return form == '#'   ? digit || byte == '-'
           : form == '@' ? digit || byte == '_' || (byte >= 'a' && byte <= 'z')
                         : byte >= ' ' && byte <= '~';
}

static enum sigrok_match match_form(const char *form, const uint8_t *at, const uint8_t *end)
{
    for (const uint8_t *start = at; *form; form++) {
        if (strchr("#@*", *form))
            while (at < end && at - start < LINE_BYTES_MAX && fits(*form, *at))
                at++;
        else if (at == end)
            return SIGROK_MATCH_SO_FAR;
        else if (*at++ != (uint8_t)*form)
            return SIGROK_MATCH_NONE;
    }
    return SIGROK_MATCH_LINE;
}

enum sigrok_match sigrok_line_match(const uint8_t *at, const uint8_t *end)
{
    static const char *const forms[] = { "META @: *\n", SIGROK_FRAME_LINE, "FRAME-END\n" };
    enum sigrok_match match = SIGROK_MATCH_NONE;

    for (size_t i = 0; i < COUNT_OF(forms) && match == SIGROK_MATCH_NONE; i++)
        match = match_form(forms[i], at, end);
    return match;
}

/* Whether a line may start in the next STRIDE bytes. The compiler makes vector code of this. */
static bool may_have_line(const uint8_t *bytes)
{
    uint8_t found = 0;

    for (size_t i = 0; i < STRIDE; i++)
        found |= (uint8_t)((bytes[i] == 'M') & (bytes[i + 1] == 'E')) |
                 (uint8_t)((bytes[i] == 'F') & (bytes[i + 1] == 'R'));
    return found;
}

size_t sigrok_line_find(const uint8_t *bytes, size_t size, enum sigrok_match least)
{
    for (size_t first = 0; first < size; first += STRIDE) {
        if (first + STRIDE < size && !may_have_line(bytes + first))
            continue;
        for (size_t at = first; at < MIN(first + STRIDE, size); at++)
            if ((bytes[at] == 'M' || bytes[at] == 'F') &&
                sigrok_line_match(bytes + at, bytes + size) >= least)
                return at;
    }
    return size;
}

bool sigrok_line_rate(const uint8_t *line, size_t size, struct ratio *out)
{
    char *text = memory_slice((const char *)line, size);
    bool is = text_starts_with(text, RATE_LINE) &&
              units_parse_rate(text_trim(text + strlen(RATE_LINE)), out, &(struct error){ 0 });

    free(text);
    return is;
}

bool sigrok_lines_have_analog(const uint8_t *bytes, size_t size)
{
    const uint8_t *end = bytes + size;

    for (const uint8_t *at = bytes; (at = memchr(at, ':', (size_t)(end - at))); at++)
        if (match_form(": #.# *\n", at, end) == SIGROK_MATCH_LINE)
            return true;
    return false;
}
