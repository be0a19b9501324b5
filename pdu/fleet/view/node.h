/* What a viewer knows of one node, and the reading of that node's messages into entries. */
#pragma once

#include "pdu/diskette/diskette.h"
#include "pdu/fleet/message.h"

/* One of its displays, as it is now. */
struct node_display {
    struct plan *plan;
    ARRAY(struct count) counts; /* the last results, in its ticks, unless some have been missed */
};

struct node {
    char *name, *source;
    word_list groups, offers;
    uint64_t heard_ns; /* when its last message counted, since 1970 */
    bool stale;
    uint64_t stale_ns; /* since when */

    /* For the order of its messages, which is settled as they arrive. */
    char *spool;
    uint64_t number, numbered_run, placed_ns;
    uint64_t claim_ns, owner_run; /* with `spool`, the publisher that has the name, */
    uint64_t owned_until_ns;      /* unless it stays silent until then */
    bool told_of_rival;

    /* For reading them, which comes a little later. */
    uint64_t run, read_number, reached_ns;
    char *read_spool;
    uint64_t inherited_ns; /* the time before this is an earlier publisher's */
    const char *missed;    /* why there is a gap before its next results; or NULL */
    ARRAY(struct node_display) displays;
    ARRAY(struct plan *) plans; /* all that it has had */
    size_t first_plan;          /* since its groups last changed */
};

struct node *node_new(const char *name);
void node_free(struct node *node);

/* Whoever shows states holds on to one node's plan of them, so those last as long as the node. */
static inline bool node_keeps(const struct plan *plan)
{
    return plan->display.kind == DISPLAY_STATE;
}

/* Frees its displays, its source and its other plans. What tells a repeat or a gap is kept. */
void node_forget(struct node *node);

/* Whether it is from a second publisher, while the name's owner is still there. */
bool node_is_rival(const struct node *node, const struct message *message, uint64_t stored_ns);
/* False for a message that has come before. */
bool node_admit(struct node *node, const struct message *message, uint64_t stored_ns);
/* Goes before the message's items. */
void node_hear(struct node *node, const struct message *message);
/* The item's display, or NULL if that is unknown. Its plan may grow, and holds until node_forget().
 */
struct node_display *node_learn(struct node *node, const struct message_item *item);
/* The item's results, in the node's ticks and in `room`. False if they cannot be had. */
bool node_decode(struct node_display *display, const struct message_item *item, struct buffer *room,
                 struct record *out);
