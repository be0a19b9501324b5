/* A line of a table cut into cells, and what a cell's text looks like. */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"

struct cell_start {
    uint32_t offset;
    bool quoted;
    bool space; /* it was one space in quotes, and is now empty */
};

/* Rows of cells, without their quotes and outer spaces. All zeros is empty. */
struct cells {
    struct buffer text;
    ARRAY(struct cell_start) starts;
};

/* "" where there is no such cell. */
static inline const char *cells_at(const struct cells *cells, size_t index)
{
    return index < cells->starts.count
               ? (const char *)cells->text.bytes + cells->starts.items[index].offset
               : "";
}

void cells_clear(struct cells *cells);
void cells_free(struct cells *cells);
/*
 * Adds the cells of the row at `text`, and returns the start of the next; a "\n" stands before
 * `end`. A space as `separator` means any run of them. Quotes may hold line ends. If such a cell
 * may close after `end`, nothing is added and the result is NULL, unless the text is `complete`.
 */
const char *cells_split(struct cells *cells, const char *text, const char *end, char separator,
                        bool complete);
/* Joins the first two of the `count` cells from `first` with a comma; the others move up. */
void cells_join(struct cells *cells, size_t first, size_t count);

/* What follows `word` at the start of `text`; NULL if it is not there, or is empty. */
static inline const char *cells_skip(const char *text, const char *word)
{
    do {
        if (*text++ != *word++)
            return NULL;
    } while (*word);
    return text;
}

bool cells_is_comment(const char *line, char separator);

enum cell_kind {
    CELL_EMPTY,
    CELL_LEVEL,    /* true, low, on... */
    CELL_UNKNOWN,  /* X, Z, NaN... */
    CELL_NUMBER,   /* perhaps in volts or amperes; or infinite */
    CELL_DURATION, /* a number with a unit of time */
    CELL_CALENDAR,
    CELL_WORD,   /* digits that show their radix: 0x1f, 1Fh, 0b10 */
    CELL_DIGITS, /* 1F or xx01: a word, or else a name */
    CELL_TEXT,
    CELL_KINDS
};

enum cell_kind cell_kind(const char *cell);
/* Whether that is a value beyond doubt, and so no heading. */
bool cell_is_value(const char *cell);
/* 0 or 1 for a level in words; else -1. */
int cell_level(const char *cell);
bool cell_is_unknown(const char *cell);
/* The number in `cell`, in volts or amperes if it has a unit, and else times 10^`power`. */
bool cell_quantity(const char *cell, char mark, int power, double *out);

/* A word's digits, without the signs of their radix. */
struct word_digits {
    const char *text;
    size_t length;
    unsigned radix; /* 0 where the cell does not show it */
};

/* `radix` is the column's, or 0: in a column of hex, 0b1 is a number like any other. */
struct word_digits cell_digits(const char *cell, unsigned radix);

/* Whether it has no more, after any leading zeros; then every radix gives the same value. */
static inline bool cell_is_one_digit(const char *cell)
{
    while (*cell == '0')
        cell++;
    return !*cell || !cell[1];
}

/* 0 to 15; CELL_DIGIT_UNKNOWN for x, z and u; more for any other character. */
enum { CELL_DIGIT_UNKNOWN = 16 };

extern const uint8_t cell_digit_table[256]; /* each + 1, or 0 */

/* Between groups of them, as in 0b 0000 0011 or 0xdead_beef. */
static inline bool cell_parts_digits(char c)
{
    return c == ' ' || c == '_';
}

static inline unsigned cell_digit(char c)
{
    return cell_digit_table[(unsigned char)c] - 1U;
}
