/* The `spectrum` results: one an interval, or one for each key that it has seen. */
#include <math.h>

#include "signals-lib/measurements/spectrum.h"

enum { BIN_START, BIN_WIDTH };

static const struct spectrum *spectrum_of(const struct result *result)
{
    return result->data;
}

/* NULL for the total. */
static const struct keyed_spectrum *key_of(const struct result *result)
{
    return result->data == &result->record->spectrum
               ? NULL
               : (const void *)((const char *)result->data -
                                offsetof(struct keyed_spectrum, spectrum));
}

static struct field_value get_key(const struct result *result, size_t unused)
{
    (void)unused;
    return key_of(result) ? field_word(spectrum_columns(result->plan).key, key_of(result)->key)
                          : FIELD_NULL;
}

static struct field_value get_name(const struct result *result, size_t unused)
{
    return field_word_name(get_key(result, unused));
}

static struct field_value get_time(const struct result *result, size_t as_share)
{
    return key_of(result) ? FIELD_RATIO(key_of(result)->time, as_share ? result->covered : 1)
                          : FIELD_NULL;
}

static struct field_value get_bin(const struct result *result, size_t which)
{
    const struct spectrum *spectrum = &result->record->spectrum;
    struct ratio ticks = which == BIN_START ? spectrum->bin_start : spectrum->bin;

    return ticks.num || which == BIN_START ? FIELD_RATIO(ticks.num, ticks.den) : FIELD_NULL;
}

static struct field_value get_bins(const struct result *result, size_t count)
{
    const struct spectrum *spectrum = result->data;

    return (struct field_value){ .num = count, .den = 1, .counts = spectrum->bins };
}

static struct field_value get_recorded(const struct result *result, size_t offset)
{
    struct field_value value = field_at(result, offset);

    return value.num != SPECTRUM_UNRECORDED ? value : FIELD_NULL;
}

/* An answer that ends nothing has no key, so each key's result has them all. */
static struct field_value get_strays(const struct result *result, size_t unused)
{
    uint64_t strays = result->record->spectrum.strays;

    (void)unused;
    return strays != SPECTRUM_UNRECORDED ? FIELD_WHOLE(strays) : FIELD_NULL;
}

static struct field_value get_statistic(const struct result *result, size_t offset)
{
    return spectrum_of(result)->count ? field_at(result, offset) : FIELD_NULL;
}

static struct field_value get_min_at(const struct result *result, size_t offset)
{
    return spectrum_of(result)->count ? get_recorded(result, offset) : FIELD_NULL;
}

enum { WORST_LENGTH, WORST_BEGAN };

static struct field_value get_worst(const struct result *result, size_t which)
{
    struct elapsed worst;

    if (!spectrum_worst(result->data, &worst))
        return FIELD_NULL;
    if (which == WORST_BEGAN)
        return FIELD_WHOLE(worst.began);

    /* Unlike `open`, `strays` stays unrecorded in a sum of old intervals and new ones. */
    bool old = result->record->spectrum.strays == SPECTRUM_UNRECORDED;

    return (struct field_value){ worst.length, 1, .partial = old && !result->plan->durations };
}

static struct field_value get_open_for(const struct result *result, size_t unused)
{
    const struct open_durations *open = &spectrum_of(result)->open;

    (void)unused;
    return open->count == 0 || open->count == SPECTRUM_UNRECORDED ? FIELD_NULL
                                                                  : FIELD_WHOLE(open->age);
}

static struct field_value get_measure(const struct result *result, size_t unused)
{
    (void)unused;
    return FIELD_STRING(spectrum_measures(result->plan));
}

static struct field_value get_mean(const struct result *result, size_t unused)
{
    const struct spectrum *spectrum = result->data;

    (void)unused;
    return FIELD_RATIO(spectrum->sum, spectrum->count);
}

static struct field_value get_deviation(const struct result *result, size_t unused)
{
    const struct spectrum *spectrum = result->data;

    (void)unused;
    return spectrum->count ? FIELD_DOUBLE(spectrum_deviation(spectrum)) : FIELD_NULL;
}

static struct field_value get_percentile(const struct result *result, size_t thousandths)
{
    const struct spectrum *spectrum = result->data;

    return spectrum->count ? FIELD_WHOLE(spectrum_percentile(spectrum, (unsigned)thousandths))
                           : FIELD_NULL;
}

