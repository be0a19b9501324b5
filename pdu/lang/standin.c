#include "pdu/lang/standin.h"

#include <string.h>

#include "base/lines.h"
#include "base/text.h"
#include "frames/screen.h"
#include "pdu/console/defaults.h"
#include "pdu/output/messages.h"

struct standin {
    struct runtime *runtime;
    struct model *model;
    struct recorder *recorder;
    struct buffer early; /* states that were seen ahead of the cursor, as records */
};

void standin_free(struct standin *standin)
{
    if (!standin)
        return;
    recorder_close(standin->recorder, &(struct error){ 0 });
    model_free(standin->model);
    buffer_free(&standin->early);
    free(standin);
}

void standin_record(struct standin *standin, const struct plan *plan, const struct record *record)
{
    if (standin->recorder)
        recorder_take(standin->recorder, plan, record);
}

void standin_alert(struct standin *standin, uint64_t tick, const char *text)
{
    if (standin->recorder)
        recorder_alert(standin->recorder, tick, text);
}

void standin_grow(struct standin *standin)
{
    feed_grow_readings(standin->runtime->wires->feed, standin->model);
}

static void apply(struct standin *standin, const struct record *record)
{
    const struct model *model = standin->model;

    model_apply(standin->model, record);
    if (record->type == RECORD_GAP)
        standin_record(standin, NULL, record);
    for (size_t i = 0;
         record->type != RECORD_GAP && record->type != RECORD_STATUS && i < model->readings.count;
         i++)
        if (model->readings.items[i]->plan->unit == record->unit)
            standin_record(standin, model->readings.items[i]->plan, record);
}

/* Applies the states before that tick. */
static void catch_up(struct standin *standin, uint64_t tick)
{
    struct buffer *early = &standin->early;
    struct record_reader reader = { .input = { .next = early->bytes, .left = early->size } };
    size_t left = early->size;
    struct record state;

    for (; record_next(&reader, &state) && state.start < tick; left = reader.input.left)
        apply(standin, &state);
    buffer_drop(early, early->size - left);
    buffer_free(&reader.arrays);
}

static void forget_early(struct standin *standin, uint16_t unit)
{
    struct buffer all = standin->early;
    struct record_reader reader = { .input = { .next = all.bytes, .left = all.size } };
    struct record state;

    standin->early = (struct buffer){ 0 };
    while (record_next(&reader, &state))
        if (state.unit != unit)
            record_encode(&standin->early, &state);
    buffer_free(&reader.arrays);
    buffer_free(&all);
}

bool standin_take(struct standin *standin, const struct record *record, struct error *err)
{
    bool status = record->type == RECORD_STATUS;

    if (!status && record->type != RECORD_GAP &&
        (record->type == RECORD_BINNED || record->unit < UNIT_DISPLAYS ||
         record->unit >= UNIT_INTERVALS))
        return true;
    if (record->type == RECORD_STATE) {
        record_encode(&standin->early, record);
        return true;
    }
    catch_up(standin, status ? record->status.cursor + record->status.ended : record->end);
    apply(standin, record);
    return !status || !standin->recorder || recorder_sync(standin->recorder, err);
}

/* The DCU looks ahead for a program, and gives the displays' records only as its cursor moves. */
bool standin_sync(struct standin *standin, struct error *err)
{
    struct runtime *runtime = standin->runtime;
    struct feed *feed = runtime->wires->feed;

    if (!standin->recorder)
        return true;
    if (!feed_is_busy(feed) && feed->status.cursor < runtime->now &&
        !(wires_reach(runtime->wires, runtime->now, err) && feed_call(feed, err)))
        return false;
    return recorder_sync(standin->recorder, err);
}

static void start_unit(const struct standin *standin, struct plan *plan)
{
    if (!plan->display.options[DISPLAY_INTERVAL])
        plan->interval = standin->runtime->interval;
    EMIT(feed_code(standin->runtime->wires->feed), START, plan->unit, plan->interval.num,
         plan->interval.den);
}

/* Frees the display. It takes the place of `old`, unless that is NULL. */
static bool add(struct standin *standin, struct display display, const struct reading *old,
                struct error *err)
{
    struct feed *feed = standin->runtime->wires->feed;
    struct model *model = standin->model;
    uint16_t unit = UNIT_DISPLAYS;
    size_t index = 0;

    while (feed->units[unit].type)
        unit++;
    while (index < model->readings.count && model->readings.items[index] != old)
        index++;
    if (index == PLAN_UNITS)
        error_set(err, "that is more than the limit of %d displays; take some out of the library",
                  PLAN_UNITS);

    uint64_t states = display_number(&display, DISPLAY_COUNT, MODEL_STATES_AN_INTERVAL);
    struct plan *plan = index < PLAN_UNITS ? feed_plan(feed, &display, unit, states, err) : NULL;

