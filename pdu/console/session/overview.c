#include "pdu/console/session/overview.h"

#include <string.h>

#include "pdu/console/session/displays.h"
#include "pdu/console/session/recording.h"
#include "pdu/measure/overview/overview_job.h"
#include "pdu/measure/overview/rows.h"

enum { WAKING_PULSES = 16, WAKING_POINTS = 5 };

#define SUGGESTED_KINDS (1U << DISPLAY_HISTORY | 1U << DISPLAY_SPECTRUM | 1U << DISPLAY_WORDMAP)

static bool is_shared(const struct session *session)
{
    return source_is_shared(session->origin->info->kind);
}

static bool can_scan(const struct session *session, struct error *err)
{
    char *const *settings = session->station.settings;

    if (!session_has_wires(session))
        return FAIL(err, "the overview needs wires, and a fleet has only results");
    if (is_shared(session) && (settings[SETTING_CLOCK] || settings[SETTING_RESAMPLE]))
        return FAIL(err, "a pipe or live source has no overview under a sampling clock; Utility "
                         "takes the clock away");
    return session->station.condition == CONDITION_LIVE || session_can_replay(session) ||
           FAIL(err, "the source is not running, so there is nothing to scan; R starts it again");
}

static void start(struct session *session, uint64_t from)
{
    struct model *model = session->station.model;
    const struct origin *origin = session->origin;
    const char *speed = session->station.settings[SETTING_SPEED];
    struct error ignored;
    struct overview_request request = {
        .beside = origin,
        .settings = { .source = session->source, .channel = CHANNEL_OVERVIEW },
        .from = from,
        .length = session->glimpse.length,
        .paced = speed ? strcmp(speed, "max") != 0 : origin->info->kind == SOURCE_SIMULATED,
        /* The session's may be replaced at any time. */
        .library = library_file_load(session->library_path, origin->name, false, &ignored),
    };

    request.settings.source.name = origin->name;
    request.settings.source.clock = session->station.settings[SETTING_CLOCK];
    overview_job_free(session->overview_job);
    overview_free(model->overview);
    model->overview = overview_new();
    session->overview_job = overview_job_new(&request, model->overview);
    session->changed = true;
}

void session_begin_overview(struct session *session)
{
    unsigned guessed = session->displays->defaults.guessed;
    bool bars = !(guessed >> DISPLAY_ACTIVITY & 1);
    bool wanted = !bars || (session->origin->info->kind == SOURCE_FILE &&
                            (guessed & (1U << DISPLAY_HISTORY | 1U << DISPLAY_SPECTRUM)));

    if (!wanted || session->origin->info->growing || !can_scan(session, &(struct error){ 0 }))
        return;
    start(session, session->origin->range.start);

    struct overview *overview = session->station.model->overview;

    overview->hidden = bars || !overview->scanning;
    session->guessed = guessed & SUGGESTED_KINDS;
}

bool session_scan(struct session *session, struct error *err)
{
    if (!can_scan(session, err))
        return false;
    session_settle(session);
    session_hold(session, false);
    start(session, is_shared(session) ? session->origin->cursor : session->origin->range.start);
    return true;
}

static void free_displays(display_list *displays)
{
    for (size_t i = 0; i < displays->count; i++)
        display_free(&displays->items[i]);
    free(displays->items);
    *displays = (display_list){ 0 };
}

void session_end_overview(struct session *session)
{
    overview_job_free(session->overview_job);
    session->overview_job = NULL;
    session->guessed = 0;
    free_displays(&session->suggested);
    for (size_t kind = 0; kind < DISPLAY_KINDS; kind++)
        session_own_displays(session, (enum display_kind)kind);
}

bool session_awaits_scan(const struct session *session)
{
    const struct overview *overview = session->station.model->overview;

    return overview && overview->scanning && !is_shared(session) &&
           (session->guessed || (session->station.recording && !overview->hidden));
}

static void replace_guesses(struct session *session)
{
    const struct model *model = session->station.model;

    session->displays->recording = false; /* the guesses have measured nothing for it */
    FOR_EACH_BIT (kind, session->guessed) {
        const struct reading *guess = model_find(model, (enum display_kind)kind, 0);
        size_t first = session->suggested.count;

        rows_suggest(model->overview, (enum display_kind)kind, &session->suggested);
        session->guessed &= ~((unsigned)(session->suggested.count > first) << kind);
        for (size_t i = first; i < session->suggested.count; i++)
            if (displays_put(session->displays, guess, &session->suggested.items[i],
                             &(struct error){ 0 }))
                guess = NULL;
    }
    session_hold(session, false);
}

/*
 * A pipe is measured again from its start, which the overview's channel holds in the backlog, if
 * that still has it. What is on a diskette cannot be taken back.
 */
