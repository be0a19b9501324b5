/*
 * To blame one part and no other, each unit is tested on bare probes, which pass no gate, and the
 * panel fails only if two different kinds of unit both find its outputs wrong.
 */
#include "pdu/measure/wires/selftest.h"

#include <stdio.h>
#include <string.h>

#include "pdu/client/connect.h"
#include "pdu/client/programs.h"

enum { TICKS = 20011, ECHOES = 8, ECHO_BYTES = 700, WORD_VALUES = 1 << 10 };

struct test {
    struct feed *feed;
    enum part part;
    uint64_t compared, wrong;
    uint64_t seen; /* records */
    const uint8_t *echo;
    uint64_t disagreements[2]; /* about the panel: of the counters, and of the word map */
};

static bool level(uint64_t tick, unsigned probe)
{
    return pattern_sample(tick) >> probe & 1;
}

static bool rises(uint64_t tick, unsigned probe)
{
    return tick > 0 && level(tick, probe) && !level(tick - 1, probe);
}

static void compare(struct test *test, uint64_t got, uint64_t expected)
{
    test->compared++;
    test->wrong += got != expected;
}

static void check_counts(struct test *test, const struct record *record)
{
    static const unsigned probes[] = { PATTERN_COUNT, PATTERN_COUNT + 7, PATTERN_WALK,
                                       PATTERN_PULSE, PATTERN_HIGH,      PATTERN_NOISE };

    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        struct count count = { 0 };

        for (uint64_t tick = record->start; tick < MIN(record->end, TICKS); tick++) {
            count.active += level(tick, probes[i]);
            count.pulses += rises(tick, probes[i]);
        }
        compare(test, record->counts.lines[i].active, count.active);
        compare(test, record->counts.lines[i].pulses, count.pulses);
    }
}

/* Unit 0 times the pulse's width, and unit 1 the delay from its rise to the acknowledgement. */
static void check_spectrum(struct test *test, const struct record *record)
{
    uint64_t bins[SPECTRUM_BINS] = { 0 };

    for (uint64_t tick = 1, began = 0; tick < TICKS; tick++) {
        bool fell = level(tick - 1, PATTERN_PULSE) && !level(tick, PATTERN_PULSE);

        began = rises(tick, PATTERN_PULSE) ? tick : began;
        if (record->unit == 0 ? fell : rises(tick, PATTERN_ACK))
            bins[tick - began - 1 - record->unit]++;
    }
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        compare(test, record->spectrum.bins[i], bins[i]);
}

static void check_words(struct test *test, const struct record *record)
{
    uint64_t *counts = memory_new(WORD_VALUES, sizeof *counts);

    for (uint64_t tick = 0; tick < TICKS; tick++)
        counts[(pattern_sample(tick) & 0xff) | (unsigned)level(tick, PATTERN_PULSE) << 8 |
               (unsigned)level(tick, PATTERN_NOISE) << 9]++;
    for (size_t i = 0; i < record->words.count; i++)
        counts[record->words.values[i].value % WORD_VALUES] -= record->words.values[i].count;
    for (size_t value = 0; value < WORD_VALUES; value++)
        compare(test, counts[value], 0);
    free(counts);
}

static void check_state(struct test *test, const struct record *record)
{
    compare(test, rises(record->start, PATTERN_ACK), true);
    for (unsigned line = 0; line < 8; line++)
        compare(test, record_line(record, line), level(record->start, PATTERN_COUNT + 7 - line));
    compare(test, record_line(record, 8), level(record->start, PATTERN_NOISE));
}

/* The panel's functions. In the last, a low `pulse` overrules the unknown. */
#define GATE "noise ^ pulse"
#define LATCH "latch(pulse, ack)"
#define COMPARATOR "count < 100 & !noise"
#define THREE_VALUED "unknown(tristate(high, noise) & pulse)"

enum { PANEL_OUTPUTS = 4, PANEL_VALUES = 1 << PANEL_OUTPUTS };

/* Their levels, the first one highest. */
static unsigned panel_outputs(uint64_t tick)
{
    bool latched = tick % 64 >= 1 && tick % 64 < tick / 64 % 32 + 3;
    bool noise = level(tick, PATTERN_NOISE);
    bool pulse = level(tick, PATTERN_PULSE);

    return (unsigned)(noise != pulse) << 3 | (unsigned)latched << 2 |
           (unsigned)(tick % 256 < 100 && !noise) << 1 | (noise && pulse);
}

static void check_panel(struct test *test, const struct record *record)
{
    bool counters = record->type == RECORD_COUNTS;
    uint64_t expected[PANEL_VALUES] = { 0 };

    for (uint64_t tick = 0; tick < TICKS; tick++)
        for (unsigned i = 0; i < (counters ? PANEL_OUTPUTS : 1); i++)
            if (counters || rises(tick, PATTERN_COUNT))
                expected[counters ? i : panel_outputs(tick)] +=
                    counters ? panel_outputs(tick) >> (PANEL_OUTPUTS - 1 - i) & 1 : 1;
    for (size_t i = 0; i < (counters ? PANEL_OUTPUTS : record->words.count); i++)
        expected[counters ? i : record->words.values[i].value % PANEL_VALUES] -=
            counters ? record->counts.lines[i].active : record->words.values[i].count;
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        test->disagreements[!counters] += expected[i] != 0;
    test->compared += counters ? PANEL_OUTPUTS : PANEL_VALUES;
    test->wrong = MIN(test->disagreements[0], test->disagreements[1]);
}

