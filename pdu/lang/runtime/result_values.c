#include "pdu/lang/runtime/result_values.h"

#include <math.h>
#include <string.h>

#include "signals-lib/measurements/spectrum.h"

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

static const char *const *names_of(const struct result *result)
{
    static const char *const first[] = { "type", "signal", "unit", "start", "length", "covered" };
    const char *names[COUNT_OF(first) + RESULT_FIELDS_MAX] = { 0 };
    size_t count = COUNT_OF(first);

    memcpy(names, first, sizeof first);
    for (const struct field *field = result->type->fields; field->name; field++)
        if (field_is_of(field, result->plan))
            names[count++] = field->name;
    if (has_durations(result))
        names[count++] = "durations";
    return value_fields(names, count);
}

struct gathering {
    struct runtime *runtime;
    struct value list;
    const struct result *owner; /* of the durations that are gathered; else NULL */
    bool held;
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
    const struct scale *scale =
        plan_is_clocked(result->plan) ? &scale_cycles : &gathering->runtime->scale;

    if (!is_of_owner(gathering, result) || !value_check_memory(0, &(struct error){ 0 }))
        return;

    struct value record = value_record(names_of(result));

    value_add(record, value_string(result->type->name));
    value_add(record, value_string(result->column->name));
    value_add(record, value_string(timebase_unit(
                          plan_base(result->plan, &gathering->runtime->info->timebase))));
    value_add(record, scale_moment(scale, result->record->start));
    value_add(record, scale_length(scale, result->record->end - result->record->start, 1));
    value_add(record, scale_length(scale, result->covered, 1));
    for (const struct field *field = result->type->fields; field->name; field++)
        if (field_is_of(field, result->plan))
            value_add(record, gathering->held && field->grows ? VALUE_NONE
                                                              : value_of(scale, field, result));
    if (has_durations(result)) {
        struct gathering durations = { gathering->runtime, value_list(), result, gathering->held };

        results_each_of_run(result->plan, result->record, add_result, &durations);
        value_add(record, durations.list);
    }
    if (gathering->runtime->expects.sites.count > 0)
        tell_witness(gathering->runtime, result);
    value_add(gathering->list, record);
}

void result_values_add(struct runtime *runtime, struct value list, const struct plan *plan,
                       const struct record *record, bool held)
{
    bool flat = records_of(plan)->results[0]->one_a_column &&
                !(record->type == RECORD_SPECTRUM && spectrum_is_keyed(plan));
    struct gathering gathering = { runtime, flat ? list : value_list(), NULL, held };

    results_each(plan, record, add_result, &gathering);
    if (!flat)
        value_add(list, gathering.list);
}

struct value result_values_finish(const struct runtime *runtime, struct value list,
                                  const struct plan *plan, bool given_a_list)
{
    if (given_a_list || list.list->of.count > 1 ||
        (plan && plan_has_lines(plan) &&
         scope_is_pattern(runtime->origin->scope, plan->display.signals.items[0])))
        return list;

    struct value result = list.list->of.count ? value_take(list, 0) : VALUE_NONE;

    value_release(list);
    return result;
}
