/*
 * The message that a node publishes: one JSON object with what it measured in an interval, and all
 * that is needed to read that. docs/fleet.md gives the fields. Readers skip those that they do not
 * know, so the version changes only if the meaning of an old one does.
 */
#pragma once

#include "signals-lib/plan.h"

enum { MESSAGE_VERSION = 2 };

/* Who sends it. */
struct message_header {
    char *node, *source;
    word_list groups, offers;
    uint64_t run;       /* tells one start of the publisher from the next */
    struct ratio tick;  /* in seconds */
    uint64_t origin_ns; /* when tick 0 was, since 1970 */
};

void message_header_free(struct message_header *header);

/* Writing. Begin, add any number of items, and end. */

struct message_writer;

/* An item that would take it past `limit` bytes, with its stamp, is not added, and gives false. */
struct message_writer *message_begin(const struct message_header *header, size_t limit);
/* `record` may be NULL. With `partial`, the plan lacks the signals that are as they last were. */
bool message_add_display(struct message_writer *writer, const struct plan *plan,
                         const struct record *record, bool partial);
bool message_add_gap(struct message_writer *writer, const struct record *gap);
/* Frees the writer. The caller frees the text. */
char *message_end(struct message_writer *writer, bool leaving);

/* What is known only when it is sent. */
struct stamp {
    const char *spool;
    uint64_t number; /* 0 unless it was spooled */
    uint64_t claim_ns;
    int64_t skew_ns;
};

/* A copy of `text` with the stamp, for the caller to free. */
char *message_stamp(const char *text, const struct stamp *stamp);

/* Reading. */

struct message_item {
    struct plan *plan; /* its signals are named NODE/SIGNAL; NULL for a gap */
    char *text;        /* the results, as a diskette stores them; a gap's reason; or NULL */
    bool partial;
    uint64_t start, end, covered;
};

struct message {
    struct message_header header; /* its origin is by the servers' clock */
    char *spool;
    uint64_t number;
    uint64_t claim_ns; /* when its publisher took the name; 0 if it does not say */
    bool leaving;
    ARRAY(struct message_item) items;
};

/* Checks all but the results. On failure there is nothing to free. */
bool message_read(const struct buffer *text, struct message *out, struct error *err);
void message_free(struct message *message);
