/*
 * A kind of measurement, declared once. Its command, library line, setup form, function in the
 * language and help follow from its measurement_class. JSON, CSV, SQL, diskettes, the fleet's
 * messages, metrics, conditions and a program's results follow from its record_class.
 */
#pragma once

#include "signals-lib/plan.h"

struct body;
struct planner;
struct result;
struct result_type;
struct sum;

typedef void result_visitor(void *context, const struct result *result);
typedef uint64_t tick_map(const void *context, uint64_t tick);

/* The records of a kind. The functions from `check` on may be NULL. */
struct record_class {
    enum record_type type;
    bool momentary; /* a record is of one tick, and not of an interval, so none are joined */
    bool listed;    /* a record is of one column, as decode.h tells, and none are joined */
    const struct result_type *const *results; /* NULL after the last */

    /* Completes `result`, which has its plan and record, for each line of JSON that it makes. */
    void (*each)(struct result *result, result_visitor *visit, void *context);
    /* Writes or reads what was measured, as a diskette or a message holds it. */
    void (*code)(struct body *body, const struct plan *plan, struct record *record);

    /*
     * Fails if a result, or a DCU's early warning, shows that the display asks the wrong question.
     * Measuring goes on, but the run fails at its end.
     */
    bool (*check)(const struct plan *plan, const struct record *record, const struct timebase *base,
                  struct error *err);
    const char *misleading; /* what that failure says, in short */
    /* Whether the record counts something that began before it did. NULL if none can. */
    bool (*continues)(const struct record *record);

    /* As `each`, for the types that are `of_run`. The record is the sum of a whole run. */
    void (*each_of_run)(struct result *result, result_visitor *visit, void *context);
    /* Gives a plan that has its first column the others, of one whose results answer it. */
    void (*copy_words)(struct plan *into, const struct plan *from);

    /* Adds up, in place, what a DCU counted apart and the names call one thing. */
    void (*group)(const struct plan *plan, struct record *record);

    /* Joining records, as results/sum.h says. */
    bool (*begin)(struct sum *sum, const struct display *display, const struct timebase *base,
                  struct error *err);
    bool (*is_exact)(const struct sum *sum, const struct record *part);
    bool (*add)(struct sum *sum, const struct record *part, struct error *err);
    void (*finish)(struct sum *sum, struct record *out);
    void (*clear)(struct sum *sum);
    const char *inexact; /* what to say of a part that could not be added exactly */

    /* Moves the moments in the results to another time axis. */
    void (*move)(struct record *record, tick_map *map, const void *context);
    /* Multiplies their lengths. The record's own times have been; `covered` is what it had. */
    void (*rescale)(struct record *record, struct ratio factor, uint64_t covered);
};

enum arguments {
    ARGUMENTS_ONE,
    ARGUMENTS_SOME, /* signals or patterns */
    ARGUMENTS_ANY,  /* the same, and none means every probe */
};

struct measurement_class {
    const char *name, *title;
    const char *synopsis, *summary, *example; /* of its command */
    const char *effect;                       /* of its function; NULL if the language has none */
    const char *label, *advice;               /* of its arguments, in a setup form */
    enum arguments arguments;
    bool takes_words;
    bool plain_only;                    /* it measures bare probes, and only when asked to */
    bool against_time;                  /* its picture is of all intervals, not of the last */
    size_t columns_max;                 /* or 0 */
    const enum display_option *options; /* in a form's order; DISPLAY_OPTIONS after the last */
    const struct record_class *records;

    /* That its options go together; may be NULL. */
    bool (*check)(const struct display *display, struct error *err);
    /* Whether it goes by events, and not by rises or levels; NULL if it never does. */
    bool (*takes_events)(const struct display *display);
    bool (*add_argument)(struct planner *planner, const char *text);
    /* Adds the instructions that set its unit up. */
    bool (*emit)(struct planner *planner, struct buffer *code);
    /* Once the columns have their names: that the display suits them. May be NULL. */
    bool (*check_names)(struct planner *planner);
};

#define MEASUREMENT_OPTIONS(...) ((const enum display_option[]){ __VA_ARGS__, DISPLAY_OPTIONS })

#define MEASUREMENT_DECLARE(NAME, name) extern const struct measurement_class name##_measurement;
DISPLAY_KIND_LIST(MEASUREMENT_DECLARE)

extern const struct measurement_class *const measurements[DISPLAY_KINDS];

static inline const struct measurement_class *measurement_of(const struct plan *plan)
{
    return measurements[plan->display.kind];
}

static inline const struct record_class *records_of(const struct plan *plan)
{
    return measurement_of(plan)->records;
}

/* Whether each column has a count of its own in a record, so that columns can come and go. */
static inline bool plan_has_lines(const struct plan *plan)
{
    return records_of(plan)->type == RECORD_COUNTS;
}

/* How many of its columns are measured. Any others are words that those are measured by. */
static inline size_t plan_subject_count(const struct plan *plan)
{
    return records_of(plan)->copy_words ? MIN(plan->columns.count, 1) : plan->columns.count;
}
