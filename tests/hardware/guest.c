/*
 * Runs inside the qemu guest, against the real kernel: GPIO chips of its gpio-sim driver, whose
 * lines follow their "pull" files, and a 16550 whose loopback ties RTS to CTS and DTR to DSR.
 */
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "tests/support/live.h"
#include "tests/support/test.h"

#define CONFIG "/sys/kernel/config/gpio-sim"
#define LINE_FILE "/sys/bus/gpio/devices/gpiochip%d/sim_gpio%d/%s"
#define EVERY " --interval 50ms"

enum { TIOCM_LOOPBACK = 0x8000 }; /* the kernel's TIOCM_LOOP, which the C library lacks */

static uint64_t started_ns; /* no later than the source's tick 0 */

static int start_clock(void **state)
{
    (void)state;
    started_ns = clock_now_ns();
    return 0;
}

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_run(0, "set -e; cd " CONFIG "; for chip in board hat; do\n"
                 "  mkdir $chip $chip/bank $chip/bank/line3; printf $chip >$chip/bank/label\n"
                 "  echo 16 >$chip/bank/num_lines; printf $chip-irq >$chip/bank/line3/name\n"
                 "  echo 1 >$chip/live\n"
                 "done");
    return 0;
}

static void pull(int chip, int line, bool high)
{
    char *path = memory_format(LINE_FILE, chip, line, "pull");

    shell_write_text(path, high ? "pull-up" : "pull-down");
    free(path);
}

static void pulse(int chip, int line, int count, useconds_t pause)
{
    for (int edge = 0; edge < 2 * count; edge++) {
        pull(chip, line, edge % 2 == 0);
        usleep(pause);
    }
}

static pid_t follow(const char *arguments)
{
    pid_t pdu = live_follow("out", arguments);

    live_await_more("out", "activity", 1);
    return pdu;
}

/* Waits for an interval that starts after this moment, so the results hold all that came before. */
static void catch_up(void)
{
    shell_eventually("awk -F'\"start\":' '$2 + 0 > %f { found = 1 } END { exit !found }' out",
                     (double)(clock_now_ns() - started_ns) / 1e9);
}

static void freeze(pid_t process)
{
    kill(process, SIGSTOP);
    assert_int_equal(waitpid(process, NULL, WUNTRACED), process);
}

static void finish(pid_t pdu)
{
    catch_up();
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
}

TEST(devices_and_lines_are_listed)
{
    const char *list = shell_run(0, "pdu devices | tr -s ' '").out;

    assert_contains(list, "gpio:gpiochip0 board, 16 lines\ngpio:gpiochip1 hat, 16 lines\n");
    assert_contains(list, "serial:/dev/ttyS1");

    pid_t pdu = follow("activity gpio:0:3" EVERY);

    assert_contains(shell_run(0, "pdu devices gpiochip0 | tr -s ' '").out,
                    "gpio:gpiochip0:3 board-irq input busy: probetop\n");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
}

TEST(quiet_lines_end_their_intervals)
{
    pull(0, 1, true);
    shell_run(0, "pdu activity gpio:gpiochip0:0,1 --for 300ms --interval 100ms --format json >out");
    pull(0, 1, false);
    assert_string_equal(shell_run(0, "grep -c '\"0\".*\"duty\":0,\"pulses\":0' out").out, "3\n");
    assert_string_equal(shell_run(0, "grep -c '\"1\".*\"duty\":1,\"pulses\":0' out").out, "3\n");
    shell_run(1, "grep '\"origin\":null' out");
}

TEST(every_edge_of_two_chips_is_counted_in_order)
{
    pid_t pdu = follow("activity gpio:board:board-irq,4,hat:5 board.board-irq board.4 hat.5 "
                       "'hat.5 & !board.4'" EVERY);

    pulse(0, 3, 200, 500);
    for (int i = 0; i < 100; i++) {
        pull(0, 4, true);
        pulse(1, 5, 1, 0);
        pull(0, 4, false);
    }
    finish(pdu);
    assert_int_equal(live_total("out", "board.board-irq").pulses, 200);
    assert_int_equal(live_total("out", "board.4").pulses, 100);
    assert_int_equal(live_total("out", "hat.5").pulses, 100);
    assert_int_equal(live_total("out", "hat.5 & !board.4").pulses, 0);
    assert_int_equal(live_total("out", "hat.5").gaps, 0);
}

