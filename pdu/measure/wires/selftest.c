#include "pdu/measure/wires/selftest.h"

#include <stdio.h>
#include <string.h>

#include "pdu/client/connect.h"
#include "pdu/client/programs.h"
#include "pdu/measure/wires/selftest_bench.h"

enum { ECHOES = 8, ECHO_BYTES = 700, WORD_VALUES = 1 << 10 };

struct test {
    struct feed *feed;
    const struct bench *bench;
    struct score score;
    uint64_t seen; /* records */
    const uint8_t *echo;
};

static void check_counts(struct score *score, const struct record *record)
{
    static const unsigned probes[] = { PATTERN_COUNT, PATTERN_COUNT + 7, PATTERN_WALK,
                                       PATTERN_PULSE, PATTERN_HIGH,      PATTERN_NOISE };

    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        struct count count = { 0 };

        for (uint64_t tick = record->start; tick < MIN(record->end, BENCH_TICKS); tick++) {
            count.active += pattern_level(tick, probes[i]);
            count.pulses += pattern_rises(tick, probes[i]);
        }
        score_compare(score, record->counts.lines[i].active, count.active);
        score_compare(score, record->counts.lines[i].pulses, count.pulses);
    }
}

/* Unit 0 times the pulse's width, and unit 1 the delay from its rise to the acknowledgement. */
static void check_spectrum(struct score *score, const struct record *record)
{
    uint64_t bins[SPECTRUM_BINS] = { 0 };

    for (uint64_t tick = 1, began = 0; tick < BENCH_TICKS; tick++) {
        bool fell = pattern_level(tick - 1, PATTERN_PULSE) && !pattern_level(tick, PATTERN_PULSE);

        began = pattern_rises(tick, PATTERN_PULSE) ? tick : began;
        if (record->unit == 0 ? fell : pattern_rises(tick, PATTERN_ACK))
            bins[tick - began - 1 - record->unit]++;
    }
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        score_compare(score, record->spectrum.bins[i], bins[i]);
}

static void check_words(struct score *score, const struct record *record)
{
    uint64_t *counts = memory_new(WORD_VALUES, sizeof *counts);

    for (uint64_t tick = 0; tick < BENCH_TICKS; tick++)
        counts[(pattern_sample(tick) & 0xff) | (unsigned)pattern_level(tick, PATTERN_PULSE) << 8 |
               (unsigned)pattern_level(tick, PATTERN_NOISE) << 9]++;
    for (size_t i = 0; i < record->words.count; i++)
        counts[record->words.values[i].value % WORD_VALUES] -= record->words.values[i].count;
    for (size_t value = 0; value < WORD_VALUES; value++)
        score_compare(score, counts[value], 0);
    free(counts);
}

enum { STEP_VALUES = 32 };

static size_t step_value(uint64_t tick)
{
    return (pattern_sample(tick) & 7) | (size_t)pattern_level(tick, PATTERN_PULSE) << 3 |
           (size_t)pattern_level(tick, PATTERN_NOISE) << 4;
}

static void check_transitions(struct score *score, const struct record *record)
{
    uint64_t counts[STEP_VALUES][STEP_VALUES] = { 0 };

    for (uint64_t tick = 1; tick < BENCH_TICKS; tick++)
        counts[step_value(tick - 1)][step_value(tick)]++;
    for (size_t i = 0; i < record->words.count; i++) {
        const struct word_tally *tally = &record->words.values[i];

        counts[tally->from % STEP_VALUES][tally->value % STEP_VALUES] -= tally->count;
    }
    for (size_t from = 0; from < STEP_VALUES; from++)
        for (size_t to = 0; to < STEP_VALUES; to++)
            score_compare(score, counts[from][to], 0);
}

static void check_state(struct score *score, const struct record *record)
{
    score_compare(score, pattern_rises(record->start, PATTERN_ACK), true);
    for (unsigned line = 0; line < 8; line++)
        score_compare(score, record_line(record, line),
                      pattern_level(record->start, PATTERN_COUNT + 7 - line));
    score_compare(score, record_line(record, 8), pattern_level(record->start, PATTERN_NOISE));
}

#define BENCH(part, ...)         \
    &(const struct bench)        \
    {                            \
        PART_##part, __VA_ARGS__ \
    }

/* clang-format off */
static const struct bench *const benches[] = {
    BENCH(LINK, .records = ECHOES),
    &gates_bench,
    &words_bench,
    BENCH(COUNTERS, { "activity count[0] count[7] walk[0] pulse high noise --interval 4999us" },
          check_counts, 5),
    &numbers_bench,
    BENCH(TIMER, { "spectrum pulse --bin 1us --bin-start 1us",
                   "spectrum pulse --to ack --bin 1us --bin-start 2us" }, check_spectrum, 2),
    &dwells_bench,
    &keys_bench,
    BENCH(WORDMAP, { "wordmap {noise,pulse,count}" }, check_words, 1),
    BENCH(WORDMAP, { "wordmap {noise,pulse,count[2:0]} --transitions" }, check_transitions, 1),
    BENCH(STATE, { "state count noise --trigger ack" }, check_state, BENCH_TICKS / 64 + 1),
    BENCH(KERNELS, .records = 1),
    BENCH(TABLES, .records = 1),
    BENCH(BUFFERS, .records = 1),
};
/* clang-format on */

static const char *const subjects[PARTS] = {
    [PART_LINK] = "echoes, with no damaged frame",
    [PART_PANEL] = "gates, a latch, unknowns, functions of words",
    [PART_COUNTERS] = "active times, pulses and numbers",
    [PART_TIMER] = "widths, delays, dwell times, duties and keys",
    [PART_WORDMAP] = "a word's values and transitions",
    [PART_STATE] = "nine lines at each trigger",
    [PART_KERNELS] = "the kernels in use, against the portable ones",
    [PART_TABLES] = "the instruction table and the CRC tables",
    [PART_BUFFERS] = "patterns through the ring's buffers",
    [PART_BUSES] = "each decoder, on its generator's traffic",
};

