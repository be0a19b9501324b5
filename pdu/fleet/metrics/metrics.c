#include "pdu/fleet/metrics/metrics.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/text.h"
#include "base/tree.h"
#include "pdu/fleet/address.h"
#include "pdu/fleet/http.h"
#include "pdu/fleet/timing.h"
#include "signals-lib/results/result.h"

enum { WORDS_MAX = 256 };

/* The metrics that are no field of a result. */
static const struct field covered = { .metric = "covered_*_total",
                                      .help = "Time that has been measured, outside gaps." };
static const struct field triggers = { .metric = "triggers_total",
                                       .help = "States that have been read." };

struct figure {
    const struct field *field;
    enum { OF_SIGNAL, OF_WORD, OF_UNKNOWN_WORD, OF_OTHER_WORDS } subject;
    char *labels; /* that tell of the word, each after a comma */
    double value; /* NAN where it has none */
};

/* One signal of one display. */
struct series {
    char *name;
    uint16_t unit;
    uint64_t reached, expires_ns;
    uint64_t departs; /* on a fleet, the tick at which it is dropped unless it has had more */
    ARRAY(struct figure) figures;
    struct spectrum *spectrum;
};

struct metrics {
    const struct notes *notes; /* until a display has been left out */
    struct http *http;
    pthread_mutex_t lock; /* over the rest */
    struct timebase base;
    bool of_nodes;
    struct tree tree;
    ARRAY(struct series *) series;
    double gaps;
    ARRAY(struct series *) takers; /* of the record in hand, by column; NULL for a repeated one */
    uint64_t swept;                /* the tick at which departed nodes were last looked for */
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

    for (size_t i = 0; i < series->figures.count; i++)
        free(series->figures.items[i].labels);
    free(series->figures.items);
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
    tree_add(&metrics->tree, series);
    ARRAY_PUSH(metrics->series, series);
    return series;
}

static bool is_counter(const struct field *field)
{
    return text_ends_with(field->metric, "_total");
}

/* Adds to a counter, or sets a gauge. `word` is the first of its labels, which are copied. */
static void take_labelled(struct series *series, struct figure new, const char *word)
{
    size_t words = 0;

    for (size_t i = 0; i < series->figures.count; i++) {
        struct figure *old = &series->figures.items[i];

        if (old->field != new.field || (old->subject == OF_SIGNAL) != (new.subject == OF_SIGNAL) ||
            (old->subject == OF_UNKNOWN_WORD) != (new.subject == OF_UNKNOWN_WORD))
            continue;
        if (old->subject == OF_WORD && strcmp(old->labels, new.labels) != 0) {
            words++;
            continue;
        }
        if (!is_counter(new.field) || isnan(old->value))
            old->value = new.value;
        else if (!isnan(new.value))
            old->value += new.value;
        return;
    }
    if (words == WORDS_MAX && !is_counter(new.field)) /* gauges do not add up */
        return;
    if (words == WORDS_MAX)
        new.subject = OF_OTHER_WORDS;
    new.labels =
        words == WORDS_MAX ? memory_format(",%s=\"other\"", word) : memory_text(new.labels);
    ARRAY_PUSH(series->figures, new);
}

