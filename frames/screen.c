/* The screen's state, and the way of a key: to typing, an overlay, the frame, or the globals. */
#include "frames/screen.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "frames/frames.h"
#include "frames/wave/wave_pane.h"

enum { ALERTS_KEPT = 1000 };

const struct frame_class *const frame_table[FRAMES] = {
    &activity_frame,       &history_frame,        &state_frame,         &spectrum_frame,
    &wordmap_frame,        &activity_setup_frame, &history_setup_frame, &state_setup_frame,
    &spectrum_setup_frame, &probes_frame,         &panel_frame,         &library_frame,
    &utility_frame,        &playback_frame,       &diagnostics_frame,   &program_frame,
};

const struct binding screen_keys[] = {
    { { '1', '2', '3', '4', '5' }, ACTION_DISPLAY, "1-5", "views", "the five displays" },
    { { 's' }, ACTION_SETUP, "s", "setup", "set the display up" },
    { { PRESS_TAB, PRESS_BACK_TAB }, ACTION_NEXT_FRAME, "Tab", NULL, "next frame; Shift: back" },
    { { 'm' }, ACTION_MENU, "m", "menu", "list the frames" },
    { { ' ' }, ACTION_HOLD, "Space", "hold", "hold the picture" },
    { { '+', '-' }, ACTION_LONGER, "+ -", "interval", "longer, shorter interval" },
    { { '=' }, ACTION_LONGER, NULL, NULL, NULL },
    { { 't' }, ACTION_TRIGGER, "t", NULL, "read the state now" },
    { { 'p' }, ACTION_PRINT, "p", NULL, "print the frame" },
    { { 'r', 'k' }, ACTION_RECORD, "r k", NULL, "record; keep this frame" },
    { { '[', ']' }, ACTION_STEP_BACK, "[ ]", NULL, "step through a diskette" },
    { { '!' }, ACTION_ALERT, "!", NULL, "look at the last alert" },
    { { 'R' }, ACTION_RESTART, "R", NULL, "start the source again" },
    { { 'T' }, ACTION_CALENDAR, "T", NULL, "time of day, or of run" },
    { { ':' }, ACTION_PROMPT, ":", "command", "type a command" },
    { { '?' }, ACTION_HELP, NULL, NULL, NULL },
    { { PRESS_ESCAPE, 'q' }, ACTION_BACK, "Esc q", NULL, "back out; quit" },
    BIND_END,
};

/* What adds up is shown for the whole run at first. */
static struct view first_view(enum display_kind kind)
{
    return (struct view){ .whole_run = measurements[kind]->records->add != NULL };
}

struct screen *screen_new(const struct station *station)
{
    struct screen *screen = NEW(struct screen);

    screen->station = station;
    screen->width = SCREEN_WIDTH_MIN;
    screen->height = SCREEN_HEIGHT_MIN;
    screen->pointer_x = screen->pointer_y = -1;
    screen->wave = wave_pane_new();
    screen->wave->shown = true;
    for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++)
        screen->views[kind] = first_view(kind);
    return screen;
}

static void forget_alerts(struct screen *screen, size_t count)
{
    for (size_t i = 0; i < screen->alerts.count; i++) {
        if (i < count)
            free(screen->alerts.items[i].text);
        else
            screen->alerts.items[i - count] = screen->alerts.items[i];
    }
    screen->alerts.count -= count;
    screen->wave->alert -= MIN(screen->wave->alert, count);
}

void screen_free(struct screen *screen)
{
    if (!screen)
        return;
    form_clear(&screen->form);
    choices_free(&screen->choices);
    probe_tree_free(&screen->probe_tree);
    buffer_free(&screen->typing.text);
    draft_clear(&screen->draft);
    program_frame_free(screen);
    words_free(&screen->wish);
    forget_alerts(screen, screen->alerts.count);
    free(screen->alerts.items);
    wave_pane_free(screen->wave);
    free(screen->overview.filter);
    free(screen->trail.items);
    free(screen->spots.items);
    free(screen->order);
    free(screen);
}

