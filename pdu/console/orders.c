#include "pdu/console/orders.h"

#include <string.h>

#include "base/text.h"
#include "pdu/console/defaults.h"
#include "pdu/console/displays.h"
#include "pdu/console/printer.h"
#include "pdu/selftest.h"

/* Each order uses what it needs of these. */
#define ORDER(name)                                                                     \
    static bool name(struct desk *desk, __attribute__((unused)) const word_list *words, \
                     __attribute__((unused)) const char *line,                          \
                     __attribute__((unused)) struct error *err)

/* NULL for an argument that is missing or empty, or the word "none". */
static char *argument(const word_list *words, size_t index)
{
    return index < words->count && *words->items[index] && strcmp(words->items[index], "none") != 0
               ? words->items[index]
               : NULL;
}

/* Of the live model, whatever the screen is holding. */
static const struct reading *shown(const struct desk *desk, enum display_kind kind)
{
    const struct model *model = desk->session.station.model;
    const struct reading *reading = model_find(model, kind, desk->screen->shown[kind]);

    return reading ? reading : model_find(model, kind, 0);
}

ORDER(set_display)
{
    struct display display;

    if (!display_parse(line, &display, err))
        return false;

    bool sound = displays_set(&desk->session, shown(desk, display.kind), &display, err);

    display_free(&display);
    return sound;
}

ORDER(add_display)
{
    struct screen *screen = desk->screen;
    const struct reading *present = shown(desk, screen->kind);
    struct display display = present ? display_copy(&present->plan->display)
                                     : defaults_display(desk->session.feed->probes, screen->kind);
    bool sound = display_set(&display, DISPLAY_TITLE, NULL, err) &&
                 displays_set(&desk->session, NULL, &display, err);

    if (sound) {
        screen->shown[screen->kind] = screen_count(screen, screen->kind) - 1;
        screen_reload(screen);
        screen_say(screen, ROLE_GOOD,
                   "Added a copy to change. In the display, n goes from one to the next.");
    }
    display_free(&display);
    return sound;
}

ORDER(drop_display)
{
    struct screen *screen = desk->screen;

    if (screen_count(screen, screen->kind) < 2)
        return FAIL(err, "this is the only %s display; change it instead",
                    display_kind_names[screen->kind]);
    displays_drop(&desk->session, shown(desk, screen->kind));
    screen->shown[screen->kind] -= screen->shown[screen->kind] > 0;
    screen_reload(screen);
    return true;
}

static bool edit_library(struct desk *desk, enum edit_kind kind, const char *name, const char *text,
                         struct error *err)
{
    if (!displays_edit_library(
            &desk->session, (struct library_edit){ .kind = kind, .name = name, .text = text }, err))
        return false;
    screen_say(desk->screen, ROLE_GOOD, "%s %s%s", kind == EDIT_REMOVE ? "Removed" : "Saved",
               kind == EDIT_RENAME ? text : name,
               desk->session.station.restricted ? ", until this terminal quits." : ".");
    return true;
}

/* The expression is one quoted word, or else the rest of the line as it was typed. */
ORDER(define)
{
    const char *name = words->items[1];
    const char *rest = line + strspn(line, " \t");

    for (int word = 0; word < 2; word++) {
        rest += strcspn(rest, " \t");
        rest += strspn(rest, " \t");
    }
    rest += *rest == '=';

    const char *text = words->count == 3 ? words->items[2] : rest + strspn(rest, " \t");
    char *expression = choices_have(&desk->session.station.scope, text) && !strchr(text, '[')
                           ? expression_quote(text)
                           : memory_text(text);
    bool sound =
        edit_library(desk, strcmp(words->items[0], "define") == 0 ? EDIT_DEFINE : EDIT_REDEFINE,
                     name, expression, err);

    free(expression);
    return sound;
}

ORDER(rename_signal)
{
    return edit_library(desk, EDIT_RENAME, words->items[1], words->items[2], err);
}

