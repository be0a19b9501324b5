/* --follow, with the test as the writer of the file "x". */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

#define HEADER "$timescale 1ms $end $var wire 1 ! a $end $enddefinitions $end\n"
#define START HEADER "#0 0!\n#5 1!\n#10 0!\n#12 0!\n"
#define FIRST "activity,1,a,s,0,0.01,0.01,0.005,0.5,1,0\n"
#define ACTIVITY "exec pdu activity x --follow --interval 10ms --format csv"

static int writer = -1;

static void add(const char *text)
{
    assert_int_equal(write(writer, text, strlen(text)), strlen(text));
}

static void begin(const char *text)
{
    shell_run(0, "rm -f x; : >out");
    writer = open("x", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    add(text);
}

static pid_t follow(const char *text, const char *options)
{
    begin(text);

    pid_t process = shell_start(ACTIVITY " %s >out 2>err", options);

    shell_eventually("grep -q '^activity' out");
    return process;
}

static const char *results(void)
{
    return shell_run(0, "sed 1d out").out;
}

TEST(it_waits_within_a_line_and_ends_when_the_writer_closes_the_file)
{
    static const char *const options[] = { "", "--via env" };

    for (size_t i = 0; i < COUNT_OF(options); i++) {
        pid_t process = follow(START "#1", options[i]);

        assert_string_equal(results(), FIRST);
        shell_run(0, ": >>x"); /* another writer comes and goes */
        add("8 1!\n#21\n");
        shell_eventually("test $(wc -l <out) = 3");
        add("#25\n");
        close(writer);
        assert_int_equal(shell_finish(process, 0), 0);
        assert_string_equal(results(), FIRST "activity,1,a,s,0.01,0.01,0.01,0.002,0.2,1,0\n"
                                             "activity,1,a,s,0.02,0.005,0.005,0.005,1,0,0\n");
        assert_string_equal(shell_run(0, "cat err").out, "");
    }
}

TEST(ctrl_c_ends_it_with_what_has_come_whole)
{
    pid_t process = follow(START "#1000", "");

    assert_int_equal(shell_finish(process, SIGINT), 0);
    assert_string_equal(results(), FIRST "activity,1,a,s,0.01,0.002,0.002,0,0,0,0\n");
    close(writer);
}

TEST(a_file_that_is_truncated_rewritten_or_replaced_is_cut_short)
{
    static const char *const cases[][2] = {
        { ": >x", "x was truncated or rewritten" },
        { "printf 'Time [s],a\\n0,1\\n0.005,0\\n0.012,1\\n0.3,0\\n0.4,1\\n' 1<>x",
          "x was truncated or rewritten" },
        { "cp x y; mv y x", "x was replaced while it was followed" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pid_t process = follow("Time [s],a\n0,0\n0.005,1\n0.012,1\n0.2,0", "");

        shell_run(0, "%s", cases[i][0]);
        assert_int_equal(shell_finish(process, 0), 2);
        assert_string_equal(results(), FIRST "activity,1,a,s,0.01,0.002,0.002,0.002,1,0,0\n");
        assert_contains(shell_run(0, "cat err").out, cases[i][1]);
        close(writer);
    }
}

TEST(one_that_is_moved_is_still_followed)
{
    pid_t process = follow(START, "");

    shell_run(0, "mv x y");
    add("#15\n");
    close(writer);
    assert_int_equal(shell_finish(process, 0), 0);
    assert_string_equal(results(), FIRST "activity,1,a,s,0.01,0.005,0.005,0,0,0,0\n");
}

TEST(without_a_writer_it_is_read_as_it_is)
{
    shell_write_text("x", START);

    struct shell_result result = shell_run(0, ACTIVITY);

    assert_contains(result.out, FIRST);
    assert_contains(result.err, "no program has x open for writing");
    result = shell_run(0, "cat x | pdu activity - --follow --interval 10ms --format csv");
    assert_contains(result.out, FIRST);
    assert_string_equal(result.err, "");
}

TEST(what_cannot_be_followed_says_so)
{
    begin("PK\3\4");
    assert_contains(shell_run(2, ACTIVITY).err, "x is a zip, which cannot be followed");
    close(writer);
    assert_contains(shell_run(2, "pdu activity . --follow").err, "cannot be followed");
    assert_contains(shell_run(0, "pdu activity sim:mm1 --for 1s --follow --record d.dsk").err,
                    "--follow is not used");
    assert_contains(shell_run(2, "pdu activity d.dsk --follow").err, "\"pdu play\" follows");
}

TEST(a_program_follows_too)
{
    begin(START);
    shell_write_text("x.mp", "on a do print now end\n");

    pid_t process = shell_start("exec pdu run x.mp x --follow >out");

    shell_eventually("grep -q '5 ms' out");
    add("#20 1!\n#21\n");
    close(writer);
    assert_int_equal(shell_finish(process, 0), 0);
    assert_string_equal(shell_run(0, "cat out").out, "5 ms\n20 ms\n");
}

TEST(the_console_follows_and_starts_again_on_a_new_file)
{
    begin(START);
    window_open(100, 24, "pdu x --follow");
    window_await("12 ms");
    window_press("b", "LIVE  every 1ms  12 ms");
    add("#34\n");
    window_await("34 ms");
    close(writer);
    window_await("ENDED");
    begin(HEADER "#0 0!\n#7\n");
    window_press("R", "LIVE");
    window_await("7 ms");
    window_press("':source sim:mm1' Enter", "sim:mm1  LIVE");
    window_press("':source x --follow' Enter", "x  LIVE");
    add("#9\n");
    window_await("9 ms");
    close(writer);
}

/* It stands still half way, until its standard input ends. */
TEST(a_running_simulation_gives_what_its_finished_dump_does)
{
    shell_write_text("t.v", "`timescale 1ns/1ns\nmodule t; reg c = 0; integer k;\n"
                            "always #5 c = !c; initial begin $dumpfile(\"t.vcd\"); $dumpvars;\n"
                            "#100000 k = $fgetc('h8000_0000); #100000 $finish; end endmodule\n");
    shell_run(0, "iverilog t.v && : >out");

    pid_t simulation =
        shell_start("until grep -q '^activity' out; do sleep 0.05; done | vvp a.out >log");

    shell_eventually("test -e t.vcd");
    shell_run(0, "m='pdu activity t.vcd t.c --interval 10us --format csv'\n"
                 "$m --follow >out && $m | cmp - out && test $(wc -l <out) = 21");
    assert_int_equal(shell_finish(simulation, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_waits_within_a_line_and_ends_when_the_writer_closes_the_file),
        cmocka_unit_test(ctrl_c_ends_it_with_what_has_come_whole),
        cmocka_unit_test(a_file_that_is_truncated_rewritten_or_replaced_is_cut_short),
        cmocka_unit_test(one_that_is_moved_is_still_followed),
        cmocka_unit_test(without_a_writer_it_is_read_as_it_is),
        cmocka_unit_test(what_cannot_be_followed_says_so),
        cmocka_unit_test(a_program_follows_too),
        cmocka_unit_test_teardown(the_console_follows_and_starts_again_on_a_new_file, window_close),
        cmocka_unit_test(a_running_simulation_gives_what_its_finished_dump_does),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
