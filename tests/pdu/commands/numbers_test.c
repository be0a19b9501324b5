/* Numbers, wherever they go: records, pictures, gates, diskettes, reports and programs. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define VALUES " --format json | sed -n 's/.*\"value\":\\([^,}]*\\).*/\\1/p' | paste -s -d ' '"
#define SQUEEZED " | tr -s ' '"
#define ONES "111111111111111111111111111111111111111111111111111111111111"

#define OF_LEVEL "'mean(level)' 'min(level)' 'max(level)' 'min(signed(level))' 'sum(level, on: v)'"
#define OF_EVENTS "'count(v)' 'rate(v)' 'frequency(v)'"
#define OF_BIG "'max(big)' 'min(big)' 'sum(big, on: v)'"
#define FORMULAS \
    "'sum(level, on: v) * 8' 'sum(level, on: v) / count(v)' '15 - max(level)' '1 / frequency(v)'"
#define ALL OF_LEVEL " " OF_EVENTS " " OF_BIG " " FORMULAS
#define ALL_VALUES                                                                               \
    "5.8 2 10 -6 16 3 0.25 0.25 18446744073709551615 18446744073709551613 55340232221128654843 " \
    "128 5.333333333333333 5 4\n"

/* The level is 2 for 3 s, 10 for 4 s, unknown for 2 s and 4 for 3 s. `v` rises once in each. */
static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_write_text("n.vcd", "$timescale 1 s $end $var wire 4 l level $end $var wire 1 v v $end\n"
                              "$var wire 64 w big $end $enddefinitions $end\n"
                              "#0 b10 l b" ONES "1111 w 0v #2 1v #3 0v b1010 l #6 1v #7 0v bx l\n"
                              "#9 b100 l b" ONES "1101 w #10 1v #11 0v #12\n");
    return 0;
}

static const char *pdu(const char *arguments)
{
    return shell_run(0, "pdu %s", arguments).out;
}

TEST(each_form_has_its_value_with_every_digit)
{
    assert_string_equal(pdu("activity n.vcd " ALL VALUES), ALL_VALUES);
    assert_string_equal(pdu("activity n.vcd 'max(big) - min(big)' 'max(min(level), 3)'" VALUES),
                        "2 3\n");
    assert_string_equal(pdu("activity n.vcd 'mean(level)' 'sum(level, on: v)' 'frequency(v)' "
                            "--start 7s --for 2s" VALUES),
                        "null 0 null\n");
    assert_string_equal(pdu("activity n.vcd 'count(v)*2' 'sum(level, on: !v)' 'sum(level, on: !v, "
                            "latch: after)'" VALUES),
                        "6 16 14\n");
    assert_contains(pdu("activity n.vcd 'frequency(v)' --format json"), "\"units\":\"Hz\"}");
    assert_contains(pdu("activity n.vcd 'max(big)'"), "18,446,744,073,709,551,615");
}

TEST(a_diskette_joins_each_as_what_it_is)
{
    pdu("activity n.vcd " ALL " 'max(level) - min(level)' --interval 1s --record a.dsk");
    assert_string_equal(pdu("activity a.dsk " ALL " --interval 12s" VALUES), ALL_VALUES);

    struct shell_result lost =
        shell_run(0, "pdu activity a.dsk 'max(level) - min(level)' --interval 12s" VALUES);

    assert_string_equal(lost.out, "null\n");
    assert_contains(lost.err, "has no value for joined intervals");
    assert_string_equal(
        shell_run(0, "sqlite3 a.dsk \"SELECT statistic, units, 1.0 * sum(total) / sum(weight), "
                     "max(greatest) FROM "
                     "sensor WHERE signal IN ('mean(level)', 'rate(v)') GROUP BY signal\"")
            .out,
        "mean||5.8|10\nrate|1/s|0.25|\n");

    const char *report = pdu("report a.dsk" SQUEEZED);

    assert_contains(report, "mean(level) 2 5.8 - 10 3 s -\n");
    assert_contains(report, "count(v) 0 0.25 - 1 2 s 3\n");
}

TEST(a_history_has_the_extremes_of_a_word_even_in_a_short_interval)
{
    assert_contains(pdu("history n.vcd level --interval 12s --format json"),
                    "\"value\":5.8,\"least\":2,\"greatest\":10}");
    assert_contains(pdu("history n.vcd level --interval 3s --for 4s" SQUEEZED),
                    "min 2 mean 4 max 10");
    assert_contains(pdu("history n.vcd 'count(v)' --interval 4s" SQUEEZED), "max 1 total 3");
}

TEST(gates_compare_exactly_and_take_sums_as_rates)
{
    pdu("activity n.vcd 'min(big)' --expect 'value == 18446744073709551613'");
    shell_run(1, "pdu activity n.vcd 'min(big)' --expect 'value == 18446744073709551614'");
    shell_run(1, "pdu history n.vcd level --interval 12s --expect 'greatest < 10'");
    shell_run(2, "pdu activity n.vcd 'max(level)' --start 7s --for 2s --expect 'value < 20'");
    pdu("activity n.vcd 'count(v)' --interval 4s --for 9s --expect 'value == 1'");
    pdu("activity n.vcd 'count(v)' --interval 4s --record whole.dsk");
    pdu("activity n.vcd 'count(v)' --interval 4s --for 8s --record part.dsk");
    assert_contains(pdu("compare whole.dsk part.dsk --tolerance 1%" SQUEEZED), "0.25/s 0.25/s");
}

TEST(a_program_has_the_sensors_and_still_its_own_functions_and_names)
{
    shell_write_text(
        "p.mp",
        "interval 12s\n"
        "sensor bits = sum(level, on: v) * 8\n"
        "let count = max(1, 2) + sum([3, 4]) + mean(1, 3)\n"
        "let w = signal(\"level\")\n"
        "every 12s do\n"
        "    print count, value(bits), value(max(w, on: !v, latch: after)), value(max(big))\n"
        "    print value(mean(w, on: v) * 3), value(2 * count(v) / rate(v))\n"
        "end\n");
    assert_string_equal(pdu("run p.mp n.vcd"), "11 128 10 18446744073709551615\n16 24\n");
}

TEST(what_cannot_be_meant_is_refused_with_what_to_write)
{
    static const char *const refusals[][2] = {
        { "level", "take mean(W) or max(W)" },
        { "sum(level)", "write sum(W, on: S)" },
        { "max(level, latch: after)", "give on: too" },
        { "count(level)", "write changed(W)" },
        { "mean(level) > 3", "makes no wire" },
        { "max(count(v))", "one value an interval" },
        { "mean(count(v), on: v)", "leave out on:" },
        { "mean({big, v})", "65 bits" },
    };

    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        assert_contains(shell_run(2, "pdu activity n.vcd '%s'", refusals[i][0]).err,
                        refusals[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_has_its_value_with_every_digit),
        cmocka_unit_test(a_diskette_joins_each_as_what_it_is),
        cmocka_unit_test(a_history_has_the_extremes_of_a_word_even_in_a_short_interval),
        cmocka_unit_test(gates_compare_exactly_and_take_sums_as_rates),
        cmocka_unit_test(a_program_has_the_sensors_and_still_its_own_functions_and_names),
        cmocka_unit_test(what_cannot_be_meant_is_refused_with_what_to_write),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
