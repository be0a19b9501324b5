/* A condition is SIGNAL [FIELD] COMPARISON VALUE. */
#include "signals-lib/results/search.h"

#include <string.h>

#include "base/text.h"
#include "signals-lib/results/condition.h"

struct search {
    enum search_kind kind;
    char *text; /* the signal, or what an alert or frame must contain */
    const struct result_type *type;
    struct condition condition; /* for the worst, only its field */
    struct timebase base;       /* of its times */
    struct timebase source;
};

/* Has the search be about the field of that name, if some type has it as one number a signal. */
static bool choose_field(struct search *search, const char *name)
{
    for (size_t i = 0; result_type_at(i); i++) {
        const struct result_type *type = result_type_at(i);
        const struct field *field = type->one_a_column ? result_type_field(type, name) : NULL;

        if (field && field->type != FIELD_COUNTS && field->type != FIELD_MOMENT &&
            field->type != FIELD_TEXT) {
            search->type = type;
            search->condition.field = field;
            return true;
        }
    }
    return false;
}

static bool has_field(const struct search *search, const struct plan *plan, size_t column)
{
    return result_type_is_of(search->type, plan) && column < plan_subject_count(plan) &&
           field_is_of(search->condition.field, plan) &&
           (!search->type->is_of || search->type->is_of(&plan->columns.items[column]));
}

static bool has_subject(const struct search *search, const struct plan *plan)
{
    for (size_t i = 0; search->condition.field && i < plan->columns.count; i++)
        if (strcmp(plan->columns.items[i].name, search->text) == 0 && has_field(search, plan, i))
            return true;
    return false;
}

/* The signals that have the search's field. The names are borrowed; free the items. */
static word_list list_signals(const struct search *search, const struct contents *contents)
{
    word_list names = { 0 };

    for (size_t i = 0; i < contents->plan_count; i++)
        for (size_t j = 0; j < contents->plans[i]->columns.count; j++)
            if (has_field(search, contents->plans[i], j))
                ARRAY_PUSH(names, contents->plans[i]->columns.items[j].name);
    return names;
}

static bool is_recorded(const struct recorded_scope *scope, const char *signal, const char *field)
{
    struct recorded_scope quiet = *scope;
    struct search trial = { 0 };
    struct error several = { 0 };

    quiet.notes = NULL;
    if (!choose_field(&trial, field))
        return false;

    word_list names = list_signals(&trial, scope->contents);
    bool found = recorded_find(&quiet, &names, signal, &several) || *several.text;

    free(names.items);
    return found;
}

static bool find_signal(struct search *search, const struct recorded_scope *scope,
                        const char *signal, struct error *err)
{
    word_list names = list_signals(search, scope->contents);
    struct suggestion near = { .typed = signal };

    for (size_t i = 0; i < names.count; i++)
        suggestion_consider(&near, names.items[i]);
    if (near.best)
        error_set(err, "%s has no %s of \"%.100s\"; did you mean %.100s?", scope->contents->path,
                  search->condition.field->name, signal, near.best);
    else
        error_set(
            err,
            "%s has no %s of \"%.100s\"; name a recorded signal, then duty, active or pulses, "
            "for a sensor value, or for a spectrum count, min, mean, max, p50, p99 or p999",
            scope->contents->path, search->condition.field->name, signal);
    search->text = memory_text(recorded_find(scope, &names, signal, err));
    loose_names_tell(scope->loose);
    free(names.items);
    return search->text != NULL;
}

/* Where none is named, a time means a spectrum's max, and anything else the duty if there is one.
 */
static bool parse_subject(struct search *search, const struct recorded_scope *scope, char *subject,
                          const char *value, struct error *err)
{
    char *space = strrchr(subject, ' ');
    bool sensor = is_recorded(scope, subject, "value");
    bool counted = is_recorded(scope, subject, "duty");
    bool spectrum = is_recorded(scope, subject, "max");
    struct duration time = { .bare = true };
    bool timed = units_parse_time(value, &time, &(struct error){ 0 }) && !time.bare;
    const char *usual = sensor                                                           ? "value"
                        : timed || (spectrum && !counted && !text_ends_with(value, "%")) ? "max"
                                                                                         : "duty";

    if (space && !sensor && !counted && !spectrum && choose_field(search, space + 1))
        *space = '\0';
    else if (!choose_field(search, usual))
        return FAIL(err, "no record has a field \"%s\"", usual);
    return find_signal(search, scope, text_trim(subject), err);
}

