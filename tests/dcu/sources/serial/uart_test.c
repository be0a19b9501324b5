/* serial: on ports whose drivers count faults and changes, and that have a place on USB. */
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "tests/support/live.h"
#include "tests/support/test.h"
#include "tests/support/uart.h"

#define RAW "activity serial:port,mode=raw --rate 1kHz "
#define LINES "activity serial:port --interval 20ms "

static struct pty plug(const char *driver, const char *socket, const char *serial)
{
    uart_set(&(struct uart){ 0 });
    uart_attach(driver, socket, serial);
    return pty_plug("port");
}

/* A little more than an interval, and then waits until that many have been measured. */
static void send_all(const struct pty *pty, uint8_t byte, unsigned intervals)
{
    uint8_t bytes[101];

    memset(bytes, byte, sizeof bytes);
    pty_write(pty, bytes, sizeof bytes);
    shell_eventually("test $(grep -c '\"type\":\"activity\"' out) -ge %u", intervals);
}

/* D0 is high only in the bytes that waited while the fault was counted. */
static void check_gap(struct uart fault, const char *reason)
{
    struct pty pty = plug("ftdi_sio", "1-1", "A1");
    pid_t pdu = live_follow("out", RAW "D0 --interval 100ms");

    send_all(&pty, 0, 1);
    uart_set(&fault);
    send_all(&pty, 1, 2);
    send_all(&pty, 0, 3);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);

    struct live_totals totals = live_total("out", "D0");

    assert_true(totals.active == 0);
    assert_in_range(totals.covered * 1000 + 0.5, 190, 202);
    assert_int_equal(totals.gaps, 1);
    shell_run(0, "grep -q '%s' out", reason);
    pty_unplug(&pty);
}

TEST(bytes_around_an_overrun_are_a_gap)
{
    check_gap((struct uart){ .counts.overrun = 1 }, "the port dropped bytes");
}

TEST(bytes_around_a_framing_error_are_a_gap)
{
    check_gap((struct uart){ .counts.frame = 1 }, "framing errors");
}

TEST(wide_samples_are_never_measured_shifted)
{
    for (int unplugged = 0; unplugged < 2; unplugged++) {
        struct pty pty = plug("ftdi_sio", "1-1", "A1");
        pid_t pdu = live_follow("out", RAW "D8 --raw 16 --interval 2ms");

        pty_write(&pty, "\1\0\1\0", 4);
        shell_eventually("grep -q '\"D8\"' out");
        uart_set(&(struct uart){ .counts.buf_overrun = !unplugged });
        if (unplugged)
            pty_unplug(&pty);
        else
            pty_write(&pty, "\0\1\0\1\0\1", 6);
        assert_int_equal(shell_finish(pdu, 0), 2);
        assert_true(live_total("out", "D8").active == 0);
        assert_int_equal(live_total("out", "D8").intervals, 1);
        shell_run(0, "grep -q 'no longer known where a sample of 2 bytes starts' out.err");
        if (!unplugged)
            pty_unplug(&pty);
    }
}

static void show(struct uart uart, unsigned duty)
{
    uart_set(&uart);
    shell_eventually("test $(tail -5 out | grep -c '\"duty\":%u,') = 5", duty);
}

static unsigned count_missed(void)
{
    return (unsigned)strtoul(shell_run(-1, "grep -c 'between two polls' out").out, NULL, 10);
}

/* A 16550 counts only the end of a ring, a ttyACM only its start, and an FTDI adapter both. */
TEST(a_ring_between_two_polls_is_a_gap_and_a_long_one_is_not)
{
    struct pty pty = plug("ftdi_sio", "1-1", "A1");
    pid_t pdu = live_follow("out", LINES "RI");

    show((struct uart){ 0 }, 0);
    show((struct uart){ .lines = TIOCM_RNG }, 1);
    show((struct uart){ .counts.rng = 1 }, 0);
    show((struct uart){ .lines = TIOCM_RNG, .counts.rng = 2 }, 1);
    show((struct uart){ .counts.rng = 2 }, 0);
    assert_int_equal(count_missed(), 0);

    uart_set(&(struct uart){ .counts.rng = 3 });
    shell_eventually("grep -q 'between two polls' out");
    uart_set(&(struct uart){ .counts.rng = 5 });
    shell_eventually("test $(grep -c 'between two polls' out) = 2");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    pty_unplug(&pty);
}

TEST(a_usb_modem_has_no_cts)
{
    struct pty pty = plug("cdc_acm", "1-1", "A1");

    uart_set(&(struct uart){ .lines = TIOCM_CTS | TIOCM_DSR });
    assert_contains(shell_run(2, "pdu " LINES "CTS --for 20ms").err, "no signal \"CTS\"");
    shell_run(0, "pdu " LINES "--for 100ms --format json >out 2>err && ! grep CTS out");
    shell_run(0, "grep -q 'port has no CTS' err");
    assert_true(live_total("out", "DSR").active > 0);
    assert_true(live_total("out", "DCD").active == 0);
    uart_attach("ftdi_sio", "1-1", "A1");
    shell_run(0, "pdu " LINES "CTS --for 100ms --format json | grep -q '\"duty\":1,'");
    pty_unplug(&pty);
}

/* Each device is a socket and a serial number. */
static void check_return(const char *const first[2], const char *const other[2],
                         const char *const again[2], const char *note)
{
    struct pty pty = plug("ftdi_sio", first[0], first[1]);
    pid_t pdu = live_follow("out", RAW "D0 --interval 100ms");

    pty_unplug(&pty);
    shell_eventually("grep -q 'port has gone' out.err");
    pty = plug("ftdi_sio", other[0], other[1]);
    shell_eventually("grep -q '%s' out.err", note);
    pty_write(&pty, "\1\1\1\1", 4);
    live_await_more("out", "\"covered\":0,", 4);
    shell_run(1, "grep 'port is back at' out.err");
    pty_unplug(&pty);

    pty = plug("ftdi_sio", again[0], again[1]);
    shell_eventually("grep -q 'port is back at' out.err");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    assert_true(live_total("out", "D0").covered == 0);
    assert_string_equal(shell_run(0, "grep -c 'port is now' out.err").out, "1\n");
    pty_unplug(&pty);
}

TEST(only_the_same_adapter_may_come_back)
{
    check_return((const char *[]){ "1-1", "A1" }, (const char *[]){ "1-1", "B2" },
                 (const char *[]){ "1-2", "A1" }, "0403:6001 numbered B2, and was .* numbered A1");
    check_return((const char *[]){ "1-1", "" }, (const char *[]){ "1-2", "" },
                 (const char *[]){ "1-1", "" }, "in socket 1-2, and was .* in socket 1-1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_around_an_overrun_are_a_gap),
        cmocka_unit_test(bytes_around_a_framing_error_are_a_gap),
        cmocka_unit_test(wide_samples_are_never_measured_shifted),
        cmocka_unit_test(a_ring_between_two_polls_is_a_gap_and_a_long_one_is_not),
        cmocka_unit_test(a_usb_modem_has_no_cts),
        cmocka_unit_test(only_the_same_adapter_may_come_back),
    };

    return cmocka_run_group_tests(tests, uart_set_up, shell_tear_down);
}
