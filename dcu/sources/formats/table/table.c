/*
 * Tables: CSV and its kin. The head is studied first, to learn the layout, the columns and the
 * time axis. Then all rows, those of the head too, stream through as its body.
 */
#include <string.h>

#include "dcu/sources/formats/capture.h"
#include "dcu/sources/formats/table/body.h"

/* The range is that of the head. */
static struct comparator with_range(const struct column *column)
{
    struct comparator comparator = column->comparator;
    int power = column->stats.quantities ? 0 : column->heading.power;
    double scale = decimal_to_double((struct decimal){ .digits = 1, .exponent = power });

    comparator.least = column->stats.least * scale;
    comparator.most = column->stats.most * scale;
    if (column->step > 0) {
        comparator.least *= column->step;
        comparator.most *= column->step;
    }
    return comparator;
}

static void declare(const struct table *table)
{
    const struct columns *columns = &table->head.columns;

    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        const struct heading *heading = &column->heading;
        struct comparator comparator = with_range(column);
        bool word = column->role == ROLE_WORD || column->has_bits;
        struct probe probe = {
            .name = heading->name,
            .id = 64 * column->lane + (column->bit ? (uint32_t)__builtin_ctzll(column->bit) : 0),
            .vector = word || heading->numbered,
            .is_signed = word && heading->is_signed && column->width > 1,
        };

        if (heading->numbered) {
            probe.left = word ? heading->left : heading->right;
            probe.right = heading->right;
        } else if (word) {
            probe.left = (int32_t)column->width - 1;
        }
        probe.unknown = probe.id + 64 * columns->lanes;
        if (column->role == ROLE_ANALOG)
            comparator_describe_real(&comparator, probe.id, &probe);
        if (column->bus ? !columns_is_named_for(column, column->bus)
                        : word || role_holds_values(column->role))
            chunk_writer_declare(table->out, &probe);
    }
}

static bool check_thresholds(const struct table_head *head, struct error *err)
{
    comparator_list channels = { 0 };

    for (size_t i = 0; i < head->columns.count; i++)
        if (head->columns.items[i].role == ROLE_ANALOG)
            ARRAY_PUSH(channels, head->columns.items[i].comparator);

    bool ok = comparators_check_names(&channels, head->name, head->hints, err);

    if (ok)
        comparators_note_unused(&channels, head->name, head->hints, head->out);
    free(channels.items);
    return ok;
}

static bool measure(struct table *table)
{
    declare(table);
    return body_read(table);
}

/* A pipe may pause within the preamble, so the head grows until it has values. */
static bool find_sheet(struct table *table)
{
    struct line_input *lines = &table->lines;

    do {
        if (!line_input_gather(lines, table->err))
            return false;
        if (lines->next < lines->end &&
            sheet_read(&table->head.sheet, lines, *table->head.hints->values[HINT_DECIMAL] == 'c'))
            return true;
    } while (!lines->ended && lines->end - lines->next < LINE_BYTES_MAX);
    return FAIL(
        table->err,
        "%s is text without rows of values, and no VCD or gpiomon output; export the "
        "capture again as CSV or VCD, or for bare samples give --raw PROBES and --rate RATE",
        table->head.name);
}

static bool read_table(struct input *input, const struct source_options *options, struct error *err)
{
    struct table table = {
        .lines = { .input = input, .line = 1 },
        .head = { .name = input->name, .out = input->out, .hints = &options->hints },
        .out = input->out,
        .err = err,
    };
    bool ok = find_sheet(&table);

    if (ok)
        preamble_read(&table.head.preamble, &table.head.sheet);
    ok = ok && columns_settle(&table.head, err) && check_thresholds(&table.head, err) &&
         axis_settle(&table.axis, &table.head, options, err) && measure(&table);
    multi_time_free(table.groups);
    free(table.levels);
    cells_free(&table.cells);
    columns_free(&table.head.columns);
    preamble_free(&table.head.preamble);
    sheet_free(&table.head.sheet);
    buffer_free(&table.lines.text);
    return ok;
}

/* Any text may be a table; but while more is to come, only once a line starts as a row does. */
static bool recognise(const char *head, size_t size)
{
    for (const char *at = head; (at = strpbrk(at, "\r\n")) && at < head + size;) {
        at += strspn(at, "\r\n \"+-");
        if ((decimal_is_digit(*at) || strcspn(at, ",;\t") < strcspn(at, "\r\n")) &&
            strpbrk(at, "\r\n"))
            return capture_is_text(head, size);
    }
    return false;
}

const struct capture_format table_format = { "CSV", recognise, read_table };
