/* A DCU as an origin: each measurement is a unit, and a stored program keeps them going. */
#include <string.h>

#include "base/clock.h"
#include "base/lines.h"
#include "pdu/client/connect.h"
#include "pdu/client/programs.h"
#include "pdu/measure/origin_class.h"
#include "pdu/measure/scan/bus_watch.h"

/* One unit stays free for adopt(). */
enum { UNITS_MAX = BUS_WATCH_UNIT - 1 };

struct dcu {
    struct origin origin;
    bool approached; /* the range has begun, or the program will get there: units start at once */
    bool told_of_races;
    struct feed_listener ahead; /* of dcu_origin_look_ahead() */
    struct buffer early;        /* states that were seen ahead of the cursor, as records */
    struct bus_watch buses;
};

static struct dcu *dcu_of(struct origin *origin)
{
    return (struct dcu *)origin;
}

static unsigned abilities(const char *source)
{
    (void)source;
    return ORIGIN_WIRES;
}

static struct measurement *owner_of(const struct origin *origin, const struct record *record)
{
    return record->unit < origin->measurements.count ? origin->measurements.items[record->unit]
                                                     : NULL;
}

static void tell_of_races(struct dcu *dcu, const struct plan *plan, const struct record *record)
{
    if (dcu->told_of_races || record->words.races == 0 || !dcu->origin.info->sampled ||
        plan->display.options[DISPLAY_LATCH])
        return;
    dcu->told_of_races = true;
    notes_say(dcu->origin.listener.notes,
              "the word changed at the very sample of %s of its strobes, and was read a sample "
              "before; if the bus is sampled slowly, add --latch after",
              units_grouped(record->words.races).text);
}

/* In a simulation that is what every flip-flop does, and the number read is the last request's. */
static void tell_of_race(struct dcu *dcu, const struct plan *plan, uint64_t tick)
{
    if (dcu->told_of_races || tick == 0 || plan->display.options[DISPLAY_LATCH])
        return;
    dcu->told_of_races = true;
    notes_say(dcu->origin.listener.notes,
              "a word of %s changed at the very tick of its event, as at %s, and was read a tick "
              "before; for its new value, add --latch after, or in a clocked design, --clock",
              !plan->display.options[DISPLAY_ID]    ? "--show"
              : plan->display.options[DISPLAY_SHOW] ? "--id or --show"
                                                    : "--id",
              timebase_moment(plan_base(plan, &dcu->origin.info->timebase), tick).text);
}

static void hand_on(struct dcu *dcu, struct measurement *owner, const struct record *record)
{
    struct record grouped;

    if (records_of(owner->plan)->group) {
        grouped = *record;
        records_of(owner->plan)->group(owner->plan, &grouped);
        record = &grouped;
    }
    if (record->type == RECORD_WORDS)
        tell_of_races(dcu, owner->plan, record);
    if (record->type == RECORD_SPECTRUM)
        tell_of_race(dcu, owner->plan, record->details.race_at);
    owner->wants_sample &= record->type != RECORD_STATE;
    origin_check_record(&dcu->origin, owner->plan, record);
    sink_take(owner->request.sink, owner->plan, record);
    if (owner->request.kept)
        origin_tell(&dcu->origin, &(struct entry){ .kind = ENTRY_RECORD,
                                                   .tick = record_span(record).end,
                                                   .plan = owner->plan,
                                                   .record = *record });
}

void dcu_origin_release_states(struct origin *origin, uint64_t before)
{
    struct buffer *early = &dcu_of(origin)->early;
    struct record_reader reader = { .input = { .next = early->bytes, .left = early->size } };
    size_t left = early->size;
    struct record state;

    for (; record_next(&reader, &state) && state.start < before; left = reader.input.left)
        hand_on(dcu_of(origin), owner_of(origin, &state), &state);
    buffer_drop(early, early->size - left);
    buffer_free(&reader.arrays);
}

