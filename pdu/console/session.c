#include "pdu/console/session.h"

#include <string.h>

#include "pdu/console/displays.h"
#include "pdu/console/preview.h"
#include "pdu/console/recording.h"
#include "pdu/job.h"
#include "pdu/stretch.h"

enum { FILE_INTERVALS = 73 };

#define PACE_NS (50 * NS_PER_MS)
#define SURVEY_NS (300 * NS_PER_MS)

static bool take(void *context, const struct record *record, struct error *err)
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

/* The units are started and changed by direct instructions, so the program only keeps going. */
static void store_program(struct feed *feed)
{
    struct buffer program = { 0 };

    EMIT(&program, ADVANCE, TICK_NEVER);
    instruction_encode_bytes(feed_code(feed), ISA_STORE, program.bytes, program.size);
    buffer_free(&program);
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
    struct error err;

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
    if (station->condition != CONDITION_LIVE)
        feed_code(session->feed)->size = 0;
    else if (!feed_call(session->feed, &err))
        stop(session, &err);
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
static bool choose_interval(const struct timebase *base, uint64_t length, const char *text,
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

bool session_set_interval(struct session *session, const char *text, struct error *err)
{
    if (!choose_interval(&session->feed->info.timebase, session->length, text,
                         &session->station.interval, err))
        return false;
    session_keep_setting(session, SETTING_INTERVAL, text);
    displays_refresh(session, false);
    return true;
}

/* A source that has been opened, but has not taken the old one's place yet. */
struct opening {
    struct feed_source source;
    struct master *master;
    struct library *library;
    struct feed *feed;
    bool same; /* name as the old one */
    bool forget_interval;
    uint64_t length;
    struct ratio interval;
};

/* Reads a file that does not state its length for a moment, to learn that or estimate it. */
static uint64_t survey_length(const struct opening *opening)
{
    uint64_t deadline_ns = clock_now_ns() + SURVEY_NS;
    struct error ignored;
    struct feed *feed = feed_open(opening->master, CHANNEL_SURVEY, &opening->source,
                                  opening->library, (struct feed_listener){ 0 }, &ignored);
    bool sound = feed != NULL;
    uint64_t length = TICK_NEVER;

    while (sound && !feed->status.ended && clock_now_ns() < deadline_ns) {
        if (!feed->status.unfinished)
            store_program(feed);
        feed_run(feed, TICK_NEVER);
        sound = feed_await(feed, &ignored);
    }
    if (feed && feed->status.ended)
        length = opening->feed->info.length = feed->status.cursor;
    else if (feed && feed->status.progress > 0)
        length = ratio_floor(RATIO(1000000, feed->status.progress), feed->status.cursor);
    feed_close(feed);
    return length;
}

static bool go_on_opening(void *context)
{
    struct session *session = context;

    return !session->go_on || session->go_on(session->notes.context);
}

static bool set_stretch(const struct session *session, struct feed *feed, struct error *err)
{
    const char *const *options = session->call->options;
    struct stretch stretch;

    if (!stretch_parse(feed, options[OPTION_START], options[OPTION_FOR], &stretch, err))
        return false;
    if (options[OPTION_FOR])
        EMIT(feed_code(feed), LIMIT, stretch.end);
    if (options[OPTION_START])
        EMIT(feed_code(feed), SKIP, stretch.start);
    return feed_call(feed, err);
}

static bool open_feed(struct session *session, char *const settings[SETTINGS],
                      struct opening *opening, struct error *err)
{
    struct invocation call = *session->call;
    const char *name = settings[SETTING_SOURCE];
    bool first = session->feed == NULL;

    call.options[OPTION_RAW] = settings[SETTING_RAW];
    call.options[OPTION_RATE] = settings[SETTING_RATE];
    call.options[OPTION_CLOCK] = settings[SETTING_CLOCK];
    call.options[OPTION_RESAMPLE] = settings[SETTING_RESAMPLE];
    if (!options_source(&call, name, &opening->source, err))
        return false;
    opening->same = !first && strcmp(name, session->station.settings[SETTING_SOURCE]) == 0;
    opening->library = opening->same ? session->library
                                     : library_file_load(session->library_path, name, false, err);
    if (opening->library)
        opening->master = opening->same && session->station.condition != CONDITION_DCU_DIED
                              ? session->master
                              : options_master(&call, name, err);
    if (opening->master)
        opening->feed =
            feed_open(opening->master, !first && session->feed->channel == 0, &opening->source,
                      opening->library,
                      (struct feed_listener){ .go_on = go_on_opening,
                                              .context = session,
                                              .notes = session->catch_up ? NULL : &session->notes },
                      err);
    if (!opening->feed)
        return false;
    /* --start and --for belong to the source, and the clock, of the command line. */
    return !(first || (opening->same && opening->feed->info.timebase.cycles ==
                                            session->feed->info.timebase.cycles)) ||
           set_stretch(session, opening->feed, err);
}

static bool prepare(struct session *session, char *const settings[SETTINGS],
                    struct opening *opening, struct error *err)
{
    double speed = 0;

    if (!pace_parse_speed(settings[SETTING_SPEED], &speed, err) ||
        !open_feed(session, settings, opening, err))
        return false;

    const struct source_info *info = &opening->feed->info;

    if (session->catch_up && opening->same)
        opening->feed->info.length = session->feed->info.length;
    opening->length = info->kind == SOURCE_FILE && info->length == TICK_NEVER
                          ? survey_length(opening)
                          : info->length;
    if (choose_interval(&info->timebase, opening->length, settings[SETTING_INTERVAL],
                        &opening->interval, err))
        return true;
    /* An interval that suited the old source gives way to the new one. */
    opening->forget_interval = true;
    return session->feed &&
           choose_interval(&info->timebase, opening->length, NULL, &opening->interval, err);
}

static void let_go(struct session *session, const struct opening *kept)
{
    preview_forget(session);
    session_hold(session, false);
    feed_close(session->feed);
    unknowns_free(&session->unknowns);
    session->unknowns = (struct unknowns){ 0 };
    if (session->master != kept->master)
        master_free(session->master);
    if (session->library != kept->library)
        library_free(session->library);
}

static void take_over(struct session *session, const struct opening *opening)
{
    struct station *station = &session->station;
    struct model *old = station->model;
    struct feed *feed = opening->feed;

    if (!session->catch_up) /* else the recording is of this very replay */
        recording_stop(session, &(struct error){ "" });
    let_go(session, opening);
    session->master = opening->master;
    session->library = opening->library;
    session->feed = feed;
    session->length = opening->length;
    session->trigger_unit = -1;
    feed->listener.take = take;
    feed->listener.go_on = NULL;
    station->model = model_new(station->settings[SETTING_SOURCE], &feed->info);
    station->scope = feed->scope;
    station->scope.notes = NULL;
    station->format = feed->info.format;
    station->interval = opening->interval;
    station->condition = CONDITION_LIVE;
    displays_start(session, opening->same ? old : NULL);
    model_free(old);
    if (unknowns_set_up(&session->unknowns, feed, UNIT_UNKNOWNS))
        EMIT(feed_code(feed), START, UNIT_UNKNOWNS, 0, 1);
    store_program(feed);
    session_commit(session);
    session->needs_replay = false;
    session->next_run_ns = 0;
}

bool session_open(struct session *session, char *const settings[SETTINGS], struct error *err)
{
    struct opening opening = { 0 };

    if (session->feed)
        session_settle(session);
    else if (!session->library_path)
        session->library_path = options_library_path(session->call);
    if (!prepare(session, settings, &opening, err)) {
        feed_close(opening.feed);
        if (opening.master != session->master)
            master_free(opening.master);
        if (opening.library != session->library)
            library_free(opening.library);
        return false;
    }

    char *copies[SETTINGS];

    for (enum setting i = 0; i < SETTINGS; i++)
        copies[i] =
            i == SETTING_INTERVAL && opening.forget_interval ? NULL : memory_text(settings[i]);
    for (enum setting i = 0; i < SETTINGS; i++) {
        free(session->station.settings[i]);
        session->station.settings[i] = copies[i];
    }
    take_over(session, &opening);
    return session_set_speed(session, session->station.settings[SETTING_SPEED], err);
}

bool session_open_none(struct session *session, char *const settings[SETTINGS], struct error *err)
{
    struct station *station = &session->station;

    session->library_path = options_library_path(session->call);
    session->library = library_file_load(session->library_path, NULL, false, err);
    session->no_probes = probes_new();
    for (enum setting i = SETTING_THEME; i < SETTINGS; i++)
        session_keep_setting(session, i, settings[i]);
    station->model =
        model_new("", &(struct source_info){ .timebase = TIMEBASE_CYCLES, .length = TICK_NEVER });
    station->scope = (struct scope){ session->no_probes, session->library, TIMEBASE_CYCLES, NULL };
    station->format = "no source";
    station->interval = RATIO(0, 1);
    station->condition = CONDITION_ENDED;
    return session->library != NULL;
}

bool session_finish(struct session *session, struct error *err)
{
    if (session->station.recording && session->station.condition == CONDITION_LIVE) {
        session_settle(session);
        EMIT(feed_code(session->feed), LIMIT, 0); /* so that the last, short, intervals come too */
        session_commit(session);
    }
    recording_stop(session, err);
    if (*session->recording_failure.text)
        return FAIL(err, "%s", session->recording_failure.text);
    if (session->station.condition >= CONDITION_FAILED)
        return FAIL(err, "%s", session->station.failure.text);
    return displays_save(session, err);
}

void session_close(struct session *session)
{
    recording_stop(session, &(struct error){ "" });
    probes_free(session->no_probes);
    let_go(session, &(struct opening){ 0 });
    model_free(session->station.model);
    for (size_t i = 0; i < SETTINGS; i++)
        free(session->station.settings[i]);
    free(session->library_path);
}

void session_hold(struct session *session, bool held)
{
    model_free(session->station.held);
    session->station.held = held ? model_copy(session->station.model) : NULL;
}

/* A file that has ended is measured again, flat out, for whatever has been set up since. */
static void replay(struct session *session)
{
    word_list wish = session->previewed;
    struct error err;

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
    if (!session->feed)
        return UINT64_MAX;
    if (session->needs_replay && station->condition == CONDITION_ENDED &&
        session->feed->info.kind == SOURCE_FILE)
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
