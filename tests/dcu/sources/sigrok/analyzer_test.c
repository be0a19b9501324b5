/* sigrok:, through the real sigrok-cli's demo device and through a stand-in that fails. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>

#include "tests/support/stand_in.h"
#include "tests/support/subject.h"
#include "tests/support/test.h"

#define FX2 "sigrok:fx2lafw,samplerate=1MHz"
#define REAL "PATH=$REAL_PATH; "
#define NO_CAPTURE_RUNS "! ps -o stat= -p \"$(paste -sd, captures)\" | grep -v Z"

static void assert_refused(const char *source, const char *part)
{
    assert_contains(shell_run(2, "pdu activity %s --for 1ms", source).err, part);
}

/* The script must end by unplugging it, so that all that was sent is known. */
static void assert_all_is_counted(const char *script)
{
    stand_in_attach("fx2", script);

    pid_t pdu = live_follow("out", "activity " FX2 " D0 --interval 50ms");

    shell_eventually("grep -q 'No devices found' out.err");
    live_await_more("out", "\"covered\":0,", 3);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);

    struct live_totals totals = live_total("out", "D0");
    struct stand_in_totals sent = stand_in_total();

    assert_int_equal(llround(totals.covered * 1e6), sent.samples);
    assert_int_equal(totals.pulses, sent.rises);
    assert_true(fabs(totals.covered + totals.gap_length - totals.length) < 1e-9);
    shell_run(0, "grep -q 'was unplugged' out && " NO_CAPTURE_RUNS);
}

TEST(the_demo_device_gives_its_channels_under_the_names_that_they_are_given)
{
    struct shell_result result =
        shell_run(0, REAL "pdu activity sigrok:demo,samplerate=1M,channels=D1=irq+D3,"
                          "channel_group=Logic,pattern=incremental --for 16ms --format json");

    assert_contains(result.out, "\"tick\":\"1/1000000\"");
    assert_contains(result.out, "\"signal\":\"irq\"");
    assert_int_equal(subject_field(result.out, "pulses", 0), 4000);
    assert_int_equal(subject_field(result.out, "pulses", 1), 1000);
    assert_string_equal(result.err, "");
    assert_string_equal(
        shell_run(0, REAL "pdu probes sigrok:demo,logic_channels=12 --format csv | wc -l").out,
        "13\n");
}

