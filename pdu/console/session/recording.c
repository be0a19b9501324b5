#include "pdu/console/session/recording.h"

#include <unistd.h>

#include "pdu/console/session/bus_errors.h"
#include "pdu/console/session/overview.h"
#include "pdu/measure/evidence/collector.h"
#include "pdu/options/options.h"

static bool is_taken(const char *path)
{
    return access(path, F_OK) == 0 || (origin_abilities(path) & ORIGIN_SEEKS);
}

static bool open_diskette(struct session *session, struct error *err)
{
    const struct station *station = &session->station;
    const char *path = station->settings[SETTING_DISKETTE];
    struct recorder_settings settings;
    struct label fresh;

    if (session->recorder)
        return true;
    for (unsigned number = 1; !path; number++) {
        fresh = label_printf("probetop-%u.dsk", number);
        path = is_taken(fresh.text) ? NULL : fresh.text;
    }
    if (!options_diskette(session->call, path, &settings, err))
        return false;
    /* --force was meant for the first recording, and must not destroy that for a second. */
    settings.force &= !session->has_recorded;

    bool starting = session->call->options[OPTION_RECORD] && !session->has_recorded;

    if (!starting && !settings.force && !settings.append && is_taken(path))
        return FAIL(err,
                    "%s is there already; name another with :record FILE, or for k, :diskette FILE",
                    path);
    session->recorder = recorder_open(&settings, station->settings[SETTING_SOURCE],
                                      session->origin->info, session->library, err);
    session->has_recorded |= session->recorder != NULL;
    if (session->recorder && station->condition == CONDITION_LIVE)
        recorder_begin_at(session->recorder, session->origin->cursor);
    return session->recorder != NULL;
}

void recording_declare(struct session *session)
{
    const struct station *station = &session->station;

    for (size_t i = 0; !station->fleet && i < station->model->readings.count; i++)
        recorder_declare(session->recorder, station->model->readings.items[i]->plan);
}

bool recording_start(struct session *session, struct error *err)
{
    struct station *station = &session->station;

    if (station->condition != CONDITION_LIVE && !session_can_replay(session))
        return FAIL(err,
                    "the source is not running, so there is nothing to record; R starts it again");
    /* Entries are filed in order of time, so a replay cannot follow a frame that k has kept. */
    if ((session_can_replay(session) || session->origin->cursor < session->catch_up) &&
        !recording_stop(session, err))
        return false;
    if (!open_diskette(session, err))
        return false;
    if (!session_awaits_scan(session)) /* which may yet choose other displays */
        recording_declare(session);
    station->recording = true;
    session->all_recorded = false;
    session->needs_replay = true;
    if (station->condition == CONDITION_LIVE) {
        session_settle(session);
        session_commit(session);
    }
    return true;
}

bool recording_follow(struct session *session, struct error *err)
{
    if (!session->station.recording || !session_has_wires(session) ||
        !recorder_keeps_evidence(session->recorder))
        return true;
    if (!session->collector)
        session->collector = collector_new(session->origin);

    word_list tested = { 0 };

    displays_list_tested(session->displays, &tested);

    bool ok = collector_follow(session->collector, &tested, session->recorder, err);

    words_free(&tested);
    return ok;
}

void recording_leave_source(struct session *session)
{
    struct error err;

    bus_errors_end(session);
    if (!collector_finish(session->collector, session->recorder, &err) &&
        session->station.condition == CONDITION_LIVE)
        session_fail(session, &err);
    collector_release(session->collector);
    collector_free(session->collector);
    session->collector = NULL;
}

bool recording_keep(struct session *session, const char *title, const char *text, struct error *err)
{
    const struct station *station = &session->station;

    if (!open_diskette(session, err))
        return false;
    recorder_keep_frame(session->recorder,
                        (station->held ? station->held : station->model)->status.cursor, title,
                        text);
    return true;
}

bool recording_stop(struct session *session, struct error *err)
{
    if (!session->recorder)
        return true;

    recording_leave_source(session);

    struct recorder *recorder = session->recorder;

    session->recorder = NULL;
    session->station.recording = false;
    if (condition_is_fault(session->station.condition)) {
        notes_say(&session->notes, "Recording to %s has stopped with the source.",
                  recorder_path(recorder));
        recorder_abandon(recorder, &session->notes);
        return true;
    }

    char *path = memory_text(recorder_path(recorder));
    bool ok = recorder_close_if_used(recorder, err);

    notes_say(&session->notes,
              ok ? "%s is complete; frame 14 plays it." : "Recording has stopped: %s",
              ok ? path : err->text);
    if (!ok)
        session->recording_failure = *err;
    free(path);
    return ok;
}

void recording_take(struct session *session, const struct entry *entry)
{
    bool unseen = bus_errors_own(session, entry->plan);

    if (unseen && entry->record.type == RECORD_TRANSFER && entry->record.transfer.error == BUS_OK)
        return;
    if (session->metrics && !unseen && !entry_is_remark(entry))
        metrics_take(session->metrics, entry->plan, &entry->record);
    if (session->station.recording && entry_is_remark(entry))
        recorder_alert(session->recorder, entry->tick, entry->text);
    else if (session->station.recording)
        recorder_take(session->recorder, entry->plan, &entry->record);
    collector_take(session->collector, entry->plan, &entry->record);
}

void recording_sync(struct session *session)
{
    struct error err;

    if (!collector_tend(session->collector, session->recorder, &err))
        session_fail(session, &err);
    session->all_recorded =
        session->station.recording && session->station.condition != CONDITION_LIVE;

    bool over = session->all_recorded && !session->alerts_may_come;

    if (session->recorder && (over || !recorder_sync(session->recorder, &err)))
        recording_stop(session, &err);
}
