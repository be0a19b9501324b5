#include "pdu/lang/runtime/recycling.h"

#include "pdu/lang/runtime/state.h"

enum { BUILT_A_ROUND = 64, WITH_MEMORY_KEPT = 1024, PATIENCE_MAX = 16 };

/* One that has come back will do so again, as in a loop over some hundred channels. */
void recycling_note_used(struct recycling *recycling, struct signal *signal)
{
    if (signal->nodes.count == 0) {
        recycling->built++;
        signal->patience = signal->idle <= PATIENCE_MAX ? signal->idle : 0;
    }
    signal->idle = 0;
}

void recycling_note_measured(struct runtime *runtime, struct signal *signal)
{
    if (!runtime->wires || signal->fixed)
        return;
    signal->idle = 0;
    if (signal->measured)
        return;
    signal->measured = true;
    runtime->recycling.built++;
    if (signals_remember(runtime->signals, signal))
        signals_compile(runtime->signals, signal, wires_circuit(runtime->wires),
                        &(struct error){ 0 });
}

static bool is_spare(const struct runtime *runtime, struct signal *signal)
{
    return signal->nodes.count > 0 && !signal->fixed && signal->idle > signal->patience &&
           signal->needed_until < tracer_due(runtime->tracer) &&
           (signal->references == 0 || !signals_remember(runtime->signals, signal));
}

/* How many rounds a signal with a memory must have been idle for, to lose its nodes. */
static unsigned patience_with_memory(const struct runtime *runtime)
{
    const signal_list *all = signals_all(runtime->signals);
    size_t count = 0;

    for (size_t i = 0; i < all->count; i++)
        count +=
            is_spare(runtime, all->items[i]) && signals_remember(runtime->signals, all->items[i]);
    return count > WITH_MEMORY_KEPT ? PATIENCE_MAX : UINT32_MAX;
}

static void take_nodes(struct runtime *runtime, struct signal *signal)
{
    signal->nodes.count = 0;
    if (runtime->recycling.told || !signals_remember(runtime->signals, signal))
        return;
    runtime->recycling.told = true;
    notes_say(runtime->settings.host.notes,
              "over %d signals with a memory are out of use, so old ones such as %.200s start anew "
              "if they are used again; to prevent that, keep them in a variable",
              WITH_MEMORY_KEPT, signal->text);
}

static void unname_those_without_nodes(signal_list *named)
{
    size_t kept = 0;

    for (size_t i = 0; i < named->count; i++)
        if (named->items[i]->fixed || named->items[i]->nodes.count > 0)
            named->items[kept++] = named->items[i];
    named->count = kept;
}

bool recycling_round(struct runtime *runtime, struct error *err)
{
    const signal_list *all = signals_all(runtime->signals);
    struct circuit *circuit = wires_circuit(runtime->wires);
    unsigned patience = patience_with_memory(runtime);

    runtime->recycling.built = 0;
    for (size_t i = 0; i < all->count; i++) {
        struct signal *signal = all->items[i];

        if (is_spare(runtime, signal) &&
            (signal->idle >= patience || !signals_remember(runtime->signals, signal)))
            take_nodes(runtime, signal);
        signal->measured = false;
        signal->idle += signal->idle < UINT32_MAX - 1;
        circuit_keep(circuit, &signal->nodes);
        circuit_keep(circuit,
                     &(node_list){ .items = &signal->event, .count = signal->nodes.count > 0 });
    }
    unname_those_without_nodes(&runtime->uses.named);
    wires_sweep(runtime->wires, runtime->now);
    return origin_sync(runtime->origin, err);
}

bool recycling_tend(struct runtime *runtime, struct error *err)
{
    if (runtime->recycling.built < BUILT_A_ROUND)
        return true;
    return runtime_reach(runtime, err) &&
           (runtime->origin->cursor > runtime->now || wires_have_ended(runtime->wires) ||
            recycling_round(runtime, err));
}
