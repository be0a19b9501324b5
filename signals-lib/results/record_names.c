#include "signals-lib/results/record_names.h"

#include <string.h>

#include "signals-lib/names/naming.h"

enum { SHORT_TABLE = 256, LEARNED_MAX = 1 << 17, MERGED_BYTES = 200 };

struct walk {
    name_visitor *visit;
    void *context;
};

bool plan_has_names(const struct plan *plan)
{
    for (size_t i = 0; !plan_has_lines(plan) && i < plan->columns.count; i++)
        if (plan->columns.items[i].names)
            return true;
    return false;
}

static bool is_short(const struct value_names *names)
{
    return value_names_kind(names) == NAMES_OF_VALUES && value_names_count(names) <= SHORT_TABLE;
}

static void visit_value(const struct walk *walk, const struct plan *plan,
                        const struct column *column, uint64_t value)
{
    const char *text = column_value_name(column, value);

    if (text && !is_short(column->names))
        walk->visit(walk->context, (size_t)(column - plan->columns.items), value, text);
}

static void visit_result(void *context, const struct result *result)
{
    const struct plan *plan = result->plan;

    for (const struct field *field = result->type->fields; field->name; field++) {
        struct field_value value =
            (field->type == FIELD_WORD || field->type == FIELD_VALUES) && field_is_of(field, plan)
                ? field_get(field, result)
                : FIELD_NULL;

        if (value.den && field->type == FIELD_WORD && value.column && !value.unknown)
            visit_value(context, plan, value.column, (uint64_t)value.num);
        for (size_t i = 0; field->type == FIELD_VALUES && i < value.num; i++)
            if (!value.values[i].unknown)
                visit_value(context, plan, &value.column[i], value.values[i].bits);
    }
    for (size_t i = 0; records_of(plan)->momentary && i < plan->columns.count; i++)
        if (plan->columns.items[i].names &&
            !column_unknown(&plan->columns.items[i], result->record))
            visit_value(context, plan, &plan->columns.items[i],
                        column_value(&plan->columns.items[i], result->record));
}

void record_names_each(const struct plan *plan, const struct record *record, name_visitor *visit,
                       void *context)
{
    bool any_long = false;

    for (size_t i = 0; !plan_has_lines(plan) && i < plan->columns.count; i++) {
        const struct value_names *names = plan->columns.items[i].names;

        any_long |= !is_short(names);
        for (size_t j = 0; is_short(names) && j < value_names_count(names); j++)
            visit(context, i, value_names_at(names, j)->first, value_names_at(names, j)->text);
    }
    if (!record || !any_long)
        return;
    results_each_measured(plan, record, visit_result, &(struct walk){ visit, context });
    if (results_have_of_run(plan))
        results_each_of_run(plan, record, visit_result, &(struct walk){ visit, context });
}

static bool tables_agree(const struct value_names *a, const struct value_names *b)
{
    bool agree = !a == !b && value_names_kind(a) == value_names_kind(b);

    for (size_t i = 0; agree && a != b && i < value_names_count(a); i++) {
        const struct value_name *own = value_names_at(a, i);
        const struct value_name *other = value_names_find(b, own->first);

        agree = !other || strcmp(own->text, other->text) == 0;
    }
    return agree;
}

bool plan_names_agree(const struct plan *a, const struct plan *b)
{
    for (size_t i = 0; !plan_has_lines(a) && i < MIN(a->columns.count, b->columns.count); i++)
        if (!tables_agree(a->columns.items[i].names, b->columns.items[i].names))
            return false;
    return true;
}

void column_own_names(struct column *column)
{
    struct value_names *shared = column->names;

    if (!shared)
        return;
    column->names = value_names_new(value_names_kind(shared));
    for (size_t i = 0; is_short(shared) && i < value_names_count(shared); i++)
        value_names_add(column->names, *value_names_at(shared, i));
    value_names_free(shared);
}

bool column_learn_name(struct column *column, uint64_t value, const char *text)
{
    return column->names && value_names_count(column->names) < LEARNED_MAX &&
           value_names_add(column->names, (struct value_name){ value, value, value, text });
}

void column_merge_name(struct column *column, uint64_t value, const char *text)
{
    const char *old =
        column_learn_name(column, value, text) ? NULL : column_value_name(column, value);
    char *all = old && strcmp(old, text) != 0 ? memory_format(" or %s or ", old) : NULL;
    char *own = all ? memory_format(" or %s or ", text) : NULL;

    if (all && !strstr(all, own) && strlen(old) < MERGED_BYTES) {
        char *both = memory_format("%s or %s", old, text);

        value_names_rename(column->names, value, both);
        free(both);
    }
    free(all);
    free(own);
}

const struct column *plan_sole_word(const struct plan *plan)
{
    const struct measurement_class *class = measurement_of(plan);
    const struct column *sole = NULL;

    for (size_t i = 0; i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];

        if (!column->word &&
            !(plan->columns.count == 1 && !plan_has_lines(plan) && class->takes_words))
            continue;
        if (sole && class->arguments != ARGUMENTS_ONE)
            return NULL;
        sole = column;
    }
    return sole;
}

bool column_take_names(struct column *column, const struct display *display,
                       const struct scope *scope, struct error *err)
{
    const char *list = display->options[DISPLAY_NAMES];
    struct node_word word = { .width = column->width, .is_signed = column->is_signed };
    bool by_line = display_says(display, DISPLAY_WORD_BY, "line");

    if (!list && scope->restricted)
        return FAIL(err, "--elf reads a file, which --restricted does not allow; leave it out");
    value_names_free(column->names);
    column->names =
        list ? naming_from_list(list, &word, err)
             : naming_from_file(display->options[DISPLAY_ELF],
                                by_line ? NAMES_OF_LINES : NAMES_OF_FUNCTIONS, &word, err);
    return column->names || FAIL_AT(err, list ? "--names" : "--elf");
}
