#include "dcu/sources/sim/random.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* The SplitMix64 generator: a counter, well stirred. */
static uint64_t next_bits(struct random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

struct random random_stream(uint64_t seed, const char *name)
{
    struct random mixer = { seed };

    mixer.state = next_bits(&mixer) ^ text_hash(name, strlen(name));
    return (struct random){ next_bits(&mixer) };
}

double random_fraction(struct random *random)
{
    return (double)(next_bits(random) >> 11) * 0x1p-53;
}

uint64_t random_between(struct random *random, uint64_t least, uint64_t most)
{
    return least + (uint64_t)(next_bits(random) * ((u128)(most - least) + 1) >> 64);
}

static double exponential(struct random *random)
{
    return -log(1 - random_fraction(random));
}

/* By the Box-Muller transform. */
static double normal(struct random *random)
{
    double radius = sqrt(2 * exponential(random));

    return radius * cos(2 * M_PI * random_fraction(random));
}

struct distribution distribution_make(enum shape shape, uint64_t first, uint64_t second)
{
    struct distribution made = { shape, first, (double)first, (double)second };

    if (shape == SHAPE_UNIFORM) {
        made.scale -= made.base;
    } else if (shape == SHAPE_LOGNORMAL) {
        double variance = log1p(pow(made.scale / made.base, 2)); /* of the logarithm */

        made.base = log(made.base) - variance / 2;
        made.scale = sqrt(variance);
    }
    return made;
}

uint64_t random_ticks(struct random *random, const struct distribution *distribution)
{
    double ticks = 0;

    switch (distribution->shape) {
    case SHAPE_FIXED:
        return distribution->ticks;
    case SHAPE_EXPONENTIAL:
        ticks = distribution->base * exponential(random);
        break;
    case SHAPE_UNIFORM:
        ticks = distribution->base + distribution->scale * random_fraction(random);
        break;
    case SHAPE_NORMAL:
        ticks = distribution->base + distribution->scale * normal(random);
        break;
    case SHAPE_LOGNORMAL:
        ticks = exp(distribution->base + distribution->scale * normal(random));
        break;
    }
    return (uint64_t)llround(CLAMP(ticks, 0, 0x1p62));
}