static void forget_states(struct dcu *dcu, uint16_t unit)
{
    struct buffer all = dcu->early;
    struct record_reader reader = { .input = { .next = all.bytes, .left = all.size } };
    struct record state;

    dcu->early = (struct buffer){ 0 };
    while (record_next(&reader, &state))
        if (state.unit != unit)
            record_encode(&dcu->early, &state);
    buffer_free(&reader.arrays);
    buffer_free(&all);
}

static void take_result(struct dcu *dcu, struct measurement *owner, const struct record *record)
{
    bool ahead = record->type == RECORD_STATE && dcu->ahead.take && !record->clocked &&
                 !(owner->wants_sample && record->start <= dcu->origin.cursor);

    if (ahead) {
        record_encode(&dcu->early, record);
        return;
    }
    if (dcu->early.size > 0)
        dcu_origin_release_states(&dcu->origin, record_span(record).end);
    hand_on(dcu, owner, record);
}

static bool take(void *context, const struct record *record, struct error *err)
{
    struct dcu *dcu = context;
    struct origin *origin = &dcu->origin;
    struct measurement *owner = owner_of(origin, record);

    if (record->type == RECORD_TRAFFIC && record->unit == BUS_WATCH_UNIT) {
        bus_watch_take(&dcu->buses, record);
        return true;
    }
    if (record->type == RECORD_STATUS) {
        origin->cursor = record->status.cursor;
        if (origin->info && origin->info->kind == SOURCE_FILE)
            origin->progress = record->status.progress / 1e6;
        dcu_origin_release_states(origin, origin->cursor + record->status.ended);
    } else if (record->type == RECORD_GAP) {
        dcu_origin_release_states(origin, record->end);
        origin_tell(origin,
                    &(struct entry){ .kind = ENTRY_GAP, .tick = record->end, .record = *record });
    } else if (owner && record->type == RECORD_BINNED) {
        owner->bin_start = record->bins.start;
        owner->bin = record->bins.width;
    } else if (owner && record->type == RECORD_CYCLE) {
        timed_cycles_add(&owner->worst, record->start, record->number);
    } else if (owner && record->type == RECORD_SPAN) {
        owner->has_cycles |= record->number > 0;
    } else if (owner && record->type == RECORD_OVERLAP) {
        origin_check_record(origin, owner->plan, record);
    } else if (owner && record_is_result(record)) {
        take_result(dcu, owner, record);
        owner->worst.count = 0;
        return true;
    }
    return !dcu->ahead.take || dcu->ahead.take(dcu->ahead.context, record, err);
}

void dcu_origin_look_ahead(struct origin *origin, struct feed_listener listener)
{
    dcu_of(origin)->ahead = listener;
}

static bool go_on(void *context)
{
    return origin_goes_on(context);
}

struct master *dcu_origin_connect(const struct origin_settings *settings, struct error *err)
{
    const char *name = settings->source.name;

    if (settings->link)
        return master_share(settings->link);
    return origin_check_wires(name, err) ? connect_master(name, settings->via, settings->trace, err)
                                         : NULL;
}

static bool open_dcu(struct origin *origin, const struct origin_settings *settings,
                     struct error *err)
{
    struct dcu *dcu = dcu_of(origin);

    origin->link = dcu_origin_connect(settings, err);
    if (origin->link)
        origin->feed =
            feed_open(origin->link, settings->channel, &settings->source, settings->library,
                      (struct feed_listener){ take, go_on, dcu, origin->listener.notes }, err);
    if (!origin->feed)
        return false;
    origin->info = &origin->feed->info;
    origin->scope = &origin->feed->scope;
    bus_watch_init(&dcu->buses, origin, settings);
    return true;
}

static void close_dcu(struct origin *origin)
{
    struct dcu *dcu = dcu_of(origin);

    feed_close(origin->feed);
    master_free(origin->link);
    buffer_free(&dcu->early);
    bus_watch_free(&dcu->buses);
}

