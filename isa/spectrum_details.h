/*
 * What a spectrum tells beyond its total: a spectrum for each key, and single durations with what
 * was read as they began. The DCU sends them in parts, ahead of the total, and the PDU joins those.
 */
#pragma once

#include "base/memory.h"
#include "isa/spectrum.h"

enum {
    SPECTRUM_KEYS = 4096,
    SPECTRUM_LISTED = 10000, /* in one list */
    SPECTRUM_SHOWN = 16,     /* words of a listed duration */
};

/* A word as it was read. The bits of one that is unknown are 0. */
struct word_value {
    uint64_t bits;
    bool unknown;
};

/* x comes first. */
static inline int word_value_compare(struct word_value a, struct word_value b)
{
    return a.unknown != b.unknown ? COMPARE(b.unknown, a.unknown) : COMPARE(a.bits, b.bits);
}

/* It has the total's bins. Strays, overlaps and `continues` are the total's alone. */
struct keyed_spectrum {
    struct word_value key;
    uint64_t time; /* for which the word had that value, or a duration of that key ran */
    struct spectrum spectrum;
};

struct listed_duration {
    struct elapsed time;
    bool open; /* it still runs, or was cut off */
    struct word_value id, key, values[SPECTRUM_SHOWN];
};

typedef ARRAY(struct listed_duration) duration_list;

/* Those that still run are kept apart from the longest, since a later interval replaces them. */
enum duration_list_kind { LIST_LONGEST, LIST_RUNNING, LIST_SHORTEST, DURATION_LISTS };

/* All zeros is empty. A record borrows its arrays; whoever has added to them owns them. */
struct spectrum_details {
    ARRAY(struct keyed_spectrum) keys; /* in rising order */
    duration_list lists[DURATION_LISTS];
    uint64_t race_at; /* the first event at whose very tick a word changed that was read before */
    /* The PDU knows these from the display: */
    size_t listed;  /* the most that a list needs to keep */
    bool of_duties; /* the spectra have no lengths of time */
};

/* The key's own, which is added in its place if there is none yet. */
struct keyed_spectrum *spectrum_details_key(struct spectrum_details *details,
                                            struct word_value key);
/* Adds a later part with the same bins, as spectrum_merge() does where it adjoins. */
void spectrum_details_add_key(struct spectrum_details *details, const struct keyed_spectrum *part);
void spectrum_details_free(struct spectrum_details *details);

/* Whether `a` stands before `b` in such a list. In a tie the earlier does. */
static inline bool duration_ranks_before(enum duration_list_kind kind, struct elapsed a,
                                         struct elapsed b)
{
    if (a.length == b.length)
        return a.began < b.began;
    return kind == LIST_SHORTEST ? a.length < b.length : a.length > b.length;
}

void duration_list_append(duration_list *list, const duration_list *more);
/* Puts the list in order, and keeps its first `count`. */
void duration_list_trim(duration_list *list, enum duration_list_kind kind, size_t count);
/* The first `count` of the longest and the running together. The caller frees the items. */
duration_list spectrum_details_worst(const struct spectrum_details *details, size_t count);
