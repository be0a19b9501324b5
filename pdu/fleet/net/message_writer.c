/* Writes messages. */
#include <jansson.h>
#include <string.h>

#include "base/text.h"
#include "pdu/fleet/message.h"
#include "signals-lib/results/body.h"
#include "signals-lib/results/record_names.h"

enum { STAMP_BYTES = 192 }; /* for a stamp, and "leaving" */

struct message_writer {
    json_t *root;
    size_t size, limit; /* of its text, once it is stamped */
};

/* Jansson takes only UTF-8, and a file's name, for one, need not be that. */
static json_t *make_text(const char *text)
{
    struct buffer valid = { 0 };

    while (*text)
        text_add(&valid, text_next(&text));

    json_t *value = json_string(buffer_text(&valid));

    buffer_free(&valid);
    return value;
}

/* Its integers are signed, and femtoseconds pass those in three hours. */
static json_t *make_number(uint64_t number)
{
    return number <= INT64_MAX ? json_integer((json_int_t)number)
                               : json_sprintf("%" PRIu64, number);
}

static json_t *make_ratio(struct ratio ratio)
{
    return json_sprintf("%" PRIu64 "/%" PRIu64, ratio.num, ratio.den);
}

static json_t *make_words(const word_list *words)
{
    json_t *list = json_array();

    for (size_t i = 0; i < words->count; i++)
        json_array_append_new(list, make_text(words->items[i]));
    return list;
}

static size_t size_of(const json_t *value)
{
    return json_dumpb(value, NULL, 0, JSON_COMPACT);
}

struct message_writer *message_begin(const struct message_header *header, size_t limit)
{
    struct message_writer *writer = NEW(struct message_writer);

    writer->root =
        json_pack("{si so so so so so so so s[]}", "probetop", MESSAGE_VERSION, "node",
                  make_text(header->node), "groups", make_words(&header->groups), "offers",
                  make_words(&header->offers), "source", make_text(header->source), "tick",
                  make_ratio(header->tick), "run", make_number(header->run), "origin",
                  make_number(header->origin_ns), "items");
    writer->size = size_of(writer->root) + STAMP_BYTES;
    writer->limit = limit;
    return writer;
}

/* Takes the item over. */
static bool add_item(struct message_writer *writer, json_t *item)
{
    size_t size = writer->size + size_of(item) + 1;

    if (size > writer->limit) {
        json_decref(item);
        return false;
    }
    writer->size = size;
    json_array_append_new(json_object_get(writer->root, "items"), item);
    return true;
}

static json_t *make_kind(const struct plan *plan, const struct column *column)
{
    json_int_t width = (json_int_t)column->width;

    if (column->word && column->sensor)
        return json_string(width == 32 ? "float" : "double");
    if (column->word)
        return json_integer(column->is_signed ? -width : width);
    if (column->bus || column->was_bus)
        return json_string("bus");
    return json_string(column->sensor ? "sensor" : plan->durations ? "timer" : "wire");
}

static void set_columns(json_t *item, const struct plan *plan)
{
    json_t *signals = json_array();
    json_t *kinds = json_array();
    bool all_wires = true;

    for (size_t i = 0; i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];

        json_array_append_new(signals, make_text(column->name));
        json_array_append_new(kinds, make_kind(plan, column));
        all_wires &= !column->word && !column->sensor && !column->bus && !column->was_bus &&
                     !plan->durations;
    }
    json_object_set_new(item, "signals", signals);
    if (!all_wires)
        json_object_set(item, "kinds", kinds);
    json_decref(kinds);
}

static void set_name(void *list, size_t column, uint64_t value, const char *text)
{
    json_object_set_new(json_object_get(json_array_get(list, column), "values"),
                        label_printf("0x%" PRIx64, value).text, make_text(text));
}

static void set_names(json_t *item, const struct plan *plan, const struct record *record)
{
    json_t *list = json_array();

    for (size_t i = 0; i < plan->columns.count; i++) {
        const struct value_names *names = plan->columns.items[i].names;

        json_array_append_new(
            list, names ? json_pack("{si s{}}", "kind", (int)value_names_kind(names), "values")
                        : json_null());
    }
    record_names_each(plan, record, set_name, list);
    json_object_set_new(item, "names", list);
}

static void set_times(json_t *item, const struct record *record)
{
    json_object_set_new(item, "start", make_number(record->start));
    json_object_set_new(item, "end", make_number(record->end));
}

bool message_add_display(struct message_writer *writer, const struct plan *plan,
                         const struct record *record, bool partial)
{
    json_t *item = json_pack("{si}", "display", plan->unit + 1);
    char *words = display_text(&plan->display);
    struct buffer results = { 0 };

    if (partial) {
        json_object_set_new(item, "partial", json_true());
    } else {
        json_object_set_new(item, "words", make_text(words));
        json_object_set_new(item, "interval", make_ratio(plan->interval));
    }
    set_columns(item, plan);
    if (plan_has_names(plan))
        set_names(item, plan, record);
    if (record) {
        set_times(item, record);
        json_object_set_new(item, "covered", make_number(record->covered));
        body_encode(&results, plan, record);
        json_object_set_new(item, "results", make_text(buffer_text(&results)));
    }
    buffer_free(&results);
    free(words);
    return add_item(writer, item);
}

bool message_add_gap(struct message_writer *writer, const struct record *gap)
{
    json_t *item = json_pack("{so}", "gap", make_text(gap->text ? gap->text : ""));

    set_times(item, gap);
    return add_item(writer, item);
}

char *message_end(struct message_writer *writer, bool leaving)
{
    if (leaving)
        json_object_set_new(writer->root, "leaving", json_true());

    char *text = json_dumps(writer->root, JSON_COMPACT);

    json_decref(writer->root);
    free(writer);
    return text;
}

char *message_stamp(const char *text, const struct stamp *stamp)
{
    json_t *root = json_loads(text, 0, NULL);

    json_object_update_new(root,
                           json_pack("{so so sI so}", "spool", make_text(stamp->spool), "number",
                                     make_number(stamp->number), "skew", (json_int_t)stamp->skew_ns,
                                     "claim", make_number(stamp->claim_ns)));

    /* What a damaged spool holds goes as it is, and viewers tell of it. */
    char *stamped = root ? json_dumps(root, JSON_COMPACT) : memory_text(text);

    json_decref(root);
    return stamped;
}