/* A file's notes come with its data. */
static bool list(struct origin *origin, struct error *err)
{
    if (origin->info->kind == SOURCE_FILE && origin->info->length != TICK_NEVER)
        EMIT(feed_code(origin->feed), LOOK, 0);
    return feed_call(origin->feed, err);
}

static void suggest(struct origin *origin, bool own_intervals, display_list *out)
{
    char *lines = memory_text(origin->info->displays);
    struct display display;

    for (char *rest = lines; *rest;)
        if (plan_take_suggestion(lines_next(&rest), origin->scope, own_intervals, &display))
            ARRAY_PUSH(*out, display);
    free(lines);
}

static bool add(struct origin *origin, struct measurement *measurement, uint16_t unit,
                struct error *err)
{
    const struct request *request = &measurement->request;

    if (unit >= UNITS_MAX)
        return FAIL(err, "that is more than the limit of %d displays; measure fewer at once",
                    PLAN_UNITS);
    if (request->display) {
        measurement->plan = feed_plan(origin->feed, request->display, unit, request->states, err);
        return measurement->plan != NULL;
    }
    measurement->plan = NEW(struct plan);
    *measurement->plan = (struct plan){ .unit = unit, .interval = { 0, 1 } };
    instruction_encode_list(feed_code(origin->feed), INSTRUCTION(COUNTERS, unit), NULL, 0);
    return true;
}

static bool start(struct origin *origin, struct measurement *measurement, struct error *err)
{
    const struct plan *plan = measurement->plan;

    (void)err;
    if (dcu_of(origin)->approached)
        EMIT(feed_code(origin->feed), START, plan->unit, plan->interval.num, plan->interval.den);
    else if (origin->cursor < origin->range.start)
        EMIT(feed_code(origin->feed), FOLLOW, plan->unit);
    return true;
}

static void stop(struct origin *origin, struct measurement *measurement)
{
    EMIT(feed_code(origin->feed), STOP, measurement->plan->unit);
}

static void remove_unit(struct origin *origin, struct measurement *measurement)
{
    forget_states(dcu_of(origin), measurement->plan->unit);
    feed_drop(origin->feed, measurement->plan->unit);
}

/* Equal signals compile to equal nodes. A new interval spoils only what is counted by interval. */
static bool measures_the_same(const struct plan *a, const struct plan *b)
{
    bool same =
        a->columns.count == b->columns.count && a->nodes.count == b->nodes.count &&
        a->clock == b->clock && a->wiring == b->wiring &&
        plan_is_clocked(a) == plan_is_clocked(b) &&
        plan_interval_is_cycles(a) == plan_interval_is_cycles(b) &&
        memcmp(a->nodes.items, b->nodes.items, a->nodes.count * sizeof *a->nodes.items) == 0 &&
        display_option_agrees(&a->display, &b->display, DISPLAY_COUNT) &&
        (!plan_has_lines(a) || ratio_compare(a->interval, b->interval) == 0);

    for (size_t i = 0; same && i < a->columns.count; i++)
        same = a->columns.items[i].plain == b->columns.items[i].plain;
    for (enum display_option i = 0; same && i < DISPLAY_OPTIONS; i++) {
        enum option_effect effect = display_option_table[i].effect;

        same = effect == EFFECT_SELECTION || effect == EFFECT_STYLE ||
               display_option_takes(i, "SIGNAL") || display_option_takes(i, "NUMBER") ||
               display_option_agrees(&a->display, &b->display, i);
    }
    return same;
}

