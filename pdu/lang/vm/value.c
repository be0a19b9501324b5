#include "pdu/lang/vm/value.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

enum { NESTING_MAX = 100, VISITS_MAX = 1 << 24, MALLOC_OVERHEAD = 16 };

static size_t bytes_held;

static size_t string_size(size_t length)
{
    return sizeof(struct string) + length + 1 + MALLOC_OVERHEAD;
}

static size_t list_size(const struct list *list)
{
    size_t each = sizeof(struct value) + (list->index ? sizeof(uint64_t) : 0);

    return sizeof *list + (list->skipped + list->of.capacity) * each + 2 * (size_t)MALLOC_OVERHEAD;
}

bool value_check_memory(size_t more, struct error *err)
{
    return add_saturating(bytes_held, more) <= (size_t)VALUE_MEMORY_MIB << 20 ||
           FAIL(err, "the program's strings and lists would pass the limit of %d MiB; keep less",
                VALUE_MEMORY_MIB);
}

struct value value_slice(const char *text, size_t length)
{
    struct string *string = memory_new(1, sizeof *string + length + 1);

    string->references = 1;
    string->length = string->capacity = length;
    memcpy(string->text, text, length);
    bytes_held += string_size(length);
    return (struct value){ .type = TYPE_STRING, .string = string };
}

struct value value_string(const char *text)
{
    return value_slice(text, strlen(text));
}

struct value value_record(const char *const *fields)
{
    struct list *list = NEW(struct list);

    list->references = 1;
    list->fields = fields;
    bytes_held += list_size(list);
    return (struct value){ .type = fields ? TYPE_RECORD : TYPE_LIST, .list = list };
}

struct value value_list(void)
{
    return value_record(NULL);
}

static bool are_same_names(const char *const *kept, const char *const *names, size_t count)
{
    size_t i = 0;

    while (i < count && kept[i] && strcmp(kept[i], names[i]) == 0)
        i++;
    return i == count && !kept[i];
}

const char *const *value_fields(const char *const *names, size_t count)
{
    static ARRAY(const char **) known;

    for (size_t i = 0; i < known.count; i++)
        if (are_same_names(known.items[i], names, count))
            return known.items[i];

    const char **kept = memory_new(count + 1, sizeof *kept);

    for (size_t i = 0; i < count; i++)
        kept[i] = memory_text(names[i]);
    ARRAY_PUSH(known, kept);
    return kept;
}

static void take_back_skipped(struct list *list)
{
    if (list->skipped == 0)
        return;
    list->of.items = memmove(list->of.items - list->skipped, list->of.items,
                             list->of.count * sizeof *list->of.items);
    list->of.capacity += list->skipped;
    list->skipped = 0;
}

/* With room for half as many again, a queue's items are moved only now and then. */
static void make_room(struct list *list)
{
    bytes_held -= list_size(list);
    take_back_skipped(list);
    ARRAY_RESERVE(list->of, list->of.count + list->of.count / 2 + 1);
    bytes_held += list_size(list);
}

void value_add(struct value list, struct value item)
{
    if (list.list->of.count == list.list->of.capacity)
        make_room(list.list);
    list.list->of.items[list.list->of.count++] = item;
}

struct value value_take(struct value list, size_t index)
{
    struct value *items = list.list->of.items;
    struct value item = items[index];
    size_t after = --list.list->of.count - index;

    if (after <= index) {
        memmove(items + index, items + index + 1, after * sizeof *items);
        return item;
    }
    list.list->of.items = memmove(items + 1, items, index * sizeof *items);
    list.list->of.capacity--;
    list.list->skipped++;
    return item;
}

size_t value_count_characters(struct value string)
{
    for (const char *at = string.string->characters ? "" : string.string->text; *at;
         string.string->characters++)
        text_next(&at);
    return string.string->characters;
}

static bool extend_string(struct value *value, struct value more, struct error *err)
{
    struct string *string = value->string;
    size_t length = string->length + more.string->length;

    if (length > string->capacity) {
        size_t capacity = MAX(length, string->capacity + string->capacity / 2);
        size_t size = sizeof *string + capacity + 1;

        if (!value_check_memory(capacity - string->capacity, err))
            return false;
        bytes_held += capacity - string->capacity;
        string = memcpy(memory_new(1, size), string, sizeof *string + string->length);
        string->capacity = capacity;
        free(value->string);
        value->string = string;
    }
    memcpy(string->text + string->length, more.string->text, more.string->length + 1);
    string->length = length;
    if (string->characters)
        string->characters += value_count_characters(more);
    return true;
}

bool value_extend(struct value *value, struct value more, struct error *err)
{
    if (value->type == TYPE_STRING)
        return extend_string(value, more, err);
    if (!value_check_memory(2 * more.list->of.count * sizeof more, err))
        return false;
    for (size_t i = 0; i < more.list->of.count; i++)
        value_add(*value, value_share(more.list->of.items[i]));
    return value_check_memory(0, err);
}

