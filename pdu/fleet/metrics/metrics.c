#include "pdu/fleet/metrics/metrics.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/text.h"
#include "base/tree.h"
#include "pdu/fleet/address.h"
#include "pdu/fleet/http.h"
#include "pdu/fleet/timing.h"

enum { WORDS_MAX = 256 };

enum figure {
    COVERED,
    ACTIVE,
    PULSES,
    TRIGGERS,
    DUTY, /* from here on they are of the last interval */
    VALUE,
    LONGEST,
    P50,
    P99,
    P999,
    FIGURES
};

/* A name has the unit of time in place of its *. */
static const struct {
    const char *name, *help;
} families[FIGURES] = {
    [COVERED] = { "covered_*_total", "Time that has been measured, outside gaps." },
    [ACTIVE] = { "active_*_total", "Time for which the signal was high." },
    [PULSES] = { "pulses_total", "Rises of the signal." },
    [TRIGGERS] = { "triggers_total", "States that have been read." },
    [DUTY] = { "duty_ratio", "Share of the last interval for which the signal was high." },
    [VALUE] = { "sensor_value", "The sensor's value in the last interval." },
    [LONGEST] = { "duration_max_*", "Longest duration of the last interval." },
    [P50] = { "duration_p50_*", "Median duration of the last interval." },
    [P99] = { "duration_p99_*", "99th percentile of the durations of the last interval." },
    [P999] = { "duration_p999_*", "99.9th percentile of the durations of the last interval." },
};

/* One signal of one display. */
struct series {
    char *name;
    uint16_t unit;
    uint64_t reached, expires_ns;
    uint64_t departs; /* on a fleet, the tick at which it is dropped unless it has had more */
    double figures[FIGURES]; /* NAN where it has none */
    struct spectrum *spectrum;
    ARRAY(struct tally) words;
    uint64_t other_words;
};

struct metrics {
    struct http *http;
    pthread_mutex_t lock; /* over the rest */
    struct timebase base;
    bool of_nodes;
    struct tree tree;
    ARRAY(struct series *) series;
    double gaps;
    uint64_t swept; /* the tick at which departed nodes were last looked for */
};

static int compare_series(const void *first, const void *second)
{
    const struct series *a = first;
    const struct series *b = second;

    return a->unit != b->unit ? COMPARE(a->unit, b->unit) : strcmp(a->name, b->name);
}

static void free_series(void *item)
{
    struct series *series = item;

    free(series->words.items);
    free(series->spectrum);
    free(series->name);
    free(series);
}

static struct series *series_of(struct metrics *metrics, const struct plan *plan, size_t column)
{
    struct series key = { .name = plan->columns.items[column].name, .unit = plan->unit };
    struct series *known = tree_find(&metrics->tree, &key);

    if (known)
        return known;

    struct series *series = memory_copy(&key, sizeof key);

    series->name = memory_text(key.name);
    for (size_t i = 0; i < FIGURES; i++)
        series->figures[i] = NAN;
    tree_add(&metrics->tree, series);
    ARRAY_PUSH(metrics->series, series);
    return series;
}

static void add_to(struct series *series, enum figure figure, double amount)
{
    series->figures[figure] =
        amount + (isnan(series->figures[figure]) ? 0 : series->figures[figure]);
}

static void take_count(struct series *series, const struct timebase *base,
                       const struct count *count, uint64_t covered)
{
    if (count->sensor) {
        series->figures[VALUE] = count_value(count);
        return;
    }
    add_to(series, ACTIVE, timebase_length(base, count->active));
    add_to(series, PULSES, (double)count->pulses);
    series->figures[DUTY] = covered ? quotient_to_double(count->active, covered) : (double)NAN;
}

/* With other bins it starts again, which Prometheus takes as a reset. */
static void take_spectrum(struct series *series, const struct timebase *base, struct spectrum part)
{
    static const unsigned thousandths[] = { 1000, 500, 990, 999 };

    for (enum figure i = LONGEST; i <= P999; i++)
        series->figures[i] =
            part.count ? timebase_length(base, spectrum_percentile(&part, thousandths[i - LONGEST]))
                       : (double)NAN;
    if (part.bin.num == 0)
        return;
    if (!series->spectrum || ratio_compare(series->spectrum->bin, part.bin) != 0 ||
        ratio_compare(series->spectrum->bin_start, part.bin_start) != 0) {
        free(series->spectrum);
        series->spectrum = NEW(struct spectrum);
    }
    part.fine_count = 0;
    spectrum_merge(series->spectrum, &part);
    free(series->spectrum->fine);
    series->spectrum->fine = NULL;
}

