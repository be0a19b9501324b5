/*
 * The console without its terminal: state and keys in, cells and orders out. An order is a line
 * for the : prompt, so whatever a frame can have done, the operator can also type.
 */
#pragma once

#include "frames/diagnosis.h"
#include "frames/overview/listing.h"
#include "frames/picture.h"
#include "frames/widgets/choices.h"
#include "frames/widgets/editor.h"
#include "frames/widgets/form.h"
#include "frames/widgets/probe_tree.h"

enum { SCREEN_WIDTH_MIN = 80, SCREEN_HEIGHT_MIN = 24 };

/* Users know a frame by its id + 1. */
enum frame_id {
    FRAME_ACTIVITY,
    FRAME_HISTORY,
    FRAME_STATE,
    FRAME_SPECTRUM,
    FRAME_WORDMAP,
    FRAME_ACTIVITY_SETUP,
    FRAME_HISTORY_SETUP,
    FRAME_STATE_SETUP,
    FRAME_SPECTRUM_SETUP,
    FRAME_PROBES,
    FRAME_PANEL,
    FRAME_LIBRARY,
    FRAME_UTILITY,
    FRAME_PLAYBACK,
    FRAME_DIAGNOSTICS,
    FRAME_PROGRAM,
    FRAMES
};

enum setting {
    SETTING_SOURCE,
    SETTING_RAW,
    SETTING_RATE,
    SETTING_INTERVAL,
    SETTING_CLOCK,
    SETTING_RESAMPLE,
    SETTING_SPEED,
    SETTING_THEME,
    SETTING_PRINTER,
    SETTING_DISKETTE,
    SETTINGS
};

#define SCREEN_THEMES "default|green|amber"

enum condition { CONDITION_LIVE, CONDITION_ENDED, CONDITION_FAILED, CONDITION_DCU_DIED };

static inline bool condition_is_fault(enum condition condition)
{
    return condition == CONDITION_FAILED || condition == CONDITION_DCU_DIED;
}

/* The diskette that is being played. All zeros while there is none. */
struct playback {
    struct model *model; /* its source is the diskette's path, and its cursor the present time */
    const char *label, *source;
    uint64_t first, last;
    uint64_t loaded_from; /* the displays have nothing from before this tick */
    bool playing, damaged;
    double progress;      /* as a station's, on the way to where it was sent */
    const char *activity; /* such as "paused at" */
    struct label speed;
    struct error event; /* the damage, or else the last alert, gap or kept frame */
    uint64_t event_at;  /* its tick */
    char *kept;         /* the text of a frame that was kept at the present time; or NULL */
};

struct diskette_list_item {
    char *path, *label, *source;
    struct label length;
    uint64_t size;
    bool protected;
};

/* A node of a fleet. All of it is borrowed. */
struct fleet_member {
    const char *name, *source;
    const word_list *groups;
    bool stale;
};

struct output_line {
    char *text;
    enum role role;
    uint64_t tick; /* of an alert; else TICK_NEVER */
};

/* What programs have printed, and how the one of frame 16 is doing. */
struct program_run {
    ARRAY(struct output_line) output;
    struct label state;
    enum role state_role;
    size_t line; /* at which it stands, in the text that is shown; or 0 */
    bool asks;   /* it waits for a typed line */
};

/* What the console tells the frames. It owns all of this, and keeps it up to date. */
struct station {
    struct model *model; /* as it is being measured */
    struct model *held;  /* a copy that is shown instead; or NULL */
    struct scope scope;
    const char *format;
    char *settings[SETTINGS]; /* as typed; NULL where not set */
    struct ratio interval;    /* in ticks, of displays that state none */
    enum condition condition;
    struct error failure; /* behind the last two conditions */
    double progress;      /* from 0 to 1, while a file is read flat out; else -1 */
    bool indexing;        /* it has been measured, and is read for its waveform */
    double indexed;       /* as far as that share */
    bool restricted, recording;
    /* Of the signals that the screen wishes to preview: their activity, and their levels. */
    struct reading *preview, *levels;
    struct diagnosis diagnosis;
    struct playback playback; /* shown in place of both models */
    ARRAY(struct diskette_list_item) diskette_list;
    struct program_run program;
    bool fleet, servers_away; /* the source is one, and so has no wires */
    ARRAY(struct fleet_member) nodes;
};

