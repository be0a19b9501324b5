/*
 * What --expect says: "[SIGNAL] FIELD COMPARISON VALUE", or of a state, "LINE COMPARISON VALUE".
 * After "where", another such may follow.
 */
#pragma once

#include "signals-lib/results/condition.h"

struct expectation {
    char *signal; /* a name or a pattern; NULL for every signal */
    char *line;   /* the column of a state that it is about, in place of a field; or NULL */
    /* For each type of result that has such a field. */
    ARRAY(struct typed_condition {
        const struct result_type *type;
        struct condition condition;
    })
    conditions;
    struct expectation *where; /* only the results that meet this are tested; or NULL */
};

/*
 * For the results of `display`, or if that is NULL, of any. Without a `base`, it is only checked.
 * The message names the text. On failure there is nothing to free.
 */
bool expectation_parse(const char *text, const struct display *display, const struct timebase *base,
                       struct expectation *out, struct error *err);
void expectation_free(struct expectation *expectation);

/* The condition that such results of that column must meet; NULL if it is not about them. */
const struct condition *expectation_condition(const struct expectation *expectation,
                                              const struct result_type *type,
                                              const struct plan *plan, const struct column *column);
