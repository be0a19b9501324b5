#include "pdu/console/orders/orders.h"

#include <string.h>

#include "base/text.h"
#include "pdu/console/orders/diskette_orders.h"
#include "pdu/console/orders/hosting.h"
#include "pdu/console/orders/overview_orders.h"
#include "pdu/console/orders/printer.h"
#include "pdu/console/orders/program_orders.h"
#include "pdu/console/orders/source_orders.h"
#include "pdu/console/orders/transcript.h"
#include "pdu/console/orders/wave_orders.h"
#include "pdu/console/session/displays.h"
#include "pdu/console/session/library_sync.h"
#include "pdu/lang/builtins/manual.h"
#include "pdu/measure/actor.h"
#include "pdu/measure/defaults.h"
#include "pdu/measure/wires/selftest.h"

char *orders_argument(const word_list *words, size_t index)
{
    return index < words->count && *words->items[index] && strcmp(words->items[index], "none") != 0
               ? words->items[index]
               : NULL;
}

const char *orders_rest(const char *line, int words)
{
    for (line += strspn(line, " \t"); words > 0; words--) {
        line += strcspn(line, " \t");
        line += strspn(line, " \t");
    }
    return line;
}

/* Of the live model, whatever the screen is holding. */
static const struct reading *shown(const struct desk *desk, enum display_kind kind)
{
    const struct model *model = desk->session.station.model;
    const struct reading *reading = model_find(model, kind, desk->screen->shown[kind]);

    return reading ? reading : model_find(model, kind, 0);
}

static ORDER(set_display)
{
    struct display display;

    if (!display_parse(line, &display, err))
        return false;

    bool ok =
        desk->player
            ? player_show(desk->player, screen_reading(desk->screen, display.kind), &display, err)
            : session_set_display(&desk->session, shown(desk, display.kind), &display, err);

    if (ok && display.kind == DISPLAY_ACTIVITY)
        desk_hide_overview(desk, true);
    display_free(&display);
    return ok;
}

static ORDER(add_display)
{
    struct screen *screen = desk->screen;
    const struct reading *present = shown(desk, screen->kind);
    struct display display = present ? display_copy(&present->plan->display)
                                     : defaults_display(desk->session.origin, NULL, screen->kind);
    bool ok = display_set(&display, DISPLAY_TITLE, NULL, err) &&
              session_set_display(&desk->session, NULL, &display, err);

    if (ok) {
        screen->shown[screen->kind] = screen_count(screen, screen->kind) - 1;
        screen_reload(screen);
        screen_say(screen, ROLE_GOOD,
                   "Added a copy to change. In the display, n goes from one to the next.");
    }
    display_free(&display);
    return ok;
}

static ORDER(drop_display)
{
    struct screen *screen = desk->screen;

    if (screen_count(screen, screen->kind) < 2)
        return FAIL(err, "this is the only %s display; change it instead",
                    measurements[screen->kind]->name);
    session_drop_display(&desk->session, shown(desk, screen->kind));
    screen->shown[screen->kind] -= screen->shown[screen->kind] > 0;
    screen_reload(screen);
    return true;
}

static bool edit_library(struct desk *desk, enum edit_kind kind, const char *name, const char *text,
                         struct error *err)
{
    session_forget_waves(&desk->session); /* its rows may mean something else now */
    if (!library_sync_edit(&desk->session,
                           (struct library_edit){ .kind = kind, .name = name, .text = text }, err))
        return false;
    screen_say(desk->screen, ROLE_GOOD, "%s %s%s", kind == EDIT_REMOVE ? "Removed" : "Saved",
               kind == EDIT_RENAME ? text : name,
               desk->session.station.restricted ? ", until this terminal quits." : ".");
    return true;
}

/* The expression is one quoted word, or else the rest of the line as it was typed. */
static ORDER(define)
{
    const char *name = words->items[1];
    const char *rest = orders_rest(line, 2);

    rest += *rest == '=';

    const char *text = words->count == 3 ? words->items[2] : rest + strspn(rest, " \t");
    char *expression = scope_has_name(&desk->session.station.scope, text) && !strchr(text, '[')
                           ? expression_quote(text)
                           : memory_text(text);
    bool ok =
        edit_library(desk, strcmp(words->items[0], "define") == 0 ? EDIT_DEFINE : EDIT_REDEFINE,
                     name, expression, err);

    free(expression);
    return ok;
}

static ORDER(rename_signal)
{
    return edit_library(desk, EDIT_RENAME, words->items[1], words->items[2], err);
}

static ORDER(remove_signal)
{
    return edit_library(desk, EDIT_REMOVE, words->items[1], NULL, err);
}

