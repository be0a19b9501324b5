/* How far a comparison lets a quantity move: --tolerance, and each --limit. */
#pragma once

#include "pdu/report/run_totals.h"

struct limit {
    char *name;           /* the option, as it was given */
    char *signal, *field; /* a pattern and a name; each NULL for all */
    bool on_rise, on_fall;
    double share; /* of the first run's value */
    char *amount; /* in place of that, in the field's own unit; or NULL */
};

typedef ARRAY(struct limit) limit_list;

/* The tolerance may be NULL, and otherwise comes first. Free the list in either case. */
bool limits_parse(const char *tolerance, const word_list *texts, limit_list *out,
                  struct error *err);
void limits_free(limit_list *limits);

bool limit_is_about(const struct limit *limit, const struct total *total,
                    const struct field *field);
/* How far a field may move from the value `from`. */
bool limit_allowance(const struct limit *limit, const struct field *field,
                     const struct timebase *base, double from, double *out, struct error *err);
