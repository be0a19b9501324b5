#include "pdu/lang/measuring.h"

#include <math.h>
#include <string.h>

#include "frames/model.h"
#include "pdu/lang/arguments.h"
#include "pdu/lang/show.h"

enum { MEASURES_MOST = UNIT_SNAPSHOTS - UNIT_MEASURES };

/* The fields of the JSON records. */
#define COMMON_FIELDS "type", "signal", "unit", "start", "length", "covered"

static const char *const activity_fields[] = { COMMON_FIELDS, "active", "duty", "pulses" };
static const char *const sensor_fields[] = { COMMON_FIELDS, "value" };
static const char *const wordmap_fields[] = { COMMON_FIELDS, "value", "count", "evictions" };
static const char *const spectrum_fields[] = {
    COMMON_FIELDS, "bin_start", "bin",    "bins", "under", "over", "count",  "min",
    "max",         "mean",      "stddev", "p50",  "p99",   "p999", "max_at", "overruns",
};

struct measuring {
    ARRAY(struct plan *) plans;
    struct datum results; /* a list: of each column of an activity, or else of each plan */
};

void measuring_free(struct measuring *measuring)
{
    if (!measuring)
        return;
    for (size_t i = 0; i < measuring->plans.count; i++)
        plan_free(measuring->plans.items[i]);
    free(measuring->plans.items);
    datum_release(measuring->results);
    free(measuring);
}

void measuring_end(struct runtime *runtime)
{
    for (size_t i = 0; i < runtime->measuring->plans.count; i++)
        feed_drop(runtime->wires->feed, runtime->measuring->plans.items[i]->unit);
    measuring_free(runtime->measuring);
    runtime->measuring = NULL;
}

void measuring_grow(struct runtime *runtime)
{
    feed_grow(runtime->wires->feed, runtime->measuring->plans.items,
              runtime->measuring->plans.count);
}

static struct datum begin_record(const struct runtime *runtime, const char *const *fields,
                                 const struct plan *plan, size_t column,
                                 const struct record *record)
{
    const struct scale *scale = &runtime->scale;
    struct datum result = datum_record(fields);

    datum_add(
        result,
        datum_string(fields == sensor_fields ? "sensor" : display_kind_names[plan->display.kind]));
    datum_add(result, datum_string(plan->columns.items[column].name));
    datum_add(result, datum_string(timebase_unit(&runtime->info->timebase)));
    datum_add(result, scale_moment(scale, record->start));
    datum_add(result, scale_length(scale, record->end - record->start, 1));
    datum_add(result, scale_length(scale, record->covered, 1));
    return result;
}

static void add_activities(const struct runtime *runtime, const struct plan *plan,
                           const struct record *record, struct datum list)
{
    for (size_t i = 0; i < record->counts.count; i++) {
        const struct count *count = &record->counts.lines[i];
        struct datum result =
            begin_record(runtime, count->sensor ? sensor_fields : activity_fields, plan, i, record);

        if (count->sensor) {
            datum_add(result, count->weight ? DATUM_REAL(count->value) : DATUM_NONE);
            datum_add(list, result);
            continue;
        }

        datum_add(result, scale_length(&runtime->scale, count->active, 1));
        datum_add(result, record->covered
                              ? DATUM_REAL(quotient_to_double(count->active, record->covered))
                              : DATUM_NONE);
        datum_add(result, DATUM_WHOLE(count->pulses));
        datum_add(list, result);
    }
}

static void add_statistics(const struct scale *scale, const struct spectrum *spectrum,
                           struct datum result)
{
    double deviation = spectrum_deviation(spectrum);

    datum_add(result, scale_length(scale, spectrum->min, 1));
    datum_add(result, scale_length(scale, spectrum->max, 1));
    datum_add(result, scale_length(scale, spectrum->sum, spectrum->count));
    datum_add(result, scale->cycles ? DATUM_REAL(deviation)
                                    : DATUM_TIME((i128)round(deviation * (double)scale->tick)));
    datum_add(result, scale_length(scale, spectrum_percentile(spectrum, 500), 1));
    datum_add(result, scale_length(scale, spectrum_percentile(spectrum, 990), 1));
    datum_add(result, scale_length(scale, spectrum_percentile(spectrum, 999), 1));
    datum_add(result, scale_moment(scale, spectrum->max_at));
}

static struct datum make_spectrum(const struct runtime *runtime, const struct plan *plan,
                                  const struct record *record)
{
    const struct scale *scale = &runtime->scale;
    const struct spectrum *spectrum = &record->spectrum;
    struct datum result = begin_record(runtime, spectrum_fields, plan, 0, record);
    struct datum bins = datum_list();

    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        datum_add(bins, DATUM_WHOLE(spectrum->bins[i]));
    datum_add(result, scale_length(scale, spectrum->bin_start.num, spectrum->bin_start.den));
    datum_add(result, spectrum->bin.num ? scale_length(scale, spectrum->bin.num, spectrum->bin.den)
                                        : DATUM_NONE);
    datum_add(result, bins);
    datum_add(result, DATUM_WHOLE(spectrum->under));
    datum_add(result, DATUM_WHOLE(spectrum->over));
    datum_add(result, DATUM_WHOLE(spectrum->count));
    if (spectrum->count > 0)
        add_statistics(scale, spectrum, result);
    while (result.list->of.count + 1 < COUNT_OF(spectrum_fields))
        datum_add(result, DATUM_NONE);
    datum_add(result, DATUM_WHOLE(spectrum->overruns));
    return result;
}

