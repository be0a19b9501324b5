#include "pdu/console/orders/wave_orders.h"

#include <string.h>

#include "frames/frames.h"
#include "pdu/console/session/wave_feed.h"
#include "pdu/measure/wires/export.h"
#include "pdu/options/wave_options.h"

static bool open_feed(struct desk *desk, struct error *err)
{
    struct session *session = &desk->session;
    struct origin *origin = desk->player ? player_origin(desk->player) : session->origin;

    if (!origin)
        return FAIL(err, "there is no source; Utility opens one");
    if (!session->waves)
        session->waves = wave_feed_open(origin, desk->screen->wave, err);
    return session->waves != NULL;
}

bool desk_show_wave(struct desk *desk, const struct invocation *call, size_t first,
                    struct error *err)
{
    struct screen *screen = desk->screen;
    struct wave_pane *pane = screen->wave;
    struct wave_aim aim = options_wave_aim(call);
    struct display rows = { 0 };
    bool named = call->arguments.count > first;
    bool ok = open_feed(desk, err) && options_wave_rows(call, first, &rows, err) &&
              (!named || wave_feed_set_rows(desk->session.waves, &rows, err));

    display_free(&rows);
    if (ok && (aim.at || aim.trigger || aim.span || !pane->opened))
        ok = wave_pane_aim(pane, aim, err);
    if (ok)
        screen_visit_wave(screen, NULL);
    return ok;
}

ORDER(order_wave)
{
    struct invocation call;
    bool ok = options_parse(words->items + 1, words->count - 1, &call, err);
    const char *unfit = NULL;

    for (enum option i = 0; ok && i < OPTIONS; i++)
        if (call.options[i] && i != OPTION_AT && i != OPTION_SPAN)
            unfit = option_table[i].name;
    for (enum display_option i = 0; ok && i < DISPLAY_OPTIONS; i++)
        if (call.display_options[i] && !(OPTIONS_OF_WAVE >> i & 1))
            unfit = display_option_table[i].name;
    ok = ok && (!unfit || FAIL(err, "wave does not take --%s", unfit)) &&
         desk_show_wave(desk, &call, 0, err);
    invocation_free(&call);
    return ok;
}

ORDER(order_export)
{
    struct session *session = &desk->session;
    const struct wave_pane *pane = desk->screen->wave;
    struct display rows = display_copy(&pane->rows);
    struct export_request request = {
        .path = words->items[1],
        .force = words->count > 2,
        .rows = &rows,
        .ticks = { MAX(pane->table.view.range.start, pane->extent.start),
                   MIN(pane->table.view.range.end, pane->extent.end) },
        .source = session->source,
        .notes = &session->notes,
    };

    words_free(&rows.signals);
    for (size_t i = 0; i < pane->table.rows.count; i++)
        words_add(&rows.signals, pane->table.rows.items[i].column.name);

    bool ok = (!request.force || strcmp(words->items[2], "--force") == 0 ||
               FAIL(err, "write: export FILE [--force]")) &&
              (!desk->export || FAIL(err, "%.200s is still being written", desk->export_path)) &&
              (request.ticks.start < request.ticks.end ||
               FAIL(err, "there is no waveform in view; frame 3 shows one")) &&
              (desk->export = export_begin(session->origin, &request, err));

    if (ok)
        desk->export_path = memory_text(request.path);
    display_free(&rows);
    return ok;
}

void desk_end_export(struct desk *desk)
{
    export_free(desk->export);
    free(desk->export_path);
    desk->export = NULL;
    desk->export_path = NULL;
}

static uint64_t step_export(struct desk *desk, struct pollfd watch[2])
{
    struct session *session = &desk->session;
    struct screen *screen = desk->screen;
    struct error err;
    enum move move = export_step(desk->export, &err);

    session->changed |= move != MOVE_STARVED;
    if (move == MOVE_STARVED)
        return export_watch(desk->export, watch);
    if (move == MOVE_FAULT)
        screen_say(screen, ROLE_ERROR, "%s", err.text);
    else if (move == MOVE_ENDED)
        screen_say(screen, ROLE_GOOD, "Exported to %s.", desk->export_path);
    else if (!*screen->message.text || screen->message_role == ROLE_DIM)
        screen_say(screen, ROLE_DIM, "Writing %s: %s", desk->export_path,
                   chart_percent(export_progress(desk->export), 2).text);
    if (move != MOVE_DONE)
        desk_end_export(desk);
    return 0;
}

/* Where nobody has asked for a waveform that cannot be had, frame 3 turns to its lists. */
static uint64_t step_pane(struct desk *desk, struct pollfd watch[2])
{
    struct session *session = &desk->session;
    struct screen *screen = desk->screen;
    struct wave_pane *pane = screen->wave;
    uint64_t due_ns = UINT64_MAX;

    pane->width = screen->width;
    pane->height = screen->height;
    if (open_feed(desk, &pane->failure))
        due_ns =
            wave_feed_step(session->waves, session->station.held != NULL, &session->changed, watch);
    if (*pane->failure.text && !pane->rows_chosen && !pane->insists) {
        screen_turn_state(screen, false);
        session->changed = true;
    }
    if (*pane->news.text)
        screen_say(screen, ROLE_WARNING, "%s", pane->news.text);
    *pane->news.text = '\0';
    return due_ns;
}

/* The figures come first. Then what they lead to is logged, so that no jump need wait for that. */
static void begin_index(struct desk *desk)
{
    struct session *session = &desk->session;
    word_list signals = { 0 };

    if (desk->player || !session_can_replay(session) || session_is_measuring(session) ||
        session->origin->info->kind != SOURCE_FILE || !open_feed(desk, &(struct error){ 0 }) ||
        wave_feed_has_index(session->waves))
        return;
    wave_frame_list_rows(session->station.model, &signals);
    wave_feed_index(session->waves, &signals);
    words_free(&signals);
}

static void tell_of_index(struct session *session)
{
    double share = session->waves ? wave_feed_index_progress(session->waves) : -1;

    session->changed |= session->station.indexing != (share >= 0) ||
                        (share >= 0 && share != session->station.indexed);
    session->station.indexing = share >= 0;
    session->station.indexed = share;
}

/* Both are on one link, so either's descriptors will do. */
uint64_t desk_step_waves(struct desk *desk, struct pollfd watch[2])
{
    struct session *session = &desk->session;
    uint64_t due_ns = UINT64_MAX;

    watch[0].fd = watch[1].fd = -1;
    begin_index(desk);
    if (screen_shows_wave(desk->screen))
        due_ns = step_pane(desk, watch);
    else if (session->waves)
        due_ns = wave_feed_rest(session->waves, watch);
    tell_of_index(session);
    if (!desk->export)
        return due_ns;

    uint64_t export_ns = step_export(desk, watch);

    return MIN(due_ns, export_ns);
}

void desk_await_waves(struct desk *desk, uint64_t until_ns, bool all)
{
    const struct session *session = &desk->session;

    for (;;) {
        struct pollfd watch[2];
        uint64_t due_ns = desk_step_waves(desk, watch);
        bool busy = (all && (desk->export || session->station.indexing)) ||
                    (screen_shows_wave(desk->screen) && session->waves &&
                     !wave_feed_is_idle(session->waves));

        if (!busy || clock_now_ns() >= until_ns)
            return;
        poll(watch, COUNT_OF(watch), clock_timeout_ms(MIN(due_ns, until_ns)));
    }
}
