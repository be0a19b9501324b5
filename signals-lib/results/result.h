/*
 * Results: what users see of a record, a line of JSON each. A record of activity gives one for
 * each signal, and a word map one for each value. Their fields are exact until they are printed.
 */
#pragma once

#include "signals-lib/measurement.h"

struct result {
    const struct result_type *type;
    const struct plan *plan;
    const struct record *record;
    const struct column *column;
    uint64_t covered;
    bool absent;      /* its program or node had nothing to tell, so a list is better without it */
    bool unabridged;  /* it is one of all that were measured, and not only of those to be shown */
    bool undivided;   /* it is of all keys together */
    uint64_t lacks;   /* fields that it is known not to have, so their `has` need not be asked */
    const void *data; /* what its fields read */
};

enum field_type {
    FIELD_COUNT,
    FIELD_WORD,
    FIELD_SHARE,   /* num / den */
    FIELD_LENGTH,  /* num / den ticks */
    FIELD_SPREAD,  /* `real` ticks */
    FIELD_MOMENT,  /* the tick num */
    FIELD_REAL,    /* `real` */
    FIELD_TEXT,    /* `text` */
    FIELD_COUNTS,  /* at `counts`, as many as the argument; in CSV, the name less its "s" and a
                      number */
    FIELD_TRUTH,   /* num is 0 or 1 */
    FIELD_VALUES,  /* num `values`, of as many columns from `column` on */
    FIELD_COLUMNS, /* the value of each of the plan's columns */
};

/* All zeros is null. */
struct field_value {
    u128 num;
    uint64_t den;         /* 1 where the type has no use for it */
    bool unknown;         /* a word that is x */
    uint8_t signed_width; /* of a word in two's complement; else 0 */
    bool partial;         /* it may be too low, for the reason that FIELD_PARTIAL gives */
    bool whole;           /* `real` is rounded from `num`, with its sign */
    bool grows;           /* this value does, whatever its field says */
    double real;
    const uint64_t *counts;
    const struct column *column; /* of a word that is not the result's own */
    const struct word_value *values;
    const char *text;
};

#define FIELD_PARTIAL "the diskette never recorded unfinished durations, so a hang would not show"

#define FIELD_NULL ((struct field_value){ 0 })
#define FIELD_UNKNOWN ((struct field_value){ .den = 1, .unknown = true })
#define FIELD_WHOLE(whole) ((struct field_value){ .num = (whole), .den = 1 })
#define FIELD_RATIO(above, below) ((struct field_value){ .num = (above), .den = (below) })
#define FIELD_STRING(value) ((struct field_value){ .text = (value), .den = 1 })
#define FIELD_DOUBLE(value) ((struct field_value){ .real = (value), .den = 1 })

struct field {
    const char *name;
    enum field_type type;
    /* NULL for a column that only the SQL view has. */
    struct field_value (*get)(const struct result *result, size_t argument);
    size_t argument;
    /* In a diskette's view, where a length in ticks becomes seconds by `* num / den`; or NULL. */
    const char *sql;
    /* For Prometheus, with * for the unit of time. One that ends in _total adds up. Or NULL. */
    const char *metric, *help;
    bool (*applies)(const struct display *display); /* NULL if it always does */
    bool (*is_of)(const struct plan *plan);         /* the same, where that takes its columns */
    /*
     * Whether JSON has it for this result; or given only a column, whether CSV does. NULL if it
     * always does.
     */
    bool (*has)(const struct result *result, size_t argument);
    bool grows : 1;     /* with the length of the interval */
    bool compared : 1;  /* between two runs, without being asked for; if it grows, as a rate */
    bool uncovered : 1; /* it tells of time that is not covered, so it means something with none */
    bool of_work : 1;   /* it tells how work went, so it proves nothing of an idle result */
    bool optional : 1;  /* JSON leaves it out where it is null */
    bool is_name : 1;   /* it names the value of a word, or of each column */
    bool appended : 1;  /* in CSV it follows the other types' fields, whose places are promised */
};

/* When the value of a field came about. */
struct occurrence {
    struct time_range time;
    uint64_t filed;    /* the source's tick in the interval that tells of it, or TICK_NEVER */
    const char *which; /* such as "the longest", if the time is that of a telling part; or NULL */
    bool pinpointed;   /* it is one duration or moment, and not just the record's interval */
    bool unfinished;   /* the value is only a lower bound, since its duration had not ended */
};

