/* What a viewer knows of one node, and the reading of that node's bulletins into entries. */
#pragma once

#include "pdu/diskette/diskette.h"
#include "pdu/fleet/bulletin.h"

/* One of its displays, as it is now. */
struct node_display {
    struct plan *plan;
    ARRAY(struct count) counts; /* the last results, in its ticks, unless some have been missed */
};

struct node {
    char *name, *source;
    word_list groups, offers;
    uint64_t heard_ns; /* when its last bulletin counted, since 1970 */
    bool stale;

    /* For the order of its bulletins, which is settled as they arrive. */
    char *spool;
    uint64_t number, numbered_run, placed_ns;

    /* For reading them, which comes a little later. */
    uint64_t run, read_number, reached_ns;
    const char *missed; /* why there is a gap before its next results; or NULL */
    ARRAY(struct node_display) displays;
    ARRAY(struct plan *) plans; /* all that it has had */
    size_t first_plan;          /* since its groups last changed */
};

struct node *node_new(const char *name);
void node_free(struct node *node);

/* False for a bulletin that has come before. */
bool node_admit(struct node *node, const struct bulletin *bulletin);
/* Goes before the bulletin's items. */
void node_hear(struct node *node, const struct bulletin *bulletin);
/* The item's display, or NULL if that is unknown. Its plan holds, and may grow, while the node
 * does. */
struct node_display *node_learn(struct node *node, const struct bulletin_item *item);
/* The item's results, in the node's ticks and in `room`. False if they cannot be had. */
bool node_decode(struct node_display *display, const struct bulletin_item *item,
                 struct buffer *room, struct record *out);
