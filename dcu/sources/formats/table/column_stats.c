#include "dcu/sources/formats/table/column_stats.h"

#include <math.h>
#include <string.h>

#include "dcu/sources/formats/table/heading.h"

static void count_digits(struct column_stats *stats, const char *cell, enum cell_kind kind)
{
    struct word_digits digits =
        kind == CELL_WORD ? cell_digits(cell, 0) : (struct word_digits){ cell, strlen(cell), 0 };
    size_t count = 0;

    for (size_t i = 0; i < digits.length; i++) {
        unsigned digit = cell_digit(digits.text[i]);

        count += digit <= CELL_DIGIT_UNKNOWN;
        stats->numerals |= digit < 10;
        if (digit < CELL_DIGIT_UNKNOWN)
            stats->highest_digit = MAX(stats->highest_digit, digit);
    }
    stats->radix = MAX(stats->radix, digits.radix);
    stats->shortest = stats->longest ? MIN(stats->shortest, count) : count;
    stats->longest = MAX(stats->longest, count);
    stats->widest = MAX(stats->widest, strlen(cell));
    stats->padded |= count > 1 && *digits.text == '0';
}

static void count_mark(struct column_stats *stats, const char *cell, uint64_t line)
{
    bool sure = false;
    char mark = decimal_mark_in(cell, &sure);

    if (mark && sure && !stats->mark)
        stats->mark = mark;
    if (!sure && !stats->doubtful) {
        stats->doubtful = cell;
        stats->doubtful_line = line;
    }
}

static void count_significant(struct column_stats *stats, const char *cell)
{
    size_t count = 0;

    for (const char *at = cell; *at && (*at | 0x20) != 'e'; at++)
        count += decimal_is_digit(*at) && (count > 0 || *at != '0');
    stats->significant = MAX(stats->significant, count);
}

static long double count_number(struct column_stats *stats, const char *cell, char mark)
{
    const char *digits = cell + (*cell == '-');
    struct decimal number;
    const char *unit = decimal_read(cell, mark, &number);
    double value = 0;

    cell_quantity(cell, mark, 0, &value);
    if (unit && *unit) {
        stats->quantities++;
        stats->electric = heading_electric_unit(unit, &(int){ 0 });
    }
    stats->integers += value == floor(value);
    stats->wholes += !digits[strspn(digits, "0123456789")];
    stats->bits += value == 0 || value == 1;
    stats->least = isfinite(value) ? MIN(stats->least, value) : stats->least;
    stats->most = isfinite(value) ? MAX(stats->most, value) : stats->most;
    if (!cell[strspn(cell, "0123456789eE")])
        count_digits(stats, cell, CELL_NUMBER);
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

static long double count_moment(struct column_stats *stats, const char *cell)
{
    struct moment moment;

    calendar_scan(cell, false, ',', &moment);
    if (stats->kinds[CELL_CALENDAR] == 1 || (stats->moment.doubtful && !moment.doubtful))
        stats->moment = moment;
    return (long double)moment.picoseconds;
}

/* Returns its place on a scale, if it has one; else NaN. */
static long double count_cell(struct column_stats *stats, const char *cell, char mark,
                              uint64_t line)
{
    bool bit = (*cell | 1) == '1' && !cell[1];
    enum cell_kind kind = bit ? CELL_NUMBER : cell_kind(cell);

    stats->kinds[kind]++;
    stats->filled += kind != CELL_EMPTY;
    if (bit) {
        stats->bits++;
        stats->bare_bits++;
        stats->wholes++;
        stats->integers++;
        stats->least = MIN(stats->least, *cell - '0');
        stats->most = MAX(stats->most, *cell - '0');
        count_digits(stats, cell, kind);
        return *cell - '0';
    }
    if (kind == CELL_NUMBER || kind == CELL_DURATION) {
        count_mark(stats, cell, line);
        count_significant(stats, cell);
        return kind == CELL_NUMBER ? count_number(stats, cell, mark) : count_duration(cell, mark);
    }
    if (kind == CELL_WORD || kind == CELL_DIGITS)
        count_digits(stats, cell, kind);
    return kind == CELL_CALENDAR ? count_moment(stats, cell) : (long double)NAN;
}

struct column_stats column_stats_take(const struct sheet *sheet, size_t column, char mark)
{
    struct column_stats stats = { .least = HUGE_VAL, .most = -HUGE_VAL };
    long double last = (long double)NAN;

    for (const struct sheet_row *row = NULL; (row = sheet_next_values(sheet, row));) {
        long double place = count_cell(&stats, sheet_cell(sheet, row, column), mark, row->line);

        if (isnan(place))
            continue;
        stats.rises += place > last;
        stats.falls += place < last;
        stats.unit_rises += place == last + 1;
        last = place;
    }
    return stats;
}

bool column_stats_could_be_time(const struct column_stats *stats)
{
    size_t times =
        stats->kinds[CELL_NUMBER] + stats->kinds[CELL_DURATION] + stats->kinds[CELL_CALENDAR];

    return 2 * times > stats->filled && stats->bits < times && stats->quantities == 0;
}
