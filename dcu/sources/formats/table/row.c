/* The careful reading. */
#include "dcu/sources/formats/table/row.h"

#include <string.h>

static bool refuse(const struct columns *columns, const struct column *column, const char *cell,
                   const char *expected, const char *role, struct error *err)
{
    struct label label = columns_label(columns, column);

    return FAIL(err, "\"%.40s\" in column \"%s\" is not %s; mend it, or give --columns '%s=%s'",
                cell, label.text, expected, label.text, role);
}

static bool read_logic(const struct columns *columns, struct column *column, const char *cell,
                       bool *level, struct error *err)
{
    int word = (*cell | 1) == '1' && !cell[1] ? *cell - '0' : cell_level(cell);
    double value = word;
    bool number = word >= 0 || cell_quantity(cell, column->mark, 0, &value);

    if (number && (value == 0 || value == 1)) {
        *level = value == 1;
        if (cell[1] && strlen(cell) < sizeof column->spelled->text)
            column->spelled[*level] = label_printf("%s", cell);
        return true;
    }
    /* An analog channel that lay at exactly 0 throughout the head reads the same either way. */
    if (number && column->comparator.set && column->comparator.limit >= 0 && !column->was_high) {
        column->role = ROLE_ANALOG;
        *level = comparator_take(&column->comparator, value);
        return true;
    }
    return refuse(columns, column, cell, "a level, as the cells above it are",
                  !number                            ? "skip"
                  : cell[strspn(cell, "0123456789")] ? "analog"
                                                     : "decimal",
                  err);
}

static bool read_decimal(const struct column *column, const char *cell, uint64_t *value)
{
    const char *at = cell + (*cell == '-');
    u128 size = 0;
    struct decimal number;
    struct ratio exact = { 0, 1 };

    for (; decimal_is_digit(*at) && !(size >> 64); at++)
        size = 10 * size + cell_digit(*at);
    if (*at) {
        at = decimal_read(cell + (*cell == '-'), column->mark, &number);
        if (!at || *at || (number.digits && !decimal_to_ratio(number, &exact)) || exact.den != 1)
            return false;
        size = exact.num;
    }

    uint64_t most = low_bits(column->width);

    *value = (*cell == '-' ? -(uint64_t)size : (uint64_t)size) & most;
    if (!column->heading.is_signed)
        return *cell != '-' && size <= most;
    return cell[*cell == '-'] && size <= most / 2 + (*cell == '-' || column->width == 1);
}

/* From the last digit to the first. Bits beyond the width must be 0, or unknown. */
static bool read_digits(const struct column *column, struct word_digits digits, uint64_t *value,
                        uint64_t *unknown)
{
    unsigned bits = (unsigned)__builtin_ctz(column->radix);
    const char *at = digits.text + digits.length;

    for (size_t place = 0; at > digits.text || place % bits; place++) {
        at -= place % bits == 0;
        while (at > digits.text && cell_parts_digits(*at))
            at--;

        unsigned digit = *at == '-' && column->dashed ? CELL_DIGIT_UNKNOWN : cell_digit(*at);
        uint64_t high = digit >> place % bits & 1;

        if ((digit >= column->radix && digit != CELL_DIGIT_UNKNOWN) ||
            (high && place >= column->width))
            return false;
        if (place < column->width) {
            value[place / 64] |= high << place % 64;
            unknown[place / 64] |= (uint64_t)(digit == CELL_DIGIT_UNKNOWN) << place % 64;
        }
    }
    return true;
}

/*
 * Vivado writes the lowest byte alone, or nothing if that cannot be printed. A character for each
 * byte is taken too; any other text is a name, which tells no bit.
 */
static void read_text(const struct column *column, const char *cell, uint64_t *value,
                      uint64_t *unknown)
{
    size_t length = 0;

    while (cell[length] >= ' ' && cell[length] <= '~')
        length++;
    if (cell[length] || (length != 1 && length != (column->width + 7) / 8))
        return;
    for (uint32_t place = 0; place < 8 * length; place += 8) {
        value[place / 64] |=
            ((uint8_t)cell[length - 1 - place / 8] & low_bits(column->width - place)) << place % 64;
        unknown[place / 64] &= ~(UINT64_C(0xff) << place % 64);
    }
}

