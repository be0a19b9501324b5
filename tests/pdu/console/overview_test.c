/* The overview, and what the other frames start on, driven by keys and clicks. */
#include <signal.h>

#include "base/text.h"
#include "pdu/console/session/displays.h"
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

#define BOARD "test:board --for 2s"
#define HEAD "$timescale 1us $end "

static struct desk *open_settled(const char *line)
{
    shell_run(0, "rm -rf .config/probetop");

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

/* The first line of a wide screen that has the text, with single spaces and without its trend. */
static const char *row_with(struct desk *desk, const char *text)
{
    static struct buffer row;
    const char *all = desk_screen(desk, 132, 24, false);
    const char *at = strstr(all, text);

    REQUIRE(at, "no \"%s\" in\n%s", text, all);
    while (at[-1] != '\n')
        at--;
    row.size = 0;
    for (uint32_t last = ' ', each; (each = text_next(&at)) != '\n'; last = each) {
        each = each == U'⋅' || (each >= U'▁' && each <= U'█') ? ' ' : each;
        if (each != ' ' || last != ' ')
            text_add(&row, each);
    }
    return text_trim(buffer_text(&row));
}

static void obey(struct desk *desk, const char *line)
{
    struct error err;

    REQUIRE(orders_obey(desk, line, &err), "%s", err.text);
}

static void assert_order(const char *text, const char *first, const char *second)
{
    REQUIRE(strstr(text, first) && strstr(strstr(text, first), second), "no %s and then %s in\n%s",
            first, second, text);
}

TEST(rows_have_the_figures_that_the_commands_give)
{
    struct desk *desk = open_settled(BOARD);

    assert_contains(shell_run(0, "pdu decode " BOARD " 'i2c(SCL, SDA)' | tail -n 2").out,
                    "230 transfers, 360 words, load 0.71%\n   10 errors: 10 nack");
    assert_string_equal(row_with(desk, "SCL SDA"),
                        "SCL SDA i2c, 400 kHz 0.71% 115/s 93.9 µs 10 nack");
    assert_string_equal(row_with(desk, "PWM"), "PWM pwm, 20 kHz 25-75% 20k/s");
    assert_string_equal(row_with(desk, "!IRQ"), "▶!IRQ low pulses 2.7% 127/s 48 ms hang");
    desk_close(desk);
}

TEST(it_keeps_to_the_range)
{
    struct desk *desk = open_settled("test:board --start 1.5s --for 1s");

    assert_contains(screen_of(desk), "1 s from 1.5 s");
    assert_null(strstr(screen_of(desk), "hang"));
    assert_contains(row_with(desk, "IRQ"), "130/s");
    desk_close(desk);
}

TEST(one_key_leads_from_the_demo_board_to_its_hang)
{
    window_open(80, 24, "pdu test:board");
    window_await("hang");
    window_press("w", "longest !IRQ");
    window_await("48 ms");
    window_press("Escape", "1/16");
}

TEST(rows_sort_and_filter)
{
    struct desk *desk = open_settled(BOARD);

    desk_type(desk, ">>>>");
    assert_contains(screen_of(desk), "rate↓");
    assert_order(screen_of(desk), "20k/s", "115/s");
    desk_type(desk, "i");
    assert_order(screen_of(desk), "115/s", "20k/s");
    desk_point(desk, PRESS_CLICK, "signal");
    assert_order(screen_of(desk), "CAN", "SCK");
    desk_type(desk, "/miso\n");
    assert_contains(screen_of(desk), "spi, mode 0");
    assert_null(strstr(screen_of(desk), "i2c"));
    desk_type(desk, "/nothing\n");
    assert_contains(screen_of(desk), "no row matches");
    desk_type(desk, "\nw↓\033");
    assert_contains(screen_of(desk), "i2c");
    desk_close(desk);
}

TEST(a_row_opens_its_displays_without_saving_them)
{
    struct desk *desk = open_settled(BOARD);

    desk_type(desk, "\n");
    assert_contains(screen_of(desk), "pulse widths of !IRQ");
    assert_int_equal(screen_count(desk->screen, DISPLAY_SPECTRUM), 1);
    desk_type(desk, "\033n\n");
    assert_contains(screen_of(desk), "0x48       160");
    desk_type(desk, "\033v");
    assert_contains(screen_of(desk), "i2c(SCL, SDA).address");
    desk_type(desk, "\033x");
    assert_contains(screen_of(desk), "nack");
    desk_type(desk, "\033↓↓↓d");
    assert_contains(screen_of(desk), "duty of each cycle of PWM");
    assert_int_equal(screen_count(desk->screen, DISPLAY_SPECTRUM), 2);
    desk_type(desk, "\033v");
    assert_contains(screen_of(desk), "This row has no Word map");
    shell_run(1, "test -e .config/probetop/library.sig");
    desk_close(desk);
}

TEST(clicks_choose_open_and_lead_to_the_waveform)
{
    struct desk *desk = open_settled(BOARD);

    desk_point(desk, PRESS_CLICK, "pwm, 20");
    assert_contains(screen_of(desk), "▶PWM");
    desk_point(desk, PRESS_CLICK, "pwm, 20");
    assert_contains(screen_of(desk), "2/16");
    desk_type(desk, "\033");
    desk_point(desk, PRESS_CLICK, "10 nack");
    assert_contains(screen_of(desk), "an error of SCL SDA");
    desk_type(desk, "\033");
    desk_point(desk, PRESS_CLICK, "48 ms");
    assert_contains(screen_of(desk), "longest !IRQ");
    desk_close(desk);
}

/* `even` pulses every 100 µs, `late` too but once for long, and `stuck` and the clock give up. */
static void write_troubles(void)
{
    struct buffer vcd = { 0 };

    buffer_add_text(&vcd, HEAD "$var wire 1 e even $end $var wire 1 l late $end "
                               "$var wire 1 s stuck $end $var wire 1 c clk $end "
                               "$var wire 1 h tied $end $enddefinitions $end\n#0 1e 0l 0s 0c 1h\n");
    for (unsigned i = 1; i < 200; i++) {
        unsigned at = 100 * i;

        buffer_printf(&vcd, "#%u %dc\n#%u 0e 1l 1s\n", at, i < 150, at + 1 + i * i % 37);
        buffer_printf(&vcd, "#%u 1e %dl %ds\n#%u 0c\n", at + 3 + i * i % 37, i == 40 || i == 41,
                      i >= 190, at + 50);
    }
    buffer_add_text(&vcd, "#20000\n");
    shell_write("troubles.vcd", vcd.bytes, vcd.size);
    buffer_free(&vcd);
}

TEST(only_what_is_out_of_the_ordinary_is_flagged)
{
    write_troubles();

    struct desk *desk = open_settled("troubles.vcd");

    assert_string_equal(row_with(desk, "even"), "!even low pulses 2.0% 9.95k/s 2 µs");
    assert_contains(row_with(desk, "late"), "hang");
    assert_true(text_ends_with(row_with(desk, "stuck "), "µs stuck"));
    assert_contains(row_with(desk, "clk"), "≥5.1 ms stopped");
    assert_string_equal(row_with(desk, "tied"), "tied idle, high");
    desk_type(desk, "b");
    assert_null(strstr(screen_of(desk), "busiest even"));
    desk_type(desk, "4");
    assert_contains(screen_of(desk), "pulse widths of stuck");
    desk_close(desk);
}

TEST(a_design_starts_from_its_clocks_handshakes_and_states)
{
    struct buffer vcd = { 0 };

    buffer_add_text(&vcd, HEAD "$scope module top $end $var wire 1 c clk $end "
                               "$scope module dma $end $var wire 1 v out_valid $end "
                               "$var wire 1 r out_ready $end $var wire 2 s state [1:0] $end ");
    for (unsigned i = 0; i < 20; i++)
        buffer_printf(&vcd, "$var wire 1 w%u wire%c $end ", i, 'a' + (int)i);
    buffer_add_text(&vcd, "$upscope $end $upscope $end $enddefinitions $end\n");
    for (uint64_t i = 0; i < 400; i++) {
        uint64_t noise = text_hash(&i, sizeof i);

        buffer_printf(&vcd, "#%" PRIu64 " 1c %dv 1r b%d%d s", 10 * i, i % 4 == 1, i % 3 == 1,
                      i % 5 == 1);
        for (unsigned k = 0; k < 20; k++)
            buffer_printf(&vcd, " %dw%u", (noise >> 3 * k & 7) == 0, k);
        buffer_printf(&vcd, "\n#%" PRIu64 " 0c\n", 10 * i + 5);
    }
    shell_write("design.vcd", vcd.bytes, vcd.size);
    buffer_free(&vcd);

    struct desk *desk = open_settled("design.vcd");

    assert_order(screen_of(desk), "\n top\n▶ clk", "\n top.dma\n  out ");
    assert_contains(row_with(desk, " out "), "stream, 100 kHz");
    assert_contains(screen_of(desk), "a shows 20 more");
    assert_null(strstr(screen_of(desk), "wirec"));
    desk_type(desk, "↓↓\n");
    assert_contains(screen_of(desk), "5/16");
    assert_contains(screen_of(desk), "top.dma.state");
    desk_type(desk, "\033a");
    assert_contains(screen_of(desk), "↓ 9 more");
    assert_contains(screen_of(desk), "wirec");
    desk_close(desk);

    desk = open_settled("design.vcd");
    obey(desk, "clock clk");
    desk_settle(desk);
    assert_contains(row_with(desk, " out "), "0.25/cyc");
    desk_close(desk);
}

TEST(the_library_names_rows_and_chooses_bars)
{
    shell_write_text("own.sig", "bus eeprom = i2c(SCL, SDA)\nsignal tach = !IRQ\n");

    struct desk *desk = open_settled(BOARD " --library own.sig");

    assert_string_equal(row_with(desk, "eeprom"),
                        "eeprom i2c, 400 kHz 0.71% 115/s 93.9 µs 10 nack");
    assert_contains(row_with(desk, "tach"), "hang");
    assert_null(strstr(screen_of(desk), "!IRQ"));
    obey(desk, "activity PWM");
    assert_contains(screen_of(desk), "b overview");
    desk_type(desk, "2");
    desk_close(desk);

    desk = open_settled(BOARD " --library own.sig");
    assert_contains(screen_of(desk), "b overview");
    desk_type(desk, "b");
    assert_contains(screen_of(desk), "eeprom");
    desk_close(desk);
}

TEST(a_file_says_that_it_is_being_read)
{
    write_troubles();

    struct desk *desk = desk_open("troubles.vcd");

    assert_contains(desk_screen(desk, 80, 24, false), "READING");
    assert_contains(desk_screen(desk, 80, 24, false), "0% ──");
    assert_contains(screen_of(desk), "ENDED");
    desk_close(desk);
    shell_write_text("day.vcd", HEAD "$var wire 1 a a $end $enddefinitions $end\n"
                                     "#0 0a\n#5000000 1a\n#3600000000 0a\n");
    window_open(80, 24, "pdu day.vcd; pdu day.vcd --speed 1");
    window_await("ENDED   01:00:00");
    window_press("q", "PLAYING");
}

TEST(the_bins_of_a_file_suit_all_of_it)
{
    struct buffer vcd = { 0 };

    buffer_add_text(&vcd, HEAD "$var wire 1 a a $end $enddefinitions $end\n#0 0a\n");
    for (unsigned i = 1; i < 1000; i++)
        buffer_printf(&vcd, "#%u 1a\n#%u 0a\n", 5000 * i, 5000 * i + (i < 500 ? 10 : 900) + i % 9);
    shell_write("two.vcd", vcd.bytes, vcd.size);
    buffer_free(&vcd);
    shell_write_text("two.sig", "spectrum a\n");

    struct desk *desk = open_settled("two.vcd --library two.sig");

    desk_type(desk, "4");
    assert_contains(screen_of(desk), "timed 999\n");
    desk_close(desk);
}

TEST(a_pipe_is_measured_from_its_start)
{
    write_troubles();
    window_open(80, 24, "cat troubles.vcd | pdu -");
    window_await("20 ms from 0 s");
    window_await("stopped");
    window_press("4", "pulse widths of stuck");
    window_await("timed 189");
    window_close(NULL);
    window_open(80, 24, "cat troubles.vcd | pdu - --start 3ms --for 12ms");
    window_await("12 ms from 3 ms");
    window_press("4", "timed 118");
}

/* 48 MB, which the backlog cannot hold, with a hang near the start. */
TEST(a_long_pipe_is_measured_whole)
{
    enum { SAMPLES = 1000000, PERIOD = 1000 };
    uint8_t *samples = memory_new(SAMPLES, 1);

    for (size_t i = 0; i < SAMPLES / PERIOD; i++)
        memset(samples + PERIOD * i + 100, 2, 10 + i * i % 7);
    shell_write("usual.raw", samples, SAMPLES);
    memset(samples + 500100, 2, 5500);
    shell_write("hang.raw", samples, SAMPLES);
    free(samples);
    window_open(80, 24,
                "(cat hang.raw; for i in $(seq 47); do cat usual.raw; done) | "
                "pdu - --raw 8 --rate 100MHz");
    window_await("480 ms from 0 s");
    window_await("One took 55 µs");
    window_press("4", "timed 47,995");
}

TEST(a_recording_of_a_file_has_the_displays_that_the_scan_chose)
{
    write_troubles();
    window_open(80, 24, "pdu troubles.vcd --record chosen.dsk");
    window_await("chosen.dsk is complete");

    const char *report = shell_run(0, "pdu report chosen.dsk").out;

    assert_order(report, "Hang", "late");
    assert_order(report, "Durations", "!even");
}

TEST(frame_3_starts_on_a_hang_and_few_keys_leave_room_for_bars)
{
    struct desk *desk = open_settled(BOARD);

    desk_type(desk, "3");
    assert_contains(screen_of(desk), "B-A 48 ms");
    assert_contains(screen_of(desk), "longest !IRQ");
    desk_type(desk, "⇱");
    assert_null(strstr(screen_of(desk), "longest !IRQ"));
    desk_type(desk, "1n\n");
    assert_order(screen_of(desk), "0x48", "┼┬");
    desk_close(desk);
}

TEST(a_piped_simulation_is_never_too_fast_to_follow)
{
    shell_run(0, "{ echo '$timescale 1ns $end $var wire 1 ! a $end $enddefinitions $end'\n"
                 "  seq 0 300000 | sed 's/.*[13579]$/#& 1!/; t; s/.*/#& 0!/'; } >fast.vcd");
    window_open(80, 24, "cat fast.vcd | pdu -");
    window_await("median 2 ns");
}

TEST(a_key_leads_to_the_worst_timing)
{
    struct desk *desk = open_settled(BOARD);

    obey(desk, "decode 'i2c(SCL, SDA)' --timing");
    desk_settle(desk);
    desk_type(desk, "3vX");
    assert_contains(screen_of(desk), "the worst timing at");
    desk_close(desk);
}

TEST(a_rule_at_the_prompt_of_a_file_says_how_to_make_it_fire)
{
    write_troubles();
    window_open(80, 24, "pdu troubles.vcd");
    window_await("ENDED");
    window_press(": 'on late do alert \"went\" + \"by\" end' Enter", "type :sleep");
    window_press(": 'sleep 1ms' Enter", "wentby");
    window_press("'!'", "3/16");
}

TEST(a_live_source_is_scanned_again_once_it_wakes)
{
    struct buffer vcd = { 0 };

    buffer_add_text(&vcd, HEAD "$var wire 1 c clk $end $enddefinitions $end\n#0 0c\n");
    for (unsigned i = 0; i < 20000; i++)
        buffer_printf(&vcd, "#%u %dc\n", 4000000 + 5000 * i, i % 2 == 0);
    shell_write("late.vcd", vcd.bytes, vcd.size);
    buffer_free(&vcd);

    pid_t dcu = shell_start("exec dcu --listen link late.vcd");

    shell_eventually("test -S link");
    window_open(80, 24, "pdu dcu:link");
    window_await("clock, 100 Hz");
    shell_finish(dcu, SIGTERM);
}

TEST(a_shared_dcu_has_room_for_the_overview_its_displays_and_the_waveform)
{
    pid_t dcu = shell_start("exec dcu --listen board test:board");

    shell_eventually("test -S board");
    window_open(80, 24, "pdu dcu:board");
    window_await("nack");
    window_press("r", "RECORDING");
    window_press("w", "3/16");
    window_await("B-A");
    window_await("s across");
    shell_finish(dcu, SIGTERM);
}

TEST(a_display_past_the_quota_is_refused_and_the_recording_goes_on)
{
    pid_t dcu = shell_start("exec dcu --listen full test:board");
    struct error err;
    bool taken = true;

    shell_eventually("test -S full");

    struct desk *desk = desk_open("dcu:full");
    struct session *session = &desk->session;

    obey(desk, "record full.dsk");
    for (unsigned i = 1; taken; i++) {
        struct display display;

        assert_true(i < 20);
        assert_true(display_parse(
            label_printf("spectrum CS --to TX --pair fifo --bin %ums", i).text, &display, &err));
        taken = session_set_display(session, NULL, &display, &err);
        display_free(&display);
    }
    assert_contains(err.text, "MiB that a shared DCU gives");
    obey(desk, "activity 'CS & IRQ' 'SCL ^ SDA'");
    for (uint64_t from = session->origin->cursor;
         session->station.condition == CONDITION_LIVE && session->origin->cursor == from;)
        session_step(session, (struct pollfd[2]){ 0 });
    assert_true(session->station.recording);
    REQUIRE(session_finish(session, &err), "%s", err.text);
    desk_close(desk);
    assert_contains(shell_run(0, "pdu play full.dsk").out, "SCL ^ SDA");
    shell_finish(dcu, SIGTERM);
}

TEST(a_recording_keeps_the_errors_of_the_overviews_buses_once)
{
    static const char *const libraries[] = { "", "bus chip = i2c(SCL, SDA)\ndecode chip\n" };

    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        shell_write_text("errors.sig", libraries[i]);
        shell_run(0, "rm -f errors.dsk");

        struct desk *desk = open_settled(BOARD " --library errors.sig");

        obey(desk, "record errors.dsk");
        desk_settle(desk);
        desk_close(desk);
        shell_run(0, "pdu report errors.dsk | grep -c '10 nack' | grep -x 1");
        assert_contains(shell_run(0, "pdu report errors.dsk").out, "this is the first");
    }
}