bool walk_enter(struct walk *walk, const struct list *list, struct error *err)
{
    walk->visits += list->of.count + 1;
    if (++walk->depth > NESTING_MAX)
        return FAIL(err, "these lists are nested more than %d deep; flatten them", NESTING_MAX);
    return walk->visits <= VISITS_MAX ||
           FAIL(err, "these lists hold more than %d items together; use fewer", VISITS_MAX);
}

static bool check_apart(const struct list *list, struct value item, struct walk *walk,
                        struct error *err)
{
    if (!type_has_items(item.type))
        return true;
    if (item.list == list)
        return FAIL(err, "%s cannot hold itself; put in a copy, such as %s", value_type_name(item),
                    item.type == TYPE_MAP ? "map + {}" : "list + []");

    bool apart = walk_enter(walk, item.list, err);

    for (size_t i = 0; apart && i < item.list->of.count; i++)
        apart = check_apart(list, item.list->of.items[i], walk, err);
    walk->depth--;
    return apart;
}

bool value_check_apart(struct value holder, struct value item, struct error *err)
{
    return check_apart(holder.list, item, &(struct walk){ .depth = 1 }, err);
}

bool value_put(struct value list, size_t index, struct value item, struct error *err)
{
    if (index == list.list->of.count) {
        bool grows = index == list.list->of.capacity && list.list->skipped == 0;
        bool ok = value_check_apart(list, item, err) &&
                  (!grows || value_check_memory(list_size(list.list), err));

        if (ok)
            value_add(list, value_share(item));
        return ok;
    }

    struct value *place = &list.list->of.items[index];

    /* After `m[key] += [x]` it is there already, and is not walked through again. */
    if (type_has_items(item.type) && place->type == item.type && place->list == item.list)
        return true;
    if (!value_check_apart(list, item, err))
        return false;
    value_store(place, value_share(item));
    return true;
}

bool value_locate(struct value list, struct value index, size_t *out, struct error *err)
{
    i128 place = 0;

    if (list.type != TYPE_LIST)
        return FAIL(err, "only a list or a map has items, and this is %s", value_type_name(list));
    if (!value_to_whole(index, &place))
        return FAIL(err, "an index must be a whole number, and this is %s",
                    value_is_number(index) ? "a fraction; see floor()" : value_type_name(index));

    i128 count = (i128)list.list->of.count;

    *out = (size_t)(place < 0 ? place + count : place);
    return (place >= -count && place < count) ||
           FAIL(err, "there is no item %.0f: the list has %zu, counted from 0", (double)place,
                list.list->of.count);
}

bool value_locate_field(struct value record, const char *name, size_t *out, struct error *err)
{
    struct buffer names = { 0 };

    for (*out = 0; *out < record.list->of.count; ++*out)
        if (strcmp(record.list->fields[*out], name) == 0)
            return true;
    for (size_t i = 0; i < record.list->of.count; i++)
        buffer_printf(&names, " %s", record.list->fields[i]);
    error_set(err, "this record has no \"%.60s\"; its fields are%s", name, buffer_text(&names));
    buffer_free(&names);
    return false;
}

static void drop_one(struct value value, struct list **doomed)
{
    if (!type_is_shared(value.type) || --*value.references > 0)
        return;
    if (value.type == TYPE_STRING) {
        bytes_held -= string_size(value.string->capacity);
        free(value.string);
    } else if (type_has_items(value.type)) {
        value.list->next_doomed = *doomed;
        *doomed = value.list;
    }
}

/* Without recursion, since `x = [x]` can nest lists to any depth. */
void value_drop(struct value counted)
{
    struct list *doomed = NULL;

    drop_one(counted, &doomed);
    while (doomed) {
        struct list *list = doomed;

        doomed = list->next_doomed;
        for (size_t i = 0; i < list->of.count; i++)
            drop_one(list->of.items[i], &doomed);
        bytes_held -= list_size(list);
        take_back_skipped(list);
        free(list->of.items);
        free(list->index);
        free(list);
    }
}

bool value_to_whole(struct value value, i128 *out)
{
    bool real =
        value.type == TYPE_REAL && value.real == floor(value.real) && fabs(value.real) < 0x1p100;

    *out = real ? (i128)value.real : value.type == TYPE_WHOLE ? value.whole : 0;
    return real || value.type == TYPE_WHOLE;
}

const char *value_type_name(struct value value)
{
    static const char *const names[] = {
        [TYPE_UNSET] = "nothing",   [TYPE_NONE] = "none",       [TYPE_TRUTH] = "true or false",
        [TYPE_WHOLE] = "a number",  [TYPE_REAL] = "a number",   [TYPE_TIME] = "a time",
        [TYPE_SIGNAL] = "a signal", [TYPE_STRING] = "a string", [TYPE_LIST] = "a list",
        [TYPE_RECORD] = "a record", [TYPE_MAP] = "a map",       [TYPE_DATE] = "a date",
    };

    return names[value.type];
}
