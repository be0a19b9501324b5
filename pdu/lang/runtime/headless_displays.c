#include "pdu/lang/runtime/headless_displays.h"

#include <string.h>

#include "base/text.h"
#include "frames/screen.h"
#include "pdu/lang/runtime/program_evidence.h"
#include "pdu/measure/displays.h"
#include "pdu/output/messages.h"

struct headless_displays {
    struct runtime *runtime;
    struct displays *displays;
    struct recorder *recorder;
};

void headless_displays_free(struct headless_displays *headless)
{
    if (!headless)
        return;
    recorder_abandon(headless->recorder, headless->runtime->settings.host.notes);
    displays_free(headless->displays);
    free(headless);
}

struct recorder *headless_displays_recorder(const struct headless_displays *headless)
{
    return headless->recorder;
}

void headless_displays_take(struct headless_displays *headless, const struct entry *entry)
{
    if (headless->recorder)
        recorder_take(headless->recorder, entry->plan, &entry->record);
}

bool headless_displays_commit(struct headless_displays *headless, struct error *err)
{
    return !headless->recorder || recorder_sync(headless->recorder, err);
}

/* The DCU looks ahead for a program, and gives the displays' records only as its cursor moves. */
bool headless_displays_sync(struct headless_displays *headless, struct error *err)
{
    struct runtime *runtime = headless->runtime;
    bool behind = headless->recorder && !wires_are_busy(runtime->wires) &&
                  runtime->origin->cursor < runtime->now;

    return (!behind || (runtime_reach(runtime, err) && origin_sync(runtime->origin, err))) &&
           headless_displays_commit(headless, err);
}

void headless_displays_alert(struct headless_displays *headless, uint64_t tick, const char *text)
{
    if (headless->recorder)
        recorder_alert(headless->recorder, tick, text);
}

bool headless_displays_stop_recording(struct headless_displays *headless, struct error *err)
{
    struct recorder *recorder = headless->recorder;

    headless->recorder = NULL;
    if (!headless->runtime->failed)
        return recorder_close_if_used(recorder, err);
    recorder_abandon(recorder, headless->runtime->settings.host.notes);
    return true;
}

/* With `restart`, intervals start anew, as a diskette holds nothing from outside its time. */
static bool reach(struct headless_displays *headless, bool restart, struct error *err)
{
    struct runtime *runtime = headless->runtime;

    if (!runtime_reach(runtime, err) || (restart && !displays_restart(headless->displays, err)) ||
        !origin_sync(runtime->origin, err))
        return false;
    if (runtime->wires)
        wires_release_states(runtime->wires, runtime->now);
    return true;
}

static bool record(struct headless_displays *headless, const char *path, struct error *err)
{
    struct runtime *runtime = headless->runtime;
    struct recorder_settings settings = runtime->settings.diskette;

    if (!reach(headless, runtime->now > runtime->range.start, err) ||
        !program_evidence_finish(runtime, err) || !headless_displays_stop_recording(headless, err))
        return false;
    settings.path = path;
    if (!path)
        return true;
    headless->recorder =
        recorder_open(&settings, runtime->origin->name, runtime->info, runtime->library, err);
    if (headless->recorder)
        recorder_begin_at(headless->recorder, runtime->now);
    return headless->recorder && program_evidence_follow(runtime, err);
}

static struct ratio interval_of(const struct runtime *runtime)
{
    return runtime->interval_given || runtime->wires ? runtime->interval : RATIO(0, 1);
}

bool headless_displays_start(struct runtime *runtime, struct error *err)
{
    struct headless_displays *headless = runtime->headless = NEW(struct headless_displays);
    const char *path = runtime->settings.diskette.path;

    headless->runtime = runtime;
    headless->displays = displays_new(
        runtime->origin, interval_of(runtime),
        (struct defaults){ .strict = runtime->wires != NULL, .needed = 1U << DISPLAY_ACTIVITY });
    return runtime_reach(runtime, err) && displays_welcome(headless->displays, err) &&
           reach(headless, false, err) && (!path || record(headless, path, err));
}

bool headless_displays_set_interval(struct headless_displays *headless, struct error *err)
{
    headless->displays->interval = interval_of(headless->runtime);
    return reach(headless, true, err);
}

/* It takes the place of the first of its kind. Frees the display. */
static bool put(struct headless_displays *headless, struct display display, struct error *err)
{
    const struct reading *old = model_find(headless->displays->model, display.kind, 0);
    bool ok = reach(headless, false, err) && displays_put(headless->displays, old, &display, err) &&
              program_evidence_follow(headless->runtime, err) && reach(headless, false, err);

    display_free(&display);
    return ok;
}

static bool trigger(struct headless_displays *headless, struct error *err)
{
    const struct model *model = headless->displays->model;

    if (!(model_find(model, DISPLAY_STATE, 0)
              ? reach(headless, false, err)
              : put(headless, defaults_display(headless->runtime->origin, NULL, DISPLAY_STATE),
                    err)))
        return false;

    struct measurement *state =
        displays_measurement(headless->displays, model_find(model, DISPLAY_STATE, 0));

    state->wants_sample = true;

    bool ok = reach(headless, false, err);

    state->wants_sample = false;
    return ok;
}

bool headless_displays_obey(struct headless_displays *headless, const char *line, struct error *err)
{
    word_list words = { 0 };
    struct display display;
    bool ok = words_split(line, &words, err);
    const char *first = words.count ? words.items[0] : "";

    if (ok && display_find_kind(first) < DISPLAY_KINDS)
        ok = display_parse(line, &display, err) && put(headless, display, err);
    else if (ok && !headless->runtime->wires && text_is_one_of(first, "trigger record"))
        ok = FAIL(err, "%s needs wires, and this source holds only results", first);
    else if (ok && strcmp(first, "trigger") == 0)
        ok = trigger(headless, err);
    else if (ok && strcmp(first, "record") == 0 && !headless->runtime->settings.restricted)
        ok = record(headless,
                    words.count > 1 && strcmp(words.items[1], "none") != 0 ? words.items[1] : NULL,
                    err);
    else if (ok)
        ok = FAIL(err,
                  "\"%.40s\" needs the console; run the program in its frame 16. Elsewhere an "
                  "order sets a display up, as in \"spectrum irq --bin 1us\"",
                  first);
    words_free(&words);
    return ok;
}

bool headless_displays_print(struct headless_displays *headless, const char *frame,
                             struct buffer *out, struct error *err)
{
    const struct frame_class *class = frame_table[frame_find(frame)];
    const struct model *model = headless->displays->model;
    const struct reading *reading = NULL;

    if (class->role != FRAME_SHOWS)
        return FAIL(err, "outside the console, the frames are %s", display_kind_list().text);
    if (!reach(headless, false, err))
        return false;
    FOR_EACH_BIT (kind, class->kinds)
        for (size_t i = 0; (reading = model_find(model, (enum display_kind)kind, i)); i++)
            picture_print(model, reading, (struct view){ 0 }, SCREEN_WIDTH_MIN, terminal_is_ascii(),
                          out);
    return out->size > 0 ||
           FAIL(err, "there is no %s display; put one in the library, or write order \"%s SIGNAL\"",
                class->name, class->name);
}
