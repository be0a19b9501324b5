/* What the cells of one column are like, throughout the head of a table. */
#pragma once

#include "dcu/sources/formats/table/sheet.h"
#include "dcu/sources/io/calendar.h"

struct column_stats {
    size_t kinds[CELL_KINDS];
    size_t filled;       /* cells that are not empty */
    size_t bits;         /* numbers that equal 0 or 1, however they are written */
    size_t bare_bits;    /* and those of one digit */
    size_t wholes;       /* numbers of nothing but digits, after any minus */
    size_t integers;     /* numbers without a fraction, however they are written */
    char electric;       /* 'V' or 'A', as the last of these has it: */
    size_t quantities;   /* numbers that state a unit */
    size_t rises, falls; /* from one number or time to the next */
    size_t unit_rises;   /* by exactly 1 */
    size_t significant;  /* the most digits that a number shows, from its first that is not 0 */
    double least, most;

    /* Of the digits of whole numbers and words. */
    size_t shortest, longest;
    size_t widest; /* with the signs of their radix */
    unsigned highest_digit;
    unsigned radix; /* that some cell shows */
    bool padded;    /* some have a leading zero */
    bool numerals;  /* some have a digit that is not a letter */

    char mark;            /* the decimal mark that some cell shows beyond doubt; or 0 */
    const char *doubtful; /* a cell such as 1,500; or NULL */
    uint64_t doubtful_line;

    struct moment moment; /* the first, or else the first date that is not doubtful */
};

/* `mark` decides doubtful numbers. */
struct column_stats column_stats_take(const struct sheet *sheet, size_t column, char mark);

/* Whether nearly all of its cells are numbers or times, and not just 0 and 1. */
bool column_stats_could_be_time(const struct column_stats *stats);
