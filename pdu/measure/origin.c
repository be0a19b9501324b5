#include "base/clock.h"
#include "pdu/measure/aggregate.h"
#include "pdu/measure/origin_class.h"

enum { HISTORY_POINTS = 73 };

#define REST_NS (10 * NS_PER_MS)

/* The last takes any source. */
static const struct origin_class *const classes[] = { &fleet_origin, &diskette_origin,
                                                      &dcu_origin };

static const struct origin_class *class_of(const char *source, unsigned *abilities)
{
    size_t index = 0;

    while (!(*abilities = classes[index]->abilities(source)) && index + 1 < COUNT_OF(classes))
        index++;
    return classes[index];
}

unsigned origin_abilities(const char *source)
{
    unsigned abilities = 0;

    class_of(source, &abilities);
    return abilities;
}

bool origin_parse_range(const struct timebase *base, const char *start, const char *length,
                        struct time_range *range, struct error *err)
{
    struct ratio skipped = { 0, 1 };
    struct ratio measured = { TICK_NEVER, 1 };

    if (start && !timebase_parse(base, start, &skipped, err))
        return FAIL_AT(err, "--start");
    if (length && !timebase_parse(base, length, &measured, err))
        return FAIL_AT(err, "--for");
    if (measured.num == 0)
        return FAIL(err, "--for: it must be above 0");
    range->start = add_saturating(range->start, ratio_ceil(skipped, 1));
    range->end = add_saturating(range->start, ratio_ceil(measured, 1));
    return range->start < TICK_NEVER || FAIL(err, "--start: that is past the end of any source");
}

bool origin_set_range(struct origin *origin, const char *start, const char *length,
                      struct error *err)
{
    return origin_parse_range(&origin->info->timebase, start, length, &origin->range, err);
}

bool origin_check_wires(const char *source, struct error *err)
{
    unsigned abilities = 0;
    const struct origin_class *class = class_of(source, &abilities);

    return (abilities & ORIGIN_WIRES) || FAIL(err, "%.200s is %s, and holds results, not wires; %s",
                                              source, class->noun, class->instead);
}

struct origin *origin_open(const struct origin_settings *settings, struct error *err)
{
    const char *name = settings->source.name;
    unsigned abilities = 0;
    const struct origin_class *class = class_of(name, &abilities);

    if ((settings->needs & ORIGIN_WIRES) && !origin_check_wires(name, err))
        return NULL;
    /* For anything else that is needed, the class that has it knows best what is wrong. */
    if (settings->needs & ~abilities) {
        class = settings->needs & ORIGIN_FLEET ? &fleet_origin : &diskette_origin;
        abilities = settings->needs;
    }

    struct origin *origin = memory_new(1, class->size);

    *origin = (struct origin){ .class = class,
                               .abilities = abilities,
                               .name = memory_text(name),
                               .progress = -1,
                               .rest_ns = REST_NS,
                               .listener = settings->listener };
    if (class->open(origin, settings, err)) {
        origin->scope->restricted = settings->source.restricted;
        origin->range.start = MAX(origin->cursor, settings->from);
        if (origin_set_range(origin, settings->start, settings->length, err)) {
            origin->range.start = MAX(origin->range.start, settings->resume.cursor);
            return origin;
        }
    }
    origin_close(origin);
    return NULL;
}

static void free_measurement(struct measurement *measurement)
{
    if (!measurement)
        return;
    aggregate_free(measurement->aggregate);
    plan_free(measurement->plan);
    free(measurement);
}

void origin_close(struct origin *origin)
{
    if (!origin)
        return;
    for (size_t unit = 0; unit < origin->measurements.count; unit++)
        free_measurement(origin->measurements.items[unit]);
    origin->class->close(origin);
    origin_forget_doubts(origin);
    tree_free(&origin->followed, free);
    free(origin->measurements.items);
    free(origin->name);
    free(origin);
}

