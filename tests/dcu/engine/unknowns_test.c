/* Unknown values, rule by rule, from the readers to records, pictures, captures and programs. */
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

/* Writes x.vcd, with the wires a, b, c and d. Each has a character a second; all gaps are a's "-".
 */
static void write_waves(const char *const *waves)
{
    struct buffer text = { 0 };
    size_t length = strlen(waves[0]);

    buffer_add_text(&text, "$timescale 1 s $end\n");
    for (int i = 0; waves[i]; i++)
        buffer_printf(&text, "$var wire 1 %c %c $end\n", 'A' + i, 'a' + i);
    buffer_add_text(&text, "$enddefinitions $end\n");
    for (size_t tick = 0; tick < length; tick++) {
        bool gap = waves[0][tick] == '-';
        bool was_gap = tick > 0 && waves[0][tick - 1] == '-';

        buffer_printf(&text, "#%zu\n", tick);
        if (gap != was_gap)
            buffer_add_text(&text, gap ? "$dumpoff $end\n" : "$dumpon $end\n");
        for (int i = 0; !gap && waves[i]; i++)
            buffer_printf(&text, "%c%c\n", waves[i][tick], 'A' + i);
    }
    buffer_printf(&text, "#%zu\n", length);
    shell_write_text("x.vcd", buffer_text(&text));
    buffer_free(&text);
}

#define WAVES(...) write_waves((const char *const[]){ __VA_ARGS__, NULL })

/* Those fields of each JSON record of the type, with commas between, and a space after it. */
static const char *fields(const char *command, const char *type, const char *names)
{
    return shell_run(
               0,
               "pdu %s --format json >out && grep '\"type\":\"%s\"' out | while read -r line; do\n"
               "for name in %s; do echo \"$line\" | sed -E 's/.*\"'$name'\":\"?([^,\"}]*).*/\\1/'; "
               "done | paste -s -d, ; done | tr '\\n' ' '",
               command, type, names)
        .out;
}

static const char *activity(const char *arguments)
{
    char command[200];

    snprintf(command, sizeof command, "activity %s", arguments);
    return fields(command, "activity", "active pulses unknown covered");
}

/* The signal's level in each second, as in the waves. */
static const char *levels(const char *signal)
{
    return shell_run(
               0,
               "pdu activity x.vcd '%s' --interval 1s --format csv >out && sed 1d out | awk -F, "
               "'{ printf \"%%s\", $NF ? \"x\" : $(NF - 3) }'",
               signal)
        .out;
}

TEST(gates_follow_three_valued_logic)
{
    WAVES("000111xxx", "01x01z01x");
    assert_string_equal(levels("!a"), "111000xxx");
    assert_string_equal(levels("a & b"), "00001x0xx");
    assert_string_equal(levels("a | b"), "01x111x1x");
    assert_string_equal(levels("a ^ b"), "01x10xxxx");
    assert_string_equal(levels("unknown(b)"), "001001001");
    assert_string_equal(levels("unknown({a, b})"), "001001111");
    assert_string_equal(levels("unknown(a & b)"), "000001011");
    assert_string_equal(levels("tristate(a, b)"), "0xx1xxxxx");
}

TEST(comparisons_tables_and_encoders_are_unknown_while_any_bit_they_read_is)
{
    WAVES("000111xxx", "01x01z01x");
    assert_string_equal(levels("{a, b} == 3"), "00x01xxxx");
    assert_string_equal(levels("{a, b} < 2"), "11x00xxxx");
    assert_string_equal(levels("{a, b} >= 0"), "11x11xxxx");
    assert_string_equal(levels("{a, b} == 0b1x"), "000111xxx");
    assert_string_equal(levels("lut(0xff00, a, b, b, b)"), "00x11xxxx");
    assert_string_equal(levels("encode(a, b) == 0bx1"), "00x11xxxx");
}

