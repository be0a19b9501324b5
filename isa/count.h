/*
 * What one line of a counters unit came to in an interval, and how intervals join. A sensor's count
 * says itself what kind of number it is, so whoever adds counts needs to know nothing else.
 */
#pragma once

#include "base/ratio.h"
#include "isa/sensor.h"

struct count {
    uint64_t active, pulses;
    uint64_t unknown;        /* the time for which it was neither high nor low */
    bool unknown_unrecorded; /* stored before that was measured, when it passed for low */
    bool ends_unknown;       /* only of a plain probe, like `falls` */

    bool sensor;       /* then it has the fields from here on instead */
    uint8_t statistic; /* an enum statistic */
    uint8_t units;     /* an enum sensor_units */
    bool exact;        /* `value` is only `whole` rounded: over `weight`, in a mean or rate */
    bool ranged;       /* there are `least` and `most`; never in a rate */
    double value;
    uint64_t weight; /* the ticks, events or readings behind it; with none there is no value */
    i128 whole;
    union {
        struct {
            long double least, most; /* of the values seen; the type holds any word exactly */
        };
        struct ratio tick; /* of a rate: the seconds in one of its weight */
        uint64_t falls;    /* of a wire */
    };
};

/* A sensor's value; NAN where it has none. */
double count_value(const struct count *count);
/* Whether that value is the number `whole`. */
bool count_is_whole(const struct count *count);
/* Whether a sensor's count adds nothing to others. */
bool count_is_blank(const struct count *count);
/* Whether it is just a mean, with nothing known but `value` and `weight`. */
bool count_is_plain(const struct count *count);
/* Whether it tells of the very extremes of a word or sensor, which no interval's length changes. */
bool count_has_extremes(const struct count *count);
/* Whether it is a least or a greatest value. */
bool count_is_extreme(const struct count *count);
/* Whether it is a mean that knows how far its values ranged. If not, those two are its value. */
bool count_has_ranged(const struct count *count);
double count_least(const struct count *count);
double count_most(const struct count *count);
bool count_equals(const struct count *a, const struct count *b);
/* Whether the fields of a sensor's count that came from outside go together. */
bool count_is_valid(const struct count *count);

/* Works out the `value` of a count that is exact. */
void count_round(struct count *count);
/* Makes `total`, which may be all zeros, the count of its interval and of `part`'s together. */
void count_add(struct count *total, const struct count *part);

/* "" for none. */
const char *sensor_units_name(enum sensor_units units);

/* Whether an extreme is a value that a word can have; if not, it is a double. */
bool long_real_is_whole(long double value);
