#include "pdu/console/console.h"

#include <string.h>
#include <unistd.h>

#include "pdu/console/orders/diskette_orders.h"
#include "pdu/console/orders/hosting.h"
#include "pdu/console/orders/orders.h"
#include "pdu/console/orders/program_orders.h"
#include "pdu/console/orders/transcript.h"
#include "pdu/console/orders/wave_orders.h"
#include "pdu/console/prompt.h"
#include "pdu/console/session/library_sync.h"
#include "pdu/console/session/preview.h"
#include "pdu/console/session/recording.h"
#include "pdu/console/terminal.h"
#include "pdu/console/theme.h"
#include "pdu/measure/wires/selftest.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

enum { KEYS_A_TURN = 64 };

#define CLOCK_NS (250 * NS_PER_MS)        /* the top line's time moves at least this often */
#define PREVIEW_DELAY_NS (80 * NS_PER_MS) /* after the last key, so that typing is not slowed */
#define PROMPT_ANSWER_NS (15 * NS_PER_MS) /* that a key waits for the waveform that it asks for */
#define OPENING_NS (500 * NS_PER_MS)

struct console {
    struct desk desk;
    bool on_terminal;
    bool ended; /* as last seen */
    uint64_t drawn_ns, key_ns, opening_ns;
    struct tester tester;
};

static void draw(struct console *console)
{
    struct grid grid = terminal_grid();

    screen_draw(console->desk.screen, &grid);
    terminal_show(&grid);
    grid_free(&grid);
    console->desk.session.changed = false;
    console->drawn_ns = clock_now_ns();
}

static void say_note(void *context, const char *text)
{
    struct console *console = context;

    screen_say(console->desk.screen, ROLE_WARNING, "%s", text);
    console->desk.session.changed = true;
}

/* A FIFO may keep the console waiting. It says so, and Esc gives up. */
static bool go_on_opening(void *context)
{
    struct console *console = context;
    bool tell = console->opening_ns && clock_now_ns() - console->opening_ns > OPENING_NS;

    if (tell && console->on_terminal) {
        screen_say(console->desk.screen, ROLE_WARNING,
                   "Waiting for the source to open; Esc gives up.");
        draw(console);
        *console->desk.screen->message.text = '\0';
    } else if (tell) {
        notes_say(&messages_notes, "waiting for the source to open; Ctrl-C gives up");
        console->opening_ns = 0;
    }
    return !interrupt_is_pending() &&
           !(tell && console->on_terminal && terminal_key() == PRESS_ESCAPE);
}

/* Does what orders have left for the terminal to do. */
static void follow_orders(struct desk *desk)
{
    const char *theme = desk->session.station.settings[SETTING_THEME];

    if (desk->theme_changed)
        terminal_set_theme(theme);
    if (desk->theme_changed && !desk->session.station.restricted)
        theme_remember(theme);
    if (desk->wants_prompt)
        prompt_open();
    desk->theme_changed = desk->wants_prompt = false;
}

/* A display that is set up at the prompt is also shown. */
static void obey_prompt(struct console *console, const char *line)
{
    struct screen *screen = console->desk.screen;
    const char *first = line + strspn(line, " \t");
    enum display_kind kind =
        display_find_kind(label_printf("%.*s", (int)MIN(strcspn(first, " \t"), 20), first).text);
    struct error err;

    if (!orders_obey_typed(&console->desk, line, &err))
        screen_say(screen, ROLE_ERROR, "%s", err.text);
    else if (kind < DISPLAY_KINDS)
        screen_show_kind(screen, kind);
    else
        screen_reload(screen);
}

/* Ctrl-C ends typing, or else stops a program, and only otherwise quits. */
static uint32_t next_key(struct desk *desk)
{
    const struct screen *screen = desk->screen;

    if (desk->editor) {
        interrupt_dismiss();
        return 0;
    }
    if ((screen->prompt || screen->asking || screen->worksheet.typing) && interrupt_dismiss())
        return PRESS_ESCAPE;
    if (hosting_is_busy(desk) && interrupt_dismiss())
        hosting_stop(desk, &(struct error){ 0 });
    return terminal_key();
}

/* A click means what is drawn under it, so the keys before it must have had their picture. */
static void point(struct console *console, uint32_t key, int x, int y, bool after_keys)
{
    if (console->desk.screen->prompt)
        return;
    if (after_keys && key == PRESS_CLICK)
        draw(console);
    screen_point(console->desk.screen, key, x, y);
}

