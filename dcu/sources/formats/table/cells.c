#include "dcu/sources/formats/table/cells.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "dcu/sources/formats/table/heading.h"
#include "dcu/sources/io/calendar.h"
#include "dcu/sources/io/line_input.h"

/* A quote that has not closed within this many bytes was only a quotation mark. */
enum { QUOTED_BYTES_MAX = 8192 };

/* clang-format off */
const uint8_t cell_digit_table[256] = {
    ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
    ['A'] = 11, 12, 13, 14, 15, 16, ['U'] = 17, ['X'] = 17, ['Z'] = 17,
    ['a'] = 11, 12, 13, 14, 15, 16, ['u'] = 17, ['x'] = 17, ['z'] = 17,
};
/* clang-format on */

void cells_clear(struct cells *cells)
{
    cells->text.size = cells->starts.count = 0;
}

void cells_free(struct cells *cells)
{
    buffer_free(&cells->text);
    free(cells->starts.items);
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == LINE_FILLER;
}

static inline const char *skip_blanks(const char *at, char separator)
{
    while (*at == ' ' || (*at == '\t' && separator != '\t'))
        at++;
    return at;
}

/* Vivado does not double a quotation mark that is all of a cell. */
static const char *find_closing_quote(const char *at, const char *end, char separator)
{
    if (*at == '"' && at[1] == '"' && (at[2] == separator || at[2] == '\n'))
        return at + 1;
    for (; at < end; at++)
        if (*at == '"' && *++at != '"')
            return at - 1;
    return NULL;
}

/* Among spaces, a unit in brackets belongs to the heading before it. */
static inline const char *find_separator(const char *at, char separator)
{
    while (*at != '\n' &&
           (*at != separator || (separator == ' ' && (at[1] == '(' || at[1] == '['))))
        at++;
    return at;
}

static inline void add_cell(struct cells *cells, const char *from, const char *to, bool quoted)
{
    struct cell_start start = { (uint32_t)cells->text.size, quoted,
                                quoted && to - from == 1 && *from == ' ' };

    while (from < to && is_blank(*from))
        from++;
    if (to - from >= 2 && memcmp(from, "\u00a0", 2) == 0)
        from += 2;
    while (from < to && (is_blank(to[-1]) || (to - from >= 2 && memcmp(to - 2, "\u00a0", 2) == 0)))
        to -= is_blank(to[-1]) ? 1 : 2;
    if (cells->text.capacity - cells->text.size <= (size_t)(to - from))
        buffer_room(&cells->text, (size_t)(to - from) + 1);
    if (cells->starts.count == cells->starts.capacity)
        ARRAY_RESERVE(cells->starts, cells->starts.count + 1);
    cells->starts.items[cells->starts.count++] = start;

    char *out = (char *)cells->text.bytes + cells->text.size;

    for (; from < to; from += 1 + (quoted && *from == '"'))
        *out++ = (char)(*from == '\n' ? ' ' : *from);
    *out++ = '\0';
    cells->text.size = (size_t)(out - (char *)cells->text.bytes);
}

const char *cells_split(struct cells *cells, const char *text, const char *end, char separator,
                        bool complete)
{
    size_t count = cells->starts.count;
    size_t size = cells->text.size;

    for (const char *at = text;; at++) {
        const char *start = skip_blanks(at, separator);
        size_t reach = MIN((size_t)(end - start), QUOTED_BYTES_MAX);
        const char *quote =
            *start == '"' ? find_closing_quote(start + 1, start + reach, separator) : NULL;

        if (*start == '"' && !quote && !complete && reach < QUOTED_BYTES_MAX) {
            cells->starts.count = count;
            cells->text.size = size;
            return NULL;
        }
        at = quote ? find_separator(quote + 1, separator) : NULL;
        if (at && skip_blanks(quote + 1, separator) >= at) {
            add_cell(cells, start + 1, quote, true);
        } else {
            at = find_separator(start, separator);
            add_cell(cells, start, at, false);
        }
        if (*at == '\n')
            return at + 1;
    }
}

void cells_join(struct cells *cells, size_t first, size_t count)
{
    struct cell_start *second = &cells->starts.items[first + 1];

    cells->text.bytes[second->offset - 1] = ',';
    memmove(second, second + 1, (count - 2) * sizeof *second);
}

bool cells_is_comment(const char *line, char separator)
{
    static const char *const faults[] = {
        "#DIV", "#N/A", "#NAME", "#NULL", "#NUM", "#REF", "#VAL"
    };

    line += *line == '"';
    if (*line == ';')
        return separator != ';' ||
               (line[1] == ' ' && (line[2] | 0x20) >= 'a' && (line[2] | 0x20) <= 'z');
    if (*line != '#')
        return *line == '%' || (*line == '/' && line[1] == '/');
    /* A spreadsheet's faulty formula stands where a value should, and must not be passed over. */
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (text_starts_with(line, faults[i]))
            return false;
    return true;
}

