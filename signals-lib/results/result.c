#include "signals-lib/results/result.h"

#include <math.h>
#include <string.h>

struct field_value field_of_whole(i128 whole)
{
    return (struct field_value){ .num = whole < 0 ? -(u128)whole : (u128)whole,
                                 .den = 1,
                                 .whole = true,
                                 .real = (double)whole };
}

struct field_value field_of_long_real(long double real)
{
    return long_real_is_whole(real) ? field_of_whole((i128)real) : FIELD_DOUBLE((double)real);
}

struct field_value field_at(const struct result *result, size_t offset)
{
    uint64_t value = 0;

    memcpy(&value, (const char *)result->data + offset, sizeof value);
    return FIELD_WHOLE(value);
}

bool field_applies(const struct field *field, const struct display *display)
{
    return field->get && (!field->applies || field->applies(display));
}

bool field_is_of(const struct field *field, const struct plan *plan)
{
    return field_applies(field, &plan->display) && (!field->is_of || field->is_of(plan));
}

struct field_value field_word(const struct column *column, struct word_value value)
{
    return (struct field_value){ value.bits, column != NULL, value.unknown,
                                 column && column->is_signed ? (uint8_t)column->width : 0,
                                 .column = column };
}

struct field_value field_word_name(struct field_value word)
{
    const char *name =
        word.den && !word.unknown ? column_value_name(word.column, (uint64_t)word.num) : NULL;

    return name ? FIELD_STRING(name) : (struct field_value){ .unknown = word.unknown };
}

double field_number(const struct field *field, struct field_value value,
                    const struct timebase *base)
{
    if (value.den == 0 || value.unknown)
        return (double)NAN;
    switch (field->type) {
    case FIELD_COUNT:
    case FIELD_TRUTH:
    case FIELD_WORD:
    case FIELD_SHARE:
        return quotient_to_double(value.num, value.den);
    case FIELD_LENGTH:
        return ratio_scale(base->tick, value.num, value.den);
    case FIELD_SPREAD:
        return value.real * timebase_length(base, 1);
    case FIELD_MOMENT:
        return timebase_time(base, (uint64_t)value.num);
    case FIELD_REAL:
        return value.real;
    case FIELD_TEXT:
    case FIELD_COUNTS:
    case FIELD_VALUES:
    case FIELD_COLUMNS:
        break;
    }
    return (double)NAN;
}

struct label field_label(const struct field *field, struct field_value value,
                         const struct timebase *base)
{
    double number = field_number(field, value, base);

    switch (field->type) {
    case FIELD_COUNT:
        return units_grouped((uint64_t)value.num);
    case FIELD_WORD:
        return value.unknown ? label_printf("x") : label_printf("0x%" PRIx64, (uint64_t)value.num);
    case FIELD_SHARE:
        return label_printf("%.7g%%", 100 * number);
    case FIELD_LENGTH:
    case FIELD_SPREAD:
    case FIELD_MOMENT:
        return timebase_label(base, number, 9);
    case FIELD_TRUTH:
        return label_printf("%s", value.num ? "true" : "false");
    case FIELD_TEXT:
        return label_printf("%s", value.text ? value.text : value.unknown ? "x" : "none");
    case FIELD_REAL:
        if (value.unknown)
            return label_printf("x");
        return value.whole ? wide_label(field_whole(value)) : units_exact(number);
    case FIELD_COUNTS:
    case FIELD_VALUES:
    case FIELD_COLUMNS:
        break;
    }
    return units_exact(number);
}

struct occurrence result_occurrence(const struct result *result, const struct field *field,
                                    bool high)
{
    const struct record *record = result->record;
    struct occurrence occurrence = { { record->start, record->end },
                                     record->start,
                                     .pinpointed = record->start == record->end };

    if (result->type->pinpoint)
        result->type->pinpoint(result, field, high, &occurrence);
    if (plan_is_clocked(result->plan))
        occurrence.filed = record->clocked ? record->span.start : TICK_NEVER;
    return occurrence;
}

struct error occurrence_text(const struct occurrence *occurrence, const struct timebase *base,
                             const struct cycle_times *cycle_times)
{
    struct label start = cycle_times_moment(cycle_times, base, occurrence->time.start);
    struct error text;

    if (occurrence->which)
        error_set(&text, "where %s began at %s", occurrence->which, start.text);
    else if (occurrence->pinpointed)
        error_set(&text, "at %s", start.text);
    else
        error_set(&text, "between %s and %s", start.text,
                  cycle_times_moment(cycle_times, base, occurrence->time.end).text);
    return text;
}

static bool is_first_of_its_records(enum display_kind kind)
{
    enum display_kind first = 0;

    while (measurements[first]->records != measurements[kind]->records)
        first++;
    return first == kind;
}

const struct result_type *result_type_at(size_t index)
{
    for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++)
        for (const struct result_type *const *type = measurements[kind]->records->results;
             *type && is_first_of_its_records(kind); type++)
            if (index-- == 0)
                return *type;
    return NULL;
}

const struct result_type *result_type_find(const char *name)
{
    size_t index = 0;

    while (result_type_at(index) && strcmp(result_type_at(index)->name, name) != 0)
        index++;
    return result_type_at(index);
}

const struct field *result_type_field(const struct result_type *type, const char *name)
{
    for (const struct field *field = type->fields; field->name; field++)
        if (field->get && strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

bool result_type_is_of(const struct result_type *type, const struct plan *plan)
{
    const struct result_type *const *own = records_of(plan)->results;
    bool any = plan->open || !type->is_of;

    while (*own && *own != type)
        own++;
    for (size_t i = 0; !any && i < plan->columns.count; i++)
        any = type->is_of(&plan->columns.items[i]);
    return *own && any && (!type->of_run || type->of_run(plan));
}

static struct result first_result(const struct plan *plan, const struct record *record)
{
    return (struct result){ .type = records_of(plan)->results[0],
                            .plan = plan,
                            .record = record,
                            .column = plan->columns.items,
                            .covered = record->covered };
}

void results_each(const struct plan *plan, const struct record *record, result_visitor *visit,
                  void *context)
{
    struct result result = first_result(plan, record);

    records_of(plan)->each(&result, visit, context);
}

void results_each_measured(const struct plan *plan, const struct record *record,
                           result_visitor *visit, void *context)
{
    struct result result = first_result(plan, record);

    result.unabridged = true;
    records_of(plan)->each(&result, visit, context);
}

void results_each_undivided(const struct plan *plan, const struct record *record,
                            result_visitor *visit, void *context)
{
    struct result result = first_result(plan, record);

    result.undivided = true;
    records_of(plan)->each(&result, visit, context);
}

void results_each_of_run(const struct plan *plan, const struct record *sum, result_visitor *visit,
                         void *context)
{
    struct result result = first_result(plan, sum);

    if (records_of(plan)->each_of_run)
        records_of(plan)->each_of_run(&result, visit, context);
}

bool results_have_of_run(const struct plan *plan)
{
    for (const struct result_type *const *type = records_of(plan)->results; *type; type++)
        if ((*type)->of_run && (*type)->of_run(plan))
            return true;
    return false;
}