TEST(a_diskette_opens_whole_with_one_row_for_each_line)
{
    shell_write_text("kept.sig", "activity CS IRQ\nspectrum !IRQ\ndecode 'i2c(SCL, SDA)'\n");
    shell_run(0, "pdu record test:board kept.dsk --for 2s --interval 100ms --library kept.sig");

    struct desk *desk = open_settled("test: --for 1ms");

    obey(desk, "play kept.dsk");
    desk_type(desk, "1");
    desk_settle(desk);
    assert_string_equal(row_with(desk, "IRQ"), "▶!IRQ low pulses 2.7% 127/s 48 ms hang");
    assert_string_equal(row_with(desk, "CS"), "!CS low pulses 0.43% 200/s");
    assert_string_equal(row_with(desk, "SCL"), "i2c(SCL, SDA) i2c 0.71% 115/s 93.9 µs 10 nack");
    obey(desk, "seek 1s");
    assert_null(strstr(screen_of(desk), "hang"));
    desk_close(desk);
}

TEST(names_stay_text)
{
    shell_write_text("odd.vcd", HEAD "$var wire 1 a --x\033[2J $end $var wire 1 b it's%s* $end "
                                     "$enddefinitions $end\n#0 0a 1b\n#3 1a 0b\n#4 0a 1b\n#9\n");

    struct desk *desk = open_settled("odd.vcd");

    assert_null(strchr(screen_of(desk), '\033'));
    assert_contains(row_with(desk, "[2J"), "1 µs");
    assert_contains(row_with(desk, "!it's%s*"), "1 µs");
    desk_type(desk, "h");
    assert_contains(screen_of(desk), "2/16");
    desk_type(desk, "\033↓\n");
    assert_contains(screen_of(desk), "pulse widths of !\"it's%s*\"");
    desk_close(desk);
}

