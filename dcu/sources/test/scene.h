/* An endless source that generators draw, one round after another: "test:board", "test:i2c". */
#pragma once

#include "dcu/sources/test/wave.h"
#include "isa/record.h"

enum { SCENE_HERTZ = 100000000, SCENE_US = SCENE_HERTZ / 1000000, SCENE_MS = 1000 * SCENE_US };

struct scene {
    const char *name;
    struct probe probes[16]; /* up to one without a name; an id is a line of the wave */
    uint64_t rest;           /* the levels at the start */
    uint64_t round;          /* in ticks */
    /* A round depends on nothing but its number, and has its own tick 0. */
    void (*draw)(struct wave *wave, uint64_t round);
    const char *displays;
};

extern const struct scene board_scene;
/* NULL where no bus has that name. */
const struct scene *bus_scene(const char *name);
