/*
 * Frames 6 to 9: a form with a display's options, beside a list to pick signals from. Each field
 * is checked as it is left, and once all are sound, the display is measured and saved.
 */
#include <string.h>

#include "frames/frames.h"

enum { FIELD_SIGNALS = DISPLAY_OPTIONS, FIELD_KIND, ADVICE_ROWS = 3, COMMAND_ROWS = 3 };

#define SIGNAL_HELP "A probe, a library signal, or an expression such as !RD & CS. "

static const struct field option_fields[] = {
    { DISPLAY_TRIGGER, "Trigger", SIGNAL_HELP "The lines are read when it rises.",
      .empty = "only the t key" },
    { DISPLAY_COUNT, "At most", "How many triggers an interval are kept: a whole number.",
      .empty = "16 an interval" },
    { DISPLAY_PERIOD, "Time",
      "A pulse's width, from rise to fall; the period, from rise to rise; or the delay to another "
      "signal.",
      .choices = "width|period|delay" },
    { DISPLAY_TO, "Delay to",
      SIGNAL_HELP "Times from a rise of the signal to the next rise of this.", .empty = "nothing" },
    { DISPLAY_PAIR, "Pairing",
      "For a delay: time from the first request that waits, or queue them all, first in, first "
      "out.",
      .choices = "first|fifo" },
    { DISPLAY_BIN, "Bin", "The width of each of the 32 bins, such as 10ms.",
      .empty = "a round one" },
    { DISPLAY_BIN_START, "First bin", "Where the first bin starts, such as 100us.",
      .empty = "at 0" },
    { DISPLAY_AXIS, "Time axis", "The 32 bins, or all durations on a logarithmic axis.",
      .choices = "linear|log" },
    { DISPLAY_ON, "Strobe", SIGNAL_HELP "The word is counted when it rises.",
      .empty = "every change" },
    { DISPLAY_LATCH, "Read",
      "A tick before the strobe's rise, as a flip-flop does; or at it, for a slowly sampled bus.",
      .choices = "before|after" },
    { DISPLAY_GATE, "Gate", SIGNAL_HELP "The word is counted only while it is high.",
      .empty = "always" },
    { DISPLAY_MASK, "Mask",
      "The bits to keep, such as 0xff00; of events, any of source,kind,page,data.",
      .empty = "all bits" },
    { DISPLAY_TOP, "Top", "How many of the most frequent values to list.", .empty = "all" },
    { DISPLAY_MEASURE, "Measure",
      "The share of the time that a signal is high, or how often it rises.",
      .choices = "duty|pulses" },
    { DISPLAY_SCALE, "Scale", "The y axis: automatic gain, always up to 100%, or logarithmic.",
      .choices = "auto|full|log" },
    { DISPLAY_INTERVAL, "Interval", "This display's own interval, such as 100ms.",
      .empty = "the console's" },
    { DISPLAY_TITLE, "Title", "Any text, to head the picture.", .empty = "none" },
};

static const struct field signal_fields[DISPLAY_KINDS] = {
    { FIELD_SIGNALS, "Signals",
      "Names, patterns such as D* or quoted expressions such as '!RD & CS', with spaces between. "
      "Or pick at the right.",
      .empty = "every probe" },
    { FIELD_SIGNALS, "Signals",
      "One signal or a few, each in a lane. Type them with spaces between, or pick at the right.",
      .empty = "" },
    { FIELD_SIGNALS, "Lines",
      "Signals, and words such as A[15:0], with spaces between. Or pick at the right.",
      .empty = "every probe" },
    { FIELD_SIGNALS, "Signal", SIGNAL_HELP "Type it, or pick at the right.", .empty = "" },
    { FIELD_SIGNALS, "Word", "A vector, a range such as A[15:11], or a list such as {RD,WR,CS}.",
      .empty = "" },
};

static bool takes_list(const struct screen *screen)
{
    return screen->kind < DISPLAY_SPECTRUM;
}

