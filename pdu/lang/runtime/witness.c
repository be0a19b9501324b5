#include "pdu/lang/runtime/witness.h"

#include "pdu/lang/runtime/state.h"

enum {
    GROUPS_MAX = 64, /* of the DCU's units, which displays need too */
    SIGNALS_MAX = 2 * ISA_LINES
};

void witness_free(struct witness *witness)
{
    free(witness->signals.items);
    free(witness->groups.items);
}

static void enlist(struct witness *witness, struct signal *signal)
{
    if (!signal->witnessed)
        ARRAY_PUSH(witness->signals, signal);
    signal->witnessed = signal->fixed = true;
}

static void take(void *context, const struct plan *plan, const struct record *record)
{
    const struct witness *witness = context;
    const struct watched_group *group = witness->groups.items;

    while (group->plan != plan)
        group++;
    for (size_t i = 0; i < record->counts.count; i++)
        witness->signals.items[group->first + i]->known |=
            record->counts.lines[i].active < record_covered(record, i);
}

void witness_follow(struct runtime *runtime, struct signal *const *signals, size_t count)
{
    struct witness *witness = &runtime->witness;
    struct display display = { .kind = DISPLAY_ACTIVITY };
    size_t first = witness->signals.count;
    struct error ignored;

    if (!origin_may_have_unknowns(runtime->origin) || runtime->expects.sites.count == 0 ||
        runtime->settings.interactive || witness->groups.count == GROUPS_MAX)
        return;
    for (size_t i = 0; i < count && display.signals.count < ISA_LINES; i++) {
        if (signals[i]->witnessed || signals[i]->nodes.count == 0 || signals[i]->is_real)
            continue;
        enlist(witness, signals[i]);
        ARRAY_PUSH(display.signals, memory_format("unknown(%s)", signals[i]->text));
    }

    struct request request = { .display = &display, .sink = { take, witness } };
    struct measurement *measurement =
        display.signals.count > 0 ? origin_add(runtime->origin, &request, &ignored) : NULL;

    if (measurement) {
        ARRAY_PUSH(witness->groups, { measurement->plan, first });
        origin_start(runtime->origin, measurement, &ignored);
    }
    while (!measurement && witness->signals.count > first)
        witness->signals.items[--witness->signals.count]->witnessed = false;
    display_free(&display);
}

/* A node may rightly be away for all of a run. */
void witness_see(struct runtime *runtime, struct signal *signal, bool known)
{
    signal->looked_at = true;
    signal->known |= known;
    if (!signal->known && !signal->witnessed && runtime->expects.sites.count > 0 &&
        runtime->witness.signals.count < SIGNALS_MAX && !origin_can(runtime->origin, ORIGIN_NODES))
        enlist(&runtime->witness, signal);
}

/* Under a clock, a program can end with an event in the first cycle that is known. */
static bool has_risen(const struct wires *wires, const struct signal *signal)
{
    size_t node = signal->nodes.count == 1 ? signal->nodes.items[0] : SIZE_MAX;

    return wires && node < wires->by_node.capacity && wires->by_node.items[node] &&
           wires->by_node.items[node]->rose != TICK_NEVER;
}

bool witness_was_blind(const struct runtime *runtime, const struct signal *signal)
{
    return signal->looked_at && !signal->known && !has_risen(runtime->wires, signal);
}
