/* serial: with mode=sump, against an analyzer that a thread plays on a pseudo-terminal. */
#include <math.h>
#include <signal.h>

#include "tests/support/analyzer.h"
#include "tests/support/test.h"
#include "tests/support/uart.h"

#define SUMP "serial:port,mode=sump"

TEST(the_device_s_own_size_is_used_and_its_samples_are_put_in_order)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_PLAIN);

    shell_run(0,
              "pdu state " SUMP ",rate=2MHz 'D[15:0]' --trigger D8 --count 4 --format json >out");
    assert_string_equal(shell_run(0, "grep -o '0x[0-9a-f]*' out").out,
                        "0x100\n0x300\n0x100\n0x300\n");
    shell_run(0, "grep -q '\"tick\":\"1/2000000\"' out");
    assert_int_equal(analyzer_unplug(analyzer), 49);
}

TEST(it_is_reset_and_armed_for_ever_and_its_blind_time_is_gaps)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_PLAIN);
    pid_t pdu = live_follow("out", "activity " SUMP ",probes=8,samples=256 D1 --interval 20ms");

    live_await_more("out", "the analyzer was uploading", 20);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);

    struct live_totals totals = live_total("out", "D1");
    uint64_t buffers = (uint64_t)(totals.covered / 256e-6 + 0.5);

    assert_true(buffers >= 20);
    assert_in_range(totals.gaps, buffers - 1, buffers);
    assert_int_equal(totals.pulses, 64 * buffers);
    assert_true(fabs(totals.covered + totals.gap_length - totals.length) < 1e-9);
    analyzer_unplug(analyzer);
}

TEST(a_small_sketch_may_answer_1slo_and_have_no_metadata)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_TERSE);
    struct shell_result result =
        shell_run(0, "pdu state " SUMP ",order=oldest,rate=3MHz 'D[7:0]' --trigger D4 --count 2 "
                     "--format json | grep -o '0x[0-9a-f]*'");

    assert_string_equal(result.out, "0x10\n0x30\n");
    assert_contains(result.err, "samples at 2.94");
    assert_int_equal(analyzer_unplug(analyzer), 33);
}

TEST(an_analyzer_that_goes_or_hangs_is_picked_up_again)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_PLAIN);
    pid_t pdu = live_follow("out", "activity " SUMP " D1 --interval 20ms");

    live_await_more("out", "uploading", 1);
    analyzer_unplug(analyzer);
    shell_eventually("grep -q 'port has gone' out.err");
    analyzer = analyzer_plug(ANALYZER_PLAIN);
    shell_eventually("grep -q 'was unplugged' out");
    live_await_more("out", "uploading", 2);

    analyzer->mute = true;
    shell_eventually("grep -q 'fell silent\\|sent no samples' out.err");
    analyzer->mute = false;
    shell_eventually("test $(grep -c 'port is back at' out.err) -ge 2");
    live_await_more("out", "uploading", 2);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    assert_int_equal(live_total("out", "D1").pulses % 256, 0);
    analyzer_unplug(analyzer);
}

TEST(what_the_device_cannot_do_is_refused)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_PLAIN);

    assert_contains(shell_run(2, "pdu probes " SUMP ",rate=50MHz").err, "to 20 MHz");
    assert_contains(shell_run(2, "pdu probes " SUMP ",probes=24").err, "it has 16 probes");
    assert_contains(shell_run(2, "pdu probes " SUMP ",samples=2048").err, "it holds 1024 samples");
    analyzer->mute = true;
    assert_contains(shell_run(2, "pdu probes " SUMP).err, "port: no SUMP analyzer answers");
    analyzer_unplug(analyzer);
}

TEST(a_deep_memory_gets_the_long_counts)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_DEEP);

    shell_run(0, "pdu activity " SUMP ",samples=400000 D1 --for 400ms --format json >out");
    assert_int_equal(live_total("out", "D1").pulses, 100000);
    assert_int_equal(live_total("out", "D1").gaps, 0);
    analyzer_unplug(analyzer);
}

TEST(a_device_that_sends_no_samples_is_an_error)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_PLAIN);

    analyzer->barren = true;
    assert_contains(shell_run(2, "pdu activity " SUMP " --for 10ms").err,
                    "port: it was armed, but sent no samples");
    analyzer_unplug(analyzer);
}

TEST(an_unknown_firmware_that_does_not_obey_is_found_out)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_CARELESS);

    assert_contains(shell_run(2, "pdu activity " SUMP ",probes=8 --for 1ms").err,
                    "it sent more than the 1024 bytes asked for");
    assert_contains(shell_run(2, "pdu activity " SUMP ",rate=100Hz --for 1s").err,
                    "samples that last 10.2 s, so it cannot sample so slowly");
    analyzer_unplug(analyzer);
    analyzer = analyzer_plug(ANALYZER_PLAIN);
    shell_run(0, "pdu activity " SUMP ",rate=1kHz,samples=100 D1 --for 100ms --format json >out");
    assert_int_equal(live_total("out", "D1").pulses, 25);
    analyzer_unplug(analyzer);
}

TEST(an_upload_with_a_framing_error_is_not_measured)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_PLAIN);

    analyzer->garbles = true;
    assert_contains(shell_run(2, "pdu activity " SUMP " --for 1ms").err, "with framing errors");
    analyzer_unplug(analyzer);
}

TEST(another_analyzer_on_the_same_port_is_not_measured)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_PLAIN);
    pid_t pdu = live_follow("out", "activity " SUMP " D1 --interval 20ms");

    live_await_more("out", "uploading", 1);
    analyzer_unplug(analyzer);
    shell_eventually("grep -q 'port has gone' out.err");
    analyzer = analyzer_plug(ANALYZER_PICOPROBE);
    shell_eventually("grep -q 'another analyzer now, \"Picoprobe' out.err");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    shell_run(1, "grep 'port is back at' out.err");
    analyzer_unplug(analyzer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_s_own_size_is_used_and_its_samples_are_put_in_order),
        cmocka_unit_test(it_is_reset_and_armed_for_ever_and_its_blind_time_is_gaps),
        cmocka_unit_test(a_small_sketch_may_answer_1slo_and_have_no_metadata),
        cmocka_unit_test(an_analyzer_that_goes_or_hangs_is_picked_up_again),
        cmocka_unit_test(what_the_device_cannot_do_is_refused),
        cmocka_unit_test(a_deep_memory_gets_the_long_counts),
        cmocka_unit_test(a_device_that_sends_no_samples_is_an_error),
        cmocka_unit_test(an_unknown_firmware_that_does_not_obey_is_found_out),
        cmocka_unit_test(an_upload_with_a_framing_error_is_not_measured),
        cmocka_unit_test(another_analyzer_on_the_same_port_is_not_measured),
    };

    return cmocka_run_group_tests(tests, uart_set_up, shell_tear_down);
}
