/* What a word, or the events of a signal, come to in one span of a block. */
#pragma once

#include "dcu/engine/units/unit.h"

/* The rise-to-rise period that is running. All zeros is none. */
struct period {
    bool running;
    uint64_t began;
};

/* For a step of STATISTIC or STROBED. */
struct count numbers_of_word(const struct formula_step *step, const struct span *span,
                             const struct kernels *kernels);
/* Their number, with the known time as its weight. */
struct count numbers_of_events(const struct trace *trace, const struct span *span,
                               const struct kernels *kernels);
/* The number of those that end, with their length as its weight. Unknown time spoils one. */
struct count numbers_of_periods(const struct trace *trace, const struct span *span,
                                struct period *period);
