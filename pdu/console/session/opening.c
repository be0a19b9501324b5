/* Opening and closing a session's source. A new one is opened beside the old, which it replaces
 * only if all goes well. */
#include <string.h>

#include "base/text.h"
#include "pdu/console/session/displays.h"
#include "pdu/console/session/library_sync.h"
#include "pdu/console/session/overview.h"
#include "pdu/console/session/preview.h"
#include "pdu/console/session/recording.h"
#include "pdu/measure/wires/backlog.h"

#define BACK_NS (2 * NS_PER_S) /* so that the first picture of a fleet has something in it */

/* A source that has been opened, but has not taken the old one's place yet. */
struct opening {
    struct origin_settings settings;
    struct library *library;
    struct origin *origin;
    bool forget_interval;
    struct glimpse glimpse; /* unless the old one still holds */
    struct ratio interval;
};

static bool go_on_opening(void *context)
{
    struct session *session = context;

    return !session->go_on || session->go_on(session->notes.context);
}

/* With one on the command line, --follow is for that, and not for the source. */
static bool follows_diskette(const struct invocation *call)
{
    return call->options[OPTION_DISKETTE] ||
           (call->arguments.count > 1 && origin_abilities(call->arguments.items[1]) & ORIGIN_SEEKS);
}

static bool open_origin(struct session *session, char *const settings[SETTINGS],
                        struct opening *opening, struct error *err)
{
    struct invocation call = *session->call;
    const char *name = settings[SETTING_SOURCE];
    bool first = session->given_source == NULL;

    call.options[OPTION_RAW] = settings[SETTING_RAW];
    call.options[OPTION_RATE] = settings[SETTING_RATE];
    call.options[OPTION_CLOCK] = settings[SETTING_CLOCK];
    call.options[OPTION_RESAMPLE] = settings[SETTING_RESAMPLE];
    if (follows_diskette(&call))
        call.options[OPTION_FOLLOW] = NULL;
    /* Hints describe one file, so those of the command line are for its source alone. */
    if (hints_first(&session->hints) != HINTS ||
        (!first && strcmp(name, session->given_source) != 0))
        for (enum hint hint = 0; hint < HINTS; hint++)
            call.options[OPTION_THRESHOLD + hint] =
                *session->hints.values[hint] ? session->hints.values[hint] : NULL;
    if (!options_origin(&call, name, &opening->settings, err))
        return false;

    struct origin_settings *chosen = &opening->settings;
    const struct origin *old = session->origin;
    bool same = old && strcmp(name, old->name) == 0;

    opening->library = same && (session->catch_up || session->station.restricted)
                           ? session->library
                           : library_file_load(session->library_path, name, false, err);
    chosen->library = opening->library;
    chosen->start = chosen->length = NULL;
    chosen->link = same && session->station.condition != CONDITION_DCU_DIED ? old->link : NULL;
    chosen->channel = old && session->channel == 0;
    chosen->back_ns = BACK_NS;
    /* A scan reads a pipe's first part again. */
    if (call.options[OPTION_FOLLOW] && !chosen->source.backlog)
        chosen->source.backlog = BACKLOG_USUAL_BYTES;
    if (!text_starts_with(name, "sim:") && !text_starts_with(name, "test:"))
        backlog_keep_unless_file(&chosen->source);

    bool rejoins = same && session->catch_up && old->info->kind == SOURCE_PIPE;

    if (rejoins) {
        chosen->source.beside = old->feed;
        chosen->source.from = chosen->from = old->range.start;
        chosen->source.backlog = 0;
    }
    chosen->listener =
        (struct origin_listener){ .go_on = go_on_opening,
                                  .context = session,
                                  .notes = session->catch_up && !rejoins ? NULL : &session->notes };
    opening->origin = opening->library ? origin_open(chosen, err) : NULL;
    if (!opening->origin)
        return false;
    if (rejoins) {
        opening->origin->range = old->range;
        return true;
    }
    if (first) {
        session->given_source = memory_text(name);
        session->given_in_cycles = opening->origin->info->timebase.cycles;
    }
    /* --start and --for belong to the source of the command line, in its unit of time. */
    return strcmp(name, session->given_source) != 0 ||
           opening->origin->info->timebase.cycles != session->given_in_cycles ||
           origin_set_range(opening->origin, call.options[OPTION_START], call.options[OPTION_FOR],
                            err);
}

static bool prepare(struct session *session, char *const settings[SETTINGS],
                    struct opening *opening, struct error *err)
{
    double speed = 0;

    if (!pace_parse_speed(settings[SETTING_SPEED], &speed, err) ||
        !open_origin(session, settings, opening, err))
        return false;

    struct source_info *info = opening->origin->info;

