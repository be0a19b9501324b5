/*
 * What the engine works on: a block of up to 4,096 rows, and for each signal a trace with a bit a
 * row. In a sampled block a row is a tick. Otherwise a row is a time at which something may
 * change, and lasts until the next row, so idle time costs nothing.
 *
 * A row may be unknown. It is then not high in `bits`, so whatever acts on a high level does not
 * act on it. Edges are those of `held`, in which the signal keeps its last known level.
 *
 * Some signals have events that follow each other without a pause, as a bus's transfers do. Such a
 * signal is low for an instant before each event. That takes no time, but makes a fall and a rise,
 * and gates pass it on as they do any level.
 */
#pragma once

#include "base/base.h"

enum { BLOCK_ROWS = 4096, BLOCK_WORDS = BLOCK_ROWS / 64 };

struct block {
    uint64_t start, end;   /* ticks covered, end excluded; equal in a change list's closing row */
    size_t rows;           /* at least 1 */
    const uint64_t *times; /* each row's tick; NULL where a row is a sample */
};

enum level { LEVEL_NONE, LEVEL_LOW, LEVEL_HIGH };

struct trace {
    uint64_t *bits; /* the top bit of bits[-1] is the level before; those past the rows are noise */
    /* High in the unknown rows. NULL if there is none, nor was the row before one. */
    const struct trace *unknown;
    uint64_t *held; /* just `bits`, where there is no `unknown` */
    /* Before this row it has had no level yet; `held` has the first, so that this is no edge. */
    ptrdiff_t level_from;
    /* The level for an instant before each row. NULL in a block where that is the row's own. */
    uint64_t *instant;
    uint64_t *instant_room; /* for that; NULL until it is first needed */
    bool steady;            /* all BLOCK_ROWS rows are alike, though the level before may differ */
    bool own_events; /* those instants make its only rises, and its only events under a clock */
    bool clocked;    /* each row is one cycle of an external clock */
    struct formula *formula; /* of a sensor, whose bits stay low; else NULL. The trace owns it. */
};

static inline uint64_t block_time(const struct block *block, size_t row)
{
    return block->times ? block->times[row] : block->start + row;
}

static inline size_t block_words(const struct block *block)
{
    return (block->rows + 63) / 64;
}

/* The first row at or after `tick`; block->rows if there is none. */
size_t block_row_from(const struct block *block, uint64_t tick);

/* Which bits of `word` are rows from `first` to before `end`. The word must hold one of them. */
static inline uint64_t rows_in_word(size_t word, size_t first, size_t end)
{
    return low_bits(end - 64 * word) & ~low_bits(first > 64 * word ? first - 64 * word : 0);
}

/* Runs the statement after it for each word that holds rows from `first` to before `end`. */
#define FOR_EACH_WORD(word, first, end) \
    for (size_t word = (first) / 64; (first) < (end) && 64 * (word) < (end); (word)++)

void trace_init(struct trace *trace);
void trace_free(struct trace *trace);
/* Makes every row `level`. */
void trace_hold(struct trace *trace, bool level);
/* Gives it an `instant`, which the caller fills in. */
uint64_t *trace_add_instant(struct trace *trace);
/* To draw by edges: clear, toggle each row at which the level changes, then integrate. */
void trace_clear(struct trace *trace);
void trace_integrate(struct trace *trace, size_t rows, bool level_before);

static inline void trace_toggle(struct trace *trace, size_t row)
{
    trace->bits[row / 64] ^= UINT64_C(1) << row % 64;
}

static inline bool trace_level(const struct trace *trace, size_t row)
{
    return trace->bits[row / 64] >> row % 64 & 1;
}

/* The level before the first row. */
static inline bool trace_level_before(const struct trace *trace)
{
    return trace->bits[-1] >> 63;
}

static inline void trace_set_before(struct trace *trace, bool level)
{
    trace->bits[-1] = level ? UINT64_C(1) << 63 : 0;
}

static inline bool trace_is_unknown(const struct trace *trace, size_t row)
{
    return trace->unknown && trace_level(trace->unknown, row);
}

/* The rest are for the 64 rows of a word. The first: whether the row before is high. */
static inline uint64_t trace_before(const struct trace *trace, size_t word)
{
    const uint64_t *bits = trace->bits + word;

    return bits[0] << 1 | bits[-1] >> 63;
}

static inline uint64_t trace_held_before(const struct trace *trace, size_t word)
{
    const uint64_t *held = trace->held + word;

    return held[0] << 1 | held[-1] >> 63;
}

static inline uint64_t trace_rises(const struct trace *trace, size_t word)
{
    uint64_t marked = trace->instant ? trace->bits[word] & ~trace->instant[word] : 0;

    return marked | (trace->own_events ? 0 : trace->held[word] & ~trace_held_before(trace, word));
}

/* The rows at which a pulse ends, even if the next begins there. */
static inline uint64_t trace_falls(const struct trace *trace, size_t word)
{
    return trace_held_before(trace, word) & (~trace->held[word] | trace_rises(trace, word));
}

/* What strobes, triggers and queues act on: a rise, or under a clock, every cycle that is high. */
static inline uint64_t trace_events(const struct trace *trace, size_t word)
{
    return trace->clocked && !trace->own_events ? trace->bits[word] : trace_rises(trace, word);
}

static inline uint64_t trace_edges(const struct trace *trace, size_t word)
{
    return trace->held[word] ^ trace_held_before(trace, word);
}

/* The rows that differ from the one before, with unknown as a value like the others. */
static inline uint64_t trace_changes(const struct trace *trace, size_t word)
{
    return (trace->bits[word] ^ trace_before(trace, word)) |
           (trace->unknown ? trace_edges(trace->unknown, word) : 0);
}
