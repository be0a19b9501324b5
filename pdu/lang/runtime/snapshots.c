#include "pdu/lang/runtime/snapshots.h"

#include "pdu/measure/wires/backlog.h"

static bool any_remembers(const struct runtime *runtime, const signal_list *signals)
{
    for (size_t i = 0; i < signals->count; i++)
        if (signals_remember(runtime->signals, signals->items[i]))
            return true;
    return false;
}

static void add_nodes(node_list *nodes, const struct signal *signal)
{
    for (size_t i = 0; i < signal->nodes.count; i++)
        ARRAY_PUSH(*nodes, signal->nodes.items[i]);
}

bool snapshots_prepare(struct runtime *runtime, struct error *err)
{
    const struct runtime_settings *settings = &runtime->settings;
    const struct uses *uses = &runtime->uses;
    const signal_list *signals = uses->keeps_others ? &uses->named : &uses->kept;
    node_list nodes = { 0 };

    if (!runtime->tracer)
        runtime->tracer = tracer_new(runtime->wires, &settings->origin.source, settings->host.notes,
                                     settings->diskette.force);
    if (backlog_suffices(&settings->origin.source, any_remembers(runtime, signals)))
        return true;
    for (size_t i = 0; i < signals->count; i++) {
        signals->items[i]->fixed = true;
        add_nodes(&nodes, signals->items[i]);
    }

    bool ok = tracer_keep(runtime->tracer, &nodes, runtime->now, err);

    free(nodes.items);
    return ok;
}

bool snapshots_meet(struct runtime *runtime, struct signal *signal, struct error *err)
{
    bool early = runtime->now == runtime->range.start;

    if (early || (!tracer_keeps_any(runtime->tracer) &&
                  backlog_suffices(&runtime->settings.origin.source,
                                   signals_remember(runtime->signals, signal))))
        signal_list_add(&runtime->uses.named, signal);
    return !early || snapshots_prepare(runtime, err);
}

static bool choose_signals(struct call *call, signal_list *out)
{
    const signal_list *named = &call->runtime->uses.named;
    size_t count = 0;
    const struct value *given = call_items(call, 1, &count);

    if (call->args[1].type == TYPE_UNSET) {
        for (size_t i = 0; i < named->count; i++)
            if (named->items[i]->nodes.count > 0)
                signal_list_add(out, named->items[i]);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        struct signal *signal = call_signal(call, given[i], false);

        if (!signal)
            return false;
        signal_list_add(out, signal);
    }
    return true;
}

static bool choose_window(struct call *call, struct time_range *out)
{
    const struct runtime *runtime = call->runtime;
    struct ticks before;
    struct ticks after;

    if (!scale_ticks(&runtime->scale, call->args[2], &before, call->err) ||
        !scale_ticks(&runtime->scale, call->args[3], &after, call->err))
        return false;
    out->start = runtime->now - MIN(before.ceil, runtime->now - runtime->range.start);
    out->end = MIN(add_saturating(runtime->now, MAX(after.ceil, 1)), TICK_NEVER - 1);
    return true;
}

static bool choose_columns(struct call *call, struct snapshot_request *request)
{
    signal_list signals = { 0 };
    bool ok = choose_signals(call, &signals);

    for (size_t i = 0; i < signals.count; i++) {
        struct signal *signal = signals.items[i];

        signal->needed_until = MAX(signal->needed_until, request->window.end);
        ARRAY_PUSH(request->columns, { .name = signal->text,
                                       .first = request->nodes.count,
                                       .width = signal->nodes.count,
                                       .word = signal->word,
                                       .sensor = signal->is_real,
                                       .is_signed = signal->is_signed });
        add_nodes(&request->nodes, signal);
    }
    request->has_memory = any_remembers(call->runtime, &signals);
    free(signals.items);
    if (ok && (request->nodes.count == 0 || request->nodes.count > ISA_LINES))
        return FAIL(call->err, "a snapshot has from 1 to %d signals; name them, as in of [a, b]",
                    ISA_LINES);
    return ok;
}

BUILTIN(snapshot)
{
    struct runtime *runtime = call->runtime;

    if (!call_needs(call, 0, TYPE_STRING) || !recycling_tend(runtime, call->err) ||
        !call_settle(call) ||
        !tracer_catch_up(runtime->tracer, runtime->now, runtime->uses.past, call->err))
        return false;

    struct snapshot_request request = { .path = call->args[0].string->text, .now = runtime->now };

    if (tracer_is_full(runtime->tracer)) {
        notes_say(runtime->settings.host.notes,
                  "%s is not written: %d other snapshots are still open", request.path,
                  SNAPSHOTS_OPEN_MAX);
        return true;
    }

    bool ok = choose_window(call, &request.window) && choose_columns(call, &request) &&
              tracer_begin(runtime->tracer, &request, call->err);

    free(request.columns.items);
    free(request.nodes.items);
    return ok;
}
