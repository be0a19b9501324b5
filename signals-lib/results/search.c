/* A condition is SIGNAL [FIELD] COMPARISON VALUE [where FIELD COMPARISON VALUE]. */
#include "signals-lib/results/search.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "signals-lib/names/value_names.h"
#include "signals-lib/results/condition.h"

struct search {
    enum search_kind kind;
    char *text; /* the signal, or what an alert or frame must contain */
    const struct result_type *type;
    struct condition condition; /* for the worst, only its field */
    struct condition where;     /* chooses among a record's results, if it has a field */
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

/* A type may have several fields of one name, as a spectrum's max is a time or a duty. */
static const struct field *field_of_plan(const struct search *search, const char *name,
                                         const struct plan *plan)
{
    for (const struct field *field = search->type->fields; field->name; field++)
        if (strcmp(field->name, name) == 0 && field_is_of(field, plan))
            return field;
    return NULL;
}

static bool suits(const struct search *search, const struct field *field, const struct plan *plan)
{
    return field_is_of(field, plan) &&
           ((field->type != FIELD_LENGTH && field->type != FIELD_SPREAD) ||
            plan_base(plan, &search->source)->cycles == search->base.cycles);
}

static bool has_field(const struct search *search, const struct plan *plan, size_t column)
{
    return result_type_is_of(search->type, plan) && column < plan_subject_count(plan) &&
           field_of_plan(search, search->condition.field->name, plan) &&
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
    const char *usual = sensor ? "value" : timed || (spectrum && !counted) ? "max" : "duty";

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

/* A slip in a name would match nothing, or with != everything. */
static bool check_name(const struct condition *condition, const struct plan *plan,
                       struct error *err)
{
    const struct column *key = &plan->columns.items[plan->columns.count - 1];

    return !*condition->name || value_names_find_text(key->names, condition->name, NULL) ||
           value_names_refuse(key->names, key->name, condition->name, err);
}

/* Takes the field of that name from the signal's first display that suits the bound, if any. */
static bool settle(struct search *search, const struct contents *contents, const char *name,
                   const char *bound, struct condition *out, struct error *err)
{
    struct error problem;

    error_set(&problem, "no display of \"%.100s\" has a field \"%.60s\"; name one of its records'",
              search->text, name);
    for (size_t i = 0; i < contents->plan_count; i++) {
        const struct plan *plan = contents->plans[i];
        struct condition trial = { field_of_plan(search, name, plan), .outcomes = out->outcomes };

        if (trial.field && has_subject(search, plan) &&
            (!search->where.field || suits(search, search->where.field, plan)) &&
            (!bound || (condition_parse_bound(&trial, bound, &search->base, &problem) &&
                        check_name(&trial, plan, &problem)))) {
            *out = trial;
            return true;
        }
    }
    return FAIL(err, "%s", problem.text);
}

static bool parse_where(struct search *search, const struct contents *contents, char *text,
                        struct error *err)
{
    struct condition_parts parts;

    if (!condition_split(text, &parts))
        return FAIL(err, "\"where %.100s\" compares nothing; write such as \"where by == motor\"",
                    text);
    search->where.outcomes = parts.outcomes;
    return settle(search, contents, parts.subject, parts.value, &search->where, err);
}

static bool parse(struct search *search, const struct recorded_scope *scope, char *text,
                  struct error *err)
{
    static const char keyword[] = " where ";
    bool compares = search->kind == SEARCH_CONDITION;
    char *where = strstr(text + (compares ? strcspn(text, "<=>") : 0), keyword);

    if (where)
        *where = '\0';

    struct condition_parts parts = { text_trim(text), .value = "" };

    if (compares && !condition_split(text, &parts))
        return FAIL(err,
                    "\"%.100s\" compares nothing; write such as \"busy > 90%%\", "
                    "\"irq pulses >= 100\" or \"irq p99 > 2ms\"",
                    text);
    search->condition.outcomes = parts.outcomes;
    if (!parse_subject(search, scope, parts.subject, parts.value, err))
        return false;
    choose_base(search, scope->contents, parts.value);
    return (!where || parse_where(search, scope->contents, where + strlen(keyword), err)) &&
           settle(search, scope->contents, search->condition.field->name,
                  compares ? parts.value : NULL, &search->condition, err);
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
    if (kind == SEARCH_CONDITION || kind == SEARCH_WORST)
        ok = parse(search, scope, copy, err);
    else
        search->text = memory_text(copy);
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
    return has_subject(search, plan) && suits(search, search->condition.field, plan) &&
           (!search->where.field || suits(search, search->where.field, plan));
}

/* Of a record's results, which may be one for each key. */
struct finding {
    const struct search *search;
    double highest; /* NAN for none */
    bool met;       /* by any */
};

static bool meets(const struct search *search, const struct condition *condition,
                  const struct result *result)
{
    return condition->outcomes &
           condition_compare(condition, field_get(condition->field, result), &search->base);
}

static void look_at(void *context, const struct result *result)
{
    struct finding *finding = context;
    const struct search *search = finding->search;
    const struct field *field = search->condition.field;

    if (result->type != search->type || result->covered == 0 ||
        strcmp(result->column->name, search->text) != 0 ||
        (search->where.field && !meets(search, &search->where, result)))
        return;
    finding->highest =
        fmax(finding->highest, field_number(field, field_get(field, result), &search->base));
    finding->met |= search->kind == SEARCH_WORST ? !isnan(finding->highest)
                                                 : meets(search, &search->condition, result);
}

static struct finding examine(const struct search *search, const struct entry *entry)
{
    struct finding finding = { search, .highest = (double)NAN };

    if (entry->plan && search_concerns(search, entry->plan))
        results_each_measured(entry->plan, &entry->record, look_at, &finding);
    return finding;
}

double search_value(const struct search *search, const struct entry *entry)
{
    return examine(search, entry).highest;
}

bool search_matches(const struct search *search, const struct entry *entry)
{
    if (search->kind == SEARCH_ALERT)
        return entry->kind == ENTRY_ALERT && strstr(entry->text, search->text);
    if (search->kind == SEARCH_FRAME)
        return entry->kind == ENTRY_FRAME &&
               (strstr(entry->title, search->text) || strstr(entry->text, search->text));
    return examine(search, entry).met;
}