struct screen;
struct wave_pane;

enum frame_role {
    FRAME_CONTROLS,
    FRAME_SHOWS,   /* a display */
    FRAME_SETS_UP, /* one; this and the next need wires */
    FRAME_WIRES,
};

struct frame_class {
    const char *name, *title;
    const char *about; /* for the help; the menu shows its first sentence */
    const struct binding *keys;
    /* No I/O, clock or curses here. The area clips, so any size is safe. */
    void (*render)(struct screen *screen, struct area area);
    /* The rest may be NULL. False leaves the action to the global keys. */
    bool (*act)(struct screen *screen, enum action action);
    /* The frame is entered, or what it shows has been set up anew. */
    void (*load)(struct screen *screen);
    /* The text that it asked for has changed, or with `done`, has been entered. */
    void (*typed)(struct screen *screen, bool done);
    /* Its last order has been carried out; `err` is NULL unless that failed. */
    void (*obeyed)(struct screen *screen, const struct error *err);
    enum frame_role role;
    unsigned kinds; /* a bit for each kind of display that it shows or sets up */
    /* A SPOT_ITEM or SPOT_TIME that render() made has been clicked. May be NULL. */
    void (*pick)(struct screen *screen, const struct spot *spot);
};

extern const struct frame_class *const frame_table[FRAMES];
extern const struct binding screen_keys[];

/* What the Panel frame is building. */
struct panel_draft {
    char *texts[16]; /* by field */
    uint16_t table;
    uint64_t column;
    char *expression;
    char *saved_as; /* its name in the library, if it is there */
    bool ok;
    struct error verdict;
};

/* The program that frame 16 lists. The texts may be NULL. */
struct worksheet {
    struct editor editor;
    char *path, *saved; /* its file, and the text that that had */
    struct worksheet_version {
        char *text, *path, *saved;
    } before; /* the last edit */
    bool typing;
    size_t faulty_line; /* or 0 */
    size_t scrolled;    /* lines of output below the last that is shown */
};

/* Where Esc leads back to. */
struct waypoint {
    enum frame_id frame;
    enum display_kind kind;
    size_t shown;
    bool wave; /* whether frame 3 showed that */
};

/* Or an expectation that has failed. */
struct alert {
    uint64_t tick;
    char *text;
};

/* What the waveform is to show. All is borrowed, and all but the ticks may be NULL. */
struct wave_target {
    const word_list *rows;   /* signals, words and buses; */
    const struct plan *plan; /* or what this measures, with its names; or the rows stay */
    /* In the source's ticks. An empty range is a moment, and an end of TICK_NEVER the whole run. */
    struct time_range ticks;
    const char *caption; /* such as "longest irq to isr" */
    bool to_error;       /* on to the first bus error from the start of the ticks */
};

struct screen {
    const struct station *station;
    enum frame_id frame;
    enum display_kind kind; /* of the display that was last seen */
    size_t shown[DISPLAY_KINDS];
    struct view views[DISPLAY_KINDS];
    int width, height; /* of the frame's own area, when it was last drawn */

    ARRAY(struct waypoint) trail;
    struct wave_pane *wave;
    struct overview_view overview;
    ARRAY(struct alert) alerts; /* the latest */
    spot_list spots;            /* of the last picture */
    int pointer_x, pointer_y;   /* in that, while a press of the mouse is answered; else -1 */

    enum { OVERLAY_NONE, OVERLAY_HELP, OVERLAY_MENU } overlay;
    bool calendar;  /* moments are times of day, where the source knows those */
    bool menu_tens; /* a 1 has been typed in the menu */
    uint64_t menu_cursor;
    uint64_t said_of; /* the tick of the alert that the message tells of; else TICK_NEVER */
    struct error message;
    enum role message_role;
    enum condition said_while; /* a later failure takes the message's place */

    /* The present frame's widgets. */
    struct form form;
    struct choices choices;
    struct probe_tree probe_tree; /* it stays as it is, while other frames are shown */
    bool choosing;                /* the list has the keys, not the form */
    struct typing typing;
    enum action asking;   /* what the text that is being typed is for; ACTION_NONE if none is */
    const char *question; /* NULL while that text stands in the form */
    enum action answered; /* the question is asked again, with the same text, if its order fails */
    enum action step_after;
    bool field_ordered; /* the order that is out is the frame's own, not a global key's */
    struct panel_draft draft;
    struct worksheet worksheet;

