/*
 * Software probes: they make a program's states into signals, which "pdu soft:" measures.
 * See probetop(3).
 *
 *     struct pt_wire *busy = pt_wire("worker.busy");
 *     pt_set(busy, true);
 *
 * Every function may be called from any thread, and leaves errno alone. None fails: a probe that
 * cannot be published still works, unseen. A name gives the same probe each time, for as long as
 * the program runs. Making a probe takes a lock; using one never waits for anything.
 */
#ifndef PROBETOP_H
#define PROBETOP_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow" /* each maker has the name of its type */
#endif
#pragma GCC visibility push(default)

/* How much a probe tells. The PDU sets it while the program runs. */
enum pt_level {
    PT_OFF,
    PT_THRESHOLD, /* only when it is over its limit */
    PT_SUMMARY,   /* also edges, events, rates and means */
    PT_HISTOGRAM  /* also every duration of a timer, and every value of a gauge */
};

/* The fields are here so that a probe that is off costs no call. Do not touch them. */
struct pt_wire {
    unsigned char level, high;
};
struct pt_counter {
    unsigned char level;
};
struct pt_events {
    unsigned char level;
};
struct pt_timer {
    unsigned char level;
};
struct pt_gauge;
struct pt_class;
struct pt_sensor;
struct pt_actuator;

#define PT_LEVEL_OF(probe) __atomic_load_n(&(probe)->level, __ATOMIC_RELAXED)

/* The inline functions below, as symbols for other languages. */
void pt_wire_set(struct pt_wire *wire, bool high);
void pt_counter_add(struct pt_counter *counter, uint64_t count);
void pt_events_add(struct pt_events *events, uint64_t id);
uint64_t pt_timer_start(struct pt_timer *timer);
void pt_timer_stop(struct pt_timer *timer, uint64_t started);

/* A wire is high or low, and starts low. Each edge is stamped to the nanosecond. */
struct pt_wire *pt_wire(const char *name);

static inline void pt_set(struct pt_wire *wire, bool high)
{
    if (PT_LEVEL_OF(wire) >= PT_SUMMARY)
        pt_wire_set(wire, high);
    else
        __atomic_store_n(&wire->high, high, __ATOMIC_RELAXED);
}

/* A counter is seen as a rate, in counts a second. */
struct pt_counter *pt_counter(const char *name);

static inline void pt_count(struct pt_counter *counter, uint64_t count)
{
    if (PT_LEVEL_OF(counter) >= PT_SUMMARY)
        pt_counter_add(counter, count);
}

/* Events are counted by their ids, which need not be known beforehand. */
struct pt_events *pt_events(const char *name);

/* An id has 8 bits of source, 8 of kind, and 48 of data, such as an address. */
static inline uint64_t pt_id(uint64_t source, uint64_t kind, uint64_t data)
{
    return source << 56 | (kind & 0xff) << 48 | (data & UINT64_C(0xffffffffffff));
}

static inline void pt_event(struct pt_events *events, uint64_t id)
{
    if (PT_LEVEL_OF(events) >= PT_SUMMARY)
        pt_events_add(events, id);
}

enum pt_clock {
    PT_WALL,
    PT_CPU /* that the thread itself has used; so start and stop in the same thread */
};

/* A timer keeps no state of a timing, so any number may overlap. Its own cost is subtracted. */
struct pt_timer *pt_timer(const char *name, enum pt_clock clock);
/* Each longer duration is a pulse of NAME.over. */
void pt_timer_limit(struct pt_timer *timer, uint64_t nanoseconds);
/* A duration that was measured in some other way. */
void pt_timer_add(struct pt_timer *timer, uint64_t nanoseconds);

/* The result is for pt_stop() alone. */
static inline uint64_t pt_start(struct pt_timer *timer)
{
    return PT_LEVEL_OF(timer) != PT_OFF ? pt_timer_start(timer) : 0;
}

static inline void pt_stop(struct pt_timer *timer, uint64_t started)
{
    if (started != 0)
        pt_timer_stop(timer, started);
}

/* A gauge is a whole number, such as a queue's length. It starts at 0. */
struct pt_gauge *pt_gauge(const char *name);
void pt_gauge_add(struct pt_gauge *gauge, int64_t change);
void pt_gauge_set(struct pt_gauge *gauge, int64_t value);

/*
 * NAME.over is high while the gauge is above `limit`. A change that raises it there, or further,
 * calls `exceeded` (unless that is NULL) in the thread that made it, at every level, and then
 * returns as usual. Set the limit before other threads use the gauge.
 */
void pt_gauge_limit(struct pt_gauge *gauge, int64_t limit,
                    void (*exceeded)(void *context, int64_t value), void *context);

/* A class sums up gauges that come and go with their objects. */
struct pt_class *pt_class(const char *name);
/* With a name the gauge is also seen by itself, as CLASS.NAME; NULL takes up no probe. */
struct pt_gauge *pt_gauge_new(struct pt_class *of, const char *name);
void pt_gauge_free(struct pt_gauge *gauge);

/*
 * The library calls the next two sorts of function from a thread of its own, one at a time. Once
 * the `free` of one has returned, it is not running and is not called again.
 */

/* `read` is called 20 times a second, from the level of threshold on. NAN is no reading. */
struct pt_sensor *pt_sensor(const char *name, double (*read)(void *context), void *context);
/* NAME.over is high while the last reading is above `limit`. */
void pt_sensor_limit(struct pt_sensor *sensor, double limit);
void pt_sensor_free(struct pt_sensor *sensor);

/* A measurement program calls `act` with some words, and is told whether it returned true. */
struct pt_actuator *pt_actuator(const char *name,
                                bool (*act)(void *context, int count, const char *const words[]),
                                void *context);
void pt_actuator_free(struct pt_actuator *actuator);

/* After fork() the child's probes are unseen. This publishes them, under its own process id. */
void pt_forked(void);

#pragma GCC visibility pop
#ifdef __cplusplus
#pragma GCC diagnostic pop
}
#endif

#endif
