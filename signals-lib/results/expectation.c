#include "signals-lib/results/expectation.h"

#include <string.h>

#include "base/text.h"

static struct field_value get_length(const struct result *result, size_t unused)
{
    (void)unused;
    return FIELD_WHOLE(result->record->end - result->record->start);
}

static struct field_value get_covered(const struct result *result, size_t unused)
{
    (void)unused;
    return FIELD_WHOLE(result->covered);
}

static struct field_value get_line(const struct result *result, size_t unused)
{
    (void)unused;
    if (result->column->width > ISA_WORD_BITS)
        return FIELD_NULL;
    return field_word(
        result->column,
        (struct word_value){ .bits = column_value(result->column, result->record),
                             .unknown = column_unknown(result->column, result->record) != 0 });
}

static struct field_value get_real_line(const struct result *result, size_t unused)
{
    (void)unused;
    if (column_unknown(result->column, result->record))
        return FIELD_UNKNOWN;
    return FIELD_DOUBLE(column_real(result->column, column_value(result->column, result->record)));
}

/* Every result of an interval has these, beside the fields of its type. */
static const struct field interval_fields[] = {
    { "length", FIELD_LENGTH, get_length, .grows = true },
    { "covered", FIELD_LENGTH, get_covered, .grows = true },
    { 0 },
};

static const struct field line_field = { "value", FIELD_WORD, .get = get_line };
static const struct field real_line_field = { "value", FIELD_REAL, .get = get_real_line };

/* The search for the field, through the types that the expectation may be about. */
struct lookup {
    const struct display *display;
    const char *name;
    struct condition_parts parts;
    const struct timebase *base;
    bool found; /* though its bound may not suit it */
    struct buffer names;
    struct expectation *out;
    struct error *err;
};

static void try_field(struct lookup *lookup, const struct result_type *type,
                      const struct field *field)
{
    struct condition condition = { .field = field, .outcomes = lookup->parts.outcomes };

    lookup->found = true;
    if (condition_parse_bound(&condition, lookup->parts.value, lookup->base, lookup->err))
        ARRAY_PUSH(lookup->out->conditions, { type, condition });
}

static void try_fields(struct lookup *lookup, const struct result_type *type,
                       const struct field *fields)
{
    for (const struct field *field = fields; field->name; field++) {
        if (!field->get || (lookup->display && !field_applies(field, lookup->display)))
            continue;
        if (strcmp(field->name, lookup->name) == 0)
            try_field(lookup, type, field);
        if (field->type != FIELD_COUNTS && field->type != FIELD_COLUMNS &&
            field->type != FIELD_TEXT && !text_is_one_of(field->name, buffer_text(&lookup->names)))
            buffer_printf(&lookup->names, " %s", field->name);
    }
}

static bool has_lines(const struct result_type *type)
{
    const struct field *field = type->fields;

    while (field->name && field->type != FIELD_COLUMNS)
        field++;
    return field->name != NULL;
}

/* Which kind a line is shows only once it is compiled. */
static void try_real_line(struct lookup *lookup, const struct result_type *type)
{
    struct condition condition = { .field = &real_line_field, .outcomes = lookup->parts.outcomes };

    if (condition_parse_bound(&condition, lookup->parts.value, lookup->base, &(struct error){ 0 }))
        ARRAY_PUSH(lookup->out->conditions, { type, condition });
}

static void try_type(struct lookup *lookup, const struct result_type *type)
{
    if (type->of_run)
        return;
    try_fields(lookup, type, type->fields);
    if (type->aside)
        return;
    if (!has_lines(type)) {
        try_fields(lookup, type, interval_fields);
    } else if (lookup->display && !lookup->found) {
        lookup->out->line = memory_text(lookup->parts.subject);
        try_field(lookup, type, &line_field);
        try_real_line(lookup, type);
    }
}

static bool look_up(struct lookup *lookup)
{
    const struct display *display = lookup->display;
    char *subject = lookup->parts.subject;
    char *space = strrchr(subject, ' ');

    lookup->name = space ? space + 1 : subject;
    for (size_t i = 0; !display && result_type_at(i); i++)
        try_type(lookup, result_type_at(i));
    for (size_t i = 0; display && measurements[display->kind]->records->results[i]; i++)
        try_type(lookup, measurements[display->kind]->records->results[i]);
    if (!lookup->found)
        return FAIL(lookup->err, "%s has no field \"%.60s\"; name one of%s",
                    display ? measurements[display->kind]->name : "a record", lookup->name,
                    buffer_text(&lookup->names));
    if (space && !lookup->out->line) {
        *space = '\0';
        lookup->out->signal = memory_text(text_trim(subject));
    }
    return lookup->out->conditions.count > 0;
}

static bool parse_part(char *text, const struct display *display, const struct timebase *base,
                       struct expectation *out, struct error *err)
{
    struct lookup lookup = { .display = display, .base = base, .out = out, .err = err };
    bool ok = condition_split(text, &lookup.parts) && *lookup.parts.subject
                  ? look_up(&lookup)
                  : FAIL(err, "it compares nothing; write such as 'max < 50us' or "
                              "'pulses == 0', with the quotes");

    buffer_free(&lookup.names);
    return ok;
}

bool expectation_parse(const char *text, const struct display *display, const struct timebase *base,
                       struct expectation *out, struct error *err)
{
    static const char keyword[] = " where ";
    struct error problem = { 0 };
    char *copy = memory_text(text);
    char *where = strstr(copy + strcspn(copy, "<=>"), keyword);

    *out = (struct expectation){ .where = where ? NEW(struct expectation) : NULL };
    if (where)
        *where = '\0';

    bool ok = parse_part(copy, display, base, out, &problem) &&
              (!where || parse_part(where + strlen(keyword), display, base, out->where, &problem));

    if (!ok) {
        error_set(err, "--expect '%.100s': %s", text, problem.text);
        expectation_free(out);
    }
    free(copy);
    return ok;
}

void expectation_free(struct expectation *expectation)
{
    if (expectation->where)
        expectation_free(expectation->where);
    free(expectation->where);
    free(expectation->signal);
    free(expectation->line);
    free(expectation->conditions.items);
    *expectation = (struct expectation){ 0 };
}

const struct condition *expectation_condition(const struct expectation *expectation,
                                              const struct result_type *type,
                                              const struct plan *plan, const struct column *column)
{
    if ((expectation->line && strcmp(expectation->line, column->name) != 0) ||
        (expectation->signal && !condition_means(expectation->signal, column->name)) ||
        (type->is_of && !type->is_of(column)))
        return NULL;
    for (size_t i = 0; i < expectation->conditions.count; i++) {
        const struct typed_condition *each = &expectation->conditions.items[i];

        if (each->type == type && field_is_of(each->condition.field, plan) &&
            (!expectation->line || column->sensor == (each->condition.field == &real_line_field)))
            return &each->condition;
    }
    return NULL;
}
