/* Dates and times of day, as instruments, loggers and spreadsheets write them. */
#pragma once

#include "base/base.h"

struct moment {
    i128 picoseconds; /* since 1970 if it has a date; else since midnight */
    int64_t day;      /* since 1970, as written */
    bool dated, timed;
    bool zoned;    /* it states its offset, and has been made UTC */
    bool doubtful; /* such as 01/02/2026: day and month may be the other way round */
    bool month_first;
    bool two_parts; /* such as 12:30, without a date; taken as minutes and seconds */
};

/*
 * A date, a time of day or both. Returns what follows it, or NULL where there is none.
 * `month_first` decides doubtful dates. A fraction of a second follows a point, or `mark`.
 */
const char *calendar_scan(const char *text, bool month_first, char mark, struct moment *out);