static bool take_keys(struct console *console)
{
    struct screen *screen = console->desk.screen;
    uint32_t key = 0;
    int count = 0;

    for (; count < KEYS_A_TURN && !console->desk.quit && (key = next_key(&console->desk)) != 0;
         count++) {
        char *line = NULL;
        int x = 0;
        int y = 0;

        console->opening_ns = clock_now_ns();
        if (key != PRESS_ESCAPE && terminal_pointer(&x, &y))
            point(console, key, x, y, count > 0);
        else if (key != TERMINAL_REDRAW && screen->prompt)
            line = prompt_press(key);
        else if (key != TERMINAL_REDRAW)
            screen_press(screen, key);
        if (line)
            obey_prompt(console, line);
        free(line);
        orders_obey_screen(&console->desk);
        follow_orders(&console->desk);
        desk_await_waves(&console->desk, console->opening_ns + PROMPT_ANSWER_NS, false);
    }
    return count > 0;
}

/* One part a turn, so that keys are still answered. */
static void continue_selftest(struct console *console)
{
    struct session *session = &console->desk.session;
    struct station *station = &session->station;
    struct origin *origin = station->condition == CONDITION_DCU_DIED ? NULL : session->origin;
    struct error err;

    if (!selftest_step(&station->diagnosis, &console->tester, origin, CHANNEL_SELFTEST, &err)) {
        station->diagnosis.next = PART_NONE;
        station->diagnosis.findings[PART_LINK] = FINDING_FAIL;
        screen_say(console->desk.screen, ROLE_ERROR, "%s", err.text);
    }
    session->changed = true;
}

/* Once a source has ended, its last interval says less than the whole of it. */
static void notice_end(struct console *console)
{
    const struct session *session = &console->desk.session;
    struct view *views = console->desk.screen->views;
    bool ended = session->origin && session->station.condition == CONDITION_ENDED;

    if (ended && !console->ended && !console->desk.player)
        views[DISPLAY_ACTIVITY].whole_run = views[DISPLAY_HISTORY].whole_run = true;
    if (ended || !session->catch_up)
        console->ended = ended;
}

/* What can wait until the key's picture is out. Returns when there is more of it. */
static uint64_t do_chores(struct console *console)
{
    struct session *session = &console->desk.session;
    struct screen *screen = console->desk.screen;
    struct error err;

    if (session->unsaved && !library_sync_save(session, &err)) {
        screen_say(screen, ROLE_ERROR, "%s", err.text);
        session->changed = true;
    }
    if (session->station.diagnosis.next != PART_NONE) {
        continue_selftest(console);
        return 0;
    }
    if (!session_has_wires(session) || preview_is_of(session, &screen->wish))
        return UINT64_MAX;
    if (clock_now_ns() < console->key_ns + PREVIEW_DELAY_NS)
        return console->key_ns + PREVIEW_DELAY_NS;
    preview_set(session, &screen->wish);
    return UINT64_MAX;
}

static uint64_t next_picture_ns(const struct console *console)
{
    const struct session *session = &console->desk.session;
    bool ticking = session_is_measuring(session) && !session->station.held;

    return console->drawn_ns + MAX(terminal_pause_ns(), session->changed ? 0
                                                        : ticking        ? CLOCK_NS
                                                                         : NS_PER_S);
}

/* An alert that a diskette passes reaches the status line, whichever frame is showing. */
static uint64_t step_player(struct console *console, uint64_t other_ns)
{
    struct desk *desk = &console->desk;
    const struct playback *playback = &desk->session.station.playback;
    struct error before = playback->event;
    uint64_t due_ns = player_step(desk->player, &desk->session.changed);

    if (strcmp(before.text, playback->event.text) == 0)
        return MIN(due_ns, other_ns);
    if (playback->damaged)
        screen_say(desk->screen, ROLE_ERROR, "%s", playback->event.text);
    else if (*playback->event.text)
        screen_alert(desk->screen, ROLE_WARNING, playback->event_at, playback->event.text);
    if (desk->screen->frame == FRAME_PLAYBACK) /* which shows it itself */
        *desk->screen->message.text = '\0';
    return MIN(due_ns, other_ns);
}

static uint64_t step_programs(struct console *console)
{
    uint64_t due_ns = hosting_step(&console->desk);

    orders_obey_screen(&console->desk);
    follow_orders(&console->desk);
    return console->desk.editor ? MIN(due_ns, clock_now_ns() + PREVIEW_DELAY_NS) : due_ns;
}

