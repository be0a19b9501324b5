/* Whole designs: pdu toggles, SAIF, and activity of more probes than the panel holds. */
#include "base/buffer.h"
#include "tests/support/chance.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { WORDS = 150 };

static int set_up(void **state)
{
    struct buffer text = { 0 };

    if (shell_set_up(state) != 0)
        return -1;
    shell_write_text("a.vcd",
                     "$timescale 10ns $end $scope module top $end $var wire 1 ! clk $end\n"
                     "$scope module u10 $end $var wire 1 ! clk $end $var wire 1 % \\a.b $end\n"
                     "$upscope $end $scope module u2 $end $var wire 3 & q [2:0] $end\n"
                     "$upscope $end $var wire 1 ( en $end $upscope $end $enddefinitions $end\n"
                     "#0 0! x% b0x0 & x( #5 1! 0( #10 0! b001 & #20 1( 1! #50 0( b0x0 & #60 1(\n"
                     "#100\n");
    buffer_add_text(&text, "$timescale 1ns $end\n");
    for (int i = 0; i < WORDS; i++)
        buffer_printf(&text, "$scope module u%d $end $var wire 32 w%d q $end $upscope $end\n", i,
                      i);
    buffer_add_text(&text, "$enddefinitions $end\n");
    for (int step = 0; step < 3 * WORDS; step++)
        buffer_printf(&text, "#%d b%s w%d\n", step / WORDS * 10, step / WORDS == 1 ? "101" : "0",
                      step % WORDS);
    buffer_add_text(&text, "#40\n");
    shell_write("many.vcd", text.bytes, text.size);
    buffer_free(&text);
    return 0;
}

TEST(each_bit_has_its_edges_and_times)
{
    assert_string_equal(shell_run(0, "pdu toggles a.vcd en q --format csv | cut -d, -f3,8-").out,
                        "signal,rises,falls,high,low,unknown\ntop.en,2,1,7e-07,2.5e-07,5e-08\n"
                        "top.u2.q[2],0,0,0,1e-06,0\ntop.u2.q[1],0,0,0,4e-07,6e-07\ntop.u2.q[0],1,1,"
                        "4e-07,6e-07,0\n");
    assert_contains(shell_run(2, "pdu toggles a.vcd 'en & clk'").err, "takes probes");
    shell_run(1, "pdu toggles a.vcd q --expect 'rises > 0'");
}

TEST(the_picture_sums_up_by_scope)
{
    const char *picture = shell_run(0, "pdu toggles a.vcd | tr -d '\\200-\\377' | tr -s ' '").out;

    assert_contains(picture, " top 7 57.1% 3 2 11\n u2 3 33.3% 2 1 2\n u10 2 50.0% 1 1 3\n");
    assert_contains(picture, "Never moved: 3 bits\n top.u10.\\a.b\n top.u2.q[2:1]\n");
    assert_contains(picture, "Unknown at the end: 2 bits\n top.u10.\\a.b\n top.u2.q[1]\n");
    assert_contains(picture, " 3 top.clk, and 1 alike\n");
}

TEST(saif_has_each_scope_once)
{
    shell_write_text("a.saif", "module top;\n");
    assert_contains(shell_run(2, "pdu toggles a.vcd --saif a.saif").err, "--force");
    shell_run(0, "pdu toggles a.vcd en --saif a.saif --force");
    shell_run(0, "pdu toggles a.vcd --interval 70ns --saif a.saif");

    const char *saif = shell_run(0, "tr -s ' \\n' ' ' <a.saif").out;

    assert_contains(saif,
                    "(TIMESCALE 10 ns) (DURATION 100) (INSTANCE top (NET (clk (T0 15) (T1 85) "
                    "(TX 0) (TC 3) (IG 0)) (en (T0 25) (T1 70) (TX 5) (TC 3) (IG 0)) ) "
                    "(INSTANCE u2 (NET (q\\[2\\] (T0 100)");
    assert_contains(saif, "(a\\.b (T0 0) (T1 0) (TX 100) (TC 0) (IG 0)) ) ) ) ) ");
    assert_contains(shell_run(2, "pdu toggles a.vcd --clock top.clk --saif b.saif").err, "seconds");
    assert_contains(shell_run(2, "pdu toggles a.vcd --saif a.vcd").err, "the source itself");
    assert_contains(
        shell_run(
            0, "printf 0101 | pdu toggles - D0 --raw 8 --rate 12MHz --saif c.saif >out; cat c.saif")
            .out,
        "(TIMESCALE 1 ps)\n(DURATION 333333)\n(INSTANCE top\n");
}

