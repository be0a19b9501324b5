/*
 * What follows "gpio:": items with commas between them.
 *
 *   CHIP:LINE   a line of that chip
 *   LINE        another line of the same chip
 *   KEY=VALUE   a setting for the lines that have been named since the settings before
 */
#pragma once

#include <linux/gpio.h>

#include "dcu/sources/io/timeline.h"

struct gpio_line {
    const char *name; /* or number, as it was typed */
    uint64_t flags;   /* the kernel's, for direction, bias and polarity */
    uint32_t debounce_us;
    bool level; /* of an output */
};

/* The lines of one chip, which are one lane of the source. */
struct gpio_bank {
    const char *chip;
    struct gpio_line lines[GPIO_V2_LINES_MAX];
    uint32_t count;
};

struct gpio_address {
    struct gpio_bank banks[TIMELINE_LANES];
    uint32_t count;
    uint64_t hold_ns; /* how long an edge waits for earlier ones */
};

/* Cuts `text` up, and points into it. */
bool gpio_address_parse(char *text, struct gpio_address *out, struct error *err);
