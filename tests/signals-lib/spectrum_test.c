/* What a spectrum says of hangs, strays, overlaps and jitter, live and from a diskette. */
#include "base/buffer.h"
#include "base/memory.h"
#include "signals-lib/results/sum.h"
#include "tests/support/chance.h"
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define HEADER                                                           \
    "$timescale 1s $end $var wire 1 a req $end $var wire 1 b ack $end\n" \
    "$enddefinitions $end\n#0 0a 0b\n"

static void write_wave(const char *path, const char *changes)
{
    struct buffer text = { 0 };

    buffer_printf(&text, HEADER "%s\n", changes);
    shell_write_text(path, buffer_text(&text));
    buffer_free(&text);
}

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    /* Delays of 3 and 2, a stray at 30, and a request at 40 that is never answered. */
    write_wave("hang.vcd", "#10 1a #11 0a #13 1b #14 0b #20 1a #21 0a #22 1b #23 0b #30 1b #31 0b "
                           "#40 1a #41 0a #100");
    /* A delay of 2, one that a gap cuts off after 30, and one of 4. */
    write_wave("gap.vcd", "#10 1a #11 0a #12 1b #13 0b #20 1a #21 0a #50 $dumpoff xa xb $end "
                          "#60 $dumpon 0a 0b $end #70 1a #71 0a #74 1b #75 0b #100");
    /* A pulse of 2, and one that turns unknown after 50. */
    write_wave("spoilt.vcd", "#10 1a #12 0a #20 1a #70 xa #75 0a #100");
    /* Requests at 10, 20, 40 and 60, each answered 25 later. */
    write_wave("queue.vcd", "#10 1a #11 0a #20 1a #21 0a #35 1b #36 0b #40 1a #41 0a #45 1b #46 0b "
                            "#60 1a #61 0a #65 1b #66 0b #85 1b #86 0b #100");
    shell_write_text("fields.awk",
                     "BEGIN { FS = \",\"; n = split(names, name, \" \") }\n"
                     "NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }\n"
                     "{ for (i = 1; i <= n; i++) { v = (name[i] in at) ? $at[name[i]] : \"?\"\n"
                     "    printf \"%s%s\", (v == \"\" ? \"-\" : v), (i < n ? \" \" : \";\") } }\n");
    return 0;
}

/* Those fields of each record, with - for null. */
static const char *fields(const char *names, const char *arguments)
{
    return shell_run(0, "pdu spectrum %s --format csv >out && awk -v 'names=%s' -f fields.awk out",
                     arguments, names)
        .out;
}

#define WORST "count max max_at max_finished open open_for strays"

TEST(a_hang_is_the_worst_case_and_in_no_other_statistic)
{
    assert_string_equal(fields(WORST " min min_at mean p999", "hang.vcd req --to ack"),
                        "2 60 40 3 1 60 1 2 20 2.5 3;");
    assert_string_equal(fields(WORST, "hang.vcd req --to ack --pair fifo --interval 35s"),
                        "2 3 10 3 0 - 1;0 30 40 - 1 30 0;0 60 40 - 1 60 0;");
    assert_string_equal(fields(WORST, "hang.vcd req --to ack --for 43s"), "2 3 10 3 1 3 1;");
    assert_string_equal(fields(WORST, "hang.vcd req --period"), "2 60 40 20 1 60 0;");
    assert_string_equal(fields(WORST, "hang.vcd '!req'"), "2 59 41 19 1 59 0;");
    assert_string_equal(fields(WORST, "queue.vcd req --to ack --pair fifo --for 30s"),
                        "0 20 10 - 2 20 0;");
}

TEST(a_duration_that_a_gap_cuts_off_may_be_the_worst)
{
    assert_string_equal(fields(WORST, "gap.vcd req --to ack"), "2 30 20 4 0 - 0;");
    assert_string_equal(fields(WORST, "gap.vcd req --to ack --interval 50s"),
                        "1 30 20 2 1 30 0;1 30 20 4 0 - 0;");
    assert_contains(shell_run(0, "pdu spectrum gap.vcd req --to ack").out,
                    "at least 30 s, cut off by a gap");
}

