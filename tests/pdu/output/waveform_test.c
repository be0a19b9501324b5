/* pdu capture: what it writes is read back by pdu, sigrok-cli and GTKWave's converters. */
#include <signal.h>

#include "base/memory.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define RAW "--raw 8 --rate 12MHz"
#define FOUR "D0 D1 D2 D3"

static const char gapped[] = "$timescale 10ns $end $timezero -5 $end\n"
                             "$var wire 1 ! a $end $var wire 4 % bus [7:4] $end\n"
                             "$enddefinitions $end\n"
                             "#0 0! b11 % #3 1! #6 b1100 % #10 $dumpoff x! bx % $end\n"
                             "#20 $dumpon 1! b1 % $end #25 0! #30\n";

/* Four noisy probes; D7 rises once, at `trigger`. */
static void write_noise(const char *path, size_t count, size_t trigger)
{
    uint8_t *samples = memory_new(count, 1);
    uint32_t seed = 1;

    for (size_t i = 0; i < count; i++) {
        seed = seed * 1664525 + 1013904223;
        samples[i] = (uint8_t)(seed >> 28 | (i >= trigger ? 0x80 : 0));
    }
    shell_write(path, samples, count);
    free(samples);
}

static int start_clean(void **state)
{
    (void)state;
    shell_run(0, "rm -f *.vcd *.fst *.sr");
    return 0;
}

/* The intervals and gaps of two measurements agree, but for the signals' names. */
static void assert_same_activity(const char *a, const char *b)
{
    const char *filter = "tail -n +2 | sed -E 's/\"(signal|reason)\":\"[^\"]*\"//'";

    shell_run(0, "pdu activity %s --format json | %s >a.json", a, filter);
    shell_run(0, "pdu activity %s --format json | %s >b.json", b, filter);
    shell_run(0, "grep -q pulses a.json && diff a.json b.json >&2");
}

TEST(sigrok_reads_the_very_samples)
{
    write_noise("noise", 100000, SIZE_MAX);
    shell_run(0, "pdu capture noise out.sr " FOUR " " RAW);
    shell_run(0, "sigrok-cli -i out.sr -O binary | tail -c 100000 | cmp - noise");
    assert_contains(shell_run(0, "sigrok-cli -i out.sr --show").out, "Samplerate: 12000000");
}

TEST(a_tick_that_is_no_power_of_ten_does_not_drift)
{
    write_noise("noise", 100000, SIZE_MAX);
    assert_contains(shell_run(0, "pdu capture noise out.vcd " FOUR " " RAW " --start 0.08us").err,
                    "rounded down to 100 ps");
    shell_run(0, "pdu capture out.vcd back.sr --resample 12MHz");
    shell_run(0, "sigrok-cli -i back.sr -O binary | tail -c 99999 | cmp -i 0:1 - noise");
}

TEST(viewers_read_a_vcd)
{
    shell_run(0, "pdu capture test: out.vcd count 'pulse & !ack' noise --for 2ms");
    shell_run(0, "vcd2fst out.vcd out.fst && fst2vcd out.fst >back.vcd");
    assert_same_activity("test: 'count[7]' 'count[0]' 'pulse & !ack' noise --for 2ms",
                         "back.vcd 'count[7]' 'count[0]' 'pulse&!ack' noise");
    shell_run(0, "pdu capture test: wires.vcd pulse noise --for 2ms");
    shell_run(0, "sigrok-cli -i wires.vcd -o back.sr");
    assert_same_activity("test: pulse noise --for 2ms --interval 100us",
                         "back.sr --interval 100us");
}

TEST(gaps_words_and_a_negative_origin_survive)
{
    shell_write_text("in.vcd", gapped);
    shell_run(0, "pdu capture in.vcd out.vcd a 'bus[7:4]'");
    assert_same_activity("in.vcd --interval 40ns", "out.vcd --interval 40ns");
    assert_contains(shell_run(0, "cat out.vcd").out, "#10\n$dumpoff\n");
    assert_contains(shell_run(0, "pdu capture in.vcd out.sr a 'bus[7:4]'").err, "(gap)");
    assert_string_equal(
        shell_run(0, "pdu state out.sr 'bus[7:4]' --trigger a --format csv | grep -o '0x.*'").out,
        "0x3\n");
    assert_contains(shell_run(0, "pdu activity out.sr '(gap)' --format json").out,
                    "\"active\":1e-07");
}

TEST(odd_names_stay_readable)
{
    shell_write_text("in.vcd", "$timescale 1us $end $var wire 1 ! $chip select\033 $end\n"
                               "$var wire 1 % a\\b $end $enddefinitions $end #0 0! 1% #5\n");
    assert_contains(shell_run(0, "pdu capture in.vcd out.vcd && cat out.vcd").out,
                    " _chip_select_ $end");

    const char *shown =
        shell_run(0, "pdu capture in.vcd out.sr && sigrok-cli -i out.sr --show").out;

    assert_contains(shown, "$chip select_: logic");
    assert_contains(shown, "a\\b: logic");
}