    const char *prompt, *prompt_text; /* of the : prompt, while it is open; borrowed */
    size_t prompt_cursor;

    char *order;    /* for the console to take, carry out and free; or NULL */
    word_list wish; /* the signals to preview */
};

struct screen *screen_new(const struct station *station);
void screen_free(struct screen *screen);

/* FRAMES where none has that name or number. */
enum frame_id frame_find(const char *name);
void screen_show(struct screen *screen, enum frame_id frame);
/* The same, by what frame_find() knows. */
void screen_show_named(struct screen *screen, const char *name);
/* Another kind that the present display frame shows, and that has a display; or DISPLAY_KINDS. */
enum display_kind screen_other_kind(const struct screen *screen);
/* Goes to the frame that shows displays of that kind. */
void screen_show_kind(struct screen *screen, enum display_kind kind);
/* The same for display number `index` of them, and Esc leads back. */
void screen_visit(struct screen *screen, enum display_kind kind, size_t index);
/* Goes to the waveform, in frame 3, and Esc leads back. For NULL it stays where it was. */
void screen_visit_wave(struct screen *screen, const struct wave_target *target);
/* Chooses between frame 3's waveform and its lists. */
void screen_turn_state(struct screen *screen, bool wave);
bool screen_shows_wave(const struct screen *screen);
/* Whether frame 1 would, and not the bars. */
bool screen_has_overview(const struct screen *screen);
/* After the source, its displays or the library changed other than by this frame's order. */
void screen_reload(struct screen *screen);

/* For another source or diskette: no cursors, and only displays that are there. */
void screen_reset_views(struct screen *screen);
/* The class that has the keys and draws: a stand-in, while a diskette leaves a frame no work. */
const struct frame_class *screen_class(const struct screen *screen);

void screen_press(struct screen *screen, uint32_t key);
/* A press of the mouse, at a cell of the last picture. */
void screen_point(struct screen *screen, uint32_t key, int x, int y);
void screen_obeyed(struct screen *screen, const struct error *err);
void screen_draw(struct screen *screen, struct grid *grid);
/* For the line above the key bar, until the next key. */
void screen_say(struct screen *screen, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same for an alert, which then leads to the waveform at its tick. */
void screen_alert(struct screen *screen, enum role role, uint64_t tick, const char *text);

/* The model that is shown, and of its displays of a kind, how many, and the one that is shown. */
const struct model *screen_model(const struct screen *screen);
size_t screen_count(const struct screen *screen, enum display_kind kind);
const struct reading *screen_reading(const struct screen *screen, enum display_kind kind);

/* Puts another program in frame 16, or changes the text of that one. The operator can undo both. */
void program_frame_replace(struct screen *screen, const char *text, const char *path);
void program_frame_change(struct screen *screen, const char *text);
size_t program_frame_output_width(const struct screen *screen);
bool program_frame_is_modified(const struct screen *screen);

/* For the frames: */
/* Extends the name at the cursor as far as all its completions agree, and lists them. */
void screen_complete(struct screen *screen, struct typing *typing);
/* The words of an order, ending with NULL. */
void screen_order(struct screen *screen, const char *word, ...) __attribute__((sentinel));
/* Orders the shown display of its kind replaced. Frees `display`. */
void screen_order_display(struct screen *screen, struct display *display);
void screen_ask(struct screen *screen, enum action purpose, const char *question, const char *text);
/* The usual keys of a form; true if they were. A picked field counts as entered at once. */
bool screen_act_on_form(struct screen *screen, enum action action);
/* The same for a list with a filter. */
bool screen_act_on_list(struct screen *screen, enum action action);
/* What is being typed in the form, or NULL. */
const struct typing *screen_form_typing(const struct screen *screen);
/* The date of tick 0 if moments are shown as times of day; else 0. */
uint64_t screen_calendar(const struct screen *screen);
struct label screen_moment(const struct screen *screen, uint64_t tick);
/* The round time next to `ticks`, above or below, as it would be typed. */
struct label screen_round_time(const struct timebase *base, struct ratio ticks, bool above);
struct label screen_time_text(const struct timebase *base, struct ratio ticks);
