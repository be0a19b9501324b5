#include "pdu/lang/runtime/active_rules.h"

#include "pdu/lang/runtime/bus_rules.h"

void active_rules_free(struct active_rules *rules)
{
    free(rules->all.items);
}

/* Whatever is recorded or shown must be so in order of time, so then no rule lets the DCU run on.
 */
static bool needs_cursor(const struct active_rules *rules, const struct active_rule *active)
{
    return (active->rule.traits & TRAIT_PRESENT) || rules->runtime->headless;
}

void active_rules_plan_ahead(struct active_rules *rules)
{
    rules->next_due = rules->next_stop = TICK_NEVER;
    rules->stops_at_intervals = rules->timed = false;
    for (size_t i = 0; !rules->finally && i < rules->all.count; i++) {
        const struct active_rule *active = &rules->all.items[i];

        if (active->dropped || active->rule.kind == RULE_FINALLY)
            continue;
        rules->timed = true;
        rules->next_due = MIN(rules->next_due, active->due);
        if (!needs_cursor(rules, active))
            continue;
        rules->next_stop = MIN(rules->next_stop, active->due);
        rules->stops_at_intervals |= active->rule.kind == RULE_WHEN;
    }
}

void active_rules_begin_tick(struct active_rules *rules)
{
    rules->next = 0;
    rules->unsettled = false;
}

void active_rules_begin_finally(struct active_rules *rules)
{
    rules->next = 0;
    rules->present = NULL;
    rules->finally = true;
    rules->leftovers = rules->runtime->wires && wires_have_ended(rules->runtime->wires) &&
                       rules->runtime->now >= rules->runtime->origin->cursor;
    active_rules_plan_ahead(rules);
}

void active_rules_drop_present(struct active_rules *rules)
{
    if (rules->present)
        rules->present->dropped = true;
    rules->present = NULL;
    active_rules_plan_ahead(rules);
}

/* The `on` rules stay behind the others. */
static struct active_rule *take_up(struct active_rules *rules)
{
    struct active_rule active = { .rule = rules->runtime->program.rules.items[rules->taken_up++],
                                  .due = TICK_NEVER };
    size_t place = rules->all.count;

    ARRAY_PUSH(rules->all, active);
    for (; active.rule.kind != RULE_ON && place > 0 &&
           rules->all.items[place - 1].rule.kind == RULE_ON;
         place--)
        rules->all.items[place] = rules->all.items[place - 1];
    rules->all.items[place] = active;
    rules->next = rules->finally ? 0 : rules->all.count;
    return &rules->all.items[place];
}

static void set_due(struct active_rules *rules, struct active_rule *active)
{
    active->due = add_saturating(active->origin, ratio_ceil(active->period, ++active->count));
    active_rules_plan_ahead(rules);
}

static const struct routine *due_routine(struct active_rules *rules, struct active_rule *active)
{
    const struct runtime *runtime = rules->runtime;

    rules->doing = ACTIVE_RULE_BODY;
    if (active->bus && (rules->finally ? rules->leftovers : active->watch->rose == runtime->now)) {
        if (!bus_rules_take_next(runtime, active))
            return NULL;
        rules->next--; /* it may have another */
        return active->rule.body;
    }
    if (rules->finally)
        return !rules->leftovers && active->rule.kind == RULE_FINALLY ? active->rule.body : NULL;
    if (active->watch) {
        if (active->watch->rose != runtime->now || active->untaken > runtime->now)
            return NULL;
        active->untaken = runtime->now + 1;
        return active->rule.body;
    }
    if (active->due == runtime->now) {
        set_due(rules, active);
        return active->rule.body;
    }
    rules->doing = ACTIVE_RULE_GUARD;
    return runtime->last_interval.closed ? active->rule.guard : NULL;
}

const struct routine *active_rules_next(struct active_rules *rules, bool takes_up)
{
    struct runtime *runtime = rules->runtime;

    if (rules->present && rules->doing == ACTIVE_RULE_FIRING) {
        rules->doing = ACTIVE_RULE_BODY;
        return rules->present->rule.body;
    }
    while (rules->taken_up < runtime->program.rules.count && takes_up) {
        rules->present = take_up(rules);
        rules->doing = ACTIVE_RULE_SETUP;
        if (rules->present->rule.setup && !rules->finally)
            return rules->present->rule.setup;
    }
    while (rules->next < rules->all.count) {
        rules->present = &rules->all.items[rules->next++];

        const struct routine *routine =
            rules->present->dropped ? NULL : due_routine(rules, rules->present);

        if (routine)
            return routine;
        if (rules->leftovers && rules->next == rules->all.count) {
            rules->leftovers = false;
            rules->next = 0;
        }
    }
    rules->present = NULL;
    runtime->last_interval.closed = false;
    return NULL;
}

static bool set_up(struct active_rules *rules, struct active_rule *active, struct value result,
                   struct error *err)
{
    struct runtime *runtime = rules->runtime;
    struct ticks needed = { 0 };
    bool ok = false;

    if (active->rule.kind == RULE_ON && bus_rules_concern(runtime, result)) {
        ok = bus_rules_set_up(runtime, active, result, needs_cursor(rules, active), err);
        rules->unsettled |= ok;
    } else if (active->rule.kind == RULE_ON) {
        active->watch = runtime_watch(runtime, result, needs_cursor(rules, active), err);
        ok = active->watch != NULL;
        rules->unsettled |= ok;
    } else if (active->rule.kind == RULE_WHEN) {
        ok = scale_ticks(&runtime->scale, result, &needed, err);
    } else {
        ok = scale_period(&runtime->scale, result, &active->period, err);
    }
    if (!ok)
        return false;
    active->needed = needed.ceil;
    active->origin = runtime->now;
    if (active->rule.kind == RULE_EVERY)
        set_due(rules, active);
    active_rules_plan_ahead(rules);
    return true;
}

bool active_rules_take_result(struct active_rules *rules, struct value result, struct place *place,
                              struct error *err)
{
    const struct last_interval *last_interval = &rules->runtime->last_interval;
    struct active_rule *active = rules->present;

    if (rules->doing == ACTIVE_RULE_SETUP) {
        *place = active->rule.place;
        return set_up(rules, active, result, err);
    }
    if (rules->doing != ACTIVE_RULE_GUARD)
        return true;
    if (result.type != TYPE_TRUTH) {
        *place = active->rule.guard->places.items[active->rule.guard->places.count - 1];
        return machine_refuse_condition(result, err);
    }
    active->held = result.truth ? (last_interval->broken ? 0 : active->held) +
                                      last_interval->filled.end - last_interval->filled.start
                                : 0;
    if (result.truth && !active->fired && active->held >= active->needed)
        rules->doing = ACTIVE_RULE_FIRING;
    active->fired = result.truth && (active->fired || rules->doing == ACTIVE_RULE_FIRING);
    return true;
}
