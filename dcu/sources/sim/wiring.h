/*
 * The model's signals as probes. A pulse is high for one tick. One that would touch the pulse
 * before it on the same wire comes out later instead, and does not hold up its job. But a job's
 * pulses keep their order, so that they can be paired.
 */
#pragma once

#include "dcu/sources/sim/model.h"
#include "dcu/stream/chunk_writer.h"

struct wiring;

/* A job, as its pulses know it. */
struct pulser {
    uint32_t number; /* never 0 */
    uint64_t last;   /* the tick of its latest pulse */
};

/* Declares the probes. The model and the chunk writer must outlive the result. */
struct wiring *wiring_new(const struct sim_model *model, struct chunk_writer *out);
void wiring_free(struct wiring *wiring);

/* Moves the chunk writer's time on. The functions below act at that tick. */
void wiring_advance(struct wiring *wiring, uint64_t tick);
uint32_t wiring_get(const struct wiring *wiring, uint32_t signal);
/* Does nothing for SIM_NONE. */
void wiring_set(struct wiring *wiring, uint32_t signal, uint32_t value);
void wiring_pulse(struct wiring *wiring, uint32_t event, struct pulser *job);
/* The word holds the value from the tick before its strobe's rise until the strobe falls. */
void wiring_send(struct wiring *wiring, uint32_t word, uint32_t value, struct pulser *job);
/* How many changes are waiting for their tick. */
size_t wiring_backlog(const struct wiring *wiring);
