#include "pdu/report/table.h"

#include <math.h>
#include <string.h>

#include "base/date.h"
#include "base/text.h"
#include "frames/widgets/chart.h"
#include "pdu/output/messages.h"
#include "pdu/output/output.h"
#include "pdu/report/troubles.h"
#include "signals-lib/measurements/spectrum.h"

enum { WORDS_SHOWN = 4, MINUTE = 60 };

size_t table_columns(const struct table *table)
{
    return strlen(table->alignment);
}

size_t table_rows(const struct table *table)
{
    return table->cells.count / table_columns(table) - 1;
}

const char *table_cell(const struct table *table, size_t row, size_t column)
{
    return table->cells.items[row * table_columns(table) + column];
}

struct table table_new(const char *title, const char *alignment, const char *headings)
{
    struct table table = { .title = title, .alignment = alignment };
    char *copy = memory_text(headings);
    char *rest = copy;

    do
        table_add(&table, strsep(&rest, "|"));
    while (rest);
    free(copy);
    return table;
}

void table_add(struct table *table, const char *cell)
{
    struct buffer safe = { 0 };

    text_add_safe(&safe, cell, false);
    ARRAY_PUSH(table->cells, buffer_text(&safe));
}

static void print_row(const struct table *table, size_t row, const int *widths, struct buffer *out)
{
    size_t had = out->size;

    for (size_t column = 0; column < table_columns(table); column++) {
        const char *cell = table_cell(table, row, column);
        int spare = widths[column] - text_width(cell);
        int before = table->alignment[column] == 'r' ? spare : 0;

        buffer_printf(out, "  %*s%s%*s", before, "", cell, spare - before, "");
    }
    while (out->size > had && out->bytes[out->size - 1] == ' ')
        out->size--;
    buffer_add_text(out, out->size > had ? "\n" : "");
}

void table_print(struct table table, struct buffer *out)
{
    size_t columns = table_columns(&table);
    int *widths = memory_new(columns, sizeof *widths);

    for (size_t i = 0; i < table.cells.count; i++)
        widths[i % columns] = MAX(widths[i % columns], text_width(table.cells.items[i]));
    if (table_rows(&table) > 0) {
        buffer_printf(out, "%s%s\n", out->size ? "\n" : "", table.title);
        for (size_t row = 0; row <= table_rows(&table); row++)
            print_row(&table, row, widths, out);
    }
    free(widths);
    words_free(&table.cells);
}

/* Only exactly none and exactly all read as 0% and 100%. */
struct label report_share(double share)
{
    if (share == 0 || share == 1)
        return label_printf("%.0f%%", 100 * share);
    if (share < 0.0005 || share >= 0.9995)
        return label_printf("%s", share < 0.5 ? "<0.1%" : ">99.9%");
    return label_printf("%.1f%%", 100 * share);
}

struct label report_rate(const struct timebase *base, double rate)
{
    struct label number = rate < 999.5 ? label_printf("%.3g", rate) : units_brief(rate);

    return label_printf("%s/%s", number.text, base->cycles ? "cycle" : "s");
}

struct label series_label(const struct series *series, double value)
{
    if (series->sensor)
        return terminal_label(chart_sensor(value, &series->total, 4));
    return series->by_rate ? report_rate(series->base, value) : report_share(value);
}

static bool suits_clock(const struct timebase *base, double time)
{
    return !base->cycles && time >= MINUTE && time < 1e15;
}

static struct label clock_label(double time)
{
    uint64_t ms = (uint64_t)(time * 1000 + 0.5);
    struct label clock = chart_clock(ms / 1000);

    return ms % 1000 ? label_printf("%s.%03d", clock.text, (int)(ms % 1000)) : clock;
}

struct label report_length(const struct timebase *base, uint64_t ticks)
{
    double length = timebase_length(base, ticks);

    return suits_clock(base, length) ? clock_label(length)
                                     : terminal_label(timebase_label(base, length, 4));
}

struct label report_moment(const struct contents *contents, uint64_t tick)
{
    const struct timebase *base = &contents->info.timebase;
    double time = timebase_time(base, tick);

    if (time >= 0 && suits_clock(base, timebase_time(base, contents->last)))
        return clock_label(time);
    return terminal_label(timebase_label(base, time, 6));
}

static void add_fact(struct table *table, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    table_add(table, name);
    table_add(table, value);
}

struct table report_contents_table(const struct report *report)
{
    const struct contents *contents = report->contents;
    const struct timebase *base = &contents->info.timebase;
    struct table table = table_new("Recording", "ll", "|");
    uint64_t length = contents->last - contents->first;

