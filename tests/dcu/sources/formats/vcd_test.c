/* Value change dumps, as their many writers make them, and damaged. */
#include "base/buffer.h"
#include "tests/support/chance.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define SCALE "$timescale 1 s $end\n"
#define HEAD SCALE "$var wire 1 ! a $end\n$enddefinitions $end\n"

/* Measures the text. Its output has the CSV's rows without their first two fields. */
static struct shell_result measure(int status, const char *text, const char *command)
{
    if (text)
        shell_write_text("x.vcd", text);
    return shell_run(status, "pdu %s --format csv >out; s=$?; sed 1d out | cut -d, -f3-; exit $s",
                     command);
}

static void expect(const char *text, const char *rows, const char *note)
{
    struct shell_result result = measure(strstr(note, "cut short") ? 2 : 0, text, "activity x.vcd");

    assert_string_equal(result.out, rows);
    assert_contains(result.err, note);
    assert_int_equal(!*result.err, !*note);
}

static const char *names(const char *declarations)
{
    return shell_run(0,
                     "echo '" SCALE "%s $enddefinitions $end #0 #1' >x.vcd\n"
                     "pdu probes x.vcd --format csv | sed 1d | cut -d, -f2 | paste -s -d ' '",
                     declarations)
        .out;
}

TEST(every_spelling_of_one_pulse_measures_the_same)
{
    static const char *const spellings[] = {
        HEAD "#0\n0!\n#2\n1!\n#6\n0!\n#8\n",
        HEAD "#0 0! #2 1 ! #6\t0!\r\n#8\r\n\x1a",
        HEAD "$dumpvars 0! $end #2 b1 ! #6 B0\t! #8",
        HEAD "b0b0 ! #0 #2 b0b1 ! #6 b0b0 ! #8",
        HEAD "#0 0!\n#1#2 1!\n#3#4#6 0!\n#7#8",
        SCALE "$var string 0 ! a $end #0 sfalse ! #2 strue ! #6 sFALSE ! #8",
        "$timescale 0.5 s $end $var wire 1 ! a $end #0 0! #4 1! #1.2e+01 0! #16",
        HEAD "#0 l! #2 H! #3 h! #6 L! #8",
        HEAD "#0 1! 0! #2 0! 1! #4 0! #4 1! #6 0! #7 1! 0! #8",
        HEAD "#0 0! #2 1! #4 $dumpall 1! $end $comment #9 0! $end #6 0! #8",
        SCALE "$var reg 1 ! a $end $dumpvars 0! $end #2.0 1! #6.0 0! #8.0",
        "\xef\xbb\xbf$date today $end $timescale\n1000ms\n$end $attrbegin misc 07 x 1 $end\n"
        "$var wire 1 $end a $end $var string 1 s t $end\n"
        "$enddefinitions $end #0 0$end sidle s #2 1$end #6 0$end #8",
        SCALE "$var reg 1 ! a $end $var reg 0 n none [-1:0] $end #0 0! b n #2 1! #6 0! #8",
        "META samplerate: 1\n" SCALE "$var wire 1 a_long_code a $end $enddefinitions $end\n"
        "#0 0a_long_code #2 1a_long_code #6 0a_long_code #8",
    };

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        expect(spellings[i], "a,s,0,8,8,4,0.5,1,0\n", "");
}

TEST(utf16_of_either_order_is_read_from_files_pipes_and_gzip)
{
    struct buffer text = { 0 };

    buffer_add_text(&text, "\ufeff" SCALE "$var wire 1 ! \u00b5\U0001f600 $end\r\n");
    for (int tick = 0; tick <= 20000; tick++)
        buffer_printf(&text, "#%d %d!\r\n", tick, tick % 2);
    shell_write("x.vcd", text.bytes, text.size);
    buffer_free(&text);
    shell_run(0, "iconv -f UTF-8 -t UTF-16LE x.vcd >le && iconv -f UTF-8 -t UTF-16BE x.vcd >be");

    const char *out =
        shell_run(0, "m() { pdu activity $1 --interval 1e5s --format csv | sed 1d; }\n"
                     "{ m le; gzip <be | m -; dd bs=3 status=none <be | m -; } | uniq -c")
            .out;

    assert_contains(out, " 3 activity,1,\u00b5\U0001f600,s,0,20000,20000,10000,0.5,10000,0\n");
}

