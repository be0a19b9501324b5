/* Counters: how long each line is high, and how often it rises. */
#include <string.h>

#include "base/memory.h"
#include "dcu/units/unit.h"

struct counters {
    struct unit unit;
    struct count counts[];
};

static void count_word(const struct trace *trace, size_t word, uint64_t rows, struct count *count)
{
    count->active += (uint64_t)__builtin_popcountll(trace->bits[word] & rows);
    count->pulses += (uint64_t)__builtin_popcountll(trace_rises(trace, word) & rows);
}

static void count_samples(const struct kernels *kernels, const struct trace *trace,
                          const struct span *span, struct count *count)
{
    size_t word = span->first_row / 64;
    size_t whole_end = span->end_row / 64;

    if (span->first_row % 64 != 0) {
        count_word(trace, word, rows_in_word(word, span->first_row, span->end_row), count);
        word++;
    }
    if (word < whole_end) {
        struct bit_counts whole = kernels->count(trace->bits + word, whole_end - word);

        count->active += whole.ones;
        count->pulses += whole.rises;
    }
    if (word <= whole_end && span->end_row % 64 != 0)
        count_word(trace, whole_end, low_bits(span->end_row % 64), count);
}

/* Each rise adds the time to the span's end, and each fall takes that away again. */
static void count_edges(const struct trace *trace, const struct span *span, struct count *count)
{
    size_t first = span->first_row;
    size_t end = trace->steady ? MIN(span->end_row, 1) : span->end_row;
    bool high = first > 0 ? trace_level(trace, first - 1) : trace->bits[-1] >> 63;
    uint64_t active = high ? span->to - span->from : 0;
    uint64_t pulses = 0;

    FOR_EACH_WORD (word, first, end) {
        FOR_EACH_BIT (bit, trace_edges(trace, word) & rows_in_word(word, first, end)) {
            uint64_t rest = span->to - block_time(span->block, 64 * word + bit);

            high = !high;
            active += high ? rest : -rest;
            pulses += high;
        }
    }
    count->active += active;
    count->pulses += pulses;
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct count *counts = ((struct counters *)unit)->counts;

    (void)err;
    for (size_t i = 0; i < unit->line_count; i++) {
        if (span->block->times || unit->lines[i]->steady)
            count_edges(unit->lines[i], span, &counts[i]);
        else
            count_samples(unit->kernels, unit->lines[i], span, &counts[i]);
    }
    return true;
}

static void report(struct unit *unit, struct record *record)
{
    record->type = RECORD_COUNTS;
    record->counts.lines = ((struct counters *)unit)->counts;
    record->counts.count = unit->line_count;
    record_encode(unit->outbox, record);
    memset(record->counts.lines, 0, unit->line_count * sizeof(struct count));
}

struct unit *counters_new(const struct instruction *in, struct error *err)
{
    static const struct unit_class class = { .part = PART_COUNTERS,
                                             .measure = measure,
                                             .report = report };
    struct counters *counters = memory_new(1, sizeof *counters + in->count * sizeof(struct count));

    (void)err;
    counters->unit.class = &class;
    return &counters->unit;
}
