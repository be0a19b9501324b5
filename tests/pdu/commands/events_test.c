/* What acts in each cycle under --clock, and what goes by rises. */
#include <stdlib.h>

#include "base/buffer.h"
#include "tests/support/chance.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define BUS " bus.vcd --clock clk "
#define SQUEEZED " | tr -s ' '"
/* Those fields of each record, on one line. */
#define FIELDS(names)                                                                   \
    " --format csv | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next } {" \
    " n = split(\"" names "\", f, \" \"); for (i = 1; i <= n; i++) printf \"%s \", $at[f[i]] }'"

/*
 * cycle  0 1 2 3 4 5 6 7 8 9
 * req    1 1 1 0 0 1 0 0 0 0
 * ack    0 0 0 1 1 0 1 1 0 0
 * n      its cycle's number
 */
static int set_up(void **state)
{
    struct buffer vcd = { 0 };

    if (shell_set_up(state) != 0)
        return -1;
    buffer_add_text(&vcd, "$timescale 1ns $end $scope module tb $end $var wire 1 c clk $end\n"
                          "$scope module dut $end $var wire 1 c clk $end $var wire 1 r req $end\n"
                          "$var wire 1 a ack $end $var wire 4 n n [3:0] $end $upscope $end\n"
                          "$var wire 1 x twin $end $scope module other $end\n"
                          "$var wire 1 y twin $end $upscope $end $upscope $end\n"
                          "$enddefinitions $end\n");
    for (unsigned i = 0; i < 10; i++)
        buffer_printf(&vcd, "#%u 0c 0x 0y %cr %ca b%u%u%u%u n\n#%u 1c\n", 10 * i, "1110010000"[i],
                      "0001101100"[i], i >> 3, i >> 2 & 1, i >> 1 & 1, i & 1, 10 * i + 5);
    buffer_add_text(&vcd, "#100\n");
    shell_write_text("bus.vcd", buffer_text(&vcd));
    buffer_free(&vcd);
    return 0;
}

static const char *pdu(const char *arguments)
{
    return shell_run(0, "pdu %s", arguments).out;
}

static const char *refusal(const char *arguments)
{
    return shell_run(2, "pdu %s", arguments).err;
}

static const char *run(const char *program, const char *source)
{
    shell_write_text("p.mp", program);
    return shell_run(0, "pdu run p.mp %s", source).out;
}

TEST(strobes_and_triggers_act_in_every_high_cycle_and_read_it)
{
    assert_string_equal(pdu("wordmap" BUS "n --on req" FIELDS("value")), "0x0 0x1 0x2 0x5 ");
    assert_string_equal(pdu("wordmap" BUS "n --on 'rise(ack)' --latch before" FIELDS("value")),
                        "0x2 0x5 ");
    assert_string_equal(pdu("state" BUS "n --trigger ack --count 9" FIELDS("time n")),
                        "3 0x3 4 0x4 6 0x6 7 0x7 ");
    assert_string_equal(pdu("state" BUS "n --trigger 'fall(ack)' --count 9" FIELDS("time")),
                        "5 8 ");
    assert_contains(shell_run(0, "pdu capture" BUS "c.vcd n --trigger ack --start 4").err,
                    "triggered at cycle 4");
}

TEST(a_queue_takes_every_beat_and_the_rest_goes_by_rises)
{
    assert_string_equal(pdu("spectrum" BUS "req --to ack --pair fifo" FIELDS("count min max")),
                        "4 2 4 ");
    assert_string_equal(pdu("spectrum" BUS "req --to ack --pair first" FIELDS("count max")),
                        "1 1 ");
    assert_string_equal(pdu("spectrum" BUS "ack" FIELDS("count max")), "2 2 ");
    assert_string_equal(pdu("spectrum" BUS "ack --period" FIELDS("count min")), "1 3 ");
    assert_string_equal(pdu("activity" BUS "req ack" FIELDS("active pulses")), "4 1 4 2 ");
}

