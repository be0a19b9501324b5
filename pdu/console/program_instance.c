#include "pdu/console/program_instance.h"

#include <string.h>

#include "base/text.h"
#include "pdu/console/printer.h"
#include "pdu/console/recording.h"
#include "pdu/console/transcript.h"

#define LEAVING_NS (200 * NS_PER_MS)

static struct label moment(const struct guest *guest, uint64_t tick)
{
    return timebase_moment(&runtime_status(guest->runtime).info->timebase, tick);
}

static void print(void *context, const char *text, uint64_t tick)
{
    struct guest *guest = context;
    struct desk *desk = guest->desk;
    char *alert = tick == TICK_NEVER
                      ? NULL
                      : memory_format("Alert at %s: %s", moment(guest, tick).text, text);

    transcript_add(desk, alert ? ROLE_WARNING : ROLE_TEXT, alert ? alert : text);
    if (alert || guest->is_prompt)
        screen_say(desk->screen, alert ? ROLE_WARNING : ROLE_TEXT, "%s", alert ? alert : text);
    if (alert && desk->session.recorder && guest->live)
        recorder_alert(desk->session.recorder, tick, text);
    free(alert);
}

static void say_note(void *context, const char *text)
{
    struct guest *guest = context;

    transcript_add(guest->desk, ROLE_DIM, text);
    if (guest->is_prompt)
        screen_say(guest->desk->screen, ROLE_WARNING, "%s", text);
}

static bool is_listed(const struct guest *guest)
{
    return guest->text &&
           strcmp(guest->text, typing_text(&guest->desk->screen->worksheet.editor.typing)) == 0;
}

static void describe(const struct guest *guest, const struct faults *faults, struct error *err)
{
    *err = faults->first;
    if (faults->first_line && !guest->is_prompt)
        error_prefix(err, "Line %zu", faults->first_line);
}

static void point_at(const struct guest *guest, const struct faults *faults)
{
    struct worksheet *sheet = &guest->desk->screen->worksheet;

    if (!faults->first_line || !is_listed(guest))
        return;
    sheet->faulty_line = faults->first_line;
    if (!sheet->typing)
        editor_go_to(&sheet->editor, faults->first_line, faults->first_at);
}

static void report(void *context, const struct faults *faults, bool passing)
{
    struct guest *guest = context;
    struct error err;

    describe(guest, faults, &err);
    transcript_add(guest->desk, ROLE_ERROR, passing ? err.text : faults_text(faults));
    screen_say(guest->desk->screen, ROLE_ERROR, "%s", err.text);
    if (!passing)
        point_at(guest, faults);
}

static enum reply input(void *context, const char *question, char **line, struct error *err)
{
    struct guest *guest = context;

    (void)err;
    if (!guest->asks) {
        transcript_add(guest->desk, ROLE_VALUE, *question ? question : "?");
        screen_say(guest->desk->screen, ROLE_WARNING, "%s%sIn frame 16, Enter answers.", question,
                   *question ? "  " : "");
    }
    *line = guest->answer;
    guest->answer = NULL;
    guest->asks = !*line;
    return *line ? REPLY_DONE : REPLY_LATER;
}

/* It is carried out between steps, since it may end the very runtime that gave it. */
static enum reply order(void *context, const char *line, struct error *err)
{
    struct guest *guest = context;

    if (!guest->obeyed) {
        free(guest->order);
        guest->order = memory_text(line);
        return REPLY_LATER;
    }
    guest->obeyed = false;
    *err = guest->refusal;
    return guest->refused ? REPLY_FAULT : REPLY_DONE;
}

static bool print_frame(void *context, const char *name, struct buffer *out, struct error *err)
{
    const struct desk *desk = ((struct guest *)context)->desk;
    struct screen *screen = screen_new(&desk->session.station);

    (void)err;
    memcpy(screen->shown, desk->screen->shown, sizeof screen->shown);
    memcpy(screen->views, desk->screen->views, sizeof screen->views);
    screen_show(screen, frame_find(name));
    printer_add_frame(screen, false, out);
    screen_free(screen);
    return true;
}

static bool go_on(void *context)
{
    const struct session *session = &((struct guest *)context)->desk->session;

    return !session->go_on || session->go_on(session->notes.context);
}

void guest_dismiss(struct guest *guest)
{
    runtime_free(guest->runtime);
    free(guest->source);
    free(guest->clock);
    free(guest->interval);
    free(guest->text);
    free(guest->order);
    free(guest->answer);
    words_free(&guest->arguments);
    *guest = (struct guest){ 0 };
}

/* A file is read from its start. A running simulation is joined where the displays are. */
static void choose_source(struct guest *guest, struct runtime_settings *settings)
{
    const struct session *session = &guest->desk->session;
    const struct station *station = &session->station;
    const struct origin *wires =
        !guest->desk->player && session_has_wires(session) ? session->origin : NULL;
    struct origin_settings *origin = &settings->origin;
    const char *const *options = session->call->options;

    guest->source = memory_text(guest->desk->player ? station->playback.model->source
                                                    : station->settings[SETTING_SOURCE]);
    guest->live = !guest->desk->player;
    guest->from_top = !wires || wires->info->kind == SOURCE_FILE || session_can_replay(session);
    origin->source.name = guest->source;
    if (!wires)
        return;
    guest->in_step = !guest->from_top && wires->info->kind == SOURCE_SIMULATED;
    origin->link = wires->link;
    origin->source = session->source;
    origin->source.name = guest->source;
    origin->source.clock = guest->clock = memory_text(station->settings[SETTING_CLOCK]);
    settings->interval = guest->interval = memory_text(station->settings[SETTING_INTERVAL]);
    origin->from = guest->in_step ? wires->cursor : 0;
    settings->follows = !guest->from_top;
    if (guest->from_top && strcmp(guest->source, session->given_source) == 0 &&
        wires->info->timebase.cycles == session->given_in_cycles) {
        origin->start = options[OPTION_START];
        origin->length = options[OPTION_FOR];
    }
}