enum frame_id frame_find(const char *name)
{
    enum frame_id frame = 0;

    while (frame < FRAMES && strcmp(frame_table[frame]->name, name) != 0 &&
           strcmp(label_printf("%u", frame + 1U).text, name) != 0)
        frame++;
    return strcmp(name, decode_measurement.name) == 0 ? FRAME_STATE : frame;
}

bool screen_shows_wave(const struct screen *screen)
{
    return screen->frame == FRAME_STATE && screen->wave->shown;
}

bool screen_has_overview(const struct screen *screen)
{
    return screen_model(screen)->overview && !screen_model(screen)->overview->hidden;
}

const struct frame_class *screen_class(const struct screen *screen)
{
    enum frame_role role = frame_table[screen->frame]->role;
    bool needs_wires = role == FRAME_SETS_UP || role == FRAME_WIRES;

    if (screen_shows_wave(screen))
        return &wave_frame;
    if (screen->frame == FRAME_ACTIVITY && screen_has_overview(screen))
        return &overview_frame;
    if (needs_wires && screen->station->playback.model)
        return &unwired_frame;
    return needs_wires && screen->station->fleet ? &nodes_frame : frame_table[screen->frame];
}

/* A file or diskette does, unless it has been asked to play. */
static bool opens_whole(const struct station *station)
{
    return station->playback.model
               ? !station->playback.playing
               : station->model->info.kind == SOURCE_FILE && station->progress >= 0;
}

void screen_reset_views(struct screen *screen)
{
    for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++) {
        screen->views[kind] = first_view(kind);
        screen->views[kind].whole_run |= opens_whole(screen->station);
        screen->shown[kind] = MIN(screen->shown[kind], MAX(screen_count(screen, kind), 1) - 1);
    }
    for (enum display_kind kind = 0; kind < DISPLAY_KINDS && !screen_reading(screen, screen->kind);
         kind++)
        screen->kind = frame_table[screen->frame]->kinds ? screen->kind : kind;
    forget_alerts(screen, screen->alerts.count);
    wave_pane_reset(screen->wave);
    free(screen->overview.filter);
    screen->overview = (struct overview_view){ 0 };
    if (screen_shows_wave(screen))
        screen_reload(screen);
}

void screen_reload(struct screen *screen)
{
    form_clear(&screen->form);
    words_free(&screen->choices.names);
    words_free(&screen->wish);
    screen->asking = ACTION_NONE;
    if (screen_class(screen)->load)
        screen_class(screen)->load(screen);
}

void screen_show(struct screen *screen, enum frame_id frame)
{
    unsigned kinds = frame_table[frame]->kinds;

    /* A decode display is there only if someone has asked for it. */
    if (kinds && !(kinds >> screen->kind & 1))
        screen->kind = kinds >> DISPLAY_DECODE & 1 && screen_count(screen, DISPLAY_DECODE) > 0
                           ? DISPLAY_DECODE
                           : (enum display_kind)__builtin_ctz(kinds);
    screen->step_after = ACTION_NONE;
    screen->trail.count = 0;
    screen->frame = frame;
    screen->worksheet.typing &= frame == FRAME_PROGRAM;
    screen->overlay = OVERLAY_NONE;
    screen->form.selected = 0;
    screen->choosing = false;
    choices_free(&screen->choices);
    screen_reload(screen);
}

void screen_show_named(struct screen *screen, const char *name)
{
    screen->wave->shown &= strcmp(name, decode_measurement.name) != 0;
    screen_show(screen, frame_find(name));
}

/* Stays where it is if no frame does that for the present kind. */
static void show_by_role(struct screen *screen, enum frame_role role)
{
    for (enum frame_id frame = 0; frame < FRAMES; frame++)
        if (frame_table[frame]->role == role && (frame_table[frame]->kinds >> screen->kind & 1))
            screen_show(screen, frame);
}

