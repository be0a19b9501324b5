/* A node's part in a fleet: it owns its name, spools and sends its results, and serves requests. */
#pragma once

#include "pdu/client/feed.h"
#include "pdu/output/output.h"

/* It is borrowed, with all that it points to. */
struct publication_settings {
    const char *address, *node;
    word_list groups, offers;
    bool allows_levels;
    bool changes;      /* leave out the signals whose results are as before */
    const char *only;  /* NULL, or a condition that one signal's intervals must meet */
    const char *spool; /* may be NULL */
    uint64_t spool_bytes;
    const struct notes *notes;
};

struct publication;

/* What `*output` is given goes to the fleet. */
struct publication *publication_open(const struct publication_settings *settings,
                                     struct output **output, struct error *err);
/* A job's `attend`, whose context is the publication. */
void publication_attend(void *context, struct feed *feed);
/* Frees both, after sending what it can. `ok` is how the job went. NULL is fine, and gives false.
 */
bool publication_close(struct publication *publication, struct output *output, bool ok,
                       struct error *err);
