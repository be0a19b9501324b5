/*
 * A program's times. They are whole numbers of grains, and the grain is chosen for the source so
 * that both its tick and a femtosecond are whole: sums and comparisons of times are then exact.
 * Where the source counts in cycles, times are plain numbers.
 */
#pragma once

#include "base/timebase.h"
#include "pdu/lang/vm/value.h"

struct scale {
    i128 second, tick, origin; /* in grains */
    bool cycles;
};

/* That of a measurement with a clock of its own. */
extern const struct scale scale_cycles;

bool scale_init(struct scale *scale, const struct timebase *base, struct error *err);

bool scale_seconds(const struct scale *scale, struct ratio seconds, struct value *out,
                   struct error *err);
/* How long `ticks` / `parts` last, and when `tick` is. */
struct value scale_length(const struct scale *scale, u128 ticks, uint64_t parts);
struct value scale_moment(const struct scale *scale, uint64_t tick);

/* A time as a number of seconds; any other value as it is. */
struct value scale_in_seconds(const struct scale *scale, struct value value);

/* A length of time in ticks, rounded both ways; TICK_NEVER where that is too many. */
struct ticks {
    uint64_t floor, ceil;
};

bool scale_ticks(const struct scale *scale, struct value time, struct ticks *out,
                 struct error *err);
/* The same exactly, for a period, which must be a tick or more. */
bool scale_period(const struct scale *scale, struct value time, struct ratio *out,
                  struct error *err);
/* The same as a TIME of the command line. */
bool scale_typed(const struct scale *scale, struct value time, struct label *out,
                 struct error *err);
/* For people: "12.5 ms". */
struct label scale_label(const struct scale *scale, i128 grains);

/* num / den, to the nearest; `den` is above 0. */
i128 divide_rounding(i128 num, i128 den);
/* As quotient_to_double(), with signs. */
double divide_to_double(i128 num, i128 den);
