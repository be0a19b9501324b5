/*
 * The report as a page. Plots are SVG that stretches to its box, and hold only numbers; every word
 * is HTML beside them, and goes through page_add_text().
 */
#include <string.h>

#include "pdu/report/page.h"
#include "pdu/report/table.h"
#include "pdu/report/trouble_html.h"
#include "pdu/report/troubles.h"
#include "signals-lib/measurements/spectrum.h"

enum { PLOT_HEIGHT = 100, PAIRS_PLOTTED = 4 };

static void begin_plot(struct buffer *out, int width, const char *what)
{
    buffer_printf(out,
                  "<svg viewBox='0 0 %d %d' preserveAspectRatio=none role=img aria-label='%s'>",
                  width, PLOT_HEIGHT, what);
}

/* The values at the bottom and the top of a plot. */
struct scale {
    double low, high;
};

static double height_of(struct scale scale, double value)
{
    return PLOT_HEIGHT *
           (scale.high > scale.low ? (scale.high - value) / (scale.high - scale.low) : 1);
}

static struct scale scale_of_means(const struct spread *slots)
{
    struct scale scale = { 0 };

    for (size_t i = 0, seen = 0; i < REPORT_SLOTS; i++) {
        if (slots[i].weight > 0) {
            scale.low = seen++ ? MIN(scale.low, spread_mean(&slots[i])) : spread_mean(&slots[i]);
            scale.high = seen > 1 ? MAX(scale.high, spread_mean(&slots[i])) : scale.low;
        }
    }
    return scale;
}

/* The means, with a break wherever nothing was measured. */
static void add_line(struct buffer *out, const struct spread *slots, struct scale scale,
                     const char *colour)
{
    buffer_printf(out, "<path class='line %s' d='", colour);
    for (size_t i = 0; i < REPORT_SLOTS; i++) {
        if (slots[i].weight == 0)
            continue;

        double y = height_of(scale, spread_mean(&slots[i]));

        if (i == 0 || slots[i - 1].weight == 0)
            buffer_printf(out, "M%zu %.1f", i, y);
        buffer_printf(out, "L%zu.5 %.1f", i, y);
        if (i + 1 == REPORT_SLOTS || slots[i + 1].weight == 0)
            buffer_add_text(out, "h.5");
    }
    buffer_add_text(out, "'/>");
}

/* A hatched line along the top, over the intervals with any unknown time. */
static void add_unknown(struct buffer *out, const bool *unknown)
{
    buffer_add_text(out, "<path class=unknown d='");
    for (size_t i = 0; i < REPORT_SLOTS; i++)
        if (unknown[i] && (i == 0 || !unknown[i - 1]))
            buffer_printf(out, "M%zu 0h1", i);
        else if (unknown[i])
            buffer_add_text(out, "h1");
    buffer_add_text(out, "'><title>unknown (x or z)</title></path>");
}

/* The means, in a band from the least to the most. `unknown` may be NULL. */
static void add_course(struct buffer *out, const struct spread *slots, const bool *unknown,
                       struct scale scale, const char *colour)
{
    begin_plot(out, REPORT_SLOTS, "minimum, mean and maximum against time");
    buffer_printf(out, "<path class='band %s' d='", colour);
    for (size_t i = 0; i < REPORT_SLOTS; i++)
        if (slots[i].max > slots[i].min)
            buffer_printf(out, "M%zu %.1fh1V%.1fh-1z", i, height_of(scale, slots[i].max),
                          height_of(scale, slots[i].min));
    buffer_add_text(out, "'/>");
    add_line(out, slots, scale, colour);
    if (unknown)
        add_unknown(out, unknown);
    buffer_add_text(out, "</svg>");
}

static void add_axis(struct buffer *out, struct label left, struct label middle, struct label right)
{
    buffer_add_text(out, "<div class=axis>");
    page_add_element(out, "span", "", left.text);
    page_add_element(out, "span", "", middle.text);
    page_add_element(out, "span", "", right.text);
    buffer_add_text(out, "</div>");
}

static void add_time_axis(struct buffer *out, const struct contents *contents)
{
    add_axis(out, report_moment(contents, contents->first),
             report_moment(contents, contents->first + (contents->last - contents->first) / 2),
             report_moment(contents, contents->last));
}

/* For a signal with one interval, whose line would pass for a steady signal's. */
static void add_bar(struct buffer *out, double duty)
{
    begin_plot(out, 100, "the mean duty");
    buffer_printf(out, "<path class='bars whole' d='M0 30h%.2fv40H0z'/></svg>", 100 * duty);
}

/* A light load would be a flat line on a scale up to 100%. */
static double top_of(double most)
{
    return most > 0 && most < 0.25 ? most : 1;
}

