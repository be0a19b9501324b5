#include "pdu/lang/runtime/measuring.h"

#include "pdu/lang/runtime/call_display.h"
#include "pdu/lang/runtime/result_values.h"

enum { STARTED_MAX = 1024 };

/* Of one call. */
struct measuring {
    struct runtime *runtime;
    ARRAY(struct measurement *) measurements; /* none, once it has been stopped */
    bool given_a_list;
    struct value results; /* a list, as they come; once it has been stopped, what the call gives */
    struct value handle;  /* what `start` gave: a record that stands for this; else none */
    bool stopped;
};

static void free_measuring(struct measuring *measuring)
{
    if (!measuring)
        return;
    free(measuring->measurements.items);
    value_release(measuring->results);
    value_release(measuring->handle);
    free(measuring);
}

void measuring_free_all(struct runtime *runtime)
{
    free_measuring(runtime->measuring);
    for (size_t i = 0; i < runtime->started.count; i++)
        free_measuring(runtime->started.items[i]);
    free(runtime->started.items);
    free(runtime->stopped.items);
}

static void remove_stopped(struct runtime *runtime)
{
    while (runtime->stopped.count > 0)
        origin_remove(runtime->origin, runtime->stopped.items[--runtime->stopped.count]);
}

static void take_off(struct measuring *measuring)
{
    struct runtime *runtime = measuring->runtime;

    for (size_t i = 0; i < measuring->measurements.count; i++) {
        struct measurement *measurement = measuring->measurements.items[i];

        if (runtime->wires && !measurement->running && records_of(measurement->plan)->continues)
            ARRAY_PUSH(runtime->stopped, measurement);
        else
            origin_remove(runtime->origin, measurement);
    }
    measuring->measurements.count = 0;
}

void measuring_end(struct runtime *runtime)
{
    take_off(runtime->measuring);
    free_measuring(runtime->measuring);
    runtime->measuring = NULL;
}

static void take(void *context, const struct plan *plan, const struct record *record)
{
    struct measuring *measuring = context;

    result_values_add(measuring->runtime, measuring->results, plan, record, false);
}

static bool check_length(struct call *call, const struct measurement *measurement)
{
    const struct runtime *runtime = call->runtime;
    struct ratio recorded = origin_recorded_interval(measurement, &(bool){ false });
    uint64_t length = runtime->pause.deadline - runtime->now;

    /* A fraction of a tick has been rounded up. */
    return recorded.num == 0 || (u128)length * recorded.den % recorded.num < recorded.den ||
           FAIL(call->err, "the diskette's intervals can only be joined; give a multiple of %s",
                scale_label(&runtime->scale,
                            scale_length(&runtime->scale, recorded.num, recorded.den).whole)
                    .text);
}

static bool add_plan(struct call *call, struct measuring *measuring, const struct display *display)
{
    struct runtime *runtime = call->runtime;
    struct request request = {
        .display = display, .sink = { take, measuring }, .spans = true, .unmet = UNMET_WAITS
    };
    struct measurement *measurement = origin_add(runtime->origin, &request, call->err);

    if (measurement)
        ARRAY_PUSH(measuring->measurements, measurement);
    return measurement && (measuring != runtime->measuring || check_length(call, measurement)) &&
           origin_start(runtime->origin, measurement, call->err);
}

static struct measuring *new_measuring(const struct call *call)
{
    return memory_copy(&(struct measuring){ .runtime = call->runtime,
                                            .given_a_list = call->args[0].type == TYPE_LIST,
                                            .results = value_list(),
                                            .handle = VALUE_NONE },
                       sizeof(struct measuring));
}