enum { RESULT_FIELDS_MAX = 48 };

struct result_type {
    const char *name;
    const struct field *fields; /* one without a name after the last */
    bool one_a_column;          /* so "SIGNAL FIELD" names one number of a record */
    bool single;   /* it is of one occurrence, and not of an interval, so it has no `covered` */
    bool aside;    /* "length" in a condition is not about it */
    bool untabled; /* CSV has it only if --type asks for it */
    bool (*is_of)(const struct column *column);   /* NULL if it is of any */
    bool (*is_idle)(const struct result *result); /* nothing began in it; may be NULL */
    /* Its key, or "" for none. May be NULL. */
    struct label (*key_label)(const struct result *result);
    /* Only of a type whose results come once, after the run: whether the plan has any. */
    bool (*of_run)(const struct plan *plan);
    /* Narrows the occurrence of a value that is too `high`, or else too low. May be NULL. */
    void (*pinpoint)(const struct result *result, const struct field *field, bool high,
                     struct occurrence *out);
    /*
     * The view's first columns, in order: other fields with SQL follow by themselves. Then what
     * follows FROM, with `timed t` and `columns c`; NULL for no view.
     */
    const char *sql_columns, *sql_from;
};

/* Values of FIELD_REAL that lose no digit. */
struct field_value field_of_whole(i128 whole);
struct field_value field_of_long_real(long double real);

static inline i128 field_whole(struct field_value value)
{
    return (i128)(value.real < 0 ? -value.num : value.num);
}

/* A word's value in SQL has this name. `place` is that of its column. */
#define SQL_NAME(place, value)                                                     \
    "(SELECT n.name FROM names n WHERE n.display = t.display AND n.place = " place \
    " AND n.value = " value ")"

/* A getter: the uint64_t at that offset in the result's data. */
struct field_value field_at(const struct result *result, size_t offset);

static inline struct field_value field_get(const struct field *field, const struct result *result)
{
    return field->get(result, field->argument);
}

/* Whether results of that display have the field. */
bool field_applies(const struct field *field, const struct display *display);
/* The same, for a display that has been compiled. */
bool field_is_of(const struct field *field, const struct plan *plan);
/* A value of that column; null for no column. */
struct field_value field_word(const struct column *column, struct word_value value);
/* The name of such a value, as text; null for none. */
struct field_value field_word_name(struct field_value word);
/* In seconds or cycles where it is a time; NAN for null, x and a list. */
double field_number(const struct field *field, struct field_value value,
                    const struct timebase *base);
/* For people, with its unit. */
struct label field_label(const struct field *field, struct field_value value,
                         const struct timebase *base);

struct occurrence result_occurrence(const struct result *result, const struct field *field,
                                    bool high);
/*
 * "at 51 ms", "between 50 ms and 60 ms", or "where the longest began at 51 ms". `cycle_times` may
 * be NULL.
 */
struct error occurrence_text(const struct occurrence *occurrence, const struct timebase *base,
                             const struct cycle_times *cycle_times);

/* Steps through the types of all kinds, each once. NULL past the last. */
const struct result_type *result_type_at(size_t index);
/* Both give NULL where there is none of that name. */
const struct result_type *result_type_find(const char *name);
const struct field *result_type_field(const struct result_type *type, const char *name);
/* Whether the plan gives such results, or may come to. */
bool result_type_is_of(const struct result_type *type, const struct plan *plan);

void results_each(const struct plan *plan, const struct record *record, result_visitor *visit,
                  void *context);
/* Also those that the display does not show, as with --top. */
void results_each_measured(const struct plan *plan, const struct record *record,
                           result_visitor *visit, void *context);
/* With one result for all keys together. */
void results_each_undivided(const struct plan *plan, const struct record *record,
                            result_visitor *visit, void *context);
/* Those that come after a run, whose records add up to `sum`. */
void results_each_of_run(const struct plan *plan, const struct record *sum, result_visitor *visit,
                         void *context);
/* Whether the plan has any of those. */
bool results_have_of_run(const struct plan *plan);