TEST(a_record_says_what_it_holds)
{
    assert_string_equal(fields("measures", "hang.vcd req"), "widths;");
    assert_string_equal(fields("measures", "hang.vcd req --period"), "periods;");
    assert_string_equal(fields("measures", "hang.vcd req --to ack"), "delays;");
}

TEST(pictures_reports_and_programs_tell_of_a_hang)
{
    static const char *const commands[] = {
        "pdu spectrum hang.vcd req --to ack --interval 10s --record hang.dsk | tail -n 5",
        "pdu spectrum hang.dsk req --to ack",
        "pdu report hang.dsk",
        "pdu report hang.dsk --html hang.html && cat hang.html",
    };

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *out = shell_run(0, "%s", commands[i]).out;

        assert_contains(out, "at least 60 s, still running");
        assert_contains(out, i < 2 ? "unanswered 1" : "1 unanswered");
    }
    shell_write_text("hang.mp", "let s = spectrum(req, 90s, to: ack)\n"
                                "print \"{s.max} {s.max_finished} {s.open} {s.measures}\"\n");
    assert_string_equal(shell_run(0, "pdu run hang.mp hang.vcd").out, "50 s 3 s 1 delays\n");
}

TEST(overlapping_requests_need_a_choice_wherever_they_are_timed)
{
    static const char *const commands[] = {
        "spectrum queue.vcd req --to ack --record queue.dsk",
        "spectrum queue.dsk req --to ack",
        "play queue.dsk --format json",
        "report queue.dsk",
        "run queue.mp queue.vcd",
    };

    shell_write_text("queue.mp", "print spectrum(req, 90s, to: ack).count\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct shell_result result = shell_run(2, "pdu %s", commands[i]);

        assert_contains(result.err, "as at 85 s, so only some are timed; add --pair fifo");
        assert_contains(result.err, "--pair first");
        assert_true(*result.out && !strstr(result.out, "damaged"));
    }
    assert_string_equal(fields("count overruns strays", "queue.vcd req --to ack --pair first"),
                        "3 1 1;");
    /* Until the count is back at 0, they may as well be repeats of one request. */
    assert_string_equal(fields("count", "queue.vcd req --to ack --for 85s"), "3;");
}

