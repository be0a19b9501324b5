/* The overview as the operator has it listed: filtered, sorted, folded, and put into words. */
#pragma once

#include "frames/overview/overview.h"

enum overview_column {
    COLUMN_NONE, /* as they were found, and by scope */
    COLUMN_NAME,
    COLUMN_FORM,
    COLUMN_LOAD,
    COLUMN_RATE,
    COLUMN_LONGEST,
    COLUMN_FLAGS,
    OVERVIEW_COLUMNS
};

/* All zeros is how it starts. */
struct overview_view {
    bool chosen; /* until then the cursor is on the worst row */
    size_t row;
    size_t top; /* the first line that is shown */
    enum overview_column sort;
    bool reversed;
    bool all;       /* also the plain signals of a design, and idle lines one by one */
    bool whole_run; /* also of a source that goes on */
    char *filter;   /* may be NULL */
};

/* A row's figures. Those that it lacks are NAN. */
struct listed_row {
    enum { LINE_ROW, LINE_SCOPE, LINE_IDLE } type; /* the last two stand for `count` rows */
    const struct overview_row *row;
    size_t count;
    bool inverted;     /* it was recorded as it is, but rests high */
    double load, rate; /* a number's mean is its load; the rate is for each tick */
    struct elapsed longest;
    enum overview_fault fault;
};

struct overview_listing {
    const struct overview *overview;
    const struct overview_view *view;
    const struct timebase *base;
    enum overview_span span;
    struct time_range time; /* that loads and rates are of */
    ARRAY(struct listed_row) lines;
    size_t cursor;   /* among those, if there are any */
    size_t left_out; /* rows that `all` would show */
    size_t faults;   /* rows that have one, whether listed or not */
    bool by_scope;
};

/* It borrows its arguments. Free the lines' items. */
struct overview_listing overview_list(const struct overview *overview,
                                      const struct overview_view *view, const struct timebase *base,
                                      bool stopped);
/* NULL in an empty listing. */
const struct listed_row *listing_current(const struct overview_listing *listing);
/* Whether the row is one of those that the line stands for. */
bool listed_row_has(const struct listed_row *line, const struct overview_row *row);

/* The caller frees it. */
char *listed_name(const struct overview_listing *listing, const struct listed_row *line);
/* The text of one of the other columns. */
struct label listed_cell(const struct overview_listing *listing, const struct listed_row *line,
                         enum overview_column column);
struct label listing_length(const struct overview_listing *listing, uint64_t ticks, int digits);
/* "3 nack, 1 crc". */
struct label listed_errors(const struct overview_row *row);
/* What its flag is about, or else its longest duration; a length of 0 if it has neither. */
struct elapsed listed_trouble(const struct listed_row *line);
