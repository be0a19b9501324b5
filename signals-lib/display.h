/*
 * A display: one measurement, in the words of the command line. The commands, the library file,
 * the prompt and the setup frames all make the same thing, from the one table of options here.
 */
#pragma once

#include "base/words.h"

enum display_kind {
    DISPLAY_ACTIVITY,
    DISPLAY_HISTORY,
    DISPLAY_STATE,
    DISPLAY_SPECTRUM,
    DISPLAY_WORDMAP,
    DISPLAY_KINDS
};

enum display_option {
    DISPLAY_INTERVAL,
    DISPLAY_PERIOD,
    DISPLAY_TO,
    DISPLAY_PAIR,
    DISPLAY_BIN,
    DISPLAY_BIN_START,
    DISPLAY_ON,
    DISPLAY_LATCH,
    DISPLAY_GATE,
    DISPLAY_MASK,
    DISPLAY_COUNTERS,
    DISPLAY_REPLACE,
    DISPLAY_TOP,
    DISPLAY_TRIGGER,
    DISPLAY_COUNT,
    DISPLAY_MEASURE,
    DISPLAY_SCALE,
    DISPLAY_AXIS,
    DISPLAY_TITLE,
    DISPLAY_OPTIONS
};

struct display_option_info {
    const char *name;
    const char
        *value;     /* TIME, SIGNAL, NUMBER, N, TEXT, or choices with the default first; or NULL */
    unsigned kinds; /* a bit for each kind of display that takes it */
    const char *help;
};

extern const char *const display_kind_names[DISPLAY_KINDS];
extern const struct display_option_info display_option_table[DISPLAY_OPTIONS];

/* All zeros, but for the kind, is an empty one. It owns its texts. */
struct display {
    enum display_kind kind;
    word_list signals;
    char *options[DISPLAY_OPTIONS]; /* NULL where not given; "" for one without a value */
};

void display_free(struct display *display);
struct display display_copy(const struct display *display);

/* DISPLAY_KINDS and DISPLAY_OPTIONS where there is none of that name. */
enum display_kind display_find_kind(const char *name);
enum display_option display_find_option(const char *name);
bool display_option_is_signal(enum display_option option);

/* Checks the value as far as can be without a source. NULL takes the option away. */
bool display_set(struct display *display, enum display_option option, const char *value,
                 struct error *err);
/* Whether the option has this value. */
bool display_says(const struct display *display, enum display_option option, const char *value);
/* A whole-number option's value, or `otherwise`. */
uint64_t display_number(const struct display *display, enum display_option option,
                        uint64_t otherwise);
/* A word map's mask as a number: it may also name parts of an event's id, as in "source,kind". */
uint64_t display_mask(const struct display *display);
/* Whether a word map has an array of its own, and so tells of its evictions. */
bool display_has_array(const struct display *display);
/* That the signals and options go together. */
bool display_check(const struct display *display, struct error *err);

/* From such as `spectrum fetch --bin 1us`. On failure there is nothing to free. */
bool display_parse(const char *line, struct display *out, struct error *err);
/* The reverse, for the caller to free. */
char *display_text(const struct display *display);
