/* The built-ins on numbers and times. Those on lists leave out `none`, as a gap gives it. */
#include <math.h>
#include <string.h>

#include "pdu/lang/vm/builtin.h"
#include "pdu/lang/vm/operators.h"

typedef ARRAY(struct value) borrowed_list;

/* The items of a lone list, or else the arguments. Free them in either case. */
static bool gather(struct call *call, borrowed_list *out)
{
    size_t count = call->count - (call->builtin->traits & TRAIT_NUMBER ? NUMBER_NAMES : 0);

    for (size_t i = count; i < call->count; i++)
        if (call->args[i].type != TYPE_UNSET)
            return FAIL(call->err, "on: and latch: go with one word, as in %s(W, on: S)",
                        call->builtin->name);

    const struct value *items = count == 1 ? call_items(call, 0, &count) : call->args;
    int order = 0;

    for (size_t i = 0; i < count; i++) {
        if (items[i].type == TYPE_NONE)
            continue;
        /* A bare 0 goes with numbers and with times, so it proves nothing of the next item. */
        bool first = out->count == 0 || (out->items[0].type == TYPE_WHOLE && !out->items[0].whole);

        if (!operator_order(out->count ? out->items[0] : items[i], items[i], &order, call->err))
            return false;
        ARRAY_PUSH(*out, items[i]);
        if (first) {
            out->items[out->count - 1] = out->items[0];
            out->items[0] = items[i];
        }
    }
    return true;
}

static int by_order(const void *a, const void *b)
{
    struct error unused;
    int order = 0;

    operator_order(*(const struct value *)a, *(const struct value *)b, &order, &unused);
    return order;
}

static bool makes_sensor(const struct call *call)
{
    return call->count == 1 + NUMBER_NAMES && call->args[0].type == TYPE_SIGNAL;
}

static bool extreme(struct call *call, int wanted)
{
    if (makes_sensor(call))
        return builtin_panel_function(call);

    borrowed_list all = { 0 };
    bool ok = gather(call, &all);
    size_t best = 0;

    for (size_t i = 1; ok && i < all.count; i++)
        if (by_order(&all.items[i], &all.items[best]) == wanted)
            best = i;
    if (ok && all.count > 0)
        call->result = value_share(all.items[best]);
    free(all.items);
    return ok;
}

BUILTIN(min)
{
    return extreme(call, -1);
}

BUILTIN(max)
{
    return extreme(call, 1);
}

/* Their sum, divided by `parts`; none if that is 0. */
static bool add_up(struct call *call, const struct value *items, size_t count, size_t parts)
{
    struct value sum = VALUE_WHOLE(0);

    for (size_t i = 0; i < count; i++)
        if (!operator_apply(OPERATOR_ADD, sum, items[i], &sum, call->err))
            return false;
    return parts == 0 ||
           operator_apply(OPERATOR_DIVIDE, sum, VALUE_WHOLE(parts), &call->result, call->err);
}

BUILTIN(sum)
{
    if (makes_sensor(call))
        return builtin_panel_function(call);

    borrowed_list all = { 0 };
    bool ok =
        gather(call, &all) && add_up(call, all.items, all.count,
                                     strcmp(call->builtin->name, "mean") == 0 ? all.count : 1);

    free(all.items);
    return ok;
}

static bool gather_sorted(struct call *call, borrowed_list *out)
{
    bool ok = gather(call, out);

    if (ok && out->count > 0)
        qsort(out->items, out->count, sizeof *out->items, by_order);
    return ok;
}

BUILTIN(median)
{
    borrowed_list all = { 0 };
    bool ok = gather_sorted(call, &all);
    size_t middles = 2 - all.count % 2;

    if (ok && all.count > 0)
        ok = add_up(call, all.items + (all.count - 1) / 2, middles, middles);
    free(all.items);
    return ok;
}

BUILTIN(sort)
{
    borrowed_list all = { 0 };
    bool ok = gather_sorted(call, &all) &&
              value_check_memory(2 * all.count * sizeof *all.items, call->err);

    call->result = value_list();
    for (size_t i = 0; ok && i < all.count; i++)
        value_add(call->result, value_share(all.items[i]));
    free(all.items);
    return ok;
}

BUILTIN(abs)
{
    struct value x = call->args[0];

    if (x.type == TYPE_REAL)
        x.real = fabs(x.real);
    else if (x.type == TYPE_WHOLE || x.type == TYPE_TIME)
        x.whole = x.whole < 0 ? -x.whole : x.whole;
    else if (x.type != TYPE_NONE)
        return call_refuse(call, 0, "a number or a time");
    return call_gives(call, x);
}

BUILTIN(real_function)
{
    static const struct {
        const char *name;
        double (*of)(double x);
    } functions[] = {
        { "sqrt", sqrt }, { "log", log }, { "exp", exp }, { "sin", sin }, { "cos", cos }
    };
    size_t i = 0;

    if (call->args[0].type == TYPE_NONE)
        return true;
    if (!value_is_number(call->args[0]))
        return call_refuse(call, 0, "a number");
    while (i + 1 < COUNT_OF(functions) && strcmp(functions[i].name, call->builtin->name) != 0)
        i++;
    call->result = VALUE_REAL(functions[i].of(value_real(call->args[0])));
    return isfinite(call->result.real) ||
           FAIL(call->err, "%s(%.15g) is no number; test the argument first", call->builtin->name,
                value_real(call->args[0]));
}

static i128 round_quotient(char how, i128 num, i128 den)
{
    if (how == 'r')
        return divide_rounding(num, den);
    return num / den + (how == 'c' ? num % den > 0 : -(num % den < 0));
}

BUILTIN(rounding)
{
    char how = call->builtin->name[0];
    struct value x = call->args[0];
    struct value step = call->args[1].type == TYPE_UNSET ? VALUE_WHOLE(1) : call->args[1];
    bool numbers = value_is_number(x) && value_is_number(step);
    i128 count = 0;

    if (x.type == TYPE_NONE)
        return true;
    if (x.type == TYPE_TIME && step.type != TYPE_TIME)
        return FAIL(call->err, "a time is rounded to a step; write %s(t, 1ms)",
                    call->builtin->name);
    if (!numbers && x.type != TYPE_TIME)
        return call_refuse(call, value_is_number(x), "a number");
    if (step.type == TYPE_REAL ? step.real <= 0 : step.whole <= 0)
        return FAIL(call->err, "the step must be above 0");
    if (x.type != TYPE_REAL && step.type != TYPE_REAL) {
        count = round_quotient(how, x.whole, step.whole);
    } else {
        double steps = whole_quotient(value_real(x), value_real(step));

        if (!value_to_whole(VALUE_REAL((how == 'r'   ? round
                                        : how == 'c' ? ceil
                                                     : floor)(steps)),
                            &count))
            return call_gives(call, x);
    }
    return operator_apply(OPERATOR_MULTIPLY, step, VALUE_WHOLE(count), &call->result, call->err);
}