/* In the order of the JSON records: by value, or with `top`, the most frequent first. */
static struct datum make_wordmap(const struct runtime *runtime, const struct plan *plan,
                                 const struct record *record)
{
    size_t count = MIN(record->words.count, display_number(&plan->display, DISPLAY_TOP, SIZE_MAX));
    struct tally *values = memory_copy(record->words.values, record->words.count * sizeof *values);
    struct datum list = datum_list();
    struct error ignored;

    if (plan->display.options[DISPLAY_TOP])
        tallies_sort_by_count(values, record->words.count);
    for (size_t i = 0; i < count && datum_check_memory(0, &ignored); i++) {
        struct datum result = begin_record(runtime, wordmap_fields, plan, 0, record);

        datum_add(result, DATUM_WHOLE(column_number(plan->columns.items, values[i].value)));
        datum_add(result, DATUM_WHOLE(values[i].count));
        if (display_has_array(&plan->display))
            datum_add(result, DATUM_WHOLE(record->words.evictions));
        datum_add(list, result);
    }
    free(values);
    return list;
}

void measuring_take(struct runtime *runtime, const struct record *record)
{
    struct measuring *measuring = runtime->measuring;
    size_t index = (size_t)record->unit - UNIT_MEASURES;

    if (!measuring || index >= measuring->plans.count)
        return;

    const struct plan *plan = measuring->plans.items[index];

    if (record->type == RECORD_COUNTS)
        add_activities(runtime, plan, record, measuring->results);
    else if (record->type == RECORD_SPECTRUM)
        datum_add(measuring->results, make_spectrum(runtime, plan, record));
    else if (record->type == RECORD_WORDS)
        datum_add(measuring->results, make_wordmap(runtime, plan, record));
}

/* An argument such as bin_start: 1ms becomes the option --bin-start 1ms. */
static bool set_option(struct call *call, size_t index, struct display *display)
{
    struct runtime *runtime = call->runtime;
    struct label name = arguments_name(call->builtin, index, call->count);
    struct datum arg = call->args[index];
    struct buffer text = { 0 };
    struct label time = { "" };

    name.text[strcspn(name.text, "_")] = strchr(name.text, '_') ? '-' : '\0';

    enum display_option option = display_find_option(name.text);

    if (!display_option_table[option].value)
        return call_needs(call, index, TYPE_TRUTH) &&
               display_set(display, option, arg.truth ? "" : NULL, call->err);

    bool timed = builtin_letter(call->builtin, index) == 't';
    bool sound = (timed ? scale_typed(&runtime->scale, arg, &time, call->err)
                        : show_datum(&text, arg, &runtime->scale, call->err)) &&
                 display_set(display, option, timed ? time.text : buffer_text(&text), call->err);

    buffer_free(&text);
    return sound;
}

static bool add_plan(struct call *call, const struct datum *signals, size_t count)
{
    struct runtime *runtime = call->runtime;
    struct measuring *measuring = runtime->measuring;
    struct display display = { .kind = display_find_kind(call->builtin->name) };
    uint16_t unit = (uint16_t)(UNIT_MEASURES + measuring->plans.count);
    bool sound = true;

    for (size_t i = 0; sound && i < count; i++) {
        struct signal *signal = signals_of(runtime->signals, signals[i], call->err);

        sound = signal != NULL;
        if (signal)
            words_add(&display.signals, signal->text);
    }
    for (size_t i = 2; sound && i < call->count; i++)
        sound = call->args[i].type == TYPE_UNSET || set_option(call, i, &display);

    struct plan *plan =
        sound ? feed_plan(runtime->wires->feed, &display, unit, 0, call->err) : NULL;

    display_free(&display);
    if (!plan)
        return false;
    ARRAY_PUSH(measuring->plans, plan);
    EMIT(feed_code(runtime->wires->feed), START, unit, 0, 1);
    return true;
}

static bool begin(struct call *call)
{
    struct runtime *runtime = call->runtime;
    size_t count = 0;
    const struct datum *signals = call_items(call, 0, &count);
    size_t each = display_find_kind(call->builtin->name) == DISPLAY_ACTIVITY ? count : 1;

    if (count > each * MEASURES_MOST)
        return FAIL(call->err, "%s takes up to %d signals at once; split the list",
                    call->builtin->name, MEASURES_MOST);
    if (!call_pause_for(call, call->args[1]) || !call_settle(call) ||
        !wires_reach(runtime->wires, runtime->now, call->err))
        return false;
    if (runtime->pause.deadline == runtime->now)
        return FAIL(call->err, "a measurement takes some time; give more than 0");
    runtime->measuring = NEW(struct measuring);
    runtime->measuring->results = datum_list();
    for (size_t i = 0; i < count; i += each)
        if (!add_plan(call, signals + i, each))
            return false;
    return feed_call(runtime->wires->feed, call->err);
}

BUILTIN(measure)
{
    struct runtime *runtime = call->runtime;

    if (!call->resumed)
        return begin(call) && call_halts(call, HALT_PAUSE);

    const struct measuring *measuring = runtime->measuring;
    struct feed *feed = runtime->wires->feed;

    if (!wires_reach(runtime->wires, runtime->now, call->err))
        return false;
    for (size_t i = 0; i < measuring->plans.count; i++)
        EMIT(feed_code(feed), STOP, measuring->plans.items[i]->unit);
    if (!feed_call(feed, call->err) || !datum_check_memory(0, call->err))
        return false;

    const struct list *results = measuring->results.list;
    bool several =
        call->args[0].type == TYPE_LIST || results->of.count != 1 ||
        scope_is_pattern(&feed->scope, measuring->plans.items[0]->display.signals.items[0]);

    call->result = datum_share(several ? measuring->results : results->of.items[0]);
    runtime_end_pause(runtime);
    return true;
}
