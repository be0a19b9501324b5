#include "pdu/lang/runtime/measuring.h"

#include <math.h>
#include <string.h>

#include "pdu/lang/compile/arguments.h"
#include "pdu/lang/vm/show.h"
#include "signals-lib/measurements/spectrum.h"

enum { MEASURES_MAX = 32 };

struct measuring {
    ARRAY(struct measurement *) measurements;
    struct value results; /* a list: of each column of an activity, or else of each plan */
};

void measuring_free(struct measuring *measuring)
{
    if (!measuring)
        return;
    free(measuring->measurements.items);
    value_release(measuring->results);
    free(measuring);
}

void measuring_end(struct runtime *runtime)
{
    for (size_t i = 0; i < runtime->measuring->measurements.count; i++) {
        struct measurement *measurement = runtime->measuring->measurements.items[i];

        if (runtime->wires && !measurement->running && records_of(measurement->plan)->continues)
            ARRAY_PUSH(runtime->stopped, measurement);
        else
            origin_remove(runtime->origin, measurement);
    }
    measuring_free(runtime->measuring);
    runtime->measuring = NULL;
}

static struct value shown_value(const struct field *field, const struct column *column,
                                struct word_value word)
{
    const char *name = column_value_name(column, word.bits);

    if (word.unknown || (field->is_name && !name))
        return VALUE_NONE;
    if (column->sensor) {
        double real = column_real(column, word.bits);

        return isfinite(real) ? VALUE_REAL(real) : VALUE_NONE;
    }
    return field->is_name ? value_string(name) : VALUE_WHOLE(column_number(column, word.bits));
}

static struct value value_of(const struct scale *scale, const struct field *field,
                             const struct result *result)
{
    struct field_value value = field_get(field, result);
    struct value list;

    if (value.den == 0 || value.unknown)
        return VALUE_NONE;
    switch (field->type) {
    case FIELD_COUNT:
        return VALUE_WHOLE((i128)value.num);
    case FIELD_WORD:
        return VALUE_WHOLE(
            column_number(value.column ? value.column : result->column, (uint64_t)value.num));
    case FIELD_TRUTH:
        return VALUE_TRUTH(value.num != 0);
    case FIELD_SHARE:
        return VALUE_REAL(quotient_to_double(value.num, value.den));
    case FIELD_LENGTH:
        return scale_length(scale, value.num, value.den);
    case FIELD_SPREAD:
        return scale->cycles ? VALUE_REAL(value.real)
                             : VALUE_TIME((i128)round(value.real * (double)scale->tick));
    case FIELD_MOMENT:
        return scale_moment(scale, (uint64_t)value.num);
    case FIELD_REAL:
        return value.whole ? VALUE_WHOLE(field_whole(value)) : VALUE_REAL(value.real);
    case FIELD_TEXT:
        return value_string(value.text);
    case FIELD_COUNTS:
        list = value_list();
        for (size_t i = 0; i < value.num; i++)
            value_add(list, VALUE_WHOLE(value.counts[i]));
        return list;
    case FIELD_VALUES:
        list = value_list();
        for (size_t i = 0; i < value.num; i++)
            value_add(list, shown_value(field, &value.column[i], value.values[i]));
        return list;
    case FIELD_COLUMNS:
        break;
    }
    return VALUE_NONE;
}

/* What comes after a run is in a program a list in the record that it belongs to. */
static bool has_durations(const struct result *result)
{
    return !result->type->of_run && results_have_of_run(result->plan);
}

/* A record's names must last, so each set of them is made once and kept. */
static const char *const *names_of(const struct result *result)
{
    static const char *const first[] = { "type", "signal", "unit", "start", "length", "covered" };
    static ARRAY(const char **) known;
    const char *names[COUNT_OF(first) + RESULT_FIELDS_MAX] = { 0 };
    size_t count = COUNT_OF(first);

    memcpy(names, first, sizeof first);
    for (const struct field *field = result->type->fields; field->name; field++)
        if (field_is_of(field, result->plan))
            names[count++] = field->name;
    if (has_durations(result))
        names[count++] = "durations";
    for (size_t i = 0; i < known.count; i++)
        if (memcmp(known.items[i], names, (count + 1) * sizeof *names) == 0)
            return known.items[i];
    ARRAY_PUSH(known, memory_copy(names, sizeof names));
    return known.items[known.count - 1];
}

struct gathering {
    struct runtime *runtime;
    struct value list;
    const struct result *owner; /* of the durations that are gathered; else NULL */
};

