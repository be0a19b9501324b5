/* The quick reading. */
#include <string.h>

#include "dcu/sources/formats/table/row.h"

/* A mark that no text has, for where a comma would be the separator too. */
#define NO_MARK '\r'

static inline bool ends_cell(char c, char separator)
{
    return c == separator || c == '\n' || c == '"' || c == ' ';
}

void row_scan_prepare(struct columns *columns, char separator, const char *line)
{
    const char *first = line + strcspn(line, (char[]){ separator, '\n', '\0' });
    struct column *start = NULL;

    columns->stride = *first == separator && first[1] == ' ' ? 3 : 2;
    for (unsigned at = 0; at < 7; at++)
        columns->pattern |= (uint64_t)(at % columns->stride == 0   ? '0'
                                       : at % columns->stride == 1 ? separator
                                                                   : ' ')
                            << 8 * at;
    for (struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        const struct column_stats *stats = &column->stats;
        bool may_be_analog = column->comparator.set && stats->most <= 0;

        column->was_high = stats->most > 0;
        if (column->role != ROLE_LOGIC || column->bus || stats->bare_bits < stats->bits ||
            stats->kinds[CELL_LEVEL] > 0 || may_be_analog)
            start = NULL;
        else if (start && start->lane == column->lane && start->run * columns->stride < 7)
            start->run++;
        else
            (start = column)->run = 1;
    }
}

/* Up to four digits in one word, whose low bits a multiplication brings side by side. */
static inline const char *scan_run(const struct columns *columns, const struct column *column,
                                   const char *at, uint64_t *lane)
{
    bool wide = columns->stride == 3;
    unsigned length = (column->run - 1) * columns->stride + 1;
    uint64_t digits = wide ? UINT64_C(0x0001000001000001) : UINT64_C(0x0001000100010001);
    uint64_t gather = wide ? UINT64_C(0x0001000002000004) : UINT64_C(0x0001000200040008);
    uint64_t all = (UINT64_C(1) << column->run) - 1;
    uint64_t word = 0;

    memcpy(&word, at, sizeof word);
    if (((word & ~digits) ^ columns->pattern) << (64 - 8 * length))
        return NULL;
    *lane = (*lane & ~(all * column->bit)) | ((word & digits) * gather >> 48 & all) * column->bit;
    return at + length;
}

static inline const char *scan_logic(struct column *column, const char *at, char separator,
                                     uint64_t *lane)
{
    const char *end = at + 1;
    bool level = *at == '1';

    if ((*at | 1) != '1' || !ends_cell(*end, separator)) {
        end = cells_skip(at, column->spelled[true].text);
        level = end != NULL;
        end = level ? end : cells_skip(at, column->spelled[false].text);
    }
    column->was_high |= level && end;
    row_set_bit(lane, column->bit, level);
    return end;
}

static inline const char *scan_word(const struct column *column, const char *at, uint64_t *lane)
{
    uint64_t value = 0;

    if (column->radix == RADIX_ASCII)
        return NULL;
    if (column->radix == 16 && *at == '0' && at[1] == 'x')
        at += 2;

    const char *start = at;

    for (unsigned digit = 0; (digit = cell_digit(*at)) < column->radix; at++)
        if (__builtin_mul_overflow(value, column->radix, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return NULL;
    *lane = column->reversed ? row_reverse(value) : value;
    return at > start && column->width <= 64 &&
                   value <= low_bits(column->width - column->heading.is_signed) &&
                   (value <= 9 || !column->radix_is_open)
               ? at
               : NULL;
}

static inline const char *scan_analog(struct column *column, const char *at, char separator,
                                      uint64_t *lane)
{
    struct decimal number;

    at = decimal_scan(at, (char)(column->mark == separator ? NO_MARK : column->mark), &number);
    /* The comparator has a memory, so it must see no part of a longer cell. */
    if (!at || (*at != separator && *at != '\n' && *at != '"' && (*at != ' ' || at[1] != '\n')))
        return NULL;
    number.exponent += column->heading.power;
    row_set_analog(column, lane, decimal_to_double(number));
    return at;
}

static inline const char *scan_unused(const char *at, char separator)
{
    while (*at != separator && *at != '\n' && *at != '"')
        at++;
    return at;
}

/* The cell of the time, as far as the separator, is all that its twin may hold. */
static inline const char *scan_twin(const char *at, const char *time, char separator)
{
    for (; *time != separator && *time != '\n'; time++)
        if (*at++ != *time)
            return NULL;
    return at;
}

__attribute__((always_inline)) static inline const char *
scan_cell(struct column *column, const struct axis *axis, char separator, char mark, const char *at,
          uint64_t *levels, i128 *time)
{
    bool quoted = *at == '"';

    if (quoted)
        at++;
    if (column->role == ROLE_TIME)
        at = axis_scan(axis, at, mark, time);
    else if (column->role == ROLE_LOGIC)
        at = scan_logic(column, at, separator, &levels[column->lane]);
    else if (column->role == ROLE_ANALOG)
        at = scan_analog(column, at, separator, &levels[column->lane]);
    else if (column->role == ROLE_WORD)
        at = scan_word(column, at, &levels[column->lane]);
    else
        at = column->role == ROLE_SKIP ? scan_unused(at, separator) : NULL;
    return at && quoted ? cells_skip(at, "\"") : at;
}

const char *row_scan(struct columns *columns, const struct axis *axis, char separator,
                     const char *text, uint64_t *levels, i128 *time)
{
    const struct column *last = columns->items + columns->count - 1;
    char mark = (char)(axis->mark == separator && !columns->split_time ? NO_MARK : axis->mark);
    const char *at = text;
    const char *time_cell = text;

    for (struct column *column = columns->items;; column++, at++) {
        while (*at == ' ')
            at++;

        const char *end = column->run ? scan_run(columns, column, at, &levels[column->lane]) : NULL;

        if (end) {
            column += column->run - 1;
            at = end;
        } else if (column->role == ROLE_TWIN) {
            at = scan_twin(at, time_cell, separator);
        } else if (column == columns->window && at[*at == '"'] == '0') {
            return NULL;
        } else {
            time_cell = column->role == ROLE_TIME ? at : time_cell;
            at = scan_cell(column, axis, separator, mark, at, levels, time);
        }
        if (!at)
            return NULL;
        if (column == last)
            break;
        if (*at != separator)
            return NULL;
    }
    while (*at == separator || *at == ' ')
        at++;
    return *at == '\n' ? at + 1 : NULL;
}

const char *row_scan_part(struct column *columns, size_t count, const struct axis *axis,
                          char separator, const char *text, uint64_t *levels, i128 *time)
{
    char mark = (char)(axis->mark == separator ? NO_MARK : axis->mark);

    for (size_t i = 0; i < count; i++) {
        text += i > 0;
        while (*text == ' ')
            text++;
        text = scan_cell(&columns[i], axis, separator, mark, text, levels, time);
        if (!text || (*text != separator && (*text != '\n' || i + 1 < count)))
            return NULL;
    }
    return text;
}
