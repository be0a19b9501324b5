/* What the operator's keys do to the measurements and the library. */
#include <math.h>

#include "base/text.h"
#include "pdu/console/session/preview.h"
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define RIG "rig.vcd --library rig.sig"

static struct desk *open_rig(const char *line)
{
    desk_write_rig();

    struct desk *desk = desk_open(line);

    desk_settle(desk);
    return desk;
}

static const char *screen_of(struct desk *desk)
{
    desk_screen(desk, 80, 24, false);
    desk_settle(desk);
    return desk_screen(desk, 80, 24, false);
}

static const char *refusal(struct desk *desk, const char *line)
{
    static struct error err;

    REQUIRE(!orders_obey(desk, line, &err), "\"%s\" was obeyed", line);
    return err.text;
}

static void obey(struct desk *desk, const char *line)
{
    struct error err;

    REQUIRE(orders_obey(desk, line, &err), "%s", err.text);
}

TEST(the_console_agrees_with_the_commands)
{
    struct desk *desk = open_rig(RIG);
    const struct spectrum *run =
        reading_spectrum(screen_reading(desk->screen, DISPLAY_SPECTRUM), 1);
    const struct summary *waiting = &screen_reading(desk->screen, DISPLAY_HISTORY)->series[0].run;

    assert_contains(shell_run(0, "pdu spectrum " RIG " rig.req --to rig.ack --format json").out,
                    label_printf("\"count\":%" PRIu64 ",\"min\":%s,", run->count,
                                 units_exact((double)run->min / 1e6).text)
                        .text);
    assert_contains(shell_run(0, "pdu activity " RIG " waiting --format json").out,
                    label_printf("\"duty\":%s,\"pulses\":3000",
                                 units_exact(summary_mean(waiting, MEASURE_DUTY)).text)
                        .text);
    desk_close(desk);
}

TEST(the_next_start_looks_as_the_operator_left_it)
{
    struct desk *desk = open_rig(RIG);

    desk_type(desk, "s/ack\n ←↓\n\x1b\x1b");
    assert_contains(screen_of(desk), "pulses");

    char *left = memory_text(screen_of(desk));

    desk_close(desk);
    desk = desk_open(RIG);
    assert_string_equal(screen_of(desk), left);
    assert_contains(shell_run(0, "cat rig.sig").out,
                    "/rig.vcd]\nactivity rig.cpu rig.dma rig.req waiting blocked rig.error rig.ack "
                    "--measure pulses\n");
    assert_contains(shell_run(0, "cat rig.sig").out, "!rig.ack  # for the bus\n");
    free(left);
    desk_close(desk);
}

TEST(a_form_keeps_the_expectations_of_its_display)
{
    shell_write_text("gate.sig", "spectrum pulse --expect 'max < 1ms'\n");

    struct desk *desk = desk_open("test: --for 1ms --library gate.sig");

    desk_type(desk, "4s↓↓\n");
    desk_close(desk);
    assert_contains(shell_run(0, "cat gate.sig").out, "--period --expect 'max < 1ms'");
}

TEST(a_wrong_field_keeps_its_text_and_changes_nothing)
{
    struct desk *desk = open_rig(RIG);

    shell_run(0, "cp rig.sig before.sig");
    desk_type(desk, "4s↓\nrig.rek↓");
    assert_contains(screen_of(desk), "! rig.rek");
    assert_contains(screen_of(desk), "\"rig.req\"");
    shell_run(0, "cmp rig.sig before.sig");
    desk_type(desk, "\nrig.cp\t\n↓\n\n");
    assert_contains(screen_of(desk), "spectrum rig.cpu --bin 10us");
    desk_close(desk);
}

TEST(changing_one_display_keeps_the_results_of_the_others)
{
    struct desk *desk = desk_open("sim:mm1 --library none.sig");
    struct pollfd watch[2];

    while (reading_spectrum(screen_reading(desk->screen, DISPLAY_SPECTRUM), 1)->count < 500)
        poll(watch, COUNT_OF(watch), session_step(&desk->session, watch) > 0);

    uint64_t timed = reading_spectrum(screen_reading(desk->screen, DISPLAY_SPECTRUM), 1)->count;

    obey(desk, "activity job.done");
    desk_type(desk, "4xy+");
    assert_true(reading_spectrum(screen_reading(desk->screen, DISPLAY_SPECTRUM), 1)->count >=
                timed);
    assert_int_equal(screen_reading(desk->screen, DISPLAY_ACTIVITY)->intervals, 0);
    desk_close(desk);
}

