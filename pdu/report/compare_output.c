/* A comparison as tables for people, or as records. */
#include <math.h>

#include "frames/widgets/chart.h"
#include "pdu/output/messages.h"
#include "pdu/report/compare.h"
#include "pdu/report/table.h"

/* A time that grows with the run is, as a rate, a share of it. */
static bool is_share(const struct field *field)
{
    return field->type == FIELD_SHARE || (field->type == FIELD_LENGTH && field->grows);
}

static bool is_time(const struct field *field)
{
    return !field->grows && (field->type == FIELD_LENGTH || field->type == FIELD_SPREAD);
}

struct label change_value_label(const struct change *change, const struct timebase *base,
                                double value)
{
    const struct field *field = change->field;

    if (isnan(value))
        return label_printf("-");
    if (is_share(field))
        return label_printf("%.4g%%", 100 * value);
    if (change->grows)
        return report_rate(base, value);
    if (field->type == FIELD_COUNT)
        return units_grouped((uint64_t)value);
    return terminal_label(is_time(field) ? timebase_label(base, value, 4) : chart_real(value, 4));
}

/* As a share of the first value; NAN where there is no such share. */
static double change_share(const struct change *change)
{
    if (change->unlike)
        return (double)NAN;
    if (change->from == change->to)
        return 0;
    return change->from == 0 ? (double)NAN : (change->to - change->from) / fabs(change->from);
}

struct label change_label(const struct change *change)
{
    if (change->unlike)
        return label_printf("counted otherwise");
    if (change->unrecorded)
        return label_printf("not recorded");
    if (isnan(change->from) || isnan(change->to))
        return label_printf("only in %s", isnan(change->from) ? "B" : "A");
    if (change->from == change->to || change->from == 0)
        return label_printf("%s", change->from == change->to ? "none" : "from 0");
    return label_printf("%+.2f%%", 100 * change_share(change));
}

static bool is_empty(const struct change *change)
{
    return isnan(change->from) && isnan(change->to);
}

static void add_value(struct table *table, const struct change *change, const struct total *total,
                      const struct timebase *base, double value)
{
    bool running = total_quantity(total, change->field)->high.unfinished;

    table_add(table, label_printf("%s%s", running ? "at least " : "",
                                  change_value_label(change, base, value).text)
                         .text);
}

static void add_run(struct table *table, const char *letter, const struct compared_run *run)
{
    table_add(table, letter);
    table_add(table, run->path);
    table_add(table, run->recorded ? run->totals.source : "");
    table_add(table, report_length(&run->totals.info.timebase, run->totals.covered).text);
}

static void print_tables(const struct comparison *comparison, struct buffer *out)
{
    bool recorded = comparison->a.recorded || comparison->b.recorded;
    struct table runs =
        table_new("Runs", "lllr", recorded ? "|file|recorded from|measured" : "|source||measured");
    struct table table = table_new("From A to B", "llrrrl", "signal||A|B|change|");
    size_t beyond = 0;

    add_run(&runs, "A", &comparison->a);
    add_run(&runs, "B", &comparison->b);
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct change *change = &comparison->changes.items[i];
        const struct timebase *base = &change_total(change)->base;

        if (is_empty(change))
            continue;
        beyond += change->beyond;
        table_add(&table, change_total(change)->name);
        table_add(&table, change->field->name);
        add_value(&table, change, change->a, base, change->from);
        add_value(&table, change, change->b, base, change->to);
        table_add(&table, change_label(change).text);
        table_add(&table, change->beyond ? "BEYOND" : "");
    }

    size_t count = table_rows(&table);

    table_print(runs, out);
    table_print(table, out);
    if (comparison->judged)
        buffer_printf(out, "\nBeyond what is allowed: %zu of %zu\n", beyond, count);
}

static void write_change(struct row row, const struct change *change)
{
    const struct field *field = change->field;

    row_begin(&row, "comparison");
    row_text(&row, "signal", change_total(change)->name);
    row_text(&row, "of", change_total(change)->type->name);
    row_text(&row, "quantity", field->name);
    row_text(&row, "unit", timebase_unit(&change_total(change)->base));
    row_literal(&row, "rate", change->grows ? "true" : "false");
    row_number(&row, "a", change->from);
    row_number(&row, "b", change->to);
    row_number(&row, "change", change_share(change));
    row_literal(&row, "beyond", change->beyond ? "true" : "false");
    row_end(&row);
}

static void write_run(struct output *output, const char *letter, const struct compared_run *run)
{
    const struct timebase *base = &run->totals.info.timebase;
    struct row row = output_row(output);

    output_begin(output, run->path, &run->totals.info, NULL, 0);
    row_begin(&row, "run");
    row_text(&row, "run", letter);
    row_text(&row, "name", run->path);
    row_text(&row, "unit", timebase_unit(base));
    row_number(&row, "covered", timebase_length(base, run->totals.covered));
    row_end(&row);
}

void comparison_print(const struct comparison *comparison, struct output *output)
{
    const struct change *changes = comparison->changes.items;

    if (comparison->changes.count == 0)
        return;
    if (output->class == &text_output) {
        print_tables(comparison, &output->text);
        return;
    }
    if (output->class == &json_output) {
        write_run(output, "a", &comparison->a);
        write_run(output, "b", &comparison->b);
    } else {
        write_change(output_header(output), changes);
    }
    for (size_t i = 0; i < comparison->changes.count; i++)
        if (!is_empty(&changes[i]))
            write_change(output_row(output), &changes[i]);
}
