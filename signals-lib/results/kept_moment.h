/* Evidence: a moment that a recording has kept, and the pieces of waveform that it has of it. */
#pragma once

#include "isa/record.h"
#include "signals-lib/plan.h"

/* The numbers are stored. */
enum moment_kind {
    MOMENT_WORST = 1, /* one of a spectrum's longest durations */
    MOMENT_FAILURE,   /* of an --expect, or of --timing */
    MOMENT_ERROR,     /* of a bus */
    MOMENT_ALERT,
    MOMENT_EXPECT, /* a program's, which failed */
    MOMENT_KINDS
};

/* So many of one kind and subject are kept, where they are ranked. */
enum { MOMENTS_RANKED = 5 };

struct kept_moment {
    enum moment_kind kind;
    char *subject; /* what it competes with others for: a spectrum, an expectation, a bus's error */
    char *text;    /* what happened, for people; may be empty */
    struct time_range time;
    uint64_t rank;   /* the greater, the worse; in a tie, the earlier is */
    bool unfinished; /* its duration still ran at `time.end`, or was cut off there */
    word_list rows;  /* the names of those that it has a waveform of, */
    size_t own_rows; /* of which the first so many are what it is about */
};

typedef ARRAY(struct kept_moment) kept_moment_list;

/* Some time of one row. All is borrowed. */
struct wave_excerpt {
    const struct column *column;
    struct time_range time;
    struct wave_change *changes; /* the first is at its start */
    size_t count;
    struct buffer transfers; /* of a bus: records of some, which may lie in its other excerpts */
};

typedef void excerpt_visitor(void *context, const struct wave_excerpt *excerpt);

/* The others are all kept while there is room. */
static inline bool moment_kind_is_ranked(enum moment_kind kind)
{
    return kind != MOMENT_ALERT && kind != MOMENT_EXPECT;
}

static inline bool moment_ranks_before(const struct kept_moment *a, const struct kept_moment *b)
{
    return a->rank != b->rank ? a->rank > b->rank : a->time.start < b->time.start;
}

/* The subject of such an error, as in "nack on i2c(SCL, SDA)"; for the caller to free. */
char *moment_error_subject(enum bus_error error, const char *bus);

/* Copies all but its rows. */
struct kept_moment kept_moment_copy(const struct kept_moment *moment);
void kept_moment_free(struct kept_moment *moment);
void kept_moment_list_free(kept_moment_list *list);
