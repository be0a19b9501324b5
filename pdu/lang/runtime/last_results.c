#include "pdu/lang/runtime/last_results.h"

#include <string.h>

#include "pdu/lang/runtime/intervals.h"
#include "pdu/lang/runtime/result_values.h"
#include "pdu/measure/nodes.h"

static void drop_waiting(struct last_result *last)
{
    while (last->waiting.count > last->next)
        value_release(last->waiting.items[--last->waiting.count].results);
    last->waiting.count = last->next = 0;
}

void last_results_cut(struct runtime *runtime, size_t count)
{
    while (runtime->last_results.count > count) {
        struct last_result *last = runtime->last_results.items[--runtime->last_results.count];

        drop_waiting(last);
        value_release(last->results);
        value_release(last->held);
        display_free(&last->display);
        free(last->waiting.items);
        free(last);
    }
}

void last_results_free(struct runtime *runtime)
{
    last_results_cut(runtime, 0);
    free(runtime->last_results.items);
}

static size_t find(const struct runtime *runtime, const struct display *display)
{
    char *text = display_text(display);
    size_t place = 0;

    for (bool same = false; place < runtime->last_results.count && !same; place += !same) {
        char *other = display_text(&runtime->last_results.items[place]->display);

        same = strcmp(text, other) == 0;
        free(other);
    }
    free(text);
    return place;
}

bool last_results_add(struct runtime *runtime, const display_list *displays, struct value *out,
                      struct error *err)
{
    *out = value_list();
    for (size_t i = 0; i < displays->count; i++) {
        const struct display *display = &displays->items[i];
        size_t place = find(runtime, display);
        struct last_result last = { runtime, .results = VALUE_NONE, .held = VALUE_NONE };

        value_add(*out, VALUE_WHOLE(place));
        if (place < runtime->last_results.count)
            continue;
        if (!(origin_can(runtime->origin, ORIGIN_FLEET)
                  ? display_check(display, err)
                  : origin_check(runtime->origin, display, err)))
            return false;
        last.display = display_copy(display);
        ARRAY_PUSH(runtime->last_results, memory_copy(&last, sizeof last));
    }
    return true;
}

bool last_results_have_new(const struct runtime *runtime)
{
    size_t count = runtime->last_results.count;

    return count > 0 && !runtime->last_results.items[count - 1]->measurement;
}

/* None, and no part, at the limit of memory. */
static struct value make_results(struct runtime *runtime, const struct plan *plan,
                                 const struct record *record, bool held)
{
    struct value results = value_list();
    struct error err;

    result_values_add(runtime, results, plan, record, held);
    if (value_check_memory(0, &err))
        return results;
    notes_say(&runtime->notes_once, "an interval's result is left out: %s", err.text);
    value_release(results);
    return VALUE_NONE;
}

static void take(void *context, const struct plan *plan, const struct record *record)
{
    struct last_result *last = context;
    struct runtime *runtime = last->runtime;
    struct time_range span = record_span(record);

    if (plan != last->measurement->plan || span.end == span.start)
        return;
    last->reached = span.end;
    intervals_hear_of(runtime->intervals, span);
    if (plan->columns.count == 0 ||
        (origin_can(runtime->origin, ORIGIN_NODES) && record->covered == 0))
        return;
    ARRAY_PUSH(last->waiting, { span.end, make_results(runtime, plan, record, false) });
    if (origin_can(runtime->origin, ORIGIN_NODES)) {
        value_release(last->held);
        last->held = make_results(runtime, plan, record, true);
    }
}

/* A node's intervals need not be ours, and one that is longer must not look like a pause. */
static void note_arrival(void *context, const struct plan *plan, const struct record *record)
{
    struct last_result *last = context;

    last->expires = MAX(last->expires, nodes_result_expiry(plan, record_span(record).end));
}

bool last_results_plan(struct runtime *runtime, measurement_list *old, struct error *err)
{
    for (size_t i = 0; i < runtime->last_results.count; i++) {
        struct last_result *last = runtime->last_results.items[i];
        struct measurement *had = last->measurement;
        struct request request = { .display = &last->display,
                                   .sink = { take, last },
                                   .tap = { note_arrival, last },
                                   .kept = true,
                                   .unmet = UNMET_WAITS };
        struct measurement *fresh = origin_add(runtime->origin, &request, err);

        if (!fresh)
            return false;
        last->measurement = fresh;
        drop_waiting(last);
        if (had) {
            origin_stop(runtime->origin, had);
            ARRAY_PUSH(*old, had);
        }
    }
    return true;
}

bool last_results_have_reached(const struct runtime *runtime, uint64_t end)
{
    for (size_t i = 0; i < runtime->last_results.count; i++)
        if (runtime->last_results.items[i]->measurement &&
            runtime->last_results.items[i]->reached < end)
            return false;
    return true;
}

static void close_one(struct last_result *last, struct time_range interval, bool counts)
{
    struct waiting_result *waiting = last->waiting.items;

    value_store(&last->results,
                !counts || interval.end <= last->expires ? value_share(last->held) : VALUE_NONE);
    for (; last->next < last->waiting.count && waiting[last->next].end <= interval.end;
         last->next++) {
        if (counts && waiting[last->next].end > interval.start)
            value_store(&last->results, waiting[last->next].results);
        else
            value_release(waiting[last->next].results);
    }
    if (last->next == 0 || 2 * last->next < last->waiting.count)
        return;
    last->waiting.count -= last->next;
    memmove(waiting, waiting + last->next, last->waiting.count * sizeof *waiting);
    last->next = 0;
}

void last_results_close(struct runtime *runtime, struct time_range interval, bool counts)
{
    for (size_t i = 0; i < runtime->last_results.count; i++)
        close_one(runtime->last_results.items[i], interval, counts);
}

void last_results_expire(struct runtime *runtime)
{
    for (size_t i = 0; i < runtime->last_results.count; i++)
        value_store(&runtime->last_results.items[i]->results, VALUE_NONE);
}

/* Its second argument is what last_results_add() gave. Each call gets lists of its own. */
BUILTIN(last_result)
{
    const struct list *places = call->args[1].list;
    const struct last_result *last = NULL;
    struct value list = call->result = value_list();

    for (size_t i = 0; i < places->of.count; i++) {
        last = call->runtime->last_results.items[places->of.items[i].whole];
        if (last->results.type == TYPE_NONE &&
            measurements[last->display.kind]->arguments != ARGUMENTS_ONE) {
            value_release(list);
            return call_gives(call, VALUE_NONE);
        }
        if (last->results.type == TYPE_NONE)
            value_add(list, VALUE_NONE);
        for (size_t k = 0; last->results.type == TYPE_LIST && k < last->results.list->of.count;
             k++) {
            struct value item = last->results.list->of.items[k];
            bool ok = item.type != TYPE_LIST || operator_copy(item, &item, call->err);

            value_add(list, item.type == TYPE_LIST ? item : value_share(item));
            if (!ok)
                return false;
        }
    }
    return call_gives(
        call, result_values_finish(call->runtime, list,
                                   last && last->measurement ? last->measurement->plan : NULL,
                                   call->args[0].type == TYPE_LIST));
}