TEST(a_pattern_without_a_dot_looks_in_every_scope)
{
    assert_string_equal(shell_run(0, "pdu activity a.vcd 'c?k' '?' --format csv | cut -d, -f3").out,
                        "signal\ntop.clk\ntop.u10.clk\ntop.u10.\\a.b\n");
    assert_contains(shell_run(0, "pdu activity a.vcd '*.q' --format csv").out, "top.u2.q[1]");
}

TEST(activity_and_diskettes_take_more_probes_than_the_panel)
{
    const char *sum = "awk -F, '{ n++; pulses += $10 } END { print n - 1, pulses }'";

    assert_string_equal(
        shell_run(0, "pdu activity many.vcd '*' '!u7.q[0]' --record many.dsk --format csv | %s",
                  sum)
            .out,
        "4801 301\n");
    assert_string_equal(shell_run(0, "pdu activity many.dsk --format csv | %s", sum).out,
                        "4801 301\n");
    assert_string_equal(shell_run(0, "pdu activity many.vcd | grep -c '^  u.*q'").out, "4800\n");
    shell_run(0, "pdu toggles many.vcd --interval 15ns --record t.dsk >out");
    shell_run(0,
              "pdu toggles many.vcd | tail -n +2 >a && pdu toggles t.dsk | tail -n +2 | cmp - a");
    assert_contains(shell_run(0, "pdu report t.dsk").err, "\"pdu toggles\" sums it up");
    assert_string_equal(shell_run(0, "sqlite3 t.dsk 'select sum(falls) from toggle'").out, "300\n");
}

/* Named probes go through the panel, and so are a second opinion. */
TEST(samples_of_any_size_are_counted_as_the_panel_does)
{
    static const unsigned widths[] = { 8, 24, 136, 256, 264, 1000 };
    static uint8_t noise[300000];
    struct chance chance = { 18 };

    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = i > 150000 && i < 290000 ? 0xff : (uint8_t)chance_bits(&chance);
    shell_write("noise", noise, sizeof noise);
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        shell_run(
            0,
            "a() { head -c %zu noise | pdu activity - \"$@\" --raw %u --rate 1MHz --format csv; }\n"
            "a 'D*' >plain && a $(seq -f D%%g 0 %u) | cmp - plain",
            sizeof noise / (widths[i] / 8) * (widths[i] / 8), widths[i], widths[i] - 1);
}

TEST(toggles_of_two_runs_are_compared)
{
    shell_run(0,
              "pdu toggles a.vcd en --record en.dsk && pdu compare en.dsk a.vcd --tolerance 1%%");
    shell_run(1, "pdu compare en.dsk a.vcd --start 300ns --tolerance 1%%");
    shell_run(0, "pdu toggles a.vcd --record all.dsk && pdu compare all.dsk a.vcd --tolerance 1%%");
    shell_run(1, "sed 's/x%%/0%%/' a.vcd >b.vcd && pdu compare all.dsk b.vcd --tolerance 1%%");
}

TEST(a_late_start_knows_the_level_before_an_unknown)
{
    shell_write_text("x.vcd", "$timescale 1 s $end $var wire 1 ! a $end $enddefinitions $end\n"
                              "#0 0! #10 x! #30 1! #40\n");
    assert_string_equal(
        shell_run(0, "pdu toggles x.vcd --start 20s --format csv | tail -1 | cut -d, -f8,9").out,
        "1,0\n");
}

TEST(a_bit_counts_once_however_it_is_chosen)
{
    static const char bits[] = "--format csv | tail -n +2 | cut -d, -f3 | xargs";

    assert_string_equal(shell_run(0, "pdu toggles a.vcd 'q[1:0]' q --record q.dsk %s", bits).out,
                        "top.u2.q[1] top.u2.q[0] top.u2.q[2]\n");
    assert_string_equal(shell_run(0, "pdu toggles q.dsk q %s", bits).out,
                        "top.u2.q[1] top.u2.q[0] top.u2.q[2]\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_bit_has_its_edges_and_times),
        cmocka_unit_test(the_picture_sums_up_by_scope),
        cmocka_unit_test(saif_has_each_scope_once),
        cmocka_unit_test(a_pattern_without_a_dot_looks_in_every_scope),
        cmocka_unit_test(activity_and_diskettes_take_more_probes_than_the_panel),
        cmocka_unit_test(samples_of_any_size_are_counted_as_the_panel_does),
        cmocka_unit_test(toggles_of_two_runs_are_compared),
        cmocka_unit_test(a_late_start_knows_the_level_before_an_unknown),
        cmocka_unit_test(a_bit_counts_once_however_it_is_chosen),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
