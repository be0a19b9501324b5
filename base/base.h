/* The few types and macros that every other file takes for granted. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROBETOP_VERSION "0.1.0"

__extension__ typedef unsigned __int128 u128;
__extension__ typedef __int128 i128;

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* Later than every tick: "no limit", "no deadline" and "not known" for times. */
#define TICK_NEVER UINT64_MAX

static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

/* A number with its `count` lowest bits set, for any count. */
static inline uint64_t low_bits(size_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* Runs the statement after it with `bit` at each set bit of `set`, the lowest first. */
#define FOR_EACH_BIT(bit, set)                                                \
    for (uint64_t rest_##bit = (set), (bit) = 0;                              \
         rest_##bit && ((bit) = (uint64_t)__builtin_ctzll(rest_##bit), true); \
         rest_##bit &= rest_##bit - 1)
