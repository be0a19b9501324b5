/* A source that is cut short: results as far as it goes, a message, and the status 2. */
#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

#define ENDS "pdu: the source is cut short at 20 s; the results cover only what came before\n"

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_write_text("x.vcd", "$timescale 1 s $end $var wire 1 ! a $end $enddefinitions $end\n"
                              "#0 0! #10 1! #15 0! #20\n#2");
    return 0;
}

TEST(every_command_gives_its_results_and_then_fails)
{
    static const char *const cases[][2] = {
        { "pdu probes x.vcd", "20 s long" },
        { "pdu activity x.vcd --format csv", "a,s,0,20,20,5,0.25,1" },
        { "cat x.vcd | pdu activity - --interval 15s --format csv", "a,s,15,5,5,0,0,0" },
        { "pdu activity x.vcd --resample 2Hz --format csv", "a,s,0,20,20,5,0.25,1" },
        { "pdu history x.vcd a --format csv", "a,s,19,1,1,0,0,0" },
        { "pdu spectrum x.vcd a --format json", "\"count\":1,\"min\":5," },
        { "pdu wordmap x.vcd a --format json", "\"value\":\"0x1\",\"count\":1" },
        { "pdu state x.vcd --trigger a --count 2 --format csv", "state,1,s,10,1" },
        { "pdu capture x.vcd y.vcd; s=$?; cat y.vcd; exit $s", "#20" },
        { "pdu record x.vcd x.dsk; s=$?; pdu play x.dsk --format csv; exit $s", "20,20,5,0.25,1" },
        { "echo 'on a do print \"rose\" end' >x.mp; pdu run x.mp x.vcd", "rose" },
        { "printf 'advance 1h\\nmark 7\\n' >x.s; pdu asm x.s x.vcd", "mark" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct shell_result result = shell_run(2, "%s", cases[i][0]);

        assert_contains(result.out, cases[i][1]);
        assert_contains(result.err, " is cut short at line 3\n" ENDS);
    }
}

TEST(a_run_that_ends_before_the_cut_succeeds)
{
    static const char *const commands[] = {
        "pdu activity x.vcd --for 18s",
        "pdu history x.vcd a --for 18s",
        "pdu state x.vcd --trigger a",
        "pdu capture x.vcd z.vcd --trigger a --after 2s",
        "printf 'wait a\\nprint \"rose\"\\n' >y.mp; pdu run y.mp x.vcd",
    };

    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_null(strstr(shell_run(0, "%s", commands[i]).err, "cut short"));
}

TEST(the_console_says_so_and_leaves_with_status_2)
{
    window_open(100, 24, "pdu x.vcd --speed max");
    window_await("x.vcd is cut short at line 3");
    window_press("q", "status 2");
    window_await("the source is cut short at 20 s");
}

/* The results fill a pipe that nobody reads yet, so the DCU is still near the file's start. */
TEST(a_file_that_shrinks_while_it_is_read_is_cut_short)
{
    struct shell_result result = shell_run(
        0,
        "truncate -s 64000000 x.bin\n"
        "{ pdu activity x.bin D0 --raw 8 --rate 1MHz --interval 200us --format csv; echo $?; } |\n"
        "{ read -r line; truncate -s 32000000 x.bin; tail -n 2; }");

    assert_string_equal(result.out, "activity,1,D0,s,31.9998,0.0002,0.0002,0,0,0,0\n2\n");
    assert_contains(result.err, "after 32,000,000 of its 64,000,000 bytes");
}

TEST(gzip_makes_a_cut_known_that_the_text_hides)
{
    static const char *const texts[] = {
        "$timescale 1 s $end $var wire 1 ! a $end #0 0! #20\n",
        "Time [s],a\n0,0\n20,1\n",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        shell_write_text("whole", texts[i]);

        struct shell_result result =
            shell_run(2, "gzip <whole | head -c -8 >x.gz; pdu activity x.gz --format csv");

        assert_contains(result.out, "a,s,0,20,20,0,0,");
        assert_contains(result.err, "x.gz is cut short within its compressed data\n" ENDS);
    }
    assert_contains(shell_run(2, "head -c 20 x.gz | pdu activity -").err, "is cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_gives_its_results_and_then_fails),
        cmocka_unit_test(a_run_that_ends_before_the_cut_succeeds),
        cmocka_unit_test_teardown(the_console_says_so_and_leaves_with_status_2, window_close),
        cmocka_unit_test(a_file_that_shrinks_while_it_is_read_is_cut_short),
        cmocka_unit_test(gzip_makes_a_cut_known_that_the_text_hides),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