    display_free(&display);
    if (!plan)
        return false;
    if (old) {
        forget_early(standin, old->plan->unit);
        feed_drop(feed, old->plan->unit);
        reading_free(model->readings.items[index]);
        model->readings.items[index] = reading_new(plan);
    } else {
        ARRAY_PUSH(model->readings, reading_new(plan));
    }
    start_unit(standin, plan);
    return true;
}

static bool add_default(struct standin *standin, enum display_kind kind, struct error *err)
{
    return model_find(standin->model, kind, 0) ||
           add(standin, defaults_display(standin->runtime->wires->feed->probes, NULL, kind), NULL,
               err);
}

static bool add_all(struct standin *standin, struct error *err)
{
    const struct library *library = standin->runtime->library;
    struct display display;
    bool sound = true;

    for (size_t i = 0; sound && i < library_line_count(library); i++)
        if (library_shows(library, i))
            sound = add(standin, display_copy(&library_line(library, i)->display), NULL, err) ||
                    FAIL_AT(err, "%s:%zu", library_path(library), i + 1);

    char *lines =
        memory_text(standin->model->readings.count ? "" : standin->runtime->info->displays);

    for (char *rest = lines; sound && *rest;)
        if (plan_take_suggestion(lines_next(&rest), &standin->runtime->wires->feed->scope, true,
                                 &display))
            sound = add(standin, display, NULL, err);
    free(lines);
    return sound && (standin->model->readings.count == PLAN_UNITS ||
                     add_default(standin, DISPLAY_ACTIVITY, err));
}

bool standin_stop_recording(struct standin *standin, struct error *err)
{
    bool sound = recorder_close(standin->recorder, err);

    standin->recorder = NULL;
    return sound;
}

/* Intervals start anew, so that the diskette holds nothing from before or after its time. */
static void restart_units(struct standin *standin)
{
    for (size_t i = 0; i < standin->model->readings.count; i++) {
        struct plan *plan = standin->model->readings.items[i]->plan;

        if (plan->display.kind == DISPLAY_STATE)
            continue;
        EMIT(feed_code(standin->runtime->wires->feed), STOP, plan->unit);
        start_unit(standin, plan);
    }
}

static bool reach(struct standin *standin, bool restart, struct error *err)
{
    struct runtime *runtime = standin->runtime;

    if (!wires_reach(runtime->wires, runtime->now, err))
        return false;
    if (restart)
        restart_units(standin);
    if (!feed_call(runtime->wires->feed, err))
        return false;
    catch_up(standin, runtime->now + 1);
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
    standin->recorder = recorder_open(&settings, runtime->settings.source.name, runtime->info,
                                      runtime->library, err);
    if (standin->recorder)
        recorder_begin_at(standin->recorder, runtime->now);
    return standin->recorder != NULL;
}

bool standin_start(struct runtime *runtime, struct error *err)
{
    struct standin *standin = runtime->standin = NEW(struct standin);
    const char *path = runtime->settings.diskette.path;

    standin->runtime = runtime;
    standin->model = model_new(runtime->settings.source.name, runtime->info);
    return wires_reach(runtime->wires, runtime->now, err) && add_all(standin, err) &&
           reach(standin, false, err) && (!path || record(standin, path, err));
}

bool standin_set_interval(struct standin *standin, struct error *err)
{
    return reach(standin, true, err);
}

static bool trigger(struct standin *standin, struct error *err)
{
    if (!reach(standin, false, err) || !add_default(standin, DISPLAY_STATE, err))
        return false;

    /* The states ahead of now wait behind the one that is asked for. */
    struct buffer ahead = standin->early;

    standin->early = (struct buffer){ 0 };
    EMIT(feed_code(standin->runtime->wires->feed), SAMPLE,
         model_find(standin->model, DISPLAY_STATE, 0)->plan->unit);

    bool sound = reach(standin, false, err);

    buffer_free(&standin->early);
    standin->early = ahead;
    return sound;
}

bool standin_obey(struct standin *standin, const char *line, struct error *err)
{
    word_list words = { 0 };
    struct display display;
    bool sound = words_split(line, &words, err);
    const char *first = words.count ? words.items[0] : "";

    if (sound && display_find_kind(first) < DISPLAY_KINDS)
        sound = reach(standin, false, err) && display_parse(line, &display, err) &&
                add(standin, display, model_find(standin->model, display.kind, 0), err) &&
                reach(standin, false, err);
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
    enum frame_id id = frame_find(frame);
    const struct reading *reading = NULL;

    if (id > FRAME_WORDMAP)
        return FAIL(err, "outside the console, the frames are activity, history, state, spectrum "
                         "and wordmap");
    if (!reach(standin, false, err))
        return false;
    for (size_t i = 0; (reading = model_find(standin->model, (enum display_kind)id, i)); i++)
        picture_print(standin->model, reading, (struct view){ 0 }, SCREEN_WIDTH_LEAST,
                      terminal_is_ascii(), out);
    return out->size > 0 ||
           FAIL(err, "there is no %s display; put one in the library, or write order \"%s SIGNAL\"",
                measurements[id]->name, measurements[id]->name);
}