static void loop(struct console *console)
{
    for (bool pressed = true; !console->desk.quit && (pressed || !interrupt_is_pending());
         pressed = take_keys(console)) {
        bool lent = desk_await_editor(&console->desk);
        struct pollfd watch[5] = { { .fd = terminal_descriptor(), .events = lent ? 0 : POLLIN } };

        notice_end(console);
        if (pressed)
            console->key_ns = clock_now_ns();
        if (lent)
            console->drawn_ns = clock_now_ns();
        else if (pressed || clock_now_ns() >= next_picture_ns(console))
            draw(console);

        uint64_t chores_ns = do_chores(console);
        uint64_t programs_ns = step_programs(console);
        uint64_t session_ns = session_step(&console->desk.session, watch + 1);

        if (console->desk.player)
            session_ns = step_player(console, session_ns);

        uint64_t waves_ns = desk_step_waves(&console->desk, watch + 3);

        poll(watch, COUNT_OF(watch),
             pressed ? 0
                     : clock_timeout_ms(MIN(MIN(MIN(chores_ns, session_ns), waves_ns),
                                            MIN(programs_ns, next_picture_ns(console)))));
        console->desk.quit |= (watch[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
    }
}

static bool open_session(struct console *console, const struct invocation *call, const char *source,
                         struct error *err)
{
    const char *const *given = call->options;
    struct session *session = &console->desk.session;
    char *settings[SETTINGS] = {
        [SETTING_SOURCE] = memory_text(source),
        [SETTING_RAW] = memory_text(given[OPTION_RAW]),
        [SETTING_RATE] = memory_text(given[OPTION_RATE]),
        [SETTING_INTERVAL] = memory_text(call->display_options[DISPLAY_INTERVAL]),
        [SETTING_CLOCK] = memory_text(given[OPTION_CLOCK]),
        [SETTING_RESAMPLE] = memory_text(given[OPTION_RESAMPLE]),
        [SETTING_SPEED] = memory_text(given[OPTION_SPEED]),
        [SETTING_DISKETTE] = memory_text(given[OPTION_RECORD]),
        [SETTING_THEME] = given[OPTION_THEME] ? memory_text(given[OPTION_THEME]) : theme_recall(),
    };

    session->call = call;
    session->notes = (struct notes){ say_note, console };
    session->alert = transcript_alert;
    session->go_on = go_on_opening;
    session->station.restricted = given[OPTION_RESTRICTED] != NULL;
    console->opening_ns = clock_now_ns();
    if (given[OPTION_METRICS])
        session->metrics = metrics_new(given[OPTION_METRICS], &session->notes, err);

    bool ranged = given[OPTION_START] || given[OPTION_FOR];
    bool ok = (session->metrics || !given[OPTION_METRICS]) &&
              (!source || !ranged || (origin_abilities(source) & ORIGIN_WIRES) ||
               FAIL(err, "--%s needs wires, and %s holds only results; leave it out",
                    given[OPTION_START] ? "start" : "for", source)) &&
              (source ? session_open : session_open_none)(session, settings, err);

    for (size_t i = 0; i < SETTINGS; i++)
        free(settings[i]);
    return ok;
}

static bool open_diskettes(struct desk *desk, const struct invocation *call, struct error *err)
{
    const char *const *given = call->options;
    bool has_source = desk->session.origin != NULL;

    if (given[OPTION_RECORD] && (given[OPTION_RESTRICTED] || !has_source))
        return FAIL(err, "--record needs a source, and a terminal that is not restricted");
    if (given[OPTION_RECORD])
        return recording_start(&desk->session, err);
    if (has_source)
        return !given[OPTION_SEEK] ||
               FAIL(err, "--seek is for a diskette; for a source, give --start");
    if (!desk_play(desk, desk->given_diskette, err) ||
        !player_set_speed(desk->player, given[OPTION_SPEED], err))
        return false;
    if ((given[OPTION_SPEED] || given[OPTION_SEEK]) && !given[OPTION_FOLLOW])
        player_play(desk->player);
    return !given[OPTION_SEEK] || player_seek(desk->player, given[OPTION_SEEK], err) ||
           FAIL_AT(err, "--seek");
}

static bool refuse_frame(const char *name, struct error *err)
{
    struct buffer names = { 0 };

    for (size_t i = 0; i < FRAMES; i++)
        buffer_printf(&names, " %s", frame_table[i]->name);
    error_set(err, "--frame: there is no frame \"%.40s\"; name one of%s", name,
              buffer_text(&names));
    buffer_free(&names);
    return false;
}

static bool check_options(const char *const *given, struct error *err)
{
    if (given[OPTION_FRAME] && frame_find(given[OPTION_FRAME]) == FRAMES)
        return refuse_frame(given[OPTION_FRAME], err);
    if (given[OPTION_RESTRICTED] && given[OPTION_VIA])
        return FAIL(err,
                    "--restricted starts no command, so it cannot go with --via; use dcu:PATH");
    if (given[OPTION_RESTRICTED] && given[OPTION_METRICS])
        return FAIL(err, "--restricted starts no server, so it cannot go with --metrics");
    if (given[OPTION_TRACE] && isatty(STDERR_FILENO))
        return FAIL(err, "--trace would write over the console; add 2>trace.txt");
    return true;
}

static bool check_diskettes(const struct invocation *call, const char *played, struct error *err)
{
    const unsigned wired = GROUP_SOURCE | GROUP_CLOCK | GROUP_RANGE | GROUP_LINK | GROUP_METRICS;
    const char *offered = call->options[OPTION_DISKETTE];
    const char *unfit = call->display_options[DISPLAY_INTERVAL] ? "interval" : NULL;

    for (size_t i = 0; i < OPTIONS; i++)
        if (call->options[i] && i != OPTION_FOLLOW &&
            ((option_table[i].group & wired) || i == OPTION_DISKETTE))
            unfit = option_table[i].name;
    if (played && unfit)
        return FAIL(err,
                    "--%s is for a source, and %.200s is a diskette; leave it out, and choose a "
                    "time with --seek",
                    unfit, played);
    return !offered || (origin_abilities(offered) & ORIGIN_SEEKS) ||
           FAIL(err,
                "--diskette: there is no diskette %.200s; check the name, and that you may read it",
                offered);
}

static bool run(const struct invocation *call, const char *source, bool wave, struct error *err)
{
    struct console *console = NEW(struct console);
    struct desk *desk = &console->desk;
    bool plays = origin_abilities(source) & ORIGIN_SEEKS;
    const char *program = call->options[OPTION_PROGRAM];
    bool moves = call->options[OPTION_SPEED] || call->options[OPTION_SEEK];
    const char *frame = call->options[OPTION_FRAME] ? call->options[OPTION_FRAME]
                                                    : frame_table[wave             ? FRAME_STATE
                                                                  : program        ? FRAME_PROGRAM
                                                                  : plays && moves ? FRAME_PLAYBACK
                                                                                   : FRAME_ACTIVITY]
                                                          ->name;

    desk->given_diskette = plays ? source : call->options[OPTION_DISKETTE];
    desk->screen = screen_new(&desk->session.station);
    screen_say(desk->screen, ROLE_DIM,
               wave ? "? lists the keys; 1 to 5 show other views of the same source."
               : plays
                   ? "Space plays the diskette, and frame 14, in the menu, seeks and searches it."
                   : "New here? 1 to 5 show five views of the same source, and ? explains each.");

    bool ok = check_options(call->options, err) &&
              (!program || desk_load_program(desk, program, err)) &&
              check_diskettes(call, plays ? source : NULL, err) &&
              open_session(console, call, plays ? NULL : source, err) && terminal_open(err) &&
              open_diskettes(desk, call, err);

    if (ok) {
        console->on_terminal = true;
        desk->ascii = terminal_is_plain();
        interrupt_keep_catching();
        terminal_set_theme(desk->session.station.settings[SETTING_THEME]);
        prompt_init(desk);
        screen_show_named(desk->screen, frame);
        screen_reset_views(desk->screen);
        orders_obey_screen(desk);
        ok = !wave || desk_show_wave(desk, call, 2, err);
        if (ok)
            loop(console);
        prompt_finish();
    }
    hosting_free(desk);
    terminal_close();
    if (desk->export)
        notes_say(&messages_notes, "%s was not finished, and so is not there", desk->export_path);
    desk_end_export(desk);
    desk_rescue_program(desk, &messages_notes);
    ok = ok && session_finish(&desk->session, err);
    if (ok && desk->session.station.playback.damaged)
        ok = FAIL(err, "%s", desk->session.station.playback.event.text);
    desk_eject(desk);
    desk_clear_diskette_list(desk);
    tester_free(&console->tester);
    session_close(&desk->session);
    metrics_free(desk->session.metrics);
    screen_free(desk->screen);
    free(console);
    return ok;
}

bool console_run(const struct invocation *call, const char *source, struct error *err)
{
    return run(call, source, false, err);
}

bool console_run_wave(const struct invocation *call, const char *source, struct error *err)
{
    return run(call, source, true, err);
}