static bool is_of_owner(const struct gathering *gathering, const struct result *result)
{
    const struct result *owner = gathering->owner;

    if (!owner || !field_is_of(result_type_field(result->type, "by"), result->plan))
        return true;

    struct field_value a = field_get(result_type_field(owner->type, "by"), owner);
    struct field_value b = field_get(result_type_field(result->type, "by"), result);

    return a.num == b.num && a.unknown == b.unknown;
}

/* Only lines tell their unknown time, and what a pattern chose may be of no concern. */
static void tell_witness(struct runtime *runtime, const struct result *result)
{
    const word_list *named = &result->plan->display.signals;

    for (size_t i = 0; plan_has_lines(result->plan) && i < named->count; i++) {
        struct signal *signal =
            strcmp(named->items[i], result->column->name) == 0
                ? signals_get(runtime->signals, named->items[i], &(struct error){ 0 })
                : NULL;

        if (signal)
            witness_see(runtime, signal, result->covered > 0);
    }
}

static void add_result(void *context, const struct result *result)
{
    const struct gathering *gathering = context;
    const struct scale *scale = &gathering->runtime->scale;

    if (!is_of_owner(gathering, result) || !value_check_memory(0, &(struct error){ 0 }))
        return;

    struct value record = value_record(names_of(result));

    value_add(record, value_string(result->type->name));
    value_add(record, value_string(result->column->name));
    value_add(record, value_string(timebase_unit(&gathering->runtime->info->timebase)));
    value_add(record, scale_moment(scale, result->record->start));
    value_add(record, scale_length(scale, result->record->end - result->record->start, 1));
    value_add(record, scale_length(scale, result->covered, 1));
    for (const struct field *field = result->type->fields; field->name; field++)
        if (field_is_of(field, result->plan))
            value_add(record, value_of(scale, field, result));
    if (has_durations(result)) {
        struct gathering durations = { gathering->runtime, value_list(), result };

        results_each_of_run(result->plan, result->record, add_result, &durations);
        value_add(record, durations.list);
    }
    if (gathering->runtime->expects.sites.count > 0)
        tell_witness(gathering->runtime, result);
    value_add(gathering->list, record);
}

static void take(void *context, const struct plan *plan, const struct record *record)
{
    struct runtime *runtime = context;
    struct measuring *measuring = runtime->measuring;
    bool flat = records_of(plan)->results[0]->one_a_column &&
                !(record->type == RECORD_SPECTRUM && spectrum_is_keyed(plan));
    struct gathering gathering = { runtime, flat ? measuring->results : value_list(), NULL };

    results_each(plan, record, add_result, &gathering);
    if (!flat)
        value_add(measuring->results, gathering.list);
}

static bool add_values(struct call *call, size_t index, enum display_option option,
                       struct display *display)
{
    size_t count = 0;
    const struct value *items = call_items(call, index, &count);

    for (size_t i = 0; i < count; i++) {
        struct signal *signal = signals_of(call->runtime->signals, items[i], call->err);

        if (!signal || !display_add(display, option, signal->text, call->err))
            return false;
        signal->looked_at = true;
    }
    return true;
}

/* An argument such as bin_start: 1ms becomes the option --bin-start 1ms. */
static bool set_option(struct call *call, size_t index, struct display *display)
{
    struct runtime *runtime = call->runtime;
    struct label name = arguments_name(call->builtin, index, call->count);
    struct value arg = call->args[index];
    struct buffer text = { 0 };
    struct label time = { "" };

    name.text[strcspn(name.text, "_")] = strchr(name.text, '_') ? '-' : '\0';

    enum display_option option = display_find_option(display->kind, name.text);

    if (arg.type == TYPE_SIGNAL)
        arg.signal->looked_at = true;
    if (!display_option_table[option].value)
        return call_needs(call, index, TYPE_TRUTH) &&
               display_set(display, option, arg.truth ? "" : NULL, call->err);

    if (display_option_table[option].repeats && arg.type == TYPE_LIST)
        return add_values(call, index, option, display);
    if (display->options[DISPLAY_DUTY] && arg.type == TYPE_REAL &&
        display_option_takes(option, "TIME"))
        return display_set(display, option, label_printf("%.12g%%", 100 * arg.real).text,
                           call->err);

    bool timed = builtin_letter(call->builtin, index) == 'd';
    bool ok = (timed ? scale_typed(&runtime->scale, arg, &time, call->err)
                     : show_value(&text, arg, &runtime->scale, call->err)) &&
              display_set(display, option, timed ? time.text : buffer_text(&text), call->err);

    buffer_free(&text);
    return ok;
}