TEST(modules_act_on_events)
{
    static const struct {
        const char *signal, *cycles;
    } cases[] = {
        { "latch(req, ack)", "0 1 2 5 " },  { "seq(req, req, ack)", "3 " },
        { "divide(req, 2)", "1 5 " },       { "burst(req, 2, 2)", "1 2 " },
        { "modulo(n[0], req, 2)", "2 5 " }, { "surge(n[0], req, 2, 3)", "2 " },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(shell_run(0, "pdu state" BUS "n --trigger '%s' --count 9 %s",
                                      cases[i].signal, FIELDS("time"))
                                .out,
                            cases[i].cycles);
}

TEST(rules_and_waits_act_in_every_high_cycle)
{
    assert_string_equal(run("on req do print now, read(n) end\n", BUS), "0 0\n1 1\n2 2\n5 5\n");
    assert_string_equal(run("loop wait ack; print now end\n", BUS), "3\n4\n6\n7\n");
    assert_string_equal(run("on rise(ack) do print now end\n", BUS), "3\n6\n");
}

TEST(every_and_when_read_the_cycle_that_has_ended)
{
    assert_string_equal(run("let all = \"\"\non ack do read(n) end\n"
                            "every 1 do all = \"{all}{read(n)}\" end\nfinally do print all end\n",
                            BUS),
                        "0123456789\n");
    assert_string_equal(run("every 2 do print read(n) end\n", BUS "--start 3 --for 4"), "4\n6\n");
    assert_string_equal(run("when level(ack) do print now end\n", BUS "--interval 1"), "4\n7\n");
    shell_write_text("x.vcd", "$timescale 1ns $end $var wire 1 c c $end $var wire 1 d d $end\n"
                              "$enddefinitions $end #0 0c 1d #1 1c #2 0c xd #3 1c #4 0c 0d #5 1c\n"
                              "#6 0c xd #7 1c #8\n");
    assert_string_equal(run("every 1 do print level(d) end\n", "x.vcd --clock c"),
                        "true\nnone\nfalse\nnone\n");
}

TEST(a_loop_of_sleeps_does_not_drift)
{
    assert_string_equal(run("for i in 1..20 do sleep 1.25ns end\nprint now\n"
                            "for i in 1..20 do sleep 0.1ns end\nprint now\n",
                            "bus.vcd"),
                        "25 ns\n27 ns\n");
    assert_string_equal(run("sleep 0.5ns\nwait ack\nsleep 1.5ns\nprint now\n", "bus.vcd"),
                        "32 ns\n");
}

TEST(the_clock_itself_is_refused_and_patterns_pass_over_it)
{
    assert_contains(refusal("wordmap" BUS "n --on clk"), "--on: \"clk\" is the clock");
    assert_contains(refusal("activity" BUS "'tb.dut.clk & req'"), "leave out --clock");
    assert_contains(refusal("activity bus.vcd --clock '!clk' tb.clk"), "is the clock");
    assert_contains(refusal("activity bus.vcd --clock 'clk & req' 'clk & req'"), "is the clock");
    assert_string_equal(pdu("activity" BUS "'*k'" FIELDS("signal")), "tb.dut.ack ");
    assert_string_equal(pdu("wordmap bus.vcd 'n[1:0]' --clock 'n[0]'" FIELDS("value")), "0x0 0x2 ");
    shell_write_text("p.mp", "on clk do print now end\n");
    assert_contains(refusal("run p.mp" BUS), "\"every 1\"");
}

TEST(pictures_give_the_time_of_a_cycle)
{
    const char *picture = pdu("spectrum" BUS "req --to ack --pair fifo" SQUEEZED);

    assert_contains(picture, "min 2 mean 3 stddev 0.707107 max 4\n");
    assert_contains(picture, "max at cycle 2 (25 ns) min at cycle 5 (55 ns)\n");
    picture = pdu("state" BUS "n --trigger ack --count 3" SQUEEZED);
    assert_contains(picture, "#3 at cycle 6 (65 ns)\n");
    assert_contains(picture, " 1 3 35 ns 0x3\n 2 4 45 ns 0x4\n");
    assert_contains(shell_run(1, "pdu spectrum" BUS "ack --expect 'max < 2'").err,
                    "at cycle 3 (35 ns)");
}

/* In a list of changes the times are exact, and in samples at most one off. */
TEST(the_times_follow_a_clock_that_wanders_and_pauses)
{
    enum { CYCLES = 200 };
    struct chance chance = { 15 };
    uint64_t rises[CYCLES];
    uint8_t samples[1000] = { 0 };

    for (uint64_t i = 0, tick = 0; i < CYCLES; i++) {
        tick += i % 50 == 49 ? 30 : i > 120 && chance_one_in(&chance, 3) ? 4 : 3;
        samples[rises[i] = tick] = 1;
    }
    shell_write("in", samples, sizeof samples);
    pdu("capture in --raw 2 --rate 1Hz in.vcd");
    for (uint64_t off = 0; off <= 1; off++) {
        const char *rows = shell_run(0,
                                     "pdu state %s D1 --clock D0 --trigger '!D1' --count 999 | "
                                     "awk '$4 == \"s\" { print $3 }'",
                                     off ? "in --raw 2 --rate 1Hz" : "in.vcd")
                               .out;

        for (size_t i = 0; i < CYCLES; i++) {
            char *end = NULL;

            assert_in_range(strtoull(rows, &end, 10), rises[i] - off, rises[i] + off);
            rows = end;
        }
    }
}

TEST(a_clock_without_a_pace_gets_no_made_up_times)
{
    shell_run(0, "perl -e 'print \"\\0\\1\\0\\1\\0\\0\\0\\0\\0\\0\" x 200000, \"\\2\\3\"' >in");
    assert_contains(pdu("state in --raw 2 --rate 1Hz --clock D0 --trigger '!D1' --start 2"),
                    "#1 at cycle 2 (11 s)\n");
    assert_contains(pdu("state in --raw 2 --rate 1Hz --clock D0 --trigger D1"),
                    "#1 at cycle 400000\n");
}

TEST(an_option_is_given_once)
{
    assert_contains(refusal("activity" BUS "--clock req"), "--clock is given twice");
    assert_contains(refusal("wordmap bus.vcd n --top 1 --top=2"), "--top is given twice");
    shell_write_text("twice.sig", "\nwordmap n --on req --on ack\n");
    assert_contains(refusal("signals list --library twice.sig"),
                    "twice.sig:2: --on is given twice");
}

TEST(one_note_tells_of_all_loose_names)
{
    static const char note[] = "pdu: note: names are taken to mean \"tb.clk\", \"tb.dut.req\", "
                               "\"tb.dut.ack\" and 1 more\n";

    assert_string_equal(shell_run(0, "pdu state" BUS "req ack n --trigger ack").err, note);
    shell_write_text("p.mp", "print level(req), level(ack), read(n)\n");
    assert_string_equal(shell_run(0, "pdu run p.mp" BUS).err, note);
    pdu("activity bus.vcd --record bus.dsk");
    assert_string_equal(shell_run(0, "pdu activity bus.dsk req ack").err,
                        "pdu: note: names are taken to mean \"tb.dut.req\" and \"tb.dut.ack\"\n");
}

TEST(names_of_one_net_are_not_ambiguous)
{
    assert_string_equal(pdu("activity bus.vcd clk" FIELDS("pulses")), "10 ");
    assert_contains(refusal("activity bus.vcd twin"), "could be any of 2 signals");
}

TEST(a_formula_that_reads_as_a_pattern_is_refused)
{
    assert_contains(refusal("activity host: 'cpu.busy*100' --for 1ms"), "to multiply");
    assert_contains(refusal("activity host: 'cpu.busy*cpu.user' --for 1ms"), "to multiply");
    assert_contains(shell_run(0, "pdu activity host: 'later*busy' --for 1ms").err, "yet");
}

/* The clock rises 4 times in each 40 ns. The last 19 ns have 2 rises, and are high for 9 ns. */
TEST(a_short_last_interval_is_a_record_but_no_extreme_and_fires_no_rule)
{
    static const char rule[] = "when pulses(clk) < 4 do print now end\n";

    assert_string_equal(pdu("activity bus.vcd clk --interval 40ns --for 99ns" FIELDS("pulses")),
                        "4 4 2 ");
    assert_contains(pdu("history bus.vcd clk --interval 40ns --for 99ns --measure pulses" SQUEEZED),
                    "min 4 mean 4 max 4");
    assert_contains(pdu("history bus.vcd clk --interval 40ns --measure pulses" SQUEEZED),
                    "min 2 mean 3.333 max 4");
    assert_contains(
        pdu("history bus.vcd '!clk' --interval 40ns --for 84ns --record s.dsk" SQUEEZED),
        "max 50.0%");
    assert_string_equal(pdu("play s.dsk --worst '!clk'" FIELDS("start")), "0 ");
    assert_null(strstr(strstr(pdu("report s.dsk"), "!clk"), "100"));
    assert_string_equal(run(rule, "bus.vcd --interval 40ns --for 99ns"), "");
    assert_string_equal(run(rule, "bus.vcd --interval 40ns"), "100 ns\n");
    assert_string_equal(run(rule, "bus.vcd --for 10ns"), "10 ns\n");
}

TEST(a_gap_between_two_cycles_is_a_break)
{
    /* d is 0 1 0 1, and after the gap 0 1 0 0 1. */
    shell_write_text("gap.vcd",
                     "$timescale 1ns $end $var wire 1 c c $end $var wire 1 d d $end\n"
                     "$enddefinitions $end #0 0c 0d #1 1c #2 0c 1d #3 1c #4 0c 0d #5 1c #6 0c 1d\n"
                     "#7 1c #8 $dumpoff xc xd $end #20 $dumpon 0c 0d $end #21 1c #22 0c 1d #23 1c\n"
                     "#24 0c 0d #25 1c #26 0c #27 1c #28 0c 1d #29 1c #30\n");
    assert_string_equal(run("every 1 do if level(d) then print now end end\n", "gap.vcd --clock c"),
                        "2\n4\n6\n9\n");
    assert_contains(shell_run(0, "pdu activity gap.vcd d --clock c").err,
                    "break off just before cycle 4 (21 ns)");
    assert_contains(shell_run(0, "cat gap.vcd | pdu capture - kept.vcd d --clock c").err,
                    "cycle 4 (21 ns)");
    assert_string_equal(pdu("spectrum gap.vcd d --period --clock c" FIELDS("count")), "2 ");
    assert_string_equal(pdu("spectrum kept.vcd d --period" FIELDS("count")), "2 ");
    shell_run(0, "pdu capture kept.vcd again.vcd d && pdu capture gap.vcd kept.sr d --clock c");
    assert_string_equal(pdu("spectrum again.vcd d --period" FIELDS("count")), "2 ");
    assert_string_equal(pdu("spectrum kept.sr '(gap)'" FIELDS("count max max_at")), "1 1 4 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strobes_and_triggers_act_in_every_high_cycle_and_read_it),
        cmocka_unit_test(a_queue_takes_every_beat_and_the_rest_goes_by_rises),
        cmocka_unit_test(modules_act_on_events),
        cmocka_unit_test(rules_and_waits_act_in_every_high_cycle),
        cmocka_unit_test(every_and_when_read_the_cycle_that_has_ended),
        cmocka_unit_test(a_loop_of_sleeps_does_not_drift),
        cmocka_unit_test(the_clock_itself_is_refused_and_patterns_pass_over_it),
        cmocka_unit_test(pictures_give_the_time_of_a_cycle),
        cmocka_unit_test(the_times_follow_a_clock_that_wanders_and_pauses),
        cmocka_unit_test(a_clock_without_a_pace_gets_no_made_up_times),
        cmocka_unit_test(an_option_is_given_once),
        cmocka_unit_test(one_note_tells_of_all_loose_names),
        cmocka_unit_test(names_of_one_net_are_not_ambiguous),
        cmocka_unit_test(a_formula_that_reads_as_a_pattern_is_refused),
        cmocka_unit_test(a_short_last_interval_is_a_record_but_no_extreme_and_fires_no_rule),
        cmocka_unit_test(a_gap_between_two_cycles_is_a_break),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
