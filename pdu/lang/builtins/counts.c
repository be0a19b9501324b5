/* duty(), pulses() and value(): of the interval that ended last. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "pdu/lang/runtime/state.h"
#include "pdu/measure/nodes.h"
#include "signals-lib/hierarchy.h"

/* Before the first interval, and in a gap, there is none. Pulses and sums count only once. */
static struct value quantity_of(const struct last_count *counted, const struct builtin *builtin)
{
    const struct count *count = &counted->count;

    if (!counted->covered || (count->sensor && isnan(count_value(count))))
        return VALUE_NONE;
    if (count->statistic == STATISTIC_SUM && counted->held)
        return VALUE_NONE;
    if (count->sensor)
        return count_is_whole(count) ? VALUE_WHOLE(count->whole) : VALUE_REAL(count_value(count));
    if (builtin->name[0] == 'p')
        return counted->held ? VALUE_NONE : VALUE_WHOLE(count->pulses);
    return VALUE_REAL(quotient_to_double(count->active, counted->covered));
}

/* A share of time can come from either, so only pulses() and value() choose. */
static bool fits(const struct last_count *counted, const struct builtin *builtin)
{
    return builtin->name[0] == 'd' || counted->sensor == (builtin->name[0] == 'v');
}

static struct value match(const struct call *call, const char *pattern)
{
    const struct last_interval *last_interval = &call->runtime->last_interval;
    struct value list = value_list();

    for (size_t i = 0; i < last_interval->counts.count; i++) {
        const struct last_count *counted = last_interval->counts.items[i];

        if (counted->matchable && !counted->absent && fits(counted, call->builtin) &&
            nodes_match(call->runtime->origin, pattern, counted->name))
            value_add(list, quantity_of(counted, call->builtin));
    }
    return list;
}

/* A pattern from a variable must not pass for one that matches fewer probes than it does. */
static bool check_pattern(const struct call *call, const struct signal *pattern)
{
    const struct runtime *runtime = call->runtime;
    const struct last_interval *last_interval = &runtime->last_interval;
    bool counted = runtime->uses.counts_all;
    bool matches = origin_can(runtime->origin, ORIGIN_NODES) || runtime->info->growing;

    for (size_t i = 0; i < runtime->uses.counted.count; i++)
        counted |= runtime->uses.counted.items[i] == pattern;
    for (size_t i = 0; !matches && i < last_interval->counts.count; i++)
        matches = last_interval->counts.items[i]->matchable &&
                  hierarchy_matches(pattern->text, last_interval->counts.items[i]->name);
    if (!counted)
        return FAIL(call->err,
                    "this source has too many probes to count them all; write the pattern "
                    "\"%.200s\" out in the call",
                    pattern->text);
    return matches ||
           FAIL(call->err, "nothing matches \"%.200s\"; a pattern must match the whole name",
                pattern->text);
}

static struct last_count *find_recorded(const struct runtime *runtime, const char *name)
{
    const struct last_interval *last_interval = &runtime->last_interval;
    struct recorded_scope scope = origin_recorded_scope(runtime->origin);
    word_list names = { 0 };

    for (size_t i = 0; i < last_interval->counts.count; i++)
        if (last_interval->counts.items[i]->matchable)
            ARRAY_PUSH(names, last_interval->counts.items[i]->name);

    const char *full = recorded_find(&scope, &names, name, &(struct error){ 0 });

    free(names.items);
    return full ? last_interval_find(last_interval, full) : NULL;
}

static struct last_count *find_last_count(const struct runtime *runtime, const char *name)
{
    struct last_count *counted = last_interval_find(&runtime->last_interval, name);
    bool defined = library_find(runtime->library, name) != NULL;

    if (!runtime->wires && !strpbrk(name, "*?") && (!counted || (defined && counted->matchable)))
        return find_recorded(runtime, name);

    char *full = counted || !runtime->wires || defined || strpbrk(name, "*?")
                     ? NULL
                     : probes_find_loosely(runtime->origin->scope->probes, name, &(bool){ false },
                                           &(struct error){ 0 });

    counted = full ? last_interval_find(&runtime->last_interval, full) : counted;
    free(full);
    return counted;
}

static bool look_up(struct call *call, struct value what, struct value *out)
{
    struct runtime *runtime = call->runtime;
    struct signal *signal = signals_of(runtime->signals, what, call->err);

    if (!signal)
        return false;
    if (!signal->counted)
        signal->counted = find_last_count(runtime, signal->text);
    if (signal->counted && !fits(signal->counted, call->builtin))
        return FAIL(call->err, "\"%.200s\" is a %s", signal->text,
                    signal->counted->sensor ? "sensor; see value()" : "signal; see duty()");
    if (signal->counted) {
        if (runtime->last_interval.filled.end > 0)
            witness_see(runtime, signal, signal->counted->covered > 0);
        *out = quantity_of(signal->counted, call->builtin);
        return true;
    }

    bool is_pattern = strpbrk(signal->text, "*?") || *signal->text == '@';

    /* Its node may yet come, or its program has gone. */
    if (!is_pattern && (origin_can(runtime->origin, ORIGIN_NODES) ||
                        (runtime->info->growing && runtime->uses.counts_all &&
                         scope_has_name(runtime->origin->scope, signal->text)))) {
        *out = VALUE_NONE;
        return true;
    }
    if (!is_pattern)
        return FAIL(call->err,
                    "\"%.200s\" was not counted in the last interval; write it out somewhere in "
                    "the program, or define it with signal",
                    signal->text);
    if (!check_pattern(call, signal))
        return false;
    *out = match(call, signal->text);
    return true;
}

BUILTIN(counted)
{
    if (call->args[0].type != TYPE_LIST)
        return look_up(call, call->args[0], &call->result);
    call->result = value_list();
    for (size_t i = 0; i < call->args[0].list->of.count; i++) {
        struct value item;

        if (!look_up(call, call->args[0].list->of.items[i], &item))
            return false;
        value_add(call->result, item);
    }
    return true;
}