static struct field_value as_duty(struct field_value parts)
{
    if (parts.den == 0)
        return FIELD_NULL;
    return FIELD_RATIO((parts.num + parts.den / 2) / parts.den, SPECTRUM_WHOLE);
}

static struct field_value get_duty_bin(const struct result *result, size_t which)
{
    return as_duty(get_bin(result, which));
}

static struct field_value get_duty_extreme(const struct result *result, size_t offset)
{
    return as_duty(get_statistic(result, offset));
}

static struct field_value get_duty_mean(const struct result *result, size_t unused)
{
    return as_duty(get_mean(result, unused));
}

static struct field_value get_duty_deviation(const struct result *result, size_t unused)
{
    struct field_value parts = get_deviation(result, unused);

    parts.num = (uint64_t)round(parts.real);
    return as_duty(parts);
}

static struct field_value get_duty_percentile(const struct result *result, size_t thousandths)
{
    return as_duty(get_percentile(result, thousandths));
}

static bool of_duties(const struct display *display)
{
    return display->options[DISPLAY_DUTY] != NULL;
}

static bool of_times(const struct display *display)
{
    return !of_duties(display);
}

/* One key's periods follow each other without a pause, so its share would tell nothing. */
static bool of_shares(const struct display *display)
{
    return !display->options[DISPLAY_PERIOD];
}

static bool has_names(const struct plan *plan)
{
    return spectrum_is_keyed(plan) && spectrum_columns(plan).key->names;
}

#define AT(member) offsetof(struct spectrum, member)
#define ITEM(index) "json_extract(body, '$[" #index "]')"
#define SECONDS " * num / den"
#define IF_ANY(sql) "CASE WHEN " ITEM(0) " THEN " sql " END"
#define IF_RECORDED(index) "nullif(" ITEM(index) ", 0) - 1"
#define UNFINISHED_SQL "ifnull(max(" ITEM(19) ", " ITEM(20) "), 0)"
#define WORST_SQL \
    "CASE WHEN " ITEM(0) " OR " UNFINISHED_SQL " THEN max(" ITEM(2) ", " UNFINISHED_SQL ") END"

#define OF_KEY .is_of = spectrum_is_keyed, .appended = true

