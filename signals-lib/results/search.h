/* Looks for entries: intervals by a field of one signal's results, or remarks by their text. */
#pragma once

#include "signals-lib/results/recorded.h"

enum search_kind {
    SEARCH_CONDITION, /* "cpu1.busy > 90%", "irq pulses >= 100", "irq p99 > 2ms" */
    SEARCH_WORST,     /* "cpu1.busy", "irq pulses", "irq max": the interval where it is highest */
    SEARCH_ALERT,
    SEARCH_FRAME,
};

enum search_direction { SEARCH_FORWARD, SEARCH_BACKWARD };

struct search;

/* For an alert or a frame, `text` is NULL or what it must contain. */
struct search *search_new(const struct recorded_scope *scope, enum search_kind kind,
                          const char *text, struct error *err);
void search_free(struct search *search);

enum search_kind search_kind_of(const struct search *search);
/* Whether it is for alerts or frames. */
bool search_is_for_remarks(const struct search *search);
/* Whether a record of this display could match, which saves decoding those that cannot. */
bool search_concerns(const struct search *search, const struct plan *plan);
/* The quantity that the search is about; NAN where the entry has none. */
double search_value(const struct search *search, const struct entry *entry);
/* Whether an entry matches; for the worst, whether it has the quantity. */
bool search_matches(const struct search *search, const struct entry *entry);