double origin_share_done(const struct origin *origin, uint64_t cursor)
{
    struct time_range range = origin->range;

    if (range.end == TICK_NEVER || cursor < range.start)
        return origin->progress;
    return MAX(origin->progress, quotient_to_double(cursor - range.start, range.end - range.start));
}

struct recorded_scope origin_recorded_scope(const struct origin *origin)
{
    return (struct recorded_scope){ origin->contents, origin->scope->library,
                                    origin_can(origin, ORIGIN_NODES), origin->scope->notes,
                                    origin->scope->loose };
}

bool origin_list(struct origin *origin, const struct probes **out, progress_function *show_progress,
                 struct error *err)
{
    bool ok = origin->class->list(origin, err);
    enum move move = MOVE_DONE;

    *out = origin->scope->probes;
    if (!ok || origin->info->kind != SOURCE_FILE || origin->info->length != TICK_NEVER)
        return ok;
    /* Most files tell their length only by ending. */
    if (!origin_begin(origin, err))
        return false;
    while (move != MOVE_ENDED && move != MOVE_FAULT && origin_goes_on(origin)) {
        move = origin_advance(origin, TICK_NEVER, err);
        if (move == MOVE_STARVED)
            origin_wait(origin);
        show_progress(origin);
    }
    if (move == MOVE_ENDED)
        origin->info->length = origin->cursor;
    return move != MOVE_FAULT;
}

struct ratio origin_usual_interval(const struct origin *origin)
{
    const struct timebase *base = &origin->info->timebase;
    struct ratio second = { 1, 1 };

    if (base->cycles)
        return RATIO(1000000, 1);
    return ratio_divide(second, base->tick, &second) && second.num >= second.den ? second
                                                                                 : RATIO(1, 1);
}

struct ratio origin_filling_interval(const struct origin *origin, uint64_t length)
{
    return timebase_round_up(&origin->info->timebase,
                             RATIO(MAX(length, HISTORY_POINTS), HISTORY_POINTS));
}

bool origin_goes_on(const struct origin *origin)
{
    return !origin->listener.go_on || origin->listener.go_on(origin->listener.context);
}

void origin_tell(const struct origin *origin, const struct entry *entry)
{
    if (origin->listener.take)
        origin->listener.take(origin->listener.context, entry);
}

uint16_t origin_free_unit(const struct origin *origin)
{
    size_t unit = origin->first_unit;

    while (unit < origin->measurements.count && origin->measurements.items[unit])
        unit++;
    return (uint16_t)unit;
}

struct measurement *origin_add(struct origin *origin, const struct request *request,
                               struct error *err)
{
    struct measurement *measurement = NEW(struct measurement);
    uint16_t unit = origin_free_unit(origin);

    measurement->request = *request;
    if (!origin->class->add(origin, measurement, unit, err)) {
        free_measurement(measurement);
        return NULL;
    }
    measurement->request.display = NULL;
    origin->measurements.count = MAX(origin->measurements.count, unit + 1U);
    ARRAY_RESERVE(origin->measurements, origin->measurements.count);
    origin->measurements.items[unit] = measurement;
    return measurement;
}

bool origin_check(struct origin *origin, const struct display *display, struct error *err)
{
    if (origin_can(origin, ORIGIN_WIRES))
        return plan_check(display, origin->scope, err);

    struct measurement *trial = origin_add(origin, &(struct request){ .display = display }, err);

    origin_remove(origin, trial);
    return trial != NULL;
}

bool origin_adopt(struct origin *origin, struct measurement *measurement,
                  const struct display *display, struct ratio interval)
{
    return origin->class->adopt(origin, measurement, display, interval);
}

bool origin_start(struct origin *origin, struct measurement *measurement, struct error *err)
{
    measurement->running = origin->class->start(origin, measurement, err);
    return measurement->running;
}

void origin_follow(struct origin *origin, const struct display *display)
{
    char *text = display_text(display);
    struct measurement *follower =
        origin->feed && tree_add_text(&origin->followed, text)
            ? origin_add(origin, &(struct request){ .display = display }, &(struct error){ 0 })
            : NULL;

    if (follower)
        EMIT(feed_code(origin->feed), FOLLOW, follower->plan->unit);
    free(text);
}