TEST(time_runs_from_the_first_timestamp_to_the_last)
{
    expect(HEAD "#100 1! #104 0! #108 1!", "a,s,100,8,8,4,0.5,1,0\n", "");
    expect(HEAD "#-4 0! #0 1! #4", "a,s,-4,8,8,4,0.5,1,0\n", "");
    expect("$timezero -10 $end " HEAD "#0 0! #4 1! #8", "a,s,-10,8,8,4,0.5,1,0\n", "");
    expect(HEAD "#5 1!", "a,s,5,0,0,0,,0,0\n", "");
    expect("$timescale 244 ns $end $var wire 1 ! a $end #0 1! #10",
           "a,s,0,2.44e-06,2.44e-06,2.44e-06,1,0,0\n", "");
    expect("$var wire 1 ! a $end #0 0! #10", "a,s,0,1e-08,1e-08,0,0,0,0\n", "so 1 ns is taken");
}

TEST(idle_time_costs_nothing_even_past_63_bits)
{
    assert_string_equal(measure(0,
                                "$timescale 1fs $end $var wire 1 ! a $end #0 0!\n"
                                "#9000000000000000000 1! #18000000000000000000\n",
                                "activity x.vcd 'filter(a, 4500s)'")
                            .out,
                        "\"filter(a, 4500s)\",s,0,18000,18000,4500,0.25,1,0\n");
}

TEST(scopes_ranges_and_repeats_make_the_names)
{
    assert_string_equal(names("$scope module top $end $scope begin cpu $end $var wire 1 ! a $end "
                              "$upscope $end $var wire 1 ! b $end $upscope $end"),
                        "top.cpu.a top.b\n");
    assert_string_equal(names("$var wire 2 a a [5:4] $end $var wire 2 b b[1:2] $end "
                              "$var wire 2 c c $end $var wire 1 d d [7] $end "
                              "$var wire 2 e mem[3] $end $var wire 2 f f [0:-1] $end"),
                        "a[5] a[4] b[1] b[2] c[1] c[0] d[7] mem[3][1] mem[3][0] f[0] f[-1]\n");
    assert_string_equal(names("$var wire 1 a x $end $var wire 1 b x $end $var wire 1 c x $end"),
                        "x x#2 x#3\n");
}

TEST(vectors_are_padded_and_may_be_wide_or_in_pieces)
{
    assert_string_equal(
        measure(0,
                SCALE "$var wire 1 t t $end $var wire 70 w w $end $var wire 4 u u [1:4] $end\n"
                      "$var wire 1 p p [0] $end $var wire 1 q p [1] $end\n"
                      "#0 0t b0 w b0 u 0p 0q #1 1t b1 u 1q\n"
                      "b1011000000000000000000000000000000000000000000000000000000000000101 w #2",
                "state x.vcd 'w[69:62]' 'w[3:0]' u 'u[4]' p --trigger t")
            .out,
        "s,1,0x16,0x5,0x1,1,0x2\n");
    expect(HEAD "#0 b10 ! #1", "a,s,0,1,1,0,0,0,0\n",
           "x.vcd:4: a value is wider than its variable");
}

TEST(every_other_value_and_none_yet_are_unknown)
{
    expect(HEAD "#0 #1 x! #2 Z! #3 u! #4 W! #5 -! #6 1! #8", "a,s,0,8,2,2,1,0,6\n", "");
    assert_contains(
        measure(0, SCALE "$var wire 4 v v $end #0 bx1 v #3 b1 v #4", "activity x.vcd").out,
        "v[1],s,0,4,1,0,0,0,3\nv[0],s,0,4,4,4,1,0,0\n");
}

TEST(an_event_is_high_for_one_tick)
{
    expect(SCALE "$var event 1 ! a $end #0 $dumpvars 1! $end #2 1! #5 1! #8",
           "a,s,0,8,8,2,0.25,2,0\n", "");
}

/* As fst2vcd writes them: $dumpon is empty, and the values that it restates follow. */
TEST(an_event_that_is_only_restated_does_not_fire)
{
    expect(SCALE "$var event 1 ! a $end #0 $dumpvars 1! $end #1 1! #2 $dumpoff $end\n"
                 "#4 $dumpon $end 1! #5 $dumpoff $end #6 $dumpon $end 1! 1! #8 1! #10",
           "a,s,0,10,7,3,0.42857142857142855,2,0\n", "no data");
    expect(SCALE "$var event 1 ! a $end #0 $dumpvars $end #2 $dumpall $end 1! #4\n",
           "a,s,0,4,4,1,0.25,1,0\n", "");
}

