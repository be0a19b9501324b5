#include "dcu/sources/formats/table/sheet.h"

#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "dcu/sources/formats/table/heading.h"

enum {
    RUN_SURE = 16,    /* rows of values in a row, after which no headings are looked for */
    RUN_LIKELY = 3,   /* and as many as no preamble has */
    UNDER_HEADING = 8 /* rows that must have values, to prove a heading */
};

void sheet_free(struct sheet *sheet)
{
    cells_free(&sheet->cells);
    free(sheet->rows.items);
}

/* Headings may stand in a comment, as NumPy and MATLAB write them; so comments are cut up too. */
static void cut_rows(struct sheet *sheet, const struct line_input *lines)
{
    uint64_t line = lines->line;

    for (char *at = lines->next; at < lines->end;) {
        struct sheet_row row = { .text = at,
                                 .line = line,
                                 .first = sheet->cells.starts.count,
                                 .comment = cells_is_comment(at, sheet->separator) };
        const char *end = row.comment ? (char *)rawmemchr(at, '\n') + 1 : lines->end;
        bool marked = row.comment && (at[1] != sheet->separator || at[1] == ' ');
        const char *next = cells_split(&sheet->cells, at + (marked ? strspn(at, "#%;/") : 0), end,
                                       sheet->separator, true);

        row.count = row.written = sheet->cells.starts.count - row.first;
        while (row.count > 0 && !*cells_at(&sheet->cells, row.first + row.count - 1))
            row.count--;
        if (row.count > 0)
            ARRAY_PUSH(sheet->rows, row);
        for (; at < next; at++)
            line += *at == '\n';
    }
}

static const struct sheet_row *row_after(const struct sheet *sheet, const struct sheet_row *row)
{
    for (size_t i = row ? (size_t)(row - sheet->rows.items) + 1 : 0; i < sheet->rows.count; i++)
        if (!sheet->rows.items[i].comment)
            return &sheet->rows.items[i];
    return NULL;
}

static const struct sheet_row *row_before(const struct sheet *sheet, const struct sheet_row *row)
{
    while (row && row > sheet->rows.items)
        if (!(--row)->comment)
            return row;
    return NULL;
}

const struct sheet_row *sheet_next_values(const struct sheet *sheet, const struct sheet_row *row)
{
    const struct sheet_row *next = row ? row_after(sheet, row) : sheet->values;

    while (next && cell_kind(sheet_cell(sheet, next, sheet->lead)) == CELL_TEXT)
        next = row_after(sheet, next);
    return next;
}

/* How many of a row's cells are of each sort. */
struct makeup {
    size_t values, texts;
    size_t solid;  /* values that are no names, unlike x; as far as the table is wide */
    size_t units;  /* of the texts */
    size_t timely; /* headings that say "time" or "sample" */
    size_t clocks; /* those, and all others that may head the times */
    size_t lead;   /* the first column that is not empty */
};

static enum heading_kind kind_of_heading(const char *cell, bool *word)
{
    struct heading heading = heading_parse(cell, "");

    free(heading.name);
    *word = heading.radix || heading.left != heading.right;
    return heading.kind;
}

static struct makeup count_cells(const struct sheet *sheet, const struct sheet_row *row)
{
    struct makeup makeup = { 0 };

    for (size_t column = row ? row->count : 0; column-- > 0;) {
        const char *cell = sheet_cell(sheet, row, column);
        bool value = cell_is_value(cell);
        bool solid = value && (cell[1] || decimal_is_digit(*cell));

        makeup.lead = *cell ? column : makeup.lead;
        makeup.values += value;
        makeup.solid += solid && column < sheet->values->count;
        if (!*cell || solid)
            continue;

        enum heading_kind kind = kind_of_heading(cell, &(bool){ false });
        bool unit = !value && heading_is_unit(cell);

        makeup.texts += !value;
        makeup.units += unit;
        makeup.timely += !unit && (kind == HEADING_TIME || kind == HEADING_INDEX);
        makeup.clocks += kind != HEADING_PLAIN;
    }
    return makeup;
}

/* Names can look like values, as x, H and 1A do; but not like those in the row under them. */
static bool differs_from_next(const struct sheet *sheet, const struct sheet_row *row)
{
    const struct sheet_row *next = row_after(sheet, row);
    size_t numbers = 0;
    size_t names = 0;
    bool blank = true;

    for (size_t column = 0; next && column < row->count; column++) {
        const char *cell = sheet_cell(sheet, row, column);
        enum cell_kind kind = cell_kind(cell);
        enum cell_kind below = cell_kind(sheet_cell(sheet, next, column));

        numbers += kind == CELL_NUMBER && below == CELL_UNKNOWN;
        if (!*cell || below != CELL_NUMBER)
            continue;
        if (kind == CELL_TEXT && !row_before(sheet, row))
            return true;
        numbers++;
        names += kind != CELL_NUMBER && kind != CELL_DURATION;
        blank &= kind == CELL_UNKNOWN && strcmp(cell, sheet_cell(sheet, row, 0)) == 0;
    }
    return numbers > 0 && names == numbers && !(blank && row_before(sheet, row));
}

