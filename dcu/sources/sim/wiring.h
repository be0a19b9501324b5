/*
 * The model's signals as probes. A pulse is high for one tick. One that would touch the pulse
 * before it on the same wire comes out later instead, and holds up neither its job nor other wires.
 */
#pragma once

#include "dcu/sources/sim/model.h"
#include "dcu/stream/chunk_writer.h"

struct wiring;

/* Declares the probes. The model and the chunk writer must outlive the result. */
struct wiring *wiring_new(const struct sim_model *model, struct chunk_writer *out);
void wiring_free(struct wiring *wiring);

/* Moves the chunk writer's time on. The functions below act at that tick. */
void wiring_advance(struct wiring *wiring, uint64_t tick);
uint32_t wiring_get(const struct wiring *wiring, uint32_t signal);
/* Does nothing for SIM_NONE. */
void wiring_set(struct wiring *wiring, uint32_t signal, uint32_t value);
void wiring_pulse(struct wiring *wiring, uint32_t event);
/* The word holds the value from the tick before its strobe's rise until the strobe falls. */
void wiring_send(struct wiring *wiring, uint32_t word, uint32_t value);
/* How many changes are waiting for their tick. */
size_t wiring_backlog(const struct wiring *wiring);
