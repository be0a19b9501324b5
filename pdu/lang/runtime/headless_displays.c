#include "pdu/lang/runtime/headless_displays.h"

#include <string.h>

#include "base/text.h"
#include "frames/screen.h"
#include "pdu/measure/displays.h"
#include "pdu/output/messages.h"

struct standin {
    struct runtime *runtime;
    struct displays *displays;
    struct recorder *recorder;
};

void standin_free(struct standin *standin)
{
    if (!standin)
        return;
    recorder_close(standin->recorder, &(struct error){ 0 });
    displays_free(standin->displays);
    free(standin);
}

void standin_take(struct standin *standin, const struct entry *entry)
{
    if (standin->recorder)
        recorder_take(standin->recorder, entry->plan, &entry->record);
}

bool standin_commit(struct standin *standin, struct error *err)
{
    return !standin->recorder || recorder_sync(standin->recorder, err);
}

/* The DCU looks ahead for a program, and gives the displays' records only as its cursor moves. */
bool standin_sync(struct standin *standin, struct error *err)
{
    struct runtime *runtime = standin->runtime;
    bool behind = standin->recorder && !wires_are_busy(runtime->wires) &&
                  runtime->origin->cursor < runtime->now;

    return (!behind || (runtime_reach(runtime, err) && origin_sync(runtime->origin, err))) &&
           standin_commit(standin, err);
}

void standin_alert(struct standin *standin, uint64_t tick, const char *text)
{
    if (standin->recorder)
        recorder_alert(standin->recorder, tick, text);
}

bool standin_stop_recording(struct standin *standin, struct error *err)
{
    bool sound = recorder_close(standin->recorder, err);

    standin->recorder = NULL;
    return sound;
}

/* With `restart`, intervals start anew, as a diskette holds nothing from outside its time. */
static bool reach(struct standin *standin, bool restart, struct error *err)
{
    struct runtime *runtime = standin->runtime;

    if (!runtime_reach(runtime, err) || (restart && !displays_restart(standin->displays, err)) ||
        !origin_sync(runtime->origin, err))
        return false;
    if (runtime->wires)
        wires_release_states(runtime->wires, runtime->now);
    return true;
}

static bool record(struct standin *standin, const char *path, struct error *err)
{
    struct runtime *runtime = standin->runtime;
    struct recorder_settings settings = runtime->settings.diskette;

    if (!reach(standin, runtime->now > runtime->stretch.start, err) ||
        !standin_stop_recording(standin, err))
        return false;
    settings.path = path;
    if (!path)
        return true;
    standin->recorder =
        recorder_open(&settings, runtime->origin->name, runtime->info, runtime->library, err);
    if (standin->recorder)
        recorder_begin_at(standin->recorder, runtime->now);
    return standin->recorder != NULL;
}

static struct ratio interval_of(const struct runtime *runtime)
{
    return runtime->interval_given || runtime->wires ? runtime->interval : RATIO(0, 1);
}

bool standin_start(struct runtime *runtime, struct error *err)
{
    struct standin *standin = runtime->standin = NEW(struct standin);
    const char *path = runtime->settings.diskette.path;

    standin->runtime = runtime;
    standin->displays = displays_new(
        runtime->origin, interval_of(runtime),
        (struct defaults){ .strict = runtime->wires != NULL, .needed = 1U << DISPLAY_ACTIVITY });
    return runtime_reach(runtime, err) && displays_welcome(standin->displays, err) &&
           reach(standin, false, err) && (!path || record(standin, path, err));
}

bool standin_set_interval(struct standin *standin, struct error *err)
{
    standin->displays->interval = interval_of(standin->runtime);
    return reach(standin, true, err);
}

/* It takes the place of the first of its kind. Frees the display. */
static bool put(struct standin *standin, struct display display, struct error *err)
{
    const struct reading *old = model_find(standin->displays->model, display.kind, 0);
    bool sound = reach(standin, false, err) &&
                 displays_put(standin->displays, old, &display, err) && reach(standin, false, err);

    display_free(&display);
    return sound;
}

static bool trigger(struct standin *standin, struct error *err)
{
    const struct model *model = standin->displays->model;

    if (!(model_find(model, DISPLAY_STATE, 0)
              ? reach(standin, false, err)
              : put(standin, defaults_display(standin->runtime->origin, NULL, DISPLAY_STATE), err)))
        return false;

    struct measurement *state =
        displays_measurement(standin->displays, model_find(model, DISPLAY_STATE, 0));

    state->wants_sample = true;

    bool sound = reach(standin, false, err);

    state->wants_sample = false;
    return sound;
}

bool standin_obey(struct standin *standin, const char *line, struct error *err)
{
    word_list words = { 0 };
    struct display display;
    bool sound = words_split(line, &words, err);
    const char *first = words.count ? words.items[0] : "";

    if (sound && display_find_kind(first) < DISPLAY_KINDS)
        sound = display_parse(line, &display, err) && put(standin, display, err);
    else if (sound && !standin->runtime->wires && text_is_one_of(first, "trigger record"))
        sound = FAIL(err, "%s needs wires, and this source holds only results", first);
    else if (sound && strcmp(first, "trigger") == 0)
        sound = trigger(standin, err);
    else if (sound && strcmp(first, "record") == 0 && !standin->runtime->settings.restricted)
        sound = record(
            standin, words.count > 1 && strcmp(words.items[1], "none") != 0 ? words.items[1] : NULL,
            err);
    else if (sound)
        sound = FAIL(err,
                     "\"%.40s\" needs the console; run the program in its frame 16. Elsewhere an "
                     "order sets a display up, as in \"spectrum irq --bin 1us\"",
                     first);
    words_free(&words);
    return sound;
}

bool standin_print(struct standin *standin, const char *frame, struct buffer *out,
                   struct error *err)
{
    const struct frame_class *class = frame_table[frame_find(frame)];
    const struct model *model = standin->displays->model;
    const struct reading *reading = NULL;

    if (class->role != FRAME_SHOWS)
        return FAIL(err, "outside the console, the frames are %s", display_kind_list().text);
    if (!reach(standin, false, err))
        return false;
    FOR_EACH_BIT (kind, class->kinds)
        for (size_t i = 0; (reading = model_find(model, (enum display_kind)kind, i)); i++)
            picture_print(model, reading, (struct view){ 0 }, SCREEN_WIDTH_LEAST,
                          terminal_is_ascii(), out);
    return out->size > 0 ||
           FAIL(err, "there is no %s display; put one in the library, or write order \"%s SIGNAL\"",
                class->name, class->name);
}