TEST(edges_go_by_the_last_known_level)
{
    WAVES("0x1110", "1xx110", "xx1110", "xx0010");
    assert_string_equal(activity("x.vcd"), "3,1,1,5 3,0,2,4 3,0,2,4 1,1,2,4 ");
    assert_string_equal(activity("x.vcd '!c' '!d'"), "1,1,2,4 3,1,2,4 ");
    assert_string_equal(levels("rise(a)"), "001000");
    assert_string_equal(levels("rise(c)"), "000000");
    assert_string_equal(levels("fall(b)"), "000001");
    assert_string_equal(levels("fall(d)"), "000001");
}

TEST(a_gate_has_a_last_known_level_of_its_own)
{
    WAVES("1xxx1", "10111");
    assert_string_equal(activity("x.vcd 'a & b'"), "2,1,2,3 ");
}

TEST(modules_see_the_last_known_level_and_are_never_unknown)
{
    WAVES("01xxx0xxx0", "xxx1111111", "0x1x1x0x10");
    assert_string_equal(levels("filter(a, 2s)"), "0001111000");
    assert_string_equal(levels("filter(b, 2s)"), "0000011111");
    assert_string_equal(levels("latch(a, b)"), "0111111111");
    assert_string_equal(levels("divide(c, 2)"), "0000000010");
}

TEST(a_gap_forgets_the_last_known_level)
{
    WAVES("0x--x110");
    assert_string_equal(activity("x.vcd"), "2,0,2,4 ");
}

TEST(a_sampling_clock_sees_only_its_samples)
{
    /* The cycles read 1, x, 1, 0, x, 1: the low between the first two is not among them. */
    WAVES("10xx1100xx11", "010101010101");
    assert_string_equal(activity("x.vcd a --clock b"), "3,1,2,4 ");
    assert_string_equal(activity("x.vcd a --resample 0.5Hz"), "6,1,4,8 ");
    assert_string_equal(fields("state x.vcd a --trigger a --clock b --count 9", "state", "time"),
                        "0 2 5 ");
    WAVES("1111111", "x1x0x1x");
    assert_string_equal(activity("x.vcd a --clock b"), "1,0,0,1 ");
}

TEST(the_last_known_level_outlasts_words_blocks_and_chunks)
{
    shell_run(0,
              "awk 'BEGIN { print \"$timescale 1s $end $var wire 1 A a $end $var wire 1 B b $end "
              "$var wire 1 C c $end $var wire 1 D d $end #0 0A 1B xC\"; "
              "for (t = 0; t < 40000; t++) print \"#\" t, t %% 2 \"D\", "
              "t == 70 ? \"xA xB\" : t == 39000 ? \"1A 1B 1C\" : \"\"; print \"#40000\" }' >x.vcd");
    assert_string_equal(activity("x.vcd a b c '!a & d' 'filter(a, 500s)'"),
                        "1000,1,38930,1070 1070,0,38930,1070 1000,0,39000,1000 35,35,19465,20535 "
                        "500,1,0,40000 ");
    assert_string_equal(activity("x.vcd a b c --clock d"),
                        "500,1,19465,535 535,0,19465,535 500,0,19500,500 ");
}

TEST(tables_hold_unknowns_too)
{
    shell_write_text("x.csv", "Time [s],a,b\n0,0,1\n1,X,Z\n3,1,1\n4,0,0\n5,0,0\n");
    assert_string_equal(activity("x.csv"), "1,1,2,3 2,0,2,3 ");
}

TEST(sampled_sources_have_none_but_those_of_tristate)
{
    assert_string_equal(
        fields("activity test: 'unknown(count)' 'tristate(count[1], count[0])' --for 8ms",
               "activity", "duty pulses unknown"),
        "0,0,0 0.5,2000,0.004 ");
}

TEST(a_state_has_x_and_an_unknown_trigger_does_not_act)
{
    WAVES("0x1x10x01", "00x000001", "001000000");
    assert_string_equal(
        fields("state x.vcd b c '{b,c}' --trigger a --count 9", "state", "time b c"),
        "2,x,1 8,1,0 ");
    assert_contains(shell_run(0, "cat out").out, "\"{b,c}\":\"x\"");
    assert_contains(shell_run(0, "pdu state x.vcd '{b,c}' --trigger a").out, "x    x1");
}

