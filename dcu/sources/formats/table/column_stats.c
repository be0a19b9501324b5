#include "dcu/sources/formats/table/column_stats.h"

#include <math.h>
#include <string.h>

#include "dcu/sources/formats/table/heading.h"

static void count_digits(struct census *census, const char *cell, enum cell_kind kind)
{
    struct word_digits digits =
        kind == CELL_WORD ? cell_digits(cell, 0) : (struct word_digits){ cell, strlen(cell), 0 };
    size_t count = 0;

    for (size_t i = 0; i < digits.length; i++) {
        unsigned digit = cell_digit(digits.text[i]);

        count += digit <= CELL_DIGIT_UNKNOWN;
        census->numerals |= digit < 10;
        if (digit < CELL_DIGIT_UNKNOWN)
            census->highest_digit = MAX(census->highest_digit, digit);
    }
    census->radix = MAX(census->radix, digits.radix);
    census->shortest = census->longest ? MIN(census->shortest, count) : count;
    census->longest = MAX(census->longest, count);
    census->widest = MAX(census->widest, strlen(cell));
    census->padded |= count > 1 && *digits.text == '0';
}

static void count_mark(struct census *census, const char *cell, uint64_t line)
{
    bool sure = false;
    char mark = decimal_mark_in(cell, &sure);

    if (mark && sure && !census->mark)
        census->mark = mark;
    if (!sure && !census->doubtful) {
        census->doubtful = cell;
        census->doubtful_line = line;
    }
}

static void count_significant(struct census *census, const char *cell)
{
    size_t count = 0;

    for (const char *at = cell; *at && (*at | 0x20) != 'e'; at++)
        count += decimal_is_digit(*at) && (count > 0 || *at != '0');
    census->significant = MAX(census->significant, count);
}

static long double count_number(struct census *census, const char *cell, char mark)
{
    const char *digits = cell + (*cell == '-');
    struct decimal number;
    const char *unit = decimal_read(cell, mark, &number);
    double value = 0;

    cell_quantity(cell, mark, 0, &value);
    if (unit && *unit) {
        census->quantities++;
        census->electric = heading_electric_unit(unit, &(int){ 0 });
    }
    census->integers += value == floor(value);
    census->wholes += !digits[strspn(digits, "0123456789")];
    census->bits += value == 0 || value == 1;
    census->least = isfinite(value) ? MIN(census->least, value) : census->least;
    census->most = isfinite(value) ? MAX(census->most, value) : census->most;
    if (!cell[strspn(cell, "0123456789eE")])
        count_digits(census, cell, CELL_NUMBER);
    return (long double)value;
}

static long double count_duration(const char *cell, char mark)
{
    struct decimal number = { 0 };
    struct decimal unit = { 0 };
    const char *rest = decimal_read(cell, mark, &number);

    heading_time_unit(rest ? rest : "", &unit);
    return (long double)(decimal_to_double(number) * decimal_to_double(unit));
}

static long double count_moment(struct census *census, const char *cell)
{
    struct moment moment;

    calendar_scan(cell, false, ',', &moment);
    if (census->kinds[CELL_CALENDAR] == 1 || (census->moment.doubtful && !moment.doubtful))
        census->moment = moment;
    return (long double)moment.picoseconds;
}

/* Returns its place on a scale, if it has one; else NaN. */
static long double count_cell(struct census *census, const char *cell, char mark, uint64_t line)
{
    bool bit = (*cell | 1) == '1' && !cell[1];
    enum cell_kind kind = bit ? CELL_NUMBER : cell_kind(cell);

    census->kinds[kind]++;
    census->filled += kind != CELL_EMPTY;
    if (bit) {
        census->bits++;
        census->bare_bits++;
        census->wholes++;
        census->integers++;
        census->least = MIN(census->least, *cell - '0');
        census->most = MAX(census->most, *cell - '0');
        count_digits(census, cell, kind);
        return *cell - '0';
    }
    if (kind == CELL_NUMBER || kind == CELL_DURATION) {
        count_mark(census, cell, line);
        count_significant(census, cell);
        return kind == CELL_NUMBER ? count_number(census, cell, mark) : count_duration(cell, mark);
    }
    if (kind == CELL_WORD || kind == CELL_DIGITS)
        count_digits(census, cell, kind);
    return kind == CELL_CALENDAR ? count_moment(census, cell) : (long double)NAN;
}

struct census census_take(const struct sheet *sheet, size_t column, char mark)
{
    struct census census = { .least = HUGE_VAL, .most = -HUGE_VAL };
    long double last = (long double)NAN;

    for (const struct sheet_row *row = NULL; (row = sheet_next_values(sheet, row));) {
        long double place = count_cell(&census, sheet_cell(sheet, row, column), mark, row->line);

        if (isnan(place))
            continue;
        census.rises += place > last;
        census.falls += place < last;
        census.unit_rises += place == last + 1;
        last = place;
    }
    return census;
}

bool census_could_be_time(const struct census *census)
{
    size_t times =
        census->kinds[CELL_NUMBER] + census->kinds[CELL_DURATION] + census->kinds[CELL_CALENDAR];

    return 2 * times > census->filled && census->bits < times && census->quantities == 0;
}