    add_fact(&table, "Diskette", report->run ? NULL : contents->path);
    add_fact(&table, "Label", contents->label);
    add_fact(&table, "Source", contents->source);
    if (contents->created_ns && !report->run)
        add_fact(&table, "Recorded", date_utc(contents->created_ns, 0).text);
    add_fact(&table, "From",
             contents->first ? report_moment(contents, contents->first).text : NULL);
    add_fact(&table, "Length", report_length(base, length).text);
    if (length > 0)
        add_fact(&table, "Coverage",
                 report_share(quotient_to_double(report->covered, length)).text);
    add_fact(&table, "Gaps", units_grouped(report->gap_count).text);
    add_fact(&table, "Alerts", report->run ? NULL : units_grouped(report->alert_count).text);
    add_fact(&table, "Damage", report->damaged ? "unreadable parts are left out" : NULL);
    return table;
}

static void add_blanks(struct table *table)
{
    while (table->cells.count % table_columns(table) != 0)
        table_add(table, "-");
}

/* A single interval tells nothing of the extremes. */
static void add_series(struct table *table, const struct series *series,
                       const struct contents *contents)
{
    const struct spread *spread = series->by_rate ? &series->rate : &series->duty;
    double mean = series->by_rate ? series_rate(series) : series_duty(series);
    bool varies = series->intervals > 1;
    bool ranges = varies || count_has_ranged(&series->total);
    struct label total = series->total.statistic == STATISTIC_SUM
                             ? series_label(series, series->total.value)
                             : label_printf("-");

    table_add(table, ranges ? series_label(series, spread->min).text : "-");
    table_add(table, series_label(series, mean).text);
    table_add(table,
              varies && !series->by_rate ? report_share(series_percentile(series, 950)).text : "-");
    table_add(table, ranges ? series_label(series, spread->max).text : "-");
    table_add(table, varies ? report_moment(contents, series->peak_at).text : "-");
    table_add(table, series->sensor ? total.text : units_grouped(series->total.pulses).text);
}

struct table report_signals_table(const struct report *report)
{
    bool unknowns = false;
    bool sums = false;

    for (size_t i = 0; i < report->series.count; i++) {
        unknowns |= report->series.items[i]->total.unknown > 0;
        sums |= report->series.items[i]->total.statistic == STATISTIC_SUM;
    }

    struct table table = unknowns
                             ? table_new("Activity", "lrrrrrrr",
                                         sums ? "signal|unknown|min|mean|p95|max|peak at|total"
                                              : "signal|unknown|min|mean|p95|max|peak at|pulses")
                             : table_new("Activity", "lrrrrrr",
                                         sums ? "signal|min|mean|p95|max|peak at|total"
                                              : "signal|min|mean|p95|max|peak at|pulses");

    for (size_t i = 0; i < report->series.count; i++) {
        const struct series *series = report->series.items[i];

        table_add(&table, series->name);
        if (unknowns && series->total.unknown_unrecorded)
            table_add(&table,
                      label_printf(">=%s", report_share(series_unknown_share(series)).text).text);
        else if (unknowns)
            table_add(&table, series->total.unknown
                                  ? report_share(series_unknown_share(series)).text
                                  : "-");
        if (series->covered > 0)
            add_series(&table, series, report->contents);
        add_blanks(&table);
    }
    return table;
}

struct table report_pairs_table(const struct report *report)
{
    struct table table =
        table_new("Signals that move together", "lllrr", "signal||other|correlation|intervals");

    for (size_t i = 0; i < report->pairs.count; i++) {
        const struct pair *pair = &report->pairs.items[i];

        table_add(&table, pair->a->name);
        table_add(&table, pair->correlation > 0 ? "rises and falls with" : "moves against");
        table_add(&table, pair->b->name);
        table_add(&table, label_printf("%+.2f", pair->correlation).text);
        table_add(&table, units_grouped(pair->intervals).text);
    }
    return table;
}

const char *report_pairs_remark(const struct report *report)
{
    _Static_assert(REPORT_CORRELATED == 128, "the remark names the limit");
    if (report->series.count > REPORT_CORRELATED)
        return "Only the first 128 signals were compared with each other.";
    if (report->series.count > 1 && report->pairs.count == 0)
        return "No two signals clearly move together; that shows only over many intervals.";
    return "";
}

/* Three, and one more for each tenfold by which most durations are longer than their spread. */
static int telling_digits(const struct spectrum *total)
{
    uint64_t high = spectrum_percentile(total, 900);
    uint64_t spread = high - spectrum_percentile(total, 100);

    spread = spread ? spread : total->max - total->min;
    return spread && high > spread ? MIN(3 + (int)log10((double)high / (double)spread), 15) : 3;
}

static struct label duration_label(const struct timebase *base, const struct spectrum *total,
                                   uint64_t ticks)
{
    return terminal_label(
        timebase_label(base, timebase_length(base, ticks), telling_digits(total)));
}