TEST(the_menu_takes_typed_numbers)
{
    struct desk *desk = open_settled("test: --for 1ms");

    for (unsigned number = FRAMES; number > 0; number--) {
        desk_type(desk, label_printf("m%u%s", number, number == 1 ? "\n" : "").text);
        assert_int_equal(desk->screen->frame, number - 1);
        assert_int_equal(desk->screen->overlay, OVERLAY_NONE);
    }
    desk_type(desk, "m17");
    assert_contains(desk->screen->message.text, "from 1 to 16");
    desk_close(desk);
}

TEST(moments_can_be_times_of_day)
{
    setenv("TZ", "CET-1", 1);
    shell_write_text("dated.csv", "Time [s],run\n2026-01-31T22:59:59.5+00:00,0\n"
                                  "2026-01-31T22:59:59.75+00:00,1\n2026-01-31T23:00:00.0+00:00,0\n"
                                  "2026-01-31T23:00:01.5+00:00,0\n");

    struct desk *desk = open_settled("dated.csv");

    desk_type(desk, "T");
    assert_contains(screen_of(desk), "2026-02-01 00:00:01");
    assert_contains(screen_of(desk), "from 23:59:59.75");
    desk_type(desk, "4");
    assert_contains(screen_of(desk), "at 23:59:59.75");
    desk_type(desk, "T");
    assert_contains(screen_of(desk), "at 250 ms");
    obey(desk, "source test:");
    desk_type(desk, "T");
    assert_contains(desk->screen->message.text, "does not say at what time of day");
    desk_close(desk);
}

