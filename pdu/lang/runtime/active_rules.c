#include "pdu/lang/runtime/active_rules.h"

void duties_free(struct duties *duties)
{
    free(duties->all.items);
}

/* Whatever is recorded or shown must be so in order of time, so then no rule lets the DCU run on.
 */
static bool needs_cursor(const struct duties *duties, const struct duty *duty)
{
    return (duty->rule.traits & TRAIT_PRESENT) || duties->runtime->standin;
}

void duties_plan_ahead(struct duties *duties)
{
    duties->next_due = duties->next_stop = TICK_NEVER;
    duties->stops_at_intervals = duties->timed = false;
    for (size_t i = 0; !duties->finally && i < duties->all.count; i++) {
        const struct duty *duty = &duties->all.items[i];

        if (duty->dropped || duty->rule.kind == RULE_FINALLY)
            continue;
        duties->timed = true;
        duties->next_due = MIN(duties->next_due, duty->due);
        if (!needs_cursor(duties, duty))
            continue;
        duties->next_stop = MIN(duties->next_stop, duty->due);
        duties->stops_at_intervals |= duty->rule.kind == RULE_WHEN;
    }
}

void duties_begin_tick(struct duties *duties, bool only_guards)
{
    duties->next = 0;
    duties->only_guards = only_guards;
}

void duties_begin_finally(struct duties *duties)
{
    duties->next = 0;
    duties->present = NULL;
    duties->finally = true;
    duties_plan_ahead(duties);
}

void duties_drop_present(struct duties *duties)
{
    if (duties->present)
        duties->present->dropped = true;
    duties->present = NULL;
    duties_plan_ahead(duties);
}

/* The `on` rules stay behind the others. */
static struct duty *take_up(struct duties *duties)
{
    struct duty duty = { .rule = duties->runtime->program.rules.items[duties->taken_up++],
                         .due = TICK_NEVER };
    size_t place = duties->all.count;

    ARRAY_PUSH(duties->all, duty);
    for (; duty.rule.kind != RULE_ON && place > 0 &&
           duties->all.items[place - 1].rule.kind == RULE_ON;
         place--)
        duties->all.items[place] = duties->all.items[place - 1];
    duties->all.items[place] = duty;
    duties->next = duties->finally ? 0 : duties->all.count;
    return &duties->all.items[place];
}

static void set_due(struct duties *duties, struct duty *duty)
{
    duty->due = add_saturating(duty->origin, ratio_ceil(duty->period, ++duty->count));
    duties_plan_ahead(duties);
}

static const struct routine *due_routine(struct duties *duties, struct duty *duty)
{
    const struct runtime *runtime = duties->runtime;

    duties->doing = DUTY_BODY;
    if (duties->finally)
        return duty->rule.kind == RULE_FINALLY ? duty->rule.body : NULL;
    if (duty->watch)
        return duty->watch->rose == runtime->now && !duties->only_guards ? duty->rule.body : NULL;
    if (duty->due == runtime->now) {
        set_due(duties, duty);
        return duty->rule.body;
    }
    duties->doing = DUTY_GUARD;
    return runtime->ledger.closed ? duty->rule.guard : NULL;
}

const struct routine *duties_next(struct duties *duties, bool takes_up)
{
    struct runtime *runtime = duties->runtime;

    if (duties->present && duties->doing == DUTY_FIRING) {
        duties->doing = DUTY_BODY;
        return duties->present->rule.body;
    }
    while (duties->taken_up < runtime->program.rules.count && takes_up) {
        duties->present = take_up(duties);
        duties->doing = DUTY_SETUP;
        if (duties->present->rule.setup && !duties->finally)
            return duties->present->rule.setup;
    }
    while (duties->next < duties->all.count) {
        duties->present = &duties->all.items[duties->next++];

        const struct routine *routine =
            duties->present->dropped ? NULL : due_routine(duties, duties->present);

        if (routine)
            return routine;
    }
    duties->present = NULL;
    runtime->ledger.closed = false;
    return NULL;
}

static bool set_on_up(struct duties *duties, struct duty *duty, struct datum result,
                      struct error *err)
{
    struct runtime *runtime = duties->runtime;
    struct signal *signal = signals_of(runtime->signals, result, err);

    if (!signal || !runtime_compile(runtime, signal, err) || !signal_check_one_bit(signal, err))
        return false;
    duty->watch = wires_watch(runtime->wires, signal->nodes.items[0], err);
    if (!duty->watch)
        return false;
    duty->watch->holders++;
    duty->watch->stoppers += needs_cursor(duties, duty);
    return true;
}

static bool set_up(struct duties *duties, struct duty *duty, struct datum result, struct error *err)
{
    const struct runtime *runtime = duties->runtime;
    struct ticks needed = { 0 };

    if (duty->rule.kind == RULE_ON     ? !set_on_up(duties, duty, result, err)
        : duty->rule.kind == RULE_WHEN ? !scale_ticks(&runtime->scale, result, &needed, err)
                                       : !scale_period(&runtime->scale, result, &duty->period, err))
        return false;
    duty->needed = needed.ceil;
    duty->origin = runtime->now;
    if (duty->rule.kind == RULE_EVERY)
        set_due(duties, duty);
    duties_plan_ahead(duties);
    return true;
}

bool duties_take_result(struct duties *duties, struct datum result, struct place *place,
                        struct error *err)
{
    const struct ledger *ledger = &duties->runtime->ledger;
    struct duty *duty = duties->present;

    if (duties->doing == DUTY_SETUP) {
        *place = duty->rule.place;
        return set_up(duties, duty, result, err);
    }
    if (duties->doing != DUTY_GUARD)
        return true;
    if (result.type != TYPE_TRUTH) {
        *place = duty->rule.guard->places.items[duty->rule.guard->places.count - 1];
        return machine_refuse_condition(result, err);
    }
    duty->held = result.truth
                     ? (ledger->broken ? 0 : duty->held) + ledger->filled.end - ledger->filled.start
                     : 0;
    if (result.truth && !duty->fired && duty->held >= duty->needed)
        duties->doing = DUTY_FIRING;
    duty->fired = result.truth && (duty->fired || duties->doing == DUTY_FIRING);
    return true;
}