static bool holds_values(const struct sheet *sheet, const struct sheet_row *row)
{
    struct makeup makeup = count_cells(sheet, row);
    const char *lead = sheet_cell(sheet, row, makeup.lead);
    enum cell_kind kind = cell_kind(lead);

    return (makeup.values > makeup.texts ||
            (cell_is_value(lead) && kind != CELL_LEVEL && kind != CELL_UNKNOWN)) &&
           !differs_from_next(sheet, row);
}

static bool fits_under(const char *cell, bool word)
{
    enum cell_kind kind = cell_kind(cell);

    return kind == CELL_NUMBER ||
           (word ? kind == CELL_WORD || kind == CELL_DIGITS || kind == CELL_UNKNOWN
                 : kind == CELL_DURATION || kind == CELL_CALENDAR);
}

/* An x may head the times; but among levels, or under other values, it is an unknown one. */
static bool is_unknown_level(const struct sheet *sheet, const struct sheet_row *row, size_t column)
{
    const struct sheet_row *above = row_before(sheet, row);

    return cell_kind(sheet_cell(sheet, row, column)) == CELL_UNKNOWN && holds_values(sheet, row) &&
           (column > 0 || (above && above->count == row->count));
}

/* The row where values start, if this cell heads a column of times or words; else NULL. */
static const struct sheet_row *values_under(const struct sheet *sheet, const struct sheet_row *row,
                                            size_t column)
{
    const char *cell = sheet_cell(sheet, row, column);
    bool word = false;
    enum heading_kind kind = decimal_is_digit(*cell) ? HEADING_PLAIN : kind_of_heading(cell, &word);
    const struct sheet_row *first = kind || word ? row_after(sheet, row) : NULL;

    if (first && is_unknown_level(sheet, row, column))
        return NULL;
    if (first && !fits_under(sheet_cell(sheet, first, column), word))
        first = holds_values(sheet, first) ? NULL : row_after(sheet, first);
    if (!first || (kind != HEADING_TIME && cell_kind(sheet_cell(sheet, first, 0)) == CELL_TEXT))
        return NULL;
    row = first;
    for (size_t i = 0; row && i < UNDER_HEADING; i++, row = row_after(sheet, row))
        if (!fits_under(sheet_cell(sheet, row, column), word) && (i == 0 || row_after(sheet, row)))
            return NULL;
    return first;
}

static bool heads_notes(const char *cell)
{
    return strcasecmp(cell, "Record Length") == 0 || strcmp(cell, "ProID") == 0;
}

/* The first row of values, if settings stand beside them; Siglent has two rows of headings. */
static const struct sheet_row *values_beside_notes(const struct sheet *sheet)
{
    const struct sheet_row *row = row_after(sheet, NULL);

    if (!heads_notes(sheet_cell(sheet, row, 0)))
        return NULL;
    for (size_t i = 0;
         i < 3 && !cell_is_value(sheet_cell(sheet, row, 2)) && *sheet_cell(sheet, row, 4); i++) {
        if (cell_is_value(sheet_cell(sheet, row, 3)) && cell_is_value(sheet_cell(sheet, row, 4)))
            return row;
        row = row_after(sheet, row);
    }
    return NULL;
}

static const struct sheet_row *announced_values(const struct sheet *sheet)
{
    bool signed_above = false;

    for (const struct sheet_row *row = NULL; (row = row_after(sheet, row));) {
        const char *key = sheet_cell(sheet, row, 0);

        if (signed_above && strcasecmp(key, "Waveform Data") == 0)
            return row_after(sheet, row);
        signed_above |= strcasecmp(key, "Memory Length") == 0;
    }
    return NULL;
}

bool sheet_starts_notes(const struct sheet *sheet, size_t column)
{
    return sheet->notes_beside && heads_notes(sheet_cell(sheet, row_after(sheet, NULL), column));
}

/* A heading that is understood outranks all else; without one, the first real run of values. */
static const struct sheet_row *find_values(const struct sheet *sheet, size_t least_columns)
{
    const struct sheet_row *start = NULL;
    const struct sheet_row *likely = NULL;
    size_t run = 0;

    for (const struct sheet_row *row = row_after(sheet, NULL); row && run < RUN_SURE;
         row = row_after(sheet, row)) {
        if (row->written < least_columns && !cell_is_value(sheet_cell(sheet, row, 0))) {
            run = 0;
            continue;
        }
        for (size_t column = 0; column < row->count && run < RUN_LIKELY; column++)
            if (values_under(sheet, row, column))
                return values_under(sheet, row, column);
        run = holds_values(sheet, row) ? run + 1 : 0;
        if (run == 1)
            start = row;
        if (!likely &&
            (run == RUN_LIKELY || (run == 1 && row->count > 1 &&
                                   count_cells(sheet, row_before(sheet, row)).texts >= row->count)))
            likely = start;
    }
    return likely ? likely : start;
}

