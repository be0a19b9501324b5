/*
 * Frames 6 to 9: a form with a display's options, beside a list to pick signals from, and above
 * the display itself. Each field is checked as it is left, and once all are sound, the display is
 * measured and saved.
 */
#include <string.h>

#include "frames/control/setup_list.h"
#include "frames/displays/ways_in.h"
#include "frames/frames.h"

enum {
    FIELD_SIGNALS = DISPLAY_OPTIONS,
    FIELD_KIND,
    ADVICE_ROWS = 3,
    FORM_ROWS_MIN = 7,
    PREVIEW_ROWS_MIN = 10
};

static bool takes_list(const struct screen *screen)
{
    return measurements[screen->kind]->arguments != ARGUMENTS_ONE;
}

/* The field that the list at the right picks for. */
static struct form_field *target_of(struct screen *screen)
{
    struct form_field *field = form_selected(&screen->form);

    return field->id < DISPLAY_OPTIONS &&
                   display_option_takes_signals((enum display_option)field->id)
               ? field
               : form_find(&screen->form, FIELD_SIGNALS);
}

static bool is_picked(struct screen *screen, const char *name)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    const struct form_field *target = target_of(screen);

    if (target->id != FIELD_SIGNALS || !takes_list(screen))
        return strcmp(target->text, name) == 0;
    return reading_find_column(reading, name) != SIZE_MAX;
}

/* The display's expressions come first, since no catalogue has them. */
static void fill_list(struct screen *screen)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    const struct scope *scope = &screen->station->scope;
    bool own = target_of(screen)->id == FIELD_SIGNALS;
    bool words =
        own ? measurements[screen->kind]->takes_words || measurements[screen->kind]->against_time
            : display_option_takes((enum display_option)target_of(screen)->id, "WORD");

    words_free(&screen->choices.names);
    for (size_t i = 0; own && reading && i < plan_subject_count(reading->plan); i++) {
        const char *name = reading->plan->columns.items[i].name;

        if (!scope_has_name(scope, name) && choices_admit(&screen->choices, name))
            words_add(&screen->choices.names, name);
    }
    if (target_of(screen)->id == DISPLAY_BY || target_of(screen)->id == DISPLAY_SHOW)
        setup_list_add_keys(&screen->choices, scope, form_find(&screen->form, FIELD_SIGNALS)->text);
    if (screen->kind != DISPLAY_STATE || !own)
        setup_list_add_buses(&screen->choices, screen,
                             own ? screen->kind == DISPLAY_WORDMAP : words);
    choices_add(&screen->choices, scope,
                CHOOSE_LIBRARY | CHOOSE_PROBES | (words ? CHOOSE_VECTORS : 0));
    for (size_t i = screen->choices.names.count; !screen->choosing && i-- > 0;)
        if (is_picked(screen, screen->choices.names.items[i]))
            screen->choices.cursor = i;
}

static void add_option(struct form *form, const struct display *display, enum display_option option)
{
    const struct display_option_info *info = &display_option_table[option];
    struct form_field field = { (int)option, info->label, info->advice, .empty = info->empty };
    const char *value = display->options[option];

    if (info->value && strchr(info->value, '|'))
        field.choices = info->value;
    if (!info->value && option != DISPLAY_PERIOD) {
        field.choices = "no|yes";
        value = value ? "yes" : NULL;
    }
    if (option == DISPLAY_PAIR) /* to say "first" is not the same as to leave it out */
        field.choices = "checked|first|fifo";
    if (option == DISPLAY_PERIOD) {
        field.choices = "width|period|delay|duty";
        value = value                            ? "period"
                : display->options[DISPLAY_TO]   ? "delay"
                : display->options[DISPLAY_DUTY] ? "duty"
                                                 : NULL;
    }
    if (info->label)
        form_add(form, field, value);
}