static ORDER(set_interval)
{
    return session_set_interval(&desk->session, orders_argument(words, 1), err);
}

static ORDER(set_speed)
{
    if (desk->player)
        return player_set_speed(desk->player, orders_argument(words, 1), err);
    if (desk->session.station.fleet ||
        (orders_argument(words, 1) && source_is_shared(desk->session.station.model->info.kind)))
        return FAIL(err, "this source keeps its own time; only files and simulations have a speed");
    return session_set_speed(&desk->session, orders_argument(words, 1), err);
}

static ORDER(set_theme)
{
    if (!text_is_one_of(words->items[1], SCREEN_THEMES))
        return FAIL(err, "\"%.40s\" is not one of " SCREEN_THEMES, words->items[1]);
    session_keep_setting(&desk->session, SETTING_THEME, words->items[1]);
    desk->theme_changed = true;
    return true;
}

static ORDER(set_target)
{
    session_keep_setting(&desk->session,
                         strcmp(words->items[0], "printer") == 0 ? SETTING_PRINTER
                                                                 : SETTING_DISKETTE,
                         orders_argument(words, 1));
    return true;
}

static ORDER(print)
{
    const char *target = orders_argument(words, 1)
                             ? orders_argument(words, 1)
                             : desk->session.station.settings[SETTING_PRINTER];

    target = target ? target : PRINTER_DEFAULT;
    if (!printer_print(desk->screen, target, desk->ascii, err))
        return false;
    screen_say(desk->screen, ROLE_GOOD, "Printed to %s.", target);
    return true;
}

static ORDER(trigger)
{
    const struct reading *reading = shown(desk, DISPLAY_STATE);

    if (!reading || desk->session.station.condition != CONDITION_LIVE)
        return FAIL(
            err, "%s",
            reading ? "the source is not running, so there is no state to read; R starts it again"
                    : "there is no state display; set one up in frame 8");
    displays_measurement(desk->session.displays, reading)->wants_sample = true;
    desk->session.origin->due_ns = 0;
    desk->screen->views[DISPLAY_STATE].selecting = false;
    screen_turn_state(desk->screen, false);
    if (desk->screen->frame != FRAME_STATE)
        screen_say(desk->screen, ROLE_GOOD, "Triggered; 3 shows the state.");
    return true;
}

static ORDER(hold)
{
    if (desk->player) {
        desk_leave_whole_run(desk);
        player_toggle(desk->player);
    } else {
        session_hold(&desk->session, !desk->session.station.held);
    }
    return true;
}

static ORDER(clear)
{
    if (desk->session.station.condition != CONDITION_LIVE)
        return FAIL(err, "the source is not running, so its results are kept; R starts it again");
    session_refresh(&desk->session, true, NULL);
    return true;
}

static ORDER(set_level)
{
    struct session *session = &desk->session;

    if (session->station.condition != CONDITION_LIVE)
        return FAIL(err, "the source is not running; R starts it again");
    session_settle(session);
    if (actor_set_level(session->origin, words->items[1], words->items[2], err) != ACTED_WELL)
        return false;
    screen_say(desk->screen, ROLE_GOOD, "The level of %s is %s.", words->items[1], words->items[2]);
    return true;
}

static ORDER(show_frame)
{
    if (frame_find(words->items[1]) == FRAMES)
        return FAIL(err, "there is no frame \"%.40s\"; m lists them", words->items[1]);
    screen_show_named(desk->screen, words->items[1]);
    return true;
}

static ORDER(diagnose)
{
    enum part broken = PART_NONE;

    if (words->count > 1 && (words->count != 3 || strcmp(words->items[1], "--inject") != 0))
        return FAIL(err, "write: diagnose [--inject UNIT]");
    if (!selftest_parse_part(orders_argument(words, 2), &broken, err))
        return false;
    selftest_begin(&desk->session.station.diagnosis, broken);
    if (desk->screen->frame != FRAME_DIAGNOSTICS)
        screen_show(desk->screen, FRAME_DIAGNOSTICS);
    return true;
}

static ORDER(calendar)
{
    struct screen *screen = desk->screen;

    screen->calendar = !screen_calendar(screen);
    if (screen->calendar && !screen_calendar(screen))
        return FAIL(err, "this source does not say at what time of day it began");
    return true;
}

static ORDER(open_prompt)
{
    desk->wants_prompt = true;
    return true;
}

static ORDER(quit)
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