/* A pipe gives every variable. Now and then changes share a line, or a value is unknown. */
TEST(passing_over_unwanted_variables_misses_no_change_and_no_damage)
{
    shell_run(0,
              "awk 'BEGIN { print \"$timescale 1s $end $var wire 1 1 a $end $var wire 4 b v $end\";"
              "  print \"$var wire 1 11 c $end $var wire 4 01 d $end $var wire 4 bb e $end\";"
              "  for (t = 0; t < 9000; t++) print \"#\" t \"\\n\" t %% 2 \"11\\nb1\" t %% 2 \" 01\""
              "    (t %% 997 ? \"\\n\" : \" \") (t %% 1499 ? t %% 3 %% 2 : \"x\") \"1\\nb1x "
              "bb\\nb\" t %% 5 %% 2 \" b\""
              "}' >x.vcd && cat x.vcd | pdu activity - a 'v[0]' --for 9h --format csv >truth && "
              "pdu activity x.vcd a 'v[0]' --format csv | diff truth - >&2");
    assert_contains(shell_run(2, "sed '40000s/.*/b11 0b/' x.vcd >y.vcd; pdu activity y.vcd a").err,
                    "y.vcd:40000: no $var declares the code \"0b\"");
    assert_contains(shell_run(2, "sed '40000s/.*/b12 bb/' x.vcd >y.vcd; pdu activity y.vcd a").err,
                    "y.vcd:40000: expected a value");
}

TEST(a_dump_that_reached_its_limit_is_cut_short)
{
    expect(HEAD
           "#0 0! #4 1! #8\n$comment Dump file limit (20000000000000 bytes) exceeded. $end\n#99\n",
           "a,s,0,8,8,4,0.5,1,0\n", "cut short at line 5 by the simulation's $dumplimit");
    expect(HEAD "#0 0! #4 1! $comment rate limit reached $end #8", "a,s,0,8,8,4,0.5,1,0\n", "");
}

TEST(zeros_in_place_of_the_end_are_a_cut)
{
    shell_run(0, "{ printf '" HEAD "#0 0! #4 1! #8\n#1'; head -c 400000 /dev/zero; } >x.vcd");
    expect(NULL, "a,s,0,8,8,4,0.5,1,0\n", "cut short at line 5");
    assert_contains(shell_run(2, "echo 6 >>x.vcd; pdu activity x.vcd").err, "a zero byte stands");
}

TEST(scopy_states_its_length_in_place_of_a_last_timestamp)
{
#define SCOPY(comment, scale)                         \
    "$comment " comment " Hz  $end $timescale " scale \
    " $end $var wire 1 ! a $end\n#0 0!\n#1 1!\n#3 0!\n"
    expect(SCOPY("8 samples acquired at 1", "1 s"), "a,s,0,8,8,2,0.25,1,0\n", "");
    expect(SCOPY("80 samples acquired at 1e+01", "1 s"), "a,s,0,8,8,2,0.25,1,0\n", "");
    expect(SCOPY("2000000 samples acquired at 0.3", "3.33333 s"),
           "a,s,0,6666660,6666660,6.66666,1e-06,1,0\n", "");
    expect(SCOPY("8 samples acquired at 0", "1 s") "#4\n", "a,s,0,4,4,2,0.5,1,0\n", "");
}

TEST(an_integer_of_one_bit_is_told_of)
{
    shell_write_text("x.vcd", SCALE "$var integer 1 ! a $end #0 0! #1 1! #2\n");
    assert_contains(shell_run(0, "pdu activity x.vcd").err, "only the lowest bit of integers");
}

TEST(fractions_of_the_timescale_make_the_tick_finer)
{
    expect(HEAD "#0 0! #3.2 1! #4.85 0! #8", "a,s,0,8,8,1.65,0.20625,1,0\n", "");
    assert_contains(shell_run(0, "pdu probes x.vcd").out, "10 ms");
    expect("$timezero 2 $end " SCALE "$var wire 1 ! a $end #0.5 0! #3.3000000000000003 1! #4.5",
           "a,s,2.5,4,4,1.2,0.3,1,0\n", "");
    expect("$timescale 100 as $end $var wire 1 ! a $end #0 0! #30 1! #40",
           "a,s,0,4e-15,4e-15,1e-15,0.25,1,0\n", "");
    shell_run(0, "{ printf '" HEAD
                 "#0 0! #0.5\n'; seq 99999 | sed 's/^/#/'; echo '#99999.875 1! #100000'; } >x.vcd");
    expect(NULL, "a,s,0,100000,100000,0.125,1.25e-06,1,0\n", "");
    assert_contains(shell_run(2, "sed -i 's/#0.5//' x.vcd; pdu activity x.vcd").err,
                    "x.vcd:100004: #99999.875 is finer than the timestamps at the start, which set "
                    "the tick; give --rate 1000 ");
    assert_string_equal(measure(0, NULL, "activity x.vcd --rate 1000").out,
                        "a,s,0,100000,100000,0.125,1.25e-06,1,0\n");
}

