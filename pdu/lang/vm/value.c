#include "pdu/lang/vm/value.h"

#include <math.h>
#include <string.h>

enum { NESTING_MAX = 100, VISITS_MAX = 1 << 24, MALLOC_OVERHEAD = 16 };

static size_t bytes_held;

static size_t string_size(size_t length)
{
    return sizeof(struct string) + length + 1 + MALLOC_OVERHEAD;
}

static size_t list_size(const struct list *list)
{
    return sizeof *list + list->of.capacity * sizeof(struct value) + 2 * (size_t)MALLOC_OVERHEAD;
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
    string->length = length;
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

void value_add(struct value list, struct value item)
{
    bytes_held -= list_size(list.list);
    ARRAY_PUSH(list.list->of, item);
    bytes_held += list_size(list.list);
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
        return FAIL(err, "a list cannot hold itself; put in a copy, such as list + []");

    bool apart = walk_enter(walk, item.list, err);

    for (size_t i = 0; apart && i < item.list->of.count; i++)
        apart = check_apart(list, item.list->of.items[i], walk, err);
    walk->depth--;
    return apart;
}

bool value_put(struct value list, size_t index, struct value item, struct error *err)
{
    bool grows = index == list.list->of.capacity;

    if (!check_apart(list.list, item, &(struct walk){ .depth = 1 }, err) ||
        (grows && !value_check_memory(list_size(list.list), err)))
        return false;
    if (index == list.list->of.count)
        value_add(list, VALUE_NONE);

    struct value old = list.list->of.items[index];

    list.list->of.items[index] = value_share(item);
    value_release(old);
    return true;
}

bool value_locate(struct value list, struct value index, size_t *out, struct error *err)
{
    i128 place = 0;

    if (list.type != TYPE_LIST)
        return FAIL(err, "only a list has items, and this is %s", value_type_name(list));
    if (!value_to_whole(index, &place))
        return FAIL(err, "an index must be a whole number, and this is %s",
                    value_is_number(index) ? "a fraction; see floor()" : value_type_name(index));

    i128 count = (i128)list.list->of.count;

    *out = (size_t)(place < 0 ? place + count : place);
    return (place >= -count && place < count) ||
           FAIL(err, "there is no item %.0f: the list has %zu, counted from 0", (double)place,
                list.list->of.count);
}

static void drop_one(struct value value, struct list **doomed)
{
    if (value.type == TYPE_STRING && --value.string->references == 0) {
        bytes_held -= string_size(value.string->length);
        free(value.string);
    } else if (type_has_items(value.type) && --value.list->references == 0) {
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
        free(list->of.items);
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
        [TYPE_RECORD] = "a record",
    };

    return names[value.type];
}