TEST(results_that_cannot_be_measured_again_are_never_cleared)
{
    desk_write_rig();
    shell_run(0, "mkfifo fifo");

    pid_t writer = shell_start("exec cat rig.vcd >fifo");
    struct desk *desk = desk_open("fifo --library rig.sig");

    desk_settle(desk);
    desk_type(desk, "+4<x");
    assert_contains(refusal(desk, "activity rig.cpu"), "not running");
    assert_contains(screen_of(desk), "timed 3,000");
    assert_int_equal(screen_reading(desk->screen, DISPLAY_ACTIVITY)->series->run.count.pulses,
                     3000);
    desk_close(desk);
    shell_finish(writer, 0);
}

TEST(settings_stay_with_their_source_and_clock)
{

    struct desk *desk = open_rig(RIG " --for 100ms");

    obey(desk, "clock rig.req");
    obey(desk, "clock");
    desk_type(desk, "4");
    assert_contains(screen_of(desk), "from rig.req to rig.ack");
    assert_int_equal(desk->session.station.model->status.cursor, 100000);
    shell_run(0, "cp rig.vcd 'other [1] #2.vcd'");
    obey(desk, "source 'other [1] #2.vcd'");
    desk_settle(desk);
    obey(desk, "spectrum rig.cpu");
    assert_contains(screen_of(desk), "timed 3,000");
    obey(desk, "restart");
    assert_contains(screen_of(desk), "pulse widths of rig.cpu");
    desk_close(desk);
}

TEST(a_definition_that_another_console_changed_is_taken_in_whole)
{
    struct desk *desk = open_rig(RIG);

    shell_run(0, "pdu signals redefine waiting rig.error --library rig.sig");
    desk_type(desk, "4x");
    desk_settle(desk);
    assert_int_equal(screen_reading(desk->screen, DISPLAY_HISTORY)->series[0].run.count.pulses, 1);
    desk_close(desk);
}

TEST(a_new_definition_reaches_the_displays_that_use_it)
{
    struct desk *desk = open_rig(RIG);

    obey(desk, "redefine waiting rig.error");
    desk_settle(desk);
    assert_int_equal(screen_reading(desk->screen, DISPLAY_HISTORY)->series[0].run.count.pulses, 1);
    obey(desk, "rename waiting stuck");
    assert_string_equal(screen_reading(desk->screen, DISPLAY_HISTORY)->plan->columns.items[0].name,
                        "stuck");
    assert_contains(shell_run(0, "cat rig.sig").out, "signal blocked = stuck & rig.dma\n");
    assert_contains(refusal(desk, "remove stuck"), "still used");
    assert_contains(refusal(desk, "redefine stuck rig.op"), "no longer work");
    assert_contains(refusal(desk, "define other rig.nothing"), "no signal");
    assert_contains(refusal(desk, "define rig.req rig.ack"), "probe of this name");
    assert_contains(refusal(desk, "redefine stuck blocked"), "needs itself");
    desk_close(desk);
}

TEST(a_truth_table_gives_the_function_that_it_shows)
{
    struct desk *desk = open_rig(RIG);

    screen_show(desk->screen, FRAME_PANEL);
    desk_type(desk, "\nsame↓\n↓↓\nrig.req↓↓\nrig.ack↓→→ w");
    assert_contains(screen_of(desk), "Saved same");
    assert_contains(shell_run(0, "pdu activity " RIG " 'same ^ waiting' --format json").out,
                    "\"active\":0,");
    desk_close(desk);
}

TEST(a_source_that_cannot_be_opened_leaves_the_old_one)
{
    struct desk *desk = open_rig(RIG);

    assert_contains(refusal(desk, "source absent.vcd"), "absent.vcd");
    assert_contains(refusal(desk, "clock rig.nothing"), "no signal");
    assert_contains(screen_of(desk), "rig.vcd");
    obey(desk, "clock rig.req");
    desk_settle(desk);
    assert_int_equal(desk->session.station.model->status.cursor, 3000);
    desk_close(desk);
}

