#include "dcu/sources/formats/gpiomon_line.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "dcu/sources/io/calendar.h"
#include "dcu/sources/io/decimal.h"

/* No machine has been up since 2001. */
#define UTC_FROM_NS (UINT64_C(1000000000) * NS_PER_S)

static char *skip_spaces(char *text)
{
    return text + strspn(text, " \t");
}

static bool take(char **text, const char *word)
{
    if (!text_starts_with(*text, word))
        return false;
    *text = skip_spaces(*text + strlen(word));
    return true;
}

static bool take_time(char **text, struct gpiomon_line *out)
{
    struct moment moment;
    struct decimal seconds;
    const char *rest = calendar_scan(*text, false, '.', &moment);
    i128 time_ns = moment.picoseconds / 1000;

    out->utc = moment.zoned;
    if (!rest) {
        rest = decimal_scan(*text, '.', &seconds);
        /* Whole seconds and nine decimals, always; a table of the user's may look much the same. */
        if (!rest || rest - *text < 11 || rest[-10] != '.' ||
            !decimal_scale(seconds, (struct decimal){ .digits = 1 }, 9, &time_ns))
            return false;
        out->utc = time_ns >= UTC_FROM_NS;
    }
    *text = skip_spaces(*text + (rest - *text));
    out->time_ns = (uint64_t)time_ns;
    return time_ns >= 0 && time_ns < INT64_MAX;
}

/* event:  RISING EDGE offset: 17 timestamp: [     512.000000000] */
static bool parse_version_1(char *text, struct gpiomon_line *out)
{
    out->rising = take(&text, "RISING");
    if ((!out->rising && !take(&text, "FALLING")) || !take(&text, "EDGE") ||
        !take(&text, "offset:"))
        return false;

    char *number_end = text + strspn(text, "0123456789");

    out->key = out->name = text;
    text = skip_spaces(number_end);
    if (number_end == out->key || !take(&text, "timestamp:") || !take(&text, "[") ||
        !take_time(&text, out))
        return false;
    *number_end = '\0';
    out->closed = true;
    return strcmp(text, "]") == 0;
}

/* A spreadsheet saves a cell that has quotes within quotes, and doubles those inside. */
static void unquote_cell(char *cell)
{
    char *to = cell;

    if (*cell != '"' || !text_ends_with(cell + 1, "\"\"\""))
        return;
    for (const char *from = cell + 1; *from && from[1]; from += *from == '"' ? 2 : 1)
        *to++ = *from;
    *to = '\0';
}

/* 512.000000000 rising gpiochip0 17 "NAME", parted by tabs, where chip and name are optional. */
static bool parse_version_2(char *text, struct gpiomon_line *out)
{
    if (!take_time(&text, out))
        return false;
    out->rising = take(&text, "rising");
    if ((!out->rising && !take(&text, "falling")) || !*text ||
        (text[-1] != '\t' && text[-1] != ' '))
        return false;
    unquote_cell(text);
    out->key = out->name = text;
    if (text_starts_with(text, "gpiochip")) {
        char *number = skip_spaces(text + strcspn(text, " \t"));

        text = skip_spaces(number + strspn(number, "0123456789"));
        if (text == number)
            return false;
        out->name = *text ? text : number;
        out->number = *text ? number : NULL;
    }
    if (*text != '"')
        return true;

    char *quote = strrchr(text + 1, '"');

    if (!quote || quote[1] || quote == text + 1)
        return false;
    *quote = '\0';
    out->name = text + 1;
    out->closed = true;
    return true;
}

bool gpiomon_line_parse(char *text, struct gpiomon_line *out)
{
    *out = (struct gpiomon_line){ 0 };
    text = text_trim(text);
    return take(&text, "event:") ? parse_version_1(text, out) : parse_version_2(text, out);
}

bool gpiomon_line_is_idle(const char *text)
{
    return !text[strspn(text, " \t\x1a")] || text_starts_with(text, "Monitoring line");
}
