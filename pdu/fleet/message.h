/*
 * The message that a node publishes: one JSON object with what it measured in an interval, and all
 * that is needed to read that. docs/fleet.md gives the fields. Readers skip those that they do not
 * know, so the version changes only if the meaning of an old one does.
 */
#pragma once

#include "signals-lib/plan.h"

enum { BULLETIN_VERSION = 1 };

/* Who sends it. */
struct masthead {
    char *node, *source;
    word_list groups, offers;
    uint64_t run;       /* tells one start of the publisher from the next */
    struct ratio tick;  /* in seconds */
    uint64_t origin_ns; /* when tick 0 was, since 1970 */
};

void masthead_free(struct masthead *masthead);

/* Writing. Begin, add any number of items, and end. */

struct bulletin_writer;

/* An item that would take it past `limit` bytes, with its stamp, is not added, and gives false. */
struct bulletin_writer *bulletin_begin(const struct masthead *masthead, size_t limit);
/* `record` may be NULL. With `partial`, the plan lacks the signals that are as they last were. */
bool bulletin_add_display(struct bulletin_writer *writer, const struct plan *plan,
                          const struct record *record, bool partial);
bool bulletin_add_gap(struct bulletin_writer *writer, const struct record *gap);
/* Frees the writer. The caller frees the text. */
char *bulletin_end(struct bulletin_writer *writer, bool leaving);

/* What is known only when it is sent. */
struct stamp {
    const char *spool;
    uint64_t number; /* 0 unless it was spooled */
    uint64_t claim_ns;
    int64_t skew_ns;
};

/* A copy of `text` with the stamp, for the caller to free. */
char *bulletin_stamp(const char *text, const struct stamp *stamp);

/* Reading. */

struct bulletin_item {
    struct plan *plan; /* its signals are named NODE/SIGNAL; NULL for a gap */
    char *text;        /* the results, as a diskette stores them; a gap's reason; or NULL */
    bool partial;
    uint64_t start, end, covered;
};

struct bulletin {
    struct masthead masthead; /* its origin is by the servers' clock */
    char *spool;
    uint64_t number;
    uint64_t claim_ns; /* when its publisher took the name; 0 if it does not say */
    bool leaving;
    ARRAY(struct bulletin_item) items;
};

/* Checks all but the results. On failure there is nothing to free. */
bool bulletin_read(const struct buffer *text, struct bulletin *out, struct error *err);
void bulletin_free(struct bulletin *bulletin);
