#include "pdu/console/orders/program_instance.h"

#include <string.h>

#include "base/text.h"
#include "pdu/console/orders/printer.h"
#include "pdu/console/orders/transcript.h"
#include "pdu/console/session/recording.h"

#define LEAVING_NS (200 * NS_PER_MS)

static struct label moment(const struct program_instance *instance, uint64_t tick)
{
    return timebase_moment(&runtime_status(instance->runtime).info->timebase, tick);
}

static void print(void *context, const char *text, uint64_t tick)
{
    struct program_instance *instance = context;
    struct desk *desk = instance->desk;
    char *alert = tick == TICK_NEVER
                      ? NULL
                      : memory_format("Alert at %s: %s", moment(instance, tick).text, text);

    transcript_add_at(desk, alert ? ROLE_WARNING : ROLE_TEXT, tick, alert ? alert : text);
    if (alert)
        screen_alert(desk->screen, ROLE_WARNING, tick, alert);
    else if (instance->is_prompt)
        screen_say(desk->screen, ROLE_TEXT, "%s", text);
    if (alert && desk->session.recorder && instance->live)
        recorder_alert(desk->session.recorder, tick, text);
    free(alert);
}

static struct recorder *recorder_of(void *context)
{
    const struct program_instance *instance = context;

    return instance->live ? instance->desk->session.recorder : NULL;
}

static void say_note(void *context, const char *text)
{
    struct program_instance *instance = context;

    transcript_add(instance->desk, ROLE_DIM, text);
    if (instance->is_prompt)
        screen_say(instance->desk->screen, ROLE_WARNING, "%s", text);
}

static bool is_listed(const struct program_instance *instance)
{
    return instance->text &&
           strcmp(instance->text, typing_text(&instance->desk->screen->worksheet.editor.typing)) ==
               0;
}

static void describe(const struct program_instance *instance, const struct faults *faults,
                     struct error *err)
{
    *err = faults->first;
    if (faults->first_line && !instance->is_prompt)
        error_prefix(err, "Line %zu", faults->first_line);
}

static void point_at(const struct program_instance *instance, const struct faults *faults)
{
    struct worksheet *sheet = &instance->desk->screen->worksheet;

    if (!faults->first_line || !is_listed(instance))
        return;
    sheet->faulty_line = faults->first_line;
    if (!sheet->typing)
        editor_go_to(&sheet->editor, faults->first_line, faults->first_at);
}

static void report(void *context, const struct faults *faults, bool passing)
{
    struct program_instance *instance = context;
    struct error err;

    describe(instance, faults, &err);
    if (passing) {
        uint64_t now = runtime_status(instance->runtime).now;

        transcript_add_at(instance->desk, ROLE_ERROR, now, err.text);
        screen_alert(instance->desk->screen, ROLE_ERROR, now, err.text);
        return;
    }
    transcript_add(instance->desk, ROLE_ERROR, faults_text(faults));
    screen_say(instance->desk->screen, ROLE_ERROR, "%s", err.text);
    point_at(instance, faults);
}

static enum reply input(void *context, const char *question, char **line, struct error *err)
{
    struct program_instance *instance = context;

    (void)err;
    if (!instance->asks) {
        transcript_add(instance->desk, ROLE_VALUE, *question ? question : "?");
        screen_say(instance->desk->screen, ROLE_WARNING, "%s%sIn frame 16, Enter answers.",
                   question, *question ? "  " : "");
    }
    *line = instance->answer;
    instance->answer = NULL;
    instance->asks = !*line;
    return *line ? REPLY_DONE : REPLY_LATER;
}

/* It is carried out between steps, since it may end the very runtime that gave it. */
static enum reply order(void *context, const char *line, struct error *err)
{
    struct program_instance *instance = context;

    if (!instance->obeyed) {
        free(instance->order);
        instance->order = memory_text(line);
        return REPLY_LATER;
    }
    instance->obeyed = false;
    *err = instance->refusal;
    return instance->refused ? REPLY_FAULT : REPLY_DONE;
}

static bool print_frame(void *context, const char *name, struct buffer *out, struct error *err)
{
    const struct desk *desk = ((struct program_instance *)context)->desk;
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
    const struct session *session = &((struct program_instance *)context)->desk->session;

    return !session->go_on || session->go_on(session->notes.context);
}

void program_instance_close(struct program_instance *instance)
{
    runtime_free(instance->runtime);
    free(instance->source);
    free(instance->clock);
    free(instance->interval);
    free(instance->text);
    free(instance->order);
    free(instance->answer);
    words_free(&instance->arguments);
    *instance = (struct program_instance){ 0 };
}

