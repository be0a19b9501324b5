#include "dcu/stream/block.h"

#include <string.h>

#include "base/memory.h"

/* A cache line before the rows holds the level before, and keeps planes from aliasing in cache. */
enum { LEAD_WORDS = 8 };

size_t block_row_from(const struct block *block, uint64_t tick)
{
    size_t low = 0;
    size_t high = block->rows;

    if (tick <= block->start)
        return 0;
    if (!block->times || tick > block->times[high - 1])
        return block->times ? high : MIN(tick - block->start, high);
    while (low < high) {
        size_t middle = (low + high) / 2;

        if (block->times[middle] < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void trace_init(struct trace *trace)
{
    size_t size = (LEAD_WORDS + BLOCK_WORDS) * sizeof(uint64_t);
    uint64_t *words = memset(memory_aligned(size), 0, size);

    *trace = (struct trace){
        .bits = words + LEAD_WORDS, .steady = true, .held = words + LEAD_WORDS, .level_from = -1
    };
}

void trace_free(struct trace *trace)
{
    free(trace->bits - LEAD_WORDS);
    free(trace->instant_room);
    free(trace->formula);
}

void trace_hold(struct trace *trace, bool level)
{
    if (!trace->steady || trace_level(trace, 0) != level)
        memset(trace->bits, level ? 0xff : 0, BLOCK_ROWS / 8);
    trace->steady = true;
}

uint64_t *trace_add_instant(struct trace *trace)
{
    if (!trace->instant_room)
        trace->instant_room = memory_new(BLOCK_WORDS, sizeof *trace->instant_room);
    return trace->instant = trace->instant_room;
}

void trace_clear(struct trace *trace)
{
    trace_hold(trace, false);
    trace->steady = false;
}

void trace_integrate(struct trace *trace, size_t rows, bool level_before)
{
    uint64_t carry = level_before ? UINT64_MAX : 0;

    for (size_t word = 0; 64 * word < rows; word++) {
        uint64_t bits = trace->bits[word];

#pragma GCC unroll 6
        for (unsigned shift = 1; shift < 64; shift *= 2)
            bits ^= bits << shift;
        trace->bits[word] = bits ^ carry;
        carry ^= -(bits >> 63);
    }
}
