/* Where the durations begin and end that a timer is going to report, as far as it knows yet. */
#pragma once

#include "dcu/engine/units/unit.h"

typedef ARRAY(uint64_t) tick_list;

/* Adds up to seven: of the longest, the shortest, and those that run or were cut off. */
void worst_ticks_add(const struct unit *timer, tick_list *ticks);
/* Adds those of the few longest in its list, or else among its keys. */
void worst_ticks_add_runners_up(const struct unit *timer, tick_list *ticks);
