/*
 * The values of one row, as the levels of lanes. The careful reading takes any cell, and makes
 * every error; the quick one takes the commonest forms straight from the text, or gives up.
 */
#pragma once

#include <math.h>

#include "dcu/sources/formats/table/axis.h"

/* What the careful reading found among the cells of values. */
struct row_summary {
    size_t filled, empty;
    size_t absent; /* X: the analyzer has no data */
};

/*
 * `levels` has the columns' lanes and then those of their unknown bits; an empty cell leaves its
 * bits alone. The caller adds the place to the message.
 */
bool row_read(struct columns *columns, const struct cells *cells, uint64_t *levels,
              struct row_summary *summary, struct error *err);
/* Two of its parts, for a caller that takes a row in pieces. `cell` is not empty. */
bool row_check_width(const struct columns *columns, const struct cells *cells, struct error *err);
bool row_read_cell(const struct columns *columns, struct column *column, const char *cell,
                   uint64_t *levels, struct error *err);

/* Finds the runs of probes that row_scan() can take at once. `line` is a row of values. */
void row_scan_prepare(struct columns *columns, char separator, const char *line);
/*
 * Sets no unknown bits. Returns the start of the next line, or NULL, which may leave some of the
 * levels changed.
 */
const char *row_scan(struct columns *columns, const struct axis *axis, char separator,
                     const char *text, uint64_t *levels, i128 *time);

/* The same for `count` columns within a row. Returns the separator or line end after them. */
const char *row_scan_part(struct column *columns, size_t count, const struct axis *axis,
                          char separator, const char *text, uint64_t *levels, i128 *time);

static inline void row_set_bit(uint64_t *lane, uint64_t bit, bool level)
{
    *lane = (*lane & ~bit) | (bit & -(uint64_t)level);
}

/* Of eight bits. */
static inline uint64_t row_reverse(uint64_t bits)
{
    bits = (bits & 0x0f) << 4 | (bits & 0xf0) >> 4;
    bits = (bits & 0x33) << 2 | (bits & 0xcc) >> 2;
    return (bits & 0x55) << 1 | (bits & 0xaa) >> 1;
}

/* Of an analog channel; NAN is unknown, which its caller must tell the twin of a wire. */
static inline void row_set_analog(struct column *column, uint64_t *lane, double value)
{
    if (column_is_real(column))
        *lane = real_to_bits(column->step > 0 ? value * column->step : value);
    else
        row_set_bit(lane, column->bit,
                    !isnan(value) && comparator_take(&column->comparator, value));
}
