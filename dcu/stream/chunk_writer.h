/*
 * Where a driver puts what it reads. The outlet gathers it into chunks for the ring. A driver
 * declares its probes, calls outlet_begin(), and then gives either samples or changes.
 */
#pragma once

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "dcu/stream/catalogue.h"
#include "dcu/stream/ring.h"

/* How often a live source hands on its time, so that a quiet line still ends its intervals. */
#define OUTLET_FLUSH_NS (10 * NS_PER_MS)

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

/* How a driver lets masters act on it. These run in their thread, with the outlet locked. */
struct outputs {
    bool (*set)(void *context, uint32_t probe, bool level, struct error *err);
    void *context;
    enum outcome (*obey)(void *context, struct order *order, struct error *err);
};

struct outlet {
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

    uint32_t entries; /* declared so far */
    uint64_t start;   /* of the open chunk */
    struct change *first, *next, *end;
    const char *gap;
    bool sampled;
    uint8_t *room;
    size_t sample_size, partial; /* the room starts with `partial` bytes of a sample */
    struct error cut;            /* empty while the source seems whole */
};

/* The name is copied. More may follow while the source runs. */
void outlet_declare(struct outlet *out, const struct probe *probe);
/*
 * The source is open. `sample_size` is 0 for a list of changes. The kind is filled in here; if it
 * is live, tick 0 is now, unless the driver has set `origin_ns`.
 */
void outlet_begin(struct outlet *out, struct source_info info, size_t sample_size);
void outlet_note(struct outlet *out, const char *format, ...) PRINTF_LIKE(2, 3);
/*
 * Says why the source will end before its proper end, as a file that is cut short does. The driver
 * still hands on what there is, and succeeds; a measurement that gets that far then fails, after
 * its results. A later call replaces the reason.
 */
void outlet_cut(struct outlet *out, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool outlet_is_cut(const struct outlet *out)
{
    return *out->cut.text;
}

/* Where the next bytes of samples go, and how many fit. Samples may be split between fills. */
uint8_t *outlet_room(struct outlet *out, size_t *size);
void outlet_fill(struct outlet *out, size_t size);

/* Hands on all that is known: the changes so far, and the time before `now`. */
void outlet_flush(struct outlet *out);
void outlet_renew(struct outlet *out);

static inline void outlet_change(struct outlet *out, uint32_t lane, uint64_t value, uint32_t weight)
{
    if (out->next == out->end)
        outlet_renew(out);
    *out->next++ = (struct change){ out->now, value, lane, weight };
}

static inline void outlet_set(struct outlet *out, uint32_t lane, uint64_t value)
{
    outlet_change(out, lane, value, 0);
}

/* A sensor's reading. `weight` is what it is the mean of: microseconds, ticks or samples. */
static inline void outlet_read(struct outlet *out, uint32_t lane, double value, uint64_t weight)
{
    outlet_change(out, lane, real_to_bits(value), (uint32_t)MIN(weight, UINT32_MAX));
}

/* Nothing is known from `now` on, until this is called with NULL. `reason` must outlive that. */
void outlet_gap(struct outlet *out, const char *reason);

/* Waits until `fd` can be read, flushing first if it must wait. False once stopped. */
bool outlet_wait(struct outlet *out, int fd);
/* These wait until that time at most, and do not flush. `watch` needs room for `count` + 1. */
bool outlet_poll(struct outlet *out, struct pollfd *watch, size_t count, uint64_t until_ns);
bool outlet_sleep(struct outlet *out, uint64_t until_ns);
/* The tick of a live source at that time of the machine's clock. A cycle is a microsecond. */
uint64_t outlet_tick_at(const struct outlet *out, uint64_t time_ns);

/* All zeros takes the offer back, as a driver must before it returns. */
void outlet_offer(struct outlet *out, struct outputs outputs);
/* For the stream, from the masters' thread. */
bool outlet_output(struct outlet *out, uint32_t probe, bool level, struct error *err);
enum outcome outlet_order(struct outlet *out, struct order *order, struct error *err);

static inline bool outlet_is_stopped(struct outlet *out)
{
    return atomic_load_explicit(&out->stopped, memory_order_relaxed);
}

/* For the stream: after the driver has returned, and from another thread to make it return. */
void outlet_end(struct outlet *out, const struct error *failure);
void outlet_stop(struct outlet *out);
