/* Functions of words, wide words and signs, wherever they go. The engine's model tests the rest. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define VALUES " --format csv | tail -n +2 | cut -d, -f8- | paste -s -d ' '"
#define LAST " --format csv | tail -n +2 | sed 's/.*,//' | paste -s -d ' '"
#define TOP "0x200000000000000000000000000000005"

/* `w` has 130 bits and `huge` 4,096. `n` goes -2, 3, x, 3. */
static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_run(0, "printf '%%s\\n' '$timescale 1 s $end $var wire 1 c clk $end'"
                 " '$var wire 130 w w $end $var wire 4096 h huge $end $var integer 4 n n $end'"
                 " '$enddefinitions $end #0 0c b0 w b0 h b1110 n'"
                 " \"#10 1c b1$(printf %%0126d 0)101 w b1$(printf %%04094d 0)1 h b11 n #15 0c\""
                 " \"#20 1c bx$(printf %%0129d 0) w bx n #25 0c #30 1c b11 w b11 n #40\" >w.vcd");
    return 0;
}

static const char *pdu(const char *arguments)
{
    return shell_run(0, "pdu %s", arguments).out;
}

static const char *active(const char *signals)
{
    return shell_run(0, "pdu activity w.vcd %s --format csv | tail -n +2 | cut -d, -f8 | xargs",
                     signals)
        .out;
}

TEST(wide_words_are_compared_and_counted)
{
    assert_string_equal(active("'w == " TOP "' 'w > 3' 'signed(w) < -1' 'ones(huge) == 2' "
                               "'huge > w' 'changed(huge)' 'w[129:100] + 1 == 1'"),
                        "10 10 10 30 20 1 20\n");
    assert_string_equal(active("'w == 680564733841876926926749214863536422917'"), "10\n");
    assert_contains(shell_run(2, "pdu wordmap w.vcd w").err, "130 bits, more than the 64");
    assert_contains(shell_run(2, "pdu activity w.vcd 'w + 1 > 0'").err, "more than the 64");
}

TEST(a_wide_state_is_whole_in_records_diskettes_and_waveforms)
{
    assert_string_equal(pdu("state w.vcd w --trigger clk --count 3 --record w.dsk" LAST),
                        TOP " x 0x3\n");
    assert_string_equal(pdu("play w.dsk --type state" LAST), TOP " x 0x3\n");
    pdu("capture w.vcd copy.vcd clk w");
    assert_string_equal(pdu("state copy.vcd w --trigger clk --count 3" LAST), TOP " x 0x3\n");
    assert_contains(pdu("state w.vcd w --trigger clk | tr -d ' \\n'"), "w" TOP);
    assert_string_equal(pdu("state w.vcd huge --trigger clk" LAST " | tr -s 0"), "0x801\n");
    assert_contains(shell_run(2, "pdu state w.vcd w --trigger clk --expect 'w == 5'").err,
                    "up to 64 bits");
}

TEST(an_integer_is_signed_and_its_record_has_its_bits)
{
    assert_string_equal(active("'n < 0' 'n == -2' 'n == 0xe' 'n[3:0] > 7' 'n - 3 == -5'"),
                        "10 10 10 10 10\n");
    assert_string_equal(pdu("wordmap w.vcd n" VALUES), "x,1,10 0x3,2,20 0xe,1,10\n");
    pdu("state w.vcd 'prev(n)' --trigger clk --expect 'prev(n) < 0' --expect 'prev(n) >= -2' "
        "--expect 'prev(n) == 0xe' --expect 'prev(n) != -3'");
    shell_run(1, "pdu state w.vcd 'prev(n)' --trigger clk --expect 'prev(n) > 0'");
}

TEST(changes_at_neighbouring_ticks_are_events_of_their_own)
{
    assert_string_equal(pdu("wordmap test: high --on 'changed(count)' --for 1ms" VALUES),
                        "0x1,999\n");
}

TEST(the_library_and_programs_have_the_same_forms)
{
    shell_write_text("w.sig", "word step = count - prev(count)\n"
                              "signal full = count == 8'hff # it's full\n"
                              "activity full count==8'd1 'count < 8'h10' --interval 1ms\n");
    pdu("record test: all.dsk --for 256us --library w.sig");
    assert_string_equal(pdu("play all.dsk --format csv | cut -d, -f3,8"),
                        "signal,active\nfull,1e-06\ncount==8'd1,1e-06\ncount < 8'h10,1.6e-05\n");
    pdu("signals define rest 'count - walk' --library w.sig");
    assert_string_equal(pdu("wordmap test: step --for 300us --library w.sig" VALUES),
                        "x,1,1e-06 0x1,2,0.000298 0x101,1,1e-06\n");
    shell_write_text("w.mp", "wait count + 1 == 8'hc9 && ~pulse\n"
                             "print now, read(signed(count)), read(ones(count)), read(rest)\n"
                             "print read(15 - count), read(hold(count, on: pulse, latch: after))\n"
                             "print level(count == 8'b11xx_1000), level(signed(count) < -1)\n");
    assert_string_equal(pdu("run w.mp test: --library w.sig"),
                        "200 µs -56 3 199\n-185 193\ntrue true\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_words_are_compared_and_counted),
        cmocka_unit_test(a_wide_state_is_whole_in_records_diskettes_and_waveforms),
        cmocka_unit_test(an_integer_is_signed_and_its_record_has_its_bits),
        cmocka_unit_test(changes_at_neighbouring_ticks_are_events_of_their_own),
        cmocka_unit_test(the_library_and_programs_have_the_same_forms),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