ORDER(remove_signal)
{
    return edit_library(desk, EDIT_REMOVE, words->items[1], NULL, err);
}

static bool reopen(struct desk *desk, char *const settings[SETTINGS], struct error *err)
{
    struct screen *screen = desk->screen;

    desk->session.catch_up = 0;
    if (!displays_save(&desk->session, err) || !session_open(&desk->session, settings, err))
        return false;
    for (size_t kind = 0; kind < DISPLAY_KINDS; kind++) {
        screen->views[kind] = (struct view){ .whole_run = kind >= DISPLAY_SPECTRUM };
        screen->shown[kind] =
            MIN(screen->shown[kind], MAX(screen_count(screen, (enum display_kind)kind), 1) - 1);
    }
    screen_reload(screen);
    return true;
}

ORDER(restart)
{
    const struct station *station = &desk->session.station;

    if (station->model->info.kind == SOURCE_PIPE && station->condition == CONDITION_ENDED)
        return FAIL(err, "a pipe cannot be read again; run the command that fed it once more");
    return reopen(desk, station->settings, err);
}

ORDER(set_source)
{
    char *settings[SETTINGS];

    if (!*words->items[1])
        return FAIL(err, "name a source, such as sim:dualcpu or a capture's path");
    memcpy(settings, desk->session.station.settings, sizeof settings);
    if (desk->session.feed && desk->session.feed->info.kind >= SOURCE_PIPE &&
        strcmp(settings[SETTING_SOURCE], words->items[1]) == 0)
        return FAIL(
            err,
            "a pipe or device that is open stays as it is; start pdu again to describe it anew");
    settings[SETTING_SOURCE] = words->items[1];
    settings[SETTING_RAW] = argument(words, 2);
    settings[SETTING_RATE] = argument(words, 3);
    settings[SETTING_CLOCK] = settings[SETTING_RESAMPLE] = NULL;
    return reopen(desk, settings, err);
}

ORDER(set_clock)
{
    char *settings[SETTINGS];
    enum setting setting = strcmp(words->items[0], "clock") == 0 ? SETTING_CLOCK : SETTING_RESAMPLE;

    memcpy(settings, desk->session.station.settings, sizeof settings);
    if (!argument(words, 1) && !settings[setting])
        return true;
    settings[SETTING_CLOCK] = settings[SETTING_RESAMPLE] = NULL;
    settings[setting] = argument(words, 1);
    return reopen(desk, settings, err);
}

ORDER(set_interval)
{
    return session_set_interval(&desk->session, argument(words, 1), err);
}

ORDER(set_speed)
{
    if (argument(words, 1) && desk->session.station.model->info.kind > SOURCE_SIMULATED)
        return FAIL(err, "this source keeps its own time; only files and simulations have a speed");
    return session_set_speed(&desk->session, argument(words, 1), err);
}

ORDER(set_theme)
{
    if (!text_is_one_of(words->items[1], SCREEN_THEMES))
        return FAIL(err, "\"%.40s\" is not one of " SCREEN_THEMES, words->items[1]);
    session_keep_setting(&desk->session, SETTING_THEME, words->items[1]);
    desk->theme_changed = true;
    return true;
}

ORDER(set_printer)
{
    session_keep_setting(&desk->session, SETTING_PRINTER, argument(words, 1));
    return true;
}

ORDER(print)
{
    const char *target =
        argument(words, 1) ? argument(words, 1) : desk->session.station.settings[SETTING_PRINTER];

    target = target ? target : PRINTER_DEFAULT;
    if (!printer_print(desk->screen, target, desk->ascii, err))
        return false;
    screen_say(desk->screen, ROLE_GOOD, "Printed to %s.", target);
    return true;
}