/* The cursor has been brought to `now`. */
static bool begin(struct call *call, struct measuring *measuring)
{
    struct runtime *runtime = call->runtime;
    display_list displays = { 0 };
    size_t count = 0;
    const struct value *signals = call_items(call, 0, &count);
    bool ok = call_displays(call, signals, count, &displays);

    for (size_t i = 0; ok && i < displays.count; i++)
        ok = add_plan(call, measuring, &displays.items[i]);
    call_displays_free(&displays);
    if (runtime->stopped_at != runtime->now || measuring == runtime->measuring ||
        runtime->stopped.count > STARTED_MAX)
        remove_stopped(runtime);
    return ok && origin_sync(runtime->origin, call->err);
}

static bool reach(struct call *call)
{
    return recycling_tend(call->runtime, call->err) && call_settle(call) &&
           runtime_reach(call->runtime, call->err);
}

static bool finish(struct call *call, struct measuring *measuring)
{
    struct runtime *runtime = call->runtime;
    struct measurement **all = measuring->measurements.items;
    size_t count = measuring->measurements.count;

    if (!runtime_reach(runtime, call->err))
        return false;
    for (size_t i = 0; i < count; i++)
        origin_stop(runtime->origin, all[i]);
    if (!origin_sync(runtime->origin, call->err) || !value_check_memory(0, call->err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!origin_check_answered(all[i], call->err))
            return false;
    measuring->results = result_values_finish(runtime, measuring->results,
                                              count ? all[0]->plan : NULL, measuring->given_a_list);
    if (runtime->stopped_at != runtime->now)
        remove_stopped(runtime);
    runtime->stopped_at = runtime->now;
    take_off(measuring);
    return true;
}

BUILTIN(measure)
{
    struct runtime *runtime = call->runtime;

    if (call->resumed) {
        if (!finish(call, runtime->measuring))
            return false;
        call->result = value_share(runtime->measuring->results);
        runtime_end_pause(runtime);
        return true;
    }
    if (!call_pause_for(call, call->args[1]) || !reach(call))
        return false;
    if (runtime->pause.deadline == runtime->now)
        return FAIL(call->err, "a measurement takes some time; give more than 0");
    runtime->measuring = new_measuring(call);
    return begin(call, runtime->measuring) && call_halts(call, HALT_PAUSE);
}

/* One whose handle the program has let go of can never be read. Returns how many still run. */
static size_t drop_forgotten(struct runtime *runtime)
{
    size_t kept = 0;
    size_t running = 0;

    for (size_t i = 0; i < runtime->started.count; i++) {
        struct measuring *measuring = runtime->started.items[i];

        if (*measuring->handle.references > 1) {
            runtime->started.items[kept++] = measuring;
            running += measuring->measurements.count;
            continue;
        }
        take_off(measuring);
        free_measuring(measuring);
    }
    runtime->started.count = kept;
    return running;
}

BUILTIN(start)
{
    static const char *const fields[] = { "started", NULL };
    struct runtime *runtime = call->runtime;

    if (!reach(call))
        return false;
    if (drop_forgotten(runtime) >= STARTED_MAX)
        return FAIL(call->err, "up to %d measurements can run at once; stop some", STARTED_MAX);

    struct measuring *measuring = new_measuring(call);

    measuring->handle = value_record(fields);
    value_add(measuring->handle, scale_moment(&runtime->scale, runtime->now));
    ARRAY_PUSH(runtime->started, measuring);
    return begin(call, measuring) && call_gives(call, value_share(measuring->handle));
}

BUILTIN(stop)
{
    struct runtime *runtime = call->runtime;
    struct value handle = call->args[0];
    size_t place = 0;

    if (handle.type == TYPE_NONE)
        return true;
    while (
        place < runtime->started.count &&
        (handle.type != TYPE_RECORD || runtime->started.items[place]->handle.list != handle.list))
        place++;
    if (place == runtime->started.count)
        return FAIL(call->err, "stop takes what start gave, and each only once");

    struct measuring *measuring = runtime->started.items[place];

    if (!call_settle(call) || !finish(call, measuring))
        return false;
    call->result = value_share(measuring->results);
    runtime->started.items[place] = runtime->started.items[--runtime->started.count];
    free_measuring(measuring);
    return true;
}
