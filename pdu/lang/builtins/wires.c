/* The built-ins that wait on the source, read it, and drive it. */
#include <math.h>
#include <string.h>

#include "base/date.h"
#include "pdu/lang/runtime/active_rules.h"
#include "pdu/lang/runtime/binding.h"
#include "pdu/lang/runtime/headless_displays.h"
#include "pdu/lang/runtime/intervals.h"
#include "pdu/lang/runtime/schedule.h"
#include "pdu/lang/vm/date.h"

bool call_settle(struct call *call)
{
    struct wires *wires = call->runtime->wires;
    enum move move = wires ? wires_settle(wires, call->runtime->now, call->err) : MOVE_DONE;

    return move == MOVE_DONE || call_halts(call, move == MOVE_FAULT ? HALT_FAULT : HALT_AGAIN);
}

struct signal *call_signal(struct call *call, struct value value, bool one_bit)
{
    struct signal *signal = signals_of(call->runtime->signals, value, call->err);

    return signal && runtime_compile(call->runtime, signal, call->err) &&
                   (!one_bit || signal_check_one_bit(signal, call->err))
               ? signal
               : NULL;
}

BUILTIN(now)
{
    return call_gives(call, scale_moment(&call->runtime->scale, call->runtime->now));
}

BUILTIN(date)
{
    const struct runtime *runtime = call->runtime;
    const struct scale *scale = &runtime->scale;
    struct value moment = call->args[0];
    uint64_t start_ns = date_of_tick(runtime->info->utc_ns, &runtime->info->timebase, 0);

    if (scale->cycles)
        return FAIL(call->err, "time counts in cycles here, which have no date; leave out --clock");
    if (moment.type == TYPE_STRING)
        return call_gives(call, date_spelled(scale, moment.string->text));
    if (moment.type == TYPE_UNSET)
        moment = scale_moment(scale, runtime->now);
    if (moment.type != TYPE_TIME && moment.type != TYPE_NONE)
        return call_refuse(call, 0, "a moment of the source, or a string");
    if (start_ns == 0)
        notes_say(&runtime->notes_once,
                  "this source does not say when it began, so date() is none");
    return start_ns == 0 ||
           operator_apply(OPERATOR_ADD,
                          VALUE_DATE(date_from_ns(scale, start_ns).whole - scale->origin), moment,
                          &call->result, call->err);
}

BUILTIN(lost)
{
    return call_gives(call, scale_length(&call->runtime->scale, call->runtime->lost, 1));
}

bool call_pause_for(struct call *call, struct value time)
{
    struct runtime *runtime = call->runtime;
    struct ticks ticks = { TICK_NEVER, TICK_NEVER };

    if (time.type != TYPE_UNSET && !scale_ticks(&runtime->scale, time, &ticks, call->err))
        return false;
    runtime->pause.limit = add_saturating(runtime->now, ticks.floor);
    runtime->pause.deadline = add_saturating(runtime->now, ticks.ceil);
    return true;
}

/* A sleep ends at a tick. What it slept too long is taken off one that follows at once. */
static bool begin_sleep(struct call *call)
{
    struct runtime *runtime = call->runtime;
    struct value time = call->args[0];

    if (!call_pause_for(call, time))
        return false;
    if (time.type != TYPE_TIME || runtime->pause.deadline == TICK_NEVER)
        return true;

    i128 tick = runtime->scale.tick;
    i128 wanted = time.whole - (runtime->now == runtime->slept.until ? runtime->slept.surplus : 0);
    i128 ticks = (wanted + tick - 1) / tick;

    runtime->slept.until = runtime->pause.deadline = runtime->now + (uint64_t)ticks;
    runtime->slept.surplus = ticks * tick - wanted;
    return true;
}

BUILTIN(sleep)
{
    if (!call->resumed && !begin_sleep(call))
        return false;
    return call->runtime->now >= call->runtime->pause.deadline || call_halts(call, HALT_PAUSE);
}

static bool begin_wait(struct call *call, const struct value *signals, size_t count)
{
    struct runtime *runtime = call->runtime;

    runtime_end_pause(runtime);
    if (!recycling_tend(runtime, call->err))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct watch *watch = runtime_watch(runtime, signals[i], true, call->err);

        if (!watch)
            return false;
        ARRAY_PUSH(runtime->pause.watches, watch);
    }
    runtime->pause.began = runtime->now;
    return call_pause_for(call, call->args[1]) && call_settle(call);
}

