/*
 * The head of a table, as rows of cells, and how it is laid out: what parts the cells, where the
 * values start, and which rows name the columns. All above those rows is preamble.
 */
#pragma once

#include "dcu/sources/formats/table/cells.h"
#include "dcu/sources/io/line_input.h"

/* Empty lines have no row. */
struct sheet_row {
    char *text; /* among the lines at hand */
    uint64_t line;
    size_t first;   /* of its cells */
    size_t count;   /* of them, up to the last that is not empty */
    size_t written; /* and with those after it */
    bool comment;
};

struct sheet {
    char separator;
    struct cells cells;
    ARRAY(struct sheet_row) rows;
    const struct sheet_row *values;        /* the first row of values */
    const struct sheet_row *names, *units; /* either may be NULL */
    size_t lead;                           /* the first column that has a value in that row */
    bool notes_beside; /* Tektronix's form: three columns of settings before each time column */
    bool announced;    /* GW Instek's form: settings, "Waveform Data", and no headings */
    bool whole;        /* the head is all of the table */
};

/* From the lines at hand, which stay there. False where they hold no table. Free it either way. */
bool sheet_read(struct sheet *sheet, const struct line_input *lines, bool decimal_comma);
void sheet_free(struct sheet *sheet);

/* "" where `row` is NULL or has no such cell. */
static inline const char *sheet_cell(const struct sheet *sheet, const struct sheet_row *row,
                                     size_t column)
{
    return row && column < row->count ? cells_at(&sheet->cells, row->first + column) : "";
}

/* Whether three columns of Tektronix's settings start at this one. */
bool sheet_starts_notes(const struct sheet *sheet, size_t column);
/* The row of values after `row`, or the first if that is NULL. It skips remarks and totals. */
const struct sheet_row *sheet_next_values(const struct sheet *sheet, const struct sheet_row *row);
