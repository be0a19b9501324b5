/* Reads messages, which anyone who can reach the servers may have written. */
#include <jansson.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "pdu/fleet/address.h"
#include "pdu/fleet/message.h"
#include "signals-lib/results/record_names.h"

static bool refuse(const char *field, struct error *err)
{
    return FAIL(err, "its field \"%s\" is missing or wrong", field);
}

static bool read_number(const json_t *object, const char *field, uint64_t *out, struct error *err)
{
    const json_t *value = json_object_get(object, field);

    *out = (uint64_t)json_integer_value(value);
    if (json_is_string(value))
        return units_parse_whole(json_string_value(value), (uint64_t)INT64_MAX + 1, UINT64_MAX, out,
                                 err) ||
               refuse(field, err);
    return (json_is_integer(value) && json_integer_value(value) >= 0) || refuse(field, err);
}

static bool read_text(const json_t *object, const char *field, char **out, struct error *err)
{
    *out = memory_text(json_string_value(json_object_get(object, field)));
    return *out || refuse(field, err);
}

static bool read_ratio(const json_t *object, const char *field, struct ratio *out,
                       struct error *err)
{
    const char *text = json_string_value(json_object_get(object, field));
    struct ratio num = { 0, 1 };
    struct ratio den = { 0, 1 };

    return (text && units_scan_decimal(&text, &num) && *text++ == '/' &&
            units_scan_decimal(&text, &den) && !*text && den.num != 0 &&
            ratio_divide(num, den, out)) ||
           refuse(field, err);
}

/* What is wrong among them is passed over, and leaves a value without its name. */
static void read_names(json_t *object, struct column *column)
{
    json_int_t kind = json_integer_value(json_object_get(object, "kind"));
    const char *key = NULL;
    json_t *text = NULL;
    uint64_t value = 0;

    if (!json_is_object(object) || kind < 0 || kind >= NAMES_KINDS || column->width > ISA_WORD_BITS)
        return;
    column->names = value_names_new((enum names_kind)kind);
    json_object_foreach(json_object_get(object, "values"), key, text)
    {
        if (json_is_string(text) &&
            units_parse_whole(key, 0, UINT64_MAX, &value, &(struct error){ 0 }))
            column_learn_name(column, value, json_string_value(text));
    }
}

static bool read_columns(const json_t *object, const char *node, struct plan *plan,
                         struct error *err)
{
    const json_t *signals = json_object_get(object, "signals");
    const json_t *kinds = json_object_get(object, "kinds");
    struct buffer name = { 0 };
    size_t lines = 0;

    for (size_t i = 0; i < json_array_size(signals); i++) {
        const char *signal = json_string_value(json_array_get(signals, i));
        const char *kind = json_string_value(json_array_get(kinds, i));
        bool real = kind && text_is_one_of(kind, "float double");
        json_int_t width = !real          ? json_integer_value(json_array_get(kinds, i))
                           : *kind == 'f' ? 32
                                          : 64;
        struct column column = { .first = lines,
                                 .width = width < 0 ? -(size_t)width : (size_t)MAX(width, 1),
                                 .word = width != 0,
                                 .is_signed = width < 0,
                                 .was_bus = kind && strcmp(kind, "bus") == 0,
                                 .sensor = real || (kind && strcmp(kind, "sensor") == 0) };

        if (!signal || column.width > plan_widest_column(plan) ||
            (lines += column.width) > plan_lines_max(plan))
            break;
        plan->durations |= kind && strcmp(kind, "timer") == 0;
        name.size = 0;
        buffer_add_text(&name, node);
        buffer_add_text(&name, "/");
        buffer_add_text(&name, signal);
        column.name = memory_text(buffer_text(&name));
        read_names(json_array_get(json_object_get(object, "names"), i), &column);
        ARRAY_PUSH(plan->columns, column);
    }
    buffer_free(&name);
    if (!json_is_array(signals) || plan->columns.count < json_array_size(signals))
        return refuse("signals", err);
    ARRAY_RESERVE(plan->nodes, lines); /* which leaves them 0, as a diskette does */
    plan->nodes.count = lines;
    return true;
}

