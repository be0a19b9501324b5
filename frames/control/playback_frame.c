/* Frame 14: a diskette's time line, over the display that was last seen. */
#include <string.h>

#include "frames/frames.h"

static void load(struct screen *screen)
{
    if (!screen->station->playback.model)
        diskette_list_load(screen);
}

static void typed(struct screen *screen, bool done)
{
    static const char *const orders[] = { [ACTION_SEARCH] = "find",
                                          [ACTION_FIT] = "worst",
                                          [ACTION_GO_TO] = "seek",
                                          [ACTION_ADD] = "play" };

    if (done && *typing_text(&screen->typing))
        screen_order(screen, orders[screen->asking], typing_text(&screen->typing), NULL);
}

static bool act_on_diskette(struct screen *screen, enum action action)
{
    static const char *const orders[][2] = {
        [ACTION_LEFT] = { "step", "back" },        [ACTION_RIGHT] = { "step", NULL },
        [ACTION_PAGE_UP] = { "seek", "earlier" },  [ACTION_PAGE_DOWN] = { "seek", "later" },
        [ACTION_FIRST] = { "seek", "start" },      [ACTION_LAST] = { "seek", "end" },
        [ACTION_WHOLE_RUN] = { "seek", "all" },    [ACTION_DELETE] = { "eject", NULL },
        [ACTION_NEXT_MATCH] = { "again", NULL },   [ACTION_PREVIOUS_MATCH] = { "again", "back" },
        [ACTION_NEXT_ALERT] = { "find", "alert" }, [ACTION_NEXT_KEPT] = { "find", "frame" },
    };

    const struct playback *playback = &screen->station->playback;
    bool event = *playback->event.text && !playback->damaged &&
                 playback->model->status.cursor - playback->event_at <= 1;
    uint64_t tick = event ? playback->event_at : playback->model->status.cursor;

    if (action == ACTION_CHOOSE)
        screen_visit_wave(screen,
                          &(struct wave_target){ .ticks = { tick, tick },
                                                 .caption = event ? playback->event.text : NULL });
    else if (action < COUNT_OF(orders) && orders[action][0])
        screen_order(screen, orders[action][0], orders[action][1], NULL);
    else if (action == ACTION_SEARCH)
        screen_ask(screen, action, "Find, as in cpu1.busy > 90%", "");
    else if (action == ACTION_FIT)
        screen_ask(screen, action, "The worst interval of", "");
    else if (action == ACTION_GO_TO)
        screen_ask(screen, action, "Go to the time", "");
    else
        return false;
    return true;
}

static bool act(struct screen *screen, enum action action)
{
    if (action == ACTION_ADD) {
        screen_ask(screen, action, "The diskette's path", "");
        return true;
    }
    return screen->station->playback.model ? act_on_diskette(screen, action)
                                           : diskette_list_act(screen, action);
}

static int column_of(const struct playback *playback, uint64_t tick, int width)
{
    uint64_t done = CLAMP(tick, playback->first, playback->last) - playback->first;

    return (int)ratio_floor(RATIO(done, MAX(playback->last - playback->first, 1)),
                            (uint64_t)MAX(width - 1, 0));
}

/* The bright part of the line is what the displays' "whole run" covers. */
static void draw_time_line(struct area row, const struct playback *playback)
{
    const struct timebase *base = &playback->model->info.timebase;
    int x = area_text(row, 1, 0, ROLE_DIM,
                      timebase_label(base, timebase_time(base, playback->first), 6).text) +
            1;
    int end = area_text_before(row, row.width - 1, 0, ROLE_DIM,
                               timebase_label(base, timebase_time(base, playback->last), 6).text) -
              1;
    struct area line = area_part(row, x, 0, end - x, 1);
    int from = column_of(playback, playback->loaded_from, line.width);
    int at = column_of(playback, playback->model->status.cursor, line.width);

    area_fill(line, U'─', ROLE_AXIS);
    area_fill(area_part(line, from, 0, at - from, 1), U'━', ROLE_BAR);
    area_put(line, at, 0, U'●', ROLE_KEY);
}