/* The interval that is under way ends under the plan that measured it. */
static bool adopt(struct origin *origin, struct measurement *measurement,
                  const struct display *display, struct ratio interval)
{
    const struct notes *notes = origin->scope->notes;
    uint16_t spare = origin_free_unit(origin);
    struct error ignored;

    origin->scope->notes = NULL;

    struct plan *plan =
        feed_plan(origin->feed, display, spare, measurement->request.states, &ignored);

    origin->scope->notes = notes;
    if (!plan)
        return false;
    feed_drop(origin->feed, spare);
    plan->unit = measurement->plan->unit;
    plan->interval = plan->interval.num ? plan->interval : interval;
    if (!measures_the_same(measurement->plan, plan)) {
        plan_free(plan);
        return false;
    }

    bool restarts = ratio_compare(plan->interval, measurement->plan->interval) != 0;

    if (restarts) {
        stop(origin, measurement);
        origin_sync(origin, &ignored);
    }
    plan_free(measurement->plan);
    measurement->plan = plan;
    return !restarts || start(origin, measurement, &ignored);
}

void dcu_origin_sweep(struct origin *origin)
{
    struct feed *feed = origin->feed;

    for (size_t unit = 0; unit < origin->measurements.count; unit++) {
        struct measurement *measurement = origin->measurements.items[unit];
        struct plan *plan = measurement ? measurement->plan : NULL;

        if (plan_is_clocked(plan))
            circuit_keep(feed->circuit, &(node_list){ .items = &plan->clock, .count = 1 });
        else if (plan)
            circuit_keep(feed->circuit, &plan->nodes);
    }
    bus_watch_drop(&dcu_of(origin)->buses);
    circuit_sweep(feed->circuit);
}

/* A request stops at a fault, so any of these may undo what was never done, and fail harmlessly. */
void dcu_origin_recover(struct origin *origin)
{
    struct buffer *code = feed_code(origin->feed);
    struct instruction in;
    struct error ignored;

    dcu_origin_sweep(origin);

    struct buffer undoing = *code;
    struct scanner rest = { .next = undoing.bytes, .left = undoing.size };

    *code = (struct buffer){ 0 };
    while (rest.left > 0 && instruction_decode(&rest, &in, &ignored)) {
        instruction_encode(code, &in);
        feed_call(origin->feed, &ignored);
    }
    buffer_free(&undoing);
}

void dcu_origin_grow(struct origin *origin)
{
    if (!origin->info->growing)
        return;
    for (size_t unit = 0; unit < origin->measurements.count; unit++)
        if (origin->measurements.items[unit])
            feed_grow(origin->feed, origin->measurements.items[unit]->plan);
    EMIT(feed_code(origin->feed), KNOWN, probes_entry_count(origin->feed->probes));
}

static void watch_buses(struct dcu *dcu)
{
    struct ratio interval = bus_watch_interval(&dcu->buses);

    if (dcu->approached && bus_watch_update(&dcu->buses))
        EMIT(feed_code(dcu->origin.feed), START, BUS_WATCH_UNIT, interval.num, interval.den);
}

static void request_samples(struct origin *origin)
{
    for (size_t unit = 0; unit < origin->measurements.count; unit++)
        if (origin->measurements.items[unit] && origin->measurements.items[unit]->wants_sample)
            EMIT(feed_code(origin->feed), SAMPLE, unit);
}

/* A sample needs data, so it is waited for only by whoever knows that those are there. */
static bool sync_dcu(struct origin *origin, struct error *err)
{
    watch_buses(dcu_of(origin));
    if (dcu_of(origin)->ahead.take)
        request_samples(origin);
    if (origin->ended)
        feed_code(origin->feed)->size = 0;
    return origin->ended || feed_call(origin->feed, err);
}

static bool skip(struct origin *origin, struct error *err)
{
    struct buffer *code = feed_code(origin->feed);
    bool waited = !dcu_of(origin)->approached; /* what has been started so far */

    dcu_of(origin)->approached = true;
    if (origin->range.end != TICK_NEVER)
        EMIT(code, LIMIT, origin->range.end);
    if (origin->cursor < origin->range.start && !origin->feed->status.ended)
        EMIT(code, APPROACH, origin->range.start);
    for (size_t unit = 0; waited && unit < origin->measurements.count; unit++)
        if (origin->measurements.items[unit] && origin->measurements.items[unit]->running)
            start(origin, origin->measurements.items[unit], err);
    watch_buses(dcu_of(origin));
    return feed_call(origin->feed, err);
}

