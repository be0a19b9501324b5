/* What the "meta.json" of a Saleae Logic 2 capture (.sal) says. */
#pragma once

#include "dcu/sources/io/input.h"

#define SAL_CHANNELS_MAX 64
#define SAL_EXPORT "in Logic 2, choose File, Export Raw Data, as CSV or binary"

struct sal_meta {
    struct sal_entry {
        char *name, *member;
        double port, number;
    } digital[SAL_CHANNELS_MAX]; /* in order of those */
    size_t count;
    size_t others;     /* analog channels */
    double begin, end; /* of what is valid, in seconds from the start; infinite where not stated */
    double zero;       /* of Logic's time axis, in the same way */
    bool filtered;     /* Logic's glitch filter was on */
};

/* Of an input with an `archive`. Free the result in any case. */
bool sal_meta_read(struct sal_meta *meta, const struct input *input, struct error *err);
void sal_meta_free(struct sal_meta *meta);
/* Says that the capture has a layout that is not known, and what is odd about it. It is false. */
bool sal_refuse(const struct input *input, const char *oddity, struct error *err);