TEST(a_pulse_with_unknown_time_has_no_width_but_has_a_period)
{
    WAVES("01xx10x110111x01x", "00000000000000000");
    assert_string_equal(fields("spectrum x.vcd a", "spectrum", "count max_finished max open"),
                        "1,2,3,0 ");
    assert_string_equal(fields("spectrum x.vcd a --period", "spectrum", "count min max"), "3,3,6 ");
}

static const char *words(const char *options)
{
    char command[200];

    snprintf(command, sizeof command, "wordmap x.vcd '{a,b}' %s", options);
    return fields(command, "wordmap", strstr(options, "--on") ? "value count" : "value count time");
}

TEST(a_word_with_an_unknown_bit_after_the_mask_is_x)
{
    WAVES("xxx0011x", "01x0001x", "01010x01", "1x111111");
    assert_string_equal(words(""), "x,2,4 0x0,1,2 0x2,1,1 0x3,1,1 ");
    assert_string_equal(words("--mask 1"), "x,2,2 0x0,2,4 0x1,2,2 ");
    assert_string_equal(words("--mask 1 --top 2"), "0x0,2,4 x,2,2 ");
    assert_string_equal(words("--on c"), "x,2 0x3,1 ");
    assert_string_equal(words("--on c --latch after"), "x,2 0x0,1 ");
    assert_string_equal(words("--gate d"), "x,2,3 0x0,1,2 0x2,1,1 0x3,1,1 ");
    assert_string_equal(words("--on c --latch after --gate d"), "x,1 0x0,1 ");
    assert_contains(shell_run(0, "pdu wordmap x.vcd '{a,b}' | tr -s ' '").out, "\n x 2 4 s 50.0% ");
    shell_run(0, "pdu wordmap x.vcd '{a,b}' --interval 1s --record x.dsk --force");
    assert_string_equal(
        fields("wordmap x.dsk '{a,b}' --interval 8s", "wordmap", "value count time"),
        "x,2,4 0x0,1,2 0x2,1,1 0x3,1,1 ");
    assert_contains(shell_run(0, "pdu report x.dsk").out, "x 50.0%, 0x0 25.0%");
}

TEST(no_gate_passes_on_an_unknown)
{
    WAVES("0101", "xxxx");
    assert_contains(shell_run(1, "pdu wordmap x.vcd '{a,b}' --expect 'value != 3'").err, " x");
    shell_run(1, "pdu state x.vcd b --trigger a --expect 'b == 0'");
    shell_run(1, "pdu activity x.vcd b --expect 'unknown == 0s'");
    shell_run(2, "pdu activity x.vcd b --expect 'pulses == 0'");
    shell_run(0, "pdu activity x.vcd a --expect 'unknown == 0s'");
}

TEST(a_diskette_keeps_them)
{
    WAVES("0x1x10x01", "00x000001");
    shell_write_text("lib", "activity a b --interval 3s\nstate b '{a,b}' --trigger a --count 9\n");
    shell_run(0, "pdu record x.vcd x.dsk --library lib --force");
    assert_string_equal(fields("play x.dsk", "activity", "unknown covered"),
                        "1,2 1,2 1,2 0,3 1,2 0,3 ");
    assert_string_equal(fields("play x.dsk", "state", "b"), "x 1 ");
    assert_string_equal(activity("x.dsk a --interval 9s"), "3,2,3,6 ");
    assert_contains(shell_run(0, "pdu report x.dsk | grep '^ *a ' | tr -s ' '").out,
                    "a 33.3% 50.0% 50.0%");
    assert_contains(shell_run(0, "pdu report x.dsk --html x.html >out; cat x.html").out,
                    "<path class=unknown");
}

TEST(pictures_tell_the_unknown_share)
{
    WAVES("0x1xxx01", "00001111");
    assert_contains(
        shell_run(0, "pdu activity x.vcd | tr -s ' '").out,
        " signal duty active pulses unknown\n a 50.00% 2 s 2 50.00%\n b 50.00% 4 s 1\n");
    assert_contains(shell_run(0, "pdu history x.vcd a --interval 1s").out, "unknown 50.0%");
    assert_null(strstr(shell_run(0, "pdu activity x.vcd b").out, "unknown"));
}

