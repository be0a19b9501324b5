/* Displays with clocks of their own, against each one measured alone under that --clock. */
#include "base/buffer.h"
#include "tests/support/chance.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { TICKS = 30005 };

#define FIFO "req --to ack --pair fifo"
#define RESULTS "--format json | sed '1d; s/\"display\":[0-9]*,//'"

/* The last has no clock. */
static const char *const displays[] = {
    "spectrum req --to ack --pair fifo --clock clk_a --worst 3 --bin 2",
    "spectrum valid --period --clock clk_b --interval 700",
    "activity valid 'valid & ready' --clock clk_b",
    "history 'prev(data) == 3' --clock '!clk_b' --interval 100",
    "wordmap data --on valid --clock clk_b",
    "state data --trigger 'valid & data == 3' --clock clk_b --count 10000",
    "decode 'stream(valid, ready, data: data)' --clock clk_b",
    "toggles 'da*' tb.valid --clock clk_a",
    "activity valid req",
};

/* clk_a rises at the very last tick, and clk_b stands still for a while. */
static void add_changes(struct buffer *text, struct chance *chance, int tick, int *waiting)
{
    buffer_printf(text, "#%d\n", tick);
    if (tick % 5 == 0)
        buffer_printf(text, "%da\n", tick / 5 % 2);
    if (tick % 10 == 5 && tick > 30) {
        int request = chance_one_in(chance, 3);
        int answer = *waiting > 0 && chance_one_in(chance, 2);

        *waiting += request - answer;
        buffer_printf(text, "%dq\n%dk\n", request, answer);
    }
    if (tick % 7 != 3 || tick / 5000 == 2)
        return;
    buffer_printf(text, "%db\n%cv\n%cw\nb", tick / 7 % 2, "00111x"[chance_below(chance, 6)],
                  "01"[chance_below(chance, 2)]);
    for (int bit = 0; bit < 3; bit++)
        buffer_printf(text, "%c", chance_one_in(chance, 40) ? 'x' : "01"[chance_below(chance, 2)]);
    buffer_add_text(text, " d\n");
}

static int set_up(void **state)
{
    struct chance chance = { 1 };
    struct buffer text = { 0 };
    int waiting = 0;

    if (shell_set_up(state) != 0)
        return -1;
    buffer_add_text(&text,
                    "$timescale 1ns $end $scope module tb $end $var wire 1 a clk_a $end\n"
                    "$var wire 1 b clk_b $end $var wire 1 q req $end $var wire 1 k ack $end\n"
                    "$var wire 1 v valid $end $var wire 1 w ready $end\n"
                    "$var wire 3 d data $end $var wire 1 z idle $end $upscope $end\n"
                    "$enddefinitions $end\n#0\n0z\n");
    for (int tick = 0; tick <= TICKS; tick++)
        if (tick % 5 == 0 || tick % 7 == 3)
            add_changes(&text, &chance, tick, &waiting);
    shell_write("d.vcd", text.bytes, text.size);
    text.size = 0;
    for (size_t i = 0; i < COUNT_OF(displays); i++)
        buffer_printf(&text, "%s\n", displays[i]);
    shell_write("all.sig", text.bytes, text.size);
    shell_run(0, "pdu record d.vcd all.dsk --library all.sig");
    buffer_free(&text);
    return 0;
}

TEST(one_pass_gives_what_each_display_gives_alone)
{
    for (size_t i = 0; i < COUNT_OF(displays); i++)
        shell_run(0,
                  "run() { eval \"pdu $(sed -n '%zus/ / '$1' /p' all.sig)\" " RESULTS "; }\n"
                  "run d.vcd >alone && test -s alone && run all.dsk | diff alone - &&\n"
                  "pdu play all.dsk --display %zu " RESULTS " | diff alone -",
                  i + 1, i + 1);
}

TEST(a_gap_cuts_a_transfer_once)
{
    shell_write_text("gap.vcd",
                     "$timescale 1ns $end $var wire 1 c clk $end $var wire 1 v valid $end\n"
                     "$var wire 1 r ready $end $enddefinitions $end\n"
                     "#0 0c 1v 0r #5 1c #10 0c #15 1c #20 $dumpoff xc xv xr $end\n"
                     "#40 $dumpon 0c 1v 1r $end #45 1c #50 0c #55 1c #60\n");
    shell_write_text("gap.sig", "decode 'stream(valid, ready)' --clock clk\n");
    shell_run(0, "pdu record gap.vcd gap.dsk --library gap.sig &&\n"
                 "run() { pdu decode $1 'stream(valid, ready)' --clock clk " RESULTS
                 " | grep -v gap; }\n"
                 "run gap.vcd >alone && grep -q 'error.:.cut' alone && run gap.dsk | diff alone -");
}

TEST(a_pipe_of_samples_gives_the_same)
{
    shell_write_text("raw.sig", "wordmap 'D[3:1]' --clock D0\nactivity D0\n");
    shell_run(0, "run() { c=$1; shift; cat d.vcd | pdu $c - \"$@\" --raw 8 --rate 1MHz; }\n"
                 "run record raw.dsk --library raw.sig && pdu play raw.dsk --display 1 " RESULTS
                 " >both && test -s both && run wordmap 'D[3:1]' --clock D0 " RESULTS
                 " | diff both -");
}

