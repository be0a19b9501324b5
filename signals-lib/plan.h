/* A display, compiled for one source: which unit measures it, and what that unit's lines mean. */
#pragma once

#include "signals-lib/compiler.h"
#include "signals-lib/display.h"
#include "signals-lib/names/value_names.h"

/* The most displays of a measurement, and of a diskette, where a unit is only a display's number.
 */
enum { PLAN_UNITS = 4096 };

/* One signal or word of a display: `width` of the unit's lines, from `first` on. */
struct column {
    char *name;                /* the argument as typed, or the probe that a pattern chose */
    struct value_names *names; /* of its values, or NULL; it is one of their owners */
    struct bus_config *bus;    /* if its transfers are taken from wires, else NULL; it owns that */
    size_t first, width;
    bool word, is_signed;
    bool gone;    /* its program has ended */
    bool was_bus; /* it is a recorded one's, which has no `bus` */
    bool sensor;  /* its line has a value, not active time and pulses; as a `word`, it is a real */
    uint32_t entry; /* 1 + its place in the catalogue, if a pattern chose it; else 0 */
    uint32_t named; /* the same, if it was named and its program is still there */
    uint32_t plain; /* 1 + the id of a probe that is counted without a node; else 0 */
};

struct plan {
    struct display display;
    uint16_t unit;
    ARRAY(struct column) columns;
    node_list nodes;       /* all that the unit reads */
    uint16_t trigger;      /* of a state display */
    uint64_t states;       /* the most that it sends an interval */
    struct ratio interval; /* as plan_interval_base() counts; 0 where the display states none */
    uint16_t clock;        /* its own, on the source's panel; its other nodes are on its own, */
    uint64_t wiring;       /* and this is a hash of how they are made */
    bool open;             /* it has a pattern, which probes that are still to come may match */
    bool durations;        /* a spectrum is of a timer's own, and not of a wire's edges */
    bool strobed;          /* a word map is known to count events, and so to have no times */
    bool outdated;         /* an old diskette's, which took a run of high cycles for one event */
    size_t entries_seen;   /* of the catalogue */
};

/* Whether its display has a --clock of its own. The plan may be NULL here and in the next. */
static inline bool plan_is_clocked(const struct plan *plan)
{
    return plan && plan->display.options[DISPLAY_CLOCK];
}

/* What its records count in, on a source that has that timebase. */
const struct timebase *plan_base(const struct plan *plan, const struct timebase *source);
const struct timebase *display_base(const struct display *display, const struct timebase *source);
/* Whether its intervals count cycles of its own clock. If it states none, it has the run's. */
bool plan_interval_is_cycles(const struct plan *plan);
const struct timebase *plan_interval_base(const struct plan *plan, const struct timebase *source);
/* Its interval as its records count; 0 where that varies. */
struct ratio plan_record_interval(const struct plan *plan);
/* As interval_is_short(), against the plan's interval. */
bool plan_record_is_short(const struct plan *plan, const struct record *record);

/*
 * Emits the instructions that set the unit up, but not START, into the circuit's code. A state
 * display's unit sends up to `states` an interval; with 0 it is for a dump, and its patterns take
 * reals and texts too. On failure: NULL, and no unit was set up.
 */
struct plan *plan_new(const struct display *display, const struct scope *scope,
                      struct circuit *circuit, uint16_t unit, uint64_t states, struct error *err);
/*
 * Gives an open plan, and its unit, a column for each newcomer to the catalogue that it matches.
 * At a limit it keeps those that fit, says so in a note, and is open no longer.
 */
void plan_grow(struct plan *plan, const struct scope *scope, struct circuit *circuit);
struct plan *plan_copy(const struct plan *plan);
void plan_free(struct plan *plan);

/* Whether the display could be measured. */
bool plan_check(const struct display *display, const struct scope *scope, struct error *err);
/*
 * Reads a display that the source suggests, with or without its `own_interval`. One that does not
 * suit the scope, as under another clock, is left out: false, and a note says why.
 */
bool plan_take_suggestion(const char *line, const struct scope *scope, bool own_interval,
                          struct display *out);
/* An interval in ticks, which must be at least one. */
bool plan_parse_interval(const struct timebase *base, const char *text, struct ratio *out,
                         struct error *err);
/* Leaves `*out` as it is where the option was not given. */
bool plan_option_time(const struct display *display, enum display_option option,
                      const struct timebase *base, struct ratio *out, struct error *err);
/* What a column measures, such as "irq to isr", without how it is counted or shown. It is in
 * `room`. */
char *plan_subject(const struct plan *plan, const struct column *column, struct buffer *room);
/* Adds the signals and words that a column's results come from; none where that is every probe. */
void plan_list_signals(const struct plan *plan, const struct column *column, word_list *out);
/* With all that it owns, but called `name`. */
struct column column_copy(const struct column *column, const char *name);
void column_free(struct column *column);
/* The most bits that a column of such a plan can have. */
size_t plan_widest_column(const struct plan *plan);
/* The same for all its columns together. */
size_t plan_lines_max(const struct plan *plan);
/* A column's value in a state record; of a wide word, the low 64 bits. */
uint64_t column_value(const struct column *column, const struct record *state);
/* Its unknown bits there, which are 0 in the value. Those of a wide word are folded into 64. */
uint64_t column_unknown(const struct column *column, const struct record *state);
/* Adds "0x" and the value, of any width: `padded` to that, or without leading zeros. */
void column_add_hex(struct buffer *out, const struct column *column, const struct record *state,
                    bool padded);
/* What the value of a real stands for, and back. One of 32 bits gets no more digits than it has. */
double column_real(const struct column *column, uint64_t value);
uint64_t column_real_bits(const struct column *column, double real);
/* The number that any other value stands for, and its digits: if unsigned, in hexadecimal. */
i128 column_number(const struct column *column, uint64_t value);
struct label column_digits(const struct column *column, uint64_t value);
/* Its name, which lives as long as the column; NULL if it has none. */
const char *column_value_name(const struct column *column, uint64_t value);
/* How pictures show it: by its name, cut to fit, or else by its digits. */
struct label column_label(const struct column *column, uint64_t value);
/* Whether the column has gone and has nothing left to tell, so that it is best left out. */
bool column_is_absent(const struct column *column, const struct count *count);
