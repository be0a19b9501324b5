/*
 * What the first release recorded of tests/fixtures/released.vcd, alone and with the same recorded
 * after it now. The capture has an unknown stretch, a stray answer and a request that stays open.
 */
#include "tests/support/shell.h"
#include "tests/support/test.h"

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_run(0, "cp \"$ROOT\"/tests/fixtures/released* . && cp released.dsk mixed.dsk &&"
                 " for to in 'mixed.dsk --append' new.dsk; do"
                 " pdu record released.vcd $to --library released.sig || exit; done");
    return 0;
}

static void check(const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_contains(shell_run(0, "%s", cases[i][0]).out, cases[i][1]);
}

#define SPECTRUM "req --to ack --format json"

TEST(what_was_never_recorded_is_null_in_records_and_their_sums)
{
    static const char *const cases[][2] = {
        { "pdu activity released.dsk req --format json", "\"pulses\":3,\"unknown\":null" },
        { "pdu activity mixed.dsk req --format json", "\"pulses\":6,\"unknown\":null" },
        { "pdu activity new.dsk req --format json", "\"pulses\":3,\"unknown\":0.02" },
        { "pdu activity released.dsk req --format csv", ",0.15,3,\n" },
        { "pdu spectrum released.dsk " SPECTRUM, "\"p50\":0.02,\"p99\":0.04," },
        { "pdu spectrum released.dsk " SPECTRUM,
          "\"strays\":null,\"open\":null,\"open_for\":null,\"max_finished\":0.04,\"min_at\":null" },
        { "pdu spectrum mixed.dsk " SPECTRUM, "\"strays\":null,\"open\":1,\"open_for\":0.03," },
        { "pdu wordmap released.dsk mode --format json", "\"0x1\",\"count\":2,\"time\":null" },
        { "pdu wordmap mixed.dsk mode --format json", "\"0x1\",\"count\":4,\"time\":null" },
    };

    check(cases, COUNT_OF(cases));
}

#define SQL "sqlite3 -nullvalue null -newline ' ' mixed.dsk "

TEST(it_is_null_in_sql_and_programs)
{
    static const char *const cases[][2] = {
        { SQL "\"SELECT unknown FROM activity WHERE signal = 'req'\"", "null null 0.02 0.0 " },
        { SQL "'SELECT strays, open, max FROM spectrum'",
          "null|null|0.02 null|null|0.04 1|0|0.02 0|1|0.04 " },
        { SQL "\"SELECT time FROM wordmap WHERE value = '0x1'\"", "null null 0.06 0.05 " },
        { "echo 'print activity(req, 200ms).unknown' >p.mp; pdu run p.mp released.dsk", "none" },
        { "echo 'print wordmap(mode, 200ms)[0].time' >p.mp; pdu run p.mp released.dsk", "none" },
        { "echo 'print spectrum(req, 200ms, to: ack).open' >p.mp; pdu run p.mp released.dsk",
          "none" },
    };

    check(cases, COUNT_OF(cases));
}

TEST(pictures_and_reports_claim_no_more_than_was_recorded)
{
    static const char *const cases[][2] = {
        { "pdu activity mixed.dsk req", ">=5.00%" },
        { "pdu history mixed.dsk req", "unknown >=5" },
        { "pdu report mixed.dsk", ">=5.0%" },
        { "pdu wordmap mixed.dsk mode", "by count (no times were recorded)" },
        { "pdu spectrum released.dsk req --to ack", "timed 2\n" },
    };

    check(cases, COUNT_OF(cases));
}

TEST(it_is_compared_by_what_it_has_and_passes_no_gate_for_the_rest)
{
    assert_contains(shell_run(2, "pdu spectrum released.dsk req --to ack --expect 'open == 0'").err,
                    "was not tested");
    assert_contains(shell_run(0, "pdu compare released.dsk new.dsk --tolerance 12%%").out,
                    "+11.11%");
    shell_run(0, "for v in 1 2; do cp \"$ROOT\"/tests/fixtures/version-$v.dsk . &&"
                 " pdu compare version-$v.dsk version-$v.dsk --tolerance 1%% || exit; done");
}

TEST(its_max_cannot_rule_out_a_hang)
{
    static const struct {
        int status;
        const char *arguments;
    } cases[] = {
        { 2, "spectrum released.dsk req --to ack --expect 'max < 1s'" },
        { 2, "spectrum mixed.dsk req --to ack --expect 'max < 1s'" },
        { 2, "play mixed.dsk --expect 'max < 1s'" },
        { 2, "compare new.dsk released.dsk --limit 'max +10%'" },
        { 0, "compare released.dsk new.dsk --limit 'max +10%'" },
        { 0, "compare new.dsk released.dsk --tolerance 12%" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell_run(cases[i].status, "pdu %s", cases[i].arguments).err,
                        "never recorded unfinished durations");
    shell_run(1, "pdu spectrum released.dsk req --to ack --expect 'max < 30ms'");
    shell_run(0, "pdu spectrum released.dsk req --to ack --expect 'max_finished < 1s'");
}

#define CLOCKED "test: --clock 'count[0]' --for 64"

/* The release recorded both of that source: this spectrum, and the activity of count[2]. */
#define FIFO "'count[2]' --to 'count[3]' --pair fifo"

TEST(events_under_a_clock_are_not_mixed_with_those_of_today)
{
    assert_contains(
        shell_run(2, "pdu compare released-fifo.dsk " CLOCKED " --limit 'p99 +10%%'").err,
        "took a run of high cycles for one event; record it again");
    assert_contains(shell_run(0, "pdu compare released-fifo.dsk " CLOCKED).out,
                    "counted otherwise");
    assert_contains(shell_run(2, "pdu compare released-fifo.dsk test: --for 1ms").err,
                    "add --clock");
    shell_run(0, "pdu compare released-fifo.dsk released-fifo.dsk --tolerance 0");
    assert_contains(
        shell_run(2, "pdu spectrum " CLOCKED " " FIFO " --record released-fifo.dsk --append").err,
        "record on a new diskette");
    shell_run(0, "cmp released-fifo.dsk \"$ROOT\"/tests/fixtures/released-fifo.dsk");
    shell_run(0, "pdu compare released-cycles.dsk " CLOCKED " --tolerance 0 &&"
                 " pdu spectrum " CLOCKED " " FIFO " --record released-cycles.dsk --append &&"
                 " pdu spectrum " CLOCKED " " FIFO " --record released-cycles.dsk --append");
}

TEST(new_columns_of_a_table_follow_the_released_ones)
{
    assert_contains(shell_run(0, "pdu activity host: --for 100ms --format csv | sed -n 1p").out,
                    "type,display,signal,unit,start,length,covered,active,duty,pulses,value,"
                    "unknown,units,least,greatest\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_was_never_recorded_is_null_in_records_and_their_sums),
        cmocka_unit_test(its_max_cannot_rule_out_a_hang),
        cmocka_unit_test(events_under_a_clock_are_not_mixed_with_those_of_today),
        cmocka_unit_test(new_columns_of_a_table_follow_the_released_ones),
        cmocka_unit_test(it_is_null_in_sql_and_programs),
        cmocka_unit_test(pictures_and_reports_claim_no_more_than_was_recorded),
        cmocka_unit_test(it_is_compared_by_what_it_has_and_passes_no_gate_for_the_rest),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
