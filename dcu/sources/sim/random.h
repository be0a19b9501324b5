/* Seeded random numbers, and the distributions of a model's times. */
#pragma once

#include "base/base.h"

struct random {
    uint64_t state;
};

enum shape { SHAPE_FIXED, SHAPE_EXPONENTIAL, SHAPE_UNIFORM, SHAPE_NORMAL, SHAPE_LOGNORMAL };

/* Make one with distribution_make(): what `base` and `scale` mean depends on the shape. */
struct distribution {
    enum shape shape;
    uint64_t ticks; /* a fixed time, exactly */
    double base, scale;
};

/* In ticks: a time, a mean, the least and the most, or a mean and its standard deviation. */
struct distribution distribution_make(enum shape shape, uint64_t first, uint64_t second);

/* Streams of one seed and different names are independent. */
struct random random_stream(uint64_t seed, const char *name);
/* From 0 up to, but not including, 1. */
double random_fraction(struct random *random);
uint64_t random_between(struct random *random, uint64_t least, uint64_t most);
uint64_t random_ticks(struct random *random, const struct distribution *distribution);
