#include "pdu/lang/vm/map.h"

#include <string.h>

#include "base/text.h"

enum { SLOTS_MIN = 8 };

/* Open addressing, at most half full. A hole keeps its slot until the next rebuilding. */
struct map_index {
    size_t size, holes;
    uint32_t slots[]; /* the place of a value among the items; 0 for a free one */
};

/* Keys that == takes for equal are one key: 2 and 2.0, and also 0 and 0s. */
static struct value plain_key(struct value key)
{
    i128 whole = 0;

    if (value_to_whole(key, &whole) || (key.type == TYPE_TIME && key.whole == 0))
        return VALUE_WHOLE(whole);

    struct value plain = { .type = key.type, .whole = 0 };

    if (key.type == TYPE_TRUTH)
        plain.whole = key.truth;
    else if (key.type == TYPE_SIGNAL)
        plain.whole = (uintptr_t)key.signal;
    else if (key.type == TYPE_REAL)
        memcpy(&plain.whole, &key.real, sizeof key.real);
    else if (key.type != TYPE_NONE)
        plain = key;
    return plain;
}

static bool is_same_key(struct value a, struct value b)
{
    return a.type == b.type && (a.type == TYPE_STRING ? strcmp(a.string->text, b.string->text) == 0
                                                      : a.whole == b.whole);
}

/* That of the key, or else the free one that it would take. */
static uint32_t *find_slot(const struct list *map, struct value key)
{
    struct value plain = plain_key(key);
    uint64_t hash = plain.type == TYPE_STRING ? text_hash(plain.string->text, plain.string->length)
                                              : text_hash(&plain.whole, sizeof plain.whole);

    for (hash ^= hash >> 32;; hash++) {
        uint32_t *slot = &map->index->slots[hash & (map->index->size - 1)];

        if (*slot == 0 || is_same_key(plain_key(map->of.items[*slot - 1]), plain))
            return slot;
    }
}

static void rebuild(struct list *map)
{
    size_t kept = 0;
    size_t size = SLOTS_MIN;

    for (size_t i = 0; i < map->of.count; i++)
        if (map->of.items[i].type != TYPE_UNSET)
            map->of.items[kept++] = map->of.items[i];
    map->of.count = kept;
    while (size < kept + kept / 2)
        size *= 2;
    free(map->index);
    map->index = memory_new(1, sizeof *map->index + size * sizeof *map->index->slots);
    map->index->size = size;
    for (uint32_t place = 1; place < kept; place += 2)
        *find_slot(map, map->of.items[place - 1]) = place;
}

struct value map_new(void)
{
    struct value map = value_list();

    map.type = TYPE_MAP;
    rebuild(map.list);
    return map;
}

size_t map_count(struct value map)
{
    return map.list->of.count / 2 - map.list->index->holes;
}

const struct value *map_pairs(struct value map)
{
    if (map.list->index->holes > 0)
        rebuild(map.list);
    return map.list->of.items;
}

bool map_check_key(struct value key, struct error *err)
{
    return !type_has_items(key.type) ||
           FAIL(err, "%s cannot be a key; make a string of it, as in \"{a},{b}\"",
                value_type_name(key));
}

struct value *map_find(struct value map, struct value key)
{
    uint32_t place = *find_slot(map.list, key);

    return place ? &map.list->of.items[place] : NULL;
}

struct value map_take(struct value map, struct value key)
{
    struct value *found = map_find(map, key);

    if (!found)
        return VALUE_NONE;

    struct value item = *found;

    value_release(found[-1]);
    found[-1] = found[0] = (struct value){ .type = TYPE_UNSET };
    map.list->index->holes++;
    return item;
}

/* A new key gets none. */
static struct value *find_or_add(struct value map, struct value key)
{
    if (map.list->of.count >= map.list->index->size)
        rebuild(map.list);

    uint32_t *slot = find_slot(map.list, key);

    if (*slot == 0) {
        value_add(map, value_share(key));
        value_add(map, VALUE_NONE);
        *slot = (uint32_t)(map.list->of.count - 1);
    }
    return &map.list->of.items[*slot];
}

bool map_put(struct value map, struct value key, struct value item, struct error *err)
{
    const struct value *place = find_or_add(map, key);

    return value_put(map, (size_t)(place - map.list->of.items), item, err) &&
           value_check_memory(0, err);
}

bool map_merge(struct value map, struct value more, struct error *err)
{
    const struct value *pairs = map_pairs(more);

    for (size_t i = 0; i < map_count(more); i++) {
        struct value *place = find_or_add(map, pairs[2 * i]);

        value_release(*place);
        *place = value_share(pairs[2 * i + 1]);
    }
    return value_check_memory(0, err);
}