/* Of a signal that was recorded in both, a time is in seconds, unless the bound is a bare number.
 */
static void choose_base(struct search *search, const struct contents *contents, const char *bound)
{
    bool concerned[2] = { false };
    struct duration time = { 0 };

    for (size_t i = 0; i < contents->plan_count; i++)
        concerned[plan_is_clocked(contents->plans[i])] |= has_subject(search, contents->plans[i]);
    units_parse_time(bound, &time, &(struct error){ 0 });
    if (concerned[true] && (!concerned[false] || time.bare))
        search->base = timebase_cycles;
}

static bool parse_condition(struct search *search, const struct recorded_scope *scope, char *text,
                            struct error *err)
{
    struct condition_parts parts;

    if (!condition_split(text, &parts))
        return FAIL(err,
                    "\"%.100s\" compares nothing; write such as \"busy > 90%%\", "
                    "\"irq pulses >= 100\" or \"irq p99 > 2ms\"",
                    text);
    search->condition.outcomes = parts.outcomes;
    if (!parse_subject(search, scope, parts.subject, parts.value, err))
        return false;
    choose_base(search, scope->contents, parts.value);
    return condition_parse_bound(&search->condition, parts.value, &search->base, err);
}

struct search *search_new(const struct recorded_scope *scope, enum search_kind kind,
                          const char *text, struct error *err)
{
    struct search *search = NEW(struct search);
    char *copy = memory_text(text ? text : "");
    bool ok = true;

    *search = (struct search){ .kind = kind,
                               .base = scope->contents->info.timebase,
                               .source = scope->contents->info.timebase };
    if (kind == SEARCH_CONDITION)
        ok = parse_condition(search, scope, copy, err);
    else if (kind == SEARCH_WORST)
        ok = parse_subject(search, scope, text_trim(copy), "", err);
    else
        search->text = memory_text(copy);
    if (ok && kind == SEARCH_WORST)
        choose_base(search, scope->contents, "");
    free(copy);
    if (ok)
        return search;
    search_free(search);
    return NULL;
}

void search_free(struct search *search)
{
    if (search)
        free(search->text);
    free(search);
}

enum search_kind search_kind_of(const struct search *search)
{
    return search->kind;
}

bool search_is_for_remarks(const struct search *search)
{
    return !search->condition.field;
}

bool search_concerns(const struct search *search, const struct plan *plan)
{
    const struct field *field = search->condition.field;

    return has_subject(search, plan) &&
           ((field->type != FIELD_LENGTH && field->type != FIELD_SPREAD) ||
            plan_base(plan, &search->source)->cycles == search->base.cycles);
}

struct finding {
    const struct search *search;
    struct field_value value;
};

static void look_at(void *context, const struct result *result)
{
    struct finding *finding = context;
    const struct search *search = finding->search;

    if (result->type == search->type && result->covered > 0 &&
        strcmp(result->column->name, search->text) == 0)
        finding->value = field_get(search->condition.field, result);
}

static struct field_value find_value(const struct search *search, const struct entry *entry)
{
    struct finding finding = { search, FIELD_NULL };

    if (entry->plan && search_concerns(search, entry->plan))
        results_each_undivided(entry->plan, &entry->record, look_at, &finding);
    return finding.value;
}

double search_value(const struct search *search, const struct entry *entry)
{
    return field_number(search->condition.field, find_value(search, entry), &search->base);
}

bool search_matches(const struct search *search, const struct entry *entry)
{
    if (search->kind == SEARCH_ALERT)
        return entry->kind == ENTRY_ALERT && strstr(entry->text, search->text);
    if (search->kind == SEARCH_FRAME)
        return entry->kind == ENTRY_FRAME &&
               (strstr(entry->title, search->text) || strstr(entry->text, search->text));
    if (search->kind == SEARCH_WORST)
        return find_value(search, entry).den != 0;
    return search->condition.outcomes &
           condition_compare(&search->condition, find_value(search, entry), &search->base);
}
