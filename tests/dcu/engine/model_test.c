/*
 * Holds every measurement to the naive model, on random waves, expressions and settings, through
 * the whole path from a file to records. A failure names its seed; PROBETOP_SEED=N starts from
 * that one, and PROBETOP_ROUNDS=N tries that many in each case.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "pdu/client/programs.h"
#include "pdu/measure/job.h"
#include "tests/support/loopback.h"
#include "tests/support/naive_display.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { DISPLAYS_MAX = 4, ROUNDS = 60 };

/* One round: a source, what is measured on it, and how far the records have come. */
struct trial {
    struct chance chance;
    struct label name;
    struct wave wave;
    struct feed_source source;
    struct label start, length;
    struct naive_display *displays[DISPLAYS_MAX];
    size_t display_count;
    uint64_t last_end, gap_ticks;
};

static const enum display_kind kinds[DISPLAYS_MAX] = { DISPLAY_ACTIVITY, DISPLAY_SPECTRUM,
                                                       DISPLAY_WORDMAP, DISPLAY_STATE };
static struct loopback loop;
static uint64_t found; /* by the model, in the present case */

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);

    return text ? strtoull(text, NULL, 10) : otherwise;
}

static void make_source(struct trial *trial, bool changes, bool unknowns)
{
    struct chance *chance = &trial->chance;

    trial->wave = wave_random(chance, changes);
    trial->source = (struct feed_source){ .name = "wave" };
    if (changes && unknowns && !chance_one_in(chance, 3))
        wave_add_unknowns(&trial->wave, chance);
    if (changes) {
        wave_write_vcd(&trial->wave, chance, "wave");
    } else {
        trial->source.raw = wave_write_raw(&trial->wave, chance, "wave");
        trial->source.rate = RATIO(1000000000, 1);
    }
    if (chance_one_in(chance, 2))
        trial->source.grain = trial->wave.length / 1000 + chance_size(chance, 13);
}

/* Half of the rounds are raw samples, and half are VCD; half of each use the portable kernels. */
static void try_seeds(void (*round)(struct trial *trial), uint64_t first, bool unknowns)
{
    uint64_t rounds = setting("PROBETOP_ROUNDS", ROUNDS);

    first = setting("PROBETOP_SEED", first);
    found = 0;
    for (uint64_t seed = first; seed < first + rounds; seed++) {
        struct trial trial = { .chance = { seed }, .name = label_printf("seed %" PRIu64, seed) };

        setenv("PROBETOP_KERNELS", seed & 2 ? "portable" : "best", 1);
        loopback_start(&loop);
        make_source(&trial, seed & 1, unknowns);
        round(&trial);
        free(trial.wave.at);
        loopback_stop(&loop);
    }
    REQUIRE(rounds < ROUNDS || found > 10 * rounds, "the waves hold too little to prove anything");
}

static void replace_wave(struct trial *trial, struct wave wave)
{
    free(trial->wave.at);
    trial->wave = wave;
}

static struct naive_display *add_display(struct trial *trial, enum display_kind kind, size_t from)
{
    return trial->displays[trial->display_count++] =
               naive_display_new(kind, &trial->wave, from, &trial->chance, trial->name.text);
}

static void add_displays(struct trial *trial)
{
    for (size_t i = 0; i < DISPLAYS_MAX; i++)
        add_display(trial, kinds[i], trial->wave.start);
}

static void finish_displays(struct trial *trial)
{
    while (trial->display_count > 0)
        found += naive_display_finish(trial->displays[--trial->display_count]);
}

static void take_gap(struct trial *trial, const struct record *gap)
{
    for (uint64_t t = gap->start - trial->wave.first; t < gap->end - trial->wave.first; t++)
        REQUIRE(t < trial->wave.length && trial->wave.at[t].gap, "%s: a gap where there are data",
                trial->name.text);
    trial->gap_ticks += gap->end - gap->start;
}

static void take_output(struct output *output, const struct plan *plan, const struct record *record)
{
    struct trial *trial = output->state;

    if (!plan) {
        take_gap(trial, record);
        return;
    }
    REQUIRE(record->end >= trial->last_end, "%s: records out of time", trial->name.text);
    trial->last_end = record->end;
    naive_display_take(trial->displays[plan->unit], record);
}

