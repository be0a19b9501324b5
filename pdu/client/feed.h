/*
 * One channel, as the rest of the PDU sees it: a source with its probes, a panel to compile into,
 * and a flow of whole, checked records. Behind the feed, nothing knows of the link.
 */
#pragma once

#include "isa/hints.h"
#include "pdu/client/master.h"
#include "signals-lib/plan.h"
#include "signals-lib/results/totals.h"

/* A source, and how to read it. The texts are borrowed, and all but the first may be NULL. */
struct feed_source {
    const char *name;
    uint64_t raw, backlog, grain;
    struct ratio rate, resample;
    const char *clock;
    const char *hints[HINTS];
    bool restricted;
    const struct feed *beside; /* if not NULL, join its source instead, */
    uint64_t from;             /* at this tick, which may lie in the backlog */
};

/* Any of these may be NULL. */
struct feed_listener {
    /* Every record but notes, faults and the catalogue. A word map comes whole, and in order. */
    bool (*take)(void *context, const struct record *record, struct error *err);
    /* Asked between batches, while feed_call() waits: false gives up. */
    bool (*go_on)(void *context);
    void *context;
    const struct notes *notes;
};

struct feed {
    struct master *master;
    uint8_t channel;
    bool opened; /* until then nothing has been measured */
    struct feed_listener listener;
    struct source_info info;
    struct status status;
    struct probes *probes;
    struct circuit *circuit;
    struct scope scope;
    struct error refusal; /* why the last CALL failed; empty if it succeeded */

    char *name;                         /* of the source, to open it again, */
    struct ratio rate;                  /* with the same --rate */
    const struct value_names *searched; /* the last table that the whole file was read for */
    char *format, *displays, *clock;
    struct buffer clock_code; /* that gave the channel its --clock or --resample */
    struct loose_names loose;
    struct cycle_times *cycle_times;
    struct buffer reply;
    struct {
        enum record_type type; /* 0 where any will do */
        size_t lines, listed;
        bool of_duties, clocked;
        struct time_range span; /* of the next result, if it is clocked */
        struct totals totals;
        struct spectrum_details details; /* of the spectrum that is to come */
    } units[ISA_UNITS];
    size_t units_heard; /* no record has come from a later one */
};

/* Waits until the source is open, and its clock is set. The library is borrowed. */
struct feed *feed_open(struct master *master, uint8_t channel, const struct feed_source *source,
                       const struct library *library, struct feed_listener listener,
                       struct error *err);
/* Closes the channel too, if the DCU is still there. */
void feed_close(struct feed *feed);

/* The instructions for the next request. */
struct buffer *feed_code(struct feed *feed);
/* As compiler_event(). */
bool feed_compile(struct feed *feed, const char *signal, uint16_t *node, struct error *err);
/* As plan_new(). From now on, a record of that unit that does not fit the plan is an error. */
struct plan *feed_plan(struct feed *feed, const struct display *display, uint16_t unit,
                       uint64_t states, struct error *err);
/* As plan_grow(). */
void feed_grow(struct feed *feed, struct plan *plan);
/* Frees a unit that was planned. */
void feed_drop(struct feed *feed, uint16_t unit);

/* Adds a request for the entries that have come to the catalogue, if there are any. */
void feed_list_news(struct feed *feed);
/* Sends the instructions, or without any, has an unfinished request go on. */
void feed_send(struct feed *feed);
/* Sends the instructions, and hands on records until they are done. */
bool feed_call(struct feed *feed, struct error *err);
/* The same, and then fetches what the catalogue has gained. */
bool feed_learn(struct feed *feed, struct error *err);
/* Sends the instructions, and has the stored program run for a batch, but not past `horizon`. */
void feed_run(struct feed *feed, uint64_t horizon);
/* Hands on the records of the request that is out, if any, once they are there. */
bool feed_await(struct feed *feed, struct error *err);
/* The same without waiting; the owner pumps the master. */
bool feed_poll(struct feed *feed, struct error *err);
/* The same, but the DCU goes on decoding while the listener takes a batch of transfers. */
bool feed_poll_ahead(struct feed *feed, bool *taken, struct error *err);
bool feed_is_busy(const struct feed *feed);
/* Fails if the measuring has come to where the source is cut short. Ask after the last result. */
bool feed_check_whole(const struct feed *feed, struct error *err);