static void load(struct screen *screen)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    const struct measurement_class *class = measurements[screen->kind];
    struct display none = { .kind = screen->kind };
    const struct display *display = reading ? &reading->plan->display : &none;
    struct buffer signals = { 0 };

    if (!takes_list(screen))
        form_add(&screen->form,
                 (struct form_field){ FIELD_KIND, "Display",
                                      "This frame sets up both the spectrum and the word map.",
                                      .choices = "spectrum|wordmap" },
                 measurements[screen->kind]->name);
    for (size_t i = 0; i < display->signals.count; i++)
        (takes_list(screen) ? words_quote : buffer_add_text)(&signals, display->signals.items[i]);
    form_add(&screen->form,
             (struct form_field){ FIELD_SIGNALS, class->label, class->advice,
                                  .empty = class->arguments == ARGUMENTS_ANY ? "every probe" : "" },
             buffer_text(&signals));
    buffer_free(&signals);
    for (const enum display_option *option = class->options; *option != DISPLAY_OPTIONS; option++)
        add_option(&screen->form, display, *option);
    fill_list(screen);
}

/* A choice that is the default is left out, so that the saved line stays short. */
static bool take_field(struct screen *screen, const struct form_field *field,
                       struct display *display, struct error *err)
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
    if (option == DISPLAY_PERIOD)
        return display_set(display, strcmp(field->text, "duty") == 0 ? DISPLAY_DUTY : option, "",
                           err);
    if (!display_set(display, option, display_option_table[option].value ? field->text : "", err))
        return false;
    /* Only a plan can tell what it means under a clock, or of a bus, which has its own fields. */
    if (display_option_takes_signals(option) && option != DISPLAY_CLOCK &&
        (display->options[DISPLAY_CLOCK] || option == DISPLAY_BY))
        return true;
    if (display_option_takes_signals(option) && !display_option_table[option].repeats)
        return scope_check(scope, field->text, display_option_takes(option, "SIGNAL"), NULL, err);
    return display_option_table[option].effect != EFFECT_COUNTING ||
           !display_option_takes(option, "TIME") || display->options[DISPLAY_DUTY] ||
           timebase_parse(display_base(display, &scope->timebase), field->text, &ticks, err);
}

/* "Time" and "Delay to" say one thing between them, so the one that was changed leads. */
static void reconcile_timing(struct form *form)
{
    struct form_field *time = form_find(form, DISPLAY_PERIOD);
    struct form_field *to = form_find(form, DISPLAY_TO);

    if (to && form_selected(form) == to && (*to->text || strcmp(time->text, "delay") == 0))
        form_field_set(time, *to->text ? "delay" : "width");
    if (to && strcmp(time->text, "delay") != 0) {
        form_field_set(to, "");
        form_field_set(form_find(form, DISPLAY_PAIR), "checked");
        form_field_set(form_find(form, DISPLAY_ID), "");
        form_field_set(form_find(form, DISPLAY_TO_ID), "");
    }
}

static void apply(struct screen *screen)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    struct display display = { .kind = screen->kind };
    struct error err;
    bool ok = true;

    if (reading) { /* the form has no field for these */
        words_add_all(&display.expectations, &reading->plan->display.expectations);
        display.options[DISPLAY_TIMING] =
            memory_text(reading->plan->display.options[DISPLAY_TIMING]);
    }
    const struct form_field *clock = form_find(&screen->form, DISPLAY_CLOCK);

    if (*clock->text) /* first, since the other fields depend on it */
        display.options[DISPLAY_CLOCK] = memory_text(clock->text);
    reconcile_timing(&screen->form);
    for (struct form_field *field = screen->form.fields;
         field < screen->form.fields + screen->form.count; field++) {
        bool taken = take_field(screen, field, &display, &err);

        form_field_mark(field, taken ? NULL : &err);
        ok &= taken;
    }
    if (ok && !plan_check(&display, &screen->station->scope, &err)) {
        form_field_mark(screen->choosing ? target_of(screen) : form_selected(&screen->form), &err);
        ok = false;
    }
    if (ok)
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