/* The field that the list at the right picks for. */
static struct field *target_of(struct screen *screen)
{
    struct field *field = form_selected(&screen->form);

    return field->id < DISPLAY_OPTIONS && display_option_is_signal((enum display_option)field->id)
               ? field
               : form_find(&screen->form, FIELD_SIGNALS);
}

static bool is_picked(struct screen *screen, const char *name)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    const struct field *target = target_of(screen);

    if (target->id != FIELD_SIGNALS || !takes_list(screen))
        return strcmp(target->text, name) == 0;
    for (size_t i = 0; reading && i < reading->plan->columns.count; i++)
        if (strcmp(reading->plan->columns.items[i].name, name) == 0)
            return true;
    return false;
}

/* The display's expressions come first, since no catalogue has them. */
static void fill_list(struct screen *screen)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    const struct scope *scope = &screen->station->scope;
    bool own = target_of(screen)->id == FIELD_SIGNALS;
    bool words = own && (screen->kind == DISPLAY_STATE || screen->kind == DISPLAY_WORDMAP);

    words_free(&screen->choices.names);
    for (size_t i = 0; own && reading && i < reading->plan->columns.count; i++) {
        const char *name = reading->plan->columns.items[i].name;

        if (!scope_has_name(scope, name) && choices_admit(&screen->choices, name))
            words_add(&screen->choices.names, name);
    }
    choices_add(&screen->choices, scope,
                CHOOSE_LIBRARY | CHOOSE_PROBES | (words ? CHOOSE_VECTORS : 0));
    for (size_t i = screen->choices.names.count; !screen->choosing && i-- > 0;)
        if (is_picked(screen, screen->choices.names.items[i]))
            screen->choices.cursor = i;
}

static void load(struct screen *screen)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    struct display none = { .kind = screen->kind };
    const struct display *display = reading ? &reading->plan->display : &none;
    struct buffer signals = { 0 };

    if (!takes_list(screen))
        form_add(&screen->form,
                 (struct field){ FIELD_KIND, "Display",
                                 "This frame sets up both the spectrum and the word map.",
                                 .choices = "spectrum|wordmap" },
                 display_kind_names[screen->kind]);
    for (size_t i = 0; i < display->signals.count; i++)
        (takes_list(screen) ? words_quote : buffer_add_text)(&signals, display->signals.items[i]);
    form_add(&screen->form, signal_fields[screen->kind], buffer_text(&signals));
    buffer_free(&signals);
    for (const struct field *field = option_fields; field < option_fields + COUNT_OF(option_fields);
         field++) {
        const char *value = display->options[field->id];

        if (field->id == DISPLAY_PERIOD)
            value = value ? "period" : display->options[DISPLAY_TO] ? "delay" : NULL;
        if (display_option_table[field->id].kinds >> screen->kind & 1)
            form_add(&screen->form, *field, value);
    }
    fill_list(screen);
}

/* A choice that is the default is left out, so that the saved line stays short. */
static bool take_field(struct screen *screen, const struct field *field, struct display *display,
                       struct error *err)
{
    const struct scope *scope = &screen->station->scope;
    enum display_option option = (enum display_option)field->id;
    bool given = *field->text && !(field->choices &&
                                   strncmp(field->choices, field->text, strlen(field->text)) == 0);
    struct ratio ticks;

    if (option == DISPLAY_TO && !given &&
        strcmp(form_find(&screen->form, DISPLAY_PERIOD)->text, "delay") == 0)
        return FAIL(err, "a delay needs the signal that ends it");
    if (field->id == FIELD_KIND || !given ||
        (option == DISPLAY_PERIOD && strcmp(field->text, "delay") == 0))
        return true;
    if (field->id == FIELD_SIGNALS) {
        if (!takes_list(screen))
            words_add(&display->signals, field->text);
        return (!takes_list(screen) || words_split(field->text, &display->signals, err)) &&
               plan_check(display, scope, err);
    }
    if (!display_set(display, option, option == DISPLAY_PERIOD ? "" : field->text, err))
        return false;
    if (display_option_is_signal(option))
        return scope_check(scope, field->text, true, NULL, err);
    return (option != DISPLAY_BIN && option != DISPLAY_BIN_START) ||
           timebase_parse(&scope->timebase, field->text, &ticks, err);
}

