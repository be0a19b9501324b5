/* Random sensors of words and events, each of which works out its value tick by tick. */
#pragma once

#include "isa/count.h"
#include "tests/support/naive_signal.h"

struct naive_sensor {
    char *text;
    const struct wave *wave;
    size_t from; /* the first moment that is measured */
    unsigned form;
    struct naive_signal word, strobe; /* either may be all zeros */
    int factor;                       /* of a formula around it; 1 for none */
    struct count joined;              /* all that it has been given */
};

struct naive_sensor naive_sensor_new(const struct wave *wave, size_t from, struct chance *chance);
/* Fails unless the count is that of these moments. */
void naive_sensor_take(struct naive_sensor *sensor, const struct count *count, size_t start,
                       size_t end, const char *name);
/* Fails unless all the counts, joined, are that of the whole wave. It frees the sensor. */
void naive_sensor_finish(struct naive_sensor *sensor, const char *name);
