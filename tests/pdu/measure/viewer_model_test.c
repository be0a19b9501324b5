/*
 * Holds the waveform's cells and searches to the naive model, on random waves, expressions and
 * views, with much memory and with little. A failure names its seed; PROBETOP_SEED=N starts from
 * that one, and PROBETOP_ROUNDS=N tries that many in each case.
 */
#include <signal.h>
#include <stdlib.h>

#include "pdu/measure/waves/viewer.h"
#include "tests/support/loopback.h"
#include "tests/support/naive_cells.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { ROWS = 4, ROUNDS = 12, QUESTIONS = 12 };

struct trial {
    struct chance chance;
    struct label name;
    struct wave wave;
    struct origin_settings settings;
    struct label start, length;
    bool leads, forgets, indexes;
    unsigned depth; /* of the expressions */
    struct origin *origin;
    struct viewer *viewer;
    struct naive_signal signals[ROWS];
    uint64_t first;
};

static struct loopback loop;
static uint64_t changes_checked;

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);

    return text ? strtoull(text, NULL, 10) : otherwise;
}

static struct naive_row row_of(const struct trial *trial, const struct naive_signal *signal)
{
    return (struct naive_row){ &trial->wave, signal, trial->first, trial->wave.moments };
}

static void await(struct trial *trial)
{
    struct error err;

    REQUIRE(viewer_await(trial->viewer, &err), "%s: %s", trial->name.text, err.text);
}

static void choose_rows(struct trial *trial)
{
    for (size_t row = 0; row < ROWS; row++) {
        struct naive_signal *signal = &trial->signals[row];
        bool repeated = true;

        while (repeated) {
            naive_signal_free(signal);
            *signal = (row % 2 ? naive_word : naive_signal)(&trial->wave, &trial->chance,
                                                            row < 2 ? 0 : trial->depth);
            repeated = false;
            for (size_t other = 0; other < row; other++)
                repeated |= strcmp(signal->text, trial->signals[other].text) == 0;
        }
    }
}

/* Among others, one of which is wrong, and in another order. Some of it may be read at once. */
static void index_rows(struct trial *trial)
{
    static const size_t order[ROWS] = { 3, 1, 2, 0 };
    word_list signals = { 0 };
    struct error err;

    words_add(&signals, "nonsense(D1)");
    words_add(&signals, "rise(D5) | D7");
    for (size_t i = 0; i < ROWS; i++)
        words_add(&signals, trial->signals[order[i]].text);
    viewer_index(trial->viewer, &signals);
    words_free(&signals);
    assert_true(viewer_index_progress(trial->viewer) == 0);
    for (uint64_t polls = chance_size(&trial->chance, 8); polls > 0; polls--)
        REQUIRE(viewer_poll(trial->viewer, &err) != MOVE_FAULT, "%s: %s", trial->name.text,
                err.text);
}

static void show_rows(struct trial *trial)
{
    struct display rows = { 0 };
    struct error err;

    for (size_t row = 0; row < ROWS; row++)
        words_add(&rows.signals, trial->signals[row].text);
    REQUIRE(viewer_set_rows(trial->viewer, &rows, &err), "%s: %s", trial->name.text, err.text);
    display_free(&rows);
}

static void check_table(struct trial *trial, size_t first_row)
{
    const struct wave_table *table = viewer_table(trial->viewer);

    for (size_t row = 0; row < ROWS; row++) {
        if (row < first_row)
            assert_null(table->rows.items[row].cells);
        else
            changes_checked += naive_check_cells(row_of(trial, &trial->signals[row]), table->view,
                                                 table->rows.items[row].cells, trial->name.text);
    }
}

static void ask_whole(struct trial *trial)
{
    bool final = false;

    viewer_ask(trial->viewer, (struct wave_question){ .view = { { 0, TICK_NEVER }, 80 } });
    await(trial);

    struct time_range extent = viewer_extent(trial->viewer, &final);

    if (trial->forgets) {
        trial->first = extent.start;
        trial->wave.at[trial->first].fresh = true;
    }
    REQUIRE(extent.start == trial->first && extent.end == trial->wave.moments,
            "%s: the extent is from %" PRIu64 " to %" PRIu64, trial->name.text, extent.start,
            extent.end);
    assert_int_equal(viewer_table(trial->viewer)->view.range.end, extent.end);
    check_table(trial, 0);
}

static void ask(struct trial *trial)
{
    struct wave_question question = { .view = naive_view(&trial->chance, trial->wave.moments),
                                      .first_row = chance_below(&trial->chance, 2) };

    viewer_ask(trial->viewer, question);
    await(trial);
    assert_memory_equal(&viewer_table(trial->viewer)->view, &question.view, sizeof question.view);
    check_table(trial, question.first_row);
}