static bool read_times(const json_t *object, struct message_item *item, struct error *err)
{
    return read_number(object, "start", &item->start, err) &&
           read_number(object, "end", &item->end, err) &&
           (item->start <= item->end || refuse("end", err));
}

static bool read_words(const json_t *object, struct plan *plan, struct error *err)
{
    const char *words = json_string_value(json_object_get(object, "words"));
    struct display display;

    if (!words)
        return refuse("words", err);
    if (json_array_size(json_object_get(object, "signals")) == 0)
        return refuse("signals", err);
    if (!display_parse(words, &display, err))
        return false;
    plan->display = display;
    return read_ratio(object, "interval", &plan->interval, err);
}

static bool read_display(const json_t *object, const char *node, struct message_item *item,
                         struct error *err)
{
    uint64_t number = 0;

    item->plan = NEW(struct plan);
    item->partial = json_is_true(json_object_get(object, "partial"));
    if (!read_number(object, "display", &number, err) || number < 1 || number > ISA_UNITS)
        return refuse("display", err);
    item->plan->unit = (uint16_t)(number - 1);
    if ((!item->partial && !read_words(object, item->plan, err)) ||
        !read_columns(object, node, item->plan, err))
        return false;
    return (!item->partial && !json_object_get(object, "results")) ||
           (read_text(object, "results", &item->text, err) && read_times(object, item, err) &&
            read_number(object, "covered", &item->covered, err) &&
            (item->covered <= item->end - item->start || refuse("covered", err)));
}

static bool read_items(const json_t *root, struct message *out, struct error *err)
{
    const json_t *items = json_object_get(root, "items");
    bool ok = json_is_array(items) || refuse("items", err);

    for (size_t i = 0; ok && i < json_array_size(items); i++) {
        const json_t *object = json_array_get(items, i);
        struct message_item item = { 0 };

        if (json_object_get(object, "display"))
            ok = read_display(object, out->header.node, &item, err);
        else if (json_object_get(object, "gap"))
            ok = read_text(object, "gap", &item.text, err) && read_times(object, &item, err);
        else
            continue;
        ARRAY_PUSH(out->items, item);
    }
    return ok;
}

static bool read_message_header(const json_t *root, struct message_header *out, struct error *err)
{
    const json_t *groups = json_object_get(root, "groups");
    const json_t *offers = json_object_get(root, "offers");

    for (size_t i = 0; i < json_array_size(offers); i++)
        if (json_is_string(json_array_get(offers, i)))
            words_add(&out->offers, json_string_value(json_array_get(offers, i)));

    for (size_t i = 0; i < json_array_size(groups); i++) {
        const char *group = json_string_value(json_array_get(groups, i));

        if (!group || !address_check_name(group, err))
            return refuse("groups", err);
        words_add(&out->groups, group);
    }
    return read_text(root, "node", &out->node, err) && address_check_name(out->node, err) &&
           read_text(root, "source", &out->source, err) &&
           read_number(root, "run", &out->run, err) && read_ratio(root, "tick", &out->tick, err) &&
           (out->tick.num != 0 || refuse("tick", err)) &&
           read_number(root, "origin", &out->origin_ns, err);
}

static bool read_root(const json_t *root, struct message *out, struct error *err)
{
    uint64_t version = 0;

    if (!read_number(root, "probetop", &version, err))
        return false;
    if (version < 1 || version > MESSAGE_VERSION)
        return FAIL(err, "it is of version %" PRIu64 "; install a newer Probetop here", version);
    if (!read_message_header(root, &out->header, err))
        return false;
    out->header.origin_ns += (uint64_t)json_integer_value(json_object_get(root, "skew"));
    out->claim_ns = (uint64_t)json_integer_value(json_object_get(root, "claim"));
    out->leaving = json_is_true(json_object_get(root, "leaving"));
    return read_text(root, "spool", &out->spool, err) &&
           read_number(root, "number", &out->number, err) && read_items(root, out, err);
}

bool message_read(const struct buffer *text, struct message *out, struct error *err)
{
    json_error_t fault;
    json_t *root = json_loadb((const char *)text->bytes, text->size, 0, &fault);

    *out = (struct message){ 0 };

    bool ok = root ? read_root(root, out, err) : FAIL(err, "it is not JSON");

    json_decref(root);
    if (!ok)
        message_free(out);
    return ok;
}
