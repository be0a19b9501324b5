/* What stands around a frame: the top line, the message, the key bar, the help and the menu. */
#include <math.h>
#include <string.h>

#include "base/date.h"
#include "base/text.h"
#include "frames/frames.h"

enum {
    MESSAGE_ROWS_MAX = 6,
    NOTE_ROWS_MAX = 2,

    HELP_WIDTH = 78,
    HELP_GLOBAL_X = 44
};

static struct label source_time(const struct screen *screen, struct ratio interval)
{
    const struct model *model = screen_model(screen);
    const struct timebase *base = &model->info.timebase;
    double time = timebase_time(base, model->status.cursor);
    uint64_t date_ns = date_of_tick(screen_calendar(screen), base, model->status.cursor);

    if (date_ns)
        return label_printf("%.*s", DATE_TIME_AT + 8, date_local(date_ns, 0).text);
    if (base->cycles)
        return label_printf("cycle %s", units_brief(time).text);
    if (time < 0 || time > 1e15 || (time < 60 && timebase_fraction(base, interval) < 0.1) ||
        (time < 60 && model->status.ended))
        return timebase_label(base, time, 4);
    return chart_clock((uint64_t)time);
}

static double progress_of(const struct station *station)
{
    if (station->playback.model)
        return station->playback.progress;
    return station->indexing && station->progress < 0 ? station->indexed : station->progress;
}

static int draw_badge(struct area row, int end, enum role role, const char *word)
{
    return area_text_before(row, end, 0, role, label_printf(" %s ", word).text) - 1;
}

static int draw_badges(struct area row, int end, const struct station *station)
{
    static const char *const conditions[] = { "LIVE", "ENDED", "FAILED", "DCU DIED" };
    static const enum role roles[] = { ROLE_BADGE_GOOD, ROLE_BADGE, ROLE_BADGE_BAD,
                                       ROLE_BADGE_BAD };
    const struct playback *playback = &station->playback;

    if (playback->model ? playback->damaged || playback->model->gaps > 0 : station->model->gaps > 0)
        end = draw_badge(row, end, ROLE_BADGE_BAD, playback->damaged ? "DAMAGED" : "LOST DATA");
    if (station->recording)
        end = draw_badge(row, end, ROLE_BADGE_BAD, "RECORDING");
    if (playback->model)
        return draw_badge(row, end, playback->playing ? ROLE_BADGE_GOOD : ROLE_BADGE, "PLAYBACK");
    if (station->held)
        end = draw_badge(row, end, ROLE_BADGE, "HELD");
    if (station->servers_away)
        return draw_badge(row, end, ROLE_BADGE_BAD, "SERVERS AWAY");
    if (station->progress >= 0)
        return draw_badge(row, end, ROLE_BADGE_GOOD, "READING");
    if (station->indexing)
        return draw_badge(row, end, ROLE_BADGE_GOOD, "INDEXING");
    if (station->condition == CONDITION_LIVE && station->model->info.kind == SOURCE_FILE)
        return station->held || station->recording
                   ? end
                   : draw_badge(row, end, ROLE_BADGE_GOOD, "PLAYING");
    if ((!station->held && !station->recording) || station->condition != CONDITION_LIVE)
        end = draw_badge(row, end, roles[station->condition], conditions[station->condition]);
    return end;
}

