/* The quantities of the model language. Each function takes the next words of the script. */
#pragma once

#include "dcu/sources/sim/random.h"
#include "dcu/sources/sim/script.h"

/* whole: NUMBER { "+" NUMBER } */
bool value_whole(struct script *script, uint64_t least, uint64_t most, uint64_t *out);
/* chance: DECIMAL "%" | DECIMAL, which gives 0 to 1 */
bool value_chance(struct script *script, double *out);
/* time: TIME | "exponential" MEAN | "uniform" LEAST MOST | ("normal" | "lognormal") MEAN SD */
bool value_time(struct script *script, struct distribution *out);
/* rate: DECIMAL "/" UNIT. It gives the times between independent arrivals at that rate. */
bool value_rate(struct script *script, struct distribution *out);