TEST(a_capture_writes_x_to_a_vcd_and_marks_it_in_a_session)
{
    WAVES("0x1z01", "0000x1");
    shell_run(0, "pdu capture x.vcd y.vcd a '{a,b}' --force");
    assert_string_equal(shell_run(0, "sed '1,/^.end$/d' y.vcd | tr '\\n' ' '").out,
                        "#1 x% bx0 & #2 1% b10 & #3 x% bx0 & #4 0% b0x & #5 1% b11 & #6 ");
    assert_contains(shell_run(0, "pdu capture x.vcd y.sr --force").err, "cannot hold x or z");
    assert_string_equal(fields("activity y.sr", "activity", "signal active"),
                        "a,2 b,1 (unknown),3 ");
}

static const char *run(const char *program, const char *options)
{
    shell_write_text("x.mp", program);
    return shell_run(0, "pdu run x.mp x.vcd %s", options).out;
}

TEST(a_program_reads_none)
{
    WAVES("0101010101", "00x00011zz");
    assert_string_equal(
        run("word w = {a, b}\nfor i in [1, 2, 3] do\n print level(b), read(w)\n sleep 1s\nend\n",
            ""),
        "false 0\nfalse 2\nnone none\n");
    assert_string_equal(run("on a do print level(b), level(unknown(b)) end\n", ""),
                        "false false\nfalse false\nfalse false\ntrue false\nnone true\n");
}

TEST(a_probe_that_is_connected_late_has_its_last_known_level)
{
    static const char program[] =
        "sleep 3s\nfor name in [\"a\", \"b\", \"c\", \"!d\"] do\n"
        " let s = signal(name)\n if name == args[0] then print wait s within 3s end\nend\n";

    WAVES("00xxx111", "01xxx111", "xxxxx111", "11xxx000");
    assert_string_equal(run(program, "-- a"), "true\n");
    assert_string_equal(run(program, "-- b"), "false\n");
    assert_string_equal(run(program, "-- c"), "false\n");
    assert_string_equal(run(program, "-- '!d'"), "true\n");
    WAVES("0-xxx111", "00000000", "00000000", "00000000");
    assert_string_equal(run(program, "-- a"), "false\n");
}

TEST(a_snapshot_has_them)
{
    WAVES("00x1x0011", "000000100");
    run("wait b\nsnapshot \"z.vcd\" of a before 5s after 2s\n", "");
    assert_string_equal(activity("z.vcd a"), "2,2,2,5 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gates_follow_three_valued_logic),
        cmocka_unit_test(comparisons_tables_and_encoders_are_unknown_while_any_bit_they_read_is),
        cmocka_unit_test(edges_go_by_the_last_known_level),
        cmocka_unit_test(a_gate_has_a_last_known_level_of_its_own),
        cmocka_unit_test(modules_see_the_last_known_level_and_are_never_unknown),
        cmocka_unit_test(a_gap_forgets_the_last_known_level),
        cmocka_unit_test(a_sampling_clock_sees_only_its_samples),
        cmocka_unit_test(the_last_known_level_outlasts_words_blocks_and_chunks),
        cmocka_unit_test(tables_hold_unknowns_too),
        cmocka_unit_test(sampled_sources_have_none_but_those_of_tristate),
        cmocka_unit_test(a_state_has_x_and_an_unknown_trigger_does_not_act),
        cmocka_unit_test(a_pulse_with_unknown_time_has_no_width_but_has_a_period),
        cmocka_unit_test(a_word_with_an_unknown_bit_after_the_mask_is_x),
        cmocka_unit_test(no_gate_passes_on_an_unknown),
        cmocka_unit_test(a_diskette_keeps_them),
        cmocka_unit_test(pictures_tell_the_unknown_share),
        cmocka_unit_test(a_capture_writes_x_to_a_vcd_and_marks_it_in_a_session),
        cmocka_unit_test(a_program_reads_none),
        cmocka_unit_test(a_probe_that_is_connected_late_has_its_last_known_level),
        cmocka_unit_test(a_snapshot_has_them),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
