/*
 * Where a driver puts what it reads. The chunk writer gathers it into chunks for the ring. A driver
 * declares its probes, calls chunk_writer_begin(), and then gives either samples or changes.
 */
#pragma once

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "dcu/stream/catalogue.h"
#include "dcu/stream/ring.h"

/* How often a live source hands on its time, so that a quiet line still ends its intervals. */
#define CHUNK_WRITER_FLUSH_NS (10 * NS_PER_MS)

/* A LEVEL or a CALL, which is handed to the driver again and again until it is done. */
struct order {
    uint32_t probe;
    unsigned level;
    const char *words;   /* of a call; else NULL */
    uint64_t given_ns;   /* by the machine's clock; 0 while there is no order */
    uint64_t ticket;     /* the driver's own, and 0 at first */
    const char *failure; /* in the end: why it did not succeed, as a lasting text; or NULL */
    bool not_done;       /* with a failure: the actuator never ran, or itself said that it failed */
};

/* How a driver lets masters act on it. These run in their thread, with the chunk writer locked. */
struct outputs {
    bool (*set)(void *context, uint32_t probe, bool level, struct error *err);
    void *context;
    enum outcome (*obey)(void *context, struct order *order, struct error *err);
};

struct chunk_writer {
    struct ring *ring;
    struct catalogue *catalogue;
    enum source_kind kind;
    bool paced; /* live, though its driver is not: chunks are held back until their time */
    uint64_t grain;
    int wake, stop; /* eventfds */
    atomic_bool stopped;
    pthread_mutex_t lock; /* a driver holds it while it touches what its outputs do */
    struct outputs outputs;
    uint64_t origin_ns; /* of a live source: tick 0 by the machine's clock */
    struct ratio tick;  /* in seconds */

    uint64_t now;      /* the driver's: the tick of the changes that it sets; it only rises */
    uint32_t lanes;    /* the driver's: how many it uses */
    uint32_t progress; /* the driver's: millionths */
    bool picks_lanes;  /* the driver's, before it begins: it gives only those that are demanded */

    uint32_t entries; /* declared so far */
    uint64_t start;   /* of the open chunk */
    struct change *first, *next, *end;
    const char *gap;
    bool sampled, twins;
    uint8_t *room;
    size_t sample_size, partial; /* the room starts with `partial` bytes of a sample */
    struct error cut;            /* empty while the source seems whole */
};

/* The name is copied. More may follow while the source runs. */
void chunk_writer_declare(struct chunk_writer *out, const struct probe *probe);
/*
 * The source is open. `sample_size` is 0 for a list of changes. The kind is filled in here; if it
 * is live, tick 0 is now, unless the driver has set `origin_ns`.
 */
void chunk_writer_begin(struct chunk_writer *out, struct source_info info, size_t sample_size);
void chunk_writer_note(struct chunk_writer *out, const char *format, ...) PRINTF_LIKE(2, 3);
/*
 * Says why the source will end before its proper end, as a file that is cut short does. The driver
 * still hands on what there is, and succeeds; a measurement that gets that far then fails, after
 * its results. A later call replaces the reason.
 */