TEST(a_form_takes_falling_edges_and_clicks)
{
    struct desk *desk = open_settled(BOARD);

    desk_type(desk, "4s↓i");
    assert_contains(screen_of(desk), ":spectrum IRQ ─");
    desk_point(desk, PRESS_CLICK, "Delay to");
    desk_type(desk, "/CS\ni");
    assert_contains(screen_of(desk), ":spectrum IRQ --to");
    desk_type(desk, "m7/PWM\ni");
    assert_contains(screen_of(desk), ":history !PWM !IRQ");
    desk_type(desk, "i");
    assert_contains(screen_of(desk), ":history PWM !IRQ");
    desk_type(desk, "\033");
    desk_point(desk, PRESS_CLICK, "i2c(");
    assert_contains(screen_of(desk), ":history PWM !IRQ 'i2c(SCL, SDA)'");
    desk_close(desk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_have_the_figures_that_the_commands_give),
        cmocka_unit_test(it_keeps_to_the_range),
        cmocka_unit_test_teardown(one_key_leads_from_the_demo_board_to_its_hang, window_close),
        cmocka_unit_test(rows_sort_and_filter),
        cmocka_unit_test(a_row_opens_its_displays_without_saving_them),
        cmocka_unit_test(clicks_choose_open_and_lead_to_the_waveform),
        cmocka_unit_test(only_what_is_out_of_the_ordinary_is_flagged),
        cmocka_unit_test(a_design_starts_from_its_clocks_handshakes_and_states),
        cmocka_unit_test(the_library_names_rows_and_chooses_bars),
        cmocka_unit_test_teardown(a_file_says_that_it_is_being_read, window_close),
        cmocka_unit_test(the_bins_of_a_file_suit_all_of_it),
        cmocka_unit_test_teardown(a_pipe_is_measured_from_its_start, window_close),
        cmocka_unit_test_teardown(a_piped_simulation_is_never_too_fast_to_follow, window_close),
        cmocka_unit_test_teardown(a_long_pipe_is_measured_whole, window_close),
        cmocka_unit_test_teardown(a_recording_of_a_file_has_the_displays_that_the_scan_chose,
                                  window_close),
        cmocka_unit_test(frame_3_starts_on_a_hang_and_few_keys_leave_room_for_bars),
        cmocka_unit_test_teardown(a_live_source_is_scanned_again_once_it_wakes, window_close),
        cmocka_unit_test_teardown(
            a_shared_dcu_has_room_for_the_overview_its_displays_and_the_waveform, window_close),
        cmocka_unit_test(a_key_leads_to_the_worst_timing),
        cmocka_unit_test_teardown(a_rule_at_the_prompt_of_a_file_says_how_to_make_it_fire,
                                  window_close),
        cmocka_unit_test(a_display_past_the_quota_is_refused_and_the_recording_goes_on),
        cmocka_unit_test(a_recording_keeps_the_errors_of_the_overviews_buses_once),
        cmocka_unit_test(a_diskette_opens_whole_with_one_row_for_each_line),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(the_menu_takes_typed_numbers),
        cmocka_unit_test(moments_can_be_times_of_day),
        cmocka_unit_test(a_form_takes_falling_edges_and_clicks),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
