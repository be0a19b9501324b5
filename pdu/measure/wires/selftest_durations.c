/* The benches of the timer's keys, numbers, lists and duties. */
#include "pdu/measure/wires/selftest_bench.h"

/* The count's top two bits step every 64 ticks, a tick before each pulse rises. */
enum { KEYS = 4, STEP = 64, WIDTHS = 32, STEPS = (BENCH_TICKS - 1) / STEP };

struct expected {
    uint64_t count, sum;
};

static void compare_keys(struct score *score, const struct record *record,
                         const struct expected expected[KEYS])
{
    const struct spectrum_details *details = &record->details;

    score_compare(score, details->keys.count, KEYS);
    for (size_t i = 0; i < MIN(details->keys.count, KEYS); i++) {
        score_compare(score, details->keys.items[i].key.bits, i);
        score_compare(score, details->keys.items[i].spectrum.count, expected[i].count);
        score_compare(score, (uint64_t)details->keys.items[i].spectrum.sum, expected[i].sum);
    }
}

/* Unit 0 times each value, and unit 1 its period. Neither sees the first one begin. */
static void check_dwells(struct score *score, const struct record *record)
{
    struct expected expected[KEYS] = { 0 };
    uint64_t steps = record->unit == 0 ? 1 : KEYS;

    for (uint64_t step = 1; step + steps <= STEPS; step++) {
        expected[step % KEYS].count++;
        expected[step % KEYS].sum += steps * STEP;
    }
    compare_keys(score, record, expected);
}

/* The longest wait first follows the widest pulse, when the count was 0xc0. */
static void check_longest(struct score *score, const duration_list *longest)
{
    score_compare(score, longest->count, 1);
    if (longest->count == 0)
        return;
    score_compare(score, longest->items[0].time.began, (WIDTHS - 1) * STEP + 1);
    score_compare(score, longest->items[0].time.length, WIDTHS + 1);
    score_compare(score, longest->items[0].id.bits, KEYS - 1);
    score_compare(score, longest->items[0].values[0].bits, (WIDTHS - 1) * STEP % 256);
}

/* Unit 0 times each pulse to its acknowledgement, and unit 1 takes its duty. */
static void check_pulses(struct score *score, const struct record *record)
{
    struct expected expected[KEYS] = { 0 };

    for (uint64_t step = 0; step < STEPS + (record->unit == 0); step++) {
        uint64_t width = step % WIDTHS + 1;

        expected[step % KEYS].count++;
        expected[step % KEYS].sum += record->unit == 0 ? width + 1 : width * SPECTRUM_WHOLE / STEP;
    }
    compare_keys(score, record, expected);
    if (record->unit == 0)
        check_longest(score, &record->details.lists[LIST_LONGEST]);
}

const struct bench dwells_bench = {
    PART_TIMER, { "spectrum count[7:6]", "spectrum count[7:6] --period" }, check_dwells, 2
};
const struct bench keys_bench = {
    PART_TIMER,
    { "spectrum pulse --to ack --id count[7:6] --by count[7:6] --worst 1 --show count",
      "spectrum pulse --duty --by count[7:6]" },
    check_pulses,
    2
};
