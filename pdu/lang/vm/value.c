#include "pdu/lang/vm/value.h"

#include <math.h>
#include <string.h>

enum { NESTING_MOST = 100, VISITS_MOST = 1 << 24, MALLOC_OVERHEAD = 16 };

static size_t bytes_held;

static size_t string_size(size_t length)
{
    return sizeof(struct string) + length + 1 + MALLOC_OVERHEAD;
}

static size_t list_size(const struct list *list)
{
    return sizeof *list + list->of.capacity * sizeof(struct datum) + 2 * (size_t)MALLOC_OVERHEAD;
}

bool datum_check_memory(size_t more, struct error *err)
{
    return add_saturating(bytes_held, more) <= (size_t)DATUM_MEMORY_MIB << 20 ||
           FAIL(err, "the program's strings and lists would pass the limit of %d MiB; keep less",
                DATUM_MEMORY_MIB);
}

struct datum datum_slice(const char *text, size_t length)
{
    struct string *string = memory_new(1, sizeof *string + length + 1);

    string->references = 1;
    string->length = length;
    memcpy(string->text, text, length);
    bytes_held += string_size(length);
    return (struct datum){ .type = TYPE_STRING, .string = string };
}

struct datum datum_string(const char *text)
{
    return datum_slice(text, strlen(text));
}

struct datum datum_record(const char *const *fields)
{
    struct list *list = NEW(struct list);

    list->references = 1;
    list->fields = fields;
    bytes_held += list_size(list);
    return (struct datum){ .type = fields ? TYPE_RECORD : TYPE_LIST, .list = list };
}

struct datum datum_list(void)
{
    return datum_record(NULL);
}

void datum_add(struct datum list, struct datum item)
{
    bytes_held -= list_size(list.list);
    ARRAY_PUSH(list.list->of, item);
    bytes_held += list_size(list.list);
}

bool walk_enter(struct walk *walk, const struct list *list, struct error *err)
{
    walk->visits += list->of.count + 1;
    if (++walk->depth > NESTING_MOST)
        return FAIL(err, "these lists are nested more than %d deep; flatten them", NESTING_MOST);
    return walk->visits <= VISITS_MOST ||
           FAIL(err, "these lists hold more than %d items together; use fewer", VISITS_MOST);
}

static bool check_apart(const struct list *list, struct datum item, struct walk *walk,
                        struct error *err)
{
    if (item.type < TYPE_LIST)
        return true;
    if (item.list == list)
        return FAIL(err, "a list cannot hold itself; put in a copy, such as list + []");

    bool apart = walk_enter(walk, item.list, err);

    for (size_t i = 0; apart && i < item.list->of.count; i++)
        apart = check_apart(list, item.list->of.items[i], walk, err);
    walk->depth--;
    return apart;
}

bool datum_put(struct datum list, size_t index, struct datum item, struct error *err)
{
    bool grows = index == list.list->of.capacity;

    if (!check_apart(list.list, item, &(struct walk){ .depth = 1 }, err) ||
        (grows && !datum_check_memory(list_size(list.list), err)))
        return false;
    if (index == list.list->of.count)
        datum_add(list, DATUM_NONE);

    struct datum old = list.list->of.items[index];

    list.list->of.items[index] = datum_share(item);
    datum_release(old);
    return true;
}

bool datum_locate(struct datum list, struct datum index, size_t *out, struct error *err)
{
    i128 place = 0;

    if (list.type != TYPE_LIST)
        return FAIL(err, "only a list has items, and this is %s", datum_type_name(list));
    if (!datum_to_whole(index, &place))
        return FAIL(err, "an index must be a whole number, and this is %s",
                    datum_is_number(index) ? "a fraction; see floor()" : datum_type_name(index));

    i128 count = (i128)list.list->of.count;

    *out = (size_t)(place < 0 ? place + count : place);
    return (place >= -count && place < count) ||
           FAIL(err, "there is no item %.0f: the list has %zu, counted from 0", (double)place,
                list.list->of.count);
}

static void drop_one(struct datum datum, struct list **doomed)
{
    if (datum.type == TYPE_STRING && --datum.string->references == 0) {
        bytes_held -= string_size(datum.string->length);
        free(datum.string);
    } else if (datum.type > TYPE_STRING && --datum.list->references == 0) {
        datum.list->next_doomed = *doomed;
        *doomed = datum.list;
    }
}

/* Without recursion, since `x = [x]` can nest lists to any depth. */
void datum_drop(struct datum counted)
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

bool datum_to_whole(struct datum datum, i128 *out)
{
    bool real =
        datum.type == TYPE_REAL && datum.real == floor(datum.real) && fabs(datum.real) < 0x1p100;

    *out = real ? (i128)datum.real : datum.type == TYPE_WHOLE ? datum.whole : 0;
    return real || datum.type == TYPE_WHOLE;
}

const char *datum_type_name(struct datum datum)
{
    static const char *const names[] = {
        [TYPE_UNSET] = "nothing",   [TYPE_NONE] = "none",       [TYPE_TRUTH] = "true or false",
        [TYPE_WHOLE] = "a number",  [TYPE_REAL] = "a number",   [TYPE_TIME] = "a time",
        [TYPE_SIGNAL] = "a signal", [TYPE_STRING] = "a string", [TYPE_LIST] = "a list",
        [TYPE_RECORD] = "a record",
    };

    return names[datum.type];
}
