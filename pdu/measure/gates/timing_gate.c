#include "pdu/measure/gates/timing_gate.h"

#include <math.h>
#include <string.h>

#include "signals-lib/measurements/decode.h"

struct timed_bus {
    uint16_t unit;
    bool clocked;
    char *name;
    struct traffic_total total;
};

static struct label length_of(const struct judgement *judgement, const struct timebase *base)
{
    return timebase_label(base, judgement->limit_is_max ? judgement->max : judgement->min, 4);
}

static struct error rule_of(const struct judgement *judgement, const struct timebase *base)
{
    struct error rule;

    error_set(&rule, "must be at %s %s (%s)", judgement->limit_is_max ? "most" : "least",
              timebase_label(base, judgement->limit, 4).text, judgement->standard);
    return rule;
}

/* The interval's own failures, while the waveform is still there. */
static void note_failures(const struct timed_bus *bus, const struct traffic *traffic,
                          struct collector *collector)
{
    const struct bus_config *config = &bus->total.config;
    struct judgement judgements[BUS_TIMINGS_MAX];
    size_t count = bus_judge(config, &config->base, traffic->timings, judgements);
    word_list signals = { 0 };

    words_add(&signals, bus->name);
    for (const struct judgement *each = judgements; each < judgements + count; each++) {
        double length = each->limit_is_max ? each->max : each->min;
        uint64_t ticks = (uint64_t)llround(length / timebase_length(&config->base, 1));
        struct error subject;

        if (each->verdict != BUS_FAIL)
            continue;
        error_set(&subject, "%s of %.300s %s", each->name, bus->name,
                  rule_of(each, &config->base).text);
        collector_note_failure(collector,
                               (struct failure_note){ subject.text,
                                                      length_of(each, &config->base).text,
                                                      { each->at, add_saturating(each->at, ticks) },
                                                      length - each->limit,
                                                      .signals = &signals });
    }
    words_free(&signals);
}

void timing_gates_take(struct timing_gates *timing, const struct plan *plan,
                       const struct record *record, struct collector *collector)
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

    struct timed_bus *bus = &timing->buses.items[index];

    traffic_total_add(&bus->total, plan, record);
    if (collector && !bus->clocked && bus->total.config.bus)
        note_failures(bus, &record->traffic, collector);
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
        gate_find(gate, GATE_FAILED, "%s of %.300s was %s at %s, and %s", each->name, bus->name,
                  length_of(each, base).text, timebase_moment(base, each->at).text,
                  rule_of(each, base).text);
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