static void draw_kept_frame(struct area area, const char *text)
{
    while (*text && area.height > 0) {
        char *line = memory_slice(text, strcspn(text, "\n"));

        area_text(area_take_top(&area, 1), 0, 0, ROLE_TEXT, line);
        text += strlen(line) + (text[strlen(line)] == '\n');
        free(line);
    }
}

static void render(struct screen *screen, struct area area)
{
    const struct playback *playback = &screen->station->playback;
    const struct reading *reading = screen_reading(screen, screen->kind);

    if (!playback->model) {
        diskette_list_draw(screen, area);
        return;
    }

    const struct timebase *base = &playback->model->info.timebase;
    struct area row = area_take_top(&area, 1);

    row.width =
        area_text_before(row, row.width - 1, 0, ROLE_VALUE,
                         label_printf("%s %s", playback->activity,
                                      timebase_moment(base, playback->model->status.cursor).text)
                             .text) -
        2;
    area_printf(
        row,
        area_text(row, 1, 0, ROLE_HEADING, *playback->label ? playback->label : "no label") + 2, 0,
        ROLE_DIM, "of %s", playback->source);
    draw_time_line(area_take_top(&area, 1), playback);
    row = area_take_top(&area, 1);
    area_text(row, 1, 0, playback->damaged ? ROLE_ERROR : ROLE_WARNING, playback->event.text);
    if (*playback->event.text && !playback->damaged)
        area_spot(row, (struct spot){ .kind = SPOT_ALERT, .value = playback->event_at });
    if (playback->kept)
        draw_kept_frame(area, playback->kept);
    else if (reading)
        picture_draw(area, &(struct picture){ base, reading, &screen->views[screen->kind], NULL });
}

const struct frame_class playback_frame = {
    "playback",
    "Playback",
    "Plays and searches a diskette. While one is open, frames 1 to 5 show it, Space pauses, and "
    "+ and - change the speed. A live source goes on being measured.",
    (const struct binding[]){
        { { PRESS_ENTER }, ACTION_CHOOSE, "Enter", "waveform", "play it; then, the waveform here" },
        { { PRESS_UP, PRESS_DOWN }, ACTION_UP, NULL, NULL, NULL },
        BIND_LEFT_RIGHT("step", "a step back, a step on"),
        { { PRESS_PAGE_UP, PRESS_PAGE_DOWN, PRESS_HOME, PRESS_END },
          ACTION_PAGE_UP,
          "PgUp PgDn",
          NULL,
          "a tenth; also Home and End" },
        { { 'g' }, ACTION_GO_TO, "g", "go to", "go to a time" },
        { { '/' }, ACTION_SEARCH, "/", "find", "find a condition" },
        { { 'n', 'N' }, ACTION_NEXT_MATCH, "n N", "again", "find the next, the one before" },
        { { 'f' }, ACTION_FIT, "f", "worst", "find a signal's worst interval" },
        { { 'a', 'K' }, ACTION_NEXT_ALERT, "a K", NULL, "the next alert, kept frame" },
        { { 'w' }, ACTION_WHOLE_RUN, "w", "all", "read all of it into the displays" },
        { { 'o' }, ACTION_ADD, "o", NULL, "open one by its path" },
        { { 'e' }, ACTION_DELETE, "e", "eject", "eject it" },
        BIND_END },
    render,
    act,
    load,
    typed,
    .role = FRAME_CONTROLS,
    .pick = frame_pick,
};

static void render_unwired(struct screen *screen, struct area area)
{
    picture_draw_notice(area, screen->station->settings[SETTING_SOURCE]
                                  ? "A diskette holds results, not wires. In frame 14, e ejects it."
                                  : "A diskette holds results, not wires. Utility opens a source.");
}

const struct frame_class unwired_frame = {
    .keys = (const struct binding[]){ BIND_END },
    .render = render_unwired,
};