    if (!session->catch_up)
        opening->glimpse = prescan_glimpse(&(struct prescan){ .origin = opening->origin,
                                                              .settings = &opening->settings,
                                                              .channel = CHANNEL_PRESCAN });

    const struct glimpse *glimpse = session->catch_up ? &session->glimpse : &opening->glimpse;

    if (!glimpse->estimated)
        info->length = glimpse->length;
    if (session_choose_interval(opening->origin, glimpse->length, settings[SETTING_INTERVAL],
                                &opening->interval, err))
        return true;
    /* An interval that suited the old source gives way to the new one. */
    opening->forget_interval = true;
    return session->origin &&
           session_choose_interval(opening->origin, glimpse->length, NULL, &opening->interval, err);
}

static void release_source(struct session *session, const struct library *kept)
{
    preview_forget(session);
    session_forget_waves(session);
    session_hold(session, false);
    recording_leave_source(session);
    origin_close(session->origin);
    if (!session->displays)
        model_free(session->station.model);
    displays_free(session->displays);
    if (session->library != kept)
        library_free(session->library);
}

static void take_over(struct session *session, const struct opening *opening)
{
    struct station *station = &session->station;
    struct origin *origin = opening->origin;
    struct error err;

    if (!session->catch_up && session->leaving)
        session->leaving(session);
    if (!session->catch_up) /* else the recording is of this very replay */
        recording_stop(session, &(struct error){ 0 });

    /* A file that is measured again keeps its overview. */
    struct overview *overview = NULL;

    if (session->catch_up) {
        overview = station->model->overview;
        station->model->overview = NULL;
    } else {
        session_end_overview(session);
    }
    release_source(session, opening->library);
    session->library = opening->library;
    session->origin = origin;
    session->channel = opening->settings.channel;
    session->source = opening->settings.source;
    session->source.name = session->source.clock = NULL;
    session->source.beside = NULL;
    if (!session->catch_up) {
        words_free(&session->glimpse.lively);
        session->glimpse = opening->glimpse;
    }
    origin->listener.take = session_take;
    session->displays = displays_new(origin, opening->interval,
                                     (struct defaults){ .each_kind = true,
                                                        .needed = DEFAULTS_OF_CONSOLE,
                                                        .lively = &session->glimpse.lively,
                                                        .found = &session->suggested });
    session->displays->alone = true;
    session->displays->failures = (struct failure_listener){ session_take_failure, session };
    station->model = session->displays->model;
    station->model->overview = overview;
    if (session->metrics)
        metrics_begin(session->metrics, origin->name, &origin->info->timebase);
    station->scope = *origin->scope;
    station->scope.notes = NULL;
    station->format = origin->info->format;
    station->fleet = origin_can(origin, ORIGIN_FLEET);
    station->interval = opening->interval;
    station->condition = CONDITION_LIVE;
    displays_welcome(session->displays, &err);
    session_reopen_displays(session);
    if (!origin_skip(origin, &err) || !origin_begin(origin, &err))
        session_fail(session, &err);
    origin->listener.go_on = NULL;
    if (!session->catch_up)
        session_begin_overview(session);
    session_commit(session);
    session->needs_replay = false;
}

bool session_open(struct session *session, char *const settings[SETTINGS], struct error *err)
{
    struct opening opening = { 0 };

    if (session->origin)
        session_settle(session);
    if (!library_sync_save(session, err)) /* the displays start again from the library */
        notes_say(&session->notes, "%s", err->text);
    if (!session->library_path)
        session->library_path = options_library_path(session->call);
    if (!prepare(session, settings, &opening, err)) {
        origin_close(opening.origin);
        words_free(&opening.glimpse.lively);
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
    station->progress = -1;
    station->interval = RATIO(0, 1);
    station->condition = CONDITION_ENDED;
    return session->library != NULL;
}

bool session_finish(struct session *session, struct error *err)
{
    if (session->station.recording && session->station.condition == CONDITION_LIVE) {
        session_settle(session);
        if (!origin_end(session->origin, err))
            session_fail(session, err);
    }
    recording_stop(session, err);
    if (*session->recording_failure.text)
        return FAIL(err, "%s", session->recording_failure.text);
    if (condition_is_fault(session->station.condition))
        return FAIL(err, "%s", session->station.failure.text);
    return library_sync_save(session, err) &&
           (!session->origin || origin_check_whole(session->origin, err));
}

void session_close(struct session *session)
{
    recording_stop(session, &(struct error){ 0 });
    probes_free(session->no_probes);
    words_free(&session->glimpse.lively);
    free(session->given_source);
    session_end_overview(session);
    release_source(session, NULL);
    free(session->station.nodes.items);
    for (size_t i = 0; i < SETTINGS; i++)
        free(session->station.settings[i]);
    free(session->library_path);
}