static void add_strip(struct buffer *out, const struct report *report, size_t row)
{
    const struct series *series = row > 0 ? report->series.items[row - 1] : NULL;
    const bool *unknown = series && series->total.unknown > 0 ? series->unknown_slots : NULL;

    buffer_add_text(out, "<td class=strip>");
    if (!series)
        add_time_axis(out, report->contents);
    else if (series->intervals == 1 && !series->sensor)
        add_bar(out, series_duty(series));
    else if (series->by_rate)
        add_course(out, series->slots, unknown,
                   (struct scale){ MIN(series->rate.min, 0), MAX(series->rate.max, 0) }, "b");
    else
        add_course(out, series->slots, unknown, (struct scale){ 0, top_of(series->duty.max) }, "a");
    buffer_add_text(out, "</td>");
}

/* A cell has its heading with it, for a screen that is too narrow for the table. */
static void add_cell(struct buffer *out, const struct table *table, size_t row, size_t column)
{
    const char *tag = row > 0 ? "td" : "th";

    buffer_printf(out, "<%s class=%c", tag, table->alignment[column]);
    if (row > 0 && column > 0 && *table_cell(table, 0, column)) {
        buffer_add_text(out, " data-head='");
        page_add_text(out, table_cell(table, 0, column));
        buffer_add_text(out, "'");
    }
    buffer_add_text(out, ">");
    page_add_text(out, table_cell(table, row, column));
    buffer_printf(out, "</%s>", tag);
}

/* With `plotted`, each row has its signal's plot after the name. */
static void add_table(struct buffer *out, struct table *table, const struct report *plotted)
{
    buffer_add_text(out, "<div class=table><table><thead>");
    for (size_t row = 0; row <= table_rows(table); row++) {
        buffer_add_text(out, row == 1 ? "<tbody><tr>" : "<tr>");
        for (size_t column = 0; column < table_columns(table); column++) {
            add_cell(out, table, row, column);
            if (plotted && column == 0)
                add_strip(out, plotted, row);
        }
        buffer_add_text(out, "</tr>\n");
    }
    buffer_add_text(out, "</table></div>\n");
}

/* Nothing for a table without rows. It frees the table. */
static void add_section(struct buffer *out, struct table table, const char *explanation,
                        const struct report *plotted)
{
    if (table_rows(&table) > 0) {
        page_add_element(out, "h2", "", table.title);
        page_add_element(out, "p", "", explanation);
        add_table(out, &table, plotted);
    }
    words_free(&table.cells);
}

static void add_contents(struct buffer *out, struct table table)
{
    buffer_add_text(out, "<dl>");
    for (size_t row = 1; row <= table_rows(&table); row++) {
        buffer_add_text(out, "<div>");
        page_add_element(out, "dt", "", table_cell(&table, row, 0));
        page_add_element(out, "dd", "", table_cell(&table, row, 1));
        buffer_add_text(out, "</div>");
    }
    buffer_add_text(out, "</dl>\n");
    words_free(&table.cells);
}

static void add_range(struct buffer *out, const struct series *series, const char *colour)
{
    struct scale scale = scale_of_means(series->slots);
    struct label low = series_label(series, scale.low);
    struct label high = series_label(series, scale.high);

    page_add_element(out, "span", colour, label_printf("%s to %s", low.text, high.text).text);
}

static void add_pair(struct buffer *out, const struct report *report, const struct pair *pair)
{
    buffer_printf(out, "<figure><figcaption><small>r = %+.2f</small>", pair->correlation);
    page_add_element(out, "b", "a", pair->a->name);
    buffer_add_text(out, pair->correlation > 0 ? " with " : " against ");
    page_add_element(out, "b", "b", pair->b->name);
    buffer_add_text(out, "<div class=axis>");
    add_range(out, pair->a, "a");
    add_range(out, pair->b, "b");
    buffer_add_text(out, "</div></figcaption>");
    begin_plot(out, REPORT_SLOTS, "both signals against time");
    add_line(out, pair->a->slots, scale_of_means(pair->a->slots), "a");
    add_line(out, pair->b->slots, scale_of_means(pair->b->slots), "b");
    buffer_add_text(out, "</svg>");
    add_time_axis(out, report->contents);
    buffer_add_text(out, "</figure>\n");
}

static void add_pairs(struct buffer *out, const struct report *report)
{
    add_section(out, report_pairs_table(report),
                "Correlations, interval by interval. They show where to look for "
                "contention, but not which is the cause.",
                NULL);
    buffer_add_text(out, "<div class=cards>");
    for (size_t i = 0; i < MIN(report->pairs.count, PAIRS_PLOTTED); i++)
        add_pair(out, report, &report->pairs.items[i]);
    buffer_add_text(out, "</div>");
    page_add_element(out, "p", "", report_pairs_remark(report));
}

static void begin_figure(struct buffer *out, const char *name, struct label remark)
{
    buffer_add_text(out, "<figure><figcaption>");
    page_add_element(out, "small", "", remark.text);
    page_add_element(out, "b", "", name);
    buffer_add_text(out, "</figcaption>");
}

static struct label bin_edge(const struct timebase *base, const struct timing *timing, double bin)
{
    struct ratio start = timing->total.bin_start;
    struct ratio width = timing->total.bin;

    return spectrum_label(timing->plan, base,
                          quotient_to_double(start.num, start.den) +
                              bin * quotient_to_double(width.num, width.den),
                          4);
}

