#include "pdu/measure/displays.h"

#include "pdu/measure/origin_class.h"
#include "pdu/measure/playback.h"

enum { LANES_MAX = 256 };

/* What feeds the reading at the same place in the model. */
struct slot {
    struct displays *displays;
    struct measurement *measurement;
    struct reading *reading;
    const struct plan *mirrors; /* a diskette's own display; or NULL */
    struct gates gates;
    struct expectations *expectations; /* or NULL */
};

static bool is_tested(const struct displays *displays, const struct display *display)
{
    return displays->failures.take && display->expectations.count > 0 &&
           origin_can(displays->origin, ORIGIN_WIRES);
}

/* An expectation is of each interval, so it keeps the one that "pdu record" would test. */
static struct ratio interval_of(const struct displays *displays, const struct display *display)
{
    return is_tested(displays, display) ? origin_usual_interval(displays->origin)
                                        : displays->interval;
}

static void stop_testing(struct slot *slot)
{
    expectations_free(slot->expectations);
    slot->expectations = NULL;
    gates_free(&slot->gates);
    slot->gates = (struct gates){ 0 };
}

static void start_testing(struct slot *slot)
{
    const struct displays *displays = slot->displays;
    struct plan *plan = slot->measurement->plan;
    struct error err;

    stop_testing(slot);
    if (!is_tested(displays, &plan->display))
        return;
    slot->expectations = expectations_new(&slot->gates, displays->origin, NULL);
    expectations_listen(slot->expectations, displays->failures);
    if (!expectations_add(slot->expectations, &plan->display.expectations, plan, &err) ||
        !expectations_check(slot->expectations, &plan, 1, &err))
        notes_say(displays->origin->listener.notes, "An expectation cannot be tested: %s",
                  err.text);
}

static void free_slot(struct slot *slot)
{
    stop_testing(slot);
    free(slot);
}

static size_t index_of(const struct displays *displays, const struct reading *reading)
{
    size_t index = 0;

    while (index < displays->slots.count && displays->slots.items[index]->reading != reading)
        index++;
    return index;
}

static void start_reading(struct displays *displays, size_t index)
{
    struct slot *slot = displays->slots.items[index];

    reading_free(slot->reading);
    slot->reading = reading_new(plan_copy(slot->measurement->plan));
    displays->model->readings.items[index] = slot->reading;
}

/* Among nodes, it is the first state that settles whose lines are shown. */
static void take(void *context, const struct plan *plan, const struct record *record)
{
    struct slot *slot = context;
    struct displays *displays = slot->displays;

    if (slot->reading->states && slot->reading->state_count == 0 &&
        origin_can(displays->origin, ORIGIN_NODES))
        start_reading(displays, index_of(displays, slot->reading));
    reading_grow(slot->reading, plan);
    reading_apply(slot->reading, record);
    if (slot->expectations)
        expectations_take(slot->expectations, plan, record);
    displays->changed = true;
}

static void retire(struct displays *displays, struct slot *slot)
{
    if (displays->recording) {
        origin_stop(displays->origin, slot->measurement);
        origin_sync(displays->origin, &(struct error){ 0 });
    }
    origin_remove(displays->origin, slot->measurement);
    reading_free(slot->reading);
    free_slot(slot);
}

static void place(struct displays *displays, size_t index, struct slot *slot)
{
    if (index < displays->slots.count) {
        retire(displays, displays->slots.items[index]);
    } else {
        ARRAY_PUSH(displays->slots, NULL);
        ARRAY_PUSH(displays->model->readings, NULL);
    }
    displays->slots.items[index] = slot;
    start_reading(displays, index);
    start_testing(slot);
    defaults_note(&displays->defaults, &slot->measurement->plan->display);
    displays->changed = displays->restarted = true;
}

/* A diskette has its own displays, whatever the library says. */
static void mirror_recorded(struct displays *displays)
{
    const struct contents *contents = displays->origin->contents;

    while (displays->mirrored < contents->plan_count) {
        struct slot *slot = NEW(struct slot);

        slot->displays = displays;
        slot->mirrors = contents->plans[displays->mirrored++];
        slot->measurement =
            playback_add(displays->origin, slot->mirrors, (struct sink){ take, slot });
        place(displays, displays->slots.count, slot);
    }
}

bool displays_welcome(struct displays *displays, struct error *err)
{
    if (origin_can(displays->origin, ORIGIN_SEEKS))
        mirror_recorded(displays);
    for (size_t i = 0; displays->origin->info->growing && i < displays->slots.count; i++)
        reading_grow(displays->slots.items[i]->reading,
                     displays->slots.items[i]->measurement->plan);
    return defaults_choose(&displays->defaults, err);
}

struct measurement *displays_measurement(const struct displays *displays,
                                         const struct reading *reading)
{
    return displays->slots.items[index_of(displays, reading)]->measurement;
}

const struct reading *displays_find_recorded(const struct displays *displays,
                                             const struct plan *recorded)
{
    for (size_t i = 0; recorded && i < displays->slots.count; i++)
        if (displays->slots.items[i]->mirrors == recorded)
            return displays->slots.items[i]->reading;
    return NULL;
}

bool displays_adopt(struct displays *displays, const struct reading *reading,
                    const struct display *display)
{
    struct slot *slot = displays->slots.items[index_of(displays, reading)];
    struct ratio before = slot->measurement->plan->interval;

    if (!origin_adopt(displays->origin, slot->measurement, display, interval_of(displays, display)))
        return false;
    start_testing(slot);
    displays->restarted |= ratio_compare(before, slot->measurement->plan->interval) != 0;
    reading_replan(slot->reading, slot->measurement->plan);
    defaults_note(&displays->defaults, &slot->measurement->plan->display);
    return true;
}

