/* "make soak" runs these tests at full length, and "make test" for a moment each. */
#pragma once

#include <stdlib.h>

#include "base/base.h"

/* A short run is all warming up, so only a full one is held to being flat. */
static inline bool soak_is_full(void)
{
    return getenv("PROBETOP_SOAK") != NULL;
}
