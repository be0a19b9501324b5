/*
 * A field of results, held against a bound: "max < 50us". Searches and expectations are made of
 * these. Counts, words, shares and lengths are compared exactly, and never through a double.
 */
#pragma once

#include "signals-lib/results/result.h"

/* A comparison is the set of the outcomes that satisfy it. None has null or x. */
enum outcome {
    OUTCOME_NULL,
    OUTCOME_BELOW = 1,
    OUTCOME_EQUAL = 2,
    OUTCOME_ABOVE = 4,
    OUTCOME_X = 8
};

struct condition {
    const struct field *field;
    unsigned outcomes;
    struct ratio bound; /* a length is in ticks */
    bool negative;      /* the bound of a word is that much under 0 */
    long double whole;  /* of a real: the bound without rounding, if it is a word's value */
    double number;      /* the bound as field_number() would give it */
    char name[256];     /* in place of those, a word's value by its name; else empty */
};

/* The parts of "[SIGNAL] FIELD COMPARISON VALUE". They point into the text, which is cut up. */
struct condition_parts {
    char *subject; /* all before the comparison */
    unsigned outcomes;
    const char *value;
};

/* False where the text compares nothing. */
bool condition_split(char *text, struct condition_parts *out);
/* Whether a name or pattern means that signal, with or without its leading scopes. */
bool condition_means(const char *pattern, const char *signal);
/* Reads the bound, once the field is set. Without a `base`, a time may have any unit, or none. */
bool condition_parse_bound(struct condition *condition, const char *value,
                           const struct timebase *base, struct error *err);
/* The value that is compared: for a field that names a word, the word. */
struct field_value condition_get(const struct condition *condition, const struct result *result);
/* How the value stands to the bound. */
enum outcome condition_compare(const struct condition *condition, struct field_value value,
                               const struct timebase *base);
