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

TEST(what_needs_wires_is_refused)
{
    assert_contains(shell_run(2, "pdu activity rig.dsk 'rig.cpu & rig.dma'").err,
                    "history waiting rig.dma");
    assert_contains(shell_run(2, "pdu spectrum rig.dsk rig.req").err, "not recorded");
    assert_contains(shell_run(2, "pdu activity rig.dsk --interval 3ms").err, "multiple of 2.5 ms");
    assert_contains(shell_run(2, "pdu activity rig.dsk --clock rig.req").err,
                    "--clock needs wires");
    assert_contains(shell_run(2, "pdu activity rig.dsk --for 1ms").err,
                    "no whole recorded interval");
    assert_contains(shell_run(2, "pdu probes rig.dsk").err, "pdu report");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joined_intervals_equal_a_measurement_of_the_source),
        cmocka_unit_test(what_needs_wires_is_refused),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
