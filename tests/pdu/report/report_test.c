/* pdu report and pdu compare, on recordings whose every number is known. */
#include <stdlib.h>

#include "base/buffer.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define RAW "--raw 8 --rate 100kHz --interval 1ms"

/*
 * Twenty intervals of 100 samples, each with one pulse of D0, which is 10, 20, 30 or 40 samples
 * wide in turn, but `peak` in interval 13. D1 is half as wide, D2 is its opposite, D3 is steady,
 * and D4 keeps a rhythm of its own. `extra` samples with D0 high follow.
 */
static void write_samples(const char *path, unsigned peak, size_t extra)
{
    struct buffer samples = { 0 };

    for (unsigned tick = 0; tick < 2000; tick++) {
        unsigned interval = tick / 100;
        unsigned width = interval == 13 ? peak : 10 + interval % 4 * 10;
        unsigned age = tick % 100 - 1;

        buffer_add_number(&samples,
                          (age < width ? 1U : 4U) | (age < width / 2 ? 2U : 0U) | 8U |
                              (age < interval % 3 * 10 ? 16U : 0U),
                          1);
    }
    while (extra-- > 0)
        buffer_add_number(&samples, 1, 1);
    shell_write(path, samples.bytes, samples.size);
    buffer_free(&samples);
}

static void record(const char *diskette, const char *measurement)
{
    shell_run(0, "rm -f %s && pdu %s --record %s", diskette, measurement, diskette);
}

/* With single spaces between the cells. */
static const char *squeezed(int status, const char *arguments)
{
    shell_run(status, "pdu %s >printed", arguments);
    return shell_run(0, "tr -s ' ' <printed | sed 's/µ/u/g'").out;
}

TEST(extremes_means_and_peaks_are_exact)
{
    write_samples("in", 80, 0);
    record("a.dsk", "activity in D0 D3 " RAW);

    const char *report = squeezed(0, "report a.dsk");

    assert_contains(report, " D0 10.0% 28.0% 40.0% 80.0% 13 ms 20\n");
    assert_contains(report, " D3 100% 100% 100% 100% 0 s 0\n");
    assert_contains(report, "Coverage 100%");
}

TEST(one_interval_has_no_extremes)
{
    write_samples("in", 80, 0);
    record("a.dsk", "activity in D0 --raw 8 --rate 10Hz");
    assert_contains(squeezed(0, "report a.dsk"), " D0 - 28.0% - - - 20\n");
    record("a.dsk", "spectrum in D0 --raw 8 --rate 10Hz");
    assert_contains(squeezed(0, "report a.dsk"), " 8 s 00:02:10.100\n");
}

TEST(a_scrap_of_an_interval_is_no_peak)
{
    write_samples("in", 80, 2);
    record("a.dsk", "activity in D0 " RAW);
    assert_contains(squeezed(0, "report a.dsk"), " 28.1% 40.0% 80.0% 13 ms 21\n");
}

TEST(only_signals_that_move_together_are_paired)
{
    write_samples("in", 80, 0);
    record("a.dsk", "activity in D0 D1 D2 D3 D4 " RAW);

    const char *report = squeezed(0, "report a.dsk");

    assert_contains(report, " D0 rises and falls with D1 +1.00 20\n");
    assert_contains(report, " D0 moves against D2 -1.00 20\n");
    assert_string_equal(shell_run(0, "grep -cE 'falls with|against' printed").out, "3\n");
}

TEST(percentiles_are_of_the_whole_run)
{
    write_samples("in", 80, 0);
    record("a.dsk", "spectrum in D0 " RAW);
    assert_contains(squeezed(0, "report a.dsk"),
                    " D0 20 100 us 280 us 300 us 800 us 800 us 800 us 13.01 ms\n");
}

TEST(words_add_up_over_the_intervals)
{
    write_samples("in", 80, 0);
    record("a.dsk", "wordmap in '{D3,D4}' --on D0 --latch after " RAW);
    assert_contains(squeezed(0, "report a.dsk"), " 20 2 count 0x3 65.0%, 0x2 35.0%\n");
}

