/*
 * Whether a process grows. Readings are placed by the processor time that it has used, so that time
 * spent waiting counts for nothing. The first quarter is left to warming up; the medians of the
 * second and the last are compared, which a file that is open for a moment does not move.
 */
#pragma once

#include <sys/types.h>

#include "base/memory.h"

struct sample {
    uint64_t place, value;
};

typedef ARRAY(struct sample) series;

struct trend {
    uint64_t early, late;
};

/* Of samples in rising order of place. It frees them. */
struct trend series_trend(series *samples);

struct vitals {
    const char *name;
    pid_t process;
    series memory_kb, descriptors;
};

/* Does nothing once the process has ended. */
void vitals_read(struct vitals *vitals);
/* Prints a row of figures, and frees the readings. */
bool vitals_are_flat(struct vitals *vitals);

/* The first child of a process, or 0. */
pid_t vitals_child(pid_t parent);