enum display_kind screen_other_kind(const struct screen *screen)
{
    const struct frame_class *class = frame_table[screen->frame];

    FOR_EACH_BIT (kind, class->role == FRAME_SHOWS ? class->kinds & ~(1U << screen->kind) : 0)
        if (screen_count(screen, (enum display_kind)kind) > 0)
            return (enum display_kind)kind;
    return DISPLAY_KINDS;
}

void screen_show_kind(struct screen *screen, enum display_kind kind)
{
    screen->kind = kind;
    screen->wave->shown &= !(state_frame.kinds >> kind & 1);
    show_by_role(screen, FRAME_SHOWS);
}

void screen_turn_state(struct screen *screen, bool wave)
{
    screen->wave->shown = screen->wave->insists = wave;
    if (screen->frame == FRAME_STATE)
        screen_reload(screen);
}

static size_t leave_waypoint(struct screen *screen)
{
    ARRAY_PUSH(screen->trail,
               { screen->frame, screen->kind, screen->shown[screen->kind], screen->wave->shown });
    return screen->trail.count;
}

void screen_visit(struct screen *screen, enum display_kind kind, size_t index)
{
    size_t count = leave_waypoint(screen);

    screen->shown[kind] = index;
    screen_show_kind(screen, kind);
    screen->trail.count = count;
}

void screen_visit_wave(struct screen *screen, const struct wave_target *target)
{
    if (!screen_shows_wave(screen) && screen->station->fleet && !screen->station->playback.model) {
        screen_say(screen, ROLE_WARNING, "A fleet has only results; see the waveform on the node.");
        return;
    }
    if ((target && !wave_frame_open(screen, target)) || screen_shows_wave(screen))
        return;

    size_t count = leave_waypoint(screen);

    screen->wave->shown = screen->wave->insists = true;
    screen_show(screen, FRAME_STATE);
    screen->trail.count = count;
}

static void go_back(struct screen *screen)
{
    size_t count = screen->trail.count - 1;
    struct waypoint last = screen->trail.items[count];

    screen->kind = last.kind;
    screen->shown[last.kind] = last.shown;
    if (last.frame == FRAME_STATE)
        screen->wave->shown = last.wave;
    screen_show(screen, last.frame);
    screen->trail.count = count;
}

void screen_say(struct screen *screen, enum role role, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(screen->message.text, sizeof screen->message.text, format, args);
    va_end(args);
    screen->message_role = role;
    screen->said_while = screen->station->condition;
    screen->said_of = TICK_NEVER;
}

void screen_alert(struct screen *screen, enum role role, uint64_t tick, const char *text)
{
    if (screen->alerts.count == ALERTS_KEPT)
        forget_alerts(screen, ALERTS_KEPT / 4);
    screen_say(screen, role, "%s", text);
    screen->said_of = tick;
    ARRAY_PUSH(screen->alerts, { tick, memory_text(screen->message.text) });
}

const struct model *screen_model(const struct screen *screen)
{
    const struct station *station = screen->station;

    return station->playback.model ? station->playback.model
           : station->held         ? station->held
                                   : station->model;
}

size_t screen_count(const struct screen *screen, enum display_kind kind)
{
    size_t count = 0;

    while (model_find(screen_model(screen), kind, count))
        count++;
    return count;
}

const struct reading *screen_reading(const struct screen *screen, enum display_kind kind)
{
    const struct reading *reading = model_find(screen_model(screen), kind, screen->shown[kind]);

    return reading ? reading : model_find(screen_model(screen), kind, 0);
}

void screen_order(struct screen *screen, const char *word, ...)
{
    struct buffer line = { 0 };
    va_list args;

    va_start(args, word);
    for (; word; word = va_arg(args, const char *))
        words_quote(&line, word);
    va_end(args);
    free(screen->order);
    screen->order = buffer_text(&line);
}

