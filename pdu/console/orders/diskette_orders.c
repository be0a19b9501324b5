#include "pdu/console/orders/diskette_orders.h"

#include <glob.h>
#include <string.h>

#include "base/text.h"
#include "pdu/console/orders/overview_orders.h"
#include "pdu/console/orders/printer.h"
#include "pdu/console/session/recording.h"
#include "pdu/diskette/label.h"

enum { DISKETTE_LIST_MAX = 500 };

bool desk_refuse_unwired(const struct desk *desk, const char *name, struct error *err)
{
    return FAIL(err, "%s needs wires, and a diskette holds only results; %s", name,
                desk->session.origin ? "in frame 14, e ejects it" : "Utility opens a source");
}

ORDER(order_record)
{
    struct session *session = &desk->session;

    if (session->station.recording)
        return recording_stop(session, err);
    if (desk->player)
        return desk_refuse_unwired(desk, words->items[0], err);
    if (words->count > 1 && !recording_stop(session, err))
        return false;
    if (words->count > 1)
        session_keep_setting(session, SETTING_DISKETTE, words->items[1]);
    if (!recording_start(session, err))
        return false;
    screen_say(desk->screen, ROLE_GOOD, "Recording every display to %s; r stops.",
               recorder_path(session->recorder));
    return true;
}

ORDER(order_keep)
{
    struct buffer text = { 0 };

    printer_add_frame(desk->screen, false, &text);

    bool ok = recording_keep(&desk->session, frame_table[desk->screen->frame]->title,
                             buffer_text(&text), err);

    if (ok)
        screen_say(desk->screen, ROLE_GOOD, "Kept on %s.", recorder_path(desk->session.recorder));
    buffer_free(&text);
    return ok;
}

void desk_eject(struct desk *desk)
{
    session_forget_waves(&desk->session);
    player_close(desk->player);
    desk->player = NULL;
}

/* The old one goes only once the new one is known to open. */
bool desk_play(struct desk *desk, const char *path, struct error *err)
{
    const char *const *options = desk->session.call->options;
    struct origin_settings settings = {
        .source = { .name = path, .restricted = options[OPTION_RESTRICTED] != NULL },
        .needs = ORIGIN_SEEKS,
        .listener.notes = &desk->session.notes
    };
    struct origin *origin = origin_open(&settings, err);

    if (!origin)
        return false;
    desk_eject(desk);
    session_hold(&desk->session, false);
    desk->player =
        player_new(origin, options[OPTION_FOLLOW] != NULL, &desk->session.station.playback);
    screen_reset_views(desk->screen);
    return true;
}

/* A restricted terminal can open only the diskette that it was given. */
ORDER(order_play)
{
    const char *path = words->count > 1 ? words->items[1] : desk->given_diskette;

    if (!path)
        return FAIL(err, "name the diskette to play; frame 14 lists those in this folder");
    if (desk->session.station.restricted &&
        !(desk->given_diskette && strcmp(path, desk->given_diskette) == 0))
        return FAIL(err, "only the diskette of the command line can be played here: this terminal "
                         "was started with --restricted");
    if (!desk_play(desk, path, err))
        return false;
    screen_show(desk->screen, FRAME_PLAYBACK);
    return true;
}

ORDER(order_eject)
{
    if (!desk->session.origin)
        return FAIL(err, "there is no other source to go back to; o opens another diskette, and "
                         "Utility a source");
    desk_eject(desk);
    screen_reset_views(desk->screen);
    screen_reload(desk->screen);
    return true;
}

void desk_leave_whole_run(struct desk *desk)
{
    const struct playback *playback = &desk->session.station.playback;
    struct view *views = desk->screen->views;

    if (playback->loaded_from == 0 &&
        (playback->progress >= 0 || playback->model->status.cursor >= playback->last))
        views[DISPLAY_ACTIVITY].whole_run = views[DISPLAY_HISTORY].whole_run = false;
}

ORDER(order_seek)
{
    struct view *views = desk->screen->views;

    desk_leave_whole_run(desk);
    if (strcmp(words->items[1], "all") == 0)
        views[DISPLAY_ACTIVITY].whole_run = views[DISPLAY_HISTORY].whole_run = true;
    return player_seek(desk->player, words->items[1], err);
}

ORDER(order_step)
{
    desk_leave_whole_run(desk);
    player_nudge(desk->player, words->count > 1);
    return true;
}