/* The next question takes its place at some moment of its work. */
static void ask_and_leave(struct trial *trial)
{
    struct error err;

    viewer_ask(trial->viewer,
               (struct wave_question){ .view = naive_view(&trial->chance, trial->wave.moments) });
    for (uint64_t polls = chance_size(&trial->chance, 6); polls > 0; polls--)
        REQUIRE(viewer_poll(trial->viewer, &err) != MOVE_FAULT, "%s: %s", trial->name.text,
                err.text);
}

static void search(struct trial *trial)
{
    struct chance *chance = &trial->chance;
    struct wave_search search = { .range = naive_view(chance, trial->wave.moments).range,
                                  .backward = chance_one_in(chance, 2),
                                  .first_row = chance_below(chance, ROWS - 1),
                                  .row_count = 1 + chance_below(chance, 2) };
    const struct naive_signal *sought = &trial->signals[2 * chance_below(chance, 2)];
    uint64_t expected = TICK_NEVER;
    size_t expected_row = 0;
    size_t row = 0;
    struct error err;

    search.range.end = chance_one_in(chance, 4) ? TICK_NEVER : search.range.end;
    if (chance_one_in(chance, 3)) {
        search.rise = sought->text;
        expected = naive_find(row_of(trial, sought), search.range, search.backward, true);
    }
    for (size_t i = 0; !search.rise && i < search.row_count; i++) {
        uint64_t tick = naive_find(row_of(trial, &trial->signals[search.first_row + i]),
                                   search.range, search.backward, false);

        if (tick != TICK_NEVER && tick != expected &&
            (expected == TICK_NEVER || (tick > expected) == search.backward)) {
            expected = tick;
            expected_row = search.first_row + i;
        }
    }
    REQUIRE(viewer_search(trial->viewer, search, &err), "%s: %s", trial->name.text, err.text);
    await(trial);
    REQUIRE(viewer_found(trial->viewer, NULL) == expected,
            "%s: found %" PRIu64 ", not %" PRIu64 ", from %" PRIu64 " to %" PRIu64 " for %s",
            trial->name.text, viewer_found(trial->viewer, NULL), expected, search.range.start,
            search.range.end, search.rise ? search.rise : "a change");
    viewer_found(trial->viewer, &row);
    REQUIRE(expected == TICK_NEVER || row == expected_row ||
                naive_find(row_of(trial, &trial->signals[row]), search.range, search.backward,
                           false) == expected,
            "%s: row %zu has no change at %" PRIu64, trial->name.text, row, expected);
}

static void measure_to_the_end(struct origin *origin)
{
    enum move move = MOVE_DONE;
    struct error err;

    REQUIRE(origin_begin(origin, &err), "%s", err.text);
    while ((move = origin_advance(origin, TICK_NEVER, &err)) != MOVE_ENDED) {
        REQUIRE(move != MOVE_FAULT, "%s", err.text);
        if (move == MOVE_STARVED)
            origin_wait(origin);
    }
}

static void view(struct trial *trial)
{
    static void (*const steps[])(struct trial *) = { ask, ask, ask, ask_and_leave, search, search };
    struct error err;

    if (trial->wave.length == 0) /* the clock never rose */
        return;
    if (trial->wave.moments > trial->wave.length && trial->wave.at[trial->wave.length].gap)
        trial->wave.moments--;
    trial->settings.link = loop.master;
    trial->origin = origin_open(&trial->settings, &err);
    REQUIRE(trial->origin, "%s: %s", trial->name.text, err.text);
    if (!trial->leads)
        measure_to_the_end(trial->origin);
    trial->viewer = viewer_open(trial->origin, trial->leads, &err);
    if (!trial->forgets && !chance_one_in(&trial->chance, 4))
        viewer_set_memory(trial->viewer, 64 * chance_size(&trial->chance, 11));
    for (int rows = 0; rows < 2; rows++) {
        choose_rows(trial);
        if (trial->indexes && rows == 0)
            index_rows(trial);
        show_rows(trial);
        if (trial->forgets)
            ask_whole(trial);
        for (int i = 0; i < QUESTIONS; i++)
            CHANCE_PICK(&trial->chance, steps)(trial);
        ask_whole(trial);
        REQUIRE(viewer_index_progress(trial->viewer) < 0,
                "%s: the index was not asked about %s and %s", trial->name.text,
                trial->signals[2].text, trial->signals[3].text);
    }
    viewer_close(trial->viewer);
    origin_close(trial->origin);
}