static void follow_scan(struct session *session, bool awaited)
{
    const struct origin *origin = session->origin;
    bool pipe = origin->info->kind == SOURCE_PIPE;

    session_settle(session);

    bool running = session->station.condition == CONDITION_LIVE;
    bool replays = pipe && !condition_is_fault(session->station.condition) &&
                   origin->feed->status.passed < 100;

    if (session->guessed && (awaited || !session->recorder) && (pipe ? replays : running)) {
        replace_guesses(session);
        if (pipe && session->suggested.count > 0)
            session_replay(session);
    }
    if (awaited && session->station.recording)
        recording_declare(session);
    if (session->station.condition == CONDITION_LIVE)
        session_commit(session);
}

/* Whether a source that was all but silent when it was scanned has just come to life. */
static bool has_woken(const struct overview *overview, struct time_range lately)
{
    uint64_t all = 0;
    double recent = 0;

    for (size_t i = 0; i < overview->rows.count; i++) {
        const struct overview_row *row = &overview->rows.items[i];

        if (row->own || row->kind == OVERVIEW_NUMBER)
            continue;
        if (!row->idle && (row->kind != OVERVIEW_PULSES || row->spread > 0))
            return false;
        all += row->results.run.count.pulses;
        recent += trend_sum(&row->results.trends[OVERVIEW_LATELY],
                            &overview->scales[OVERVIEW_LATELY], lately)
                      .events;
    }
    return recent >= WAKING_PULSES && (double)all - recent < WAKING_PULSES &&
           lately.start > overview->time.start;
}

/* The traffic may well start only after the console has. */
static void scan_again_if_woken(struct session *session)
{
    const struct overview *overview = session->station.model->overview;
    uint64_t end = overview->time.end;
    struct time_range lately = { end - MIN(end, WAKING_POINTS * overview->interval), end };
    bool hidden = overview->hidden;

    if (!is_shared(session) || session->station.condition != CONDITION_LIVE ||
        !has_woken(overview, lately))
        return;
    session_settle(session);
    start(session, lately.start);
    session->station.model->overview->hidden = hidden;
}

enum move session_advance_overview(struct session *session)
{
    const struct origin *origin = session->origin;
    const struct overview *overview = session->station.model->overview;
    bool running = session->station.condition == CONDITION_LIVE;
    bool follows = running && !is_shared(session) &&
                   (origin->info->kind != SOURCE_FILE || session->pace.ticks_per_ns > 0);

    if (overview_job_is_done(session->overview_job))
        return MOVE_ENDED;

    bool was_scanning = overview->scanning;
    bool awaited = session_awaits_scan(session);
    uint64_t end = overview->time.end;
    enum move move = overview_job_advance(
        session->overview_job, follows ? MAX(origin->cursor, session->catch_up) : TICK_NEVER);

    session->changed |= overview->time.end != end || move == MOVE_ENDED || move == MOVE_FAULT;
    if (!was_scanning && overview->time.end != end) {
        scan_again_if_woken(session);
        return move;
    }
    if (!was_scanning || overview->scanning)
        return move;
    if (!(session->displays->defaults.guessed >> DISPLAY_ACTIVITY & 1))
        words_free(&session->station.model->overview->resting_high);
    follow_scan(session, awaited);
    if (awaited)
        session_set_speed(session, session->station.settings[SETTING_SPEED], &(struct error){ 0 });
    if (session->origin->info->kind != SOURCE_LIVE)
        session->guessed = 0;
    session->changed = true;
    return MOVE_DONE;
}

bool session_open_display(struct session *session, const struct display *display, size_t *index,
                          struct error *err)
{
    const struct model *model = session->station.model;
    struct display *opened = &session->opened[display->kind];
    size_t last = model_find_display(model, opened);

    *index = model_find_display(model, display);
    if (*index != SIZE_MAX)
        return true;
    if (!session_can_measure(session, err))
        return FAIL(
            err,
            "the source is not running, so it cannot be measured anew; w shows what it has left");
    session_settle(session);

    bool ok = displays_put(session->displays,
                           last != SIZE_MAX ? model_find(model, display->kind, last) : NULL,
                           display, err);

    if (ok) {
        display_free(opened);
        *opened = display_copy(display);
        session_hold(session, false);
        *index = model_find_display(model, display);
    }
    session_commit(session);
    return ok;
}

void session_reopen_displays(struct session *session)
{
    for (size_t kind = 0; kind < DISPLAY_KINDS; kind++)
        if (session->opened[kind].signals.count > 0)
            displays_put(session->displays, NULL, &session->opened[kind], &(struct error){ 0 });
}

void session_own_displays(struct session *session, enum display_kind kind)
{
    display_free(&session->opened[kind]);
    session->opened[kind] = (struct display){ 0 };
    session->guessed &= ~(1U << kind);
}
