/*
 * A display: one measurement, in the words of the command line. The commands, the library file,
 * the prompt and the setup frames all make the same thing, from the one table of options here.
 */
#pragma once

#include "base/ratio.h"
#include "base/words.h"

/* The kinds of measurement. Each has a NAME_measurement (measurement.h) and a NAME_draw(). */
#define DISPLAY_KIND_LIST(X) \
    X(ACTIVITY, activity)    \
    X(HISTORY, history)      \
    X(STATE, state)          \
    X(SPECTRUM, spectrum)    \
    X(WORDMAP, wordmap)      \
    X(DECODE, decode)        \
    X(TOGGLES, toggles)

#define DISPLAY_AS_ENUM(NAME, name) DISPLAY_##NAME,
enum display_kind { DISPLAY_KIND_LIST(DISPLAY_AS_ENUM) DISPLAY_KINDS };

enum display_option {
    DISPLAY_INTERVAL,
    DISPLAY_PERIOD,
    DISPLAY_TO,
    DISPLAY_PAIR,
    DISPLAY_DUTY,
    DISPLAY_ID,
    DISPLAY_TO_ID,
    DISPLAY_BY,
    DISPLAY_WORST,
    DISPLAY_SHORTEST,
    DISPLAY_SHOW,
    DISPLAY_BIN,
    DISPLAY_BIN_START,
    DISPLAY_ON,
    DISPLAY_LATCH,
    DISPLAY_GATE,
    DISPLAY_MASK,
    DISPLAY_COUNTERS,
    DISPLAY_REPLACE,
    DISPLAY_TRANSITIONS,
    DISPLAY_NAMES,
    DISPLAY_ELF,
    DISPLAY_WORD_BY,
    DISPLAY_TOP,
    DISPLAY_TRIGGER,
    DISPLAY_COUNT,
    DISPLAY_TIMING,
    DISPLAY_CLOCK,
    DISPLAY_MEASURE,
    DISPLAY_WORD_MEASURE,
    DISPLAY_SCALE,
    DISPLAY_AXIS,
    DISPLAY_TITLE,
    DISPLAY_OPTIONS
};

/* What an option decides. */
enum option_effect {
    EFFECT_SUBJECT,   /* what is measured */
    EFFECT_COUNTING,  /* how finely: results that were counted in any way answer one without it */
    EFFECT_SELECTION, /* which of the results are given, and how they are joined */
    EFFECT_STYLE,     /* only the picture */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): its rows are written in this order */
struct display_option_info {
    const char *name;
    /* TIME, SIGNAL, WORD, NUMBER, N, TEXT, or choices with the default first; NULL if it takes
     * none. */
    const char *value;
    enum option_effect effect;
    const char *help;
    /* In a setup form: the field's label (NULL for no field), advice, and what empty means. */
    const char *label, *advice, *empty;
    /* In place of the usual check for its form of value; may be NULL. */
    bool (*check)(const char *value, struct error *err);
    bool repeats; /* its value is a list with commas, to which each use of it adds */
};

#define DISPLAY_SIGNAL_ADVICE "A probe, a library signal, or an expression such as !RD & CS. "

extern const struct display_option_info display_option_table[DISPLAY_OPTIONS];

/* All zeros, but for the kind, is an empty one. It owns its texts. */
struct display {
    enum display_kind kind;
    word_list signals;
    char *options[DISPLAY_OPTIONS]; /* NULL where not given; "" for one without a value */
    word_list expectations;         /* each --expect; no part of what is measured, or recorded */
};

typedef ARRAY(struct display) display_list;

void display_free(struct display *display);
struct display display_copy(const struct display *display);

/* DISPLAY_KINDS and DISPLAY_OPTIONS where there is none of that name. */
enum display_kind display_find_kind(const char *name);
/* Of two options with one name, that of `kind`, which may be DISPLAY_KINDS; else the first. */
enum display_option display_find_option(enum display_kind kind, const char *name);
/* Their names, for a message: "activity, history and state". */
struct error display_kind_list(void);
/* Checks the value as far as can be without a source. The caller adds the place. */
bool display_option_check(enum display_option option, const char *value, struct error *err);
/* Whether its value has this form, such as "SIGNAL". */
bool display_option_takes(enum display_option option, const char *form);
/* Whether its value is made of signals or words. */
bool display_option_takes_signals(enum display_option option);
/* Whether displays of that kind have the option. */
bool display_kind_takes(enum display_kind kind, enum display_option option);

/* Checks the value, and that the kind has the option. NULL takes the option away. */
bool display_set(struct display *display, enum display_option option, const char *value,
                 struct error *err);
/* The same, but adds to the value of an option that repeats. */
bool display_add(struct display *display, enum display_option option, const char *value,
                 struct error *err);
/* Counts an option's values, and adds them to `out` unless that is NULL. */
size_t display_split(const struct display *display, enum display_option option, word_list *out);
/* The longer of a spectrum's two lists of durations; 0 if it has none. */
size_t display_listed(const struct display *display);
/* From such as "2.5%", as a share of 1. */
bool display_parse_percentage(const char *text, struct ratio *out);
/* Whether the option has this value. */
bool display_says(const struct display *display, enum display_option option, const char *value);
/* A whole-number option's value, or `otherwise`. */
uint64_t display_number(const struct display *display, enum display_option option,
                        uint64_t otherwise);
/* A word map's mask as a number: it may also name parts of an event's id, as in "source,kind". */
uint64_t display_mask(const struct display *display);
/* Whether a word map has an array of its own, and so tells of its evictions. */
bool display_has_array(const struct display *display);
/* Whether it has --names or --elf. */
bool display_gives_names(const struct display *display);
/* Whether a word map's bars, shares and --top go by time, where its values have one. */
bool display_goes_by_time(const struct display *display);
/* Whether both have the same value for it, or neither has any. */
bool display_option_agrees(const struct display *a, const struct display *b,
                           enum display_option option);
/* That the signals, options and expectations go together. */
bool display_check(const struct display *display, struct error *err);

/* From such as `spectrum fetch --bin 1us`. On failure there is nothing to free. */
bool display_parse(const char *line, struct display *out, struct error *err);
/* The reverse, for the caller to free. */
char *display_text(const struct display *display);
