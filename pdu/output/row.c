#include "pdu/output/row.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "signals-lib/results/body.h"

/* A spreadsheet would run text that starts like a formula, so that gets an apostrophe first. */
static void add_cell(struct buffer *out, const char *text)
{
    struct buffer safe = { 0 };
    bool quoted = strpbrk(text, ",\";") != NULL;
    char first = text[strspn(text, " ")];

    buffer_add_text(out, quoted ? "\"" : "");
    buffer_add_text(out, first && strchr("=+-@", first) ? "'" : "");
    text_add_safe(strchr(text, '"') ? &safe : out, text, false);
    for (size_t i = 0; i < safe.size; i++)
        buffer_add(out, safe.bytes[i] == '"' ? (const void *)"\"\"" : &safe.bytes[i],
                   1U + (safe.bytes[i] == '"'));
    buffer_add_text(out, quoted ? "\"" : "");
    buffer_free(&safe);
}

static inline void add_mark(struct buffer *out, char mark)
{
    if (out->size == out->capacity)
        buffer_room(out, 1);
    out->bytes[out->size++] = (uint8_t)mark;
}

static inline void add_own_name(struct buffer *out, const char *name)
{
    size_t length = strlen(name);
    uint8_t *at = buffer_room(out, length + 3);

    *at = '"';
    at = mempcpy(at + 1, name, length);
    at[0] = '"';
    at[1] = ':';
    out->size += length + 3;
}

/* Writes all that stands before a value. False in a header, where no value follows. */
static bool begin_field(struct row *row, const char *name)
{
    if (!row->first)
        add_mark(row->out, ',');
    row->first = false;
    if (row->style == ROW_HEADER) {
        add_cell(row->out, name);
    } else if (row->style == ROW_JSON && row->own_names && !row->in_object) {
        add_own_name(row->out, name);
    } else if (row->style == ROW_JSON) {
        text_add_quoted(row->out, name);
        add_mark(row->out, ':');
    }
    return row->style != ROW_HEADER;
}

void row_begin(struct row *row, const char *type)
{
    buffer_add(row->out, "{", row->style == ROW_JSON);
    row->first = true;
    row_text(row, "type", type);
}

void row_end(struct row *row)
{
    buffer_add_text(row->out, row->style == ROW_JSON ? "}\n" : "\n");
}

void row_literal(struct row *row, const char *name, const char *literal)
{
    if (begin_field(row, name))
        buffer_add_text(row->out, literal ? literal : row->style == ROW_JSON ? "null" : "");
}

void row_text(struct row *row, const char *name, const char *text)
{
    if (!text)
        row_literal(row, name, NULL);
    else if (begin_field(row, name))
        (row->style == ROW_JSON ? text_add_quoted : add_cell)(row->out, text);
}

void row_number(struct row *row, const char *name, double value)
{
    if (isnan(value)) {
        row_literal(row, name, NULL);
    } else if (begin_field(row, name)) {
        size_t size = units_put_exact((char *)buffer_room(row->out, sizeof(struct label)), value);

        row->out->size += size;
    }
}

void row_count(struct row *row, const char *name, uint64_t count)
{
    if (begin_field(row, name))
        body_add_decimal(row->out, count);
}

void row_word(struct row *row, const char *name, uint64_t word)
{
    char text[sizeof "0x" + 16] = "";
    char *at = text + sizeof text - 1;

    do
        *--at = "0123456789abcdef"[word % 16];
    while (word /= 16);
    *--at = 'x';
    *--at = '0';
    row_text(row, name, at);
}

void row_counts(struct row *row, const char *name, const uint64_t *counts, size_t size)
{
    for (size_t i = 0; i < size && row->style == ROW_HEADER; i++)
        begin_field(row, label_printf("%.*s%zu", (int)strlen(name) - 1, name, i).text);
    for (size_t i = 0; i < size && row->style == ROW_CSV; i++)
        counts ? row_count(row, name, counts[i]) : row_literal(row, name, NULL);
    if (row->style != ROW_JSON)
        return;
    begin_field(row, name);
    for (size_t i = 0; i < size; i++)
        buffer_printf(row->out, "%c%" PRIu64, i ? ',' : '[', counts[i]);
    buffer_add_text(row->out, "]");
}

void row_open(struct row *row, const char *name)
{
    if (row->style != ROW_JSON)
        return;
    row_literal(row, name, "{");
    row->first = row->in_object = true;
}

void row_close(struct row *row)
{
    buffer_add(row->out, "}", row->style == ROW_JSON);
    row->first = row->in_object = false;
}