/* Gives the index of the first that rises, or none. */
static bool wait_for(struct call *call, const struct value *signals, size_t count)
{
    struct runtime *runtime = call->runtime;
    const struct pause *pause = &runtime->pause;

    if (!call->resumed && !begin_wait(call, signals, count))
        return false;
    for (size_t i = 0; runtime->now <= pause->limit && i < pause->watches.count; i++) {
        struct watch *watch = pause->watches.items[i];

        if (watch->rose == runtime->now && watch->untaken <= runtime->now) {
            watch->untaken = runtime->now + 1;
            call->result = VALUE_WHOLE(i);
            break;
        }
    }
    if (call->result.type == TYPE_NONE && runtime->now < pause->deadline)
        return call_halts(call, HALT_PAUSE);
    if (runtime->expects.sites.count > 0)
        expects_time_wait(runtime, *call->place);
    runtime_end_pause(runtime);
    return true;
}

BUILTIN(wait)
{
    if (call->args[0].type == TYPE_LIST)
        return FAIL(call->err, "wait takes one signal; for a list, write wait any");
    return wait_for(call, call->args, 1) &&
           call_gives(call, VALUE_TRUTH(call->result.type != TYPE_NONE));
}

BUILTIN(wait_any)
{
    return call_needs(call, 0, TYPE_LIST) &&
           wait_for(call, call->args[0].list->of.items, call->args[0].list->of.count);
}

/* Under a clock, a rule that runs as time has passed is about the cycle that has just ended. */
static bool looks_back(struct runtime *runtime)
{
    const struct active_rules *rules = schedule_active_rules(runtime->schedule);

    return runtime->origin->scope->clock && rules->present && rules->doing != ACTIVE_RULE_SETUP &&
           (rules->present->rule.kind == RULE_EVERY || rules->present->rule.kind == RULE_WHEN);
}

/* In a gap a signal is low, and a word has no value. Neither has one while it is unknown. */
BUILTIN(read)
{
    struct runtime *runtime = call->runtime;
    bool level = call->builtin->arguments[0] == 's';
    struct signal *signal = recycling_tend(runtime, call->err) && call_settle(call)
                                ? call_signal(call, call->args[0], level)
                                : NULL;
    struct word_reading read;

    if (signal && signal->nodes.count > ISA_WORD_BITS)
        return FAIL(call->err,
                    "read takes up to %d bits, and this has %zu; take a range, as in W[31:0]",
                    ISA_WORD_BITS, signal->nodes.count);
    if (!signal || !wires_read(runtime->wires, &signal->nodes, &signal->sampled_at, runtime->now,
                               looks_back(runtime), &read, call->err))
        return false;

    struct column word = { .width = signal->nodes.count,
                           .is_signed = signal->is_signed,
                           .names = signal->names };

    double real = signal->is_real ? column_real(&word, read.value) : 0;

    read.unknown |= !isfinite(real);
    witness_see(runtime, signal, read.present && !read.unknown);
    if (read.present ? read.unknown : !level || runtime->origin->cursor != runtime->now)
        return true;

    const char *name = column_value_name(&word, read.value);
    bool is_text = name && read.value >= TEXT_STATE_HASHES &&
                   probes_find_text(runtime->origin->scope->probes, signal->names);

    if (is_text || strcmp(call->builtin->name, "name") == 0)
        call->result = name ? value_string(name) : call->result;
    else if (signal->is_real)
        call->result = VALUE_REAL(real);
    else
        call->result =
            level ? VALUE_TRUTH(read.value != 0) : VALUE_WHOLE(column_number(&word, read.value));
    return true;
}

BUILTIN(signal)
{
    struct signal *signal = signals_of(call->runtime->signals, call->args[0], call->err);

    return signal && call_gives(call, value_share(VALUE_SIGNAL(signal)));
}

BUILTIN(interval)
{
    struct runtime *runtime = call->runtime;
    struct label typed;

    if (!scale_period(&runtime->scale, call->args[0], &runtime->interval, call->err) ||
        !scale_typed(&runtime->scale, call->args[0], &typed, call->err))
        return false;
    runtime->interval_given = true;
    if (runtime->settings.host.order &&
        !call_order(call, label_printf("interval %.38s", typed.text).text))
        return false;
    if (runtime->intervals &&
        !(runtime->wires ? intervals_start(runtime, call->err)
                         : intervals_restart(runtime->intervals, runtime->interval, call->err)))
        return false;
    return !runtime->headless || headless_displays_set_interval(runtime->headless, call->err);
}