static void draw_top_line(struct area row, const struct screen *screen)
{
    const struct station *station = screen->station;
    const struct model *model = screen_model(screen);
    const struct frame_class *frame = frame_table[screen->frame];
    const struct reading *reading = screen_reading(screen, screen->kind);
    struct ratio interval = reading ? reading->plan->interval : station->interval;
    const struct timebase *base =
        plan_interval_base(reading ? reading->plan : NULL, &model->info.timebase);
    bool in_cycles = base != &model->info.timebase;
    const char *speed =
        !source_is_shared(model->info.kind) ? station->settings[SETTING_SPEED] : NULL;

    if (station->playback.model)
        speed = station->playback.playing ? station->playback.speed.text : NULL;
    else if (station->condition != CONDITION_LIVE)
        speed = NULL;
    area_fill(row, ' ', ROLE_BANNER);

    int end = area_text_before(row, row.width - 1, 0, ROLE_BANNER_STRONG,
                               source_time(screen, in_cycles ? RATIO(0, 1) : interval).text) -
              2;

    if (interval.num != 0 && screen_class(screen) != &overview_frame && !screen_shows_wave(screen))
        end = area_text_before(row, end, 0, ROLE_BANNER,
                               label_printf("every %s%s", screen_time_text(base, interval).text,
                                            in_cycles ? " cycles" : "")
                                   .text) -
              1;
    if (speed && strcmp(speed, "1") != 0)
        end = area_text_before(
                  row, end, 0, ROLE_BANNER,
                  label_printf(strcmp(speed, "max") == 0 ? "%.8s," : "×%.8s,", speed).text) -
              1;
    end = draw_badges(row, end, station);

    /* The product's name gives way first, and then the start of the source's. */
    struct label title = label_printf("%u/16 %s", screen->frame + 1U, frame->title);
    int x = end - text_width(title.text) - MIN(text_width(model->source), 16) >= 13
                ? area_text(row, 1, 0, ROLE_BANNER, "Probetop") + 2
                : 1;

    x = area_text(row, x, 0, ROLE_BANNER_STRONG, title.text) + 2;
    area_spot(area_part(row, 0, 0, x - 1, 1), (struct spot){ .kind = SPOT_KEY, .value = 'm' });

    const char *slash = strrchr(model->source, '/');
    const char *source = slash && text_width(model->source) > end - x ? slash + 1 : model->source;

    area_text_tail(row, MAX(x, end - text_width(source)), 0, end - x, ROLE_BANNER, source);
}

static struct label short_label(const char *label)
{
    return label_printf("%s", strcmp(label, "Up Down") == 0      ? "↑↓"
                              : strcmp(label, "Left Right") == 0 ? "←→"
                                                                 : label);
}

/* A click on an entry of the key bar is its first key, or the very one that is under it. */
static void spot_keys(struct area entry, const char *label)
{
    static const struct {
        const char *name;
        uint32_t key;
    } named[] = { { "Enter", PRESS_ENTER }, { "Esc", PRESS_ESCAPE }, { "Space", ' ' },
                  { "Tab", PRESS_TAB },     { "←", PRESS_LEFT },     { "→", PRESS_RIGHT },
                  { "↑", PRESS_UP },        { "↓", PRESS_DOWN } };

    if (text_starts_with(label, "Ctrl-")) {
        area_spot(entry, (struct spot){ .value = PRESS_CONTROL(label[strlen("Ctrl-")]) });
        return;
    }
    for (int x = 0; *label;) {
        const char *rest = label;
        uint32_t key = text_next(&rest);
        bool between = key == ' ' || (key == '-' && *rest && x > 0);

        for (size_t i = 0; i < COUNT_OF(named); i++) {
            if (text_starts_with(label, named[i].name)) {
                key = named[i].key;
                rest = label + strlen(named[i].name);
            }
        }

        int width = text_width(label) - text_width(rest);

        if (!between)
            area_spot(x ? area_part(entry, x, 0, width, 1) : entry, (struct spot){ .value = key });
        x += width;
        label = rest;
    }
}

static int draw_key(struct area row, int x, const char *label, const char *brief)
{
    if (x + text_width(label) + 1 + text_width(brief) > row.width)
        return x;

    int end = area_text(row, area_text(row, x, 0, ROLE_KEY, label) + 1, 0, ROLE_TEXT, brief);

    spot_keys(area_part(row, x, 0, end - x, 1), label);
    return end + 2;
}

static int draw_keys(struct area row, int x, const struct screen *screen,
                     const struct binding *keys, enum action least, enum action most)
{
    const struct binding *own = screen_class(screen)->keys;

    for (const struct binding *key = keys; key->first != ACTION_NONE; key++)
        if (key->brief && key->first >= least && key->first <= most &&
            (keys == own || !bindings_find(own, key->keys[0])) &&
            (key->first != ACTION_NEXT_DISPLAY || screen_count(screen, screen->kind) > 1 ||
             screen_other_kind(screen) != DISPLAY_KINDS))
            x = draw_key(row, x, short_label(key->label).text, key->brief);
    return x;
}

