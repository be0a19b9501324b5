#include "pdu/console/session/session.h"

#include "pdu/console/session/bus_errors.h"
#include "pdu/console/session/displays.h"
#include "pdu/console/session/overview.h"
#include "pdu/console/session/preview.h"
#include "pdu/console/session/recording.h"
#include "pdu/console/session/wave_feed.h"
#include "pdu/measure/nodes.h"
#include "pdu/measure/overview/overview_job.h"

#define PACE_NS (50 * NS_PER_MS)
#define SLICE_NS (10 * NS_PER_MS)

void session_take(void *context, const struct entry *entry)
{
    struct session *session = context;

    if (entry->kind == ENTRY_GAP)
        model_apply(session->station.model, &entry->record);
    if (!entry->plan && origin_can(session->origin, ORIGIN_NODES))
        notes_say(&session->notes, "%s%s", entry->text ? "" : "No data from ",
                  entry->text ? entry->text : entry->record.text);
    session->changed |= !entry->plan;
    recording_take(session, entry);
}

void session_take_failure(void *context, struct failure_note failure)
{
    struct session *session = context;
    struct label moment = timebase_moment(&session->origin->info->timebase, failure.time.start);
    char *text =
        memory_format("Failed at %s: %s; it was %s", moment.text, failure.subject, failure.text);

    collector_note_failure(session->collector, failure);
    if (session->alert)
        session->alert(session, failure.time.start, text);
    free(text);
}

void session_fail(struct session *session, const struct error *failure)
{
    session->station.condition =
        origin_is_dead(session->origin) ? CONDITION_DCU_DIED : CONDITION_FAILED;
    session->station.failure = *failure;
    session->origin->ended = session->changed = true;
}

/* Of a file that is read flat out: the share that all have read. */
static double progress_of(const struct session *session)
{
    const struct origin *origin = session->origin;
    bool running = session->station.condition == CONDITION_LIVE;
    bool paced = session->pace.ticks_per_ns > 0 && origin->cursor >= session->catch_up;
    double share = running ? origin_share_done(origin, origin->cursor) : 1;

    if (origin->info->kind != SOURCE_FILE || (running && paced) ||
        condition_is_fault(session->station.condition))
        return -1;
    if (!overview_job_is_done(session->overview_job))
        return MAX(MIN(share, overview_job_progress(session->overview_job)), 0);
    return running ? MAX(share, 0) : -1;
}

/* Takes over what the displays and the origin have to tell the frames. */
static void look(struct session *session)
{
    struct station *station = &session->station;
    struct displays *displays = session->displays;

    session->changed |= displays->changed;
    session->needs_replay |= displays->restarted;
    displays->changed = displays->restarted = false;
    station->model->status.cursor = session->origin->cursor;
    station->model->status.ended = station->condition == CONDITION_ENDED;
    station->progress = progress_of(session);
    station->servers_away = nodes_are_away(session->origin);
    station->nodes.count = 0;
    for (size_t i = 0; i < nodes_count(session->origin); i++) {
        const struct node *node = nodes_at(session->origin, i);

        if (node->source)
            ARRAY_PUSH(station->nodes, { node->name, node->source, &node->groups, node->stale });
    }
}

void session_settle(struct session *session)
{
    struct error err;

    session->displays->recording = session->station.recording && session_has_wires(session);
    if (session->station.condition == CONDITION_LIVE && !origin_settle(session->origin, &err))
        session_fail(session, &err);
}

void session_commit(struct session *session)
{
    struct error err;

    bus_errors_follow(session);
    displays_sweep(session->displays);
    if (!recording_follow(session, &err) || !origin_sync(session->origin, &err))
        session_fail(session, &err);
    look(session);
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
    const struct origin *origin = session->origin;
    double speed = 0;

    if (!pace_parse_speed(text, &speed, err))
        return false;
    if (source_is_shared(origin->info->kind) || (origin->info->kind == SOURCE_FILE && !text))
        speed = 0;
    session->pace =
        pace_from(&origin->info->timebase, MAX(origin->cursor, session->catch_up), speed);
    session_keep_setting(session, SETTING_SPEED, text);
    session->station.progress = progress_of(session);
    return true;
}

/* A second, unless a file is so short that a shorter one is needed to fill its history. */
bool session_choose_interval(const struct origin *origin, uint64_t length, const char *text,
                             struct ratio *out, struct error *err)
{
    struct ratio filling = origin_filling_interval(origin, length);

