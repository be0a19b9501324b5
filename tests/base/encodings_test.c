/* A file gives the same result in each encoding that the manual promises, however short it is. */
#include <signal.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

/* `command` reads the file x. */
static void check_twins(const char *text, const char *command, const char *expected)
{
    static const char *const encodings[] = { "UTF-8", "WINDOWS-1252", "UTF-16", "UTF-16BE" };

    shell_write_text("twin", text);
    for (size_t i = 0; i < COUNT_OF(encodings); i++)
        assert_contains(
            shell_run(0, "iconv -f UTF-8 -t %s twin >x && %s", encodings[i], command).out,
            expected);
}

TEST(a_table_with_one_sign_beyond_ascii)
{
    static const char micro[] = "Time [µs],a\n0,0\n1,1\n4,0\n";

    check_twins(micro, "pdu activity x --format csv", "a,s,0,4e-06,4e-06,3e-06,0.75,1,0\n");
    check_twins(micro, "dd bs=1 status=none <x | pdu activity - --format csv", "3e-06,0.75,1,0\n");
    check_twins("Time [s],T°\n0,0\n1,1\n4,0\n", "pdu activity x --format csv",
                ",T°,s,0,4,4,3,0.75,1,0\n");
    check_twins("Time [s],€…\n0,0\n1,1\n4,0\n", "pdu activity x --format csv",
                ",€…,s,0,4,4,3,0.75,1,0\n");
}

TEST(micro_in_capitals_is_micro)
{
    shell_write_text("x", "TIME [\u039cS],A\n0,0\n1,1\n4,0\n");
    assert_contains(shell_run(0, "pdu activity x --format csv").out, "3e-06,0.75,1,0\n");
}

TEST(names_in_dumps_and_gpiomon_output)
{
    check_twins("$timescale 1s $end $var wire 1 ! Tür $end $enddefinitions $end #0 0! #1 1! #4",
                "pdu activity x 'Tü*' --format csv", ",Tür,s,0,4,4,3,0.75,1,0\n");
    check_twins("1.000000000\trising\t\"Tür\"\n4.000000000\tfalling\t\"Tür\"\n",
                "pdu activity x 'Tü*' --format csv", ",Tür,s,");
}

TEST(the_first_sign_may_come_late)
{
    shell_run(0, "{ echo '$timescale 1s $end'; seq -f '$comment %%g $end' 50000; "
                 "echo '$var wire 1 ! Tür $end $enddefinitions $end #0 0! #1 1! #4'; } >late");
    assert_contains(
        shell_run(0,
                  "iconv -f UTF-8 -t CP1252 late | pdu activity - 'Tü*' --interval 4s --format csv")
            .out,
        ",Tür,s,0,4,4,3,0.75,1,0\n");
}

TEST(typed_files)
{
    check_twins("signal f = filter(high, 1µs)\n", "pdu signals list --library x", "1µs");
    check_twins("print \"5 °C\"\n", "pdu run x test: --for 1ms", "5 °C\n");
    check_twins("sleep 3µs\nmark 1\n", "pdu asm x test:", "mark 1 at 3 µs\n");
    check_twins("wire w\njob j every 4µs\nduring w\ndelay 1µs\nend\nend\n",
                "pdu activity sim:./x w --start 1ms --for 1ms --format csv", ",0.25,");
}

TEST(utf8_beyond_the_first_plane_is_utf8)
{
    shell_write_text("x", "print \"\U0001f642\"\n");
    assert_string_equal(shell_run(0, "pdu run x test: --for 1ms").out, "\U0001f642\n");
}

TEST(a_byte_without_a_meaning_joins_no_digits)
{
    assert_contains(
        shell_run(2, "printf 'Time [s],a\\n0,0\\n1,1\\n2,0\\n3\\2010,1\\n40,0\\n' | pdu activity -")
            .err,
        "standard input");
}

TEST(a_pipe_is_measured_while_it_is_open)
{
    shell_run(0, "mkfifo fifo");

    pid_t pdu = shell_start("exec pdu activity fifo --interval 1s --format csv >live");
    pid_t writer = shell_start("exec >fifo; printf '$timescale 1s $end $var wire 1 ! \\265 $end "
                               "$enddefinitions $end\\n#0 1!\\n#2 0!\\n#3\\n'; exec sleep 60");

    shell_eventually("grep -q ',µ,s,0,1,1,1,1,0' live");
    shell_finish(writer, SIGKILL);
    assert_int_equal(shell_finish(pdu, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_with_one_sign_beyond_ascii),
        cmocka_unit_test(micro_in_capitals_is_micro),
        cmocka_unit_test(names_in_dumps_and_gpiomon_output),
        cmocka_unit_test(the_first_sign_may_come_late),
        cmocka_unit_test(typed_files),
        cmocka_unit_test(utf8_beyond_the_first_plane_is_utf8),
        cmocka_unit_test(a_byte_without_a_meaning_joins_no_digits),
        cmocka_unit_test(a_pipe_is_measured_while_it_is_open),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