void origin_stop(struct origin *origin, struct measurement *measurement)
{
    if (measurement->running)
        origin->class->stop(origin, measurement);
    measurement->running = false;
}

void origin_remove(struct origin *origin, struct measurement *measurement)
{
    if (!measurement)
        return;
    if (origin->class->remove)
        origin->class->remove(origin, measurement);
    origin->measurements.items[measurement->plan->unit] = NULL;
    free_measurement(measurement);
}

bool origin_sync(struct origin *origin, struct error *err)
{
    return !origin->class->sync || origin->class->sync(origin, err);
}

bool origin_settle(struct origin *origin, struct error *err)
{
    return !origin->feed || feed_await(origin->feed, err);
}

bool origin_skip(struct origin *origin, struct error *err)
{
    return !origin->class->skip || origin->class->skip(origin, err);
}

bool origin_begin(struct origin *origin, struct error *err)
{
    loose_names_tell(origin->scope->loose);
    return !origin->class->begin || origin->class->begin(origin, err);
}

enum move origin_advance(struct origin *origin, uint64_t horizon, struct error *err)
{
    loose_names_tell(origin->scope->loose);
    return origin->class->advance(origin, horizon, err);
}

uint64_t origin_watch(const struct origin *origin, struct pollfd watch[2])
{
    watch[0].fd = watch[1].fd = -1;
    if (!origin->feed)
        return clock_now_ns() + origin->rest_ns;

    uint64_t link_ns = master_watch(origin->feed->master, watch);

    return origin->ended || feed_is_busy(origin->feed) ? link_ns : MIN(link_ns, origin->due_ns);
}

void origin_wait(const struct origin *origin)
{
    struct pollfd watch[2];
    uint64_t due_ns = origin_watch(origin, watch);

    poll(watch, COUNT_OF(watch), clock_timeout_ms(due_ns));
}

bool origin_end(struct origin *origin, struct error *err)
{
    return origin->class->end(origin, err);
}

void origin_check_record(struct origin *origin, const struct plan *plan,
                         const struct record *record)
{
    const struct record_class *class = records_of(plan);
    struct error err;

    if (!class->check || plan->columns.count == 0 ||
        class->check(plan, record, plan_base(plan, &origin->info->timebase), &err))
        return;
    origin->doubt = class->misleading;
    if (tree_add_text(&origin->doubts, plan->columns.items[0].name))
        notes_say(origin->listener.notes, "%s", err.text);
}

bool origin_check_doubts(const struct origin *origin, struct error *err)
{
    if (!origin->doubt)
        return true;
    error_set(err, "%s", origin->doubt);
    err->code = ERROR_MISLEADING;
    return false;
}

void origin_forget_doubts(struct origin *origin)
{
    tree_free(&origin->doubts, free);
    origin->doubt = NULL;
}

bool origin_check_whole(const struct origin *origin, struct error *err)
{
    return (!origin->class->check_whole || origin->class->check_whole(origin, err)) &&
           origin_check_doubts(origin, err);
}

bool origin_check_answered(const struct measurement *measurement, struct error *err)
{
    if (measurement->aggregate)
        return aggregate_check(measurement->aggregate, err);
    return !plan_is_clocked(measurement->plan) || measurement->has_cycles ||
           FAIL(err, "--clock: \"%.200s\" never rises; name a signal that does",
                measurement->plan->display.options[DISPLAY_CLOCK]);
}

bool origin_is_dead(const struct origin *origin)
{
    return origin->feed && !master_pump(origin->feed->master, &(struct error){ 0 });
}

struct ratio origin_recorded_interval(const struct measurement *measurement, bool *mixed)
{
    *mixed = false;
    return measurement->aggregate ? aggregate_recorded_interval(measurement->aggregate, mixed)
                                  : RATIO(0, 1);
}