/* Puts `with` in the place of `name`, or if that is not picked, adds it. NULL adds nothing. */
static void replace(struct screen *screen, const char *name, const char *with)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    struct form_field *target = target_of(screen);
    bool list = target->id == FIELD_SIGNALS && takes_list(screen);
    struct buffer text = { 0 };

    for (size_t i = 0; list && reading && i < reading->plan->columns.count; i++) {
        const char *each = reading->plan->columns.items[i].name;

        if (strcmp(each, name) != 0 || with)
            words_quote(&text, strcmp(each, name) != 0 ? each : with);
    }
    if (with && !(list && is_picked(screen, name)))
        (list ? words_quote : buffer_add_text)(&text, with);
    if (text.size == 0 && target->id == FIELD_SIGNALS) {
        screen_say(screen, ROLE_WARNING, "A display needs a signal: pick another first.");
    } else {
        form_field_set(target, buffer_text(&text));
        apply(screen);
    }
    buffer_free(&text);
}

static void toggle(struct screen *screen)
{
    const char *name = choices_current(&screen->choices);

    if (name)
        replace(screen, name, is_picked(screen, name) ? NULL : name);
}

/* In the list, a second time takes it back. */
static void invert(struct screen *screen)
{
    const struct form_field *target = target_of(screen);
    bool in_list =
        screen->choosing || !*target->text || (target->id == FIELD_SIGNALS && takes_list(screen));
    char *name = memory_text(in_list ? choices_current(&screen->choices) : target->text);
    char *inverse = name ? setup_list_inverse(&screen->station->scope, name) : NULL;

    if (name && is_picked(screen, inverse))
        replace(screen, inverse, name);
    else if (name)
        replace(screen, name, inverse);
    free(name);
    free(inverse);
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
    const struct form_field *target = target_of(screen);

    if (action == ACTION_LEFT || action == ACTION_RIGHT) {
        screen->choosing = action == ACTION_RIGHT;
        return true;
    }
    screen->choosing |= action == ACTION_SEARCH;
    if (act_on_displays(screen, action))
        return true;
    if (screen->choosing && (action == ACTION_CHOOSE || action == ACTION_TOGGLE)) {
        toggle(screen);
        return true;
    }
    if (action == ACTION_INVERT) {
        invert(screen);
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

/* The form's fields are numbered first, and then the list's names. */
static void pick(struct screen *screen, const struct spot *spot)
{
    if (spot->kind != SPOT_ITEM)
        return;
    screen->choosing = true;
    screen->choices.cursor = spot->value;
    act(screen, ACTION_CHOOSE);
}

static void draw_list(struct screen *screen, struct area area)
{
    const struct choices *choices = &screen->choices;
    const struct form_field *target = target_of(screen);
    bool several = target->id == FIELD_SIGNALS && takes_list(screen);

    area_fill(area_take_left(&area, 1), U'│', ROLE_AXIS);
    choices_draw_heading(area_take_top(&area, 1), choices, target->label);
    for (size_t i = choices_top(choices, area.height), y = 0;
         i < choices->names.count && y < (size_t)area.height; i++, y++) {
        char *inverse = setup_list_inverse(&screen->station->scope, choices->names.items[i]);
        bool picked = is_picked(screen, choices->names.items[i]);
        const char *mark = picked ? several ? "x" : "●" : is_picked(screen, inverse) ? "!" : " ";
        int x = area_printf(area, 1, (int)y, *mark != ' ' ? ROLE_GOOD : ROLE_DIM,
                            several ? "[%s] " : "(%s) ", mark);

        free(inverse);
        area_spot(area_part(area, 0, (int)y, area.width, 1),
                  (struct spot){ .kind = SPOT_ITEM, .value = i });
        area_text_tail(area, x, (int)y, area.width - x - 1,
                       screen->choosing && i == choices->cursor ? ROLE_SELECTED
                       : picked                                 ? ROLE_VALUE
                                                                : ROLE_TEXT,
                       choices->names.items[i]);
    }
}

/* Its heading gives way to its line, as the prompt takes it. A click goes to the display. */
static void draw_preview(struct screen *screen, struct area area)
{
    struct picture picture = ways_in_picture(screen);
    struct view view = { .whole_run = picture.view->whole_run,
                         .stopped = screen->station->condition != CONDITION_LIVE,
                         .calendar_ns = picture.view->calendar_ns,
                         .resting_high = picture.view->resting_high };
    char *line = display_text(&picture.reading->plan->display);
    struct area rule = area_part(area, 0, 0, area.width, 1);

    picture.view = &view;
    picture_draw(area, &picture);
    area_spot(area, (struct spot){ .kind = SPOT_KEY, .value = 's' });
    area_fill(rule, U'─', ROLE_AXIS);
    area_printf(area_part(rule, 0, 0, rule.width - 1, 1), 1, 0, ROLE_DIM, " :%s ", line);
    free(line);
}

static void render(struct screen *screen, struct area area)
{
    size_t count = screen_count(screen, screen->kind);
    int fields = (int)screen->form.count;
    int wanted = 1 + MAX(fields, FORM_ROWS_MIN) + ADVICE_ROWS + (area.height > 30);
    struct area top =
        area_take_top(&area, MIN(wanted, area.height - MAX(PREVIEW_ROWS_MIN, area.height * 2 / 5)));
    bool previews = screen_reading(screen, screen->kind) && !form_selected(&screen->form)->error;
    int width = MAX(top.width * 3 / 5, top.width - 60);
    int advice = area_paragraph(area_part(top, 0, 0, width - 3, 0), 0, ROLE_DIM,
                                form_selected(&screen->form)->help);
    int rows = MIN(fields, top.height - 1 - MAX(advice, ADVICE_ROWS));

    if (previews)
        draw_preview(screen, area);
    else /* what is wrong needs the room */
        top.height += area.height;

    struct area left = area_take_left(&top, width);

    area_printf(area_take_top(&left, 1), 1, 0, ROLE_HEADING, "%s display %zu of %zu",
                measurements[screen->kind]->title, screen->shown[screen->kind] % MAX(count, 1) + 1,
                MAX(count, 1));
    form_draw(area_take_top(&left, rows), &screen->form, !screen->choosing,
              screen_form_typing(screen));
    area_take_top(&left, left.height > MAX(advice, ADVICE_ROWS));
    form_draw_advice(left, &screen->form);
    draw_list(screen, top);
}

static const struct binding keys[] = {
    BIND_UP_DOWN(NULL, "a field, or a signal"),
    { { PRESS_ENTER, ' ' }, ACTION_CHOOSE, "Enter", "change", "type, switch or pick; also Space" },
    BIND_LEFT_RIGHT("form, list", "to the form, to the list"),
    { { 'i' }, ACTION_INVERT, "i", "falling", "invert: its falls, or low time" },
    { { '/' }, ACTION_SEARCH, "/", "search", "search the list" },
    BIND_PAGES,
    { { 'n' }, ACTION_NEXT_DISPLAY, "n", "next", "the next display of this kind" },
    { { 'a' }, ACTION_ADD, "a", NULL, "add another display" },
    { { 'd' }, ACTION_DELETE, "d", NULL, "drop this display" },
    BIND_END,
};

#define SAVED " Each change takes effect at once, and is saved in the library for the next start."
#define SETUP_FRAME(name, title, kinds, about)                                                   \
    {                                                                                            \
        name, title, about SAVED, keys, render, act, load, typed, obeyed, .role = FRAME_SETS_UP, \
                                                                          kinds, pick            \
    }

const struct frame_class activity_setup_frame =
    SETUP_FRAME("activity-setup", "Activity setup", 1U << DISPLAY_ACTIVITY,
                "Which signals have a bar, and what it shows.");
const struct frame_class history_setup_frame =
    SETUP_FRAME("history-setup", "History setup", 1U << DISPLAY_HISTORY,
                "Which signals are followed, and on what scale.");
const struct frame_class state_setup_frame =
    SETUP_FRAME("state-setup", "State setup", 1U << DISPLAY_STATE | 1U << DISPLAY_DECODE,
                "Which lines are read, and at what trigger.");
const struct frame_class spectrum_setup_frame =
    SETUP_FRAME("spectrum-setup", "Spectrum setup", 1U << DISPLAY_SPECTRUM | 1U << DISPLAY_WORDMAP,
                "What the spectrum times, and the word map counts.");