TEST(the_overlap_is_told_before_the_interval_ends)
{
    shell_run(0, "mkfifo live.vcd");

    pid_t pdu =
        shell_start("exec pdu spectrum live.vcd req --to ack --interval 1h >/dev/null 2>said");
    pid_t writer = shell_start("{ cat queue.vcd; exec sleep 100; } >live.vcd");

    shell_eventually("grep -q overlap said");
    shell_finish(writer, 15);
    assert_int_equal(shell_finish(pdu, 0), 2);
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Periods of `least` and up to `spread` more. Returns the worst error of a percentile, in ticks. */
static uint64_t percentile_error(size_t count, uint64_t least, uint64_t spread)
{
    static const unsigned thousandths[] = { 500, 900, 950, 990, 999 };
    uint64_t *periods = memory_new(count, sizeof *periods);
    struct chance chance = { count };
    struct buffer text = { 0 };
    uint64_t worst = 0;

    buffer_add_text(&text, "#1 1a #2 0a\n");
    for (uint64_t i = 0, now = 1; i < count; i++) {
        now += periods[i] = least + chance_below(&chance, spread);
        buffer_printf(&text, "#%" PRIu64 " 1a #%" PRIu64 " 0a\n", now, now + 1);
    }
    write_wave("jitter.vcd", buffer_text(&text));
    qsort(periods, count, sizeof *periods, compare_numbers);

    const char *next = fields("p50 p90 p95 p99 p999", "jitter.vcd req --period");

    for (size_t i = 0; i < COUNT_OF(thousandths); i++) {
        uint64_t exact = periods[(count * thousandths[i] + 999) / 1000 - 1];
        char *end = NULL;
        uint64_t given = (uint64_t)strtod(next, &end);

        next = end;
        worst = MAX(worst, MAX(exact, given) - MIN(exact, given));
    }
    buffer_free(&text);
    free(periods);
    return worst;
}

TEST(percentiles_are_exact_and_then_as_fine_as_they_can_be)
{
    assert_int_equal(percentile_error(4096, 1000, UINT64_C(1) << 36), 0);
    assert_int_equal(percentile_error(20000, 1000000, 4096), 0);
    /* Buckets of 512 are the finest of which 4,096 cover the spread. */
    assert_in_range(percentile_error(20000, 1000000000, 2000000), 1, 256);
}

TEST(default_bins_show_the_spread)
{
    percentile_error(2000, 999000, 2000);
    assert_string_equal(fields("bin_start bin under over", "jitter.vcd req --period"),
                        "998400 100 0 0;");
    assert_string_equal(fields("bin_start bin", "jitter.vcd req --period --interval 1500000000s"),
                        "998400 100;998400 100;");
    assert_string_equal(fields("bin_start bin", "jitter.vcd req --period --bin-start 0s"),
                        "0 50000;");
    assert_string_equal(fields("bin_start bin", "jitter.vcd req --period --bin 7s"), "0 7;");
    assert_string_equal(fields("bin_start bin", "hang.vcd req --to ack"), "0 1;");
}

TEST(joined_intervals_equal_one_long_interval)
{
    static const char *const questions[][2] = {
        { "hang.vcd req --to ack", "7s" },
        { "gap.vcd req --to ack", "10s" },
        { "gap.vcd req --to ack", "7s" },
        { "queue.vcd req --to ack --pair fifo", "3s" },
        { "spoilt.vcd req", "7s" },
        { "jitter.vcd req --period", "1000000000000s" },
        { "jitter.vcd req --period", "9000000000000s" },
    };

    percentile_error(20000, 1000000000, 2000000);
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        shell_run(0,
                  "set -- %s; rm -f j.dsk; pdu spectrum \"$@\" --format csv >whole &&"
                  " pdu spectrum \"$@\" --interval %s --record j.dsk >/dev/null && shift &&"
                  " pdu spectrum j.dsk \"$@\" --format csv | diff - whole",
                  questions[i][0], questions[i][1]);
}

TEST(a_hang_at_the_end_of_one_recording_outlasts_the_next)
{
    shell_run(0, "for length in 100s 25s; do pdu spectrum hang.vcd req --to ack --bin 1s"
                 " --for $length --record two.dsk --append; done");
    assert_string_equal(fields(WORST, "two.dsk req --to ack"), "4 60 40 3 0 - 1;");
}

TEST(start_picks_what_is_reported_and_resets_nothing)
{
    /* The answers at 35 and 45 belong to requests from before the start. */
    assert_string_equal(
        fields("count min max strays", "queue.vcd req --to ack --pair fifo --start 30s"),
        "2 25 25 0;");
    assert_string_equal(
        fields("count overruns strays", "queue.vcd req --to ack --pair first --start 15s"),
        "2 1 1;");
    assert_string_equal(fields("count", "queue.vcd req --to ack --start 86s"), "0;");
    shell_run(2, "pdu spectrum queue.vcd req --to ack --start 50s");
    /* What began before the start is no maximum, but it is still seen to be open. */
    assert_string_equal(fields(WORST, "hang.vcd req --to ack --start 50s"), "0 - - - 1 60 0;");
    assert_string_equal(fields(WORST, "queue.vcd req --to ack --pair fifo --start 15s --for 15s"),
                        "0 10 20 - 2 20 0;");
    /* An edge at the very start counts, and of a gap only what is after it. */
    assert_string_equal(fields("count min_at", "queue.vcd req --start 60s"), "1 60;");
    assert_contains(shell_run(0, "pdu activity gap.vcd req --start 55s --format json").out,
                    "\"start\":55,\"length\":5,\"reason\"");
    assert_null(strstr(shell_run(0, "pdu spectrum gap.vcd req --start 60s --format json").out,
                       "\"type\":\"gap\""));
}

TEST(a_program_is_in_step_with_requests_from_before_its_call)
{
    shell_write_text("late.mp",
                     "sleep 15s - now\nfor i in 1..2 do\n"
                     "  let s = spectrum(req, 36s, to: ack, pair: \"fifo\")\n"
                     "  print \"{s.count} {s.max_finished} {s.open} {s.strays}\"\nend\n");
    assert_string_equal(shell_run(0, "pdu run late.mp queue.vcd").out, "1 25 s 1 0\n2 25 s 0 0\n");
    assert_contains(shell_run(0, "pdu run late.mp queue.vcd --start 15s").out,
                    "1 25 s 1 0\n2 25 s");
}

/* The console's spectrum frame, once it has measured all of the source. */
static void expect_on_screen(const char *source, const char *display, const char *text)
{
    shell_write_text("desk.sig", display);

    struct desk *desk = desk_open(label_printf("%s --library desk.sig", source).text);

    desk_type(desk, "4");
    desk_settle(desk);
    assert_contains(desk_screen(desk, 80, 24, false), text);
    desk_close(desk);
}

TEST(the_console_tells_the_same)
{
    expect_on_screen("hang.vcd", "spectrum req --to ack\n", "at least 60 s, still running");
    expect_on_screen("queue.vcd", "spectrum req --to ack\n", "requests overlap, so only some are");
    expect_on_screen("queue.vcd --start 30s", "spectrum req --to ack --pair fifo\n", "min 25 s");
}

TEST(the_setup_form_can_choose_the_first_request)
{
    shell_write_text("desk.sig", "spectrum req --to ack\n");

    struct desk *desk = desk_open("queue.vcd --library desk.sig");

    desk_settle(desk);
    desk_type(desk, "4s↓↓↓↓\n");
    desk_settle(desk);
    desk_type(desk, "\0334");
    desk_settle(desk);
    assert_contains(desk_screen(desk, 80, 24, false), "overruns 1");
    assert_null(strstr(desk_screen(desk, 80, 24, false), "so only some are timed:"));
    desk_close(desk);
    assert_contains(shell_run(0, "cat desk.sig").out, "--pair first");
}

static void add_from_node(struct sum *sum, const char *node, uint64_t start, uint64_t period,
                          struct open_durations open)
{
    struct tally fine[] = { { period, 10 }, { period + 20, 10 } };
    struct record record = { .start = start,
                             .end = start + 100,
                             .spectrum = { .bin_start = { period, 1 },
                                           .bin = { 1, 1 },
                                           .bins = { [0] = 10, [20] = 10 },
                                           .count = 20,
                                           .min = period,
                                           .max = period + 20,
                                           .open = open,
                                           .fine = fine,
                                           .fine_count = 2,
                                           .continues = start > 0 } };

    sum->sender = node;
    assert_true(sum_is_exact(sum, &record) && sum_add(sum, &record, &(struct error){ 0 }));
}

TEST(nodes_add_up_what_each_has_open_in_bins_that_suit_them_all)
{
    static const char *const nodes[] = { "one", "other" };
    struct sum sum = { .class = spectrum_measurement.records };
    struct display display = { .kind = DISPLAY_SPECTRUM };
    struct timebase base = TIMEBASE_CYCLES;
    struct record total;

    assert_true(sum_begin(&sum, &display, &base, &(struct error){ 0 }));
    add_from_node(&sum, nodes[0], 0, 1000, (struct open_durations){ 5, 90, { 90, 10 } });
    add_from_node(&sum, nodes[1], 0, 1200, (struct open_durations){ 2, 7000, { 7000, 3 } });
    add_from_node(&sum, nodes[0], 100, 1000, (struct open_durations){ 1, 30, { 30, 170 } });
    sum_finish(&sum, &total);
    assert_int_equal(total.spectrum.open.count, 3);
    assert_int_equal(total.spectrum.open.age, 7000);
    assert_true(spectrum_is_unfinished(&total.spectrum) && total.spectrum.cut.length == 0);
    assert_true(total.spectrum.count == 60 && total.spectrum.under + total.spectrum.over == 0);
    assert_int_equal(spectrum_percentile(&total.spectrum, 900), 1220);
    sum_clear(&sum);
}

/* Every second request is at 20 and at 60, wherever the reporting starts. */
TEST(modules_have_run_from_the_start_in_every_command)
{
    shell_write_text("second.mp", "signal second = divide(req, 2)\nwait second\nprint now\n");
    assert_string_equal(shell_run(0, "pdu run second.mp queue.vcd --start 15s").out, "20 s\n");
    assert_contains(
        shell_run(0, "pdu state queue.vcd ack --trigger 'divide(req, 2)' --start 15s --format json")
            .out,
        "\"time\":20,");
    assert_contains(shell_run(0, "pdu capture queue.vcd cut.vcd 'divide(req, 2)' --start 15s &&"
                                 " pdu activity cut.vcd --format json")
                        .out,
                    "\"pulses\":2");
}

TEST(a_simulation_pairs_its_events_by_job)
{
    /* Slow jobs come at 0, 100 ms..., and each is overtaken by a quick one. */
    shell_write_text("two.sim",
                     "event asked answered other\n"
                     "job slow every 100ms\n pulse asked\n delay 70ms\n pulse answered\nend\n"
                     "job quick every 100ms\n delay 10ms\n pulse asked\n delay 20ms\n"
                     " pulse answered\nend\n"
                     "job third every 100ms\n delay 80ms\n pulse other\n pulse other\nend\n");
    assert_string_equal(
        fields("count min max open", "sim:two.sim asked --to answered --pair fifo --for 1s"),
        "20 0.02 0.07 0;");
    assert_string_equal(
        fields("count min max open",
               "sim:two.sim asked --to answered --pair fifo --start 5ms --for 145ms"),
        "2 0.02 0.049999999 1;");
    /* No job pulses both of these, so the oldest is answered. */
    assert_string_equal(
        fields("count max strays", "sim:two.sim asked --to other --pair fifo --for 1s"),
        "20 0.08 0;");
}

/* Their pulses queue up on the wires, and the changes of one tick fill many chunks. */
TEST(jobs_that_come_all_at_once_keep_their_own_answers)
{
    shell_write_text("crowd.sim", "resource desk\n"
                                  "job guest count 60000\n if 50%\n  use desk 1us\n end\nend\n");
    assert_string_equal(
        fields("strays open", "sim:crowd.sim guest.arrive --to guest.done --pair fifo --for 100ms"),
        "0 60000;");
}

TEST(a_pulse_that_turns_unknown_may_be_the_worst)
{
    assert_string_equal(fields(WORST, "spoilt.vcd req"), "1 50 20 2 0 - 0;");
    assert_string_equal(fields(WORST, "spoilt.vcd req --interval 35s"),
                        "1 15 20 2 1 15 0;0 50 20 - 1 50 0;0 50 20 - 0 - 0;");
    assert_string_equal(fields(WORST, "spoilt.vcd req --start 30s"), "0 - - - 0 - 0;");
    shell_run(1, "pdu spectrum spoilt.vcd req --expect 'max < 10s'");
    shell_run(0, "pdu spectrum spoilt.vcd req --interval 10s --record spoilt.dsk");
    assert_contains(shell_run(0, "pdu spectrum spoilt.vcd req").out, "at least 50 s, cut off by x");
    assert_contains(shell_run(0, "pdu report spoilt.dsk").out, "at least 50 s, cut off by x");
}

TEST(calls_back_to_back_are_like_intervals)
{
    static const char *const questions[][3] = {
        { "hang.vcd", "to: ack", "--to ack" },
        { "hang.vcd", "period: true", "--period" },
        { "gap.vcd", "to: ack", "--to ack" },
        { "spoilt.vcd", "bin: 1s", "" },
        { "queue.vcd", "to: signal(\"{name}\"), pair: \"fifo\"", "--to ack --pair fifo" },
    };

    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        struct buffer program = { 0 };

        buffer_printf(&program,
                      "let name = \"ack\"\nfor i in 1..14 do\n  let s = spectrum(req, 7s, %s)\n"
                      "  print \"{s.count} {s.max} {s.open} {s.strays};\"\nend\n",
                      questions[i][1]);
        shell_write_text("loop.mp", buffer_text(&program));
        buffer_free(&program);
        shell_run(
            0,
            "pdu spectrum %s req %s --interval 7s --for 98s --format csv |"
            " awk -v 'names=count max open strays' -f fields.awk >intervals &&"
            " pdu run loop.mp %s | sed 's/ s / /; s/none/-/' | tr -d '\\n' | diff - intervals",
            questions[i][0], questions[i][2], questions[i][0]);
    }
    /* After a pause, the request at 40 is from before the call. */
    shell_write_text("pause.mp", "let s = spectrum(req, 50s, to: ack)\nsleep 1s\n"
                                 "print spectrum(req, 9s, to: ack).max\n");
    assert_string_equal(shell_run(0, "pdu run pause.mp hang.vcd").out, "none\n");
    /* The gap begins just between two calls. */
    shell_write_text("edge.mp", "for i in 1..2 do print spectrum(req, 50s, to: ack).max end\n");
    assert_string_equal(shell_run(0, "pdu run edge.mp gap.vcd").out, "30 s\n30 s\n");
}

