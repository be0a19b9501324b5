/* Opening and closing a session's source. A new one is opened beside the old, which it replaces
 * only if all goes well. */
#include <string.h>

#include "pdu/console/displays.h"
#include "pdu/console/keeping.h"
#include "pdu/console/preview.h"
#include "pdu/console/recording.h"
#include "pdu/stretch.h"

/* A source that has been opened, but has not taken the old one's place yet. */
struct opening {
    struct feed_source source;
    struct master *master;
    struct library *library;
    struct feed *feed;
    bool same; /* name as the old one */
    bool forget_interval;
    struct survey survey; /* unless the old one still holds */
    struct ratio interval;
};

/* The units are started and changed by direct instructions, so the program only keeps going. */
static void store_program(struct feed *feed)
{
    struct buffer program = { 0 };

    EMIT(&program, ADVANCE, TICK_NEVER);
    instruction_encode_bytes(feed_code(feed), ISA_STORE, program.bytes, program.size);
    buffer_free(&program);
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
    /* Hints describe one file, so those of the command line are for its source alone. */
    if (hints_first(&session->hints) != HINTS ||
        (!first && strcmp(name, session->given_source) != 0))
        for (enum hint hint = 0; hint < HINTS; hint++)
            call.options[OPTION_THRESHOLD + hint] =
                *session->hints.values[hint] ? session->hints.values[hint] : NULL;
    if (!options_source(&call, name, &opening->source, err))
        return false;
    opening->same = !first && strcmp(name, session->station.settings[SETTING_SOURCE]) == 0;
    opening->library = opening->same && (session->catch_up || session->station.restricted)
                           ? session->library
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
    if (first) {
        session->given_source = memory_text(name);
        session->given_in_cycles = opening->feed->info.timebase.cycles;
    }
    /* --start and --for belong to the source of the command line, in its unit of time. */
    return strcmp(name, session->given_source) != 0 ||
           opening->feed->info.timebase.cycles != session->given_in_cycles ||
           set_stretch(session, opening->feed, err);
}

static bool prepare(struct session *session, char *const settings[SETTINGS],
                    struct opening *opening, struct error *err)
{
    double speed = 0;

    if (!pace_parse_speed(settings[SETTING_SPEED], &speed, err) ||
        !open_feed(session, settings, opening, err))
        return false;

    struct source_info *info = &opening->feed->info;

    if (!session->catch_up)
        opening->survey = survey_take(opening->feed, &opening->source, CHANNEL_SURVEY);

    const struct survey *survey = session->catch_up ? &session->survey : &opening->survey;

    if (!survey->estimated)
        info->length = survey->length;
    if (session_choose_interval(&info->timebase, survey->length, settings[SETTING_INTERVAL],
                                &opening->interval, err))
        return true;
    /* An interval that suited the old source gives way to the new one. */
    opening->forget_interval = true;
    return session->feed &&
           session_choose_interval(&info->timebase, survey->length, NULL, &opening->interval, err);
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

    struct feed *feed = opening->feed;

    if (!session->catch_up && session->leaving)
        session->leaving(session);
    if (!session->catch_up) /* else the recording is of this very replay */
        recording_stop(session, &(struct error){ 0 });
    let_go(session, opening);
    session->master = opening->master;
    session->library = opening->library;
    session->feed = feed;
    session->source = opening->source;
    session->source.name = session->source.clock = NULL;
    if (!session->catch_up) {
        words_free(&session->survey.lively);
        session->survey = opening->survey;
    }
    session->trigger_unit = -1;
    feed->listener.take = session_take;
    feed->listener.go_on = NULL;
    model_free(station->model);
    station->model = model_new(station->settings[SETTING_SOURCE], &feed->info);
    if (session->metrics)
        metrics_begin(session->metrics, station->model->source, &feed->info.timebase);
    station->scope = feed->scope;
    station->scope.notes = NULL;
    station->format = feed->info.format;
    station->interval = opening->interval;
    station->condition = CONDITION_LIVE;
    displays_start(session);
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
    if (!keeping_save(session, err)) /* the displays start again from the library */
        notes_say(&session->notes, "%s", err->text);
    if (!session->library_path)
        session->library_path = options_library_path(session->call);
    if (!prepare(session, settings, &opening, err)) {
        feed_close(opening.feed);
        words_free(&opening.survey.lively);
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
    station->scope = (struct scope){ .probes = session->no_probes,
                                     .library = session->library,
                                     .timebase = TIMEBASE_CYCLES };
    station->format = "no source";
    station->interval = RATIO(0, 1);
    station->condition = CONDITION_ENDED;
    return session->library != NULL;
}

bool session_finish(struct session *session, struct error *err)
{
    if (session->feed && session->station.recording &&
        session->station.condition == CONDITION_LIVE) {
        session_settle(session);
        EMIT(feed_code(session->feed), LIMIT, 0); /* so that the last, short, intervals come too */
        session_commit(session);
    }
    recording_stop(session, err);
    if (*session->recording_failure.text)
        return FAIL(err, "%s", session->recording_failure.text);
    if (session->station.condition >= CONDITION_FAILED)
        return FAIL(err, "%s", session->station.failure.text);
    return keeping_save(session, err) && (!session->feed || feed_check_whole(session->feed, err));
}

void session_close(struct session *session)
{
    recording_stop(session, &(struct error){ 0 });
    probes_free(session->no_probes);
    words_free(&session->survey.lively);
    free(session->given_source);
    let_go(session, &(struct opening){ 0 });
    model_free(session->station.model);
    for (size_t i = 0; i < SETTINGS; i++)
        free(session->station.settings[i]);
    free(session->library_path);
}