static bool read_word(const struct columns *columns, struct column *column, const char *cell,
                      uint64_t *levels, struct error *err)
{
    uint64_t *value = &levels[column->lane];
    uint64_t *unknown = value + columns->lanes;
    bool text = column->radix == RADIX_ASCII;
    bool known = !text && !cell_is_unknown(cell);

    if (known && column->radix_is_open) {
        column->radix_is_open = !strpbrk(cell, "abcdefABCDEF") && !cell_digits(cell, 16).radix;
        if (column->radix_is_open && !cell_is_one_digit(cell))
            return radix_refuse(columns, column, cell, !cell[strspn(cell, "01")], err);
    }
    for (uint32_t lane = 0; 64 * lane < column->width; lane++) {
        value[lane] = 0;
        unknown[lane] = known ? 0 : low_bits(column->width - 64 * lane);
    }
    if (text)
        read_text(column, cell, value, unknown);

    bool ok = !known || (column->radix == 10 ? read_decimal(column, cell, value)
                                             : read_digits(column, cell_digits(cell, column->radix),
                                                           value, unknown));

    if (column->reversed) {
        *value = row_reverse(*value);
        *unknown = row_reverse(*unknown);
    }
    if (ok)
        return true;
    return refuse(columns, column, cell,
                  label_printf("a %sword of %" PRIu32 " bits in base %u",
                               column->heading.is_signed ? "signed " : "", column->width,
                               column->radix)
                      .text,
                  *cell == '-' && !column->heading.is_signed ? "signed"
                  : column->radix == 16                      ? "decimal"
                                                             : "hex",
                  err);
}

bool row_read_cell(const struct columns *columns, struct column *column, const char *cell,
                   uint64_t *levels, struct error *err)
{
    if (column->role == ROLE_WORD)
        return read_word(columns, column, cell, levels, err);

    bool unknown = !decimal_is_digit(*cell) &&
                   (cell_is_unknown(cell) || (column->dashed && strcmp(cell, "-") == 0));
    bool level = false;
    double value = (double)NAN;

    if (column->role == ROLE_LOGIC) {
        if (!unknown && !read_logic(columns, column, cell, &level, err))
            return false;
        column->was_high |= level;
        row_set_bit(&levels[column->lane], column->bit, level);
    } else {
        if (!unknown && !cell_quantity(cell, column->mark, column->heading.power, &value))
            return refuse(columns, column, cell, "a number", "skip", err);
        row_set_analog(column, &levels[column->lane], value);
    }
    row_set_bit(&levels[columns->lanes + column->lane], column->bit, unknown);
    return true;
}

bool row_check_width(const struct columns *columns, const struct cells *cells, struct error *err)
{
    for (size_t i = columns->count; i < cells->starts.count; i++)
        if (cell_is_value(cells_at(cells, i)))
            return FAIL(err,
                        "this row has a value in column %zu, but the table has %zu; give each "
                        "column a heading, and put numbers with a decimal comma in quotes",
                        i + 1, columns->count);
    return true;
}

static bool check_twin(const struct columns *columns, const struct cells *cells, size_t twin,
                       struct error *err)
{
    size_t time = (size_t)(columns->time - columns->items);
    const char *cell = cells_at(cells, twin);

    return !*cell || strcmp(cell, cells_at(cells, time)) == 0 ||
           FAIL(err,
                "the times in columns %zu and %zu agreed so far, but differ here; give --columns "
                "%zu=time,%zu=time",
                time + 1, twin + 1, time + 1, twin + 1);
}

bool row_read(struct columns *columns, const struct cells *cells, uint64_t *levels,
              struct row_summary *summary, struct error *err)
{
    size_t count = cells->starts.count;

    *summary = (struct row_summary){ 0 };
    if (!row_check_width(columns, cells, err))
        return false;
    for (size_t i = 0; i < columns->count; i++) {
        struct column *column = &columns->items[i];

        if (column->role == ROLE_TWIN && !check_twin(columns, cells, i, err))
            return false;
        if (!role_holds_values(column->role))
            continue;
        if (i >= count)
            return FAIL(err, "this row has %zu of the table's %zu columns; mend it", count,
                        columns->count);

        bool text = column->radix == RADIX_ASCII;
        const char *cell = text && cells->starts.items[i].space ? " " : cells_at(cells, i);
        bool filled = *cell || text;

        summary->filled += filled;
        summary->empty += !filled;
        summary->absent += !text && (*cell | 0x20) == 'x' && !cell[strspn(cell, "xX")];
        if (filled && !row_read_cell(columns, column, cell, levels, err))
            return false;
    }
    return true;
}