static void begin_output(struct output *output, struct plan *const *plans, size_t count)
{
    assert_non_null(plans);
    assert_int_equal(count, ((struct trial *)output->state)->display_count);
}

/* Measures the displays as the commands do. */
static void run_job(struct trial *trial)
{
    static const struct output_class checker = { .begin = begin_output, .take = take_output };
    struct output output = { .class = &checker, .fd = -1, .state = trial };
    struct display displays[DISPLAYS_MAX] = { 0 };
    struct job job = { .origin = { .source = trial->source,
                                   .start = *trial->start.text ? trial->start.text : NULL,
                                   .length = *trial->length.text ? trial->length.text : NULL,
                                   .link = loop.master },
                       .displays = displays,
                       .display_count = trial->display_count,
                       .output = &output };
    uint64_t gap_ticks = 0;
    struct error err;

    for (size_t i = 0; i < trial->display_count; i++)
        displays[i] = *naive_display_settings(trial->displays[i]);
    REQUIRE(job_run(&job, &err), "%s: %s", trial->name.text, err.text);
    for (size_t t = trial->wave.start; t < trial->wave.length; t++)
        gap_ticks += trial->wave.at[t].gap;
    /* A lone state display stops at its last trigger. */
    REQUIRE(trial->gap_ticks == gap_ticks || displays->kind == DISPLAY_STATE,
            "%s: gaps are not all reported", trial->name.text);
    finish_displays(trial);
}

static void choose_range(struct trial *trial)
{
    struct chance *chance = &trial->chance;
    size_t start = chance_one_in(chance, 4) ? 0 : chance_below(chance, trial->wave.length);
    size_t rest = trial->wave.length - start;
    size_t length = chance_one_in(chance, 4) ? rest : 1 + chance_below(chance, 2 * rest);

    /* A time between two ticks means the later one. */
    trial->start = wave_time(&trial->wave, start ? 4 * start - chance_below(chance, 4) : 0);
    trial->length = wave_time(&trial->wave, 4 * length - chance_below(chance, 4));
    replace_wave(trial, wave_cut(&trial->wave, 0, start + length));
    trial->wave.start = start;
}

static void measure_one(struct trial *trial, enum display_kind kind)
{
    struct naive_display *display = add_display(trial, kind, trial->wave.start);

    if (kind == DISPLAY_STATE)
        naive_display_limit(display, chance_size(&trial->chance, 12));
    run_job(trial);
}

static void round_of_activity(struct trial *trial)
{
    measure_one(trial, DISPLAY_ACTIVITY);
}

static void round_of_spectrum(struct trial *trial)
{
    measure_one(trial, DISPLAY_SPECTRUM);
}

static void round_of_wordmap(struct trial *trial)
{
    measure_one(trial, DISPLAY_WORDMAP);
}

static void round_of_state(struct trial *trial)
{
    if (chance_one_in(&trial->chance, 3))
        choose_range(trial);
    measure_one(trial, DISPLAY_STATE);
}

static void rewrite_source(struct trial *trial)
{
    if (trial->source.raw)
        trial->source.raw = wave_write_raw(&trial->wave, &trial->chance, "wave");
    else
        wave_write_vcd(&trial->wave, &trial->chance, "wave");
}

/* Each filter of a chain moves the edges to times without a row, until no block holds them all. */
static void round_of_added_rows(struct trial *trial)
{
    for (size_t t = 0, edge = 0; t < trial->wave.moments; t++) {
        trial->wave.at[t].probes = t > 0 && trial->wave.at[t - 1].probes != (t == edge);
        edge += t == edge ? 5 + chance_below(&trial->chance, 4) : 0;
    }
    rewrite_source(trial);

    struct naive_signal signal = naive_range(&trial->wave, 0, 0);

    for (int depth = 0; depth < 6; depth++)
        signal = naive_filtered(&trial->wave, signal, chance_size(&trial->chance, 2));
    trial->displays[trial->display_count++] = naive_display_activity(
        &trial->wave, signal, 10 + chance_size(&trial->chance, 8), trial->name.text);
    run_job(trial);
}