/* Only keys that work now are shown: the frame's own, and as many of the others as fit. */
static void draw_key_bar(struct area row, const struct screen *screen)
{
    struct area right = area_part(row, row.width - 15, 0, 15, 1);
    const struct playback *playback = &screen->station->playback;
    bool display = frame_table[screen->frame]->role == FRAME_SHOWS;
    int x = 1;

    if (screen->worksheet.typing) {
        x = draw_key(row, x, "Esc", "done");
        draw_key(row, draw_key(row, x, "Tab", "complete a name"), "Ctrl-K", "cut the line");
        return;
    }
    if (screen->asking || screen->overlay == OVERLAY_MENU) {
        x = draw_key(row, x, "Enter", screen->asking ? "done" : "go there");
        x = draw_key(row, x, "Esc", "cancel");
        if (!screen->asking)
            area_text(row, x, 0, ROLE_DIM,
                      screen->menu_tens ? "0 to 6 for frames 10 to 16" : "or type its number");
        if (screen->asking == ACTION_CHOOSE)
            draw_key(row, draw_key(row, x, "Tab", "complete a name"), "Ctrl-U", "clear");
        return;
    }
    row.width -= right.width + 2;
    draw_key(right, draw_key(right, 0, "?", "help"), "q", "quit");
    if (screen_class(screen) == &overview_frame && playback->model)
        x = draw_key(row, x, "Space", playback->playing ? "pause" : "play");
    if (screen_class(screen) == &overview_frame || screen_shows_wave(screen)) {
        x = screen->trail.count > 0 ? draw_key(row, x, "Esc", "back") : x;
        x = draw_keys(row, x, screen, screen_class(screen)->keys, ACTION_NONE, ACTION_SAVE);
        x = draw_keys(row, x, screen, screen_keys, ACTION_DISPLAY,
                      playback->model ? ACTION_MENU : ACTION_HOLD);
        draw_keys(row, x, screen, screen_keys, ACTION_PROMPT, ACTION_PROMPT);
        return;
    }
    if (playback->model && (display || screen->frame == FRAME_PLAYBACK))
        x = draw_key(row, x, "Space", playback->playing ? "pause" : "play");
    if (display && screen->trail.count > 0)
        x = draw_key(row, x, "Esc", "back");
    if (display)
        x = draw_keys(row, x, screen, screen_class(screen)->keys, ACTION_WAVEFORM,
                      ACTION_OTHER_VIEW);
    if (!playback->model && screen->station->condition != CONDITION_LIVE && display)
        x = draw_key(row, x, "R", "start again");
    if (playback->model && display)
        x = draw_key(row, draw_key(row, x, "[ ]", "step"), "+ -", "speed");
    if (screen->frame == FRAME_PLAYBACK ? !playback->model
                                        : screen->frame == FRAME_UTILITY && screen->choosing) {
        x = draw_key(row, x, "Enter", "play");
        x = screen->frame == FRAME_PLAYBACK
                ? draw_key(row, x, "o", "open a path")
                : draw_key(row, draw_key(row, x, "l", "label"), "w", "write-protect");
        draw_key(row, x, "Esc", "back");
        return;
    }
    if (display)
        x = draw_keys(row, x, screen, screen_keys, ACTION_DISPLAY,
                      playback->model ? ACTION_MENU : ACTION_HOLD);
    x = draw_keys(row, x, screen, screen_class(screen)->keys, ACTION_NONE,
                  display ? ACTION_WAVEFORM - 1 : ACTION_SAVE);
    if (display)
        x = draw_keys(row, x, screen, screen_class(screen)->keys, ACTION_OTHER_VIEW + 1,
                      ACTION_SAVE);
    else
        x = draw_key(row, x, "Esc", "back");
    if (!playback->model)
        draw_keys(row, x, screen, screen_keys, display ? ACTION_LONGER : ACTION_NEXT_FRAME,
                  ACTION_PROMPT);
}