TEST(another_source_takes_options_of_its_own)
{
    struct desk *desk = open_rig(RIG);

    shell_run(0,
              "printf 'Time (ms),v\\n0,0.1\\n1,3.2\\n2,1.2\\n3,3.2\\n4,0.1\\n' | tee a.csv >b.csv");
    assert_contains(refusal(desk, "source a.csv --threshold high"), "--threshold: ");
    assert_contains(refusal(desk, "source a.csv --top 3"), "but not --top");
    assert_contains(refusal(desk, "source --threshold 1"), "write: source");
    obey(desk, "source a.csv --threshold 1");
    desk_settle(desk);
    assert_int_equal(screen_reading(desk->screen, DISPLAY_ACTIVITY)->series[0].run.count.pulses, 1);
    obey(desk, "source a.csv --threshold=2V");
    assert_contains(refusal(desk, "source b.csv --threshold w=1"), "no analog channel");
    obey(desk, "restart");
    desk_settle(desk);
    assert_int_equal(screen_reading(desk->screen, DISPLAY_ACTIVITY)->series[0].run.count.pulses, 2);
    obey(desk, "source b.csv");
    desk_settle(desk);
    assert_true(screen_reading(desk->screen, DISPLAY_ACTIVITY)->series[0].run.count.sensor);
    desk_close(desk);
}

TEST(the_prompt_has_the_words_of_the_command_line_and_the_language)
{
    struct desk *desk = open_rig(RIG);

    shell_run(0, "printf '\\0\\1\\0\\1\\0' >bare");
    assert_contains(refusal(desk, "source bare 2 1kHz"), "write: source SOURCE [OPTION...]");
    obey(desk, "source bare --raw 2 --rate 1kHz");
    assert_contains(screen_of(desk), "D1");
    assert_int_equal(desk->session.station.model->info.timebase.tick.den, 1000);
    obey(desk, "show spectrum");
    assert_int_equal(desk->screen->frame, FRAME_SPECTRUM);
    assert_contains(refusal(desk, "diagnose timer"), "--inject UNIT");
    obey(desk, "diagnose --inject timer");
    assert_int_equal(desk->session.station.diagnosis.broken, PART_TIMER);
    desk_close(desk);
}

TEST(every_display_is_useful_before_any_setup)
{
    struct desk *desk = open_rig("rig.vcd");

    assert_int_equal(screen_reading(desk->screen, DISPLAY_ACTIVITY)->series[0].run.count.pulses,
                     3000);
    assert_true(screen_reading(desk->screen, DISPLAY_HISTORY)->intervals > 28);
    assert_true(screen_reading(desk->screen, DISPLAY_STATE)->state_count > 0);
    assert_int_equal(reading_spectrum(screen_reading(desk->screen, DISPLAY_SPECTRUM), 1)->count,
                     3000);
    assert_int_equal(screen_reading(desk->screen, DISPLAY_WORDMAP)->words[1].count, 16);
    desk_close(desk);
}

TEST(a_restricted_terminal_writes_and_starts_nothing)
{
    struct desk *desk = open_rig(RIG " --restricted");

    shell_run(0, "cp rig.sig before.sig");
    obey(desk, "define mine !waiting");
    obey(desk, "history mine");
    desk_type(desk, "2v");
    assert_contains(screen_of(desk), "mine");
    shell_run(0, "cmp rig.sig before.sig");
    assert_contains(refusal(desk, "hardcopy out.txt"), "--restricted");
    assert_contains(refusal(desk, "printer '|touch ran'"), "--restricted");
    assert_contains(refusal(desk, "source test:"), "--restricted");
    shell_run(0, "test ! -e out.txt");
    desk_close(desk);
}

TEST(frames_are_printed_to_a_file_or_a_command)
{
    struct desk *desk = open_rig(RIG);

    desk_type(desk, "4p");
    obey(desk, "hardcopy '|cat >piped.txt'");
    assert_contains(shell_run(0, "cmp probetop-frames.txt piped.txt && cat piped.txt").out,
                    "timed 3,000");
    assert_contains(refusal(desk, "hardcopy '|exit 3'"), "status 3");
    assert_contains(refusal(desk, "hardcopy /dev/full"), "No space");
    desk_close(desk);
}