static void add_histogram(struct buffer *out, const struct timing *timing,
                          const struct timebase *base)
{
    const struct spectrum *total = &timing->total;
    struct scale scale = { 0 };
    double outside = quotient_to_double(total->under + total->over, total->count);

    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        scale.high = MAX(scale.high, (double)total->bins[i]);
    begin_figure(out, timing->name,
                 label_printf("%s beyond these bins", report_share(outside).text));
    begin_plot(out, SPECTRUM_BINS, "how often each duration was seen");
    buffer_add_text(out, "<path class='bars a' d='");
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        if (total->bins[i] > 0) /* a rare one must still show */
            buffer_printf(out, "M%zu.05 %.1fh.9V%dh-.9z", i,
                          MIN(height_of(scale, (double)total->bins[i]), PLOT_HEIGHT - 1),
                          PLOT_HEIGHT);
    buffer_add_text(out, "'/></svg>");
    add_axis(out, bin_edge(base, timing, 0), bin_edge(base, timing, SPECTRUM_BINS / 2.0),
             bin_edge(base, timing, SPECTRUM_BINS));
    buffer_add_text(out, "</figure>\n");
}

static void add_timing(struct buffer *out, const struct report *report, const struct timing *timing)
{
    const struct timebase *base = timing->base;
    double longest = timebase_length(base, timing->total.max);

    buffer_add_text(out, "<div class=cards>");
    add_histogram(out, timing, base);
    if (timing->intervals > 1) {
        begin_figure(
            out,
            spectrum_is_of_duties(timing->plan) ? "Least, mean and greatest"
                                                : "Shortest, mean and longest",
            label_printf("0 to %s",
                         spectrum_label(timing->plan, base, (double)timing->total.max, 3).text));
        add_course(out, timing->slots, NULL, (struct scale){ 0, longest }, "a");
        add_time_axis(out, report->contents);
        buffer_add_text(out, "</figure>");
    }
    buffer_add_text(out, "</div>\n");
}

/* An expectation that went untested is never passed over. */
static void add_gates(struct buffer *out, const struct report_run *run)
{
    size_t passed = 0;

    if (run->fault)
        page_add_element(out, "p", "bad", run->fault);
    for (size_t i = 0; i < run->gates->list.count; i++) {
        const struct gate *gate = run->gates->list.items[i];

        passed += gate->outcome == GATE_PASSED && !run->fault;
        for (size_t j = 0; gate->outcome == GATE_UNTESTED && j < gate->findings.count; j++)
            page_add_element(out, "p", "b", gate->findings.items[j]);
    }
    if (run->gates->list.count > 0)
        page_add_element(
            out, "p", "",
            label_printf("%zu of %zu expectations held.", passed, run->gates->list.count).text);
}

static void add_verdict(struct buffer *out, const struct report *report)
{
    struct buffer summary = { 0 };
    const struct report_run *run = report->run;
    bool whole =
        !report->damaged && (!run || (!run->fault && gates_outcome(run->gates) == GATE_PASSED));

    troubles_add_summary(report, &summary);
    if (summary.size > 0)
        page_add_element(out, "p", "verdict bad", buffer_text(&summary));
    else if (!whole)
        page_add_element(out, "p", "verdict b", "Not all could be measured");
    else if (report->timings.count + report->buses.count > 0)
        page_add_element(out, "p", "verdict good",
                         report->buses.count == 0     ? "No hang was found"
                         : report->timings.count == 0 ? "No bus error was found"
                                                      : "No hang or bus error was found");
    if (run)
        add_gates(out, run);
    buffer_free(&summary);
}

void report_add_html(const struct report *report, struct buffer *out)
{
    const struct contents *contents = report->contents;
    const char *name =
        report->run && strrchr(contents->source, '/') ? strrchr(contents->source, '/') + 1 : "";
    const char *title = contents->label && *contents->label ? contents->label
                        : *name                             ? name
                                                            : contents->source;

    page_begin(out, title);
    page_add_element(out, "p", "", "Probetop report");
    page_add_element(out, "h1", "", title);
    add_verdict(out, report);
    add_contents(out, report_contents_table(report));
    trouble_html_add(out, report);
    add_section(out, report_alerts_table(report), "", NULL);
    add_section(
        out, report_signals_table(report),
        "Duty against time: the mean, in a band from least to most. A plot goes up to 100%, or "
        "under 25%, "
        "to its max. Orange is a sensor or a rate of pulses; a grey bar is the duty of a signal "
        "with only one interval.",
        report);
    add_pairs(out, report);
    add_section(out, report_timings_table(report), "Over the whole run; percentiles within 1%.",
                NULL);
    add_section(out, report_listed_table(report), "", NULL);
    add_section(out, report_unfinished_table(report),
                "Of these, only max takes in what never ended.", NULL);
    for (size_t i = 0; i < report->timings.count; i++)
        if (report->timings.items[i]->total.count > 0)
            add_timing(out, report, report->timings.items[i]);
    add_section(out, report_words_table(report), "How often each value was seen.", NULL);
    add_section(out, report_buses_table(report), "What each decoded bus carried.", NULL);
    page_end(out);
}
