/* The built-ins on numbers and times. Those on lists leave out `none`, as a gap gives it. */
#include <math.h>
#include <string.h>

#include "pdu/lang/runtime/state.h"
#include "pdu/lang/vm/date.h"
#include "pdu/lang/vm/map.h"

typedef ARRAY(struct value) borrowed_list;

/* Adds it unless it is none. It must have an order with the others. */
static bool add_ordered(struct call *call, struct value item, borrowed_list *out)
{
    /* A bare 0 goes with numbers and with times, so it proves nothing of the next item. */
    bool first = out->count == 0 || (out->items[0].type == TYPE_WHOLE && !out->items[0].whole);

    if (item.type == TYPE_NONE)
        return true;
    if (!operator_order(out->count ? out->items[0] : item, item, &(int){ 0 }, call->err))
        return false;
    ARRAY_PUSH(*out, item);
    if (first) {
        out->items[out->count - 1] = out->items[0];
        out->items[0] = item;
    }
    return true;
}

/* Of the first `count` arguments: the values of a lone list or map, or else those. Free them in
 * either case. */
static bool gather_first(struct call *call, size_t count, borrowed_list *out)
{
    bool keyed = count == 1 && call->args[0].type == TYPE_MAP;
    const struct value *items = keyed        ? map_pairs(call->args[0])
                                : count == 1 ? call_items(call, 0, &count)
                                             : call->args;

    count = keyed ? map_count(call->args[0]) : count;
    for (size_t i = 0; i < count; i++)
        if (!add_ordered(call, items[keyed ? 2 * i + 1 : i], out))
            return false;
    return true;
}

static bool gather(struct call *call, borrowed_list *out)
{
    size_t count = call->count - (call->builtin->traits & TRAIT_NUMBER ? NUMBER_NAMES : 0);

    for (size_t i = count; i < call->count; i++)
        if (call->args[i].type != TYPE_UNSET)
            return FAIL(call->err, "on: and latch: go with one word, as in %s(W, on: S)",
                        call->builtin->name);
    return gather_first(call, count, out);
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

static bool gather_sorted(struct call *call, size_t count, borrowed_list *out)
{
    bool ok = gather_first(call, count, out);

    if (ok && out->count > 0)
        qsort(out->items, out->count, sizeof *out->items, by_order);
    return ok;
}

BUILTIN(median)
{
    borrowed_list all = { 0 };
    bool ok = gather_sorted(call, call->count, &all);
    size_t middles = 2 - all.count % 2;

    if (ok && all.count > 0)
        ok = add_up(call, all.items + (all.count - 1) / 2, middles, middles);
    free(all.items);
    return ok;
}

/* By nearest rank, as a spectrum's are. */
BUILTIN(percentile)
{
    double share = value_is_number(call->args[1]) ? value_real(call->args[1]) : -1;

    if (share < 0 || share > 1)
        return FAIL(call->err,
                    "a percentile is a share from 0%% to 100%%; write the sign, as in 99%%");

    borrowed_list all = { 0 };
    bool ok = gather_sorted(call, 1, &all);
    size_t rank = (size_t)ceil(whole_quotient(share * (double)all.count, 1));

    if (ok && all.count > 0)
        call->result = value_share(all.items[MAX(rank, 1) - 1]);
    free(all.items);
    return ok;
}

/* The first item is taken off exactly, so that a large one costs the others no digits. */
BUILTIN(stddev)
{
    borrowed_list all = { 0 };
    bool ok = gather(call, &all);
    struct value apart = VALUE_NONE;
    long double mean = 0;
    long double squares = 0;

    for (size_t i = 0; ok && i < all.count; i++) {
        ok = operator_apply(OPERATOR_SUBTRACT, all.items[i], all.items[0], &apart, call->err);

        long double x =
            apart.type == TYPE_REAL ? (long double)apart.real : (long double)apart.whole;
        long double off = x - mean;

        mean += off / (long double)(i + 1);
        squares += off * (x - mean);
    }
    if (ok && all.count > 0) {
        long double spread = sqrtl(squares / (long double)all.count);

        call->result =
            apart.type == TYPE_TIME ? VALUE_TIME((i128)roundl(spread)) : VALUE_REAL((double)spread);
    }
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

/* By the local clock, so that a day begins at midnight, even where summer time begins in it. */
static struct value round_date(const struct scale *scale, char how, struct value date, i128 step)
{
    i128 offset = date_offset(scale, date);
    i128 local = round_quotient(how, date.whole + offset, step) * step;
    i128 offset_then = date_offset(scale, VALUE_DATE(local - offset));
    bool shifts = step > 3600 * scale->second &&
                  date_offset(scale, VALUE_DATE(local - offset_then)) == offset_then;

    return VALUE_DATE(local - (shifts ? offset_then : offset));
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
    if (x.type == TYPE_DATE && step.type == TYPE_TIME && step.whole > 0)
        return call_gives(call, round_date(&call->runtime->scale, how, x, step.whole));
    if ((x.type == TYPE_TIME || x.type == TYPE_DATE) && step.type != TYPE_TIME)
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