ORDER(trigger)
{
    const struct reading *reading = shown(desk, DISPLAY_STATE);

    if (!reading || desk->session.station.condition != CONDITION_LIVE)
        return FAIL(
            err, "%s",
            reading ? "the source is not running, so there is no state to read; R starts it again"
                    : "there is no state display; set one up in frame 8");
    desk->session.trigger_unit = reading->plan->unit;
    desk->session.next_run_ns = 0;
    desk->screen->views[DISPLAY_STATE].selecting = false;
    if (desk->screen->frame != FRAME_STATE)
        screen_say(desk->screen, ROLE_GOOD, "Triggered; 3 shows the state.");
    return true;
}

ORDER(hold)
{
    session_hold(&desk->session, !desk->session.station.held);
    return true;
}

ORDER(clear)
{
    if (desk->session.station.condition != CONDITION_LIVE)
        return FAIL(err, "the source is not running, so its results are kept; R starts it again");
    displays_refresh(&desk->session, true);
    return true;
}

ORDER(show_frame)
{
    enum frame_id frame = frame_find(words->items[1]);

    if (frame == FRAMES)
        return FAIL(err, "there is no frame \"%.40s\"; m lists them", words->items[1]);
    screen_show(desk->screen, frame);
    return true;
}

ORDER(diagnose)
{
    enum part broken = PART_NONE;

    if (!selftest_parse_part(argument(words, 1), &broken, err))
        return false;
    selftest_begin(&desk->session.station.diagnosis, broken);
    if (desk->screen->frame != FRAME_DIAGNOSTICS)
        screen_show(desk->screen, FRAME_DIAGNOSTICS);
    return true;
}

ORDER(open_prompt)
{
    desk->wants_prompt = true;
    return true;
}

ORDER(quit)
{
    desk->quit = true;
    return true;
}

static const struct order *find_order(const char *name, struct error *err)
{
    struct suggestion near = { .typed = name };

    for (size_t i = 0; i < order_count; i++) {
        if (strcmp(order_table[i].name, name) == 0)
            return &order_table[i];
        suggestion_consider(&near, order_table[i].name);
    }
    if (near.best)
        error_set(err, "there is no command \"%.40s\"; did you mean %s?", name, near.best);
    else
        error_set(err, "there is no command \"%.40s\"; :help lists them", name);
    return NULL;
}

ORDER(help)
{
    const struct order *order = words->count > 1 ? find_order(words->items[1], err) : NULL;
    struct buffer text = { 0 };

    if (order)
        buffer_printf(&text, "%s %s: %s.", order->name, order->arguments, order->help);
    for (size_t i = 0; words->count == 1 && i < order_count; i++)
        buffer_printf(&text, "%s ", order_table[i].name);
    screen_say(desk->screen, ROLE_TEXT, "%s%s", buffer_text(&text),
               order ? "" : "\nTab completes, and :help NAME explains one.");
    buffer_free(&text);
    return order || words->count == 1;
}

#define DISPLAY_ORDER(name)                                                               \
    {                                                                                     \
        name, "SIGNAL... OPTION...", "set that display up, in the words of pdu " name, 0, \
            SIZE_MAX, false, set_display                                                  \
    }