/* What has been started so far waits in the program until that has come to the range. */
static void store_program(struct dcu *dcu)
{
    struct origin *origin = &dcu->origin;
    const struct measurement *last = NULL;
    ARRAY(struct starter) starters = { 0 };

    for (size_t unit = 0; unit < origin->measurements.count; unit++) {
        const struct measurement *each = origin->measurements.items[unit];

        if (each && each->request.ends)
            last = each;
        else if (each && each->running)
            ARRAY_PUSH(starters, { each->plan->unit, each->plan->interval });
    }
    if (bus_watch_update(&dcu->buses))
        ARRAY_PUSH(starters, { BUS_WATCH_UNIT, bus_watch_interval(&dcu->buses) });
    if (last)
        programs_trigger(feed_code(origin->feed), origin->range, starters.items, starters.count,
                         last->plan, last->request.states);
    else
        programs_measure(feed_code(origin->feed), origin->range, starters.items, starters.count);
    free(starters.items);
}

static bool begin(struct origin *origin, struct error *err)
{
    struct dcu *dcu = dcu_of(origin);
    struct feed *feed = origin->feed;

    if (dcu->approached)
        programs_go_on(feed_code(feed));
    else
        store_program(dcu);
    dcu->approached = true;
    feed->listener.go_on = NULL; /* from here on it waits only for data that are there */
    return circuit_check(feed->circuit, err) && feed_call(feed, err);
}

/* Whether nothing needs to be asked of the DCU between two batches. */
static bool only_reads_on(struct origin *origin)
{
    for (size_t unit = 0; unit < origin->measurements.count; unit++)
        if (origin->measurements.items[unit] && origin->measurements.items[unit]->wants_sample)
            return false;
    return origin->feed->info.kind == SOURCE_FILE && !dcu_of(origin)->ahead.take;
}

static enum move advance(struct origin *origin, uint64_t horizon, struct error *err)
{
    struct feed *feed = origin->feed;
    bool was_busy = feed_is_busy(feed);
    bool flat_out = horizon == TICK_NEVER && only_reads_on(origin);
    bool taken = false;

    if (!master_pump(feed->master, err) ||
        !(flat_out ? feed_poll_ahead(feed, &taken, err) : feed_poll(feed, err))) {
        origin->ended = true;
        return MOVE_FAULT;
    }
    if (feed_is_busy(feed))
        return taken ? MOVE_DONE : MOVE_STARVED;
    origin->ended |= feed->status.halted;
    if (origin->ended || was_busy)
        return origin->ended ? MOVE_ENDED : MOVE_DONE;
    if (feed->status.unfinished || clock_now_ns() >= origin->due_ns) {
        dcu_origin_grow(origin);
        watch_buses(dcu_of(origin));
        request_samples(origin);
        feed_run(feed, horizon);
        origin->due_ns = clock_now_ns() + origin->rest_ns;
    }
    return MOVE_STARVED;
}

static bool end(struct origin *origin, struct error *err)
{
    if (origin->ended)
        return true;
    EMIT(feed_code(origin->feed), LIMIT, 0);
    return feed_call(origin->feed, err);
}

static bool check_whole(const struct origin *origin, struct error *err)
{
    return feed_check_whole(origin->feed, err);
}

const struct origin_class dcu_origin = {
    .noun = "a DCU",
    .size = sizeof(struct dcu),
    .abilities = abilities,
    .open = open_dcu,
    .close = close_dcu,
    .list = list,
    .suggest = suggest,
    .add = add,
    .adopt = adopt,
    .start = start,
    .stop = stop,
    .remove = remove_unit,
    .advance = advance,
    .end = end,
    .sync = sync_dcu,
    .skip = skip,
    .begin = begin,
    .check_whole = check_whole,
};
