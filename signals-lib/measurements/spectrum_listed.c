/* The `duration` results: the longest and the shortest of a whole run, each by itself. */
#include "signals-lib/measurements/spectrum.h"

struct listed {
    const struct listed_duration *duration;
    enum display_option list;
    size_t rank;
};

duration_list spectrum_list(const struct plan *plan, const struct spectrum_details *details,
                            enum display_option option)
{
    size_t count = display_number(&plan->display, option, 0);
    duration_list list = { 0 };

    if (option == DISPLAY_WORST)
        return spectrum_details_worst(details, count);
    duration_list_append(&list, &details->lists[LIST_SHORTEST]);
    duration_list_trim(&list, LIST_SHORTEST, count);
    return list;
}

static const struct listed_duration *duration_of(const struct result *result)
{
    return ((const struct listed *)result->data)->duration;
}

static struct field_value get_open(const struct result *result, size_t unused)
{
    (void)unused;
    return FIELD_WHOLE(duration_of(result)->open);
}

static struct field_value get_list(const struct result *result, size_t unused)
{
    (void)unused;
    return FIELD_STRING(display_option_table[((const struct listed *)result->data)->list].name);
}

static struct field_value get_id(const struct result *result, size_t unused)
{
    (void)unused;
    return field_word(spectrum_columns(result->plan).id, duration_of(result)->id);
}

static struct field_value get_key(const struct result *result, size_t unused)
{
    (void)unused;
    return field_word(spectrum_columns(result->plan).key, duration_of(result)->key);
}

static struct field_value get_name(const struct result *result, size_t unused)
{
    return field_word_name(get_key(result, unused));
}

static struct field_value get_values(const struct result *result, size_t unused)
{
    struct spectrum_columns columns = spectrum_columns(result->plan);

    (void)unused;
    return (struct field_value){ columns.shown_count, 1, .column = columns.shown,
                                 .values = result->data ? duration_of(result)->values : NULL };
}

static bool has_id(const struct plan *plan)
{
    return spectrum_columns(plan).id != NULL;
}

static bool has_names(const struct plan *plan)
{
    return spectrum_is_keyed(plan) && spectrum_columns(plan).key->names;
}

static bool shows(const struct plan *plan)
{
    return spectrum_columns(plan).shown != NULL;
}

static bool shows_names(const struct plan *plan)
{
    struct spectrum_columns columns = spectrum_columns(plan);

    for (size_t i = 0; i < columns.shown_count; i++)
        if (columns.shown[i].names)
            return true;
    return false;
}

#define ITEM(index) "json_extract(j.value, '$[" #index "]')"
#define IF_ANY(index) "nullif(" ITEM(index) ", 0)"
/* The shown columns follow the timed one, and that of the id if there is one. */
#define SHOWN_NAME SQL_NAME("1 + (" ITEM(3) " != 0) + v.key", "v.value")
#define NAMES_SQL "(SELECT json_group_array(" SHOWN_NAME ") FROM json_each(j.value, '$[5]') v)"

static const struct field fields[] = {
    { "start", FIELD_MOMENT, .sql = "origin + " ITEM(0) " * num / den" },
    { "length", FIELD_LENGTH, .sql = ITEM(1) " * num / den" },
    { "open", FIELD_TRUTH, get_open, .sql = ITEM(2), .appended = true },
    { "id", FIELD_WORD, get_id, .sql = IF_ANY(3), .is_of = has_id, .appended = true },
    { "by", FIELD_WORD, get_key, .sql = IF_ANY(4), .is_of = spectrum_is_keyed, .appended = true },
    { "name", FIELD_TEXT, get_name, .sql = SQL_NAME(SQL_LAST_PLACE, IF_ANY(4)), .is_of = has_names,
      .is_name = true, .appended = true },
    { "list", FIELD_TEXT, get_list, .sql = "CASE l.key WHEN 2 THEN 'shortest' ELSE 'worst' END",
      .appended = true },
    { "rank", FIELD_COUNT, field_at, offsetof(struct listed, rank), .appended = true },
    { "values", FIELD_VALUES, get_values, .sql = ITEM(5), .is_of = shows, .appended = true },
    { "names", FIELD_VALUES, get_values, .sql = NAMES_SQL, .is_of = shows_names, .is_name = true,
      .appended = true },
    { 0 },
};

/* The view has the lists of each interval. What still runs is in that of the last one alone. */
const struct result_type duration_type = {
    .name = "duration",
    .fields = fields,
    .of_run = spectrum_lists,
    .sql_columns = "start length signal display",
    .sql_from =
        "timed t CROSS JOIN columns c CROSS JOIN json_each(body, '$[32]') l\n"
        "  CROSS JOIN json_each(l.value) j\n"
        "  WHERE kind = 'spectrum' AND c.display = t.display AND place = 0 AND (l.key != 1\n"
        "  OR t.id IN (SELECT max(id) FROM entries GROUP BY display))",
};

void spectrum_each_of_run(struct result *result, result_visitor *visit, void *context)
{
    const struct record *run = result->record;
    const enum display_option lists[] = { DISPLAY_WORST, DISPLAY_SHORTEST };

    result->type = &duration_type;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        duration_list list = spectrum_list(result->plan, &run->details, lists[i]);

        for (size_t place = 0; place < list.count; place++) {
            struct elapsed time = list.items[place].time;
            struct record record = { .type = RECORD_LISTED,
                                     .unit = run->unit,
                                     .start = time.began,
                                     .end = time.began + time.length,
                                     .covered = time.length };
            struct listed listed = { &list.items[place], lists[i], place + 1 };
            struct result one = *result;

            one.record = &record;
            one.covered = time.length;
            one.data = &listed;
            visit(context, &one);
        }
        free(list.items);
    }
}