static struct label moment_in(const struct contents *contents, const struct plan *plan,
                              uint64_t tick)
{
    return plan_is_clocked(plan) ? timebase_moment(&timebase_cycles, tick)
                                 : report_moment(contents, tick);
}

static void add_timing(struct table *table, const struct plan *plan, const struct spectrum *total,
                       const struct contents *contents)
{
    const struct timebase *base = plan_base(plan, &contents->info.timebase);
    struct elapsed worst;

    if (!spectrum_worst(total, &worst))
        return;

    const double durations[] = {
        (double)total->min,
        total->count > 0 ? quotient_to_double(total->sum, total->count) : 0,
        (double)spectrum_percentile(total, 500),
        (double)spectrum_percentile(total, 990),
        (double)spectrum_percentile(total, 999),
    };

    int digits = telling_digits(total);
    int known = MIN(digits, spectrum_percentile_digits(total));

    for (size_t i = 0; i < COUNT_OF(durations); i++)
        table_add(table, total->count > 0 ? terminal_label(spectrum_label(plan, base, durations[i],
                                                                          i < 2 ? digits : known))
                                                .text
                                          : "");
    table_add(
        table,
        label_printf("%s%s", spectrum_is_unfinished(total) ? "at least " : "",
                     terminal_label(spectrum_label(plan, base, (double)worst.length, digits)).text)
            .text);
    table_add(table, moment_in(contents, plan, worst.began).text);
}

struct table report_unfinished_table(const struct report *report)
{
    struct table table = table_new("Unfinished", "ll", "signal|remark");

    for (size_t i = 0; i < report->timings.count; i++) {
        const struct timing *timing = report->timings.items[i];
        const struct spectrum *total = &timing->total;
        const struct timebase *base = timing->base;

        if (spectrum_is_unfinished(total))
            add_fact(&table, timing->name,
                     terminal_label(spectrum_unfinished_label(total, base)).text);
        if (spectrum_is_unfinished(total) && total->count > 0)
            add_fact(
                &table, timing->name,
                label_printf("longest finished: %s", duration_label(base, total, total->max).text)
                    .text);
        if (spectrum_has_older_open(total))
            add_fact(&table, timing->name,
                     label_printf("from before the start, running for %s",
                                  duration_label(base, total, total->open.age).text)
                         .text);
        if (timing->paired && total->open.count > 0 && total->open.count != SPECTRUM_UNRECORDED)
            add_fact(&table, timing->name,
                     label_printf("%s unanswered at the end", units_grouped(total->open.count).text)
                         .text);
        if (total->overlap_at > 0)
            add_fact(&table, timing->name, "requests overlap, so only some were timed");
    }
    return table;
}

struct table report_timings_table(const struct report *report)
{
    struct table table =
        table_new("Durations", "lrrrrrrrr", "signal|count|min|mean|p50|p99|p99.9|max|max at");

    for (size_t i = 0; i < report->timings.count; i++) {
        const struct timing *timing = report->timings.items[i];
        const struct spectrum_details *details = &timing->details.record.details;

        table_add(&table, timing->name);
        table_add(&table, units_grouped(timing->total.count).text);
        add_timing(&table, timing->plan, &timing->total, report->contents);
        add_blanks(&table);
        for (size_t j = 0; j < details->keys.count; j++) {
            const struct keyed_spectrum *key = spectrum_key_at(timing->plan, details, j);

            table_add(
                &table,
                label_printf(
                    "= %s", spectrum_value_label(spectrum_columns(timing->plan).key, key->key).text)
                    .text);
            table_add(&table, units_grouped(key->spectrum.count).text);
            add_timing(&table, timing->plan, &key->spectrum, report->contents);
            add_blanks(&table);
        }
    }
    return table;
}

static void add_word(struct buffer *text, const struct column *column, struct word_value value)
{
    if (column)
        buffer_printf(text, "%s%s %s", text->size ? ", " : "", column->name,
                      spectrum_value_label(column, value).text);
}

static void add_listed(struct table *table, const struct timing *timing, enum display_option option,
                       const struct contents *contents)
{
    struct spectrum_columns columns = spectrum_columns(timing->plan);
    duration_list list = spectrum_list(timing->plan, &timing->details.record.details, option);
    struct buffer words = { 0 };

    for (size_t i = 0; i < list.count; i++) {
        const struct listed_duration *listed = &list.items[i];

        words.size = 0;
        add_word(&words, columns.key, listed->key);
        add_word(&words, columns.id, listed->id);
        for (size_t j = 0; j < columns.shown_count; j++)
            add_word(&words, &columns.shown[j], listed->values[j]);
        table_add(table, i == 0 ? timing->name : "");
        table_add(
            table,
            label_printf("%s %zu", option == DISPLAY_WORST ? "longest" : "shortest", i + 1).text);
        table_add(table, label_printf(
                             "%s%s", listed->open ? "at least " : "",
                             duration_label(timing->base, &timing->total, listed->time.length).text)
                             .text);
        table_add(table, moment_in(contents, timing->plan, listed->time.began).text);
        table_add(table, buffer_text(&words));
    }
    buffer_free(&words);
    free(list.items);
}

