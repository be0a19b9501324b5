/* Each command as a user runs it, in each format. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define INTERVAL "\"unit\":\"s\",\"start\":0,\"length\":0.0001,\"covered\":0.0001,"
#define EXAMPLES "\"$ROOT\"/examples"

/* Three requests: at 10, 30 and 60 us, for 10, 20 and 10 us, and answered after 2, 6 and 2 us. */
static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_write_text("bus.vcd", "$timescale 1 us $end\n"
                                "$var wire 1 r req $end $var wire 1 k ack $end\n"
                                "$var wire 4 a addr [3:0] $end\n$enddefinitions $end\n"
                                "#0 0r 0k b0 a\n"
                                "#5 b11 a #10 1r #12 1k #20 0r 0k\n"
                                "#25 b1010 a #30 1r #36 1k #50 0r 0k\n"
                                "#55 b11 a #60 1r #62 1k #70 0r 0k\n#100\n");
    return 0;
}

static const char *pdu(const char *arguments)
{
    struct shell_result result = shell_run(0, "pdu %s", arguments);

    assert_string_equal(result.err, "");
    return result.out;
}

TEST(probes_lists_every_bit)
{
    assert_string_equal(pdu("probes bus.vcd 'a?k' --format csv | cut -d, -f2"), "name\nack\n");
    assert_null(strstr(pdu("probes bus.vcd ddr"), "req"));
    assert_contains(pdu("probes bus.vcd zz 2>&1"), "no probe has \"zz\"");
    assert_contains(pdu("probes bus.vcd"), "addr[3:0]");
    assert_string_equal(pdu("probes bus.vcd --format csv | cut -d, -f2 | paste -s -d ' '"),
                        "name req ack addr[3] addr[2] addr[1] addr[0]\n");
    assert_contains(pdu("probes bus.vcd --format json"),
                    "{\"type\":\"probe\",\"name\":\"addr[0]\"");
}

TEST(json_starts_with_the_source)
{
    const char *first = pdu("activity bus.vcd --format json | sed -n 1p");

    assert_contains(first,
                    "{\"type\":\"source\",\"name\":\"bus.vcd\",\"version\":\"" PROBETOP_VERSION);
    assert_contains(first, "\"tick\":\"1/1000000\",\"origin\":null");
}

TEST(activity_gives_time_and_pulses)
{
    assert_contains(pdu("activity bus.vcd | tr -s ' '"), "req 40.00% 40 \u00b5s 3\n");
    assert_string_equal(pdu("--format=csv activity bus.vcd 'r*' 'req & !ack'"),
                        "type,display,signal,unit,start,length,covered,active,duty,pulses,unknown\n"
                        "activity,1,req,s,0,0.0001,0.0001,4e-05,0.4,3,0\n"
                        "activity,1,req & !ack,s,0,0.0001,0.0001,1e-05,0.1,3,0\n");
    assert_contains(pdu("activity bus.vcd ack --format json"),
                    "{\"type\":\"activity\",\"display\":1,\"signal\":\"ack\"," INTERVAL
                    "\"active\":3e-05,\"duty\":0.3,\"pulses\":3,\"unknown\":0}\n");
}

TEST(history_gives_intervals_and_picks_its_own)
{
    assert_contains(pdu("history bus.vcd req --interval 50us | tr -s ' '"),
                    "min 20.0% mean 40.0% max 60.0%");
    assert_contains(pdu("history bus.vcd req --interval 60us --format csv"),
                    "\nactivity,1,req,s,0,6e-05,6e-05,3e-05,0.5,2,0\n"
                    "activity,1,req,s,6e-05,4e-05,4e-05,1e-05,0.25,1,0\n");
    assert_string_equal(pdu("history bus.vcd req --format json | grep -c '\"length\":2e-06'"),
                        "50\n");
}

TEST(spectrum_gives_bins_and_statistics)
{
    assert_contains(pdu("spectrum bus.vcd req --to ack | tr -s ' '"), "mean 3.33333 \u00b5s");
    assert_string_equal(pdu("spectrum bus.vcd req --period --bin 10us --bin-start 20us "
                            "--format csv | cut -d, -f8-12,41-47,49-52"),
                        "bin_start,bin,bin0,bin1,bin2,bin31,under,over,count,min,max,mean,"
                        "p50,p99,p999,max_at\n"
                        "2e-05,1e-05,1,1,0,0,0,0,2,2e-05,4e-05,2.5e-05,"
                        "2e-05,3e-05,3e-05,6e-05\n");
    assert_contains(pdu("spectrum bus.vcd req --to ack --format json"),
                    "\"bin_start\":0,\"bin\":1e-06,\"bins\":[0,0,2,0,0,0,1,0,");
    assert_contains(pdu("spectrum bus.vcd req --to ack --format json"),
                    "\"stddev\":1.885618083164");
    assert_contains(pdu("spectrum bus.vcd req --for 15us --format json"),
                    "\"count\":0,\"min\":null,\"max\":5e-06,\"mean\":null");
}