static bool take(void *context, const struct record *record, struct error *err)
{
    struct test *test = context;

    (void)err;
    if (record->type == RECORD_ECHO)
        score_compare(&test->score,
                      test->echo && record->data.size == ECHO_BYTES &&
                          memcmp(record->data.bytes, test->echo, ECHO_BYTES) == 0,
                      true);
    else if (record->type == RECORD_MARK)
        test->score.wrong += record->number;
    else if (test->feed && record->unit < BENCH_DISPLAYS && test->bench->displays[record->unit] &&
             record->type == test->feed->units[record->unit].type)
        test->bench->check(&test->score, record);
    else
        return true;
    test->seen++;
    return true;
}

static bool run_link(struct test *test, struct error *err)
{
    uint64_t damage = master_damage(test->feed->master);
    uint8_t bytes[ECHO_BYTES];
    bool ok = true;

    test->echo = bytes;
    for (size_t round = 0; ok && round < ECHOES; round++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)(i * (2 * round + 1));
        instruction_encode_bytes(feed_code(test->feed), ISA_ECHO, bytes, sizeof bytes);
        ok = feed_call(test->feed, err);
    }
    test->echo = NULL;
    score_compare(&test->score, master_damage(test->feed->master), damage);
    return ok;
}

static bool run_displays(struct test *test, struct error *err)
{
    struct starter starters[BENCH_DISPLAYS];
    uint8_t count = 0;

    for (; count < BENCH_DISPLAYS && test->bench->displays[count]; count++) {
        struct display display;

        if (!display_parse(test->bench->displays[count], &display, err))
            return false;

        struct plan *plan = feed_plan(test->feed, &display, count, UINT64_MAX, err);

        display_free(&display);
        if (!plan)
            return false;
        starters[count] = (struct starter){ count, plan->interval };
        plan_free(plan);
    }
    programs_measure(feed_code(test->feed), (struct time_range){ 0, BENCH_TICKS }, starters, count);
    EMIT(feed_code(test->feed), RUN, TICK_NEVER);
    return feed_call(test->feed, err);
}

static bool run(struct test *test, struct error *err)
{
    if (test->bench->part == PART_LINK)
        return run_link(test, err);
    if (test->bench->check)
        return run_displays(test, err);
    EMIT(feed_code(test->feed), CHECK, test->bench->part);
    return feed_call(test->feed, err);
}

void selftest_begin(struct diagnosis *diagnosis, enum part broken)
{
    *diagnosis = (struct diagnosis){ .broken = broken, .next = PART_LINK };
}

/* Adds to `*total`. */
static bool run_bench(const struct bench *bench, struct master *master, uint8_t channel,
                      enum part broken, struct score *total, struct error *err)
{
    struct test test = { .bench = bench };

    test.feed = feed_open(master, channel, &(struct feed_source){ .name = "test:", .grain = 6000 },
                          NULL, (struct feed_listener){ .take = take, .context = &test }, err);
    if (test.feed && broken != PART_NONE)
        EMIT(feed_code(test.feed), INJECT, broken);

    bool ok = test.feed && run(&test, err);

    feed_close(test.feed);
    total->compared += test.score.compared;
    total->wrong += test.score.wrong + (test.seen != bench->records);
    return ok;
}

static bool test_next(struct diagnosis *diagnosis, struct master *master, uint8_t channel,
                      struct error *err)
{
    enum part part = diagnosis->next;
    struct score total = { 0 };
    bool ok = part != PART_BUSES || selftest_buses(master, channel, diagnosis->broken, &total, err);

    for (size_t i = 0; ok && i < COUNT_OF(benches); i++)
        if (benches[i]->part == part)
            ok = run_bench(benches[i], master, channel, diagnosis->broken, &total, err);
    diagnosis->next = ok && part + 1 < PARTS ? part + 1 : PART_NONE;
    if (!ok)
        return false;
    diagnosis->findings[part] = total.wrong ? FINDING_FAIL : FINDING_PASS;
    snprintf(diagnosis->details[part], sizeof diagnosis->details[part], "%s%s", subjects[part],
             total.wrong      ? label_printf(": %" PRIu64 " wrong", total.wrong).text
             : total.compared ? label_printf(": %" PRIu64 " agree", total.compared).text
                              : "");
    return true;
}

/* A shared DCU would refuse the test module. */
bool selftest_step(struct diagnosis *diagnosis, struct tester *tester, const struct origin *origin,
                   uint8_t channel, struct error *err)
{
    bool own = !origin_can(origin, ORIGIN_WIRES) || connect_shared_path(origin->name);

    if (own && !tester->own)
        tester->own = connect_master("test:", tester->via, tester->trace, err);

    struct master *master = own ? tester->own : origin->link;
    bool ok = master && test_next(diagnosis, master, channel, err);

    if (!ok || diagnosis->next == PART_NONE)
        tester_free(tester);
    return ok;
}

void tester_free(struct tester *tester)
{
    master_free(tester->own);
    tester->own = NULL;
}

bool selftest_parse_part(const char *name, enum part *out, struct error *err)
{
    struct buffer names = { 0 };

    *out = name ? part_find(name) : PART_NONE;
    for (enum part part = PART_LINK; *out == PARTS && part < PARTS; part++)
        buffer_printf(&names, " %s", part_names[part]);
    if (*out == PARTS)
        error_set(err, "there is no unit \"%.60s\"; name one of%s", name, buffer_text(&names));
    buffer_free(&names);
    return *out != PARTS;
}