TEST(the_run_s_intervals_and_range_are_in_the_source_s_time)
{
    shell_run(0,
              "pdu record d.vcd part.dsk --library all.sig --interval 1us --start 2us --for 20us");
    shell_run(0,
              "pdu spectrum d.vcd " FIFO " --clock clk_a --bin 2 --start 200 --for 2000 " RESULTS
              " >alone && pdu spectrum part.dsk " FIFO " --clock clk_a " RESULTS " | diff alone -");
    assert_contains(shell_run(0, "pdu play part.dsk --display 1 --seek 21us --format csv").out,
                    "\nspectrum,1,req,cycles,2100,100,100,");
    assert_contains(shell_run(0,
                              "pdu spectrum part.dsk " FIFO " --clock clk_a --start 3us --for 2us "
                              "--format csv")
                        .out,
                    ",cycles,500,200,200,");
}

/* The probe that it connects late has the file read again. */
TEST(a_program_records_them_too)
{
    shell_write_text("one.sig", "activity valid --clock clk_b\n");
    shell_write_text("p.mp", "sleep 7003ns\nprint activity(idle, 1us).duty\nsleep 1ms\n");
    shell_run(0, "pdu run p.mp d.vcd --library one.sig --interval 1us --record p.dsk &&\n"
                 "run() { pdu activity $1 valid --clock clk_b " RESULTS "; }\n"
                 "run d.vcd >alone && run p.dsk | diff alone -");
}

TEST(intervals_in_cycles_are_joined)
{
    shell_run(0, "run() { pdu history $1 'prev(data) == 3' --clock '!clk_b' --interval 300 " RESULTS
                 "; }\nrun d.vcd >alone && run all.dsk | diff alone -");
}

TEST(a_diskette_that_was_continued_loses_no_cycles)
{
    shell_run(0, "cp all.dsk twice.dsk && pdu record d.vcd twice.dsk --library all.sig --append");
    assert_string_equal(
        shell_run(0, "pdu spectrum twice.dsk " FIFO
                     " --clock clk_a --format csv | grep -c 'spectrum,.*,cycles,0,3001,'")
            .out,
        "2\n");
}

TEST(reports_and_comparisons_keep_the_units_apart)
{
    const char *text = shell_run(0, "pdu report all.dsk | tr -s ' '").out;

    assert_contains(text, "\n valid clock clk_b ");
    assert_contains(text, " Coverage 100%\n");
    assert_contains(text, " cycles cycle ");
    text = shell_run(0, "pdu compare all.dsk d.vcd --tolerance 0%% --format csv").out;
    assert_contains(text, "req to ack pair fifo clock clk_a,spectrum,max,cycles,");
    assert_contains(text, "\ncomparison,valid,activity,duty,s,");
}

TEST(a_bound_is_in_the_unit_of_its_display)
{
    shell_write_text("gate.sig", "spectrum " FIFO " --clock clk_a --expect 'max < 2'\n"
                                 "spectrum valid --expect 'max < 1s'\n");

    const char *err = shell_run(1, "pdu record d.vcd gate.dsk --library gate.sig").err;

    assert_contains(err, " cycles, for req to ack pair fifo clock clk_a, at cycle ");
    assert_contains(err, " --clock clk_a ");
    shell_run(0, "pdu play gate.dsk --expect 'req max < 1000' --expect 'valid max < 1s'");
    assert_contains(shell_run(2, "pdu play gate.dsk --expect 'max < 1s'").err, "counts in cycles");
    assert_contains(shell_run(0, "pdu play gate.dsk --find 'req max > 2' --format csv").out,
                    ",req,cycles,");
}

TEST(what_cannot_be_right_is_refused)
{
    static const char *const cases[][3] = {
        { "activity valid --clock clk_a", "--clock clk_b", "leave out the run's --clock" },
        { "activity valid --clock clk_a", "--resample 1GHz", "leave out the run's --resample" },
        { "activity valid --clock clk_a", "--metrics 0", "--metrics are in seconds" },
        { "activity valid --clock clk_a --interval 1us", "", "must be a bare number" },
        { "activity tb.clk_a --clock clk_a", "", "clock" },
        { "activity valid --clock nothing", "", "bad.sig:1: --clock: " },
        { "state data --trigger valid --clock idle", "", "\"idle\" never rises" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_write_text("bad.sig", cases[i][0]);
        assert_contains(
            shell_run(2, "pdu record d.vcd bad.dsk --force --library bad.sig %s", cases[i][1]).err,
            cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_pass_gives_what_each_display_gives_alone),
        cmocka_unit_test(a_gap_cuts_a_transfer_once),
        cmocka_unit_test(a_pipe_of_samples_gives_the_same),
        cmocka_unit_test(the_run_s_intervals_and_range_are_in_the_source_s_time),
        cmocka_unit_test(a_program_records_them_too),
        cmocka_unit_test(intervals_in_cycles_are_joined),
        cmocka_unit_test(a_diskette_that_was_continued_loses_no_cycles),
        cmocka_unit_test(reports_and_comparisons_keep_the_units_apart),
        cmocka_unit_test(a_bound_is_in_the_unit_of_its_display),
        cmocka_unit_test(what_cannot_be_right_is_refused),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
