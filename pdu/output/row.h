/* One record as named fields, written as a line of JSON, a row of CSV, or the CSV's header. */
#pragma once

#include "base/buffer.h"

enum row_style { ROW_JSON, ROW_CSV, ROW_HEADER };

struct row {
    enum row_style style;
    struct buffer *out;
    bool first;     /* no field stands before the next one */
    bool own_names; /* those outside objects are our own, and so have nothing to escape */
    bool in_object;
};

void row_begin(struct row *row, const char *type);
void row_end(struct row *row);

/* NULL and NAN are null, which in CSV is an empty cell. */
void row_text(struct row *row, const char *name, const char *text);
void row_number(struct row *row, const char *name, double value);
/* As the text "0x1f". */
void row_word(struct row *row, const char *name, uint64_t word);
void row_count(struct row *row, const char *name, uint64_t count);
/* A number that is text already. */
void row_literal(struct row *row, const char *name, const char *literal);
/* An array called `name`; in CSV, "bins" are bin0, bin1... Only JSON needs `counts`. */
void row_counts(struct row *row, const char *name, const uint64_t *counts, size_t size);
/* The fields between these two are an object of their own in JSON. */
void row_open(struct row *row, const char *name);
void row_close(struct row *row);