/* The key comes first, since it labels the metrics that follow it. */
static const struct field fields[] = {
    { "by", FIELD_WORD, get_key, .sql = "key", OF_KEY },
    { "name", FIELD_TEXT, get_name, .sql = SQL_NAME(SQL_LAST_PLACE, "key"), .is_of = has_names,
      .is_name = true, .appended = true },
    { "bin_start", FIELD_LENGTH, get_bin, BIN_START, ITEM(7) SECONDS " / " ITEM(8),
      .applies = of_times },
    { "bin_start", FIELD_SHARE, get_duty_bin, BIN_START, .applies = of_duties },
    { "bin", FIELD_LENGTH, get_bin, BIN_WIDTH, "nullif(" ITEM(9) ", 0)" SECONDS " / " ITEM(10),
      .applies = of_times },
    { "bin", FIELD_SHARE, get_duty_bin, BIN_WIDTH, .applies = of_duties },
    { "bins", FIELD_COUNTS, get_bins, SPECTRUM_BINS, .sql = ITEM(14) },
    { "under", FIELD_COUNT, field_at, AT(under), .sql = ITEM(11), .grows = true, .of_work = true },
    { "over", FIELD_COUNT, field_at, AT(over), .sql = ITEM(12), .grows = true, .of_work = true },
    { "count", FIELD_COUNT, field_at, AT(count), ITEM(0), "timed_total",
      .help = "Durations that have ended.", .grows = true, .compared = true },
    { "min", FIELD_LENGTH, get_statistic, AT(min), IF_ANY(ITEM(1) SECONDS), .applies = of_times },
    { "min", FIELD_SHARE, get_duty_extreme, AT(min), .metric = "cycle_duty_min",
      .help = "Least duty of a cycle in the last interval.", of_duties, .compared = true },
    { "max", FIELD_LENGTH, get_worst, WORST_LENGTH, WORST_SQL SECONDS, "duration_max_*",
      .help = "Longest duration of the last interval, finished or not.", of_times,
      .compared = true },
    { "max", FIELD_SHARE, get_duty_extreme, AT(max), .metric = "cycle_duty_max",
      .help = "Greatest duty of a cycle in the last interval.", of_duties, .compared = true },
    { "mean", FIELD_LENGTH, get_mean, .sql = ITEM(4) SECONDS " / " ITEM(0), .applies = of_times,
      .compared = true },
    { "mean", FIELD_SHARE, get_duty_mean, .metric = "cycle_duty_mean",
      .help = "Mean duty of the cycles of the last interval.", of_duties, .compared = true },
    { "stddev", FIELD_SPREAD, get_deviation, .applies = of_times },
    { "stddev", FIELD_SHARE, get_duty_deviation, .applies = of_duties },
    { "p50", FIELD_LENGTH, get_percentile, 500, .metric = "duration_p50_*",
      .help = "Median duration of the last interval.", of_times, .compared = true },
    { "p50", FIELD_SHARE, get_duty_percentile, 500, .applies = of_duties },
    { "p99", FIELD_LENGTH, get_percentile, 990, .metric = "duration_p99_*",
      .help = "99th percentile of the durations of the last interval.", of_times,
      .compared = true },
    { "p99", FIELD_SHARE, get_duty_percentile, 990, .applies = of_duties },
    { "p999", FIELD_LENGTH, get_percentile, 999, .metric = "duration_p999_*",
      .help = "99.9th percentile of the durations of the last interval.", of_times },
    { "p999", FIELD_SHARE, get_duty_percentile, 999, .applies = of_duties },
    { "max_at", FIELD_MOMENT, get_worst, .argument = WORST_BEGAN },
    { "overruns", FIELD_COUNT, field_at, .argument = AT(overruns), .applies = of_times,
      .grows = true, .compared = true, .of_work = true },
    { "strays", FIELD_COUNT, get_strays, .sql = IF_RECORDED(16), .applies = of_times,
      .grows = true },
    { "open", FIELD_COUNT, get_recorded, AT(open.count), IF_RECORDED(17), "durations_open",
      .help = "Durations that were still running at the end of the last interval.", of_times,
      .compared = true, .of_work = true },
    { "open_for", FIELD_LENGTH, get_open_for,
      .sql = "CASE WHEN " ITEM(17) " > 1 THEN " ITEM(18) SECONDS " END", .applies = of_times },
    { "max_finished", FIELD_LENGTH, get_statistic, AT(max), IF_ANY(ITEM(2) SECONDS),
      .applies = of_times },
    { "min_at", FIELD_MOMENT, get_min_at, .argument = AT(min_at) },
    { "p90", FIELD_LENGTH, get_percentile, 900, .applies = of_times },
    { "p90", FIELD_SHARE, get_duty_percentile, 900, .applies = of_duties },
    { "p95", FIELD_LENGTH, get_percentile, 950, .applies = of_times },
    { "p95", FIELD_SHARE, get_duty_percentile, 950, .applies = of_duties },
    { "measures", FIELD_TEXT, .get = get_measure },
    { "time", FIELD_LENGTH, get_time, false, "time", "key_*_total",
      .help = "For how long durations of the key have run.", of_shares, OF_KEY, .grows = true },
    { "share", FIELD_SHARE, get_time, true, "time / covered", .applies = of_shares, OF_KEY,
      .compared = true },
    { 0 },
};

static void point_at(struct elapsed duration, const char *which, const struct record *record,
                     struct occurrence *out)
{
    out->time = (struct time_range){ duration.began, duration.began + duration.length };
    out->filed = MIN(out->time.end, record->end - 1);
    out->pinpointed = true;
    out->which = which;
}

static void point_at_cycle(const struct result *result, const struct field *field, bool high,
                           struct occurrence *out)
{
    const struct spectrum *spectrum = result->data;
    bool extreme = field->get == get_duty_extreme;
    bool greatest = extreme ? field->argument == AT(max) : high;

    point_at((struct elapsed){ 0, greatest ? spectrum->max_at : spectrum->min_at },
             extreme    ? NULL
             : greatest ? "the greatest"
                        : "the least",
             result->record, out);
}

/* A statistic that is too high points to the longest duration, and one too low to the shortest. */
static void pinpoint(const struct result *result, const struct field *field, bool high,
                     struct occurrence *out)
{
    const struct record *record = result->record;
    const struct spectrum *spectrum = result->data;
    bool of_open = field->get == get_open_for ||
                   (field->get == get_recorded && field->argument == AT(open.count));
    bool extreme = field->get == get_statistic;
    struct elapsed worst;