const struct order order_table[] = {
    DISPLAY_ORDER("activity"),
    DISPLAY_ORDER("history"),
    DISPLAY_ORDER("state"),
    DISPLAY_ORDER("spectrum"),
    DISPLAY_ORDER("wordmap"),
    { "add", "", "add another display of this kind", 0, 0, false, add_display },
    { "drop", "", "drop this display", 0, 0, false, drop_display },
    { "define", "NAME EXPRESSION", "add a signal or word to the library", 2, SIZE_MAX, false,
      define },
    { "redefine", "NAME EXPRESSION", "change one", 2, SIZE_MAX, false, define },
    { "rename", "NAME NEW_NAME", "rename a definition, and its uses", 2, 2, false, rename_signal },
    { "remove", "NAME", "take a definition out of the library", 1, 1, false, remove_signal },
    { "source", "SOURCE [PROBES [RATE]]",
      "measure another source; the numbers describe raw samples", 1, 3, true, set_source },
    { "restart", "", "open the source again, and the DCU if it has died", 0, 0, false, restart },
    { "interval", "[TIME]", "one result every TIME", 0, 1, false, set_interval },
    { "clock", "[SIGNAL]", "sample before each rise of it", 0, 1, false, set_clock },
    { "resample", "[RATE]", "sample at that rate", 0, 1, false, set_clock },
    { "speed", "[NUMBER|max]", "how fast a file or simulation plays", 0, 1, false, set_speed },
    { "theme", SCREEN_THEMES, "the colours", 1, 1, false, set_theme },
    { "printer", "[FILE|'|COMMAND']", "where frames are printed", 0, 1, true, set_printer },
    { "print", "[FILE|'|COMMAND']", "print this frame", 0, 1, true, print },
    { "trigger", "", "read the state now", 0, 0, false, trigger },
    { "hold", "", "hold the picture, or let it go on", 0, 0, false, hold },
    { "clear", "", "clear all results, and begin a new run", 0, 0, false, clear },
    { "frame", "NAME|NUMBER", "show that frame", 1, 1, false, show_frame },
    { "diagnose", "[UNIT]", "run the self-test, with a fault injected into UNIT", 0, 1, false,
      diagnose },
    { "prompt", "", "open this prompt", 0, 0, false, open_prompt },
    { "help", "[COMMAND]", "list the commands, or explain one", 0, 1, false, help },
    { "quit", "", "leave; q does too", 0, 0, false, quit },
};
const size_t order_count = COUNT_OF(order_table);

bool orders_obey(struct desk *desk, const char *line, struct error *err)
{
    word_list words = { 0 };
    bool sound = words_split(line, &words, err);
    const struct order *order =
        sound && words.count
            ? find_order(strcmp(words.items[0], "q") == 0 ? "quit" : words.items[0], err)
            : NULL;

    if (order && order->unrestricted && desk->session.station.restricted)
        sound = FAIL(err, "%s is not allowed here: this terminal was started with --restricted",
                     order->name);
    else if (order && (words.count - 1 < order->least || words.count - 1 > order->most))
        sound = FAIL(err, "write: %s %s", order->name, order->arguments);
    else if (sound && words.count > 0)
        sound = order && order->run(desk, &words, line, err);
    words_free(&words);
    return sound;
}

void orders_obey_screen(struct desk *desk)
{
    struct screen *screen = desk->screen;
    struct error err;

    while (screen->order) {
        char *line = screen->order;

        screen->order = NULL;
        screen_obeyed(screen, orders_obey(desk, line, &err) ? NULL : &err);
        free(line);
    }
}

static void offer(word_list *out, const char *start, const char *prefix, const char *name)
{
    char *word = memory_format("%s%s", prefix, name);

    if (text_starts_with(word, start))
        words_add(out, word);
    free(word);
}

void orders_complete(const struct scope *scope, const char *before, const char *start,
                     word_list *out)
{
    before += strspn(before, " \t");

    struct label first = label_printf("%.*s", (int)MIN(strcspn(before, " \t"), 20), before);
    enum display_kind kind = display_find_kind(first.text);

    for (size_t i = 0; i < order_count && (!*before || strcmp(first.text, "help") == 0); i++)
        offer(out, start, "", order_table[i].name);
    for (size_t i = 0; i < FRAMES && strcmp(first.text, "frame") == 0; i++)
        offer(out, start, "", frame_table[i]->name);
    for (size_t i = PART_LINK; i < PARTS && strcmp(first.text, "diagnose") == 0; i++)
        offer(out, start, "", part_names[i]);
    for (size_t i = 0; i < DISPLAY_OPTIONS && *start == '-'; i++)
        if (display_option_table[i].kinds >> kind & 1)
            offer(out, start, "--", display_option_table[i].name);
    if (*start != '-' &&
        (kind < DISPLAY_KINDS || text_is_one_of(first.text, "define redefine rename remove clock")))
        choices_complete(scope, start, out);
}
