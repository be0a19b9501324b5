/* sort(): a new list or map, in order. Items that tie keep theirs, and those without a rank come
 * last. */
#include <string.h>

#include "pdu/lang/vm/builtin.h"
#include "pdu/lang/vm/map.h"
#include "pdu/lang/vm/operators.h"

struct ranked {
    struct value rank;
    const struct value *item; /* of a map, its key, with its value after it */
};

struct sorting {
    ARRAY(struct ranked) all;
    bool reverse;
    bool failed; /* two ranks had no order */
    struct error *err;
};

static int compare_ranked(const void *first, const void *second, void *context)
{
    const struct ranked *a = first;
    const struct ranked *b = second;
    struct sorting *sorting = context;
    int order = 0;

    if (a->rank.type == TYPE_NONE || b->rank.type == TYPE_NONE)
        return a->rank.type == b->rank.type ? COMPARE(a->item, b->item)
               : a->rank.type == TYPE_NONE  ? 1
                                            : -1;
    sorting->failed = sorting->failed || !operator_order(a->rank, b->rank, &order, sorting->err);
    return order == 0 ? COMPARE(a->item, b->item) : sorting->reverse ? -order : order;
}

/* A field of a record, or an item of a list or map. */
static bool find_rank(struct value item, struct value by, struct value *out, struct error *err)
{
    size_t place = 0;

    *out = item;
    if (by.type == TYPE_UNSET || item.type == TYPE_NONE)
        return true;
    if (item.type == TYPE_MAP) {
        const struct value *found = type_has_items(by.type) ? NULL : map_find(item, by);

        *out = found ? *found : VALUE_NONE;
        return found || FAIL(err, "by: names a key that one of these maps does not have");
    }
    if (item.type == TYPE_RECORD && by.type == TYPE_STRING
            ? !value_locate_field(item, by.string->text, &place, err)
            : !value_locate(item, by, &place, err))
        return FAIL_AT(err, "by");
    *out = item.list->of.items[place];
    return true;
}

static bool says(struct value value, const char *text)
{
    return value.type == TYPE_STRING && strcmp(value.string->text, text) == 0;
}

static bool rank_all(struct call *call, bool keyed, struct value by, struct sorting *sorting)
{
    size_t count = call->count - 2;
    const struct value *items = keyed        ? map_pairs(call->args[0])
                                : count == 1 ? call_items(call, 0, &count)
                                             : call->args;

    if (keyed && by.type != TYPE_UNSET && !says(by, "key") && !says(by, "value"))
        return FAIL(call->err, "a map is sorted by: \"key\" or by: \"value\"");
    count = keyed ? map_count(call->args[0]) : count;
    for (size_t i = 0; i < count; i++) {
        struct ranked ranked = { .item = &items[keyed ? 2 * i : i] };

        if (keyed)
            ranked.rank = ranked.item[says(by, "value")];
        else if (!find_rank(*ranked.item, by, &ranked.rank, call->err))
            return false;
        if (keyed || by.type != TYPE_UNSET || ranked.rank.type != TYPE_NONE)
            ARRAY_PUSH(sorting->all, ranked);
    }
    return value_check_memory(2 * count * sizeof *items, call->err);
}

BUILTIN(sort)
{
    struct value by = call->args[call->count - 2];
    struct value reverse = call->args[call->count - 1];
    bool keyed = call->count == 3 && call->args[0].type == TYPE_MAP;
    struct sorting sorting = { .reverse = reverse.type == TYPE_TRUTH && reverse.truth,
                               .err = call->err };
    bool ok = (reverse.type == TYPE_UNSET || call_needs(call, call->count - 1, TYPE_TRUTH)) &&
              rank_all(call, keyed, by, &sorting);

    if (ok && sorting.all.count > 0)
        qsort_r(sorting.all.items, sorting.all.count, sizeof(struct ranked), compare_ranked,
                &sorting);
    ok = ok && !sorting.failed;
    call->result = keyed ? map_new() : value_list();
    for (size_t i = 0; ok && i < sorting.all.count; i++) {
        const struct value *item = sorting.all.items[i].item;

        if (keyed)
            ok = map_put(call->result, item[0], item[1], call->err);
        else
            value_add(call->result, value_share(*item));
    }
    free(sorting.all.items);
    return ok;
}