    if (text)
        return plan_parse_interval(&origin->info->timebase, text, out, err);
    *out = origin_usual_interval(origin);
    if (ratio_compare(filling, *out) < 0)
        *out = filling;
    return true;
}

bool session_can_replay(const struct session *session)
{
    return session->station.condition == CONDITION_ENDED && session_has_wires(session) &&
           !source_is_shared(session->origin->info->kind);
}

bool session_can_measure(const struct session *session, struct error *err)
{
    return session->station.condition == CONDITION_LIVE || session_can_replay(session) ||
           FAIL(err, "the source is not running, and that would only clear its results");
}

bool session_set_interval(struct session *session, const char *text, struct error *err)
{
    if (!session_can_measure(session, err) ||
        !session_choose_interval(session->origin, session->glimpse.length, text,
                                 &session->station.interval, err))
        return false;
    session_keep_setting(session, SETTING_INTERVAL, text);
    session->displays->interval = session->station.interval;
    session_refresh(session, false, NULL);
    return true;
}

void session_forget_waves(struct session *session)
{
    wave_feed_close(session->waves);
    session->waves = NULL;
}

void session_hold(struct session *session, bool held)
{
    model_free(session->station.held);
    session->station.held = held ? model_copy(session->station.model) : NULL;
}

void session_replay(struct session *session)
{
    word_list wish = session->previewed;
    struct error err;

    if (session->all_recorded)
        recording_stop(session, &err);
    session->previewed = (word_list){ 0 };
    session->catch_up = MAX(session->origin->cursor, 2) - 1;
    if (session_open(session, session->station.settings, &err))
        preview_set(session, &wish);
    else
        session_fail(session, &err);
    if (source_is_shared(session->origin->info->kind)) /* it is read at its own pace */
        session->catch_up = 0;
    session->needs_replay = false;
    words_free(&wish);
}

/* New displays are not started under a picture that is held, which would lack them. */
static enum move advance(struct session *session)
{
    struct origin *origin = session->origin;
    bool catching_up = origin->cursor < session->catch_up;
    struct error err;

    origin->rest_ns = catching_up ? 0 : PACE_NS;
    if (session->levels)
        session->levels->wants_sample = true;

    enum move move = origin_advance(
        origin, catching_up ? session->catch_up : pace_horizon(&session->pace), &err);

    if (move == MOVE_FAULT)
        session_fail(session, &err);
    if (move == MOVE_DONE && !session->station.held)
        displays_welcome(session->displays, &err);
    return move;
}

bool session_is_measuring(const struct session *session)
{
    return session->station.condition == CONDITION_LIVE ||
           (!overview_job_is_done(session->overview_job) &&
            session->station.condition != CONDITION_DCU_DIED);
}

uint64_t session_step(struct session *session, struct pollfd watch[2])
{
    struct station *station = &session->station;
    uint64_t until_ns = clock_now_ns() + SLICE_NS;
    enum move move = MOVE_STARVED;
    bool busy = true;

    watch[0].fd = watch[1].fd = -1;
    if (session->needs_replay && session_can_replay(session))
        session_replay(session);
    while (session->origin && station->condition != CONDITION_DCU_DIED && busy &&
           clock_now_ns() < until_ns) {
        busy = session_advance_overview(session) == MOVE_DONE;
        move = session_awaits_scan(session) ? MOVE_STARVED : advance(session);
        busy |= move == MOVE_DONE;
    }
    if (move == MOVE_ENDED && station->condition == CONDITION_LIVE) {
        station->condition = CONDITION_ENDED;
        session->changed = true;
        session->needs_replay = false;
        for (size_t i = 0; i < station->model->readings.count; i++)
            reading_fit_bins(station->model->readings.items[i], &station->model->info.timebase);
    }
    if (session->origin)
        look(session);
    recording_sync(session);
    if (!session->origin || station->condition == CONDITION_DCU_DIED)
        return UINT64_MAX;

    uint64_t due_ns =
        session_awaits_scan(session) ? UINT64_MAX : origin_watch(session->origin, watch);

    if (!overview_job_is_done(session->overview_job))
        due_ns = MIN(due_ns, overview_job_watch(session->overview_job, watch));
    return busy ? 0 : due_ns;
}