static void draw_progress(struct area row, const struct screen *screen)
{
    const struct overview *overview = screen_model(screen)->overview;
    double share = progress_of(screen->station);
    int x = area_printf(row, 1, 0, ROLE_VALUE, "%3.0f%% ", floor(100 * share));
    int end = area_text_before(row, row.width - 1, 0, ROLE_DIM,
                               screen->station->indexing
                                   ? " indexed for the waveform; the figures are final"
                               : overview && overview->scanning ? " scanning the lines first"
                                                                : " read; the figures are so far");
    struct area bar = area_part(row, x, 0, end - x, 1);

    area_fill(bar, U'─', ROLE_AXIS);
    area_fill(area_part(bar, 0, 0, (int)(share * bar.width), 1), U'━', ROLE_BAR);
}

/* A long message grows upwards, over the frame. */
static void draw_message(struct area area, const struct screen *screen)
{
    const struct station *station = screen->station;
    bool stopped = condition_is_fault(station->condition) && !station->playback.model &&
                   (!*screen->message.text || !condition_is_fault(screen->said_while));
    bool alert = !stopped && *screen->message.text && screen->said_of != TICK_NEVER;
    char *text = stopped ? memory_format("%s. What was measured is kept here; R starts again.",
                                         station->failure.text)
                 : alert ? memory_format("%s  (! shows it)", screen->message.text)
                         : memory_text(screen->message.text);
    int rows =
        CLAMP(area_paragraph(area_part(area, 0, 0, area.width - 2, 0), 0, ROLE_TEXT, text), 1,
              stopped || screen->message_role != ROLE_WARNING ? MESSAGE_ROWS_MAX : NOTE_ROWS_MAX);
    struct area box = area_take_bottom(&area, rows);

    area_fill(box, ' ', ROLE_TEXT);
    if (alert)
        area_spot(box, (struct spot){ .kind = SPOT_ALERT, .value = screen->said_of });
    area_paragraph(area_part(box, 1, 0, box.width - 2, rows), 0,
                   stopped ? ROLE_ERROR : screen->message_role, text);
    free(text);
}

static void draw_question(struct area row, const char *question, const char *after,
                          const char *text, size_t cursor, enum role role)
{
    area_fill(row, ' ', ROLE_TEXT);
    area_take_left(&row, area_printf(row, 1, 0, ROLE_KEY, "%s%s", question, after));
    typing_draw(row, text, cursor, role);
}

/* Clears a box in the middle, with a titled border. Returns its inside. */
static struct area draw_box(struct area area, int width, int height, const char *title)
{
    struct area box =
        area_part(area, (area.width - width) / 2, (area.height - height) / 2, width, height);
    struct area inside = area_part(box, 1, 1, box.width - 2, box.height - 2);

    area_fill(
        area_part(area, 0, box.y - area.y, area.width > width + 4 ? 0 : area.width, box.height),
        ' ', ROLE_TEXT);
    area_fill(box, U'─', ROLE_AXIS);
    area_fill(area_part(box, 0, 1, box.width, box.height - 2), U'│', ROLE_AXIS);
    area_fill(inside, ' ', ROLE_TEXT);
    area_put(box, 0, 0, U'┌', ROLE_AXIS);
    area_put(box, box.width - 1, 0, U'┐', ROLE_AXIS);
    area_put(box, 0, box.height - 1, U'└', ROLE_AXIS);
    area_put(box, box.width - 1, box.height - 1, U'┘', ROLE_AXIS);
    area_printf(box, 2, 0, ROLE_HEADING, " %s ", title);
    return area_part(inside, 1, 0, inside.width - 2, inside.height);
}

/* Keys that `taken` has too are left out. It may be NULL. */
static void draw_bindings(struct area area, const char *title, const struct binding *keys,
                          const struct binding *taken, int label_width)
{
    int y = 1;

    area_text(area, 0, 0, ROLE_HEADING, title);
    for (; keys->first != ACTION_NONE; keys++) {
        if (keys->label && !(taken && bindings_find(taken, keys->keys[0]))) {
            area_text(area, 0, y, ROLE_KEY, keys->label);
            area_text(area, label_width, y++, ROLE_TEXT, keys->help);
        }
    }
}

