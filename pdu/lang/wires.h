/*
 * A program's channel, seen as rises in order of time.
 *
 * A round trip for each wait would be far too slow. So the DCU's watches report the rises of a
 * whole block ahead of its cursor, and the program's `now` moves through those. The cursor stays
 * at or before `now` wherever the program could start a measurement or build a signal: it is only
 * ever sent as far as the next "stop", which is a tick, or a rise that such code waits for. Rises
 * that are no stops just stream past.
 */
#pragma once

#include "pdu/feed.h"
#include "pdu/lang/signals.h"

enum { WIRES_WATCHES = 144, WIRES_UNIT_SAMPLE = ISA_UNITS - 1, WIRES_SAMPLED = 128 };

/* One node's rises. It lasts as long as the wires do. */
struct watch {
    uint16_t node;
    bool on;           /* the DCU reports them */
    unsigned holders;  /* rules and waits; without any, a busy one is switched off */
    unsigned stoppers; /* those of them that need the cursor there */
    unsigned unheeded;
    uint64_t rose;    /* the last one up to now; or TICK_NEVER */
    uint64_t untaken; /* waits have taken those before this tick */
};

struct rise {
    uint64_t tick;
    struct watch *watch;
    uint8_t lines[WIRES_SAMPLED / 8];
};

struct wires {
    struct feed *feed;
    struct feed_listener other;     /* gets the records that are not for the watches */
    void (*welcome)(void *context); /* has its plans grow, with the other's context; may be NULL */
    size_t welcomed; /* 1 + the entries of the catalogue that it was last called for */
    ARRAY(struct watch *) by_node;
    ARRAY(struct watch *) wanted;
    struct watch *units[WIRES_WATCHES]; /* as the DCU has them */
    bool stale;                         /* those two differ */
    node_list sampled;                  /* their levels come with each rise */

    ARRAY(struct rise) rises;
    size_t next;      /* the first of those that lies after now */
    uint64_t watched; /* all rises before this tick have been reported */
    struct rise last; /* that was passed */
    bool has_sample;  /* `sample` is the answer to a question */
    uint64_t sample;
};

enum move { MOVE_DONE, MOVE_STARVED, MOVE_ENDED, MOVE_FAULT };

struct wires *wires_open(struct master *master, uint8_t channel, const struct feed_source *source,
                         const struct library *library, struct feed_listener listener,
                         struct error *err);
void wires_close(struct wires *wires);

/* Takes the reply to the request that is out, if it has come. Done once none is out. */
enum move wires_collect(struct wires *wires, struct error *err);
/* Before all else: goes to the tick without measuring. */
enum move wires_skip(struct wires *wires, uint64_t tick, struct error *err);
/* Done once the DCU has the data for `now`, and all watches know whether they rose at it. */
enum move wires_settle(struct wires *wires, uint64_t now, struct error *err);
/* Brings the cursor to `now`, once settled. Instructions that are added next take effect there. */
bool wires_reach(struct wires *wires, uint64_t now, struct error *err);

/* Ends the source where the cursor is, or at `now` if that is later. */
bool wires_end(struct wires *wires, uint64_t now, struct error *err);

/* Settle before using it. */
struct watch *wires_watch(struct wires *wires, uint16_t node, struct error *err);
/* A word's value, once settled. `*known` is false in a gap. */
bool wires_read(struct wires *wires, struct signal *word, uint64_t now, uint64_t *value,
                bool *known, struct error *err);

/* What bounds one move. */
struct route {
    uint64_t goal;
    uint64_t stop;     /* at or after the goal: the cursor must not pass it */
    uint64_t unclosed; /* the end of an interval whose record has to come first */
};

/* Moves `*now` on: to the next rise or to the goal, or if the source is slow, part of the way. */
enum move wires_move(struct wires *wires, struct route route, uint64_t *now, struct error *err);