static bool is_over_units(const struct sheet *sheet, const struct sheet_row *upper,
                          const struct sheet_row *lower)
{
    struct makeup names = count_cells(sheet, upper);
    struct makeup units = count_cells(sheet, lower);
    const char *corner = sheet_cell(sheet, upper, 0);
    size_t width = sheet->values->count;

    if (upper && heading_after_radix(sheet_cell(sheet, lower, 0)))
        return true;
    if (!upper || units.units == 0 || units.timely > 0 || units.solid > 0 ||
        2 * units.units < units.texts || upper->count < MIN(lower->count, width))
        return false;
    return names.timely > 0 || !*corner || strcasecmp(corner, "Source") == 0 ||
           (names.solid == 0 && names.clocks > 0) ||
           (units.units == units.texts && names.values == 0 && names.texts >= MAX(width, 2));
}

/* 0, 1, 2...: what pandas calls columns that have no names. */
static bool counts_columns(const struct sheet *sheet, const struct sheet_row *row)
{
    for (size_t column = 0; column < row->count; column++)
        if (strcmp(sheet_cell(sheet, row, column), label_printf("%zu", column).text) != 0)
            return false;
    return row->count > 2 && row_after(sheet, row);
}

static void find_headings(struct sheet *sheet)
{
    const struct sheet_row *values = sheet->values;
    const struct sheet_row *lower = row_before(sheet, values);
    const struct sheet_row *upper = row_before(sheet, lower);
    const struct sheet_row *comment =
        values > sheet->rows.items && values[-1].comment ? values - 1 : NULL;
    struct makeup above = count_cells(sheet, upper);

    if (sheet->notes_beside) {
        sheet->names = upper ? upper : lower;
        sheet->units = upper ? lower : NULL;
    } else if (is_over_units(sheet, upper, lower)) {
        sheet->names = upper;
        sheet->units = lower;
    } else if (upper && above.solid == 0 && upper->count == lower->count && above.texts > 0 &&
               count_cells(sheet, lower).solid > 0 && count_cells(sheet, lower).clocks == 0 &&
               !strchr(sheet_cell(sheet, upper, 0), ':')) {
        /* The first row of values is faulty; it must be refused, and not taken for names. */
        sheet->names = upper;
    } else if (upper && upper->count == values->count && above.texts == 0 &&
               count_cells(sheet, lower).solid > 0 && count_cells(sheet, lower).clocks == 0) {
        /* So is one of the first few, in a table without headings. */
        sheet->values = upper;
    } else if (lower &&
               (lower->count > 1 || values->count == 1 || count_cells(sheet, lower).timely)) {
        sheet->names = lower;
    } else if (comment && comment->count == values->count && comment->count > 1 &&
               !strchr(sheet_cell(sheet, comment, 0), ':')) {
        sheet->names = comment;
    } else if (counts_columns(sheet, values)) {
        sheet->names = values;
        sheet->values = row_after(sheet, values);
    }
}

static bool lay_out(struct sheet *sheet, const struct line_input *lines, char separator,
                    size_t least_columns)
{
    cells_clear(&sheet->cells);
    sheet->rows.count = 0;
    sheet->names = sheet->units = NULL;
    if (least_columns > 1 && !memchr(lines->next, separator, (size_t)(lines->end - lines->next)))
        return false;
    sheet->separator = separator;
    sheet->whole = lines->ended;
    cut_rows(sheet, lines);
    sheet->values = sheet->rows.items; /* until they are found */
    sheet->notes_beside = values_beside_notes(sheet) != NULL;
    sheet->announced = announced_values(sheet) != NULL;

    const struct sheet_row *values = sheet->announced      ? announced_values(sheet)
                                     : sheet->notes_beside ? values_beside_notes(sheet)
                                                           : find_values(sheet, least_columns);

    if (!values || (values->written < least_columns && !sheet->announced))
        return false;
    sheet->values = values;
    sheet->lead = sheet->notes_beside ? 3 : 0;
    while (sheet->lead + 1 < values->count &&
           !cell_is_value(sheet_cell(sheet, values, sheet->lead)))
        sheet->lead++;
    if (!sheet->announced)
        find_headings(sheet);
    return true;
}

/* One column of such as "1,5" or "3.3 V" must not be cut in two. */
static bool is_one_column(const struct sheet *sheet, bool decimal_comma)
{
    const struct sheet_row *values = sheet->values;
    const struct sheet_row *above = row_before(sheet, values);

    if (sheet->separator == ' ')
        return values->count == 2 && heading_is_unit(sheet_cell(sheet, values, 1));
    if (sheet->separator != ',' || values->count > 2 || !above || above->count > 1)
        return false;

    struct heading heading = heading_parse(sheet_cell(sheet, above, 0), "");
    bool electric = heading.electric || heading_electric_unit(heading.name, &heading.power);

    free(heading.name);
    return electric || decimal_comma;
}

bool sheet_read(struct sheet *sheet, const struct line_input *lines, bool decimal_comma)
{
    /* A comma comes late, as it may be a decimal mark between the others. */
    for (const char *separator = "\t;|, "; *separator; separator++)
        if (lay_out(sheet, lines, *separator, 2) && !is_one_column(sheet, decimal_comma))
            return true;
    return lay_out(sheet, lines, '\t', 1) || lay_out(sheet, lines, ',', 1);
}