static const struct {
    const char *displays[2];
    void (*check)(struct test *test, const struct record *record);
    uint64_t records;
    const char *what;
} benches[PARTS] = {
    [PART_LINK] = { .records = ECHOES, .what = "echoes, with no damaged frame" },
    [PART_PANEL] = { { "activity '" GATE "' '" LATCH "' '" COMPARATOR "' '" THREE_VALUED "'",
                       "wordmap '{" GATE "," LATCH "," COMPARATOR "," THREE_VALUED "}' --on "
                       "count[0] --latch after" },
                     check_panel,
                     2,
                     "gates, a comparator, a latch, unknowns" },
    [PART_COUNTERS] = { { "activity count[0] count[7] walk[0] pulse high noise --interval 4999us" },
                        check_counts,
                        5,
                        "active times and pulses" },
    [PART_TIMER] = { { "spectrum pulse --bin 1us --bin-start 1us",
                       "spectrum pulse --to ack --bin 1us --bin-start 2us" },
                     check_spectrum,
                     2,
                     "widths and delays" },
    [PART_WORDMAP] = { { "wordmap {noise,pulse,count}" },
                       check_words,
                       1,
                       "the values of a 10-bit word" },
    [PART_STATE] = { { "state count noise --trigger ack" },
                     check_state,
                     TICKS / 64 + 1,
                     "nine lines at each trigger" },
    [PART_KERNELS] = { .records = 1, .what = "the kernels in use, against the portable ones" },
    [PART_TABLES] = { .records = 1, .what = "the instruction table and the CRC tables" },
    [PART_BUFFERS] = { .records = 1, .what = "patterns through the ring's buffers" },
};

static bool take(void *context, const struct record *record, struct error *err)
{
    struct test *test = context;

    (void)err;
    if (record->type == RECORD_ECHO)
        compare(test,
                test->echo && record->data.size == ECHO_BYTES &&
                    memcmp(record->data.bytes, test->echo, ECHO_BYTES) == 0,
                true);
    else if (record->type == RECORD_MARK)
        test->wrong += record->number;
    else if (test->feed && record->unit < 2 && benches[test->part].displays[record->unit] &&
             record->type == test->feed->units[record->unit].type)
        benches[test->part].check(test, record);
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
    compare(test, master_damage(test->feed->master), damage);
    return ok;
}

static bool run_displays(struct test *test, struct error *err)
{
    struct starter starters[2];
    uint8_t count = 0;

    for (; count < 2 && benches[test->part].displays[count]; count++) {
        struct display display;

        if (!display_parse(benches[test->part].displays[count], &display, err))
            return false;

        struct plan *plan = feed_plan(test->feed, &display, count, UINT64_MAX, err);

        display_free(&display);
        if (!plan)
            return false;
        starters[count] = (struct starter){ count, plan->interval };
        plan_free(plan);
    }
    programs_measure(feed_code(test->feed), (struct time_range){ 0, TICKS }, starters, count);
    EMIT(feed_code(test->feed), RUN, TICK_NEVER);
    return feed_call(test->feed, err);
}

static bool run(struct test *test, struct error *err)
{
    if (test->part == PART_LINK)
        return run_link(test, err);
    if (benches[test->part].check)
        return run_displays(test, err);
    EMIT(feed_code(test->feed), CHECK, test->part);
    return feed_call(test->feed, err);
}

void selftest_begin(struct diagnosis *diagnosis, enum part broken)
{
    *diagnosis = (struct diagnosis){ .broken = broken, .next = PART_LINK };
}

static bool test_next(struct diagnosis *diagnosis, struct master *master, uint8_t channel,
                      struct error *err)
{
    enum part part = diagnosis->next;
    struct test test = { .part = part };

    test.feed = feed_open(master, channel, &(struct feed_source){ .name = "test:", .grain = 6000 },
                          NULL, (struct feed_listener){ .take = take, .context = &test }, err);
    if (test.feed && diagnosis->broken != PART_NONE)
        EMIT(feed_code(test.feed), INJECT, diagnosis->broken);

    bool ok = test.feed && run(&test, err);
    uint64_t wrong = test.wrong + (test.seen != benches[part].records);

    feed_close(test.feed);
    diagnosis->next = ok && part + 1 < PARTS ? part + 1 : PART_NONE;
    if (!ok)
        return false;
    diagnosis->findings[part] = wrong ? FINDING_FAIL : FINDING_PASS;
    snprintf(diagnosis->details[part], sizeof diagnosis->details[part], "%s%s", benches[part].what,
             wrong           ? label_printf(": %" PRIu64 " wrong", wrong).text
             : test.compared ? label_printf(": %" PRIu64 " agree", test.compared).text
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
