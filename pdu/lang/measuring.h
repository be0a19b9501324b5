/* activity(), spectrum() and wordmap(): units that start at `now`, and their results as values. */
#pragma once

#include "pdu/lang/state.h"

void measuring_take(struct runtime *runtime, const struct record *record);
/* Drops the runtime's measurement, whether or not it is over. */
void measuring_end(struct runtime *runtime);
void measuring_free(struct measuring *measuring);
/* Gives an activity the newcomers that its patterns match. */
void measuring_grow(struct runtime *runtime);
