/* BUS_TIMES: the mode of a timer in which it follows a bus's transfers, however they overlap. */
#pragma once

#include "dcu/engine/buses/bus_log.h"
#include "dcu/engine/units/durations.h"

/* A transfer that has begun. For periods, it stays until all that began before it have left. */
struct followed {
    uint64_t serial, start;
    struct running *running; /* NULL for periods, and while it may have ended unseen */
    unsigned awaited;        /* a bit for each field that is wanted, and not yet given */
    bool confirmed, over;
    struct word_value key, values[SPECTRUM_SHOWN];
};

struct bus_times {
    const struct bus_log *log; /* NULL in the other modes */
    bool periods;
    uint8_t key, shown[SPECTRUM_SHOWN]; /* fields; BUS_BUSY for none */
    ARRAY(struct followed) followed;    /* in the order of their starts */
};

struct timer;

/* On failure: NULL, and *err says why. */
struct unit *bus_times_new(const struct panel *panel, const struct instruction *in,
                           const struct timebase *base, struct error *err);
/* SHOW_FIELD, for any unit. */
bool bus_times_show(struct unit *unit, uint64_t field, struct error *err);
void bus_times_measure(struct timer *timer, const struct span *span);

bool bus_times_are_alike(const struct bus_times *a, const struct bus_times *b);
/* To take over: copy, and then adopt the copy of each duration that runs. */
void bus_times_copy(struct bus_times *times, const struct bus_times *from);
void bus_times_adopt(struct bus_times *times, struct running *copy, const struct running *original);