static void take_figure(struct series *series, struct figure new)
{
    take_labelled(series, new, NULL);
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

/* A result's words and their names are the labels of its figures. False if a word is null. */
static bool find_labels(const struct result *result, struct figure *figure, const char **word,
                        struct buffer *out)
{
    for (const struct field *field = result->type->fields; field->name; field++) {
        if ((field->type != FIELD_WORD && !field->is_name) || !field_is_of(field, result->plan))
            continue;

        struct field_value value = field_get(field, result);

        if (value.den == 0 && field->is_name)
            continue;
        if (value.den == 0)
            return false;
        if (!*word) {
            *word = field->name;
            figure->subject = value.unknown ? OF_UNKNOWN_WORD : OF_WORD;
        }
        buffer_printf(out, ",%s=\"", field->name);
        add_label_text(out, field->is_name ? value.text : field_label(field, value, NULL).text);
        buffer_add_text(out, "\"");
    }
    figure->labels = buffer_text(out);
    return true;
}

static void take_result(void *context, const struct result *result)
{
    struct metrics *metrics = context;
    struct series *series = metrics->takers.items[result->column - result->plan->columns.items];
    struct figure figure = { .subject = OF_SIGNAL };
    struct buffer labels = { 0 };
    const struct field *field = result->type->fields;
    const char *word = NULL;

    while (field->name && !field->metric)
        field++;
    for (bool ok = series && field->name && find_labels(result, &figure, &word, &labels);
         ok && field->name; field++) {
        if (!field->metric || !field_is_of(field, result->plan))
            continue;
        figure.field = field;
        figure.value = field_number(field, field_get(field, result), &metrics->base);
        take_labelled(series, figure, word);
    }
    buffer_free(&labels);
}

/* With other bins it starts again, which Prometheus takes as a reset. */
static void take_spectrum(struct series *series, struct spectrum part)
{
    if (part.bin.num == 0)
        return;
    if (!series->spectrum || ratio_compare(series->spectrum->bin, part.bin) != 0 ||
        ratio_compare(series->spectrum->bin_start, part.bin_start) != 0) {
        free(series->spectrum);
        series->spectrum = NEW(struct spectrum);
    }
    part.fine_count = 0;
    spectrum_merge(series->spectrum, &part, true);
    free(series->spectrum->fine);
    series->spectrum->fine = NULL;
}

/* Gives the series that takes the column's results, or NULL. */
static struct series *take_column(struct metrics *metrics, const struct plan *plan,
                                  const struct record *record, size_t column)
{
    struct series *series = series_of(metrics, plan, column);

    series->departs = add_saturating(add_saturating(record->end, FLEET_DEPARTED_NS),
                                     ratio_ceil(plan->interval, 1));
    if (records_of(plan)->momentary) {
        take_figure(series, (struct figure){ &triggers, .value = 1 });
        return NULL;
    }
    if (record->start < series->reached && record->end >= series->reached) /* it is named twice */
        return NULL;
    series->reached = record->end;
    series->expires_ns = metrics->of_nodes ? add_saturating(clock_now_ns() + FLEET_STALE_NS,
                                                            ratio_ceil(plan->interval, 1))
                                           : UINT64_MAX;

    uint64_t ticks = plan_has_lines(plan) ? record_covered(record, column) : record->covered;

    take_figure(series,
                (struct figure){ &covered, .value = timebase_length(&metrics->base, ticks) });
    for (size_t i = 0; i < series->figures.count; i++) /* a key may be absent from this interval */
        if (series->figures.items[i].subject != OF_SIGNAL &&
            !is_counter(series->figures.items[i].field))
            series->figures.items[i].value = (double)NAN;
    if (record->type == RECORD_SPECTRUM && !record->details.of_duties)
        take_spectrum(series, record->spectrum);
    return series;
}

static void take_record(struct metrics *metrics, struct plan plan, const struct record *record)
{
    size_t columns = MIN(plan_has_lines(&plan) ? record->counts.count : 1, plan.columns.count);

    if (record->type == RECORD_TRANSFER)
        return;
    if (record->type == RECORD_TRAFFIC)
        columns = plan.columns.count;
    plan.display.options[DISPLAY_TOP] = NULL; /* a counter must not skip an interval */
    metrics->takers.count = 0;
    for (size_t i = 0; i < columns; i++)
        ARRAY_PUSH(metrics->takers, record->type != RECORD_TRAFFIC || record->traffic.place == i
                                        ? take_column(metrics, &plan, record, i)
                                        : NULL);
    if (columns > 0)
        results_each(&plan, record, take_result, metrics);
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
    if (plan_is_clocked(plan)) {
        notes_say(
            metrics->notes,
            "--metrics are in seconds, so displays with their own --clock are left out of them");
        metrics->notes = NULL;
        return;
    }
    pthread_mutex_lock(&metrics->lock);
    if (plan)
        take_record(metrics, *plan, record);
    else
        metrics->gaps += timebase_length(&metrics->base, record->end - record->start);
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

static void add_family(const struct metrics *metrics, const struct field *field, struct buffer *out)
{
    struct label name = family_name(metrics, field->metric);
    bool counter = is_counter(field);
    uint64_t now_ns = clock_now_ns();
    size_t start = out->size;

    for (size_t i = 0; i < metrics->series.count; i++) {
        const struct series *series = metrics->series.items[i];

        for (size_t j = 0; j < series->figures.count; j++) {
            const struct figure *figure = &series->figures.items[j];

            if (figure->field != field || isnan(figure->value) ||
                (!counter && now_ns > series->expires_ns))
                continue;
            if (out->size == start)
                add_heading(out, name.text, counter ? "counter" : "gauge", field->help);
            add_sample(metrics, out, name.text, series, figure->labels ? figure->labels : "",
                       figure->value);
        }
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

static void write_page(void *context, struct buffer *out)
{
    struct metrics *metrics = context;

    pthread_mutex_lock(&metrics->lock);

    struct label gaps = family_name(metrics, "gap_*_total");
    struct label durations = family_name(metrics, "duration_*");

    add_heading(out, gaps.text, "counter", "Time for which there is no data.");
    buffer_printf(out, "%s %s\n", gaps.text, units_exact(metrics->gaps).text);
    add_family(metrics, &covered, out);
    add_family(metrics, &triggers, out);
    for (size_t i = 0; result_type_at(i); i++)
        for (const struct field *field = result_type_at(i)->fields; field->name; field++)
            if (field->metric)
                add_family(metrics, field, out);
    add_heading(out, durations.text, "histogram", "Durations, in the spectrum's bins.");
    for (size_t i = 0; i < metrics->series.count; i++)
        if (metrics->series.items[i]->spectrum)
            add_histogram(metrics, metrics->series.items[i], durations.text, out);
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
    metrics->notes = notes;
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
    free(metrics->takers.items);
    free(metrics);
}
