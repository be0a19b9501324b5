/* The durations of a spectrum that are worth a look at the waveform, worst first. */
#pragma once

#include "frames/picture.h"

struct worst_case {
    struct time_range ticks;
    struct error caption; /* "longest irq → isr: 412 µs" */
};

typedef ARRAY(struct worst_case) worst_case_list;

/*
 * The longest, as far as the reading knows them, and then the shortest. Only --worst ranks every
 * duration; else each is the longest of a key or of an interval, and says so. Free the items.
 */
worst_case_list worst_cases_of(const struct reading *reading, const struct timebase *base);
/* The place of the one that has those ticks; or the count. */
size_t worst_cases_find(const worst_case_list *cases, struct time_range ticks);

/* When a duration of that spectrum was. A duty is no length of time, so that is a moment. */
struct time_range worst_case_ticks(const struct plan *plan, struct elapsed duration);
/* Makes the area lead to its waveform. */
void worst_case_spot(struct area area, const struct plan *plan, struct elapsed duration);
