#include "dcu/engine/units/meters.h"

#include <math.h>

void meters_free(struct meters *meters)
{
    free(meters->means.items);
    free(meters->by_lane.items);
}

void meters_add(struct meters *meters, const struct formula *formula)
{
    for (size_t i = 0; i < formula->count; i++) {
        if (!formula->steps[i].reads)
            continue;
        ARRAY_PUSH(meters->by_lane, { formula->steps[i].lane, (uint32_t)meters->means.count });
        ARRAY_PUSH(meters->means, { .sensor = true });
        meters->sorted = false;
    }
}

static int compare_lanes(const void *a, const void *b)
{
    return COMPARE(((const struct meter *)a)->lane, ((const struct meter *)b)->lane);
}

static void take_reading(struct meters *meters, const struct change *change)
{
    const struct meter *first = meters->by_lane.items;
    const struct meter *end = first + meters->by_lane.count;
    struct count reading = { .value = real_from_bits(change->value), .weight = change->weight };

    for (const struct meter *high = end; first < high;) {
        const struct meter *middle = first + (high - first) / 2;

        if (middle->lane < change->lane)
            first = middle + 1;
        else
            high = middle;
    }
    for (; first < end && first->lane == change->lane && isfinite(reading.value); first++)
        count_add(&meters->means.items[first->place], &reading);
}

void meters_measure(struct meters *meters, const struct span *span)
{
    size_t count = 0;

    if (meters->means.count == 0)
        return;
    if (!meters->sorted)
        qsort(meters->by_lane.items, meters->by_lane.count, sizeof(struct meter), compare_lanes);
    meters->sorted = true;

    const struct change *changes = span_changes(span, &count);

    for (size_t i = 0; i < count; i++)
        if (changes[i].weight > 0)
            take_reading(meters, &changes[i]);
}

void meters_report(struct meters *meters, const struct unit *unit, struct count *counts)
{
    size_t place = 0;

    ARRAY_RESERVE(meters->means, 1); /* a constant reads none, but is still given the array */
    for (size_t i = 0; i < unit->line_count; i++) {
        const struct formula *formula = unit->lines[i]->formula;

        if (!formula)
            continue;
        counts[i] = formula_evaluate(formula, meters->means.items + place, unit->covered);
        for (size_t step = 0; step < formula->count; step++)
            if (formula->steps[step].reads)
                meters->means.items[place++] = (struct count){ .sensor = true };
    }
}
