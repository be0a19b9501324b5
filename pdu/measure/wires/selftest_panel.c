/* The panel's benches. Each has four signals, whose levels a function gives, the first one highest.
 */
#include "pdu/measure/wires/selftest_bench.h"

enum { PANEL_OUTPUTS = 4, PANEL_VALUES = 1 << PANEL_OUTPUTS };

#define PANEL_BENCH(check, a, b, c, d)                                             \
    {                                                                              \
        PART_PANEL,                                                                \
            { "activity '" a "' '" b "' '" c "' '" d "'",                          \
              "wordmap '{" a "," b "," c "," d "}' --on count[0] --latch after" }, \
            check, 2                                                               \
    }

static void check_outputs(struct score *score, const struct record *record,
                          unsigned (*outputs)(uint64_t tick))
{
    bool counters = record->type == RECORD_COUNTS;
    uint64_t expected[PANEL_VALUES] = { 0 };

    for (uint64_t tick = 0; tick < BENCH_TICKS; tick++)
        for (unsigned i = 0; i < (counters ? PANEL_OUTPUTS : 1); i++)
            if (counters || pattern_rises(tick, PATTERN_COUNT))
                expected[counters ? i : outputs(tick)] +=
                    counters ? outputs(tick) >> (PANEL_OUTPUTS - 1 - i) & 1 : 1;
    for (size_t i = 0; i < (counters ? PANEL_OUTPUTS : record->words.count); i++)
        expected[counters ? i : record->words.values[i].value % PANEL_VALUES] -=
            counters ? record->counts.lines[i].active : record->words.values[i].count;
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        score->disagreements[!counters] += expected[i] != 0;
    score->compared += counters ? PANEL_OUTPUTS : PANEL_VALUES;
    score->wrong = MIN(score->disagreements[0], score->disagreements[1]);
}

/* In the last, a low `pulse` overrules the unknown. */
#define GATE "noise ^ pulse"
#define LATCH "latch(pulse, ack)"
#define COMPARATOR "count < 100 & !noise"
#define THREE_VALUED "unknown(tristate(high, noise) & pulse)"

static unsigned gate_outputs(uint64_t tick)
{
    bool latched = tick % 64 >= 1 && tick % 64 < tick / 64 % 32 + 3;
    bool noise = pattern_level(tick, PATTERN_NOISE);
    bool pulse = pattern_level(tick, PATTERN_PULSE);

    return (unsigned)(noise != pulse) << 3 | (unsigned)latched << 2 |
           (unsigned)(tick % 256 < 100 && !noise) << 1 | (noise && pulse);
}

static void check_gates(struct score *score, const struct record *record)
{
    check_outputs(score, record, gate_outputs);
}

/* What is unknown at the start is overruled by a low comparison of the count. */
#define SUMS "signed(count) - ones(count) + 3 < -20"
#define PAST "count > 0 & prev(count) + 1 == count & changed(noise)"
#define HELD "count > 70 & hold(count, on: ack)[0] ^ filter(count[3:2], 3us) == 1"
#define DEPTH "pending(pulse, ack) == 1"

static unsigned word_outputs(uint64_t tick)
{
    unsigned count = tick % 256;
    uint64_t acked = tick;

    while (count > 70 && !pattern_rises(acked, PATTERN_ACK))
        acked--;

    bool sums = (int8_t)count - __builtin_popcount(count) + 3 < -20;
    bool past =
        count > 0 && pattern_level(tick, PATTERN_NOISE) != pattern_level(tick - 1, PATTERN_NOISE);
    bool held = (count > 70 && (acked - 1) % 2) != (tick >= 3 && (tick - 3) / 4 % 4 == 1);

    return (unsigned)sums << 3 | (unsigned)past << 2 | (unsigned)held << 1 |
           (gate_outputs(tick) >> 2 & 1);
}

static void check_words(struct score *score, const struct record *record)
{
    check_outputs(score, record, word_outputs);
}

const struct bench words_bench = PANEL_BENCH(check_words, SUMS, PAST, HELD, DEPTH);
const struct bench gates_bench = PANEL_BENCH(check_gates, GATE, LATCH, COMPARATOR, THREE_VALUED);