TEST(only_strings_that_are_true_or_false_are_wires)
{
    expect(SCALE "$var string 0 s state $end $var string 0 b done $end $var wire 1 sb clk $end\n"
                 "$var string 0 b alias $end $var string 0 m mixed $end $enddefinitions $end\n"
                 "#0 sidle s sfalse b b0 sb strue m #2 strue b smaybe m 1sb #8",
           "done,s,0,8,8,6,0.75,1,0\nclk,s,0,8,8,6,0.75,1,0\nalias,s,0,8,8,6,0.75,1,0\n", "");
    assert_contains(shell_run(2, "pdu activity x.vcd state").err, "a word of 32 bits");
}

TEST(pymtls_vectors_are_the_same_in_both_loops)
{
    shell_run(0, "{ echo '" SCALE "$var reg 4 ! v $end'; seq 0 2 98 | sed 's/.*/#&\\nb0b0101 "
                 "!\\n#&\\nb0b1100 !/'; echo '#100'; } >x.vcd");
    assert_contains(measure(0, NULL, "wordmap x.vcd v").out, "v,s,0,100,100,0xc,1");
}

TEST(dumpoff_makes_a_gap_whose_ends_are_no_edges)
{
    expect(HEAD "#0 0! #2 $dumpoff x! $end #6 $dumpon 1! $end #8", "a,s,0,8,4,2,0.5,0,0\n",
           "no data for 4 s from 2 s ($dumpoff)");

    const char *json = shell_run(0, "pdu activity x.vcd --interval 2s --format json").out;

    assert_contains(json, "\"covered\":0,\"active\":0,\"duty\":null");
    assert_contains(json, "{\"type\":\"gap\",\"unit\":\"s\",\"start\":2,\"length\":4,"
                          "\"reason\":\"$dumpoff\"}\n");
}

TEST(a_file_that_is_cut_short_is_measured_as_far_as_it_goes)
{
    static const char *const ends[] = { "#1",  "#",     "1",           "b10",
                                        "b1 ", "$dump", "$comment so", "$dumpall 1!\n" };

    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        shell_run(0, "printf %%s '" HEAD "#0 0! #10 1! #20\n%s' >x.vcd", ends[i]);
        expect(NULL, "a,s,0,20,20,10,0.5,1,0\n", "x.vcd is cut short at line 5");
    }
}

TEST(a_code_that_may_have_been_cut_off_sets_nothing)
{
    expect(SCALE "$var wire 1 ! a $end $var real 1 !! v $end #0 0! #8 1!", "a,s,0,8,8,0,0,0,0\n",
           "cut short");
}

TEST(damage_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        { HEAD "#5 0!\n#4\n#6\n", "x.vcd:5: time runs backwards, to #4" },
        { HEAD "#0\n\n1?\n#6\n", "x.vcd:6: no $var declares the code \"?\"" },
        { HEAD "#0\n#1,5\n", "x.vcd:5: \"#1,5\" is not a timestamp" },
        { HEAD "#0\n#18446744073709551615\n", "x.vcd:5: #18446744073709551615 is over the limit" },
        { HEAD "#0\nb12 !\n", "x.vcd:5: expected a value or a timestamp, but found \"b12\"" },
        { HEAD "#0 0! #1\n" HEAD, "x.vcd:5: $timescale cannot stand among the changes" },
        { HEAD, "has declarations, but no values" },
        { SCALE "$enddefinitions $end #0\n", "declares no wires" },
        { "$timescale 1 parsec $end\n", "x.vcd:1: \"1 parsec\" is not a timescale" },
        { SCALE "$var wire 1 ! a\n$var wire 1 b b $end\n", "x.vcd:3: $var has no $end" },
        { SCALE "$var wire 1 ! $end\n", "x.vcd:2: a $var needs a type, a width" },
        { SCALE "$var wire 1 ! a $end\n$var wire 2 ! b $end\n", "x.vcd:3: the code \"!\" was" },
        { "$timezero soon $end\n", "x.vcd:1: $timezero takes a whole number" },
        { SCALE "$var port 1 <0 a $end\n", "extended VCD" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct shell_result result = measure(2, cases[i][0], "activity x.vcd");

        assert_contains(result.err, cases[i][1]);
        assert_string_equal(result.out, "");
    }
}