/* "Time" and "Delay to" say one thing between them, so the one that was changed leads. */
static void reconcile_timing(struct form *form)
{
    struct field *time = form_find(form, DISPLAY_PERIOD);
    struct field *to = form_find(form, DISPLAY_TO);

    if (to && form_selected(form) == to && (*to->text || strcmp(time->text, "delay") == 0))
        field_set(time, *to->text ? "delay" : "width");
    if (to && strcmp(time->text, "delay") != 0) {
        field_set(to, "");
        field_set(form_find(form, DISPLAY_PAIR), "first");
    }
}

static void apply(struct screen *screen)
{
    struct display display = { .kind = screen->kind };
    struct error err;
    bool sound = true;

    reconcile_timing(&screen->form);
    for (struct field *field = screen->form.fields;
         field < screen->form.fields + screen->form.count; field++) {
        bool taken = take_field(screen, field, &display, &err);

        field_mark(field, taken ? NULL : &err);
        sound &= taken;
    }
    if (sound && !plan_check(&display, &screen->station->scope, &err)) {
        field_mark(screen->choosing ? target_of(screen) : form_selected(&screen->form), &err);
        sound = false;
    }
    if (sound)
        screen_order_display(screen, &display);
    else
        screen_say(screen, ROLE_WARNING,
                   "The display stays as it was until the field marked ! is mended.");
    display_free(&display);
}

static void typed(struct screen *screen, bool done)
{
    if (screen->asking == ACTION_SEARCH) {
        choices_set_filter(&screen->choices, typing_text(&screen->typing));
        fill_list(screen);
    } else if (done && form_selected(&screen->form)->id == FIELD_KIND) {
        screen->kind = display_find_kind(form_selected(&screen->form)->text);
        screen_reload(screen);
    } else if (done) {
        apply(screen);
    }
}

static void pick(struct screen *screen, const char *name)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    struct field *target = target_of(screen);
    bool picked = is_picked(screen, name);
    bool list = target->id == FIELD_SIGNALS && takes_list(screen);
    struct buffer text = { 0 };

    for (size_t i = 0; list && reading && i < reading->plan->columns.count; i++)
        if (strcmp(reading->plan->columns.items[i].name, name) != 0)
            words_quote(&text, reading->plan->columns.items[i].name);
    if (!picked)
        (list ? words_quote : buffer_add_text)(&text, name);
    if (text.size == 0 && target->id == FIELD_SIGNALS) {
        screen_say(screen, ROLE_WARNING, "A display needs a signal: pick another first.");
    } else {
        field_set(target, buffer_text(&text));
        apply(screen);
    }
    buffer_free(&text);
}

static bool act_on_displays(struct screen *screen, enum action action)
{
    if (action == ACTION_NEXT_DISPLAY) {
        frame_next_display(screen);
        screen_reload(screen);
    } else if (action == ACTION_ADD || action == ACTION_DELETE) {
        screen_order(screen, action == ACTION_ADD ? "add" : "drop", NULL);
    } else {
        return false;
    }
    return true;
}

static bool act(struct screen *screen, enum action action)
{
    const struct field *target = target_of(screen);

    if (action == ACTION_LEFT || action == ACTION_RIGHT) {
        screen->choosing = action == ACTION_RIGHT;
        return true;
    }
    screen->choosing |= action == ACTION_SEARCH;
    if (act_on_displays(screen, action))
        return true;
    if (screen->choosing && (action == ACTION_CHOOSE || action == ACTION_TOGGLE)) {
        if (choices_current(&screen->choices))
            pick(screen, choices_current(&screen->choices));
        return true;
    }
    if (screen->choosing || action == ACTION_BACK)
        return screen_act_on_list(screen, action);

    bool acted = screen_act_on_form(screen, action);

    if (target_of(screen) != target)
        fill_list(screen);
    return acted;
}

