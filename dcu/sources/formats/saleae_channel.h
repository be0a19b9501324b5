/*
 * One file of a Saleae Logic 2 binary export: a digital or an analog channel, of version 0 or 1.
 * It holds stretches of data, and is read as the steps from one state to the next.
 */
#pragma once

#include "dcu/sources/formats/comparator.h"
#include "dcu/sources/io/input.h"

enum saleae_state { SALEAE_LOW, SALEAE_HIGH, SALEAE_ABSENT };

struct saleae_channel {
    /* The step that comes next; once it has ended, the time is that of its end. */
    i128 time; /* in picoseconds */
    enum saleae_state state;
    bool ended, cut;

    bool analog;
    uint32_t version;
    struct input *input; /* borrowed */
    char *name;
    struct comparator comparator;
    uint64_t samples_max; /* if not 0, it ends after that many of a stretch */
    struct buffer bytes;
    size_t taken;       /* of those */
    uint64_t stretches; /* that are still to come */

    /* The present stretch. */
    bool within;
    uint64_t done, count;      /* of its transitions or samples */
    long double begin, period; /* in seconds */
    i128 end;
};

/* Reads the file's header. Set `input` and `name` first; free `name` and `bytes` in any case. */
bool saleae_channel_open(struct saleae_channel *channel, const struct hints *hints,
                         struct error *err);
/* Finds the next step, or the end. */
bool saleae_channel_step(struct saleae_channel *channel, struct error *err);