static bool explain_language(struct desk *desk, const char *word)
{
    struct buffer text = { 0 };
    bool all = strcmp(word, "language") == 0;
    bool known = manual_explain(all ? "" : word, &text);

    if (all) {
        transcript_add(desk, ROLE_TEXT, buffer_text(&text));
        screen_show(desk->screen, FRAME_PROGRAM);
        screen_say(desk->screen, ROLE_TEXT, "PgUp scrolls back.");
    } else if (known) {
        screen_say(desk->screen, ROLE_TEXT, "%s", text_trim(buffer_text(&text)));
    }
    buffer_free(&text);
    return known;
}

static ORDER(help)
{
    const struct order *order = words->count > 1 ? find_order(words->items[1], err) : NULL;
    struct buffer text = { 0 };

    if (!order && words->count > 1)
        return explain_language(desk, words->items[1]);
    if (order)
        buffer_printf(&text, "%s %s: %s.", order->name, order->arguments, order->help);
    for (size_t i = 0; !order && i < order_count; i++)
        buffer_printf(&text, "%s ", order_table[i].name);
    screen_say(desk->screen, ROLE_TEXT, "%s%s", buffer_text(&text),
               order ? "" : "\n:help NAME explains one, and :help language the statements.");
    buffer_free(&text);
    return true;
}

#define DISPLAY_ORDER(NAME, name)                        \
    { #name,                                             \
      "SIGNAL... OPTION...",                             \
      "set that display up, in the words of pdu " #name, \
      0,                                                 \
      SIZE_MAX,                                          \
      0,                                                 \
      set_display },
#define PRINT_TARGET "[FILE|'|COMMAND']"

/* clang-format off */
const struct order order_table[] = {
    DISPLAY_KIND_LIST(DISPLAY_ORDER)
    { "open", "DISPLAY", "show it beside the others, unsaved; such as spectrum irq", 2, SIZE_MAX, 0, order_open },
    { "overview", "", "show that in frame 1", 0, 0, 0, order_overview },
    { "bars", "", "show those in frame 1", 0, 0, 0, order_bars },
    { "scan", "", "find what the lines are, and begin the overview anew", 0, 0, NEEDS_WIRES, order_scan },
    { "calendar", "", "show times of day, or of the run again", 0, 0, 0, calendar },
    { "add", "", "add another display of this kind", 0, 0, NEEDS_WIRES, add_display },
    { "drop", "", "drop this display", 0, 0, NEEDS_WIRES, drop_display },
    { "define", "NAME EXPRESSION", "add to the library", 2, SIZE_MAX, NEEDS_WIRES, define },
    { "redefine", "NAME EXPRESSION", "change a definition", 2, SIZE_MAX, NEEDS_WIRES, define },
    { "rename", "NAME NEW_NAME", "rename it, and its uses", 2, 2, NEEDS_WIRES, rename_signal },
    { "remove", "NAME", "take it out of the library", 1, 1, NEEDS_WIRES, remove_signal },
    { "source", SOURCE_ARGUMENTS, "measure another; such as scope.csv --threshold 1.5",
      1, SIZE_MAX, NEEDS_TRUST, order_source },
    { "restart", "", "open the source again, and the DCU if it died", 0, 0, NEEDS_WIRES, order_restart },
    { "interval", "[TIME]", "one result every TIME", 0, 1, NEEDS_SOURCE, set_interval },
    { "clock", "[SIGNAL]", "sample before each rise of it", 0, 1, NEEDS_WIRES, order_clock },
    { "resample", "[RATE]", "sample at that rate", 0, 1, NEEDS_WIRES, order_clock },
    { "speed", "[NUMBER|max]", "how fast a file, simulation or diskette plays", 0, 1, 0, set_speed },
    { "theme", SCREEN_THEMES, "the colours", 1, 1, 0, set_theme },
    { "printer", PRINT_TARGET, "where frames are printed", 0, 1, NEEDS_TRUST, set_target },
    { "hardcopy", PRINT_TARGET, "print this frame", 0, 1, NEEDS_TRUST, print },
    { "wave", "[SIGNAL|WORD|BUS...] [--at TIME | --trigger SIGNAL] [--span TIME]",
      "show the waveform, in the words of pdu wave", 0, SIZE_MAX, 0, order_wave },
    { "export", "FILE [--force]", "write the waveform that is in view, as .vcd, .fst or .sr",
      1, 2, NEEDS_TRUST | NEEDS_WIRES, order_export },
    { "trigger", "", "read the state now", 0, 0, NEEDS_WIRES, trigger },
    { "level", "PROBES " LEVEL_NAMES, "how much a program's probes tell", 2, 2,
      NEEDS_TRUST | NEEDS_SOURCE, set_level },
    { "hold", "", "hold the picture, or let it go on", 0, 0, 0, hold },
    { "clear", "", "clear all results, and begin a new run", 0, 0, NEEDS_SOURCE, clear },
    { "diskette", "[FILE]", "where r and k record", 0, 1, NEEDS_TRUST, set_target },
    { "record", "[FILE]", "start or stop recording", 0, 1, NEEDS_TRUST, order_record },
    { "keep", "", "keep this frame on the diskette", 0, 0, NEEDS_TRUST | NEEDS_SOURCE, order_keep },
    { "diskettes", "", "look for diskettes again", 0, 0, 0, order_diskettes },
    { "label", "FILE TEXT", "label a diskette", 2, 2, NEEDS_TRUST, order_label },
    { "protect", "FILE", "write-protect a diskette", 1, 1, NEEDS_TRUST, order_protect },
    { "unprotect", "FILE", "undo that", 1, 1, NEEDS_TRUST, order_protect },
    { "play", "[FILE]", "open a diskette", 0, 1, 0, order_play },
    { "eject", "", "go back to the source", 0, 0, NEEDS_DISKETTE, order_eject },
    { "seek", "TIME|start|end|earlier|later|all", "go there; all reads the whole diskette",
      1, 1, NEEDS_DISKETTE, order_seek },
    { "step", "[back]", "go to the next results", 0, 1, NEEDS_DISKETTE, order_step },
    { "find", "CONDITION|alert [TEXT]|frame [TEXT]", "go to the next, such as cpu1.busy > 90%",
      1, SIZE_MAX, NEEDS_DISKETTE, order_find },
    { "worst", "SIGNAL [QUANTITY]", "go to where it is highest", 1, SIZE_MAX, NEEDS_DISKETTE,
      order_find },
    { "again", "[back]", "find the next match", 0, 1, NEEDS_DISKETTE, order_again },
    { "load", "FILE", "open a program in frame 16", 1, 1, NEEDS_TRUST, order_load },
    { "save", "[FILE [--force]]", "write it to a file", 0, 2, NEEDS_TRUST, order_save },
    { "edit", "", "edit it in $EDITOR", 0, 0, NEEDS_TRUST, order_edit },
    { "run", "[FILE] [-- ARGUMENT...]", "run it", 0, SIZE_MAX, 0, order_run },
    { "stop", "", "stop it; or if none runs, the prompt's rules", 0, 0, 0, order_stop },
    { "answer", "TEXT", "give it the line that it asks for", 0, SIZE_MAX, 0, order_answer },
    { "show", "FRAME", "go to that frame, by name or number", 1, 1, 0, show_frame },
    { "diagnose", "[--inject UNIT]", "run the self-test, with a fault in UNIT", 0, 2, 0, diagnose },
    { "prompt", "", "open this prompt", 0, 0, 0, open_prompt },
    { "help", "[COMMAND]", "list the commands, or explain one", 0, 1, 0, help },
    { "quit", "", "leave; q does too", 0, 0, 0, quit },
};
/* clang-format on */
const size_t order_count = COUNT_OF(order_table);

