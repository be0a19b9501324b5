/* Frame 13: the console's settings. Each field is the order of the same name. */
#include <string.h>

#include "frames/frames.h"

static const struct {
    const char *order;
    struct form_field field;
} settings[SETTINGS] = {
    { "source",
      { SETTING_SOURCE, "Source",
        "A capture's path, or a source such as test:board, sim:dualcpu, sim:mm1, sim:deadlock or "
        "sim:FILE.",
        .empty = "" } },
    { "source",
      { SETTING_RAW, "Raw probes", "For a file of bare samples: how many probes each has.",
        .empty = "the source says" } },
    { "source",
      { SETTING_RATE, "Raw rate", "For a capture that states none: its sample rate, such as 20MHz.",
        .empty = "the source says" } },
    { "interval",
      { SETTING_INTERVAL, "Interval",
        "One result every so long, such as 200ms, for displays that have none of their own.",
        .empty = "automatic" } },
    { "clock",
      { SETTING_CLOCK, "Clock",
        "An external sampling clock: all probes are read before each rise of this signal, and time "
        "counts in cycles.",
        .empty = "none" } },
    { "resample",
      { SETTING_RESAMPLE, "Resample",
        "An internal sampling clock: all probes are read at this rate, such as 2MHz.",
        .empty = "none" } },
    { "speed",
      { SETTING_SPEED, "Speed",
        "How fast a file or simulation plays: 1 is real time, 0.001 slow motion, and max flat out.",
        .empty = "max for a file, else 1" } },
    { "theme",
      { SETTING_THEME, "Theme", "The colours: the usual ones, or those of a green or amber tube.",
        .choices = SCREEN_THEMES } },
    { "printer",
      { SETTING_PRINTER, "Print to",
        "Where p prints a frame: a file to add it to, or | and a command, such as |lp",
        .empty = "probetop-frames.txt" } },
    { "diskette",
      { SETTING_DISKETTE, "Record to",
        "The diskette that r records on, and k keeps frames on. One that is there is never "
        "overwritten.",
        .empty = "a new probetop-N.dsk" } },
};

static void load(struct screen *screen)
{
    for (size_t i = 0; i < SETTINGS; i++)
        form_add(&screen->form, settings[i].field, screen->station->settings[i]);
}

static void typed(struct screen *screen, bool done)
{
    const struct form_field *fields = screen->form.fields;
    const struct form_field *field = form_selected(&screen->form);
    const char *setting = screen->station->settings[field->id];

    if (screen->choosing) {
        if (done)
            diskette_list_labelled(screen);
        return;
    }
    if (done && strcmp(field->text, setting ? setting : "") == 0)
        form_field_mark(form_selected(&screen->form), NULL);
    else if (done && field->id == SETTING_SOURCE)
        screen_order(screen, "source", field->text, NULL);
    else if (done && (field->id == SETTING_RAW || field->id == SETTING_RATE))
        screen_order(screen, "source", fields[SETTING_SOURCE].text, "--raw",
                     fields[SETTING_RAW].text, "--rate", fields[SETTING_RATE].text, NULL);
    else if (done)
        screen_order(screen, settings[field->id].order, field->text, NULL);
    screen->field_ordered = done;
}

/* One setting can change others, as a clock does the interval; a refused one stays as typed. */
static void obeyed(struct screen *screen, const struct error *err)
{
    if (!err) {
        screen_reload(screen);
    } else if (screen->field_ordered) {
        form_field_mark(form_selected(&screen->form), err);
        *screen->message.text = '\0';
    }
}

/* The list of diskettes takes the form's place. */
static bool act(struct screen *screen, enum action action)
{
    if (action == ACTION_DELETE || (action == ACTION_BACK && screen->choosing)) {
        screen->choosing = !screen->choosing;
        diskette_list_load(screen);
        return true;
    }
    return screen->choosing ? diskette_list_act(screen, action)
                            : screen_act_on_form(screen, action);
}

static void draw_fact(struct area *area, const char *name, const char *value)
{
    struct area row = area_take_top(area, 1);

    area_text(row, 2, 0, ROLE_DIM, name);
    area_text_tail(row, FORM_LABEL_WIDTH + 3, 0, row.width - FORM_LABEL_WIDTH - 4, ROLE_TEXT,
                   value);
}

static void draw_settings(struct screen *screen, struct area area)
{
    const struct station *station = screen->station;
    const struct model *model = station->model;
    const struct timebase *base = &model->info.timebase;
    char *source = memory_format("%s, %s probes", station->format,
                                 units_grouped(probes_pin_count(station->scope.probes)).text);

    area_text(area_take_top(&area, 1), 1, 0, ROLE_HEADING,
              station->restricted ? "Settings, on a restricted terminal" : "Settings");
    form_draw(area_take_top(&area, SETTINGS + 1), &screen->form, true, screen_form_typing(screen));
    form_draw_advice(area_take_top(&area, 3), &screen->form);
    area_fill(area_take_top(&area, 1), U'─', ROLE_AXIS);
    draw_fact(&area, "Reading", source);
    draw_fact(&area, "A tick", timebase_label(base, timebase_length(base, 1), 6).text);
    draw_fact(&area, "Length",
              model->info.length == TICK_NEVER
                  ? "open"
                  : timebase_label(base, timebase_length(base, model->info.length), 7).text);
    draw_fact(
        &area, "Lost data",
        model->gaps == 0
            ? "none"
            : label_printf("%s in %s gap%s",
                           timebase_label(base, timebase_length(base, model->gap_ticks), 4).text,
                           units_grouped(model->gaps).text, model->gaps == 1 ? "" : "s")
                  .text);
    draw_fact(&area, "Library", library_path(station->scope.library));
    free(source);
}

static void render(struct screen *screen, struct area area)
{
    (screen->choosing ? diskette_list_draw : draw_settings)(screen, area);
}

const struct frame_class utility_frame = {
    "utility",
    "Utility",
    "Source, interval, clock, speed, printer, diskettes. A new source or clock starts the "
    "measurements again; if it cannot be opened, the old one goes on.",
    (const struct binding[]){
        BIND_UP_DOWN("field", "choose a field"),
        { { PRESS_ENTER, ' ' }, ACTION_CHOOSE, "Enter", "change", "type or switch; also Space" },
        { { 'd' }, ACTION_DELETE, "d", "diskettes", "list the diskettes" },
        { { 'l' }, ACTION_RENAME, "l", NULL, "label one" },
        { { 'w' }, ACTION_INVERT, "w", NULL, "write-protect it, or undo that" },
        BIND_END },
    render,
    act,
    load,
    typed,
    obeyed,
    .role = FRAME_CONTROLS,
};