static void take_word(struct series *series, struct tally tally)
{
    for (size_t i = 0; i < series->words.count; i++) {
        if (series->words.items[i].value == tally.value) {
            series->words.items[i].count += tally.count;
            return;
        }
    }
    if (series->words.count < WORDS_MAX)
        ARRAY_PUSH(series->words, tally);
    else
        series->other_words += tally.count;
}

static void take_column(struct metrics *metrics, const struct plan *plan,
                        const struct record *record, size_t column)
{
    struct series *series = series_of(metrics, plan, column);

    series->departs = add_saturating(add_saturating(record->end, FLEET_DEPARTED_NS),
                                     ratio_ceil(plan->interval, 1));
    if (record->type == RECORD_STATE) {
        add_to(series, TRIGGERS, 1);
        return;
    }
    if (record->start < series->reached && record->end >= series->reached) /* it is named twice */
        return;
    series->reached = record->end;
    series->expires_ns = metrics->of_nodes ? add_saturating(clock_now_ns() + FLEET_STALE_NS,
                                                            ratio_ceil(plan->interval, 1))
                                           : UINT64_MAX;
    add_to(series, COVERED, timebase_length(&metrics->base, record->covered));
    if (record->type == RECORD_COUNTS)
        take_count(series, &metrics->base, &record->counts.lines[column], record->covered);
    if (record->type == RECORD_SPECTRUM)
        take_spectrum(series, &metrics->base, record->spectrum);
    for (size_t i = 0; record->type == RECORD_WORDS && i < record->words.count; i++)
        take_word(series, record->words.values[i]);
}

static void free_departed(struct metrics *metrics, uint64_t tick)
{
    size_t kept = 0;

    for (size_t i = 0; i < metrics->series.count; i++) {
        struct series *series = metrics->series.items[i];

        if (tick < series->departs) {
            metrics->series.items[kept++] = series;
        } else {
            tree_remove(&metrics->tree, series);
            free_series(series);
        }
    }
    metrics->series.count = kept;
    metrics->swept = tick;
}

void metrics_take(struct metrics *metrics, const struct plan *plan, const struct record *record)
{
    size_t columns = !plan ? 0 : record->type == RECORD_COUNTS ? record->counts.count : 1;

    pthread_mutex_lock(&metrics->lock);
    if (!plan)
        metrics->gaps += timebase_length(&metrics->base, record->end - record->start);
    for (size_t i = 0; i < columns && i < plan->columns.count; i++)
        take_column(metrics, plan, record, i);
    if (metrics->of_nodes && record->end > add_saturating(metrics->swept, FLEET_STALE_NS))
        free_departed(metrics, record->end);
    pthread_mutex_unlock(&metrics->lock);
}

static struct label family_name(const struct metrics *metrics, const char *pattern)
{
    const char *star = strchrnul(pattern, '*');

    return label_printf("probetop_%.*s%s%s", (int)(star - pattern), pattern,
                        !*star                 ? ""
                        : metrics->base.cycles ? "cycles"
                                               : "seconds",
                        star + (*star != '\0'));
}