TEST(zooming_out_never_loses_a_peak)
{
    struct track track = { 0 };
    const uint64_t count = 300000;
    const uint64_t peak = 7777;

    for (uint64_t i = 0; i < count; i++) {
        struct record record = {
            .start = 100 * i,
            .end = 100 * i + 100,
            .covered = 100,
            .counts = { &(struct count){ .active = i == peak ? 99 : 10 + i % 3, .pulses = 1 }, 1 }
        };
        struct summary interval = summary_of(&record, 0, 0);

        track_add(&track, &interval);
    }

    struct summary all = track_summarise(&track, 0, count);

    assert_int_equal(all.count.pulses, count);
    assert_true(all.most[MEASURE_DUTY] == 0.99 && all.least[MEASURE_DUTY] == 0.1);
    assert_true(track_summarise(&track, peak, peak + 1).most[MEASURE_DUTY] == 0.99);
    assert_int_equal(track_summarise(&track, count - 5, count - 2).count.pulses, 3);
    assert_in_range(track_find_peak(&track, MEASURE_DUTY), peak - 512, peak);
    assert_in_range(track.levels.count, 1, 10);
    track_free(&track);
}

TEST(the_gain_is_round_rises_at_once_and_falls_slowly)
{
    struct desk *desk = open_rig(RIG);
    struct reading *reading = model_find(desk->session.station.model, DISPLAY_HISTORY, 0);
    struct count counts[2] = { { .active = 70 } };
    struct record record = {
        .type = RECORD_COUNTS, .end = 100, .covered = 100, .counts = { counts, 2 }
    };

    reading->series->gain[MEASURE_DUTY] = 0;
    reading_apply(reading, &record);
    assert_true(fabs(axis_for(reading->series->gain[MEASURE_DUTY], true, NULL).top - 0.8) < 1e-9);
    counts[0].active = 1;
    reading_apply(reading, &record);
    assert_true(axis_for(reading->series->gain[MEASURE_DUTY], true, NULL).top > 0.7);
    for (int i = 0; i < 100; i++)
        reading_apply(reading, &record);
    assert_true(fabs(axis_for(reading->series->gain[MEASURE_DUTY], true, NULL).top - 0.01) < 1e-9);
    assert_true(axis_for(5, false, NULL).top == 8 && axis_for(4005, false, NULL).top == 6000);
    desk_close(desk);
}

static void assert_only_text(const char *screen)
{
    for (const char *at = screen; *at;) {
        uint32_t character = text_next(&at);

        REQUIRE(character == '\n' || !text_is_control(character),
                "a control character is on the screen:\n%s", screen);
    }
}

/* Without | and p, so that no command is run, and nothing is printed to a random path. */
static void storm(const char *line, uint64_t seed, int keys)
{
    static const char letters[] =
        "12345smnwvyxfcadiRtrkeg[]NK?+-<>/!&(){},.:'\" \t\t\t\n\n\n\n\x1b\x1b\x7f\x15\x17"
        "↑↑↓↓↓↓←→→⇱⇲rig0usé漢";
    struct desk *desk = desk_open(line);
    struct buffer key = { 0 };

    for (int i = 0; i < keys; i++) {
        uint64_t noise = text_hash(&(uint64_t){ seed << 32 | (uint64_t)i }, sizeof seed);
        const char *at = letters + noise % (sizeof letters - 1);
        bool odd_size = (noise >> 20) % 4 == 0;
        struct pollfd watch[2];

        while ((*at & 0xc0) == 0x80)
            at--;
        key.size = 0;
        text_add(&key, text_next(&at));
        desk_type(desk, buffer_text(&key));
        assert_only_text(desk_screen(desk, odd_size ? (int)((noise >> 24) % 220) : 80,
                                     odd_size ? (int)((noise >> 40) % 70) : 24, false));
        if (i % 16 == 0 && !preview_is_of(&desk->session, &desk->screen->wish))
            preview_set(&desk->session, &desk->screen->wish);
        if (i % 8 == 0)
            session_step(&desk->session, watch);
        REQUIRE(desk->session.station.condition <= CONDITION_ENDED, "seed %" PRIu64 ", key %d: %s",
                seed, i, desk->session.station.failure.text);
    }
    buffer_free(&key);
    desk_close(desk);
}

