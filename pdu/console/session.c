#include "pdu/console/session.h"

#include "pdu/console/displays.h"
#include "pdu/console/preview.h"
#include "pdu/console/recording.h"
#include "pdu/job.h"

enum { FILE_INTERVALS = 73 };

#define PACE_NS (50 * NS_PER_MS)

bool session_take(void *context, const struct record *record, struct error *err)
{
    struct session *session = context;
    struct station *station = &session->station;

    (void)err;
    if (unknowns_take(&session->unknowns, session->feed, record) || preview_take(session, record))
        return true;
    if (record->type == RECORD_STATE && record->unit == session->trigger_unit)
        session->trigger_unit = -1;
    model_apply(station->model, record);
    recording_take(session, record);
    session->changed |= record->type != RECORD_STATUS;
    return true;
}

static void stop(struct session *session, const struct error *failure)
{
    struct error ignored;

    session->station.condition =
        master_pump(session->master, &ignored) ? CONDITION_FAILED : CONDITION_DCU_DIED;
    session->station.failure = *failure;

    session->changed = true;
}

void session_settle(struct session *session)
{
    struct error err;

    if (session->station.condition == CONDITION_LIVE && !feed_await(session->feed, &err))
        stop(session, &err);
}

void session_send(struct session *session)
{
    struct error err;

    if (session->station.condition != CONDITION_LIVE)
        feed_code(session->feed)->size = 0;
    else if (!feed_call(session->feed, &err))
        stop(session, &err);
}

static void keep_unknowns(struct session *session)
{
    node_list twins = { 0 };

    for (size_t i = 0; i < session->unknowns.pins.count; i++)
        ARRAY_PUSH(twins, circuit_unknown(session->feed->circuit, session->feed->probes,
                                          session->unknowns.pins.items[i]));
    circuit_keep(session->feed->circuit, &twins);
    free(twins.items);
}

void session_commit(struct session *session)
{
    struct station *station = &session->station;
    struct circuit *circuit = session->feed->circuit;

    for (size_t i = 0; i < station->model->readings.count; i++)
        circuit_keep(circuit, &station->model->readings.items[i]->plan->nodes);
    if (station->levels)
        circuit_keep(circuit, &station->levels->plan->nodes);
    if (station->preview)
        circuit_keep(circuit, &station->preview->plan->nodes);
    if (session->trigger_unit >= 0 &&
        session->feed->units[session->trigger_unit].type != RECORD_STATE)
        session->trigger_unit = -1;
    keep_unknowns(session);
    circuit_sweep(circuit);
    session_send(session);
    session->changed = true;
}

void session_keep_setting(struct session *session, enum setting setting, const char *text)
{
    char *copy = memory_text(text);

    free(session->station.settings[setting]);
    session->station.settings[setting] = copy;
}

bool session_set_speed(struct session *session, const char *text, struct error *err)
{
    const struct feed *feed = session->feed;
    double speed = 0;

    if (!pace_parse_speed(text, &speed, err))
        return false;
    session->pace = pace_from(&feed->info.timebase, MAX(feed->status.cursor, session->catch_up),
                              feed->info.kind <= SOURCE_SIMULATED ? speed : 0);
    session_keep_setting(session, SETTING_SPEED, text);
    return true;
}

/* A second, unless a file is so short that a shorter one is needed to fill its history. */
bool session_choose_interval(const struct timebase *base, uint64_t length, const char *text,
                             struct ratio *out, struct error *err)
{
    struct ratio filling =
        timebase_round_up(base, RATIO(MAX(length, FILE_INTERVALS), FILE_INTERVALS));

    if (text)
        return plan_parse_interval(base, text, out, err);
    *out = job_default_interval(base);
    if (ratio_compare(filling, *out) < 0)
        *out = filling;
    return true;
}

bool session_can_replay(const struct session *session)
{
    return session->station.condition == CONDITION_ENDED &&
           session->feed->info.kind <= SOURCE_SIMULATED;
}

bool session_can_measure(const struct session *session, struct error *err)
{
    return session->station.condition == CONDITION_LIVE || session_can_replay(session) ||
           FAIL(err, "the source is not running, and that would only clear its results");
}

bool session_set_interval(struct session *session, const char *text, struct error *err)
{
    if (!session_can_measure(session, err) ||
        !session_choose_interval(&session->feed->info.timebase, session->survey.length, text,
                                 &session->station.interval, err))
        return false;
    session_keep_setting(session, SETTING_INTERVAL, text);
    displays_refresh(session, false);
    return true;
}

void session_hold(struct session *session, bool held)
{
    model_free(session->station.held);
    session->station.held = held ? model_copy(session->station.model) : NULL;
}

/* A file or simulation that has ended is measured again, flat out, for whatever has been set up
 * since. */
static void replay(struct session *session)
{
    word_list wish = session->previewed;
    struct error err;

    if (session->all_recorded)
        recording_stop(session, &err);
    session->previewed = (word_list){ 0 };
    session->catch_up = MAX(session->feed->status.cursor, 2) - 1;
    if (session_open(session, session->station.settings, &err))
        preview_set(session, &wish);
    else
        stop(session, &err);
    session->needs_replay = false;
    words_free(&wish);
}

static void send_run(struct session *session)
{
    struct feed *feed = session->feed;
    bool catching_up = feed->status.cursor < session->catch_up;

    displays_welcome(session);
    if (session->trigger_unit >= 0)
        EMIT(feed_code(feed), SAMPLE, (uint64_t)session->trigger_unit);
    if (session->station.levels)
        EMIT(feed_code(feed), SAMPLE, UNIT_LEVELS);
    feed_run(feed, catching_up ? session->catch_up : pace_horizon(&session->pace));
    session->next_run_ns = catching_up ? 0 : clock_now_ns() + PACE_NS;
}

uint64_t session_step(struct session *session, struct pollfd watch[2])
{
    struct station *station = &session->station;
    struct error err;

    watch[0].fd = watch[1].fd = -1;
    if (!session->feed) {
        recording_sync(session);
        return UINT64_MAX;
    }
    if (session->needs_replay && session_can_replay(session))
        replay(session);
    if (station->condition != CONDITION_DCU_DIED &&
        !(master_pump(session->master, &err) && feed_poll(session->feed, &err)))
        stop(session, &err);
    if (station->condition == CONDITION_LIVE && session->feed->status.ended &&
        session->feed->status.halted) {
        station->condition = CONDITION_ENDED;
        session->needs_replay = false;
        session->changed = true;
    }

    bool idle = station->condition == CONDITION_LIVE && !feed_is_busy(session->feed);

    if (idle && (session->feed->status.unfinished || clock_now_ns() >= session->next_run_ns)) {
        send_run(session);
        idle = false;
    }
    recording_sync(session);
    if (station->condition == CONDITION_DCU_DIED)
        return UINT64_MAX;

    uint64_t link_ns = master_watch(session->master, watch);

    return idle ? MIN(link_ns, session->next_run_ns) : link_ns;
}
