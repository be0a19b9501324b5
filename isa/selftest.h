/* What both sides know of the self-test: the DCU's parts, and the test module's pattern. */
#pragma once

#include "base/base.h"

/* The operand of CHECK and INJECT. */
enum part {
    PART_NONE,
    PART_LINK,
    PART_PANEL,
    PART_COUNTERS,
    PART_TIMER,
    PART_WORDMAP,
    PART_STATE,
    PART_KERNELS,
    PART_TABLES,
    PART_BUFFERS,
    PART_BUSES,
    PARTS
};

/* The probes of the source "test:", which has a sample every microsecond. */
enum {
    PATTERN_COUNT = 0,  /* 8 bits that count the samples */
    PATTERN_WALK = 8,   /* 4 bits with a walking one, 16 samples a step */
    PATTERN_PULSE = 12, /* rises every 64 samples, and stays for 1 to 32 in turn */
    PATTERN_ACK = 13,   /* high for the second sample after that pulse */
    PATTERN_NOISE = 14,
    PATTERN_HIGH = 15,
};

static inline uint16_t pattern_sample(uint64_t tick)
{
    uint64_t phase = tick % 64;
    uint64_t width = tick / 64 % 32 + 1;
    uint64_t noise = tick * UINT64_C(0x9e3779b97f4a7c15);

    noise = (noise ^ noise >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 63;
    return (uint16_t)(tick % 256 << PATTERN_COUNT | 1U << (PATTERN_WALK + tick / 16 % 4) |
                      (uint64_t)(phase >= 1 && phase <= width) << PATTERN_PULSE |
                      (uint64_t)(phase == width + 2) << PATTERN_ACK | noise << PATTERN_NOISE |
                      1U << PATTERN_HIGH);
}

/* What may follow "test:": the demo board, or one bus alone. */
#define PATTERN_SCENES "board|uart|spi|i2c|can|onewire|stream|apb|axi_read|axi_write"

/* In each round, a bus alone carries the next few of these bytes, to that round's address. */
enum { PATTERN_ROUND_US = 5000, PATTERN_WORDS = 4 };

static inline uint8_t pattern_byte(uint64_t index)
{
    return (uint8_t)(37 * index + 11);
}

static inline uint8_t pattern_address(uint64_t round)
{
    return (uint8_t)(0x50 + round % 3);
}
