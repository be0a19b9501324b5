/* The self-test of the sensors that counters gather from words and events. */
#include "pdu/measure/wires/selftest_bench.h"

enum { MEAN, LEAST, MOST, SUM, COUNT, RATE, FREQUENCY, LINES };

/* Each line's exact total. The intervals are too long for a period to span one. */
static void find_wholes(const struct record *record, int64_t wholes[LINES])
{
    bool had_rise = record->start > 0;

    wholes[LEAST] = INT8_MAX;
    for (uint64_t tick = record->start; tick < MIN(record->end, BENCH_TICKS); tick++) {
        int64_t count = pattern_sample(tick) & 0xff;
        bool acknowledged = pattern_rises(tick, PATTERN_ACK);
        int64_t read = acknowledged ? pattern_sample(tick - 1) & 0xff : 0;
        bool rises = pattern_rises(tick, PATTERN_PULSE);

        wholes[MEAN] += count;
        wholes[LEAST] = MIN(wholes[LEAST], count > INT8_MAX ? count - 256 : count);
        wholes[MOST] = MAX(wholes[MOST], read);
        wholes[SUM] += read;
        wholes[COUNT] += pattern_rises(tick, PATTERN_NOISE);
        wholes[RATE] += acknowledged;
        wholes[FREQUENCY] += rises && had_rise;
        had_rise |= rises;
    }
}

static void check_numbers(struct score *score, const struct record *record)
{
    const struct count *lines = record->counts.lines;
    int64_t wholes[LINES] = { 0 };

    find_wholes(record, wholes);
    for (size_t i = 0; i < LINES; i++)
        score_compare(score, (uint64_t)lines[i].whole, (uint64_t)wholes[i]);
    score_compare(score, lines[MEAN].weight, record->covered);
    score_compare(score, lines[FREQUENCY].weight, 64 * (uint64_t)wholes[FREQUENCY]);
}

const struct bench numbers_bench = {
    PART_COUNTERS,
    { "activity mean(count) min(signed(count)) 'max(count, on: ack)' 'sum(count, on: ack)' "
      "count(noise) rate(ack) frequency(pulse) --interval 7001us" },
    check_numbers,
    3,
};
