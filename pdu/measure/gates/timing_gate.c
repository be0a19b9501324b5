#include "pdu/measure/gates/timing_gate.h"

#include <string.h>

#include "signals-lib/measurements/decode.h"

struct timed_bus {
    uint16_t unit;
    bool clocked;
    char *name;
    struct traffic_total total;
};

void timing_gates_take(struct timing_gates *timing, const struct plan *plan,
                       const struct record *record)
{
    if (record->type != RECORD_TRAFFIC || !plan->display.options[DISPLAY_TIMING] ||
        record->traffic.place >= plan->columns.count)
        return;

    const char *name = plan->columns.items[record->traffic.place].name;
    size_t index = 0;

    while (index < timing->buses.count && (timing->buses.items[index].unit != plan->unit ||
                                           strcmp(timing->buses.items[index].name, name) != 0))
        index++;
    if (index == timing->buses.count)
        ARRAY_PUSH(
            timing->buses,
            { .unit = plan->unit, .clocked = plan_is_clocked(plan), .name = memory_text(name) });
    traffic_total_add(&timing->buses.items[index].total, plan, record);
}

static void judge(const struct timed_bus *bus, const struct origin *origin, struct gates *gates)
{
    const struct bus_config *config = &bus->total.config;
    const struct timebase *base = bus->clocked ? &timebase_cycles : &origin->info->timebase;
    struct judgement judgements[BUS_TIMINGS_MAX];
    size_t count = bus_judge(config, &config->base, bus->total.traffic.timings, judgements);
    struct gate *gate = gates_add(gates, bus->name, "--timing");

    if (count == 0)
        gate_find(gate, GATE_UNTESTED, "--timing was not tested for %.300s: no transfer showed any",
                  bus->name);
    for (const struct judgement *each = judgements; each < judgements + count; each++) {
        if (each->verdict != BUS_FAIL)
            continue;
        gate_find(gate, GATE_FAILED, "%s of %.300s was %s at %s, and must be at %s %s (%s)",
                  each->name, bus->name,
                  timebase_label(base, each->limit_is_max ? each->max : each->min, 4).text,
                  timebase_moment(base, each->at).text, each->limit_is_max ? "most" : "least",
                  timebase_label(base, each->limit, 4).text, each->standard);
    }
}

void timing_gates_conclude(struct timing_gates *timing, const struct origin *origin,
                           struct gates *gates)
{
    for (size_t i = 0; i < timing->buses.count; i++) {
        const struct timed_bus *bus = &timing->buses.items[i];

        if (gates && bus->total.config.bus && bus->total.config.bus->timings[0])
            judge(bus, origin, gates);
        free(bus->name);
    }
    free(timing->buses.items);
}
