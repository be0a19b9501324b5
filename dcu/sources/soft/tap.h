/*
 * One of a program's probes, as the DCU follows it. It has four lanes, of which it uses what it
 * needs: the probe itself; its details (NAME.id, NAME.now or NAME.each); NAME.over; and NAME.rate.
 */
#pragma once

#include "dcu/sources/soft/event_queue.h"
#include "dcu/sources/soft/mapping.h"

enum { TAP_LANES = 4 };

struct tap {
    char *name; /* in full */
    size_t index;
    uint32_t lane;
    enum pt_kind kind; /* 0 for one that this release does not know */
    enum pt_level level;
    bool has_over;
    uint64_t untimed;        /* of a gauge, from just before the last reading */
    struct pt_totals totals; /* at the last reading, */
    uint64_t read_ns;        /* which was then; 0 while there is none to go on from */
};

/* Declares its probes. A `newcomer` is followed from when it was made, and any other from now. */
struct tap tap_open(struct mapping *mapping, size_t index, const char *program, bool newcomer,
                    struct event_queue *queue);
/* Takes in an entry of the program's log. */
void tap_take(struct tap *tap, const struct pt_entry *entry, enum pt_news news,
              struct event_queue *queue);
/* Gives the levels that the log would have, as they are now, for the time `at_ns`. */
void tap_restate(struct tap *tap, struct mapping *mapping, uint64_t at_ns,
                 struct event_queue *queue);
/* Gives the sensors' readings since the last ones. True if the information level has changed. */
bool tap_read(struct tap *tap, struct mapping *mapping, uint64_t at_ns, struct event_queue *queue);
/* From then on its wires are low, and its sensors have no value. */
void tap_silence(struct tap *tap, uint64_t at_ns, struct event_queue *queue);