struct table report_listed_table(const struct report *report)
{
    struct table table = table_new("Single durations", "llrrl", "signal|rank|length|from|with");

    for (size_t i = 0; i < report->timings.count; i++) {
        add_listed(&table, report->timings.items[i], DISPLAY_WORST, report->contents);
        add_listed(&table, report->timings.items[i], DISPLAY_SHORTEST, report->contents);
    }
    return table;
}

static struct label value_label(const struct column *word, uint64_t value)
{
    return word->is_signed || column_value_name(word, value) ? column_label(word, value)
                                                             : label_printf("0x%" PRIx64, value);
}

static void add_words(struct table *table, const struct word_total *total)
{
    const struct word_counts *words = &total->words;
    bool by_time = display_goes_by_time(&total->plan->display) && !words->untimed;
    bool too_many = words->partial || words->count > WORD_COUNTS_MAX;
    struct word_ranking ranking =
        word_tallies_rank(words->values, words->count, &words->unknown, by_time);
    struct buffer top = { 0 };

    for (size_t i = 0; !too_many && i < MIN(ranking.count, WORDS_SHOWN); i++) {
        const struct word_tally *tally = &ranking.tallies[i];

        buffer_add_text(&top, i ? ", " : "");
        if (total->plan->display.options[DISPLAY_TRANSITIONS])
            buffer_printf(&top, "%s to ",
                          value_label(total->plan->columns.items, tally->from).text);
        buffer_printf(
            &top, "%s %s",
            i == ranking.unknown ? "x" : value_label(total->plan->columns.items, tally->value).text,
            report_share(word_share(tally, &words->total, by_time)).text);
    }
    table_add(table, total->name);
    table_add(table, units_grouped(words->total.count).text);
    table_add(table, too_many ? "too many" : units_grouped(ranking.count).text);
    table_add(table, by_time ? "time" : "count");
    table_add(table, buffer_text(&top));
    buffer_free(&top);
    free(ranking.tallies);
}

struct table report_words_table(const struct report *report)
{
    struct table table = table_new("Words", "lrrll", "word|count|values|by|greatest");

    for (size_t i = 0; i < report->word_totals.count; i++)
        add_words(&table, report->word_totals.items[i]);
    return table;
}

struct table report_alerts_table(const struct report *report)
{
    bool all = report->alert_count == report->alerts.count;
    struct table table = table_new(all ? "Alerts" : "The first alerts", "rl", "time|alert");

    for (size_t i = 0; i < report->alerts.count; i++) {
        table_add(&table, report_moment(report->contents, report->alerts.items[i].tick).text);
        table_add(&table, report->alerts.items[i].text);
    }
    return table;
}

static void add_for_terminal(struct table *table, const char *text)
{
    struct buffer safe = { 0 };

    while (*text) {
        uint32_t character = text_next(&text);

        text_add(&safe, character == U'µ' && terminal_is_ascii() ? 'u' : character);
    }
    table_add(table, buffer_text(&safe));
    buffer_free(&safe);
}

/* The alerts and the worst cases have tables of their own. */
static struct table troubles_table(const struct report *report)
{
    struct table table = table_new("What went wrong", "llrl", "what|of|at|");

    for (size_t i = 0; i < report->troubles.count; i++) {
        const struct trouble *trouble = &report->troubles.items[i];

        if (trouble->kind == TROUBLE_ALERT || trouble->kind == TROUBLE_WORST)
            continue;
        table_add(&table, trouble_kind_name(trouble->kind));
        table_add(&table, trouble->subject);
        table_add(&table, trouble->at == TICK_NEVER
                              ? "-"
                              : report_moment(report->contents, trouble->at).text);
        add_for_terminal(&table, trouble->text);
    }
    return table;
}

void report_add_text(const struct report *report, struct buffer *out)
{
    table_print(report_contents_table(report), out);
    table_print(troubles_table(report), out);
    table_print(report_signals_table(report), out);
    table_print(report_pairs_table(report), out);
    if (*report_pairs_remark(report))
        buffer_printf(out, "\n%s\n", report_pairs_remark(report));
    table_print(report_timings_table(report), out);
    table_print(report_listed_table(report), out);
    table_print(report_unfinished_table(report), out);
    table_print(report_words_table(report), out);
    table_print(report_buses_table(report), out);
    table_print(report_alerts_table(report), out);
}
