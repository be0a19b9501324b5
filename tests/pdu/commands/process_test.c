/* The two programs as processes: interrupts, deaths, and outputs that fail. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

struct waiting {
    pid_t pdu, dcu;
    int fifo;
};

/* A pdu that has measured one and a half intervals, and waits for more. */
static struct waiting start_waiting(void)
{
    shell_run(0, "rm -f in out err && mkfifo in");

    struct waiting run = {
        .fifo = open("in", O_RDWR | O_CLOEXEC),
        .pdu =
            shell_start("exec pdu activity in --raw 1 --rate 4Hz --format csv --trace >out 2>err"),
    };

    assert_int_equal(write(run.fifo, "010001", 6), 6);
    shell_eventually("grep -q 'status at 6' err && grep -q D0,s,0,1,1,0.25,0.25,1 out");
    run.dcu = (pid_t)strtol(
        shell_run(0, "grep -ls '^PPid:.%d$' /proc/[0-9]*/status | cut -d/ -f3", run.pdu).out, NULL,
        10);
    REQUIRE(run.dcu > 1, "pdu has no child");
    assert_string_equal(shell_run(0, "cat /proc/%d/comm", run.dcu).out, "dcu\n");
    return run;
}

static void await_end(pid_t process)
{
    shell_eventually("! grep -qs '^State:.[^ZX]' /proc/%d/status", process);
}

TEST(ctrl_c_prints_what_a_pipe_has_given)
{
    struct waiting run = start_waiting();

    kill(run.dcu, SIGINT); /* a terminal signals both */
    assert_int_equal(shell_finish(run.pdu, SIGINT), 0);
    assert_contains(shell_run(0, "cat out").out, "D0,s,1,0.5,0.5,0.25,0.5,1,0\n");
    await_end(run.dcu);
    close(run.fifo);
}

TEST(a_terminal_shows_progress_and_ctrl_c_there_says_that_the_result_is_partial)
{
    assert_int_equal(mkfifo("keys", 0600), 0);

    int keys = open("keys", O_RDWR | O_CLOEXEC);
    pid_t terminal = shell_start("SHELL=/bin/sh exec script -qec 'stty cols 80 rows 24; exec pdu "
                                 "activity test: high --for 1000h --format csv' /dev/null "
                                 "<keys >screen");

    shell_eventually("grep -q '0%%.*Ctrl-C stops here' screen");
    assert_int_equal(write(keys, "\3", 1), 1);
    assert_int_equal(shell_finish(terminal, 0), 2);
    assert_contains(shell_run(0, "cat screen").out, "the results cover only what came before");
    shell_run(0, "grep 'activity,1,high,s,0,.*,1,0' screen");
    close(keys);
}

TEST(the_pdu_notices_that_the_dcu_has_died)
{
    struct waiting run = start_waiting();

    kill(run.dcu, SIGKILL);
    assert_int_equal(shell_finish(run.pdu, 0), 2);
    assert_contains(shell_run(0, "cat err").out, "pdu: the DCU died (Killed)");
    close(run.fifo);
}

TEST(the_dcu_notices_that_the_pdu_has_died)
{
    struct waiting run = start_waiting();

    assert_int_equal(shell_finish(run.pdu, SIGKILL), 128 + SIGKILL);
    await_end(run.dcu);
    close(run.fifo);
}

TEST(the_dcu_is_found_beside_the_pdu_or_on_path)
{
    shell_run(0, "mkdir alone && cp \"$(command -v pdu)\" alone/ && alone/pdu probes test:");
    assert_contains(shell_run(2, "PATH=/nowhere alone/pdu probes test:").err,
                    "put the program dcu beside pdu, or on PATH");
    shell_run(0, "pdu=$(command -v pdu); PATH=/nowhere \"$pdu\" probes test:");
}

TEST(the_dcu_alone_explains_itself_and_ends_with_its_link)
{
    assert_contains(shell_run(2, "dcu").err, "run pdu");
    assert_contains(shell_run(0, "dcu --version").out, PROBETOP_VERSION);
    assert_contains(shell_run(2, "dcu --link 99").err, "open descriptor");
    assert_string_equal(shell_run(0, "seq 10000 | dcu --stdio").out, "");
}

TEST(a_full_disk_is_a_failure_in_every_format)
{
    static const char *const commands[] = {
        "activity test: --for 1ms",
        "activity test: --for 1ms --format csv",
        "activity test: --format json",
        "probes test:",
        "--version",
    };

    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_contains(shell_run(2, "pdu %s >/dev/full", commands[i]).err,
                        "cannot write the results: No space left");
    assert_contains(shell_run(2, "pdu activity test: --for 1ms >&-").err, "cannot write");
}

TEST(a_reader_that_leaves_ends_an_endless_run_quietly)
{
    struct shell_result result =
        shell_run(0, "pdu activity test: --interval 1ms --format csv | head -1");

    assert_contains(result.out, "type,display");
    assert_string_equal(result.err, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ctrl_c_prints_what_a_pipe_has_given),
        cmocka_unit_test(
            a_terminal_shows_progress_and_ctrl_c_there_says_that_the_result_is_partial),
        cmocka_unit_test(the_pdu_notices_that_the_dcu_has_died),
        cmocka_unit_test(the_dcu_notices_that_the_pdu_has_died),
        cmocka_unit_test(the_dcu_is_found_beside_the_pdu_or_on_path),
        cmocka_unit_test(the_dcu_alone_explains_itself_and_ends_with_its_link),
        cmocka_unit_test(a_full_disk_is_a_failure_in_every_format),
        cmocka_unit_test(a_reader_that_leaves_ends_an_endless_run_quietly),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