    if (spectrum_is_of_duties(result->plan)) {
        if (field->applies == of_duties && spectrum->count > 0)
            point_at_cycle(result, field, high, out);
    } else if (field->get == get_worst && spectrum_worst(spectrum, &worst)) {
        point_at(worst, NULL, record, out);
        out->unfinished = field->type == FIELD_LENGTH && spectrum_is_unfinished(spectrum);
    } else if (of_open && get_open_for(result, 0).den != 0) {
        uint64_t age = MIN(spectrum->open.age, record->end);

        point_at((struct elapsed){ age, record->end - age }, "the oldest", record, out);
    } else if (spectrum->count == 0 ||
               (field->type != FIELD_LENGTH && field->type != FIELD_SPREAD)) {
        return;
    } else if (extreme ? field->argument == AT(max) : high) {
        point_at((struct elapsed){ spectrum->max, spectrum->max_at },
                 extreme ? NULL : "the longest", record, out);
    } else if (spectrum->min_at != SPECTRUM_UNRECORDED) {
        point_at((struct elapsed){ spectrum->min, spectrum->min_at },
                 extreme ? NULL : "the shortest", record, out);
    }
}

static bool is_idle(const struct result *result)
{
    const struct spectrum *spectrum = result->data;

    return !spectrum_worst(spectrum, &(struct elapsed){ 0 }) && spectrum->overruns == 0;
}

static struct label key_label(const struct result *result)
{
    return key_of(result)
               ? spectrum_value_label(spectrum_columns(result->plan).key, key_of(result)->key)
               : (struct label){ "" };
}

/* In the view, a key's own body stands for that of its entry. spectrum_body.c has the layout. */
const struct result_type spectrum_type = {
    .name = "spectrum",
    .fields = fields,
    .one_a_column = true,
    .is_idle = is_idle,
    .key_label = key_label,
    .pinpoint = pinpoint,
    .sql_columns =
        "start length signal count min mean max bin_start bin bins under over covered display "
        "strays open open_for max_finished",
    .sql_from = "(SELECT display, unit, source_start, start, length, covered, coalesce(k.value, "
                "body) AS body,\n"
                "  json_extract(k.value, '$[29]') AS key,\n"
                "  CASE WHEN json_extract(k.value, '$[31]') IS NULL\n"
                "  THEN json_extract(k.value, '$[30]') * num / den END AS time,\n"
                "  CASE WHEN " ITEM(
                    29) " THEN 1.0 ELSE num END AS num,\n"
                        "  ifnull(nullif(" ITEM(
                            29) ", 0), den) AS den\n"
                                "  FROM timed LEFT JOIN json_each(body, '$[31]') k WHERE kind = "
                                "'spectrum') t\n"
                                "  CROSS JOIN columns c WHERE c.display = t.display AND place = 0",
};

const struct keyed_spectrum *spectrum_key_at(const struct plan *plan,
                                             const struct spectrum_details *details, size_t place)
{
    const struct column *column = spectrum_columns(plan).key;
    const struct keyed_spectrum *keys = details->keys.items;
    size_t first = keys[0].key.unknown;
    size_t negative = first;

    if (place < first || !column || !column->is_signed)
        return &keys[place];
    for (size_t high = details->keys.count; negative < high;) {
        size_t middle = (negative + high) / 2;

        if (column_number(column, keys[middle].key.bits) >= 0)
            negative = middle + 1;
        else
            high = middle;
    }
    return &keys[first + (negative - first + place - first) % (details->keys.count - first)];
}

/* A value that had time, but no duration, has no result. With no key at all, `by` is null. */
void spectrum_each(struct result *result, result_visitor *visit, void *context)
{
    const struct spectrum_details *details = &result->record->details;
    bool divides = !result->undivided && spectrum_is_keyed(result->plan);

    for (size_t i = 0; divides && i < details->keys.count; i++) {
        const struct spectrum *own = &spectrum_key_at(result->plan, details, i)->spectrum;

        if (own->count > 0 || own->open.count > 0 || own->cut.length > 0 || own->overruns > 0) {
            result->data = own;
            visit(context, result);
        }
    }
    if (!result->data) {
        result->data = &result->record->spectrum;
        visit(context, result);
    }
}