/* The bus changes at every tick, among far more values than the array has counters. */
static void round_of_evictions(struct trial *trial)
{
    for (size_t t = 0; t < trial->wave.moments; t++)
        trial->wave.at[t].probes =
            chance_below(&trial->chance, 12000) * UINT64_C(0x2545f491) & low_bits(WAVE_PROBES);
    rewrite_source(trial);
    trial->displays[trial->display_count++] = naive_display_wide(&trial->wave, trial->name.text);
    run_job(trial);
}

static void round_of_range(struct trial *trial)
{
    choose_range(trial);
    add_displays(trial);
    run_job(trial);
}

static void measure_sampled(struct trial *trial, struct wave sampled)
{
    replace_wave(trial, sampled);
    if (sampled.length == 0) /* the clock never rose */
        return;
    if (chance_one_in(&trial->chance, 3))
        choose_range(trial);
    add_displays(trial);
    run_job(trial);
}

static void round_of_clock(struct trial *trial)
{
    struct naive_signal clock = naive_signal(&trial->wave, &trial->chance, 2);

    /* A clock of one probe would bar that probe from the displays. */
    char *text = memory_format("(%s) | latch(D0, D0)", clock.text);

    trial->source.clock = text;
    measure_sampled(trial, wave_clocked(&trial->wave, clock.levels));
    naive_signal_free(&clock);
    free(text);
}

static void round_of_resampling(struct trial *trial)
{
    static const uint64_t periods_ps[] = { 500, 700, 1000, 1001, 1500, 3000, 7300, 250000 };
    uint64_t period_ps = CHANCE_PICK(&trial->chance, periods_ps);

    ratio_make(UINT64_C(1000000000000), period_ps, &trial->source.resample);
    measure_sampled(trial, wave_resampled(&trial->wave, 1000 * period_ps));
}

static bool take_from_feed(void *context, const struct record *record, struct error *err)
{
    struct trial *trial = context;
    bool result = record_is_result(record);

    (void)err;
    if (result)
        naive_display_take(trial->displays[record->unit], record);
    return true;
}

static struct feed *open_feed(struct trial *trial)
{
    struct feed_listener listener = { .take = take_from_feed, .context = trial };
    struct error err;
    struct feed *feed = feed_open(loop.master, 7, &trial->source, NULL, listener, &err);

    REQUIRE(feed, "%s: %s", trial->name.text, err.text);
    return feed;
}

static void call(const struct trial *trial, struct feed *feed)
{
    struct error err;

    REQUIRE(feed_call(feed, &err), "%s: %s", trial->name.text, err.text);
}

static struct starter plan_unit(const struct trial *trial, struct feed *feed, uint8_t unit)
{
    struct error err;
    struct plan *plan =
        feed_plan(feed, naive_display_settings(trial->displays[unit]), unit, UINT64_MAX, &err);

    REQUIRE(plan, "%s: %s", trial->name.text, err.text);

    struct starter starter = { unit, plan->interval };

    plan_free(plan);
    return starter;
}

static void round_of_horizons(struct trial *trial)
{
    struct feed *feed = open_feed(trial);
    struct starter starters[DISPLAYS_MAX];

    add_displays(trial);
    for (size_t i = 0; i < DISPLAYS_MAX; i++)
        starters[i] = plan_unit(trial, feed, (uint8_t)i);
    programs_measure(feed_code(feed), (struct time_range){ 0, TICK_NEVER }, starters, DISPLAYS_MAX);
    call(trial, feed);
    while (!feed->status.halted) {
        uint64_t horizon = feed->status.cursor + chance_size(&trial->chance, 12);

        EMIT(feed_code(feed), RUN, horizon);
        if (chance_one_in(&trial->chance, 3))
            EMIT(feed_code(feed), LOOK, 0);
        call(trial, feed);
        assert_int_equal(feed->status.cursor, MIN(horizon, trial->wave.length));
    }
    feed_close(feed);
    finish_displays(trial);
}

