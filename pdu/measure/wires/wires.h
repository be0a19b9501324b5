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

#include "pdu/measure/origin.h"
#include "pdu/measure/wires/bus_queue.h"

enum { WIRES_WATCHES = 144, WIRES_SAMPLED = 128, WIRES_TRACES = 33, WIRES_BUSES = 64 };

/* The first units are the watches'. Those after these are the origin's measurements. */
enum {
    WIRES_UNIT_SAMPLE = WIRES_WATCHES,
    WIRES_UNIT_TRACES,
    WIRES_UNIT_BUSES = WIRES_UNIT_TRACES + WIRES_TRACES,
    WIRES_UNITS = WIRES_UNIT_BUSES + WIRES_BUSES
};

/* One node's rises. It lasts as long as the wires do. */
struct watch {
    uint16_t node;
    bool on;           /* the DCU reports them */
    unsigned holders;  /* rules and waits; without any, a busy one is switched off */
    unsigned stoppers; /* those of them that need the cursor there */
    unsigned unheeded;
    uint64_t rose;    /* the last one up to now; or TICK_NEVER */
    uint64_t ahead;   /* all that the DCU has reported are before this tick */
    uint64_t untaken; /* waits have taken those before this tick */
};

struct rise {
    uint64_t tick;
    struct watch *watch;
    bool cut; /* it stands for a transfer that the data broke off in, and has no lines */
    uint8_t lines[WIRES_SAMPLED / 8], unknown[WIRES_SAMPLED / 8];
};

/* All zeros is what a gap gives. */
struct word_reading {
    bool present;
    bool unknown; /* some bit is */
    uint64_t value;
};

struct wires {
    struct origin *origin;
    struct feed *feed;
    struct feed_listener traces; /* gets the gaps, and the states of the units for traces */
    size_t welcomed;             /* 1 + the entries of the catalogue that the plans have seen */
    ARRAY(struct watch *) by_node;
    ARRAY(struct watch *) wanted;
    struct watch *units[WIRES_WATCHES]; /* as the DCU has them */
    bool stale;                         /* those two differ */
    node_list sampled;                  /* their levels come with each rise */

    ARRAY(struct rise) rises;
    size_t next;      /* the first of those that lies after now */
    uint64_t watched; /* all rises before this tick have been reported */
    struct rise last; /* that was passed */
    uint64_t passed;  /* the tick up to which they have been */
    struct bus_queue queues[WIRES_BUSES];
    struct watch *recorded[WIRES_BUSES]; /* rises with each transfer of that queue */
    size_t queue_count;
    size_t sample_width;
    struct word_reading sample; /* the answer to a question */
};

/* The origin has ORIGIN_WIRES, and no measurements yet. It is borrowed. */
struct wires *wires_open(struct origin *origin, struct feed_listener traces);
void wires_close(struct wires *wires);

static inline struct circuit *wires_circuit(const struct wires *wires)
{
    return wires->feed->circuit;
}

static inline bool wires_have_ended(const struct wires *wires)
{
    return wires->feed->status.ended;
}

/* Whether a request is out. */
static inline bool wires_are_busy(const struct wires *wires)
{
    return feed_is_busy(wires->feed);
}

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
/*
 * The transfers of the bus at that node, from the cursor on. They last as long as the wires do.
 * `recorded` watches the strobe of its records, and is made to rise for those that are cut too.
 */
struct bus_queue *wires_queue(struct wires *wires, uint16_t node, struct watch *recorded,
                              struct error *err);
/*
 * A word's value at `now`, or a tick `before`, once settled. `*sampled_at` is the caller's to keep
 * with the word, and starts as 0.
 */
bool wires_read(struct wires *wires, const node_list *word, size_t *sampled_at, uint64_t now,
                bool before, struct word_reading *out, struct error *err);
/*
 * Releases the nodes that no measurement or watch in use needs, and that circuit_keep() has not
 * been told of. The cursor must have been brought to `now`.
 */
void wires_sweep(struct wires *wires, uint64_t now);
/* Hands on the states that the origin's measurements have seen up to `now`. */
void wires_release_states(struct wires *wires, uint64_t now);

/* What bounds one move. */
struct route {
    uint64_t goal;
    uint64_t stop;     /* at or after the goal: the cursor must not pass it */
    uint64_t unclosed; /* the end of an interval whose record has to come first */
};

/* Moves `*now` on: to the next rise or to the goal, or if the source is slow, part of the way. */
enum move wires_move(struct wires *wires, struct route route, uint64_t *now, struct error *err);
