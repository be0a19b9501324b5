/*
 * Up to 64 lines drawn against time. Pens draw in any order, each on lines of its own, and keep
 * their time in fractions of a tick, so that a bit may be any number of ticks long and never
 * drifts.
 */
#pragma once

#include "base/memory.h"

struct stroke {
    uint64_t tick;
    uint64_t lines, levels; /* a bit for each line: those that it sets, and to what */
    size_t order;           /* of drawing: the later of two at one tick stands */
};

/* All zeros is a blank one, with every line low. Free `strokes.items` when done. */
struct wave {
    ARRAY(struct stroke) strokes;
    uint64_t levels; /* before the first stroke */
};

struct pen {
    struct wave *wave;
    unsigned first; /* the wave's line that is this pen's line 0 */
    double now;     /* in ticks; add to it for a pause */
    double bit;     /* the ticks of one bit, or one cycle of the bus's clock */
};

static inline uint64_t pen_tick(const struct pen *pen)
{
    return (uint64_t)pen->now;
}

/* Sets `width` lines, from `line` up, to the bits of `value`. */
void pen_set_word(struct pen *pen, unsigned line, unsigned width, uint64_t value);
void pen_set(struct pen *pen, unsigned line, bool level);
/* Sets a line, and moves on by that many bits. */
void pen_hold(struct pen *pen, unsigned line, bool level, double bits);

/*
 * Leaves one stroke for each tick at which something changes, in order of time. Its `levels` are
 * then those of all lines, and its `lines` those that changed.
 */
void wave_settle(struct wave *wave);
/* Empties a settled wave, to draw what follows it. The lines keep their levels. */
void wave_continue(struct wave *wave);
/* Settles it, and gives the levels at each of the first `count` ticks. The caller frees them. */
uint64_t *wave_samples(struct wave *wave, size_t count);
