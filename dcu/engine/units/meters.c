#include "dcu/engine/units/meters.h"

#include <math.h>

void meters_free(struct meters *meters)
{
    free(meters->counts.items);
    free(meters->by_lane.items);
    free(meters->of_wires.items);
}

static struct count blank_for(const struct meters *meters, const struct formula_step *step)
{
    struct count count = { .sensor = true, .statistic = step->statistic };

    count.exact = step->kind == STEP_EVENTS || step->kind == STEP_PERIODS;
    if (step->statistic == STATISTIC_RATE)
        count.tick = meters->tick;
    return count;
}

void meters_add(struct meters *meters, const struct formula *formula)
{
    for (const struct formula_step *step = formula->steps; step < formula->steps + formula->count;
         step++) {
        if (step->kind == STEP_OPERATION)
            continue;
        if (step->kind == STEP_READINGS)
            ARRAY_PUSH(meters->by_lane, { .step = step, .place = meters->counts.count });
        else
            ARRAY_PUSH(meters->of_wires, { .step = step, .place = meters->counts.count });
        ARRAY_PUSH(meters->counts, blank_for(meters, step));
        meters->sorted = false;
    }
}

void meters_restart(struct meters *meters)
{
    for (size_t i = 0; i < meters->of_wires.count; i++)
        meters->of_wires.items[i].period.running = false;
}

static int compare_lanes(const void *a, const void *b)
{
    return COMPARE(((const struct meter *)a)->step->lane, ((const struct meter *)b)->step->lane);
}

static void take_reading(struct meters *meters, const struct change *change)
{
    const struct meter *first = meters->by_lane.items;
    const struct meter *end = first + meters->by_lane.count;
    struct count reading = { .sensor = true,
                             .value = real_from_bits(change->value),
                             .weight = change->weight };

    for (const struct meter *high = end; first < high;) {
        const struct meter *middle = first + (high - first) / 2;

        if (middle->step->lane < change->lane)
            first = middle + 1;
        else
            high = middle;
    }
    for (; first < end && first->step->lane == change->lane && isfinite(reading.value); first++) {
        reading.statistic = first->step->statistic;
        count_add(&meters->counts.items[first->place], &reading);
    }
}

static void take_readings(struct meters *meters, const struct span *span)
{
    size_t count = 0;
    const struct change *changes = span_changes(span, &count);

    if (!meters->sorted)
        qsort(meters->by_lane.items, meters->by_lane.count, sizeof(struct meter), compare_lanes);
    meters->sorted = true;
    for (size_t i = 0; i < count; i++)
        if (changes[i].weight > 0)
            take_reading(meters, &changes[i]);
}

static void take_wires(struct meter *meter, const struct span *span, const struct kernels *kernels,
                       struct count *total)
{
    const struct formula_step *step = meter->step;
    struct count part = step->kind == STEP_WORD ? numbers_of_word(step, span, kernels)
                        : step->kind == STEP_EVENTS
                            ? numbers_of_events(step->signal, span, kernels)
                            : numbers_of_periods(step->signal, span, &meter->period);

    if (step->kind == STEP_WORD) {
        count_add(total, &part);
    } else {
        total->whole += part.whole;
        total->weight += part.weight;
    }
}

void meters_measure(struct meters *meters, const struct span *span, const struct kernels *kernels)
{
    if (meters->by_lane.count > 0)
        take_readings(meters, span);
    for (size_t i = 0; i < meters->of_wires.count; i++) {
        struct meter *meter = &meters->of_wires.items[i];

        take_wires(meter, span, kernels, &meters->counts.items[meter->place]);
    }
}

void meters_report(struct meters *meters, const struct unit *unit, struct count *counts)
{
    size_t place = 0;

    ARRAY_RESERVE(meters->counts, 1); /* a constant gathers none, but is still given the array */
    for (size_t i = 0; i < meters->counts.count; i++) {
        struct count *count = &meters->counts.items[i];

        /* An event at a change list's very end adds no time, but is counted all the same. */
        count->weight += count->statistic == STATISTIC_SUM && count->whole && !count->weight;
        if (count->exact)
            count_round(count);
    }
    for (size_t i = 0; i < unit->line_count; i++) {
        const struct formula *formula = unit->lines[i]->formula;

        if (!formula)
            continue;
        counts[i] = formula_evaluate(formula, meters->counts.items + place, unit->covered);
        for (size_t step = 0; step < formula->count; step++)
            if (formula->steps[step].kind != STEP_OPERATION)
                meters->counts.items[place++] = blank_for(meters, &formula->steps[step]);
    }
}