/* The window is the same part of a whole capture, however the way back to it goes. */
static void assert_window(const char *signals)
{
    const char *window = "--trigger D7 --before 1ms --after 2ms --raw 8 --rate 1MHz --force";

    shell_run(0, "pdu capture noise whole.sr %s --raw 8 --rate 1MHz --force", signals);
    shell_run(0, "pdu capture whole.sr part.vcd --start 299ms --for 3ms --force");
    shell_run(0, "pdu capture noise file.vcd %s %s", signals, window);
    shell_run(0, "cat noise | pdu capture - pipe.vcd %s %s", signals, window);
    shell_run(0,
              "cmp file.vcd pipe.vcd && grep -v 'trigger at #300000 ' file.vcd | cmp - part.vcd");
}

TEST(a_window_holds_what_came_before_the_trigger)
{
    write_noise("noise", 400000, 300000);
    assert_window("D0 'D1 ^ D2' D7");
    assert_window(
        "'divide(D0, 977)' 'latch(divide(D1, 5000), divide(D2, 7001))' 'filter(D3, 3us)'");
    assert_window("'modulo({D0, D1}, D2, 97)'");
}

TEST(history_that_is_gone_is_a_gap)
{
    const char *window = "--raw 8 --rate 1MHz --trigger D7 --before 4s --after 1ms --backlog 1kB";

    shell_run(0, "head -c 4000000 /dev/zero >late && printf '\\201\\200\\200' >>late");
    assert_contains(shell_run(0, "cat late | pdu capture - a.vcd D0 %s", window).err, "backlog");
    assert_contains(shell_run(0, "cat a.vcd").out, "#0\n$dumpoff\n");
    assert_contains(shell_run(0, "cat a.vcd").out, "1%\n");

    write_noise("noise", 100000, 90000);
    assert_contains(shell_run(0, "cat noise | pdu capture - b.vcd 'latch(D0,D1)' %s", window).err,
                    "backlog");
    assert_contains(shell_run(0, "cat b.vcd").out, "#0\n$dumpoff\n");
}

TEST(the_backlog_grows_to_fit_the_time_before)
{
    shell_run(0, "{ head -c 60000000 /dev/zero; printf '\\1\\1'; } |\n"
                 "pdu capture - far.vcd D0 --raw 8 --rate 1MHz --trigger D0 --before 55s");
    assert_contains(shell_run(0, "pdu activity far.vcd --format csv").out, ",55.000002,55.000002,");
}

TEST(a_clock_counts_in_cycles)
{
    shell_run(0, "pdu capture test: out.sr noise --clock 'count[0]' --for 500");
    assert_same_activity("test: noise --clock 'count[0]' --for 500 --interval 50",
                         "out.sr --interval 50");
}

static void write_design(void)
{
    shell_write_text(
        "in.vcd", "$timescale 1ns $end $scope module top $end $var wire 1 ! clk $end\n"
                  "$scope module u $end $var wire 10 % addr [11:2] $end $var integer 32 & n $end\n"
                  "$upscope $end $var wire 1 ( go $end $upscope $end $enddefinitions $end\n"
                  "#100 0! 0( bx % b0 & #110 1! b1x01 % #115 0! #120 1! 1( b1000000001 %\n"
                  "#125 0! #133 1! 0( b11111111111111111111111111111111 & #135 0! #137 x(\n"
                  "#138 0( #140 1! #145 0! #150 1! #160 $dumpoff x! x( bx % bx & $end\n"
                  "#170 $dumpon 0! 1( b11 % b1 & $end #180\n");
}

TEST(a_design_keeps_its_scopes_and_vectors)
{
    write_design();
    shell_run(0, "pdu capture in.vcd out.vcd && pdu capture in.vcd out.fst");
    shell_run(0, "fst2vcd out.fst >by-gtkwave.vcd");
    assert_contains(shell_run(0, "cat out.vcd").out,
                    "$var wire 1 & go $end\n$scope module u $end\n$var wire 10 ' addr [11:2] $end\n"
                    "$var integer 32 ( n [31:0] $end\n$upscope $end\n$upscope $end\n");
    assert_same_activity("in.vcd go 'top.u.*' 'n < 0'", "out.vcd go 'top.u.*' 'n < 0'");
    assert_same_activity("in.vcd go 'top.u.*' 'n < 0'", "out.fst go 'top.u.*' 'n < 0'");
    assert_same_activity("in.vcd go 'top.u.*' 'n < 0'", "by-gtkwave.vcd go 'top.u.*' 'n < 0'");
    assert_contains(shell_run(0, "pdu capture in.vcd short.vcd addr '!go' && cat short.vcd").out,
                    "$var wire 1 % !go $end\n$scope module top $end\n$scope module u $end\n"
                    "$var wire 10 & addr [11:2] $end\n");
}