/* Half of the rounds are raw samples, and half are VCD. */
static void try_seeds(void (*round)(struct trial *trial), uint64_t first)
{
    uint64_t rounds = setting("PROBETOP_ROUNDS", ROUNDS);

    first = setting("PROBETOP_SEED", first);
    changes_checked = 0;
    for (uint64_t seed = first; seed < first + rounds; seed++) {
        struct trial trial = { .chance = { seed },
                               .name = label_printf("seed %" PRIu64, seed),
                               .settings.source.name = "wave",
                               .leads = seed & 2,
                               .depth = 2 };

        trial.wave = wave_random(&trial.chance, seed & 1);
        if (seed & 1) {
            wave_add_unknowns(&trial.wave, &trial.chance);
            wave_write_vcd(&trial.wave, &trial.chance, "wave");
        } else {
            trial.settings.source.raw = wave_write_raw(&trial.wave, &trial.chance, "wave");
            trial.settings.source.rate = RATIO(1000000000, 1);
        }
        if (chance_one_in(&trial.chance, 2))
            trial.settings.source.grain = trial.wave.length / 100 + chance_size(&trial.chance, 13);
        loopback_start(&loop);
        round(&trial);
        loopback_stop(&loop);
        for (size_t row = 0; row < ROWS; row++)
            naive_signal_free(&trial.signals[row]);
        free(trial.wave.at);
    }
    REQUIRE(rounds < ROUNDS || changes_checked > 1000 * rounds, "the waves hold too little");
}

static void replace_wave(struct trial *trial, struct wave wave)
{
    free(trial->wave.at);
    trial->wave = wave;
}

static void round_of_index(struct trial *trial)
{
    trial->indexes = true;
    view(trial);
}

static void round_of_range(struct trial *trial)
{
    size_t start = chance_below(&trial->chance, trial->wave.length);
    size_t length = 1 + chance_below(&trial->chance, 2 * (trial->wave.length - start));

    trial->start = wave_time(&trial->wave, 4 * start);
    trial->length = wave_time(&trial->wave, 4 * length);
    trial->settings.start = trial->start.text;
    trial->settings.length = trial->length.text;
    replace_wave(trial, wave_cut(&trial->wave, 0, start + length));
    trial->first = start;
    view(trial);
}

/* A clock of one probe would bar that probe from the rows. */
static void take_clock(struct trial *trial)
{
    struct naive_signal clock = naive_range(&trial->wave, 0, 0);

    trial->settings.source.clock = "D0 | D0 & D[39] & !D[38] | D0";
    replace_wave(trial, wave_clocked(&trial->wave, clock.levels));
    naive_signal_free(&clock);
}

static void round_of_clock(struct trial *trial)
{
    take_clock(trial);
    view(trial);
}

static void round_of_resampling(struct trial *trial)
{
    static const uint64_t periods_ps[] = { 700, 1000, 1500, 7300 };
    uint64_t period_ps = CHANCE_PICK(&trial->chance, periods_ps);

    ratio_make(UINT64_C(1000000000000), period_ps, &trial->settings.source.resample);
    replace_wave(trial, wave_resampled(&trial->wave, 1000 * period_ps));
    view(trial);
}

static void view_pipe(struct trial *trial)
{
    shell_run(0, "rm -f pipe && mkfifo pipe");

    pid_t writer = shell_start("exec cat wave >pipe");

    trial->settings.source.name = "pipe";
    view(trial);
    shell_finish(writer, SIGKILL);
}

static void round_of_pipe(struct trial *trial)
{
    trial->settings.source.backlog = 1 << 28;
    view_pipe(trial);
}

/* Plain probes only, since a memory would start afresh. Nor is a last known level held. */
static void round_of_short_backlog(struct trial *trial)
{
    for (size_t tick = 0; tick < trial->wave.moments; tick++)
        trial->wave.at[tick].unknown &= ~low_bits(WAVE_PROBES);
    if (!trial->settings.source.raw)
        wave_write_vcd(&trial->wave, &trial->chance, "wave");
    trial->settings.source.grain = 500;
    trial->settings.source.backlog = 1 << 16;
    trial->leads = false;
    trial->forgets = true;
    trial->depth = 0;
    if (chance_one_in(&trial->chance, 2))
        take_clock(trial);
    view_pipe(trial);
}

TEST(a_file_is_shown_as_it_is)
{
    try_seeds(view, 1000);
}

TEST(the_index_serves_any_of_its_rows_and_no_others)
{
    try_seeds(round_of_index, 7010);
}

TEST(only_the_range_is_shown)
{
    try_seeds(round_of_range, 2000);
}

TEST(under_a_clock_ticks_are_cycles)
{
    try_seeds(round_of_clock, 3000);
}

TEST(resampled_ticks_are_samples)
{
    try_seeds(round_of_resampling, 4000);
}

TEST(a_pipe_is_shown_from_its_backlog)
{
    try_seeds(round_of_pipe, 5000);
}

TEST(what_has_left_the_backlog_is_absent_and_cycles_keep_their_numbers)
{
    try_seeds(round_of_short_backlog, 6000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_shown_as_it_is),
        cmocka_unit_test(the_index_serves_any_of_its_rows_and_no_others),
        cmocka_unit_test(only_the_range_is_shown),
        cmocka_unit_test(under_a_clock_ticks_are_cycles),
        cmocka_unit_test(resampled_ticks_are_samples),
        cmocka_unit_test(a_pipe_is_shown_from_its_backlog),
        cmocka_unit_test(what_has_left_the_backlog_is_absent_and_cycles_keep_their_numbers),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
