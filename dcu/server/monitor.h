/*
 * The program monitor: it stores one sequence of instructions and runs it, with its registers,
 * flag and branches. It stops between any two steps, and goes on from there in the next batch.
 */
#pragma once

#include "dcu/engine/engine.h"

/* All zeros is a monitor with no program. */
struct monitor {
    struct buffer program;
    size_t address;
    uint64_t registers[ISA_REGISTERS];
    bool flag;
    bool waiting;  /* the instruction at `address` has begun */
    uint64_t goal; /* its deadline, or the number of intervals when it began */
    struct order order;
};

void monitor_free(struct monitor *monitor);
/* Checks all of the program before it takes the place of the old one. */
bool monitor_store(struct monitor *monitor, const uint8_t *code, size_t size, struct error *err);
bool monitor_has_halted(const struct monitor *monitor);

/* One step of the program. Done when it halts, or would have to pass `horizon`. */
enum outcome monitor_run(struct monitor *monitor, struct engine *engine, uint64_t horizon,
                         struct buffer *outbox, struct error *err);
/* One step of an instruction that may be either sent or stored, and needs an open source. */
enum outcome monitor_execute(struct engine *engine, const struct instruction *in,
                             struct buffer *outbox, struct error *err);