TEST(damage_far_into_a_file_has_its_line_and_keeps_the_intervals_before)
{
    shell_run(0, "{ printf '" HEAD
                 "'; seq 0 99999 | sed 's/.*/#&\\n1!/'; echo '#7'; seq 99; } >x.vcd");

    struct shell_result result = measure(2, NULL, "activity x.vcd --interval 60000s");

    assert_contains(result.err, "x.vcd:200004: time runs backwards");
    assert_string_equal(result.out, "a,s,0,60000,60000,60000,1,0,0\n");
}

TEST(random_damage_gives_a_result_or_a_message)
{
    static const char letters[] = "01xb#$ \n[]:!-9r\0\xff";
    static const char ok[] =
        SCALE "$scope module m $end $var wire 1 ! a $end $var wire 70 v v [69:0] $end\n"
              "$var event 1 e e $end $upscope $end $enddefinitions $end\n"
              "#0 $dumpvars 0! bx v $end #10 1! b101 v 1e #20 $dumpoff x! $end\n"
              "#30 $dumpon 0! b1 v $end #40 1! b11 v #50 0! b111 v #60 1! b1111 v #70 0! b0 v\n"
              "#80 1! b10 v #90 0! b100 v #100 1! b1000 v #110 0! b10000 v #120 1! #130 0!\n";
    struct chance chance = { 1 };

    for (int round = 0; round < 100; round++) {
        char text[sizeof ok];
        size_t size =
            chance_one_in(&chance, 4) ? chance_below(&chance, sizeof text) : sizeof text - 1;

        memcpy(text, ok, sizeof text);
        for (uint64_t count = chance_size(&chance, 2); count > 0; count--) {
            size_t place = chance_below(&chance, sizeof text);

            text[place] = CHANCE_PICK(&chance, letters);
        }
        shell_write("x.vcd", text, size);

        struct shell_result result = shell_run(-1, "exec pdu activity x.vcd");

        REQUIRE(result.status == 0 ? *result.out
                                   : result.status == 2 && strstr(result.err, "x.vcd"),
                "round %d: status %d, %s", round, result.status, result.err);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_one_pulse_measures_the_same),
        cmocka_unit_test(utf16_of_either_order_is_read_from_files_pipes_and_gzip),
        cmocka_unit_test(time_runs_from_the_first_timestamp_to_the_last),
        cmocka_unit_test(idle_time_costs_nothing_even_past_63_bits),
        cmocka_unit_test(scopes_ranges_and_repeats_make_the_names),
        cmocka_unit_test(vectors_are_padded_and_may_be_wide_or_in_pieces),
        cmocka_unit_test(every_other_value_and_none_yet_are_unknown),
        cmocka_unit_test(an_event_is_high_for_one_tick),
        cmocka_unit_test(an_event_that_is_only_restated_does_not_fire),
        cmocka_unit_test(passing_over_unwanted_variables_misses_no_change_and_no_damage),
        cmocka_unit_test(a_dump_that_reached_its_limit_is_cut_short),
        cmocka_unit_test(zeros_in_place_of_the_end_are_a_cut),
        cmocka_unit_test(scopy_states_its_length_in_place_of_a_last_timestamp),
        cmocka_unit_test(an_integer_of_one_bit_is_told_of),
        cmocka_unit_test(fractions_of_the_timescale_make_the_tick_finer),
        cmocka_unit_test(only_strings_that_are_true_or_false_are_wires),
        cmocka_unit_test(pymtls_vectors_are_the_same_in_both_loops),
        cmocka_unit_test(dumpoff_makes_a_gap_whose_ends_are_no_edges),
        cmocka_unit_test(a_file_that_is_cut_short_is_measured_as_far_as_it_goes),
        cmocka_unit_test(a_code_that_may_have_been_cut_off_sets_nothing),
        cmocka_unit_test(damage_is_refused_with_its_line),
        cmocka_unit_test(damage_far_into_a_file_has_its_line_and_keeps_the_intervals_before),
        cmocka_unit_test(random_damage_gives_a_result_or_a_message),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