static int count_labels(const struct binding *keys)
{
    int count = 0;

    for (; keys->first != ACTION_NONE; keys++)
        count += keys->label != NULL;
    return count;
}

static void draw_help(struct area area, const struct frame_class *frame)
{
    int about =
        area_paragraph(area_part(area, 0, 0, HELP_WIDTH - 4, 0), 0, ROLE_TEXT, frame->about);
    int keys = 1 + MAX(count_labels(frame->keys), count_labels(screen_keys));
    struct area inside =
        draw_box(area, HELP_WIDTH, MIN(about + keys + 3, area.height), frame->title);

    area_paragraph(area_take_top(&inside, MAX(inside.height - keys, about)), 0, ROLE_TEXT,
                   frame->about);
    draw_bindings(area_take_left(&inside, HELP_GLOBAL_X), "In this frame", frame->keys, NULL, 11);
    draw_bindings(inside, "Everywhere", screen_keys, frame->keys, 6);
}

static void draw_menu(struct area area, const struct screen *screen)
{
    struct area inside = draw_box(area, HELP_WIDTH, FRAMES + 2, "Frames");

    for (int i = 0; i < FRAMES; i++) {
        const struct frame_class *frame = frame_table[i];

        area_printf(inside, 0, i, (uint64_t)i == screen->menu_cursor ? ROLE_SELECTED : ROLE_VALUE,
                    "%2d %-15s", i + 1, frame->title);
        area_printf(inside, 19, i, ROLE_TEXT, "%.*s", (int)strcspn(frame->about, "."),
                    frame->about);
        area_spot(area_part(inside, 0, i, inside.width, 1),
                  (struct spot){ .kind = SPOT_FRAME, .value = (uint64_t)i });
    }
}

void screen_draw(struct screen *screen, struct grid *grid)
{
    struct area area = grid_area(grid);

    if (grid->width < SCREEN_WIDTH_MIN || grid->height < SCREEN_HEIGHT_MIN) {
        char *text = memory_format(
            "Probetop needs %dx%d, and this window is %dx%d. It goes on measuring; q quits.",
            SCREEN_WIDTH_MIN, SCREEN_HEIGHT_MIN, grid->width, grid->height);

        area_paragraph(area, 0, ROLE_WARNING, text);
        free(text);
        screen->spots.count = 0;
        return;
    }
    draw_top_line(area_take_top(&area, 1), screen);

    struct area bar = area_take_bottom(&area, 1);
    struct area body = area_part(area, 0, 0, area.width, area.height - 1);

    screen->width = body.width;
    screen->height = body.height;
    for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++)
        screen->views[kind].calendar_ns = screen_calendar(screen);
    screen->views[DISPLAY_ACTIVITY].resting_high =
        screen_model(screen)->overview ? &screen_model(screen)->overview->resting_high : NULL;
    screen_class(screen)->render(screen, body);
    if (progress_of(screen->station) >= 0 &&
        (!*screen->message.text || screen->message_role == ROLE_DIM))
        draw_progress(area_part(area, 0, body.height, area.width, 1), screen);
    else
        draw_message(area, screen);
    if (screen->overlay == OVERLAY_HELP)
        draw_help(area, screen_class(screen)->role == FRAME_SHOWS ? screen_class(screen)
                                                                  : frame_table[screen->frame]);
    if (screen->overlay == OVERLAY_MENU)
        draw_menu(area, screen);
    if (screen->prompt)
        draw_question(bar, screen->prompt, "", screen->prompt_text, screen->prompt_cursor,
                      ROLE_TEXT);
    else if (screen->asking && screen->question)
        draw_question(bar, screen->question, ": ", typing_text(&screen->typing),
                      screen->typing.cursor, screen->typing.offered ? ROLE_SELECTED : ROLE_TEXT);
    else
        draw_key_bar(bar, screen);
    free(screen->spots.items);
    screen->spots = grid->spots;
    grid->spots = (spot_list){ 0 };
}