TEST(edges_have_the_kernel_s_time_and_not_the_reader_s)
{
    pid_t dcu = live_listen("gpio:0:2");
    pid_t pdu = follow("activity dcu:link" EVERY);

    freeze(dcu);

    uint64_t before_ns = clock_now_ns();

    pulse(0, 2, 1, 100000);

    double longest = (double)(clock_now_ns() - before_ns) / 1e9 - 0.1;

    kill(dcu, SIGCONT);
    finish(pdu);
    assert_int_equal(live_total("out", "2").pulses, 1);
    assert_true(live_total("out", "2").active >= 0.099 && live_total("out", "2").active <= longest);
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(bias_and_polarity_apply_to_the_lines_before_them)
{
    const char *out =
        shell_run(0, "pdu activity gpio:0:8,9,bias=pull-up,10,bias=pull-up,active=low,"
                     "11,active=low,12 --for 50ms --format csv | cut -d, -f3,9")
            .out;

    assert_string_equal(out, "signal,duty\n8,1\n9,1\n10,0\n11,1\n12,0\n");
}

TEST(debounce_leaves_one_edge_of_a_bouncing_contact)
{
    pid_t pdu = follow("activity gpio:0:6,debounce=2s,7" EVERY);

    for (int i = 0; i < 5; i++) {
        pulse(0, 6, 1, 0);
        pulse(0, 7, 1, 0);
    }
    pull(0, 6, true);
    shell_eventually("grep -q '\"6\".*\"duty\":1,' out");
    finish(pdu);
    pull(0, 6, false);
    assert_int_equal(live_total("out", "6").pulses, 1);
    assert_int_equal(live_total("out", "7").pulses, 5);
}

TEST(a_burst_that_overflows_the_queue_is_a_gap_with_its_count)
{
    pid_t dcu = live_listen("gpio:0:0,1");
    pid_t pdu = follow("activity dcu:link" EVERY);

    freeze(dcu);
    pull(0, 1, true); /* this line's only edge is among those that are lost */
    pulse(0, 0, 1000, 0);
    kill(dcu, SIGCONT);
    finish(pdu);
    pull(0, 1, false);
    assert_contains(shell_run(0, "grep gap out").out, "the kernel dropped 977 edges");
    assert_int_equal(live_total("out", "0").gaps, 1);
    assert_int_equal(live_total("out", "0").pulses, 512);
    assert_int_equal(live_total("out", "1").pulses, 0);
    shell_run(0, "grep -q '\"1\".*\"duty\":1,' out");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

static void check_output(int chip, int line, const char *level)
{
    assert_string_equal(shell_run(0, "cat " LINE_FILE, chip, line, "value").out, level);
}

/* The example's lines 17 and 22 are 7 and 12 here. */
TEST(a_rule_resets_a_board_whose_heart_has_stopped)
{
    pid_t dcu = live_listen("gpio:0:7,12,output=1 --allow-outputs");
    pid_t pdu = follow("activity dcu:link 12" EVERY);

    shell_run(0, "sed 's/\"17\"/\"7\"/; s/\"22\"/\"12\"/' /bin/reset.mp >reset.mp");
    assert_contains(shell_run(0, "pdu run reset.mp dcu:link --interval 100ms --for 4s").out,
                    "resetting the board");
    check_output(0, 12, "1\n");
    finish(pdu);
    assert_int_equal(live_total("out", "12").pulses, 1);
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(outputs_are_driven_and_measured)
{
    pid_t dcu = live_listen("gpio:0:0,hold=2ms,13,output=1,14,output=0 --allow-outputs");
    pid_t pdu = follow("activity dcu:link" EVERY);

    check_output(0, 13, "1\n");
    check_output(0, 14, "0\n");
    shell_write_text("set.s", "set r0, 5\n"
                              "again: output \"13\", 1\nsleep 1ms\noutput \"13\", 0\n"
                              "loop r0, again\n"
                              "output \"14\", 1\n");
    shell_run(0, "pdu asm set.s dcu:link");
    check_output(0, 13, "0\n");
    check_output(0, 14, "1\n");
    shell_write_text("input.s", "output \"0\", 1\n");
    assert_contains(shell_run(2, "pdu asm input.s dcu:link").err, "not an output");
    finish(pdu);
    assert_int_equal(live_total("out", "13").pulses, 4);
    assert_int_equal(live_total("out", "14").pulses, 1);
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);

    dcu = live_listen("gpio:0:13,14,output=0");
    assert_contains(shell_run(2, "pdu asm set.s dcu:link").err, "--allow-outputs");
    check_output(0, 14, "0\n");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(a_removed_chip_is_a_gap_until_it_is_back)
{
    pid_t pdu = follow("activity gpio:gpiochip1:5,hold=2ms,6,output=1" EVERY);

    pulse(1, 5, 3, 1000);
    catch_up();
    shell_run(0, "echo 0 >" CONFIG "/hat/live");
    shell_eventually("grep -q 'gpiochip1 has gone' out.err");
    live_await_more("out", "\"covered\":0,", 4);
    shell_run(0, "echo 1 >" CONFIG "/hat/live");
    shell_eventually("grep -q 'gpiochip1 is back' out.err && grep -q 'was unplugged' out");

    const char *name = shell_run(0, "cat " CONFIG "/hat/bank/chip_name").out;
    int chip = (int)strtol(name + strlen("gpiochip"), NULL, 10); /* it may have another number */

    pulse(chip, 5, 4, 1000);
    check_output(chip, 6, "1\n");
    finish(pdu);

    struct live_totals totals = live_total("out", "5");

    assert_int_equal(totals.pulses, 7);
    assert_int_equal(totals.gaps, 1);
    assert_true(fabs(totals.covered + totals.gap_length - totals.length) < 1e-9);
}

TEST(busy_missing_and_forbidden_lines_come_with_a_remedy)
{
    pid_t pdu = follow("activity gpio:0:2" EVERY);

    assert_contains(shell_run(2, "pdu probes gpio:0:1,2").err,
                    "line 2 of gpiochip0 is busy: \"probetop\" has it");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    assert_contains(shell_run(2, "pdu probes gpio:0:16").err, "a number from 0 to 15");
    assert_contains(shell_run(2, "pdu probes gpio:0:3,board-irq").err, "named twice");
    assert_contains(shell_run(2, "pdu probes gpio:cape:3").err, "no GPIO chip is called \"cape\"");

    shell_run(0, "echo user:x:1000:1000::/:/bin/sh >/etc/passwd; echo gpio:x:99: >/etc/group\n"
                 "chgrp gpio /dev/gpiochip0; chmod 660 /dev/gpiochip0");
    assert_contains(shell_run(2, "su user -c 'pdu probes gpio:0:3'").err, "usermod -aG gpio");
    assert_contains(shell_run(2, "su user -c 'pdu probes serial:/dev/ttyS1'").err, "udev rule");
}

TEST(another_user_reaches_a_shared_dcu_only_through_its_group)
{
    static const char visit[] = "su user -c 'pdu probes dcu:link'";
    pid_t dcu = live_listen("gpio:0:3");

    shell_run(0, "chmod 755 .; echo user:x:1000:1000::/:/bin/sh >/etc/passwd\n"
                 "echo lab:x:98:user >/etc/group");
    assert_contains(shell_run(2, "%s", visit).err, "permission denied; start the DCU with --group");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
    dcu = live_listen("gpio:0:3 --group lab");
    assert_contains(shell_run(0, "%s", visit).out, "3");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

/* The port stays in loopback for as long as this descriptor is open. */
static int loop_port(void)
{
    int fd = open("/dev/ttyS1", O_RDWR | O_NOCTTY | O_CLOEXEC);

    assert_int_equal(ioctl(fd, TIOCMBIS, &(int){ TIOCM_LOOPBACK }), 0);
    return fd;
}

static void set_line(const char *name, int level)
{
    shell_run(0, "echo 'output \"%s\", %d' >set.s; pdu asm set.s dcu:link", name, level);
    catch_up();
}

TEST(modem_lines_are_watched_and_set)
{
    int fd = loop_port();
    pid_t dcu = live_listen("serial:/dev/ttyS1,poll=2ms --allow-outputs");
    pid_t pdu = follow("activity dcu:link CTS DSR RTS" EVERY);

    shell_eventually("tail -3 out | grep -q 'CTS.*\"duty\":1,'");
    set_line("RTS", 0);
    shell_eventually("tail -3 out | grep -q 'CTS.*\"duty\":0,'");
    shell_eventually("tail -3 out | grep -q 'DSR.*\"duty\":1,'");
    set_line("DTR", 0);
    set_line("RTS", 1);
    shell_eventually("tail -3 out | grep -q 'CTS.*\"duty\":1,'");
    shell_eventually("tail -3 out | grep -q 'DSR.*\"duty\":0,'");

    freeze(dcu); /* a change while nobody polls has no known time */
    assert_int_equal(ioctl(fd, TIOCMBIS, &(int){ TIOCM_DTR }), 0);
    usleep(50000);
    kill(dcu, SIGCONT);
    shell_eventually("tail -3 out | grep -q 'DSR.*\"duty\":1,'");
    finish(pdu);
    assert_int_equal(live_total("out", "DSR").pulses, 0);
    shell_run(0, "grep -q 'kept from polling' out && grep -q '\"tick\":\"1/500\"' out");
    shell_run(0, "grep -q 'read every 2 ms' out.err");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
    close(fd);
}

/* The termios fallback refuses this baud rate, so the port went through libserialport. */
TEST(bytes_come_through_libserialport_and_a_link_to_the_port)
{
    int fd = loop_port();

    assert_int_equal(symlink("/dev/ttyS1", "by-id"), 0);

    pid_t pdu = live_follow("out", "activity serial:by-id,mode=raw,baud=14400 D0 --for 200");

    assert_contains(shell_run(2, "pdu probes serial:/dev/ttyS1").err, "is busy");
    for (int i = 0; i < 50; i++) {
        assert_int_equal(write(fd, "\0\1\0\0", 4), 4);
        usleep(5000);
    }
    assert_int_equal(shell_finish(pdu, 0), 0);
    assert_int_equal(live_total("out", "D0").pulses, 50);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(devices_and_lines_are_listed, start_clock),
        cmocka_unit_test_setup(quiet_lines_end_their_intervals, start_clock),
        cmocka_unit_test_setup(every_edge_of_two_chips_is_counted_in_order, start_clock),
        cmocka_unit_test_setup(edges_have_the_kernel_s_time_and_not_the_reader_s, start_clock),
        cmocka_unit_test_setup(bias_and_polarity_apply_to_the_lines_before_them, start_clock),
        cmocka_unit_test_setup(debounce_leaves_one_edge_of_a_bouncing_contact, start_clock),
        cmocka_unit_test_setup(a_burst_that_overflows_the_queue_is_a_gap_with_its_count,
                               start_clock),
        cmocka_unit_test_setup(outputs_are_driven_and_measured, start_clock),
        cmocka_unit_test_setup(a_rule_resets_a_board_whose_heart_has_stopped, start_clock),
        cmocka_unit_test_setup(a_removed_chip_is_a_gap_until_it_is_back, start_clock),
        cmocka_unit_test_setup(busy_missing_and_forbidden_lines_come_with_a_remedy, start_clock),
        cmocka_unit_test_setup(another_user_reaches_a_shared_dcu_only_through_its_group,
                               start_clock),
        cmocka_unit_test_setup(modem_lines_are_watched_and_set, start_clock),
        cmocka_unit_test_setup(bytes_come_through_libserialport_and_a_link_to_the_port,
                               start_clock),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
