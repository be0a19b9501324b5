/* The recorder and the reader as the console uses them: changing plans, remarks and searches. */
#include "pdu/diskette/diskette.h"
#include "pdu/diskette/recorder.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

static struct error err;

static struct plan *plan_of(const char *words, uint8_t unit)
{
    struct plan *plan = NEW(struct plan);

    assert_true(display_parse(words, &plan->display, &err));
    plan->unit = unit;
    plan->interval = RATIO(10, 1);
    ARRAY_PUSH(plan->columns, { .name = memory_text(plan->display.signals.items[0]), .width = 1 });
    return plan;
}

static struct recorder *start(struct recorder_settings settings)
{
    struct source_info info = { .kind = SOURCE_LIVE,
                                .timebase = timebase_seconds(RATIO(1, 1000), -500) };
    struct recorder *recorder = recorder_open(&settings, "bench", &info, NULL, &err);

    REQUIRE(recorder, "%s", err.text);
    return recorder;
}

static struct diskette *open_diskette(const char *path)
{
    struct diskette *diskette = diskette_open(path, &err);

    REQUIRE(diskette, "%s", err.text);
    return diskette;
}

static void count(struct recorder *recorder, const char *words, uint8_t unit, uint64_t start,
                  uint64_t active)
{
    struct plan *plan = plan_of(words, unit);

    recorder_take(
        recorder, plan,
        &(struct record){ .type = RECORD_COUNTS,
                          .unit = unit,
                          .start = start,
                          .end = start + 10,
                          .covered = 10,
                          .counts = { &(struct count){ .active = active, .pulses = 1 }, 1 } });
    plan_free(plan);
}

TEST(a_display_is_known_by_its_content)
{
    struct recorder *recorder = start((struct recorder_settings){ .path = "a.dsk" });
    struct entry entry;

    count(recorder, "activity a", 7, 0, 1);
    count(recorder, "activity b", 7, 10, 2);
    count(recorder, "activity a", 3, 20, 3);
    assert_true(recorder_close(recorder, &err));

    struct diskette *diskette = open_diskette("a.dsk");

    assert_int_equal(diskette_contents(diskette)->plan_count, 2);
    for (size_t i = 0; i < 3; i++) {
        REQUIRE(diskette_next(diskette, &entry), "entry %zu is missing", i);
        assert_ptr_equal(entry.plan, diskette_contents(diskette)->plans[i % 2]);
        assert_int_equal(entry.record.unit, i % 2);
        assert_int_equal(entry.record.counts.lines[0].active, i + 1);
    }
    assert_false(diskette_next(diskette, &entry));
    diskette_close(diskette);
}

TEST(spectra_with_other_bins_stay_apart_and_wide_sums_exact)
{
    struct recorder *recorder = start((struct recorder_settings){ .path = "b.dsk" });
    struct plan *plan = plan_of("spectrum a", 0);
    struct record record = { RECORD_SPECTRUM, .end = 10,
                             .spectrum = { .bin_start = { 0, 1 }, .squares = ~(u128)0 } };
    struct entry entry;

    for (uint64_t bin = 0; bin < 3; bin++) { /* 0 is no choice yet, and goes with the first */
        record.spectrum.bin = RATIO(bin, 1);
        recorder_take(recorder, plan, &record);
    }
    assert_true(recorder_close(recorder, &err));

    struct diskette *diskette = open_diskette("b.dsk");

    for (size_t i = 0; i < 3; i++) {
        REQUIRE(diskette_next(diskette, &entry), "entry %zu is missing", i);
        assert_int_equal(entry.record.unit, i / 2);
        assert_true(entry.record.spectrum.squares == ~(u128)0);
    }
    diskette_close(diskette);
    plan_free(plan);
}

TEST(a_display_too_many_is_reported_and_loses_no_other)
{
    struct recorder *recorder = start((struct recorder_settings){ .path = "c.dsk" });

    for (uint64_t i = 0; i <= PLAN_UNITS; i++)
        count(recorder, label_printf("activity s%" PRIu64, i).text, 0, 10 * i, 1);
    assert_false(recorder_close(recorder, &err));
    assert_contains(err.text, "limit of 4096 displays");
    shell_run(0, "[ $(pdu play c.dsk --format csv | wc -l) = 4097 ]");
}

/* The tick of what is found, or TICK_NEVER. */
static uint64_t find(struct diskette *diskette, enum search_kind kind, const char *text,
                     uint64_t from, enum search_direction direction)
{
    struct search *search = search_new(
        &(struct recorded_scope){ .contents = diskette_contents(diskette) }, kind, text, &err);
    struct entry entry;

    REQUIRE(search, "%s", err.text);

    bool found = diskette_find(diskette, search, from, direction, &entry);

    search_free(search);
    return found ? entry.tick : TICK_NEVER;
}