static bool check_length(struct call *call, const struct measurement *measurement)
{
    const struct runtime *runtime = call->runtime;
    struct ratio recorded = origin_recorded_interval(measurement, &(bool){ false });
    uint64_t length = runtime->pause.deadline - runtime->now;

    /* A fraction of a tick has been rounded up. */
    return recorded.num == 0 || (u128)length * recorded.den % recorded.num < recorded.den ||
           FAIL(call->err, "the diskette's intervals can only be joined; give a multiple of %s",
                scale_label(&runtime->scale,
                            scale_length(&runtime->scale, recorded.num, recorded.den).whole)
                    .text);
}

static bool make_display(struct call *call, const struct value *signals, size_t count,
                         struct display *out)
{
    *out = (struct display){ .kind = display_find_kind(call->builtin->name) };
    for (size_t i = 0; i < count; i++) {
        struct signal *signal = signals_of(call->runtime->signals, signals[i], call->err);

        if (!signal)
            return false;
        signal->looked_at = true;
        words_add(&out->signals, signal->text);
    }
    for (size_t i = 2; i < call->count; i++)
        if (call->args[i].type != TYPE_UNSET && !set_option(call, i, out))
            return false;
    return true;
}

void measuring_foresee(struct call *call, struct value signal)
{
    struct display display;

    if (make_display(call, &signal, 1, &display) && display.options[DISPLAY_TO])
        origin_follow(call->runtime->origin, &display);
    display_free(&display);
}

static bool add_plan(struct call *call, const struct value *signals, size_t count)
{
    struct runtime *runtime = call->runtime;
    struct measuring *measuring = runtime->measuring;
    struct display display;
    bool ok = make_display(call, signals, count, &display);
    struct request request = {
        .display = &display, .sink = { take, runtime }, .spans = true, .unmet = UNMET_WAITS
    };
    struct measurement *measurement = ok ? origin_add(runtime->origin, &request, call->err) : NULL;

    display_free(&display);
    if (measurement)
        ARRAY_PUSH(measuring->measurements, measurement);
    return measurement && check_length(call, measurement) &&
           origin_start(runtime->origin, measurement, call->err);
}

static bool begin(struct call *call)
{
    struct runtime *runtime = call->runtime;
    size_t count = 0;
    const struct value *signals = call_items(call, 0, &count);
    size_t each = measurements[display_find_kind(call->builtin->name)]->arguments == ARGUMENTS_ONE
                      ? 1
                      : count;

    if (count > each * MEASURES_MAX)
        return FAIL(call->err, "%s takes up to %d signals at once; split the list",
                    call->builtin->name, MEASURES_MAX);
    if (!call_pause_for(call, call->args[1]) || !call_settle(call) ||
        !runtime_reach(runtime, call->err))
        return false;
    if (runtime->pause.deadline == runtime->now)
        return FAIL(call->err, "a measurement takes some time; give more than 0");
    runtime->measuring = NEW(struct measuring);
    runtime->measuring->results = value_list();
    for (size_t i = 0; i < count; i += each)
        if (!add_plan(call, signals + i, each))
            return false;
    while (runtime->stopped.count > 0)
        origin_remove(runtime->origin, runtime->stopped.items[--runtime->stopped.count]);
    return origin_sync(runtime->origin, call->err);
}

BUILTIN(measure)
{
    struct runtime *runtime = call->runtime;

    if (!call->resumed)
        return begin(call) && call_halts(call, HALT_PAUSE);

    const struct measuring *measuring = runtime->measuring;
    struct origin *origin = runtime->origin;

    if (!runtime_reach(runtime, call->err))
        return false;
    for (size_t i = 0; i < measuring->measurements.count; i++)
        origin_stop(origin, measuring->measurements.items[i]);
    if (!origin_sync(origin, call->err) || !value_check_memory(0, call->err))
        return false;
    for (size_t i = 0; i < measuring->measurements.count; i++)
        if (!origin_check_answered(measuring->measurements.items[i], call->err))
            return false;

    const struct list *results = measuring->results.list;
    const struct plan *first =
        measuring->measurements.count ? measuring->measurements.items[0]->plan : NULL;
    bool several = call->args[0].type == TYPE_LIST || results->of.count != 1 ||
                   (first && plan_has_lines(first) &&
                    scope_is_pattern(origin->scope, first->display.signals.items[0]));

    call->result = value_share(several ? measuring->results : results->of.items[0]);
    runtime_end_pause(runtime);
    return true;
}