TEST(all_intervals_of_a_file_share_round_bins)
{
    assert_string_equal(pdu("spectrum " EXAMPLES "/interrupts.vcd irq --to isr --interval 1ms "
                            "--format csv | cut -d, -f9 | uniq"),
                        "bin\n5e-07\n");
}

TEST(wordmap_counts_values)
{
    assert_contains(pdu("wordmap bus.vcd addr --on req | tr -s ' '"), "0x3 2 66.7%");
    assert_string_equal(pdu("wordmap bus.vcd addr --top 2 --format csv | cut -d, -f8-"),
                        "value,count,time\n0x3,2,6.5e-05\n0xa,1,3e-05\n");
    assert_contains(pdu("wordmap bus.vcd addr --on req --format json"),
                    "{\"type\":\"wordmap\",\"display\":1,\"signal\":\"addr\"," INTERVAL
                    "\"value\":\"0xa\",\"count\":1}\n");
}

TEST(a_word_that_races_its_strobe_is_noted)
{
    assert_contains(shell_run(0, "pdu wordmap test: count --on ack --for 1ms").err,
                    "add --latch after");
    assert_contains(pdu("wordmap test: count --on ack --for 1ms --latch after --format csv"),
                    ",0x3,1\n");
}

TEST(state_reads_the_lines_at_each_trigger)
{
    assert_contains(pdu("state bus.vcd addr --trigger req --count 2 | tr -s ' '"),
                    "30 \u00b5s 0xa");
    assert_string_equal(pdu("state bus.vcd addr req --trigger ack --count 2 --format csv"),
                        "type,display,unit,time,addr,req\n"
                        "state,1,s,1.2e-05,0x3,1\nstate,1,s,3.6e-05,0xa,1\n");
    assert_string_equal(pdu("state bus.vcd addr ack --trigger req --format json | sed 1d"),
                        "{\"type\":\"state\",\"display\":1,\"unit\":\"s\",\"time\":1e-05,"
                        "\"values\":{\"addr\":\"0x3\",\"ack\":0}}\n");
}

TEST(sampling_clocks_change_the_time_base)
{
    assert_contains(pdu("activity bus.vcd 'addr[3]' --clock req --format csv"),
                    "addr[3],cycles,0,3,3,1,0.3333333333333333,1,0\n");
    assert_contains(pdu("activity bus.vcd req --resample 50kHz --format csv"),
                    "req,s,0,0.0001,0.0001,4e-05,0.4,1,0\n");
}

TEST(names_stay_text_in_every_format)
{
    shell_write_text("odd.vcd", "$timescale 1s $end $var wire 1 ! =1+\"2\",\033[2J $end #0 1! #1");
    assert_contains(pdu("activity odd.vcd --format csv"), ",\"'=1+\"\"2\"\",\\x1b[2J\",");
    assert_contains(pdu("activity odd.vcd --format json"), "\"=1+\\\"2\\\",\\u001b[2J\"");
    assert_null(strchr(shell_run(2, "pdu activity odd.vcd --trace 2>&1; pdu probes odd.vcd; "
                                    "pdu activity odd.vcd x 2>&1")
                           .out,
                       '\033'));
}

TEST(trace_shows_both_directions_on_standard_error)
{
    struct shell_result result = shell_run(0, "pdu activity bus.vcd req --trace --format csv");

    assert_contains(result.err, "c0 > open \"bus.vcd\"\n");
    assert_contains(result.err, "c0 > counters u0, n2\n");
    assert_contains(result.err, "c0 >     next\n");
    assert_contains(result.err, "c0 < counts u0 from 0 for 100: active 40, pulses 3\n");
    assert_null(strstr(result.out, "c0"));
}

TEST(the_watchdog_marks_the_one_late_interrupt)
{
    assert_string_equal(pdu("asm " EXAMPLES "/watchdog.s " EXAMPLES "/interrupts.vcd | grep mark"),
                        "mark 1 at 317.39679 ms\nmark 2 at 317.46419 ms\n");
    assert_contains(pdu("spectrum " EXAMPLES "/interrupts.vcd irq --to isr --format json"),
                    "\"max_at\":0.31737679,");
}

