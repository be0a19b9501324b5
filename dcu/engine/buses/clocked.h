/*
 * What the clocked buses share: a function that is called once a cycle, with the lines as a
 * flip-flop would read them. A cycle is a rise of the bus's own clock, or without one, a tick.
 */
#pragma once

#include "dcu/engine/buses/decoder.h"

/* A decoder's state starts with this. */
struct clocked {
    struct bus bus;
    /* Returns whether it needs the next cycle even if none of the `rousing` lines changes. */
    bool (*cycle)(struct clocked *clocked);
    bool own_clock;
    ptrdiff_t row; /* that has this cycle's levels */
    uint64_t last; /* the tick of the last cycle */
};

#define CLOCKED_MODULE(state_type, fields)                                        \
    BUS_MODULE(state_type, fields), .start = clocked_start, .step = clocked_step, \
                                    .wake = clocked_step

/* `rousing` has a bit for each line that can end a rest. */
bool clocked_set_up(struct module *module, const struct instruction *in,
                    bool (*cycle)(struct clocked *), unsigned rousing, struct error *err);
void clocked_start(struct module *module);
void clocked_step(struct module *module);

/* A line of up to 64 bits; 0 for a wider one, or one that is left out. */
uint64_t clocked_word(const struct clocked *clocked, size_t line);
/* Whether none of its bits is x or z, for which clocked_word() gives an earlier level. */
bool clocked_is_known(const struct clocked *clocked, size_t line);
/* The line's word, for the open transfer's record. If it is not known, that is its error. */
uint64_t clocked_take(struct clocked *clocked, size_t line);

/* One valid/ready channel. Its payload is the widest data, an id, an address and a few flags. */
struct handshake {
    bool waiting;
    bool unstable; /* since the decoder last cleared it */
    uint64_t payload[BUS_DATA_BITS_MAX / 64 + 4];
};

/* Once a cycle: whether a beat passes. `payload` has a bit for each line that must hold still. */
bool handshake_passes(struct handshake *handshake, const struct clocked *clocked, size_t valid,
                      size_t ready, unsigned payload);