/* A file is read from its start. A running simulation is joined where the displays are. */
static void choose_source(struct program_instance *instance, struct runtime_settings *settings)
{
    const struct session *session = &instance->desk->session;
    const struct station *station = &session->station;
    const struct origin *wires =
        !instance->desk->player && session_has_wires(session) ? session->origin : NULL;
    struct origin_settings *origin = &settings->origin;
    const char *const *options = session->call->options;

    instance->source = memory_text(instance->desk->player ? station->playback.model->source
                                                          : station->settings[SETTING_SOURCE]);
    instance->live = !instance->desk->player;
    instance->from_top = !wires || wires->info->kind == SOURCE_FILE || session_can_replay(session);
    origin->source.name = instance->source;
    if (!wires)
        return;
    instance->in_step = !instance->from_top && wires->info->kind == SOURCE_SIMULATED;
    origin->link = wires->link;
    origin->source = session->source;
    origin->source.name = instance->source;
    origin->source.clock = instance->clock = memory_text(station->settings[SETTING_CLOCK]);
    settings->interval = instance->interval = memory_text(station->settings[SETTING_INTERVAL]);
    origin->from = instance->in_step ? wires->cursor : 0;
    settings->follows = !instance->from_top;
    if (instance->from_top && strcmp(instance->source, session->given_source) == 0 &&
        wires->info->timebase.cycles == session->given_in_cycles) {
        origin->start = options[OPTION_START];
        origin->length = options[OPTION_FOR];
    }
}

bool program_instance_open(struct desk *desk, struct program_instance *instance, struct error *err)
{
    const struct station *station = &desk->session.station;
    bool prompt = instance == &desk->prompt;
    struct runtime_settings settings = {
        .host = { .context = instance,
                  .print = print,
                  .report = report,
                  .input = input,
                  .order = order,
                  .frame = print_frame,
                  .recorder = recorder_of,
                  .go_on = go_on,
                  .notes = &instance->notes },
        .origin = { .channel = prompt ? CHANNEL_PROMPT : CHANNEL_PROGRAM },
        .arguments = &instance->arguments,
        .restricted = station->restricted,
        .interactive = prompt,
    };

    if (!desk->player && station->condition != CONDITION_LIVE &&
        !session_can_replay(&desk->session))
        return FAIL(
            err,
            "the source is not running, so a program has nothing to measure; R starts it again");
    *instance = (struct program_instance){ .desk = desk,
                                           .notes = { say_note, instance },
                                           .is_prompt = prompt };
    choose_source(instance, &settings);
    instance->runtime = runtime_new(&settings);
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

bool program_instance_enter(struct program_instance *instance, const char *name, const char *text,
                            struct error *err)
{
    struct faults faults = { 0 };
    bool ok = runtime_enter(instance->runtime, script_new(name, text),
                            instance->desk->session.library, &faults);

    if (!ok) {
        describe(instance, &faults, err);
        point_at(instance, &faults);
    }
    if (!ok && !instance->is_prompt) {
        transcript_add(instance->desk, ROLE_ERROR, faults_text(&faults));
        set_state(instance->desk, ROLE_ERROR, label_printf("not run"));
    }
    faults_clear(&faults);
    return ok;
}

static void report_end_and_close(struct program_instance *instance)
{
    struct runtime_status status = runtime_status(instance->runtime);
    struct desk *desk = instance->desk;

    if (!instance->is_prompt) {
        desk->session.station.program.line = 0;
        set_state(desk, status.exit_status ? ROLE_ERROR : ROLE_DIM,
                  label_printf("%s at %.24s, status %d", instance->stopping ? "stopped" : "ended",
                               moment(instance, status.now).text, status.exit_status % 256));
    }
    program_instance_close(instance);
}

/* Gives its finally blocks a moment. */
void program_instance_end(struct program_instance *instance)
{
    uint64_t until_ns = clock_now_ns() + LEAVING_NS;
    struct pollfd watch[2];

    if (!instance->runtime)
        return;
    instance->stopping = true;
    runtime_end(instance->runtime);
    while (!runtime_status(instance->runtime).over) {
        uint64_t due_ns = runtime_step(instance->runtime, TICK_NEVER, watch);

        poll(watch, COUNT_OF(watch), clock_timeout_ms(due_ns));
        if (clock_now_ns() > until_ns)
            runtime_end(instance->runtime);
    }
    report_end_and_close(instance);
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

static void carry_out_order(struct program_instance *instance)
{
    char *line = instance->order;
    struct error err = { 0 };

    instance->order = NULL;
    instance->obeyed = true;

    bool ok = obey(instance->desk, line, &err);

    instance->refused = !ok && instance->obeyed;
    instance->refusal = err;
    free(line);
}

uint64_t program_instance_step(struct program_instance *instance)
{
    if (!instance->runtime)
        return UINT64_MAX;

    struct desk *desk = instance->desk;
    const struct session *session = &desk->session;
    uint64_t horizon = instance->in_step ? session->origin->cursor : TICK_NEVER;
    struct pollfd watch[2];
    uint64_t due_ns = runtime_step(instance->runtime, horizon, watch);
    struct runtime_status status = runtime_status(instance->runtime);

    if (!instance->from_top && !instance->stopping &&
        session->station.condition != CONDITION_LIVE && status.now >= session->origin->cursor) {
        instance->stopping = true;
        runtime_end(instance->runtime);
    }
    if (!instance->is_prompt) {
        desk->session.station.program.line =
            status.place.script && is_listed(instance) ? place_line(status.place) : 0;
        set_state(desk, ROLE_GOOD,
                  label_printf("%s at %.24s", instance->asks ? "asking" : "running",
                               timebase_label(&status.info->timebase,
                                              timebase_time(&status.info->timebase, status.now), 4)
                                   .text));
    }
    if (status.over)
        report_end_and_close(instance);
    else if (instance->order)
        carry_out_order(instance);
    return instance->obeyed ? 0 : due_ns;
}