void screen_order_display(struct screen *screen, struct display *display)
{
    free(screen->order);
    screen->order = display_text(display);
    display_free(display);
}

static bool act_in_frame(struct screen *screen, enum action action)
{
    return screen_class(screen)->act && screen_class(screen)->act(screen, action);
}

/* Up or Down ends typing, but moves on only once the order that it caused has been carried out. */
static void take_step(struct screen *screen)
{
    enum action step = screen->step_after;

    screen->step_after = ACTION_NONE;
    if (step && (screen->question || !form_selected(&screen->form)->error))
        act_in_frame(screen, step);
}

void screen_obeyed(struct screen *screen, const struct error *err)
{
    if (err)
        screen_say(screen, ROLE_ERROR, "%s", err->text);
    if (err && screen->answered)
        screen->asking = screen->answered;
    screen->answered = ACTION_NONE;
    if (screen_class(screen)->obeyed)
        screen_class(screen)->obeyed(screen, err);
    take_step(screen);
}

void screen_ask(struct screen *screen, enum action purpose, const char *question, const char *text)
{
    screen->asking = purpose;
    screen->question = question;
    typing_start(&screen->typing, text);
}

const struct typing *screen_form_typing(const struct screen *screen)
{
    return screen->asking && !screen->question ? &screen->typing : NULL;
}

static void enter_text(struct screen *screen)
{
    if (!screen->question) {
        char *text = memory_text(typing_text(&screen->typing));

        form_field_set(form_selected(&screen->form), text_trim(text));
        free(text);
    }
    screen_class(screen)->typed(screen, true);
    screen->answered = screen->question && screen->order && screen->asking != ACTION_SEARCH &&
                               screen->asking != ACTION_DELETE
                           ? screen->asking
                           : ACTION_NONE;
    screen->asking = ACTION_NONE;
}

bool screen_act_on_form(struct screen *screen, enum action action)
{
    struct form_field *field = form_selected(&screen->form);

    if (action != ACTION_CHOOSE && action != ACTION_TOGGLE)
        return action != ACTION_LEFT && action != ACTION_RIGHT &&
               action_moves(action, &screen->form.selected, screen->form.count, screen->form.count);
    if (field->choices)
        form_field_next_choice(field);
    screen_ask(screen, ACTION_CHOOSE, NULL, field->text);
    if (field->choices)
        enter_text(screen);
    return true;
}

bool screen_act_on_list(struct screen *screen, enum action action)
{
    if (action == ACTION_SEARCH) {
        screen_ask(screen, action, "Search", screen->choices.filter ? screen->choices.filter : "");
    } else if (action == ACTION_BACK && screen->choices.filter) {
        screen_ask(screen, ACTION_SEARCH, "Search", "");
        enter_text(screen);
    } else {
        return action_moves(action, &screen->choices.cursor, screen->choices.names.count,
                            (uint64_t)MAX(screen->height - 6, 1));
    }
    return true;
}

struct label screen_time_text(const struct timebase *base, struct ratio ticks)
{
    struct label time = units_seconds(timebase_fraction(base, ticks), 12);
    const char *unit = strchr(time.text, ' ') + 1;

    if (base->cycles)
        return label_printf("%.15g", timebase_fraction(base, ticks));
    return label_printf("%.*s%s", (int)(unit - 1 - time.text), time.text,
                        strcmp(unit, "µs") == 0 ? "us" : unit);
}

uint64_t screen_calendar(const struct screen *screen)
{
    const struct source_info *info = &screen_model(screen)->info;

    return screen->calendar && !info->timebase.cycles ? info->utc_ns : 0;
}

struct label screen_moment(const struct screen *screen, uint64_t tick)
{
    const struct source_info *info = &screen_model(screen)->info;
    struct label time = chart_time_of_day(screen_calendar(screen), &info->timebase, tick);

