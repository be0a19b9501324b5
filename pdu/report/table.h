/* The tables of a report, as cells of text. The terminal and the page show the same ones. */
#pragma once

#include "pdu/report/report.h"

/* The first row has the headings. */
struct table {
    const char *title;
    const char *alignment; /* l or r for each column */
    word_list cells;
};

size_t table_columns(const struct table *table);
/* Not counting the headings. */
size_t table_rows(const struct table *table);
/* Row 0 is the headings. */
const char *table_cell(const struct table *table, size_t row, size_t column);
/* `headings` are parted by bars. */
struct table table_new(const char *title, const char *alignment, const char *headings);
void table_add(struct table *table, const char *cell);
/* Adds nothing for a table without rows. It frees the table. */
void table_print(struct table table, struct buffer *out);

/* The rows of these follow the order of the report's own lists. */
struct table report_contents_table(const struct report *report);
struct table report_signals_table(const struct report *report);
struct table report_pairs_table(const struct report *report);
struct table report_timings_table(const struct report *report);
struct table report_listed_table(const struct report *report);
struct table report_unfinished_table(const struct report *report);
struct table report_words_table(const struct report *report);
struct table report_buses_table(const struct report *report);
struct table report_alerts_table(const struct report *report);
/* What should be said of the search for pairs, or "". */
const char *report_pairs_remark(const struct report *report);

struct label report_share(double share);
struct label report_rate(const struct timebase *base, double rate);
/* A rate or a duty, whichever the signal is watched for. */
struct label series_label(const struct series *series, double value);
struct label report_length(const struct timebase *base, uint64_t ticks);
/* In a run of a minute or more, it reads as 2d 03:14:15. */
struct label report_moment(const struct contents *contents, uint64_t tick);