TEST(the_watchdog_allows_the_deadline_itself_and_a_capture_that_stops_short)
{
    shell_write_text("irq.vcd",
                     "$timescale 1us $end $var wire 1 q irq $end $var wire 1 s isr $end\n"
                     "#0 0q 0s #10 1q #30 1s #40 0q 0s #100 1q #121 1s #130 0q 0s\n"
                     "#200 1q #210\n");
    assert_contains(
        pdu("asm " EXAMPLES "/watchdog.s irq.vcd | tr '\\n' /"),
        "mark 1 at 120 \u00b5s/mark 2 at 121 \u00b5s/"
        "spectrum u0 from 0 s for 210 \u00b5s: 2 timed, min 20 \u00b5s, max 21 \u00b5s");
    assert_string_equal(pdu("asm " EXAMPLES "/watchdog.s irq.vcd | grep -c mark"), "2\n");
}

TEST(a_fault_in_a_sequence_has_its_line)
{
    shell_write_text("bad.s", "mark 7\n\nwait n9, 1us\n");

    struct shell_result result = shell_run(2, "pdu asm bad.s bus.vcd");

    assert_string_equal(result.out, "mark 7 at 0 s\n");
    assert_contains(result.err, "bad.s:3: node n9 is not defined");
}

TEST(mistakes_in_arguments_say_how_to_mend_them)
{
    static const char *const cases[][2] = {
        { "activty bus.vcd", "did you mean activity?" },
        { "spectrum bus.vcd", "write: pdu spectrum SOURCE SIGNAL" },
        { "activity bus.vcd --intervall 1us", "did you mean --interval?" },
        { "activity bus.vcd --interval", "--interval needs a value" },
        { "activity bus.vcd --interval 10", "--interval: \"10\" needs a unit" },
        { "activity bus.vcd --interval 1ns", "shorter than the source's tick; give 1 \u00b5s" },
        { "activity bus.vcd --format xml", "is not one of text|csv|json" },
        { "activity bus.vcd --bin 1us", "--bin is an option of spectrum" },
        { "activity bus.vcd --for 0", "--for: it must be above 0" },
        { "activity bus.vcd --start 100us", "not before the end of the source" },
        { "activity bus.vcd --start 1s", "which lasts 100 \u00b5s" },
        { "activity bus.vcd --clock 'req & !req'", "never rises" },
        { "activity bus.vcd --clock req --resample 1k", "give one of them" },
        { "activity bus.vcd rek", "the nearest is \"req\"" },
        { "activity bus.vcd 'x*'", "no probe matches \"x*\"" },
        { "activity bus.vcd 'req &'", "\"req &\", column 6: expected a signal" },
        { "activity bus.vcd addr", "a word of 4 bits where a signal must stand" },
        { "spectrum bus.vcd req --to akc", "--to: there is no signal \"akc\"" },
        { "spectrum bus.vcd req --to ack --period", "give one of them" },
        { "wordmap bus.vcd addr --mask 0x10", "give one within 0xf" },
        { "state bus.vcd req", "state needs --trigger" },
        { "activity missing.vcd", "missing.vcd: cannot open it: No such file" },
        { "activity .", "is a folder" },
        { "activity /dev/null", "is empty" },
        { "activity /dev/zero", "give --raw PROBES" },
        { "activity /dev/null --raw 8", "is empty" },
        { "activity bus.vcd --raw 8 --resample 1k", "needs the source's own rate" },
        { "activity test:fast", "write test: alone" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct shell_result result = shell_run(2, "pdu %s", cases[i][0]);

        assert_contains(result.err, cases[i][1]);
        assert_string_equal(result.out, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_lists_every_bit),
        cmocka_unit_test(json_starts_with_the_source),
        cmocka_unit_test(activity_gives_time_and_pulses),
        cmocka_unit_test(history_gives_intervals_and_picks_its_own),
        cmocka_unit_test(spectrum_gives_bins_and_statistics),
        cmocka_unit_test(all_intervals_of_a_file_share_round_bins),
        cmocka_unit_test(wordmap_counts_values),
        cmocka_unit_test(a_word_that_races_its_strobe_is_noted),
        cmocka_unit_test(state_reads_the_lines_at_each_trigger),
        cmocka_unit_test(sampling_clocks_change_the_time_base),
        cmocka_unit_test(names_stay_text_in_every_format),
        cmocka_unit_test(trace_shows_both_directions_on_standard_error),
        cmocka_unit_test(the_watchdog_marks_the_one_late_interrupt),
        cmocka_unit_test(the_watchdog_allows_the_deadline_itself_and_a_capture_that_stops_short),
        cmocka_unit_test(a_fault_in_a_sequence_has_its_line),
        cmocka_unit_test(mistakes_in_arguments_say_how_to_mend_them),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
