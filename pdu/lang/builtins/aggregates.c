/* What many signals come to: how many there are, which, in what order, and where they agree. */
#include <math.h>
#include <string.h>

#include "pdu/lang/runtime/state.h"
#include "pdu/measure/nodes.h"

struct rank {
    const struct last_count *counted;
    double value;
    size_t place;
};

typedef ARRAY(struct rank) rank_list;

/* The signals of a pattern that had a value in the last interval, in the order of duty(). */
static bool gather(struct call *call, rank_list *out)
{
    const struct runtime *runtime = call->runtime;
    struct signal *pattern = signals_of(runtime->signals, call->args[0], call->err);

    for (size_t i = 0; pattern && i < runtime->last_interval.counts.count; i++) {
        const struct last_count *counted = runtime->last_interval.counts.items[i];

        if (!counted->matchable || counted->absent ||
            !nodes_match(runtime->origin, pattern->text, counted->name))
            continue;
        ARRAY_PUSH(*out, { counted,
                           !counted->covered ? (double)NAN
                           : counted->sensor
                               ? count_value(&counted->count)
                               : quotient_to_double(counted->count.active, counted->covered),
                           i });
    }
    return pattern != NULL;
}

static int compare_ranks(const void *first, const void *second)
{
    const struct rank *a = first;
    const struct rank *b = second;

    return a->value != b->value ? COMPARE(a->value, b->value) : COMPARE(a->place, b->place);
}

static void drop_unknown(rank_list *ranks)
{
    size_t kept = 0;

    for (size_t i = 0; i < ranks->count; i++)
        if (!isnan(ranks->items[i].value))
            ranks->items[kept++] = ranks->items[i];
    ranks->count = kept;
}

/* And ranked(). */
BUILTIN(names)
{
    rank_list ranks = { 0 };
    bool ok = gather(call, &ranks);

    if (call->builtin->name[0] == 'r')
        drop_unknown(&ranks);
    if (call->builtin->name[0] == 'r' && ranks.count > 0)
        qsort(ranks.items, ranks.count, sizeof *ranks.items, compare_ranks);
    call->result = value_list();
    for (size_t i = 0; i < ranks.count; i++)
        value_add(call->result, value_string(ranks.items[i].counted->name));
    free(ranks.items);
    return ok;
}

static size_t count_live_nodes(const struct runtime *runtime, const char *pattern)
{
    size_t count = 0;

    for (size_t i = 0; i < runtime->last_interval.live_nodes.count; i++)
        count += nodes_match(runtime->origin, pattern, runtime->last_interval.live_nodes.items[i]);
    return count;
}

BUILTIN(size)
{
    const struct origin *origin = call->runtime->origin;
    bool nodes = origin_can(origin, ORIGIN_NODES);
    struct signal *pattern = signals_of(call->runtime->signals, call->args[0], call->err);
    rank_list ranks = { 0 };

    if (!pattern)
        return false;
    if (nodes && !origin_can(origin, ORIGIN_FLEET) && !strchr(pattern->text, '/'))
        return FAIL(call->err,
                    "a diskette has only signals; count one, as in size(\"*/cpu.busy\")");
    if (nodes && call->runtime->last_interval.filled.end == 0) /* no interval has ended */
        return call_gives(call, VALUE_NONE);
    if (nodes && !strchr(pattern->text, '/'))
        return call_gives(call, VALUE_WHOLE(count_live_nodes(call->runtime, pattern->text)));
    gather(call, &ranks);
    drop_unknown(&ranks);
    free(ranks.items);
    return call_gives(call, VALUE_WHOLE(ranks.count));
}

typedef ARRAY(double) real_list;

static int compare_reals(const void *first, const void *second)
{
    return COMPARE(*(const double *)first, *(const double *)second);
}

/* A reading is [LOW, HIGH], or with `within`, a number. One that is none is left out. */
static bool add_range(struct call *call, struct value reading, real_list *lows, real_list *highs)
{
    struct value within = call->args[2];
    bool pair = reading.type == TYPE_LIST && reading.list->of.count == 2;
    struct value low = pair ? reading.list->of.items[0] : reading;
    struct value high = pair ? reading.list->of.items[1] : reading;
    double margin = value_is_number(within) ? value_real(within) : 0;

    if (low.type == TYPE_NONE || high.type == TYPE_NONE)
        return true;
    if (!value_is_number(low) || !value_is_number(high) || !(pair || value_is_number(within)))
        return FAIL(call->err, "a reading is [LOW, HIGH], or a number if within: gives its margin");
    if (!(margin >= 0) || !(value_real(low) <= value_real(high)))
        return FAIL(call->err, "a reading's low end is above its high end");
    ARRAY_PUSH(*lows, value_real(low) - margin);
    ARRAY_PUSH(*highs, value_real(high) + margin);
    return true;
}

/* The span of the points that lie in `needed` ranges or more; false if there is none. */
static bool sweep(const real_list *lows, const real_list *highs, size_t needed, double span[2])
{
    bool found = false;

    for (size_t opened = 0, closed = 0; closed < highs->count;) {
        if (opened < lows->count && lows->items[opened] <= highs->items[closed]) {
            if (++opened - closed == needed && !found)
                span[0] = lows->items[opened - 1];
            found |= opened - closed == needed;
        } else if (opened - closed++ == needed) {
            span[1] = highs->items[closed - 1];
        }
    }
    return found;
}

/* If no more than f of n ranges miss the true value, it lies in n - f of them, and so in the span.
 */
BUILTIN(intersection)
{
    real_list lows = { 0 };
    real_list highs = { 0 };
    double span[2] = { 0, 0 };
    i128 wrong = 0;
    bool ok = call_needs(call, 0, TYPE_LIST) &&
              ((value_to_whole(call->args[1], &wrong) && wrong >= 0) ||
               FAIL(call->err, "the number of readings that may be wrong is 0, 1, 2 or so on")) &&
              (call->args[2].type == TYPE_UNSET || value_is_number(call->args[2]) ||
               call_refuse(call, 2, "a number"));

    for (size_t i = 0; ok && i < call->args[0].list->of.count; i++)
        ok = add_range(call, call->args[0].list->of.items[i], &lows, &highs);
    if (ok && (i128)lows.count > wrong) {
        qsort(lows.items, lows.count, sizeof *lows.items, compare_reals);
        qsort(highs.items, highs.count, sizeof *highs.items, compare_reals);
        if (sweep(&lows, &highs, lows.count - (size_t)wrong, span)) {
            call->result = value_list();
            value_add(call->result, VALUE_REAL(span[0]));
            value_add(call->result, VALUE_REAL(span[1]));
        }
    }
    free(lows.items);
    free(highs.items);
    return ok;
}