TEST(gaps_lower_the_coverage_and_names_stay_text)
{
    shell_write_text("in.vcd", "$timescale 1ms $end $var wire 1 ! <script>&\033[2J $end\n"
                               "$enddefinitions $end #0 1! #10 $dumpoff $end\n"
                               "#20 $dumpon 0! $end #40\n");
    record("a.dsk", "activity in.vcd --interval 10ms");

    const char *report = squeezed(0, "report a.dsk");

    assert_contains(report, "Coverage 75.0%\n Gaps 1\n");
    assert_contains(report, " 0% 33.3% 100% 100% ");
    assert_null(strchr(report, '\033'));

    const char *page = shell_run(0, "pdu report a.dsk --html a.html && cat a.html").out;

    assert_contains(page, "&#60;script&#62;&#38;");
    assert_contains(page, "<svg");
    assert_null(strstr(page, "<script"));
    assert_null(strchr(page, '\033'));
}

TEST(a_page_replaces_a_file_only_by_force)
{
    record("a.dsk", "activity test: pulse --for 1ms");
    shell_write_text("mine.html", "mine");
    assert_contains(shell_run(2, "pdu report a.dsk --html mine.html").err, "--force");
    assert_contains(shell_run(2, "pdu report absent.dsk --html mine.html --force").err, "absent");
    assert_string_equal(shell_run(0, "cat mine.html").out, "mine");
    shell_run(0, "pdu report a.dsk --html mine.html --force && grep -q '<svg' mine.html");
}

static const char *page_of(int status, const char *arguments)
{
    shell_run(status, "pdu report %s --html page.html --force", arguments);
    return shell_run(0, "cat page.html").out;
}

static void assert_in_order(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_contains(text, parts[i]);
        text = strstr(text, parts[i]);
    }
}

#define HANG                                                                             \
    "$timescale 1us $end $var wire 1 ! <irq> $end $var wire 1 \" isr $end\n"             \
    "$var wire 2 # task [1:0] $end $enddefinitions $end #0 0! 0\" b0 # #10 1! #12 1\"\n" \
    "#14 0! 0\" #20 1! #23 1\" #25 0! 0\" #1000 1! b1 # #5000\n"

TEST(a_page_opens_with_what_went_wrong)
{
    static const char *const parts[] = { "1 failed expectation, 1 hang",
                                         ": max &#60; 1ms</h3>",
                                         "at least 4 ms",
                                         "&#60;irq&#62;</span>",
                                         "aria-label=waveform",
                                         "&#60;b&#62;",
                                         ">Hang<",
                                         "<h2>Durations" };

    shell_write_text("hang.vcd", HANG);
    shell_write_text(
        "hang.sig",
        "spectrum '<irq>' --to isr --by task --names '1:\"<b>\"' --expect 'max < 1ms'\n");

    const char *page = page_of(1, "hang.vcd --library hang.sig");

    assert_in_order(page, parts, COUNT_OF(parts));
    assert_null(strstr(page, "<irq>"));
    assert_contains(squeezed(1, "report - --library hang.sig <hang.vcd"),
                    ": max < 1ms 1 ms at least 4 ms");
}

TEST(a_capture_without_a_library_gets_the_overviews_questions)
{
    static const char *const parts[] = { "What went wrong",    "nack on i2c(SCL, SDA)",
                                         "nack: address 0x50", "The worst cases",
                                         "The start, closer",  "<h2>Buses" };

    shell_run(0, "mkdir -p scratch && pdu capture test:board board.sr --for 120ms");
    setenv("TMPDIR", "scratch", 1);
    assert_in_order(page_of(0, "board.sr"), parts, COUNT_OF(parts));
    unsetenv("TMPDIR");
    shell_run(0, "rmdir scratch");
    assert_contains(shell_run(2, "pdu report board.sr --html board.sr --force").err, "board.sr");
    shell_run(0, "pdu probes board.sr");
}

TEST(an_expectation_is_of_the_whole_run_as_in_other_commands)
{
    write_samples("in", 80, 0);
    shell_write_text("whole.sig", "activity D0 --expect 'pulses == 20'\nactivity D1\n");
    assert_contains(page_of(0, "in --raw 8 --rate 100kHz --library whole.sig"),
                    "1 of 1 expectations held");
    record("a.dsk", "activity in D0 " RAW);
    assert_contains(shell_run(2, "pdu report a.dsk --expect 'duty < 1%%'").err,
                    "leave out --expect");
}