/* A match is one interval, so its display turns to that and not the run. */
static void show_hit(struct desk *desk, const struct reading *hit)
{
    struct screen *screen = desk->screen;

    if (!hit)
        return;

    enum display_kind kind = hit->plan->display.kind;

    for (screen->shown[kind] = 0;
         model_find(screen_model(screen), kind, screen->shown[kind]) != hit;)
        screen->shown[kind]++;
    screen->views[kind].whole_run = screen->views[kind].selecting = false;
    screen->kind = kind;
    if (kind == DISPLAY_ACTIVITY)
        desk_hide_overview(desk, true);
    if (screen->frame != FRAME_PLAYBACK)
        screen_show_kind(screen, kind);
}

ORDER(order_find)
{
    const char *text = words->count == 2 ? words->items[1] : orders_rest(line, 1);
    bool event = strcmp(words->items[0], "worst") != 0 &&
                 text_is_one_of(words->items[1], "alert frame") && !strpbrk(text, "<>=");
    enum search_kind kind = strcmp(words->items[0], "worst") == 0 ? SEARCH_WORST
                            : !event                              ? SEARCH_CONDITION
                            : *text == 'a'                        ? SEARCH_ALERT
                                                                  : SEARCH_FRAME;
    const struct reading *hit = NULL;

    if (event)
        text = words->count > 2 ? orders_rest(line, 2) : NULL;
    if (!player_find(desk->player, kind, text, &hit, err))
        return false;
    show_hit(desk, hit);
    if (event)
        screen_show(desk->screen, FRAME_PLAYBACK);
    return true;
}

ORDER(order_again)
{
    const struct reading *hit = NULL;
    bool found = player_find_again(desk->player, words->count > 1, &hit, err);

    show_hit(desk, hit);
    return found;
}

void desk_clear_diskette_list(struct desk *desk)
{
    struct station *station = &desk->session.station;

    for (size_t i = 0; i < station->diskette_list.count; i++) {
        free(station->diskette_list.items[i].path);
        free(station->diskette_list.items[i].label);
        free(station->diskette_list.items[i].source);
    }
    free(station->diskette_list.items);
    memset(&station->diskette_list, 0, sizeof station->diskette_list);
}

/* A set stands before its volumes. */
static void list_diskette(struct desk *desk, const char *path)
{
    struct station *station = &desk->session.station;
    struct diskette_summary summary = { .timebase = TIMEBASE_CYCLES };
    struct error ignored;

    for (size_t i = 0; i < station->diskette_list.count; i++)
        if (strcmp(station->diskette_list.items[i].path, path) == 0)
            return;

    bool known = diskette_summarize(path, &summary, &ignored);
    char *set = station->restricted ? NULL : diskette_set_name(path, &summary);

    if (set)
        list_diskette(desk, set);
    free(set);
    if (known || diskette_exists(path))
        ARRAY_PUSH(station->diskette_list,
                   { memory_text(path), memory_text(summary.label), memory_text(summary.source),
                     known ? timebase_label(&summary.timebase,
                                            timebase_length(&summary.timebase, summary.length), 4)
                           : label_printf("-"),
                     summary.size, summary.protected });
}

ORDER(order_diskettes)
{
    const struct session *session = &desk->session;
    glob_t found = { 0 };

    desk_clear_diskette_list(desk);
    if (desk->given_diskette)
        list_diskette(desk, desk->given_diskette);
    if (session->station.restricted)
        return true;
    if (session->station.settings[SETTING_DISKETTE])
        list_diskette(desk, session->station.settings[SETTING_DISKETTE]);
    glob("*.dsk", 0, NULL, &found);
    for (size_t i = 0; i < MIN(found.gl_pathc, DISKETTE_LIST_MAX); i++)
        list_diskette(desk, found.gl_pathv[i]);
    globfree(&found);
    return true;
}

static bool is_at_rest(const struct desk *desk, const char *path, struct error *err)
{
    return !desk->session.recorder || !recorder_writes(desk->session.recorder, path) ||
           FAIL(err, "%s is being written; stop recording with r first", path);
}

ORDER(order_label)
{
    return is_at_rest(desk, words->items[1], err) &&
           diskette_set_label(words->items[1], words->items[2], err) &&
           order_diskettes(desk, words, line, err);
}

ORDER(order_protect)
{
    return is_at_rest(desk, words->items[1], err) &&
           diskette_set_protected(words->items[1], strcmp(words->items[0], "protect") == 0, err) &&
           order_diskettes(desk, words, line, err);
}
