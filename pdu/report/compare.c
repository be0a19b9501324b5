#include "pdu/report/compare.h"

#include <math.h>
#include <string.h>

#include "frames/widgets/chart.h"
#include "pdu/output/messages.h"
#include "pdu/report/table.h"

/* So that rounding does not push a change of just the tolerance beyond it. */
#define ROUNDING 1e-12

enum quantity { DUTY, RATE, VALUE, MEAN, MEDIAN, P99, QUANTITIES };

static const char *const quantity_names[QUANTITIES] = { "duty", "pulses", "value",
                                                        "mean", "p50",    "p99" };

struct comparison {
    const struct report *a, *b;
    double tolerance;
    struct table table;
    size_t shared, beyond;
};

bool compare_parse_tolerance(const char *text, double *out, struct error *err)
{
    const char *rest = text;
    struct ratio percent;

    if (!units_scan_decimal(&rest, &percent) ||
        (strcmp(rest, "%") != 0 && (*rest || percent.num != 0)))
        return FAIL(err, "\"%.60s\" is not a percentage; write one such as 5%%", text);
    *out = ratio_scale(percent, 1, 100);
    return true;
}

/* NAN where the run does not have it. */
static double value_of(const struct report *report, const char *name, enum quantity quantity)
{
    const struct timebase *base = &report->contents->info.timebase;
    const struct series *series = quantity < MEAN ? report_find_series(report, name) : NULL;
    const struct timing *timing = quantity < MEAN ? NULL : report_find_timing(report, name);

    if (series && series->covered > 0 && series->sensor == (quantity == VALUE))
        return quantity == DUTY ? series_duty(series) : series_rate(series, base);
    if (!timing || timing->total.count == 0)
        return (double)NAN;
    if (quantity == MEAN)
        return timing_mean(timing, base);
    return timebase_length(base, spectrum_percentile(&timing->total, quantity == P99 ? 990 : 500));
}

static struct label value_label(const struct timebase *base, enum quantity quantity, double value)
{
    if (isnan(value))
        return label_printf("-");
    if (quantity == VALUE)
        return terminal_label(chart_real(value, 4));
    if (quantity == DUTY)
        return label_printf("%.4g%%", 100 * value);
    return quantity == RATE ? report_rate(base, value)
                            : terminal_label(timebase_label(base, value, 4));
}

static struct label change_label(double a, double b)
{
    if (isnan(a) || isnan(b))
        return label_printf("only in %s", isnan(a) ? "B" : "A");
    if (a == b || a == 0)
        return label_printf("%s", a == b ? "none" : "from 0");
    return label_printf("%+.2f%%", 100 * (b - a) / fabs(a));
}

static void add_row(struct comparison *comparison, const char *name, enum quantity quantity)
{
    const struct timebase *base = &comparison->a->contents->info.timebase;
    double a = value_of(comparison->a, name, quantity);
    double b = value_of(comparison->b, name, quantity);
    bool shared = !isnan(a) && !isnan(b);
    bool beyond = comparison->tolerance >= 0 &&
                  (!shared || fabs(b - a) > (comparison->tolerance + ROUNDING) * fabs(a));

    if (isnan(a) && isnan(b))
        return;
    comparison->shared += shared;
    comparison->beyond += beyond;
    table_add(&comparison->table, name);
    table_add(&comparison->table, quantity_names[quantity]);
    table_add(&comparison->table, value_label(base, quantity, a).text);
    table_add(&comparison->table, value_label(base, quantity, b).text);
    table_add(&comparison->table, change_label(a, b).text);
    table_add(&comparison->table, beyond ? "BEYOND" : "");
}

/* Adds what `report` has, but for what `done`, which may be NULL, has too. */
static void add_rows(struct comparison *comparison, const struct report *report,
                     const struct report *done)
{
    for (size_t i = 0; i < report->series.count; i++) {
        const char *name = report->series.items[i]->name;

        if (!done || !report_find_series(done, name))
            for (enum quantity quantity = DUTY; quantity < MEAN; quantity++)
                add_row(comparison, name, quantity);
    }
    for (size_t i = 0; i < report->timings.count; i++) {
        const char *name = report->timings.items[i]->name;

        if (!done || !report_find_timing(done, name))
            for (enum quantity quantity = MEAN; quantity < QUANTITIES; quantity++)
                add_row(comparison, name, quantity);
    }
}

static void add_run(struct table *table, const char *letter, const struct report *report)
{
    table_add(table, letter);
    table_add(table, report->contents->path);
    table_add(table, report->contents->source);
    table_add(table, report_length(&report->contents->info.timebase, report->covered).text);
}

bool compare_reports(const struct report *a, const struct report *b, double tolerance,
                     struct buffer *out, size_t *beyond, struct error *err)
{
    if (a->contents->info.timebase.cycles != b->contents->info.timebase.cycles)
        return FAIL(err,
                    "one of %s and %s counts in cycles, the other in seconds; record both alike",
                    a->contents->path, b->contents->path);

    struct table runs = table_new("Runs", "lllr", "|diskette|source|measured");
    struct comparison comparison = {
        .a = a,
        .b = b,
        .tolerance = tolerance,
        .table = table_new("From A to B", "llrrrl", "signal||A|B|change|"),
    };

    add_run(&runs, "A", a);
    add_run(&runs, "B", b);
    add_rows(&comparison, a, NULL);
    add_rows(&comparison, b, a);

    size_t count = table_rows(&comparison.table);

    table_print(runs, out);
    table_print(comparison.table, out);
    *beyond = comparison.beyond;
    if (tolerance >= 0)
        buffer_printf(out, "\nBeyond the tolerance of %g%%: %zu of %zu\n", 100 * tolerance, *beyond,
                      count);
    return comparison.shared > 0 ||
           FAIL(err, "%s and %s have no activity or spectrum in common; record the same signals",
                a->contents->path, b->contents->path);
}