TEST(the_two_cpus_are_seen_to_contend)
{
    shell_run(0, "pdu record sim:dualcpu dual.dsk --for 10min");
    assert_contains(squeezed(0, "report dual.dsk"),
                    " cpu1.wait rises and falls with ch21.busy +0.9");

    /* Here many other pairs are closer, but the model's history asks about these. */
    shell_run(0, "pdu record sim:dualcpu dual.dsk --for 10min --interval 1s --force");
    assert_contains(squeezed(0, "report dual.dsk"),
                    "intervals\n cpu1.wait rises and falls with ch2");
}

TEST(a_comparison_fails_only_beyond_the_tolerance)
{
    write_samples("in", 20, 0);
    record("a.dsk", "activity in D0 D3 " RAW);
    write_samples("in", 70, 0);
    record("b.dsk", "activity in D0 D3 " RAW);
    assert_contains(squeezed(0, "compare a.dsk b.dsk"), " D0 duty 25% 27.5% +10.00%\n");
    assert_contains(squeezed(0, "compare a.dsk b.dsk --tolerance 10%"), ": 0 of 4\n");
    assert_contains(squeezed(1, "compare a.dsk b.dsk --tolerance 9.9%"), "+10.00% BEYOND\n");
    assert_contains(squeezed(1, "compare b.dsk a.dsk --tolerance 9%"), "-9.09% BEYOND\n");
    shell_run(0, "pdu compare a.dsk a.dsk --tolerance 0");
    assert_contains(shell_run(2, "pdu compare a.dsk b.dsk --tolerance 5").err, "such as 5%");
}

TEST(a_longer_tail_fails_a_comparison)
{
    write_samples("in", 20, 0);
    record("a.dsk", "spectrum in D0 " RAW);
    write_samples("in", 80, 0);
    record("b.dsk", "spectrum in D0 " RAW " --bin 20us");
    assert_contains(squeezed(1, "compare a.dsk b.dsk --tolerance 60%"),
                    " D0 p99 400 us 800 us +100.00% BEYOND\n");
}

TEST(what_one_run_lacks_does_not_pass)
{
    record("a.dsk", "activity test: pulse ack --for 1ms");
    record("b.dsk", "activity test: pulse --for 1ms");
    record("c.dsk", "activity test: noise --for 1ms");
    record("d.dsk", "activity test: pulse --for 100 --clock 'count[0]'");
    assert_contains(squeezed(1, "compare a.dsk b.dsk --tolerance 50%"), "only in A BEYOND");
    assert_contains(squeezed(1, "compare b.dsk a.dsk --tolerance 50%"), "only in B BEYOND");
    assert_contains(shell_run(2, "pdu compare a.dsk c.dsk").err, "in common");
    assert_contains(shell_run(2, "pdu compare a.dsk d.dsk").err, "cycles");
}

TEST(damage_is_told_and_is_a_fault)
{
    record("a.dsk", "activity test: 'count*' noise --for 1s --interval 50us");
    shell_run(0, "cp a.dsk b.dsk && dd if=/dev/zero of=b.dsk bs=4096 count=4 conv=notrunc "
                 "seek=$(($(wc -c <a.dsk) / 8192))");
    assert_contains(squeezed(2, "report b.dsk"), "Damage unreadable parts are left out");
    shell_run(2, "pdu compare a.dsk b.dsk --tolerance 50%%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extremes_means_and_peaks_are_exact),
        cmocka_unit_test(one_interval_has_no_extremes),
        cmocka_unit_test(a_scrap_of_an_interval_is_no_peak),
        cmocka_unit_test(only_signals_that_move_together_are_paired),
        cmocka_unit_test(percentiles_are_of_the_whole_run),
        cmocka_unit_test(words_add_up_over_the_intervals),
        cmocka_unit_test(gaps_lower_the_coverage_and_names_stay_text),
        cmocka_unit_test(a_page_replaces_a_file_only_by_force),
        cmocka_unit_test(a_page_opens_with_what_went_wrong),
        cmocka_unit_test(a_capture_without_a_library_gets_the_overviews_questions),
        cmocka_unit_test(an_expectation_is_of_the_whole_run_as_in_other_commands),
        cmocka_unit_test(the_two_cpus_are_seen_to_contend),
        cmocka_unit_test(a_comparison_fails_only_beyond_the_tolerance),
        cmocka_unit_test(a_longer_tail_fails_a_comparison),
        cmocka_unit_test(what_one_run_lacks_does_not_pass),
        cmocka_unit_test(damage_is_told_and_is_a_fault),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