static void obeyed(struct screen *screen, const struct error *err)
{
    if (!err && !screen->choosing)
        fill_list(screen);
}

static void draw_list(struct screen *screen, struct area area)
{
    const struct choices *choices = &screen->choices;
    const struct field *target = target_of(screen);
    bool several = target->id == FIELD_SIGNALS && takes_list(screen);

    area_fill(area_take_left(&area, 1), U'│', ROLE_AXIS);
    choices_draw_heading(area_take_top(&area, 2), choices, target->label);
    for (size_t i = choices_top(choices, area.height), y = 0;
         i < choices->names.count && y < (size_t)area.height; i++, y++) {
        bool picked = is_picked(screen, choices->names.items[i]);
        int x = area_text(area, 1, (int)y, picked ? ROLE_GOOD : ROLE_DIM,
                          several  ? picked ? "[x] " : "[ ] "
                          : picked ? "(●) "
                                   : "( ) ");

        area_text_tail(area, x, (int)y, area.width - x - 1,
                       screen->choosing && i == choices->cursor ? ROLE_SELECTED
                       : picked                                 ? ROLE_VALUE
                                                                : ROLE_TEXT,
                       choices->names.items[i]);
    }
}

static void render(struct screen *screen, struct area area)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    size_t count = screen_count(screen, screen->kind);
    struct area left = area_take_left(&area, MAX(area.width * 3 / 5, area.width - 60));

    area_printf(area_take_top(&left, 2), 1, 0, ROLE_HEADING, "%s display %zu of %zu",
                picture_titles[screen->kind], screen->shown[screen->kind] % MAX(count, 1) + 1,
                MAX(count, 1));
    form_draw(area_take_top(&left, (int)screen->form.count + 1), &screen->form, !screen->choosing,
              screen_form_typing(screen));
    if (reading && !form_selected(&screen->form)->error) {
        char *line = display_text(&reading->plan->display);
        struct area command =
            area_take_bottom(&left, CLAMP(left.height - ADVICE_ROWS, 0, COMMAND_ROWS + 2));

        area_text(command, 2, 0, ROLE_DIM, "In the library, and at the : prompt:");
        area_paragraph(area_part(command, 2, 1, command.width - 3, command.height), 0, ROLE_TEXT,
                       line);
        free(line);
    }
    form_draw_advice(left, &screen->form);
    draw_list(screen, area);
}

static const struct binding keys[] = {
    BIND_UP_DOWN(NULL, "a field, or a signal"),
    { { PRESS_ENTER, ' ' }, ACTION_CHOOSE, "Enter", "change", "type, switch or pick; also Space" },
    BIND_LEFT_RIGHT("form, list", "to the form, to the list"),
    { { '/' }, ACTION_SEARCH, "/", "search", "search the list" },
    BIND_PAGES,
    { { 'n' }, ACTION_NEXT_DISPLAY, "n", "next", "the next display of this kind" },
    { { 'a' }, ACTION_ADD, "a", "add", "add another display" },
    { { 'd' }, ACTION_DELETE, "d", NULL, "drop this display" },
    BIND_END,
};

#define SAVED " Each change takes effect at once, and is saved in the library for the next start."
#define SETUP_FRAME(number, name, title, about)                                  \
    {                                                                            \
        number, name, title, about SAVED, keys, render, act, load, typed, obeyed \
    }

const struct frame_class activity_setup_frame = SETUP_FRAME(
    6, "activity-setup", "Activity setup", "Which signals have a bar, and what it shows.");
const struct frame_class history_setup_frame = SETUP_FRAME(
    7, "history-setup", "History setup", "Which signals are followed, and on what scale.");
const struct frame_class state_setup_frame =
    SETUP_FRAME(8, "state-setup", "State setup", "Which lines are read, and at what trigger.");
const struct frame_class spectrum_setup_frame = SETUP_FRAME(
    9, "spectrum-setup", "Spectrum setup", "What the spectrum times, and the word map counts.");
