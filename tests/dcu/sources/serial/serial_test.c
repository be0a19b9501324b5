/* serial: with mode=raw on a pseudo-terminal, and what is said of devices and settings. */
#include <math.h>
#include <signal.h>

#include "tests/support/live.h"
#include "tests/support/test.h"

#define RAW "activity serial:port,mode=raw,baud=115200 "

/* D0 is high for the second sample of every four. */
static void send_quarters(const struct pty *pty, size_t samples)
{
    for (size_t i = 0; i < samples; i += 4)
        pty_write(pty, "\0\1\0\0", 4);
}

TEST(every_byte_value_is_a_sample)
{
    struct pty pty = pty_plug("port");
    pid_t pdu = live_follow("out", "wordmap serial:port,mode=raw 'D[7:0]' --for 768");

    for (int i = 0; i < 768; i++)
        pty_write(&pty, &(uint8_t){ (uint8_t)i }, 1);
    assert_int_equal(shell_finish(pdu, 0), 0);
    assert_string_equal(shell_run(0, "grep -c '\"cycles\".*\"count\":3,' out").out, "256\n");
    pty_unplug(&pty);
}

TEST(wide_samples_may_come_in_pieces)
{
    struct pty pty = pty_plug("port");
    pid_t pdu = live_follow("out", RAW "D0 D23 --raw 24 --rate 1kHz --for 1s");

    for (int i = 0; i < 500; i++) {
        pty_write(&pty, "\0\0\0\1", 4);
        pty_write(&pty, "\0\x80", 2);
    }
    assert_int_equal(shell_finish(pdu, 0), 0);
    assert_int_equal(live_total("out", "D0").pulses, 500);
    assert_int_equal(live_total("out", "D23").pulses, 500);
    pty_unplug(&pty);
}

TEST(an_unplugged_port_is_a_gap_until_it_is_back)
{
    struct pty pty = pty_plug("port");
    pid_t pdu = live_follow("out", RAW "D0 --rate 10kHz --interval 10ms");

    send_quarters(&pty, 1000);
    shell_eventually("test $(grep -c '\"duty\":0.25' out) = 10");
    pty_unplug(&pty);
    shell_eventually("grep -q 'port has gone' out.err");
    live_await_more("out", "\"covered\":0,", 3);

    pty = pty_plug("port");
    shell_eventually("grep -q 'port is back' out.err");
    send_quarters(&pty, 1100);
    shell_eventually("test $(grep -c '\"covered\":0.01,.*\"duty\":0.25' out) -ge 20");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);

    struct live_totals totals = live_total("out", "D0");

    assert_int_equal(totals.gaps, 1);
    assert_in_range(totals.pulses, 500, 525);
    assert_true(fabs(totals.covered + totals.gap_length - totals.length) < 1e-9);
    shell_run(0, "grep -q '\"reason\":\"the device was unplugged\"' out");
    pty_unplug(&pty);
}

TEST(a_busy_port_is_left_to_its_user)
{
    struct pty pty = pty_plug("port");
    pid_t pdu = live_follow("out", RAW "D0 --for 400");

    assert_contains(shell_run(2, "pdu " RAW).err, "port is busy; end the program that has it");
    send_quarters(&pty, 400);
    assert_int_equal(shell_finish(pdu, 0), 0);
    assert_int_equal(live_total("out", "D0").pulses, 100);
    pty_unplug(&pty);
}

TEST(faults_name_their_place_and_remedy)
{
    static const char *const cases[][2] = {
        { "serial:", "the device is missing" },
        { "serial:/dev/ttyUSB99", "/dev/ttyUSB99 is not there; plug it in" },
        { "serial:/dev/null", "/dev/null is not a serial port" },
        { "serial:port", "port has no modem lines; for its bytes, add mode=raw" },
        { "serial:port,mode=fast", "mode: \"fast\" is not one of lines|raw|sump" },
        { "serial:port,speed=1", "\"speed=1\" is not a setting; those are: mode=" },
        { "serial:port,mode=raw,baud=0", "serial: baud: " },
        { "serial:port,mode=raw,baud=1234", "not a standard rate" },
        { "serial:port,mode=raw,rate=1kHz", "give --rate" },
        { "serial:port,mode=raw,samples=8", "mode=raw does not take samples=" },
        { "serial:port,poll=5", "poll: \"5\" is not a time from" },
        { "gpio:", "write gpio:CHIP:LINE" },
        { "gpio:17", "\"17\" lacks a chip or a line" },
        { "gpio:99:3,", "lacks a chip or a line" },
        { "gpio:99:3", "/dev/gpiochip99 is not there" },
        { "gpio:/dev/null:3", "/dev/null is not a GPIO chip" },
        { "gpio:bias=none", "follows no line" },
        { "gpio:99:3,bias=up", "bias: \"up\" is not one of pull-up|pull-down|none" },
        { "gpio:99:3,debounce=1h", "debounce: \"1h\" is not a time from" },
        { "gpio:99:3,debounce=1ms,output=1", "both an output and debounced" },
        { "gpio:99:$(seq -s, 0 64)", "limit of 64 lines" },
        { "gpio:$(seq -s, -f %g:0 100 116)", "limit of 16 chips" },
    };
    struct pty pty = pty_plug("port");

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell_run(2, "pdu probes \"%s\"", cases[i][0]).err, cases[i][1]);
    assert_contains(shell_run(2, "pdu devices gpiochip99").err, "gpiochip99 is not there");
    pty_unplug(&pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_value_is_a_sample),
        cmocka_unit_test(wide_samples_may_come_in_pieces),
        cmocka_unit_test(an_unplugged_port_is_a_gap_until_it_is_back),
        cmocka_unit_test(a_busy_port_is_left_to_its_user),
        cmocka_unit_test(faults_name_their_place_and_remedy),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