bool orders_obey(struct desk *desk, const char *line, struct error *err)
{
    word_list words = { 0 };
    bool ok = words_split(line, &words, err);
    const struct order *order =
        ok && words.count
            ? find_order(strcmp(words.items[0], "q") == 0 ? "quit" : words.items[0], err)
            : NULL;

    if (order && (order->needs & NEEDS_TRUST) && desk->session.station.restricted)
        ok = FAIL(err, "%s is not allowed here: this terminal was started with --restricted",
                  order->name);
    else if (order && (order->needs & (NEEDS_WIRES | NEEDS_SOURCE)) && desk->player)
        ok = desk_refuse_unwired(desk, order->name, err);
    else if (order && (order->needs & NEEDS_WIRES) && !session_has_wires(&desk->session))
        ok = FAIL(err, "%s needs wires, and a fleet has only results; do that on the node",
                  order->name);
    else if (order && (order->needs & NEEDS_DISKETTE) && !desk->player)
        ok = FAIL(err, "%s needs a diskette; frame 14 opens one", order->name);
    else if (order && (words.count - 1 < order->least || words.count - 1 > order->most))
        ok = FAIL(err, "write: %s %s", order->name, order->arguments);
    else if (ok && words.count > 0)
        ok = order && order->run(desk, &words, line, err);
    words_free(&words);
    return ok;
}

bool orders_obey_typed(struct desk *desk, const char *line, struct error *err)
{
    return (hosting_wants(desk, line) ? hosting_enter : orders_obey)(desk, line, err);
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