void chunk_writer_cut(struct chunk_writer *out, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool chunk_writer_is_cut(const struct chunk_writer *out)
{
    return *out->cut.text;
}

/*
 * After chunk_writer_begin(): waits until it is known what is needed. Of any source but a file,
 * that is everything. NULL once stopped.
 */
const struct demand *chunk_writer_await_demand(struct chunk_writer *out);
/* The demand's first tick, or 0 while that is not known. It never waits. */
uint64_t chunk_writer_needed_from(struct chunk_writer *out);
/* Leaves out the time up to `tick`, which the demand does not need, and any part of a sample. */
void chunk_writer_leave_out(struct chunk_writer *out, uint64_t tick);

/* Where the next bytes of samples go, and how many fit. Samples may be split between fills. */
uint8_t *chunk_writer_room(struct chunk_writer *out, size_t *size);
void chunk_writer_fill(struct chunk_writer *out, size_t size);
/* For a driver that fills rooms of its own with that many bytes, as whole samples of a file. */
size_t chunk_writer_room_size(const struct chunk_writer *out);
void chunk_writer_give(struct chunk_writer *out, struct ring_room *room, size_t size,
                       const struct probe_tally *tallies, struct excerpt excerpt);
/* One sample for the next `ticks`. No part of a sample may be waiting, nor the source be paced. */
void chunk_writer_hold(struct chunk_writer *out, const uint8_t *sample, uint64_t ticks);

/* Hands on all that is known: the changes so far, and the time before `now`. */
void chunk_writer_flush(struct chunk_writer *out);
void chunk_writer_renew(struct chunk_writer *out);

/*
 * Asks for the memory some way ahead, which need not exist. The core that last read this room still
 * has it in its cache, and each store would wait for that one to give it up.
 */
static inline void chunk_writer_fetch(const struct change *next)
{
    enum { AHEAD = 64 };

#ifdef __x86_64__ /* where the built-in, without -mprfchw, would only ask to read */
    __asm__("prefetchw %c1(%0)" : : "r"(next), "i"(AHEAD * sizeof *next));
#else
    __builtin_prefetch(next + AHEAD, 1);
#endif
}

static inline void chunk_writer_change(struct chunk_writer *out, uint32_t lane, uint64_t value,
                                       uint32_t weight)
{
    if (out->next == out->end)
        chunk_writer_renew(out);
    chunk_writer_fetch(out->next);
    *out->next++ = (struct change){ out->now, value, lane, weight };
}

static inline void chunk_writer_set(struct chunk_writer *out, uint32_t lane, uint64_t value)
{
    chunk_writer_change(out, lane, value, 0);
}

/* Says which bits of `lane` are unknown. */
static inline void chunk_writer_set_twin(struct chunk_writer *out, uint32_t lane, uint32_t twin,
                                         uint64_t unknown)
{
    chunk_writer_change(out, twin, unknown, twin - lane);
}

/* A sensor's reading. `weight` is what it is the mean of: microseconds, ticks or samples. */
static inline void chunk_writer_read(struct chunk_writer *out, uint32_t lane, double value,
                                     uint64_t weight)
{
    chunk_writer_change(out, lane, real_to_bits(value), (uint32_t)MIN(weight, UINT32_MAX));
}

/* Nothing is known from `now` on, until this is called with NULL. `reason` must outlive that. */
void chunk_writer_gap(struct chunk_writer *out, const char *reason);
/* In a gap: it counts even if it ends at `now`, and so has no length. */
void chunk_writer_break(struct chunk_writer *out);

/* Waits until `fd` can be read, flushing first if it must wait. False once stopped. */
bool chunk_writer_wait(struct chunk_writer *out, int fd);
/* These wait until that time at most, and do not flush. `watch` needs room for `count` + 1. */
bool chunk_writer_poll(struct chunk_writer *out, struct pollfd *watch, size_t count,
                       uint64_t until_ns);
bool chunk_writer_sleep(struct chunk_writer *out, uint64_t until_ns);
/* The tick of a live source at that time of the machine's clock. A cycle is a microsecond. */
uint64_t chunk_writer_tick_at(const struct chunk_writer *out, uint64_t time_ns);

/* All zeros takes the offer back, as a driver must before it returns. */
void chunk_writer_offer(struct chunk_writer *out, struct outputs outputs);
/* For the stream, from the masters' thread. */
bool chunk_writer_output(struct chunk_writer *out, uint32_t probe, bool level, struct error *err);
enum outcome chunk_writer_order(struct chunk_writer *out, struct order *order, struct error *err);

static inline bool chunk_writer_is_stopped(struct chunk_writer *out)
{
    return atomic_load_explicit(&out->stopped, memory_order_relaxed);
}

/* For the stream: after the driver has returned, and from another thread to make it return. */
void chunk_writer_end(struct chunk_writer *out, const struct error *failure);
void chunk_writer_stop(struct chunk_writer *out);
