#include "pdu/measure/results.h"

#include <string.h>

#include "pdu/measure/aggregate.h"

enum { ENTRIES_A_MOVE = 256 };

void results_open(struct origin *origin, const struct origin_settings *settings,
                  const struct contents *contents, enum source_kind kind)
{
    struct results *results = (struct results *)origin;

    results->info = contents->info;
    results->info.kind = kind;
    results->info.format = results->format = memory_text(contents->info.format);
    results->probes = probes_new();
    results->scope = (struct scope){ .probes = results->probes,
                                     .library = settings->library,
                                     .timebase = contents->info.timebase,
                                     .notes = origin->listener.notes,
                                     .loose = &results->loose };
    origin->info = &results->info;
    origin->scope = &results->scope;
    origin->contents = contents;
    origin->cursor = contents->first;
}

void results_close(struct origin *origin)
{
    struct results *results = (struct results *)origin;

    loose_names_free(&results->loose);
    probes_free(results->probes);
    free(results->format);
}

void results_list_plan(struct origin *origin, const struct plan *plan, struct tree *known)
{
    struct probes *probes = ((struct results *)origin)->probes;

    for (size_t i = 0; plan && i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];

        if (tree_add_text(known, column->name))
            probes_add(probes,
                       &(struct probe){ .name = column->name,
                                        .id = (uint32_t)probes_entry_count(probes),
                                        .kind = column->sensor ? PROBE_SENSOR : PROBE_WIRE });
    }
}

bool results_add(struct origin *origin, struct measurement *measurement, uint16_t unit,
                 struct error *err)
{
    const struct display *display = measurement->request.display;
    const char *interval = display ? display->options[DISPLAY_INTERVAL] : NULL;
    struct plan *plan = measurement->plan = NEW(struct plan);

    *plan = (struct plan){ .unit = unit, .interval = { 0, 1 } };
    if (display)
        plan->display = display_copy(display);
    if (interval && !plan_parse_interval(plan_base(plan, &origin->info->timebase), interval,
                                         &plan->interval, err))
        return false;
    measurement->aggregate = aggregate_new(origin, measurement, err);
    return measurement->aggregate != NULL;
}

/* What was measured cannot be changed, but the way that it is drawn can. */
bool results_adopt(struct origin *origin, struct measurement *measurement,
                   const struct display *display, struct ratio interval)
{
    struct display *own = &measurement->plan->display;
    bool same = own->kind == display->kind && own->signals.count == display->signals.count;
    bool timed = !own->options[DISPLAY_INTERVAL] && origin_can(origin, ORIGIN_FLEET) &&
                 !records_of(measurement->plan)->momentary;

    same &= !timed || ratio_compare(interval, measurement->plan->interval) == 0;
    for (size_t i = 0; same && i < own->signals.count; i++)
        same = strcmp(own->signals.items[i], display->signals.items[i]) == 0;
    for (enum display_option i = 0; same && i < DISPLAY_OPTIONS; i++)
        same = display_option_table[i].effect == EFFECT_STYLE ||
               display_option_agrees(own, display, i);
    if (same) {
        display_free(own);
        *own = display_copy(display);
    }
    return same;
}

bool results_start(struct origin *origin, struct measurement *measurement, struct error *err)
{
    return aggregate_start(measurement->aggregate, MAX(origin->cursor, origin->range.start), err);
}

void results_stop(struct origin *origin, struct measurement *measurement)
{
    aggregate_stop(measurement->aggregate, origin->cursor);
}

/* NULL unless it is running. */
static struct aggregate *aggregate_at(const struct origin *origin, size_t unit)
{
    const struct measurement *measurement = origin->measurements.items[unit];

    return measurement && measurement->running ? measurement->aggregate : NULL;
}

static uint64_t next_due(const struct origin *origin)
{
    uint64_t due = TICK_NEVER;

    for (size_t unit = 0; unit < origin->measurements.count; unit++)
        if (aggregate_at(origin, unit))
            due = MIN(due, aggregate_due(aggregate_at(origin, unit)));
    return due;
}

static void close_due(struct origin *origin, uint64_t tick)
{
    for (size_t unit = 0; unit < origin->measurements.count; unit++)
        if (aggregate_at(origin, unit) && aggregate_due(aggregate_at(origin, unit)) <= tick)
            aggregate_close(aggregate_at(origin, unit), tick);
}

/* A fleet also gives results that began before it was opened, and says that they start at 0. */
static bool take(struct origin *origin, const struct entry *entry, struct error *err)
{
    uint64_t first = MAX(origin->range.start, origin_can(origin, ORIGIN_FLEET) ? 1 : 0);
    bool within = (entry->plan ? record_span(&entry->record).start : entry->tick) >= first;

    for (size_t unit = 0; unit < origin->measurements.count; unit++)
        if (aggregate_at(origin, unit) &&
            !aggregate_take(aggregate_at(origin, unit), entry, within, err))
            return false;
    if (within)
        origin_tell(origin, entry);
    return true;
}

enum move results_advance(struct origin *origin, uint64_t horizon, struct error *err)
{
    const struct results *results = (struct results *)origin;
    uint64_t limit = MIN(horizon, origin->range.end);
    uint64_t handed = results->handed;
    uint64_t before = origin->cursor;
    size_t count = 0;
    struct entry entry;

    for (; !origin->ended && origin->class->next(origin, MIN(limit, next_due(origin)), &entry);
         count++) {
        if (!take(origin, &entry, err))
            return MOVE_FAULT;
        origin->cursor = MAX(origin->cursor, entry.tick - MIN(entry.tick, 1));
        if (origin->stepwise && results->handed != handed)
            limit = MIN(limit, entry.tick);
        else if (count >= ENTRIES_A_MOVE)
            return MOVE_DONE;
    }
    if (origin->ended)
        return MOVE_ENDED;

    uint64_t due = next_due(origin);
    uint64_t reached = MIN(MIN(limit, due), origin->contents->last);

    origin->cursor = MAX(origin->cursor, reached);
    if (due <= reached)
        close_due(origin, due);
    if (count > 0 || due <= reached || origin->cursor > before)
        return MOVE_DONE;
    if (origin->cursor >= origin->range.end)
        return MOVE_ENDED;
    if (origin->cursor < origin->contents->last)
        return MOVE_STARVED;
    return origin->class->refresh ? origin->class->refresh(origin, err) : MOVE_ENDED;
}

bool results_end(struct origin *origin, struct error *err)
{
    (void)err;
    for (size_t unit = 0; unit < origin->measurements.count; unit++)
        if (aggregate_at(origin, unit))
            aggregate_stop(aggregate_at(origin, unit), origin->cursor);
    return true;
}