    return *time.text ? time : cycle_times_moment(info->cycle_times, &info->timebase, tick);
}

struct label screen_round_time(const struct timebase *base, struct ratio ticks, bool above)
{
    struct ratio least = ticks;

    /* Round times are at least twice and at most 2.5 times apart. */
    if (!ratio_multiply(ticks, above ? RATIO(9, 8) : RATIO(3, 8), &least) || least.num < least.den)
        least = above ? ticks : RATIO(1, 1);
    return screen_time_text(base, timebase_round_up(base, least));
}

static void change_interval(struct screen *screen, bool longer)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    bool own = reading && reading->plan->display.options[DISPLAY_INTERVAL];
    struct label time = screen_round_time(
        plan_interval_base(own ? reading->plan : NULL, &screen_model(screen)->info.timebase),
        own ? reading->plan->interval : screen->station->interval, longer);

    if (own)
        frame_set_option(screen, DISPLAY_INTERVAL, time.text);
    else
        screen_order(screen, "interval", time.text, NULL);
}

static void change_speed(struct screen *screen, bool faster)
{
    double speed = strtod(screen->station->playback.speed.text, NULL);

    speed = speed > 0 ? speed * (faster ? 4 : 0.25) : 4096; /* max reads as 0 */
    screen_order(screen, "speed",
                 speed > 1e5 ? "max" : label_printf("%.3g", MAX(speed, 1e-12)).text, NULL);
}

static void act_globally(struct screen *screen, enum action action)
{
    static const char *const orders[] = {
        [ACTION_HOLD] = "hold",     [ACTION_PRINT] = "hardcopy", [ACTION_TRIGGER] = "trigger",
        [ACTION_RECORD] = "record", [ACTION_KEEP] = "keep",      [ACTION_RESTART] = "restart",
        [ACTION_PROMPT] = "prompt", [ACTION_QUIT] = "quit",      [ACTION_CALENDAR] = "calendar",
    };
    bool in_setup = frame_table[screen->frame]->role == FRAME_SETS_UP;

    if (action < COUNT_OF(orders) && orders[action]) {
        screen_order(screen, orders[action], NULL);
    } else if (action >= ACTION_DISPLAY && action <= ACTION_DISPLAY_5) {
        screen_show(screen, (enum frame_id)(action - ACTION_DISPLAY));
    } else if (action == ACTION_SETUP && !in_setup) {
        show_by_role(screen, FRAME_SETS_UP);
    } else if (action == ACTION_BACK && screen->trail.count > 0) {
        go_back(screen);
    } else if (action == ACTION_SETUP || action == ACTION_BACK) {
        show_by_role(screen, FRAME_SHOWS);
    } else if (action == ACTION_NEXT_FRAME || action == ACTION_PREVIOUS_FRAME) {
        screen_show(screen,
                    (screen->frame + (action == ACTION_NEXT_FRAME ? 1 : FRAMES - 1)) % FRAMES);
    } else if (action == ACTION_LONGER || action == ACTION_SHORTER) {
        (screen->station->playback.model ? change_speed : change_interval)(screen,
                                                                           action == ACTION_LONGER);
    } else if (action == ACTION_STEP_BACK || action == ACTION_STEP_ON) {
        screen_order(screen, "step", action == ACTION_STEP_BACK ? "back" : NULL, NULL);
    } else if (action == ACTION_ALERT) {
        wave_frame_visit_alert(screen, TICK_NEVER);
    } else if (action == ACTION_MENU || action == ACTION_HELP) {
        screen->overlay = action == ACTION_MENU ? OVERLAY_MENU : OVERLAY_HELP;
        screen->menu_cursor = screen->frame;
        screen->menu_tens = false;
    }
}