TEST(a_long_fst_has_several_blocks)
{
    write_noise("noise", 1600000, 1500000);
    shell_run(0, "pdu capture noise out.fst " FOUR " 'D[3:0]' 'D[2:0]' --raw 8 --rate 1MHz");
    assert_string_equal(shell_run(0, "od -An -j72 -N1 -tu1 out.fst | tr -d ' '").out, "2\n");
    assert_same_activity("noise D0 D3 --raw 8 --rate 1MHz", "out.fst D0 D3");
}

TEST(under_a_clock_a_dump_keeps_the_source_s_times)
{
    const char *window = "--clock clk --trigger go --before 1 --after 2";

    write_design();
    shell_run(0, "pdu capture in.vcd a.vcd go clk %s", window);
    assert_contains(shell_run(0, "cat a.vcd").out, "trigger at #133");
    assert_same_activity("in.vcd go --start 10ns --for 31ns", "a.vcd go");
    assert_same_activity("a.vcd go --clock clk --interval 1",
                         "a.vcd top.go --clock top.clk --interval 1 --for 3");
    assert_contains(shell_run(0, "cat in.vcd | pdu capture - b.vcd go %s && cat b.vcd", window).out,
                    "#110\n$dumpvars\n0%\n$end\n#120\n1%\n#133\n0%\n#140\n");
}

TEST(a_failure_leaves_no_file)
{
    static const struct {
        const char *command, *message;
    } cases[] = {
        { "pdu capture test: d/x.txt", ".fst or .sr" },
        { "pdu capture test: d/no/x.vcd", "cannot write d/no/x.vcd" },
        { "pdu capture test: d/x.vcd puls", "pulse" },
        { "pdu capture test: d/x.vcd --before 1ms", "add --trigger" },
        { "pdu capture test: d/x.vcd --trigger high --for 1ms", "has not risen" },
        { "pdu capture in.vcd d/x.vcd --start 1s", "not before the end" },
        { "pdu capture sim:mm1 d/x.sr server.busy --for 1min", "--resample" },
        { "(cat in.vcd; echo '#2 1! #40') | pdu capture - d/x.vcd", "back" },
        { "ulimit -f 8; pdu capture test: d/x.vcd --for 50ms", "cannot write d/x.vcd" },
        { "ulimit -f 8; pdu capture test: d/x.sr --for 50ms", "cannot write d/x.sr" },
    };

    shell_write_text("in.vcd", gapped);
    shell_run(0, "mkdir d");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(shell_run(2, "%s", cases[i].command).err, cases[i].message);
        assert_string_equal(shell_run(0, "ls -A d").out, "");
    }
}

TEST(only_force_and_success_replace_a_file)
{
    shell_write_text("out.vcd", "mine");
    assert_contains(shell_run(2, "pdu capture test: out.vcd --for 1ms").err, "--force");
    shell_run(2, "pdu capture test: out.vcd nothing --for 1ms --force");
    assert_string_equal(shell_run(0, "cat out.vcd").out, "mine");
    shell_run(0, "pdu capture test: out.vcd --for 1ms --force && grep -q Probetop out.vcd");
}

TEST(an_interrupt_finishes_the_file)
{
    pid_t capture = shell_start("mkdir i && exec pdu capture test: i/out.sr pulse");

    /* Until the nameless scratch file has something in it. */
    shell_eventually("find -L /proc/%d/fd -type f -links 0 -size +4 | grep -q .", capture);
    assert_int_equal(shell_finish(capture, SIGTERM), 0);
    assert_string_equal(shell_run(0, "ls -A i").out, "out.sr\n");
    assert_same_activity("test: pulse --for 1ms", "i/out.sr --for 1ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(sigrok_reads_the_very_samples, start_clean),
        cmocka_unit_test_setup(a_tick_that_is_no_power_of_ten_does_not_drift, start_clean),
        cmocka_unit_test_setup(viewers_read_a_vcd, start_clean),
        cmocka_unit_test_setup(gaps_words_and_a_negative_origin_survive, start_clean),
        cmocka_unit_test_setup(odd_names_stay_readable, start_clean),
        cmocka_unit_test_setup(a_window_holds_what_came_before_the_trigger, start_clean),
        cmocka_unit_test_setup(history_that_is_gone_is_a_gap, start_clean),
        cmocka_unit_test_setup(the_backlog_grows_to_fit_the_time_before, start_clean),
        cmocka_unit_test_setup(a_clock_counts_in_cycles, start_clean),
        cmocka_unit_test_setup(a_design_keeps_its_scopes_and_vectors, start_clean),
        cmocka_unit_test_setup(a_long_fst_has_several_blocks, start_clean),
        cmocka_unit_test_setup(under_a_clock_a_dump_keeps_the_source_s_times, start_clean),
        cmocka_unit_test_setup(a_failure_leaves_no_file, start_clean),
        cmocka_unit_test_setup(only_force_and_success_replace_a_file, start_clean),
        cmocka_unit_test_setup(an_interrupt_finishes_the_file, start_clean),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