TEST(a_design_s_probes_are_a_tree)
{
    shell_write_text("d.vcd", "$timescale 1ns $end $scope module tb $end $var wire 1 ! clk $end\n"
                              "$scope module cpu $end $var wire 70 % pc $end $upscope $end\n"
                              "$var wire 1 & rst $end $upscope $end $enddefinitions $end\n"
                              "#0 0! b10 % 0& #10 1! #20\n");

    struct desk *desk = desk_open("d.vcd --library d.sig");

    screen_show(desk->screen, FRAME_PROBES);
    assert_contains(screen_of(desk), "    + cpu ");
    assert_contains(screen_of(desk), "72 bits");
    desk_type(desk, "↓↓→↓\n↓↓\nodd\n");
    assert_contains(screen_of(desk), "      - pc[69:0] ");
    assert_contains(shell_run(0, "cat d.sig").out, "odd = \"tb.cpu.pc[68]\"");
    desk_type(desk, "←←←←");
    assert_null(strstr(screen_of(desk), "pc["));
    desk_type(desk, "/pc[3]\n");
    assert_contains(screen_of(desk), "tb.cpu.pc[3]");
    desk_close(desk);
}

TEST(a_storm_of_random_keys_does_no_harm)
{
    shell_write_text(
        "odd.vcd", "$timescale 1ns $end $var wire 1 ! a\033[2Jb $end $var wire 1 # 漢\xff\"' $end\n"
                   "$var wire 70 % w [69:0] $end $enddefinitions $end\n#0 0! 1# #5 1! b101 % #7 "
                   "$dumpoff $end #9 $dumpon 0! $end #20\n");
    for (uint64_t seed = 1; seed <= 3; seed++) {
        desk_write_rig();
        storm(RIG, seed, 1500);
        storm("odd.vcd --library odd.sig", seed, 1500);
        storm("sim:dualcpu --for 600s --restricted", seed, 1500);
    }
    shell_run(0, "pdu signals list --library rig.sig && pdu signals list --library odd.sig");
}

TEST(the_console_measures_4096_displays)
{
    shell_run(0, "seq -f 'wordmap count[1:0] --top %%g' 4096 >many.sig");

    struct desk *desk = desk_open("test: --library many.sig --for 1ms");

    desk_settle(desk);
    assert_int_equal(model_find(desk->session.station.model, DISPLAY_WORDMAP, 4095)->words[1].count,
                     4);
    assert_contains(refusal(desk, "activity ack"), "limit of 4096 displays");
    obey(desk, "wordmap walk");
    desk_close(desk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_console_measures_4096_displays),
        cmocka_unit_test(the_console_agrees_with_the_commands),
        cmocka_unit_test(the_next_start_looks_as_the_operator_left_it),
        cmocka_unit_test(a_form_keeps_the_expectations_of_its_display),
        cmocka_unit_test(a_wrong_field_keeps_its_text_and_changes_nothing),
        cmocka_unit_test(changing_one_display_keeps_the_results_of_the_others),
        cmocka_unit_test(results_that_cannot_be_measured_again_are_never_cleared),
        cmocka_unit_test(settings_stay_with_their_source_and_clock),
        cmocka_unit_test(a_definition_that_another_console_changed_is_taken_in_whole),
        cmocka_unit_test(a_new_definition_reaches_the_displays_that_use_it),
        cmocka_unit_test(a_truth_table_gives_the_function_that_it_shows),
        cmocka_unit_test(a_source_that_cannot_be_opened_leaves_the_old_one),
        cmocka_unit_test(another_source_takes_options_of_its_own),
        cmocka_unit_test(the_prompt_has_the_words_of_the_command_line_and_the_language),
        cmocka_unit_test(every_display_is_useful_before_any_setup),
        cmocka_unit_test(a_restricted_terminal_writes_and_starts_nothing),
        cmocka_unit_test(frames_are_printed_to_a_file_or_a_command),
        cmocka_unit_test(zooming_out_never_loses_a_peak),
        cmocka_unit_test(the_gain_is_round_rises_at_once_and_falls_slowly),
        cmocka_unit_test(a_design_s_probes_are_a_tree),
        cmocka_unit_test(a_storm_of_random_keys_does_no_harm),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