static void add_heading(struct buffer *out, const char *name, const char *type, const char *help)
{
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void add_label_text(struct buffer *out, const char *text)
{
    while (*text) {
        uint32_t character = text_next(&text);

        if (character == '"' || character == '\\' || character == '\n')
            text_add(out, '\\');
        text_add(out, character == '\n' ? 'n' : character);
    }
}

/* `more` is any further labels, each after a comma. */
static void add_sample(const struct metrics *metrics, struct buffer *out, const char *name,
                       const struct series *series, const char *more, double value)
{
    const char *slash = metrics->of_nodes ? strchr(series->name, '/') : NULL;

    buffer_printf(out, "%s{", name);
    if (slash)
        buffer_printf(out, "node=\"%.*s\",", (int)(slash - series->name), series->name);
    buffer_printf(out, "display=\"%u\",signal=\"", series->unit + 1U);
    add_label_text(out, slash ? slash + 1 : series->name);
    buffer_printf(out, "\"%s} %s\n", more, units_exact(value).text);
}

static void add_family(const struct metrics *metrics, enum figure figure, struct buffer *out)
{
    struct label name = family_name(metrics, families[figure].name);
    uint64_t now_ns = clock_now_ns();
    size_t start = out->size;

    for (size_t i = 0; i < metrics->series.count; i++) {
        const struct series *series = metrics->series.items[i];

        if (isnan(series->figures[figure]) || (figure >= DUTY && now_ns > series->expires_ns))
            continue;
        if (out->size == start)
            add_heading(out, name.text, figure < DUTY ? "counter" : "gauge", families[figure].help);
        add_sample(metrics, out, name.text, series, "", series->figures[figure]);
    }
}

/*
 * A duration that is exactly on an edge is in the bin above it, but a bucket includes its bound. So
 * the bound is the last number before the edge, which is the same whatever the source's tick.
 */
static bool find_bound(const struct timebase *base, const struct spectrum *spectrum, size_t edge,
                       double *out)
{
    struct ratio start = spectrum->bin_start;
    struct ratio ticks;

    if (!ratio_multiply(spectrum->bin, RATIO(edge, 1), &ticks) ||
        !ratio_make((u128)start.num * ticks.den + (u128)ticks.num * start.den,
                    (u128)start.den * ticks.den, &ticks))
        return false;
    *out = nextafter(timebase_fraction(base, ticks), 0);
    return ticks.num > 0;
}

static void add_histogram(const struct metrics *metrics, const struct series *series,
                          const char *name, struct buffer *out)
{
    const struct spectrum *spectrum = series->spectrum;
    struct label bucket = label_printf("%s_bucket", name);
    uint64_t below = spectrum->under;
    double bound = 0;

    for (size_t i = 0; i <= SPECTRUM_BINS; i++) {
        if (find_bound(&metrics->base, spectrum, i, &bound))
            add_sample(metrics, out, bucket.text, series,
                       label_printf(",le=\"%s\"", units_exact(bound).text).text, (double)below);
        below += i < SPECTRUM_BINS ? spectrum->bins[i] : 0;
    }
    add_sample(metrics, out, bucket.text, series, ",le=\"+Inf\"", (double)spectrum->count);
    add_sample(metrics, out, label_printf("%s_sum", name).text, series, "",
               ratio_scale(metrics->base.tick, spectrum->sum, 1));
    add_sample(metrics, out, label_printf("%s_count", name).text, series, "",
               (double)spectrum->count);
}

static void add_words(const struct metrics *metrics, const struct series *series, const char *name,
                      struct buffer *out)
{
    for (size_t i = 0; i < series->words.count; i++)
        add_sample(metrics, out, name, series,
                   label_printf(",value=\"0x%" PRIx64 "\"", series->words.items[i].value).text,
                   (double)series->words.items[i].count);
    if (series->other_words > 0)
        add_sample(metrics, out, name, series, ",value=\"other\"", (double)series->other_words);
}

static void write_page(void *context, struct buffer *out)
{
    struct metrics *metrics = context;

    pthread_mutex_lock(&metrics->lock);

    struct label gaps = family_name(metrics, "gap_*_total");
    struct label durations = family_name(metrics, "duration_*");

    add_heading(out, gaps.text, "counter", "Time for which there is no data.");
    buffer_printf(out, "%s %s\n", gaps.text, units_exact(metrics->gaps).text);
    for (enum figure figure = 0; figure < FIGURES; figure++)
        add_family(metrics, figure, out);
    add_heading(out, durations.text, "histogram", "Durations, in the spectrum's bins.");
    for (size_t i = 0; i < metrics->series.count; i++)
        if (metrics->series.items[i]->spectrum)
            add_histogram(metrics, metrics->series.items[i], durations.text, out);
    add_heading(out, "probetop_words_total", "counter", "How often the word has had the value.");
    for (size_t i = 0; i < metrics->series.count; i++)
        add_words(metrics, metrics->series.items[i], "probetop_words_total", out);
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_begin(struct metrics *metrics, const char *source, const struct timebase *base)
{
    pthread_mutex_lock(&metrics->lock);
    tree_free(&metrics->tree, free_series);
    metrics->series.count = 0;
    metrics->gaps = 0;
    metrics->swept = 0;
    metrics->base = *base;
    metrics->of_nodes = address_is_fleet(source);
    pthread_mutex_unlock(&metrics->lock);
}

struct metrics *metrics_new(const char *address, const struct notes *notes, struct error *err)
{
    struct metrics *metrics = NEW(struct metrics);

    metrics->tree.compare = compare_series;
    pthread_mutex_init(&metrics->lock, NULL);
    metrics->http = http_serve(address, write_page, metrics, notes, err);
    if (metrics->http)
        return metrics;
    error_prefix(err, "--metrics");
    metrics_free(metrics);
    return NULL;
}

void metrics_free(struct metrics *metrics)
{
    if (!metrics)
        return;
    http_stop(metrics->http);
    tree_free(&metrics->tree, free_series);
    pthread_mutex_destroy(&metrics->lock);
    free(metrics->series.items);
    free(metrics);
}