static bool start(const struct displays *displays, struct measurement *measurement,
                  struct error *err)
{
    struct plan *plan = measurement->plan;
    bool by_time = !plan_is_clocked(plan) || origin_can(displays->origin, ORIGIN_WIRES);

    if (!plan->display.options[DISPLAY_INTERVAL] && by_time)
        plan->interval = interval_of(displays, &plan->display);
    if (plan->interval.num == 0 && origin_can(displays->origin, ORIGIN_NODES))
        plan->interval = origin_usual_interval(displays->origin);
    if (plan->interval.num == 0 && by_time)
        plan->interval = origin_recorded_interval(measurement, &(bool){ false });
    measurement->as_recorded = plan->interval.num == 0;
    return origin_start(displays->origin, measurement, err);
}

/* A shared DCU may refuse it for its quota, which must cost the others nothing. */
static struct measurement *add(const struct displays *displays, const struct request *request,
                               struct error *err)
{
    struct origin *origin = displays->origin;

    if (!displays->alone || !origin_can(origin, ORIGIN_WIRES) ||
        !source_is_shared(origin->info->kind))
        return origin_add(origin, request, err);

    struct measurement *measurement =
        origin_sync(origin, err) ? origin_add(origin, request, err) : NULL;

    if (!measurement || origin_sync(origin, err))
        return measurement;
    origin_remove(origin, measurement);
    dcu_origin_recover(origin);
    return NULL;
}

static bool put(struct displays *displays, const struct reading *old, const struct display *display,
                enum unmet unmet, struct error *err)
{
    size_t index = index_of(displays, old);

    if (index == PLAN_UNITS)
        return FAIL(err, "that is more than the limit of %d displays; drop one first", PLAN_UNITS);

    struct slot *slot = NEW(struct slot);
    struct request request = {
        .display = display,
        .sink = { take, slot },
        .states = display_number(display, DISPLAY_COUNT, MODEL_STATES_AN_INTERVAL),
        .kept = true,
        .unmet = unmet,
    };
    struct measurement *measurement = add(displays, &request, err);

    if (measurement &&
        (!measurement_of(measurement->plan)->against_time ||
         measurement->plan->columns.count <= LANES_MAX ||
         FAIL(err, "that is more than %d signals; name fewer for a history", LANES_MAX)) &&
        start(displays, measurement, err)) {
        *slot = (struct slot){ .displays = displays, .measurement = measurement };
        place(displays, index, slot);
        return true;
    }
    origin_remove(displays->origin, measurement);
    free(slot);
    return false;
}

bool displays_put(struct displays *displays, const struct reading *old,
                  const struct display *display, struct error *err)
{
    return put(displays, old, display, UNMET_WAITS, err);
}

struct measurement *displays_add_unseen(struct displays *displays, const struct request *request,
                                        struct error *err)
{
    struct measurement *measurement = add(displays, request, err);

    if (!measurement || start(displays, measurement, err))
        return measurement;
    origin_remove(displays->origin, measurement);
    return NULL;
}

void displays_drop(struct displays *displays, const struct reading *reading)
{
    struct model *model = displays->model;
    size_t index = index_of(displays, reading);

    retire(displays, displays->slots.items[index]);
    for (model->readings.count = --displays->slots.count; index < displays->slots.count; index++) {
        displays->slots.items[index] = displays->slots.items[index + 1];
        model->readings.items[index] = model->readings.items[index + 1];
    }
}

bool displays_restart(struct displays *displays, struct error *err)
{
    for (size_t i = 0; i < displays->slots.count; i++) {
        struct slot *slot = displays->slots.items[i];

        if (slot->reading->states || slot->mirrors)
            continue;
        origin_stop(displays->origin, slot->measurement);
        if (!start(displays, slot->measurement, err))
            return false;
        slot->reading->plan->interval = slot->measurement->plan->interval;
    }
    return true;
}

void displays_list_tested(const struct displays *displays, word_list *out)
{
    for (size_t i = 0; i < displays->slots.count; i++)
        if (displays->slots.items[i]->expectations)
            expectations_list_signals(displays->slots.items[i]->expectations, out);
}

void displays_clear(struct displays *displays)
{
    for (size_t i = 0; i < displays->slots.count; i++)
        start_reading(displays, i);
    displays->model->gaps = displays->model->gap_ticks = 0;
}

void displays_sweep(struct displays *displays)
{
    if (origin_can(displays->origin, ORIGIN_WIRES))
        dcu_origin_sweep(displays->origin);
}

static bool add_default(void *context, const struct display *display, bool suggested,
                        struct error *err)
{
    (void)suggested;
    return put(context, NULL, display, UNMET_FAILS, err);
}

struct displays *displays_new(struct origin *origin, struct ratio interval,
                              struct defaults defaults)
{
    struct displays *displays = NEW(struct displays);

    defaults.origin = origin;
    defaults.add = add_default;
    defaults.context = displays;
    *displays = (struct displays){ .origin = origin,
                                   .model = model_new(origin->name, origin->info),
                                   .interval = interval,
                                   .defaults = defaults };
    return displays;
}

void displays_free(struct displays *displays)
{
    if (!displays)
        return;
    for (size_t i = 0; i < displays->slots.count; i++)
        free_slot(displays->slots.items[i]);
    free(displays->slots.items);
    defaults_free(&displays->defaults);
    model_free(displays->model);
    free(displays);
}
