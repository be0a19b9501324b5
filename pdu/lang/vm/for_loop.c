#include "pdu/lang/vm/for_loop.h"

#include "pdu/lang/vm/operators.h"

bool for_loop_refuse(struct value value, struct error *err)
{
    return FAIL(err, "a for loop takes a list, a map or a range such as 1..8, not %s",
                value_type_name(value));
}

/* A loop goes through a map as it was at the start, so that it can add and remove keys. */
static bool go_through(struct value *locals, bool pair, bool *over, struct error *err)
{
    size_t place = (size_t)locals[1].whole++;
    bool keyed = locals[2].type == TYPE_MAP;

    if (!keyed && locals[2].type != TYPE_LIST) {
        *over = true;
        return locals[2].type == TYPE_NONE || for_loop_refuse(locals[2], err);
    }
    if (keyed && place == 0) {
        struct value copy;
        bool ok = operator_copy(locals[2], &copy, err);

        value_store(&locals[2], copy);
        if (!ok)
            return false;
    }

    const struct list *list = locals[2].list;
    size_t first = keyed ? 2 * place : place;

    *over = first >= list->of.count;
    if (*over) {
        value_store(&locals[0], VALUE_NONE);
        value_store(&locals[2], VALUE_NONE);
        return true;
    }
    value_store(&locals[0],
                pair && !keyed ? VALUE_WHOLE(place) : value_share(list->of.items[first]));
    if (pair)
        value_store(&locals[3], value_share(list->of.items[first + keyed]));
    return true;
}

bool for_loop_next(struct value *locals, bool pair, bool *over, struct error *err)
{
    i128 place = 0;
    i128 last = 0;

    if (locals[1].type == TYPE_UNSET)
        return go_through(locals, pair, over, err);
    if (!value_to_whole(locals[1], &place) || !value_to_whole(locals[2], &last))
        return FAIL(err, FOR_LOOP_BAD_RANGE);
    *over = place > last;
    value_store(locals, VALUE_WHOLE(place));
    locals[1] = VALUE_WHOLE(place + 1);
    return true;
}
