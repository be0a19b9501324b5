/*
 * The radix of a word whose heading states none. Its cells are tried in each; where more than one
 * fits and the values would differ, the table is refused.
 */
#include <math.h>
#include <string.h>

#include "dcu/sources/formats/table/columns.h"

/* What the cells in the head allow. */
struct trial {
    bool binary, decimal, hex;
    bool all_marked;     /* as binary, by a small b */
    const char *example; /* a cell whose value depends on the radix; or NULL */
    uint64_t line;       /* of that */
    bool several;        /* different such cells */
};

/* `width` is 0 where none is stated. */
static bool fits(const char *cell, unsigned radix, uint32_t width)
{
    struct word_digits digits = cell_digits(cell, radix);
    double value = 0;

    for (size_t i = 0; i < digits.length; i++) {
        unsigned digit = cell_digit(digits.text[i]);

        if (digit < radix || (digit == CELL_DIGIT_UNKNOWN && radix != 10))
            value = value * radix + digit % CELL_DIGIT_UNKNOWN;
        else if (!digits.radix || !cell_parts_digits(digits.text[i]))
            return false;
    }
    /* Beyond 53 bits, the greatest value is rounded up to the limit. */
    return !width || value < ldexp(width > 53 ? 1.001 : 1, (int)width);
}

static struct trial try_cells(const struct table_head *head, const struct column *column)
{
    uint32_t width = heading_width(&column->heading);
    struct trial trial = { .binary = true, .decimal = true, .hex = true, .all_marked = true };

    for (const struct sheet_row *row = NULL; (row = sheet_next_values(&head->sheet, row));) {
        const char *cell = columns_cell(head, row, column);
        enum cell_kind kind = cell_kind(cell);

        if (kind != CELL_NUMBER && kind != CELL_WORD && kind != CELL_DIGITS)
            continue;
        trial.binary &= fits(cell, 2, width);
        trial.decimal &= fits(cell, 10, width);
        trial.hex &= fits(cell, 16, width);
        trial.all_marked &= !cell[1] || (strchr(cell, 'b') && cell_digits(cell, 2).radix);
        if (cell_is_one_digit(cell))
            continue;
        trial.several |= trial.example && strcmp(cell, trial.example) != 0;
        if (!trial.example) {
            trial.example = cell;
            trial.line = row->line;
        }
    }
    return trial;
}

/* Among numbers like any others, and in an oscilloscope's pod, 12 is twelve. */
static bool looks_decimal(const struct table_head *head, const struct column *column,
                          const struct trial *trial)
{
    if (column->stats.padded || (!trial->decimal && (trial->hex || trial->binary)))
        return false;
    return column->heading.pod || head->preamble.writer == WRITER_DIGILENT ||
           (!column->heading.numbered && !(trial->binary && trial->several));
}

/* 0 where it is in doubt. */
static unsigned choose(const struct table_head *head, const struct column *column,
                       const struct trial *trial)
{
    const struct column_stats *stats = &column->stats;
    uint32_t width = heading_width(&column->heading);

    if (stats->least < 0 || stats->mark)
        return 10;
    /* 0b10 and 001B are good hex too. */
    if (trial->binary && trial->all_marked && trial->example)
        return trial->hex && stats->widest == (width + 3) / 4 ? 0 : 2;
    if (stats->radix == 2)
        return trial->hex || !trial->binary ? 16 : 2;
    if (stats->highest_digit > 9)
        return 16;
    if (trial->binary && width > 1 && stats->shortest == width && stats->longest == width)
        return 2;
    if (looks_decimal(head, column, trial))
        return 10;
    if (!trial->example)
        return 16;
    return trial->binary + trial->decimal + trial->hex > 1 ? 0
           : trial->binary                                 ? 2
           : trial->hex                                    ? 16
                                                           : 10;
}

bool radix_settle(struct table_head *head, struct column *column, struct error *err)
{
    const struct column_stats *stats = &column->stats;

    column->radix = column->heading.radix ? column->heading.radix
                    : stats->radix > 2    ? stats->radix
                                          : 0;
    if (column->radix)
        return true;

    struct trial trial = try_cells(head, column);
    struct label label = columns_label(&head->columns, column);

    column->radix = choose(head, column, &trial);
    column->radix_is_open =
        column->radix == 16 && !trial.example && stats->highest_digit <= 9 && !stats->radix;
    if (!column->radix) {
        radix_refuse(&head->columns, column, trial.example, trial.binary, err);
        return FAIL_AT(err, "%s:%" PRIu64, head->name, trial.line);
    }
    if (column->radix == 10 && !column->heading.numbered)
        chunk_writer_note(head->out,
                          "%s: \"%s\" is read as a word in decimal; if it is not, give --columns "
                          "'%s=hex', or --threshold for an analog value",
                          head->name, label.text, label.text);
    return true;
}

bool radix_refuse(const struct columns *columns, const struct column *column, const char *cell,
                  bool binary, struct error *err)
{
    struct label label = columns_label(columns, column);

    return FAIL(err,
                "column \"%s\" states no radix, and \"%.40s\" can be read in more than one; give "
                "--columns '%s=hex', or %s in place of hex",
                label.text, cell, label.text, binary ? "binary or decimal" : "decimal");
}