void screen_complete(struct screen *screen, struct typing *typing)
{
    size_t start = typing_word_start(typing);
    char *typed = memory_slice(typing_text(typing) + start, typing->cursor - start);
    word_list names = { 0 };
    struct buffer list = { 0 };
    size_t shared = SIZE_MAX;

    choices_complete(&screen->station->scope, typed, &names);
    for (size_t i = 0; i < names.count; i++) {
        size_t same = 0;

        while (same < shared && names.items[i][same] &&
               names.items[i][same] == names.items[0][same])
            same++;
        shared = same;
        if (list.size < sizeof screen->message.text)
            buffer_printf(&list, "%s  ", names.items[i]);
    }
    if (names.count > 0 && shared >= strlen(typed)) {
        names.items[0][shared] = '\0';
        typing_replace(typing, start, names.items[0]);
    }
    if (names.count != 1)
        screen_say(screen, ROLE_DIM, "%s",
                   names.count ? buffer_text(&list) : "no signal has that in its name");
    buffer_free(&list);
    words_free(&names);
    free(typed);
}

static void press_while_typing(struct screen *screen, uint32_t key)
{
    const struct frame_class *frame = screen_class(screen);

    if (key == PRESS_ENTER || key == PRESS_UP || key == PRESS_DOWN) {
        if (key == PRESS_ENTER || screen->asking == ACTION_SEARCH || !screen->question)
            enter_text(screen);
        screen->step_after = key == PRESS_ENTER || screen->asking ? ACTION_NONE
                             : key == PRESS_UP                    ? ACTION_UP
                                                                  : ACTION_DOWN;
    } else if (key == PRESS_ESCAPE) {
        typing_start(&screen->typing, screen->question ? "" : form_selected(&screen->form)->text);
        frame->typed(screen, false);
        screen->asking = ACTION_NONE;
    } else {
        if (key == PRESS_TAB)
            screen_complete(screen, &screen->typing);
        if (key == PRESS_TAB || typing_press(&screen->typing, key))
            frame->typed(screen, false);
    }
}

/* A 1 waits, for a second digit or for Enter. */
static void type_in_menu(struct screen *screen, unsigned digit)
{
    unsigned number = 10 * screen->menu_tens + digit;

    screen->menu_tens = number == 1;
    if (number == 1)
        screen->menu_cursor = FRAME_ACTIVITY;
    else if (number > 0 && number <= FRAMES)
        screen_show(screen, (enum frame_id)(number - 1));
    else
        screen_say(screen, ROLE_WARNING, "The frames are numbered from 1 to %d.", FRAMES);
}

/* False where the key is one for the frame below, and so closes the overlay. */
static bool press_in_overlay(struct screen *screen, uint32_t key)
{
    static const struct binding keys[] = { BIND_UP_DOWN(NULL, NULL), BIND_PAGES, BIND_END };
    bool menu = screen->overlay == OVERLAY_MENU;

    if (menu && key >= '0' && key <= '9') {
        type_in_menu(screen, key - '0');
        return true;
    }
    screen->menu_tens = false;
    if (menu && action_moves(bindings_find(keys, key), &screen->menu_cursor, FRAMES, FRAMES))
        return true;
    screen->overlay = OVERLAY_NONE;
    if (menu && key == PRESS_ENTER)
        screen_show(screen, (enum frame_id)screen->menu_cursor);
    return key == PRESS_ESCAPE || key == PRESS_ENTER || key == (menu ? 'm' : '?');
}

void screen_press(struct screen *screen, uint32_t key)
{
    enum action own = bindings_find(screen_class(screen)->keys, key);
    enum action global = bindings_find(screen_keys, key);

    *screen->message.text = '\0';
    screen->field_ordered = false;
    if (screen->worksheet.typing)
        program_frame_press(screen, key);
    else if (screen->asking)
        press_while_typing(screen, key);
    else if (screen->overlay && press_in_overlay(screen, key))
        return;
    else if (!((own || global == ACTION_BACK) && act_in_frame(screen, own ? own : global)))
        act_globally(screen, global);
    if (!screen->order)
        take_step(screen);
}
