/*
 * The measuring units. Each has its own start and interval, reads its lines' traces span by
 * span, and reports a record when an interval ends. A unit of some kind embeds this struct first.
 */
#pragma once

#include "dcu/engine/panel/formula.h"
#include "dcu/engine/panel/panel.h"
#include "isa/record.h"
#include "isa/selftest.h"

/* Part of a block: some ticks, and the rows that start in them. */
struct span {
    const struct block *block;
    uint64_t from, to;
    size_t first_row, end_row;
    const struct chunk *chunk; /* that the block was made from */
    const struct panel *panel;
};

/* The changes at the span's ticks, among which are the sensors' readings. */
const struct change *span_changes(const struct span *span, size_t *count);

struct durations;
struct unit;

struct unit_class {
    enum part part;
    /* The data end where the last span did: a gap begins, or the source has ended. */
    void (*cut)(struct unit *unit);
    /* The next row is the first, or the first after a gap. */
    void (*restart)(struct unit *unit);
    bool (*measure)(struct unit *unit, const struct span *span, struct error *err);
    /* That time is a gap, or is `lost` only to this channel. */
    void (*miss)(struct unit *unit, struct time_range time, bool lost);
    /* Completes and sends the record of the interval, and clears the counts. */
    void (*report)(struct unit *unit, struct record *record);
    void (*free)(struct unit *unit); /* what it owns beyond its struct */
    /* Only of a unit that can FOLLOW: it starts with the memory of one that follows or has just
     * stopped, which may be itself. */
    void (*take_over)(struct unit *unit, const struct unit *from);
    /* The changes of a chunk that has no length, and so is in no span. */
    void (*pass)(struct unit *unit, const struct change *changes, size_t count);
};

struct unit {
    const struct unit_class *class; /* any of its functions may be NULL */
    uint16_t number;
    const struct kernels *kernels;
    struct buffer *outbox;
    /* The instruction's node operands, and after those its list. */
    const struct trace **inputs, **lines;
    uint16_t *nodes;
    size_t input_count, line_count;
    struct durations *durations; /* of one that makes a spectrum; else NULL */

    bool running;
    struct ratio interval;
    uint64_t origin, index; /* interval `index` since tick `origin` is open */
    uint64_t start, end, covered;
    uint64_t counts_from; /* its origin, or that of the unit from which it took over */
    struct unit *next_stopped;
};

/* It runs, but only to keep its memory up until it is started. */
static inline bool unit_is_following(const struct unit *unit)
{
    return unit->running && unit->origin == TICK_NEVER;
}

/* Each allocates its kind of unit, for an instruction that has been checked. */
struct unit *counters_new(const struct timebase *base);
struct unit *timer_new(const struct instruction *in, const struct timebase *base);
struct unit *wordmap_new(enum isa_opcode mode);
struct unit *watch_new(const struct instruction *in);

/* As probe_counters_add(). */
bool counters_add_probes(struct unit *unit, uint32_t first, uint32_t twin, uint64_t count,
                         struct error *err);
bool wordmap_set_array(struct unit *unit, uint64_t counters, uint64_t policy, struct error *err);
bool wordmap_count_transitions(struct unit *unit, struct error *err);
void timer_pair_by_job(struct unit *unit, uint32_t request_probe, uint32_t answer_probe);
bool timer_check_overlaps(struct unit *unit, struct error *err);
/* What runs at the end of its last span. */
struct open_durations timer_open(const struct unit *unit);

/* Sends the state of any unit's lines in a row. */
void watch_send_state(struct unit *unit, size_t row, uint64_t tick);
/*
 * Has all the watches among `units` report the span's rows, in order of time. It stops early when
 * the outbox is full. Returns the tick before which they have reported everything.
 */
uint64_t watch_scan(struct unit *const *units, size_t count, const struct span *span);

/* A batch ends once this much is waiting to be sent. */
#define OUTBOX_FULL (32U << 10)