TEST(what_the_real_program_refuses_comes_with_a_remedy)
{
    static const char *const cases[][2] = {
        { "nonesuch", "Driver nonesuch not found\"; \"pdu devices\" lists" },
        { "demo,colour=red", "'colour'\"; \"sigrok-cli -d DRIVER --show\" lists the options" },
        { "demo,channels=A0", "no logic channel \"A0\", but only D0 D1" },
        { "demo,channels=D0,D1", "\"D1\" is not KEY=VALUE" },
        { "demo,channels=D0=a+D1=a", "\"a\" is there twice" },
        { "demo,external_clock=on", "give --clock" },
        { "demo,samplerate=0.5", "not a whole number of hertz" },
        { "demo --raw 8", "leave out --raw" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell_run(2, REAL "pdu probes sigrok:%s", cases[i][0]).err, cases[i][1]);
    assert_contains(shell_run(2, "PATH=${REAL_PATH%%%%:*} pdu probes sigrok:demo").err,
                    "sudo apt install sigrok-cli");
}

TEST(an_analyzer_that_cannot_be_used_comes_with_a_remedy)
{
    static const char *const cases[][2] = {
        { "none", "plug" },
        { "forbidden", "adduser $USER plugdev" },
        { "bare", "apt install sigrok-firmware-fx2lafw" },
        { "busy", "such as PulseView" },
        { "two", "conn=" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        stand_in_attach(cases[i][0], "");
        assert_refused("sigrok:fx2lafw", cases[i][1]);
        assert_refused("sigrok:", cases[i][1]);
    }
    stand_in_attach("fx2", "overrun 0\n");
    assert_refused(FX2, "it sends no samples");
    assert_refused("sigrok:fx2lafw,samplerate=7MHz", "at 7 MHz; it has 20 kHz, 500 kHz, 1 MHz");
    assert_refused("sigrok:fx2lafw,samplerate=24MHz", "or name fewer channels=");
}

TEST(the_analyzers_are_listed_and_a_lone_one_needs_no_name)
{
    stand_in_attach("two", "");
    assert_string_equal(
        shell_run(0, "pdu devices | grep sigrok").out,
        "sigrok:fx2lafw,conn=1.7  Cypress FX2 [S/N: Cypress FX2], channels D0 to D15\n"
        "sigrok:fx2lafw,conn=1.8  Cypress FX2 [S/N: Cypress FX2], channels D0 to D15\n");
    assert_refused("sigrok:", "name one: sigrok:fx2lafw,conn=1.7 (Cypress");
    stand_in_attach("forbidden", "");
    assert_contains(shell_run(0, "pdu devices").err, "plugdev");
    stand_in_attach("fx2-8", "");
    assert_contains(shell_run(0, "pdu activity sigrok: D7 --for 1ms").err, "samples at 12 MHz");
    stand_in_attach("fresh", "");
    shell_run(0, "pdu activity sigrok: D7 --for 1ms");
}

TEST(the_width_of_a_sample_is_the_device_s_and_no_shell_is_used)
{
    static const char *const cases[][2] = {
        { "fx2", "sigrok:fx2lafw" },
        { "dslogic", "sigrok:dreamsourcelab-dslogic" },
        { "pro", "sigrok:saleae-logic-pro" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        stand_in_attach(cases[i][0], "");

        const char *out = shell_run(0,
                                    "pdu activity '%s,samplerate=1MHz,channels=D2=a,conn=$(>hit)' "
                                    "D2 --for 8ms --format json; test ! -e hit",
                                    cases[i][1])
                              .out;

        assert_int_equal(subject_field(out, "pulses", 0), 1000);
    }
}

TEST(every_sample_is_counted_across_overruns_deaths_and_lines_of_text)
{
    assert_all_is_counted("chatty 30001\noverrun 5000\ndie 12345\noverrun 0\ndie 0\nchatty 777\n"
                          "unplug 4000\n");
    assert_contains(shell_run(0, "cat out").out, "as at a USB overrun");
    assert_contains(shell_run(0, "cat out").out, "sigrok-cli failed");
    assert_contains(shell_run(0, "cat out.err").out, "sigrok-cli died: Killed");
    assert_contains(shell_run(0, "cat out.err").out,
                    "3 times at 1 MHz; 500 kHz should hold (samplerate=500000)");
}

TEST(a_stall_is_a_gap_as_long_as_the_clock_says)
{
    assert_all_is_counted("stall 20000\nunplug 20000\n");

    const char *gap = shell_run(0, "grep stalled out").out;
    double length = 0;

    assert_true(subject_field(gap, "start", 0) == 0.02);
    for (const char *at = gap; *at; at = strchr(at, '\n') + 1)
        length += subject_field(at, "length", 0);
    assert_true(length > 2.9);
}

TEST(samples_that_fall_behind_the_clock_are_not_believed_for_long)
{
    stand_in_attach("fx2", "overrun 1000\noverrun 1000\nslow\n");

    pid_t pdu = live_follow("out", "activity sigrok:fx2lafw,samplerate=6MHz D0 --interval 50ms");

    shell_eventually("grep -q 'more slowly than its rate' out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    shell_run(0, "grep -qE '(1 MHz|500 kHz) should hold' out.err");
}

TEST(a_rate_that_is_stated_first_is_the_real_one_and_must_stay)
{
    stand_in_attach("fx2", "halved 1000\nchatty 1000\nhalved\n");

    pid_t pdu = live_follow("out", "activity " FX2 " D0 --interval 50ms");

    shell_eventually("grep -q 'is back' out.err && grep -q 'changed its rate' out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    assert_contains(shell_run(0, "cat out").out, "\"tick\":\"1/500000\"");
    assert_contains(shell_run(0, "cat out.err").out, "so it samples at 500 kHz");
    assert_contains(shell_run(0, "cat out.err").out, "now samples at 1 MHz, and did at 500 kHz");
}

TEST(only_the_same_kind_of_analyzer_ends_the_gap_and_tries_get_rarer)
{
    stand_in_attach("fx2", "unplug 200000\n");

    pid_t pdu = live_follow("out", "activity " FX2 " D0 --interval 50ms");

    shell_eventually("grep -q 'has gone' out.err");
    live_await_more("out", "\"covered\":0,", 20);

    uint64_t tries = strtoull(shell_run(0, "grep -c -e --show calls").out, NULL, 10);

    assert_true((double)tries < 8 + live_total("out", "D0").length / 2);
    shell_run(0, "echo fx2-8 >detached.new; mv detached.new attached");
    shell_eventually("grep -q 'another analyzer now, Saleae Logic' out.err");
    shell_run(0, "mv detached attached");
    shell_eventually("grep -q 'sigrok:fx2lafw is back at' out.err");
    live_await_more("out", "\"pulses\":25000,", 1);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
}

TEST(a_device_that_cannot_stream_gives_buffers_at_the_rate_that_it_really_has)
{
    stand_in_attach("cube", "");

    pid_t pdu = live_follow("out", "activity sigrok:zeroplus-logic-cube,samplerate=7MHz D0 "
                                   "--interval 20ms");

    live_await_more("out", "between two buffers", 5);
    shell_run(0, "rm attached");
    shell_eventually("grep -q 'has gone' out.err");
    live_await_more("out", "\"covered\":0,", 3);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);

    struct live_totals totals = live_total("out", "D0");

    assert_int_equal(llround(totals.covered * 6e6), stand_in_total().samples);
    assert_int_equal(totals.pulses % 16384, 0);
    assert_contains(shell_run(0, "cat out.err").out, "so it samples at 6 MHz");
    assert_contains(shell_run(0, "cat out.err").out, "buffers of 5.46 ms");
    assert_refused("sigrok:zeroplus-logic-cube,samples=40000$(echo cube >attached)",
                   "change samples=");
}

TEST(it_works_through_via_and_a_shared_dcu_and_dies_with_its_dcu)
{
    stand_in_attach("fx2", "sound\nstall 20000\n");
    assert_int_equal(
        subject_field(shell_run(0, "pdu activity " FX2 " D0 --via env --for 8ms --format json").out,
                      "pulses", 0),
        4000);
    shell_eventually(NO_CAPTURE_RUNS);

    pid_t dcu = live_listen(FX2);

    shell_eventually("test $(wc -l <sent) = 2");
    shell_finish(dcu, SIGKILL);
    shell_eventually(NO_CAPTURE_RUNS);
    dcu = live_listen(FX2);
    shell_run(0,
              "pdu activity dcu:link D0 --for 8ms --format json | grep -q '\"pulses\":[34]...,'");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
    shell_run(0, NO_CAPTURE_RUNS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_demo_device_gives_its_channels_under_the_names_that_they_are_given),
        cmocka_unit_test(what_the_real_program_refuses_comes_with_a_remedy),
        cmocka_unit_test(an_analyzer_that_cannot_be_used_comes_with_a_remedy),
        cmocka_unit_test(the_analyzers_are_listed_and_a_lone_one_needs_no_name),
        cmocka_unit_test(the_width_of_a_sample_is_the_device_s_and_no_shell_is_used),
        cmocka_unit_test(every_sample_is_counted_across_overruns_deaths_and_lines_of_text),
        cmocka_unit_test(a_stall_is_a_gap_as_long_as_the_clock_says),
        cmocka_unit_test(samples_that_fall_behind_the_clock_are_not_believed_for_long),
        cmocka_unit_test(a_rate_that_is_stated_first_is_the_real_one_and_must_stay),
        cmocka_unit_test(only_the_same_kind_of_analyzer_ends_the_gap_and_tries_get_rarer),
        cmocka_unit_test(a_device_that_cannot_stream_gives_buffers_at_the_rate_that_it_really_has),
        cmocka_unit_test(it_works_through_via_and_a_shared_dcu_and_dies_with_its_dcu),
    };

    return cmocka_run_group_tests(tests, stand_in_set_up, shell_tear_down);
}