bool guest_invite(struct desk *desk, struct guest *guest, bool prompt, struct error *err)
{
    const struct station *station = &desk->session.station;
    struct runtime_settings settings = {
        .host = { .context = guest,
                  .print = print,
                  .report = report,
                  .input = input,
                  .order = order,
                  .frame = print_frame,
                  .go_on = go_on,
                  .notes = &guest->notes },
        .origin = { .channel = prompt ? CHANNEL_PROMPT : CHANNEL_PROGRAM },
        .arguments = &guest->arguments,
        .restricted = station->restricted,
        .interactive = prompt,
    };

    if (!desk->player && station->condition != CONDITION_LIVE &&
        !session_can_replay(&desk->session))
        return FAIL(
            err,
            "the source is not running, so a program has nothing to measure; R starts it again");
    *guest = (struct guest){ .desk = desk, .notes = { say_note, guest }, .is_prompt = prompt };
    choose_source(guest, &settings);
    guest->runtime = runtime_new(&settings);
    return true;
}

static void set_state(struct desk *desk, enum role role, struct label state)
{
    struct program_run *run = &desk->session.station.program;

    desk->session.changed |=
        desk->screen->frame == FRAME_PROGRAM && strcmp(run->state.text, state.text) != 0;
    run->state = state;
    run->state_role = role;
}

bool guest_enter(struct guest *guest, const char *name, const char *text, struct error *err)
{
    struct faults faults = { 0 };
    bool sound = runtime_enter(guest->runtime, script_new(name, text), guest->desk->session.library,
                               &faults);

    if (!sound) {
        describe(guest, &faults, err);
        point_at(guest, &faults);
    }
    if (!sound && !guest->is_prompt) {
        transcript_add(guest->desk, ROLE_ERROR, faults_text(&faults));
        set_state(guest->desk, ROLE_ERROR, label_printf("not run"));
    }
    faults_clear(&faults);
    return sound;
}

static void see_off(struct guest *guest)
{
    struct runtime_status status = runtime_status(guest->runtime);
    struct desk *desk = guest->desk;

    if (!guest->is_prompt) {
        desk->session.station.program.line = 0;
        set_state(desk, status.exit_status ? ROLE_ERROR : ROLE_DIM,
                  label_printf("%s at %.24s, status %d", guest->stopping ? "stopped" : "ended",
                               moment(guest, status.now).text, status.exit_status % 256));
    }
    guest_dismiss(guest);
}

/* Gives its finally blocks a moment. */
void guest_send_away(struct guest *guest)
{
    uint64_t until_ns = clock_now_ns() + LEAVING_NS;
    struct pollfd watch[2];

    if (!guest->runtime)
        return;
    guest->stopping = true;
    runtime_end(guest->runtime);
    while (!runtime_status(guest->runtime).over) {
        uint64_t due_ns = runtime_step(guest->runtime, TICK_NEVER, watch);

        poll(watch, COUNT_OF(watch), clock_timeout_ms(due_ns));
        if (clock_now_ns() > until_ns)
            runtime_end(guest->runtime);
    }
    see_off(guest);
}

/* The prompt's `record` is a switch, and a program's says which way. */
static bool obey(struct desk *desk, const char *line, struct error *err)
{
    if (text_starts_with(line, "record ") && !desk->session.station.restricted &&
        !recording_stop(&desk->session, err))
        return false;
    if (strcmp(line, "record none") == 0)
        return true;
    if (!orders_obey(desk, line, err))
        return false;
    if (!desk->screen->asking)
        screen_reload(desk->screen);
    desk->session.changed = true;
    return true;
}

static void carry_out_order(struct guest *guest)
{
    char *line = guest->order;
    struct error err = { 0 };

    guest->order = NULL;
    guest->obeyed = true;

    bool sound = obey(guest->desk, line, &err);

    guest->refused = !sound && guest->obeyed;
    guest->refusal = err;
    free(line);
}

uint64_t guest_step(struct guest *guest)
{
    if (!guest->runtime)
        return UINT64_MAX;

    struct desk *desk = guest->desk;
    const struct session *session = &desk->session;
    uint64_t horizon = guest->in_step ? session->origin->cursor : TICK_NEVER;
    struct pollfd watch[2];
    uint64_t due_ns = runtime_step(guest->runtime, horizon, watch);
    struct runtime_status status = runtime_status(guest->runtime);

    if (!guest->from_top && !guest->stopping && session->station.condition != CONDITION_LIVE &&
        status.now >= session->origin->cursor) {
        guest->stopping = true;
        runtime_end(guest->runtime);
    }
    if (!guest->is_prompt) {
        desk->session.station.program.line =
            status.place.script && is_listed(guest) ? place_line(status.place) : 0;
        set_state(desk, ROLE_GOOD,
                  label_printf("%s at %.24s", guest->asks ? "asking" : "running",
                               timebase_label(&status.info->timebase,
                                              timebase_time(&status.info->timebase, status.now), 4)
                                   .text));
    }
    if (status.over)
        see_off(guest);
    else if (guest->order)
        carry_out_order(guest);
    return guest->obeyed ? 0 : due_ns;
}