TEST(searches_go_both_ways_across_volumes)
{
    struct recorder *recorder =
        start((struct recorder_settings){ .path = "d.dsk", .volume_size = RECORDER_VOLUME_MIN });
    struct entry entry;

    for (uint64_t tick = 0; tick < 60000; tick += 10) {
        count(recorder, "activity a", 0, tick, tick == 30000 ? 10 : tick % 25000 == 1000 ? 9 : 1);
        if (tick % 40000 == 5000)
            recorder_alert(recorder, tick + 10, tick == 5000 ? "early" : "late");
        if (tick == 20000)
            recorder_keep_frame(recorder, 19000, "Held", "picture\n");
    }
    assert_true(recorder_close(recorder, &err));

    struct diskette *diskette = open_diskette("d.dsk");

    assert_true(diskette_contents(diskette)->volumes > 3);
    diskette_seek(diskette, 12345);
    assert_int_equal(find(diskette, SEARCH_CONDITION, "a > 80%", 0, SEARCH_FORWARD), 1010);
    assert_int_equal(find(diskette, SEARCH_CONDITION, "a > 80%", 1010, SEARCH_FORWARD), 26010);
    assert_int_equal(find(diskette, SEARCH_CONDITION, "a > 80%", 51010, SEARCH_FORWARD),
                     TICK_NEVER);
    assert_int_equal(find(diskette, SEARCH_CONDITION, "a > 80%", 26010, SEARCH_BACKWARD), 1010);
    assert_int_equal(find(diskette, SEARCH_CONDITION, "a > 80%", TICK_NEVER, SEARCH_BACKWARD),
                     51010);
    assert_int_equal(find(diskette, SEARCH_CONDITION, "a > 80%", 1010, SEARCH_BACKWARD),
                     TICK_NEVER);
    assert_int_equal(find(diskette, SEARCH_WORST, "a", 0, SEARCH_FORWARD), 30010);
    assert_int_equal(find(diskette, SEARCH_ALERT, NULL, 5010, SEARCH_FORWARD), 45010);
    assert_int_equal(find(diskette, SEARCH_ALERT, "early", 60000, SEARCH_BACKWARD), 5010);
    assert_int_equal(find(diskette, SEARCH_FRAME, NULL, 0, SEARCH_FORWARD), 20010);
    REQUIRE(diskette_next(diskette, &entry), "the place was lost");
    assert_int_equal(entry.record.start, 12340);
    assert_true(diskette_is_whole(diskette, &err));
    diskette_close(diskette);
}

TEST(remarks_stay_text_on_an_axis_that_starts_below_zero)
{
    struct recorder *recorder = start((struct recorder_settings){ .path = "e.dsk" });

    recorder_alert(recorder, 100, "=1+1\033[2J");
    recorder_keep_frame(recorder, 400, "It's", "one\ntwo\n");
    assert_true(recorder_close(recorder, &err));
    assert_contains(shell_run(0, "pdu play e.dsk --type alert --format csv").out, "alert,s,-0.4,");
    assert_contains(shell_run(0, "pdu play e.dsk --type alert --format csv").out, "'=1+1");
    assert_null(strchr(shell_run(0, "pdu play e.dsk").out, '\033'));
    assert_contains(shell_run(0, "pdu play e.dsk").out, "It's\none\ntwo\n");
    assert_string_equal(shell_run(0, "pdu play e.dsk --seek -300ms --format json | tail -n +2").out,
                        "{\"type\":\"frame\",\"unit\":\"s\",\"time\":-0.1,\"title\":\"It's\","
                        "\"text\":\"one\\u000atwo\\u000a\"}\n");
}

TEST(the_label_and_the_tab)
{
    struct recorder *recorder =
        start((struct recorder_settings){ .path = "f.dsk", .label = "one" });
    struct diskette_summary summary;

    count(recorder, "activity a", 0, 40, 1);
    assert_true(recorder_close(recorder, &err));
    assert_true(diskette_exists("f.dsk") && !diskette_exists(".out") && !diskette_exists("."));
    assert_true(diskette_set_label("f.dsk", "two", &err) &&
                diskette_set_protected("f.dsk", true, &err));
    assert_false(diskette_set_label("f.dsk", "three", &err));
    assert_true(diskette_summarize("f.dsk", &summary, &err));
    assert_string_equal(summary.label, "two");
    assert_string_equal(summary.source, "bench");
    assert_true(summary.protected && summary.length == 10 && summary.size > 0);
    assert_true(diskette_set_protected("f.dsk", false, &err) &&
                diskette_set_label("f.dsk", "", &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_display_is_known_by_its_content),
        cmocka_unit_test(spectra_with_other_bins_stay_apart_and_wide_sums_exact),
        cmocka_unit_test(a_display_too_many_is_reported_and_loses_no_other),
        cmocka_unit_test(searches_go_both_ways_across_volumes),
        cmocka_unit_test(remarks_stay_text_on_an_axis_that_starts_below_zero),
        cmocka_unit_test(the_label_and_the_tab),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
