/* Counters: how long each line is high or unknown, and how often it rises; or for a sensor, its
 * value. */
#include "dcu/engine/units/meters.h"
#include "dcu/engine/units/probe_counters.h"

struct counters {
    struct unit unit;
    ARRAY(struct count) counts;
    struct meters meters;
    struct probe_counters *plain; /* or NULL */
};

/* Lines are given to a unit after it is made, and more may follow while it runs. */
static struct counters *take_lines(struct unit *unit)
{
    struct counters *counters = (struct counters *)unit;

    while (counters->counts.count < unit->line_count) {
        const struct formula *formula = unit->lines[counters->counts.count]->formula;

        if (formula)
            meters_add(&counters->meters, formula);
        ARRAY_PUSH(counters->counts, { 0 });
    }
    return counters;
}

static void count_word(const struct trace *trace, size_t word, uint64_t rows, struct count *count)
{
    count->active += (uint64_t)__builtin_popcountll(trace->bits[word] & rows);
    count->pulses += (uint64_t)__builtin_popcountll(trace_rises(trace, word) & rows);
}

/* It runs for each line of each block, where a call costs a tenth of the counting. */
static inline __attribute__((always_inline)) void count_samples(const struct kernels *kernels,
                                                                const struct trace *trace,
                                                                const struct span *span,
                                                                struct count *count)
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

/* Edges alternate. After a fall, `sum` is the active time so far; after a rise, the tick less that.
 */
static void count_edges(const struct trace *trace, const struct span *span, struct count *count)
{
    size_t first = span->first_row;
    size_t end = trace->steady ? MIN(span->end_row, 1) : span->end_row;
    bool high = first > 0 ? trace_level(trace, first - 1) : trace->bits[-1] >> 63;
    uint64_t sum = high ? span->from : 0;
    uint64_t edges = !high; /* as if it had been high before */
    const struct block block = *span->block;

    FOR_EACH_WORD (word, first, end) {
        FOR_EACH_BIT (bit, trace_edges(trace, word) & rows_in_word(word, first, end)) {
            sum = block_time(&block, 64 * word + bit) - sum;
            edges++;
        }
    }
    count->active += edges % 2 ? sum : span->to - sum;
    count->pulses += edges / 2;
}

static inline __attribute__((always_inline)) void count_trace(const struct unit *unit,
                                                              const struct trace *trace,
                                                              const struct span *span,
                                                              struct count *count)
{
    if (span->block->times || trace->steady)
        count_edges(trace, span, count);
    else
        count_samples(unit->kernels, trace, span, count);
}

static uint64_t high_time(const struct unit *unit, uint64_t *plane, bool steady,
                          const struct span *span)
{
    struct count count = { 0 };

    count_trace(unit, &(struct trace){ .bits = plane, .held = plane, .steady = steady }, span,
                &count);
    return count.active;
}

/* The active time, the pulses and the unknown time each come from a plane of their own. */
static void count_by_planes(const struct unit *unit, const struct trace *trace,
                            const struct span *span, struct count *count)
{
    count->active += high_time(unit, trace->bits, trace->steady, span);
    if (trace->unknown)
        count->unknown += high_time(unit, trace->unknown->bits, trace->steady, span);
    FOR_EACH_WORD (word, span->first_row, trace->steady ? MIN(span->end_row, 1) : span->end_row)
        count->pulses += (uint64_t)__builtin_popcountll(
            trace_rises(trace, word) & rows_in_word(word, span->first_row, span->end_row));
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct counters *counters = take_lines(unit);
    struct count *counts = counters->counts.items;

    (void)err;
    meters_measure(&counters->meters, span, unit->kernels);
    if (counters->plain)
        probe_counters_measure(counters->plain, span);
    for (size_t i = 0; i < unit->line_count; i++) {
        if (unit->lines[i]->unknown || unit->lines[i]->instant || unit->lines[i]->own_events)
            count_by_planes(unit, unit->lines[i], span, &counts[i]);
        else
            count_trace(unit, unit->lines[i], span, &counts[i]);
    }
    return true;
}

static void report(struct unit *unit, struct record *record)
{
    struct counters *counters = take_lines(unit);

    record->type = RECORD_COUNTS;
    record->counts.lines = counters->counts.items;
    record->counts.count = unit->line_count;
    meters_report(&counters->meters, unit, record->counts.lines);
    if (counters->plain)
        probe_counters_report(counters->plain, record);
    record_encode(unit->outbox, record);
    for (size_t i = 0; i < unit->line_count; i++)
        counters->counts.items[i] = (struct count){ 0 };
}

static void restart(struct unit *unit)
{
    struct counters *counters = (struct counters *)unit;

    meters_restart(&counters->meters);
    if (counters->plain)
        probe_counters_restart(counters->plain);
}

static void pass(struct unit *unit, const struct change *changes, size_t count)
{
    if (((struct counters *)unit)->plain)
        probe_counters_pass(((struct counters *)unit)->plain, changes, count);
}

static void free_counters(struct unit *unit)
{
    free(((struct counters *)unit)->counts.items);
    probe_counters_free(((struct counters *)unit)->plain);
    meters_free(&((struct counters *)unit)->meters);
}

static const struct unit_class counters_class = { .part = PART_COUNTERS,
                                                  .restart = restart,
                                                  .measure = measure,
                                                  .pass = pass,
                                                  .report = report,
                                                  .free = free_counters };

struct unit *counters_new(const struct timebase *base)
{
    struct counters *counters = NEW(struct counters);

    counters->unit.class = &counters_class;
    counters->meters.tick = base->tick;
    return &counters->unit;
}

bool counters_add_probes(struct unit *unit, uint32_t first, uint32_t twin, uint64_t count,
                         struct error *err)
{
    struct counters *counters = (struct counters *)unit;

    if (unit->class != &counters_class || unit->running)
        return FAIL(err, "unit u%u must be one of counters, and not yet started", unit->number);
    if (!counters->plain)
        counters->plain = probe_counters_new(unit->kernels);
    return probe_counters_add(counters->plain, first, twin, count, unit->line_count, err);
}