int cell_level(const char *cell)
{
    /* Low and high in turn. Spreadsheets write their truth values in the user's language. */
    static const char *const words[] = {
        "false", "true",      "low",   "high", "l",      "h",    "off",   "on",
        "no",    "yes",       "lo",    "hi",   "falsch", "wahr", "faux",  "vrai",
        "falso", "verdadero", "falso", "vero", "onwaar", "waar", "falso", "verdadeiro",
    };

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if ((*cell | 0x20) == *words[i] && strcasecmp(cell, words[i]) == 0)
            return (int)(i % 2);
    return -1;
}

bool cell_is_unknown(const char *cell)
{
    const char *at = cell;

    while (cell_digit(*at) == CELL_DIGIT_UNKNOWN)
        at++;
    return (at > cell && !*at) || strcasecmp(cell + (*cell == '-'), "nan") == 0;
}

bool cell_quantity(const char *cell, char mark, int power, double *out)
{
    struct decimal number;
    const char *unit = decimal_read(cell, mark, &number);
    const char *size = cell + (*cell == '-' || *cell == '+');

    if (!unit) {
        *out = *cell == '-' ? -HUGE_VAL : HUGE_VAL;
        return strcmp(size, "\u221e") == 0 || strcasecmp(size, "inf") == 0 ||
               strcasecmp(size, "infinity") == 0;
    }
    if (*unit && !heading_electric_unit(unit, &power))
        return false;
    number.exponent += power;
    *out = decimal_to_double(number);
    return true;
}

static bool all_digits(struct word_digits digits, bool grouped)
{
    for (size_t i = 0; i < digits.length; i++)
        if (cell_digit(digits.text[i]) >= digits.radix &&
            cell_digit(digits.text[i]) != CELL_DIGIT_UNKNOWN &&
            !(grouped && i > 0 && cell_parts_digits(digits.text[i])))
            return false;
    return digits.length > 0;
}

struct word_digits cell_digits(const char *cell, unsigned radix)
{
    static const struct {
        const char *before, *after;
        unsigned radix;
    } signs[] = { { "0x", "", 16 }, { "h", "", 16 }, { "", "h", 16 }, { "$", "", 16 },
                  { "0b", "", 2 },  { "b", "", 2 },  { "", "b", 2 },  { "0o", "", 8 } };
    size_t length = strlen(cell);

    for (size_t i = 0; i < COUNT_OF(signs) && length > 1; i++) {
        size_t before = strlen(signs[i].before);
        size_t after = strlen(signs[i].after);
        struct word_digits digits = { cell + before, length - before - after, signs[i].radix };

        if ((radix && radix != digits.radix) || strncasecmp(cell, signs[i].before, before) != 0 ||
            strcasecmp(cell + length - after, signs[i].after) != 0)
            continue;
        for (; before > 1 && *digits.text == ' '; digits.length--)
            digits.text++;
        if (all_digits(digits, before > 1))
            return digits;
    }
    return (struct word_digits){ cell, length, 0 };
}

enum cell_kind cell_kind(const char *cell)
{
    struct decimal number;
    struct moment moment;
    const char *rest = decimal_scan(cell, '.', &number);

    if (!*cell || (rest && !*rest))
        return *cell ? CELL_NUMBER : CELL_EMPTY;
    if (cell_level(cell) >= 0)
        return CELL_LEVEL;
    if (cell_is_unknown(cell))
        return CELL_UNKNOWN;
    rest = calendar_scan(cell, false, ',', &moment);
    if (rest && !*rest)
        return CELL_CALENDAR;

    struct word_digits digits = cell_digits(cell, 0);

    /* b1 and 0b1 are good hex too, so only a longer run of bits shows its radix. */
    if (digits.radix > 2 || (digits.radix == 2 && digits.length > 2))
        return CELL_WORD;
    if (all_digits((struct word_digits){ cell, strlen(cell), 16 }, false))
        return CELL_DIGITS;
    if (cell_quantity(cell, '.', 0, &(double){ 0 }))
        return CELL_NUMBER;
    rest = decimal_read(cell, '.', &number);
    return rest && heading_time_unit(rest, &number) ? CELL_DURATION : CELL_TEXT;
}

bool cell_is_value(const char *cell)
{
    switch (cell_kind(cell)) {
    case CELL_EMPTY:
    case CELL_TEXT:
        return false;
    case CELL_WORD:
    case CELL_DIGITS:
        return decimal_is_digit(*cell);
    default:
        return true;
    }
}