TEST(what_began_before_the_start_is_told_of)
{
    assert_contains(shell_run(0, "pdu spectrum hang.vcd req --to ack --start 50s").out,
                    "still running, after 60 s");
    assert_contains(shell_run(0, "pdu spectrum hang.vcd '!req' --start 50s --record late.dsk").out,
                    "still running, after 59 s");
    assert_contains(shell_run(0, "pdu report late.dsk").out, "running for 59 s");
    assert_null(strstr(shell_run(0, "pdu spectrum hang.vcd req --to ack").out, "before the start"));
    shell_run(0, "pdu spectrum queue.vcd req --to ack --pair fifo --interval 10s --record q.dsk");
    assert_contains(shell_run(0, "pdu spectrum q.dsk req --to ack --pair fifo --start 30s").err,
                    "was being timed already at 30 s");
    assert_string_equal(shell_run(0, "pdu spectrum q.dsk req --to ack --pair fifo --start 10s").err,
                        "");
    assert_string_equal(shell_run(0, "pdu spectrum q.dsk req --to ack --pair fifo --start 90s").err,
                        "");
}

TEST(a_report_has_the_digits_that_show_jitter)
{
    write_wave("steady.vcd", "#10 1a #11 0a #100009 1a #100010 0a #200009 1a #200010 0a "
                             "#300013 1a #300014 0a");
    assert_contains(
        shell_run(0, "pdu spectrum steady.vcd req --period --record steady.dsk >/dev/null &&"
                     " pdu report steady.dsk | tr -s ' '")
            .out,
        " 3 99999 s 100001 s 100000 s 100004 s 100004 s 100004 s ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hang_is_the_worst_case_and_in_no_other_statistic),
        cmocka_unit_test(a_duration_that_a_gap_cuts_off_may_be_the_worst),
        cmocka_unit_test(a_record_says_what_it_holds),
        cmocka_unit_test(pictures_reports_and_programs_tell_of_a_hang),
        cmocka_unit_test(overlapping_requests_need_a_choice_wherever_they_are_timed),
        cmocka_unit_test(the_overlap_is_told_before_the_interval_ends),
        cmocka_unit_test(percentiles_are_exact_and_then_as_fine_as_they_can_be),
        cmocka_unit_test(default_bins_show_the_spread),
        cmocka_unit_test(joined_intervals_equal_one_long_interval),
        cmocka_unit_test(a_hang_at_the_end_of_one_recording_outlasts_the_next),
        cmocka_unit_test(start_picks_what_is_reported_and_resets_nothing),
        cmocka_unit_test(a_program_is_in_step_with_requests_from_before_its_call),
        cmocka_unit_test(the_console_tells_the_same),
        cmocka_unit_test(the_setup_form_can_choose_the_first_request),
        cmocka_unit_test(nodes_add_up_what_each_has_open_in_bins_that_suit_them_all),
        cmocka_unit_test(modules_have_run_from_the_start_in_every_command),
        cmocka_unit_test(a_simulation_pairs_its_events_by_job),
        cmocka_unit_test(jobs_that_come_all_at_once_keep_their_own_answers),
        cmocka_unit_test(a_pulse_that_turns_unknown_may_be_the_worst),
        cmocka_unit_test(calls_back_to_back_are_like_intervals),
        cmocka_unit_test(what_began_before_the_start_is_told_of),
        cmocka_unit_test(a_report_has_the_digits_that_show_jitter),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
