/* A diskette as the source of the measuring commands. */
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    desk_write_rig();
    shell_run(0, "pdu record rig.vcd rig.dsk --library rig.sig --interval 2.5ms");
    return 0;
}

TEST(joined_intervals_equal_a_measurement_of_the_source)
{
    static const char *const questions[] = {
        "activity waiting rig.cpu",
        "history rig.dma --interval 50ms",
        "activity rig.req --start 100ms --for 200ms --interval 75ms",
        "spectrum rig.req --to rig.ack --bin 10us",
        "spectrum rig.req --to rig.ack --bin 10us --interval 100ms",
        "wordmap rig.pc --on rig.req --top 5",
        "state rig.pc rig.cpu --trigger rig.ack --count 3",
    };

    for (size_t i = 0; i < COUNT_OF(questions); i++)
        shell_run(
            0,
            "ask() { pdu $1 $SOURCE $(shift; echo \"$@\") --library rig.sig --format csv "
            ">$SOURCE.csv; }\n"
            "for SOURCE in rig.vcd rig.dsk; do ask %s || exit; done; diff rig.vcd.csv rig.dsk.csv",
            questions[i]);
}

/* The lengths of the intervals, in seconds. */
static struct shell_result lengths(const char *question)
{
    return shell_run(0, "pdu %s --format csv >answer && tail -n +2 answer | cut -d, -f6 | xargs",
                     question);
}

TEST(later_stretches_are_joined_from_their_own_start_or_are_named)
{
    shell_run(
        0,
        "add() { pdu activity rig.vcd \"$@\" --record parts.dsk --append; }\n"
        "add rig.cpu --for 50ms --interval 10ms && add rig.dma rig.cpu --for 40ms --interval 5ms");
    assert_string_equal(lengths("activity parts.dsk --interval 20ms").out,
                        "0.02 0.02 0.01 0.02 0.02\n");
    assert_string_equal(lengths("activity parts.dsk").out, "0.090001\n");
    assert_null(strstr(lengths("activity parts.dsk").err, "left out"));
    assert_string_equal(lengths("activity parts.dsk --interval 15ms").out, "0.015 0.015 0.01\n");
    assert_contains(lengths("activity parts.dsk --interval 15ms").err, "and 50 ms are left out");
    assert_contains(lengths("activity parts.dsk rig.dma").err, "and 50 ms are left out");
    shell_run(0, "for cut in '--start 50001us parts.dsk' '--for 40ms rig.vcd'; do"
                 " pdu activity $cut rig.cpu --format csv | cut -d, -f6-; done | sort -u >both &&"
                 " [ $(wc -l <both) = 2 ]");
}

TEST(joining_counts_from_the_first_whole_interval)
{
    assert_string_equal(
        lengths("activity rig.dsk rig.cpu --start 1ms --for 22ms --interval 10ms").out,
        "0.01 0.01\n");
    shell_run(0, "pdu record rig.vcd odd.dsk --interval 2.5us --for 100us");
    assert_string_equal(
        lengths("activity odd.dsk rig.cpu --start 1us --for 30us --interval 7.5us").out,
        "7e-06 8e-06 7e-06 5e-06\n");
}

TEST(the_finest_display_that_divides_the_interval_is_used)
{
    shell_write_text("many.sig",
                     "activity rig.cpu\nactivity rig.cpu --interval 30ms\n"
                     "activity rig.cpu --interval 10ms\nactivity rig.cpu --interval 4ms\n");
    shell_run(0, "pdu record rig.vcd many.dsk --library many.sig --for 60ms");
    assert_string_equal(lengths("activity many.dsk --interval 20ms").out, "0.02 0.02 0.02\n");
    assert_string_equal(lengths("activity many.dsk --interval 30ms --start 10ms").out,
                        "0.03 0.02\n");
    assert_string_equal(lengths("history many.dsk rig.cpu --for 8ms").out, "0.004 0.004\n");
    shell_run(0, "pdu activity many.dsk --format csv >joined 2>&1 &&"
                 " pdu activity rig.vcd rig.cpu --for 60ms --format csv | diff - joined");
}

TEST(what_needs_wires_is_refused)
{
    assert_contains(shell_run(2, "pdu activity rig.dsk 'rig.cpu & rig.dma'").err,
                    "history waiting rig.dma");
    assert_contains(shell_run(2, "pdu spectrum rig.dsk rig.req").err, "not recorded");
    assert_contains(shell_run(2, "pdu activity rig.dsk --interval 3ms").err, "multiple of 2.5 ms");
    assert_contains(shell_run(2, "pdu activity rig.dsk --clock rig.req").err, "not recorded");
    assert_contains(shell_run(2, "pdu activity rig.dsk --for 1ms").err,
                    "no whole recorded interval");
    assert_contains(shell_run(2, "pdu capture rig.dsk a.vcd").err, "pdu report");
    assert_contains(shell_run(0, "pdu probes rig.dsk").out, "waiting");
}

TEST(a_signal_that_was_recorded_for_part_of_the_time_is_named)
{
    shell_run(0, "add() { pdu activity rig.vcd \"$@\" --record some.dsk --append; }\n"
                 "add rig.cpu rig.dma --for 50ms --interval 10ms && add rig.cpu --for 40ms");
    assert_contains(shell_run(0, "pdu activity some.dsk rig.cpu rig.dma").err,
                    "\"rig.dma\" has no results for 40 ms of this time");
    assert_null(strstr(shell_run(0, "pdu activity some.dsk rig.cpu").err, "has no results"));
}

/* A simulation is appended by the wall clock, so the pause is at least as long as the sleep. */
TEST(a_program_finds_nothing_between_two_recordings)
{
    shell_run(0, "add() { pdu activity test: pulse --for 25ms --interval 10ms --record two.dsk "
                 "--append; }; add && sleep 0.1 && add");
    for (int joined = 0; joined <= 1; joined++)
        assert_contains(shell_run(0,
                                  "echo 'every 10ms do print pulses(pulse) end' >every.mp &&"
                                  " pdu run every.mp two.dsk %s | xargs",
                                  joined ? "--interval 10ms" : "")
                            .out,
                        "157 156 78 none none none none");
    assert_contains(shell_run(0, "printf 'loop\\nprint activity(pulse, 10ms).covered\\nend' >all.mp"
                                 " && pdu run all.mp two.dsk | xargs")
                        .out,
                    "10 ms 10 ms 5 ms 0 s 0 s");
    assert_contains(
        shell_run(2, "echo 'print activity(pulse, 15ms)' >odd.mp; pdu run odd.mp two.dsk").err,
        "give a multiple of 10 ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joined_intervals_equal_a_measurement_of_the_source),
        cmocka_unit_test(later_stretches_are_joined_from_their_own_start_or_are_named),
        cmocka_unit_test(joining_counts_from_the_first_whole_interval),
        cmocka_unit_test(the_finest_display_that_divides_the_interval_is_used),
        cmocka_unit_test(what_needs_wires_is_refused),
        cmocka_unit_test(a_signal_that_was_recorded_for_part_of_the_time_is_named),
        cmocka_unit_test(a_program_finds_nothing_between_two_recordings),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