static void round_of_late_starts(struct trial *trial)
{
    struct feed *feed = open_feed(trial);
    struct starter starters[DISPLAYS_MAX];
    size_t starts[DISPLAYS_MAX];

    for (size_t i = 0, from = 0; i < DISPLAYS_MAX; i++) {
        starts[i] = from += chance_below(&trial->chance, (trial->wave.length - from + 1) / 2);
        add_display(trial, CHANCE_PICK(&trial->chance, kinds), from);
        starters[i] = plan_unit(trial, feed, (uint8_t)i);
    }
    for (size_t i = 0; i < DISPLAYS_MAX; i++) {
        EMIT(feed_code(feed), ADVANCE, starts[i]);
        EMIT(feed_code(feed), START, i, starters[i].interval.num, starters[i].interval.den);
    }
    EMIT(feed_code(feed), ADVANCE, TICK_NEVER);
    call(trial, feed);
    feed_close(feed);
    finish_displays(trial);
}

/* Builds a panel at the cursor, measures up to `end`, and takes the panel down again. */
static void measure_phase(struct trial *trial, struct feed *feed, size_t from, size_t end)
{
    for (size_t i = 0; i < DISPLAYS_MAX; i++) {
        add_display(trial, kinds[i], from);

        struct starter starter = plan_unit(trial, feed, (uint8_t)i);

        EMIT(feed_code(feed), START, i, starter.interval.num, starter.interval.den);
    }
    EMIT(feed_code(feed), ADVANCE, end);
    for (size_t i = 0; i < DISPLAYS_MAX; i++)
        EMIT(feed_code(feed), STOP, i);
    call(trial, feed);
    finish_displays(trial);
    for (size_t i = 0; i < DISPLAYS_MAX; i++)
        feed_drop(feed, (uint8_t)i);
    circuit_sweep(feed->circuit);
}

static void round_of_late_connections(struct trial *trial)
{
    struct feed *feed = open_feed(trial);
    struct wave whole = trial->wave;

    for (size_t start = 0, phase = 0; phase < 3 && start < whole.length; phase++) {
        start += chance_below(&trial->chance, (whole.length - start + 1) / 2);

        size_t end = start + 1 + chance_below(&trial->chance, whole.length - start);

        /* New nodes know the tick before the cursor. */
        trial->wave = wave_cut(&whole, start - (start > 0), end);
        EMIT(feed_code(feed), ADVANCE, start);
        measure_phase(trial, feed, start > 0, end);
        free(trial->wave.at);
        start = end;
    }
    trial->wave = whole;
    feed_close(feed);
}

TEST(activity_is_the_models)
{
    try_seeds(round_of_activity, 1000, true);
}

TEST(spectra_are_the_models)
{
    try_seeds(round_of_spectrum, 2000, true);
}

TEST(word_maps_are_the_models)
{
    try_seeds(round_of_wordmap, 3000, true);
}

TEST(evicted_counts_add_up_exactly)
{
    try_seeds(round_of_evictions, 4000, false);
}

TEST(timed_modules_may_need_more_rows_than_a_block_has)
{
    try_seeds(round_of_added_rows, 12000, false);
}

TEST(states_are_the_models)
{
    try_seeds(round_of_state, 5000, true);
}

TEST(start_and_for_pick_what_is_reported)
{
    try_seeds(round_of_range, 6000, true);
}

TEST(an_external_clock_samples_before_its_rises)
{
    try_seeds(round_of_clock, 7000, true);
}

TEST(resampling_takes_the_tick_in_force)
{
    try_seeds(round_of_resampling, 8000, true);
}

TEST(stopping_and_looking_ahead_change_nothing)
{
    try_seeds(round_of_horizons, 9000, true);
}

TEST(units_start_at_any_tick)
{
    try_seeds(round_of_late_starts, 10000, true);
}

TEST(probes_are_connected_and_released_at_any_tick)
{
    try_seeds(round_of_late_connections, 11000, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(activity_is_the_models),
        cmocka_unit_test(spectra_are_the_models),
        cmocka_unit_test(word_maps_are_the_models),
        cmocka_unit_test(evicted_counts_add_up_exactly),
        cmocka_unit_test(timed_modules_may_need_more_rows_than_a_block_has),
        cmocka_unit_test(states_are_the_models),
        cmocka_unit_test(start_and_for_pick_what_is_reported),
        cmocka_unit_test(an_external_clock_samples_before_its_rises),
        cmocka_unit_test(resampling_takes_the_tick_in_force),
        cmocka_unit_test(stopping_and_looking_ahead_change_nothing),
        cmocka_unit_test(units_start_at_any_tick),
        cmocka_unit_test(probes_are_connected_and_released_at_any_tick),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
