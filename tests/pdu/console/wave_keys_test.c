/* Where the ways into the waveform lead, to the tick, and what its keys and the mouse do there. */
#include "frames/wave/wave_pane.h"
#include "pdu/console/orders/wave_orders.h"
#include "tests/support/chance.h"
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

enum { PULSES = 200, PERIOD = 1000 };

/* Pulse number i starts at 100 + 1000 i. Three are long, and one is short. */
static uint64_t width_of(uint64_t pulse)
{
    return pulse == 50 ? 700 : pulse == 120 ? 600 : pulse == 7 ? 500 : pulse == 90 ? 20 : 100;
}

static int set_up(void **state)
{
    int failure = shell_set_up(state);
    struct buffer vcd = { 0 };

    buffer_add_text(&vcd, "$timescale 1us $end $var wire 1 p p $end $var wire 1 c clk $end\n"
                          "$var wire 8 n n [7:0] $end $enddefinitions $end #0 0p 0c b0 n\n");
    for (uint64_t tick = 5; tick < (uint64_t)PULSES * PERIOD; tick += 5) {
        uint64_t pulse = tick / PERIOD;

        buffer_printf(&vcd, "#%" PRIu64 " %dc\n", tick, tick % 10 == 5);
        if (tick % PERIOD == 100 + width_of(pulse))
            buffer_add_text(&vcd, "0p\n");
        if (tick % PERIOD != 100)
            continue;
        buffer_add_text(&vcd, "1p b");
        for (int bit = 7; bit >= 0; bit--)
            buffer_add_text(&vcd, pulse >> bit & 1 ? "1" : "0");
        buffer_add_text(&vcd, " n\n");
    }
    shell_write_text("p.vcd", buffer_text(&vcd));
    buffer_free(&vcd);
    return failure;
}

static struct desk *open_with(const char *line, const char *library)
{
    char *all = memory_format("%s --library p.sig", line);

    shell_write_text("p.sig", library);

    struct desk *desk = desk_open(all);

    desk_settle(desk);
    free(all);
    return desk;
}

static const char *look(struct desk *desk)
{
    return desk_look(desk, 80, 24, false);
}

static void obey(struct desk *desk, const char *line)
{
    struct error err;

    REQUIRE(orders_obey_typed(desk, line, &err), "%s", err.text);
    look(desk);
}

static void check_marked(struct desk *desk, uint64_t from, uint64_t to)
{
    const struct wave_pane *pane = desk->screen->wave;

    assert_contains(look(desk), "3/16");
    assert_int_equal(pane->markers[0], from);
    assert_int_equal(pane->markers[1], to);
    assert_true(pane->table.view.range.start <= from && pane->table.view.range.end >= to);
    assert_true(pane->table.view.range.end - pane->table.view.range.start < 2 * (to - from));
}

static void check_pulse(struct desk *desk, uint64_t pulse)
{
    check_marked(desk, 100 + pulse * PERIOD, 100 + pulse * PERIOD + width_of(pulse));
}

TEST(the_longest_leads_to_its_waveform_and_on_to_the_next_and_back)
{
    struct desk *desk = open_with("p.vcd", "spectrum p\n");

    desk_type(desk, "4\n");
    check_pulse(desk, 50);
    assert_contains(look(desk), "longest p: 700 µs");
    desk_type(desk, "]");
    check_pulse(desk, 120);
    assert_contains(look(desk), "longest p of its interval: 600 µs");
    desk_type(desk, "[[");
    check_pulse(desk, 90);
    assert_contains(look(desk), "shortest p: 20 µs");
    desk_type(desk, "\033");
    assert_contains(look(desk), "4/16");
    desk_point(desk, PRESS_CLICK, "50.1 ms");
    check_pulse(desk, 50);
    desk_point(desk, PRESS_CLICK, "Esc back");
    desk_point(desk, PRESS_CLICK, "min ");
    check_pulse(desk, 90);
    desk_close(desk);
}

/* Once the file is gone, only the index can give a picture. */
TEST(an_ended_file_is_indexed_and_no_jump_reads_it_again)
{
    struct pollfd watch[2];

    shell_run(0, "cp p.vcd gone.vcd");
    shell_write_text("p.sig", "spectrum p\nspectrum 'p & n[1]'\n");

    struct desk *desk = desk_open("gone.vcd --library p.sig");
    const struct wave_pane *pane = desk->screen->wave;

    for (uint64_t due_ns = 0; session_is_measuring(&desk->session);) {
        poll(watch, 0, due_ns > 0);
        due_ns = session_step(&desk->session, watch);
    }
    desk_step_waves(desk, watch);
    assert_true(desk->session.station.indexing);
    desk_settle(desk);
    assert_contains(look(desk), "ENDED");
    shell_run(0, "rm gone.vcd");
    desk_type(desk, "4\n");
    check_pulse(desk, 50);
    desk_type(desk, "\0331w");
    assert_contains(look(desk), "3/16");
    assert_non_null(pane->table.rows.items[2].cells);
    obey(desk, "wave 'n[1] & p' n");
    assert_int_equal(pane->table.rows.count, 2);
    assert_non_null(pane->table.rows.items[0].cells);
    obey(desk, "wave 'p & n[2]'");
    assert_contains(look(desk), "has changed");
    desk_close(desk);
}

TEST(a_listed_duration_and_a_key_lead_to_their_own)
{
    struct desk *desk = open_with("p.vcd", "spectrum p --worst 3\nspectrum p --by n[0:0]\n");

    desk_type(desk, "4↓↓↓\n");
    check_pulse(desk, 7);
    assert_contains(look(desk), "3rd longest p: 500 µs");
    desk_type(desk, "\033");
    desk_point(desk, PRESS_CLICK, "120.1 ms");
    check_pulse(desk, 120);
    desk_type(desk, "\033n↓↓\n");
    check_pulse(desk, 7);
    desk_close(desk);
}

TEST(cycles_of_a_clock_of_its_own_are_found_in_the_source)
{
    struct desk *desk = open_with("p.vcd", "spectrum p --clock clk\n");

    desk_type(desk, "4\n");
    check_marked(desk, 50105, 50805);
    desk_type(desk, "]");
    check_marked(desk, 120105, 120705);
    desk_close(desk);
}

TEST(a_peak_and_a_trigger_lead_to_their_time)
{
    struct desk *desk =
        open_with("p.vcd", "history p --interval 1ms\nstate n --trigger 'p & n == 33'\n");

    desk_type(desk, "2w\n");
    check_marked(desk, 50000, 51000);
    desk_type(desk, "\033");
    desk_point(desk, PRESS_CLICK, "░\n");
    check_marked(desk, 50000, 51000);
    desk_type(desk, "v\n");
    assert_int_equal(desk->screen->wave->cursor, 33100);
    desk_type(desk, "\033");
    assert_contains(look(desk), "at rises of");
    desk_close(desk);
}

TEST(alerts_and_failed_expectations_lead_to_their_time)
{
    struct desk *desk = open_with("p.vcd", "");

    shell_write_text("a.mp", "wait n == 20\nalert \"twenty\"\nwait n == 30\nexpect 1 > 2\n");
    obey(desk, "run a.mp");
    desk_settle(desk);
    desk_type(desk, "!");
    assert_int_equal(desk->screen->wave->cursor, 30100);
    assert_contains(look(desk), "failed at 30.1 ms");
    desk_type(desk, "[");
    assert_int_equal(desk->screen->wave->cursor, 20100);
    desk_type(desk, "\033");
    obey(desk, "show program");
    desk_point(desk, PRESS_CLICK, "failed at 30.1");
    assert_int_equal(desk->screen->wave->cursor, 30100);
    desk_close(desk);
}

TEST(a_displays_failed_expectation_is_an_alert_and_a_kept_moment)
{
    struct desk *desk = open_with("p.vcd", "spectrum p --expect 'max < 650us'\n"
                                           "activity p --expect 'pulses == 200'\n");

    assert_int_equal(desk->screen->alerts.count, 1);
    desk_point(desk, PRESS_CLICK, "Failed at 50.1 ms");
    assert_int_equal(desk->screen->wave->cursor, 50100);
    desk_type(desk, "⇱\033!");
    assert_int_equal(desk->screen->wave->cursor, 50100);
    assert_contains(look(desk), "p: max < 650us; it was 700");
    obey(desk, "record failed.dsk");
    desk_settle(desk);
    desk_close(desk);
    assert_contains(shell_run(0, "pdu wave failed.dsk").out, "max < 650us");
    assert_contains(shell_run(0, "pdu report failed.dsk").out, "max < 650us");
    assert_null(strstr(shell_run(0, "pdu play failed.dsk").out, "--expect"));
}

TEST(a_listed_transfer_and_an_error_lead_to_theirs)
{
    struct desk *desk = open_with("p.vcd", "decode 'uart(!p, baud: 20000)'\n");

    obey(desk, "show decode");
    desk_type(desk, "x");
    assert_int_equal(desk->screen->wave->cursor, 7100);
    desk_type(desk, "x");
    assert_int_equal(desk->screen->wave->cursor, 50100);
    desk_type(desk, "XX");
    assert_contains(look(desk), "no earlier error");
    desk_type(desk, "\033\n");
    assert_true(desk->screen->wave->cursor > 180000 && desk->screen->wave->cursor % PERIOD == 100);
    desk_close(desk);
}

TEST(searches_stop_on_the_very_tick_and_markers_measure)
{
    struct desk *desk = open_with("p.vcd", "");
    const struct wave_pane *pane = desk->screen->wave;

    obey(desk, "wave p n");
    desk_type(desk, "/n == 120\nanb");
    assert_contains(look(desk), "B-A 600 µs");
    assert_contains(look(desk), "0x78");
    desk_type(desk, "NN");
    assert_int_equal(pane->cursor, 119200);
    desk_type(desk, "z");
    check_pulse(desk, 120);
    desk_type(desk, "g1.1ms\nf");
    assert_int_equal(pane->cursor, 120100);
    desk_type(desk, "f");
    assert_contains(look(desk), "no later rise of n == 120");
    desk_type(desk, "/nope\n");
    assert_contains(look(desk), "nope");
    assert_int_equal(pane->cursor, 120100);
    desk_close(desk);
}

TEST(rows_are_added_and_dropped_and_a_wrong_one_changes_nothing)
{
    struct desk *desk = open_with("p.vcd", "");
    const struct wave_table *table = &desk->screen->wave->table;

    obey(desk, "wave p n --at 50ms --span 2ms");
    desk_type(desk, "ip & clk\ninope\n");
    assert_contains(look(desk), "nope");
    desk_type(desk, "\033d");
    assert_int_equal(table->rows.count, 2);
    assert_string_equal(table->rows.items[0].column.name, "p & clk");
    assert_int_equal(table->view.range.start, 49000);
    desk_close(desk);
}

TEST(the_wheel_zooms_at_the_pointer_and_a_click_takes_the_edge)
{
    struct desk *desk = open_with("p.vcd", "");
    const struct wave_pane *pane = desk->screen->wave;

    obey(desk, "wave p --at 90.5ms --span 900us");
    desk_point(desk, PRESS_CLICK, "┌");
    assert_int_equal(pane->cursor, 90100);
    desk_type(desk, "⇱g90.5ms\n");
    for (int i = 0; i < 3; i++)
        desk_point(desk, PRESS_WHEEL_UP, "┌");
    assert_int_equal(pane->span, 113);
    assert_true(pane->start <= 90100 && pane->start + pane->span > 90100);
    desk_close(desk);
}

TEST(a_click_selects_a_row_and_a_second_chooses_it)
{
    struct desk *desk = open_with("p.vcd", "history p\n");

    obey(desk, "show history-setup");
    desk_point(desk, PRESS_CLICK, "[ ] clk");
    assert_int_equal(screen_reading(desk->screen, DISPLAY_HISTORY)->plan->columns.count, 2);
    desk_point(desk, PRESS_CLICK, "Title");
    assert_string_equal(form_selected(&desk->screen->form)->label, "Title");
    desk_point(desk, PRESS_CLICK, "7/16");
    desk_point(desk, PRESS_CLICK, "10 Probes");
    assert_contains(look(desk), "10/16");
    obey(desk, "show utility");
    desk_point(desk, PRESS_CLICK, "Theme");
    desk_point(desk, PRESS_CLICK, "Theme");
    assert_string_equal(desk->session.station.settings[SETTING_THEME], "green");
    desk_close(desk);
}

TEST(no_keys_take_the_cursor_out_of_sight_or_the_view_out_of_the_run)
{
    static const uint32_t keys[] = { PRESS_LEFT, PRESS_RIGHT, PRESS_PAGE_UP, PRESS_PAGE_DOWN,
                                     PRESS_HOME, PRESS_END,   PRESS_ENTER,   PRESS_DOWN,
                                     PRESS_UP,   '+',         '+',           '+',
                                     '+',        '-',         '-',           'n',
                                     'N',        'w' };
    struct desk *desk = open_with("p.vcd", "");
    const struct wave_pane *pane = desk->screen->wave;
    struct chance chance = { 19 };

    obey(desk, "wave p n clk");
    for (int i = 0; i < 1500; i++) {
        desk_press(desk, CHANCE_PICK(&chance, keys));

        struct time_range view = pane->table.view.range;

        REQUIRE(view.start <= pane->cursor && pane->cursor < view.end &&
                    view.end <= pane->extent.end,
                "after %d keys: %" PRIu64 " in %" PRIu64 " to %" PRIu64, i, pane->cursor,
                view.start, view.end);
    }
    desk_close(desk);
}

TEST(an_export_is_what_pdu_capture_writes_and_overwrites_nothing)
{
    struct desk *desk = open_with("p.vcd", "");

    obey(desk, "wave 'divide(p, 7)' n 'uart(p, baud: 9600)' --at 50ms --span 20ms");
    desk_type(desk, "e\n");
    assert_contains(look(desk), "Exported to view.vcd");
    shell_run(0, "pdu capture p.vcd whole.vcd 'divide(p, 7)' n p --start 40ms --for 20ms && "
                 "grep -v date whole.vcd >a && grep -v date view.vcd >b && diff a b");
    desk_type(desk, "+e\n");
    assert_contains(look(desk), "--force");
    shell_run(0, "grep -v date view.vcd | diff a -");
    desk_close(desk);

    desk = open_with("p.vcd --restricted", "");
    desk_type(desk, "3e");
    assert_contains(look(desk), "--restricted");
    desk_close(desk);
}

TEST(a_diskette_opens_on_the_worst_that_it_kept)
{
    struct desk *desk = open_with("p.vcd", "");

    shell_run(0, "pdu spectrum p.vcd p --interval 10ms --record p.dsk");
    obey(desk, "play p.dsk");
    desk_settle(desk);
    desk_type(desk, "3");
    check_pulse(desk, 50);
    desk_type(desk, "]]");
    check_pulse(desk, 7);
    desk_close(desk);
}

/* The bytes are those that a terminal sends for a click and for the wheel. */
TEST(a_real_terminal_has_the_mouse_and_follows_a_live_source)
{
    window_open(80, 24, "TERM=xterm-256color pdu wave test: pulse --span 2ms");
    window_await("now ");
    window_await("2 ms across");
    window_press("-l \"$(printf '\\033[<64;40;6M')\"", "1 ms across");
    window_press("Left", "▼ ");
    window_press("e", "Export");
    window_press("C-u live.vcd Enter", "Exported to live.vcd");
    shell_run(0, "grep -q pulse live.vcd");
    window_press("End", "now ");
    window_press("-l \"$(printf '\\033[<0;14;1M\\033[<0;14;1m')\"", "Frames");
    window_press("q", "status 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_leads_to_its_waveform_and_on_to_the_next_and_back),
        cmocka_unit_test(an_ended_file_is_indexed_and_no_jump_reads_it_again),
        cmocka_unit_test(a_listed_duration_and_a_key_lead_to_their_own),
        cmocka_unit_test(cycles_of_a_clock_of_its_own_are_found_in_the_source),
        cmocka_unit_test(a_peak_and_a_trigger_lead_to_their_time),
        cmocka_unit_test(alerts_and_failed_expectations_lead_to_their_time),
        cmocka_unit_test(a_displays_failed_expectation_is_an_alert_and_a_kept_moment),
        cmocka_unit_test(a_listed_transfer_and_an_error_lead_to_theirs),
        cmocka_unit_test(searches_stop_on_the_very_tick_and_markers_measure),
        cmocka_unit_test(rows_are_added_and_dropped_and_a_wrong_one_changes_nothing),
        cmocka_unit_test(the_wheel_zooms_at_the_pointer_and_a_click_takes_the_edge),
        cmocka_unit_test(a_click_selects_a_row_and_a_second_chooses_it),
        cmocka_unit_test(no_keys_take_the_cursor_out_of_sight_or_the_view_out_of_the_run),
        cmocka_unit_test(an_export_is_what_pdu_capture_writes_and_overwrites_nothing),
        cmocka_unit_test(a_diskette_opens_on_the_worst_that_it_kept),
        cmocka_unit_test_teardown(a_real_terminal_has_the_mouse_and_follows_a_live_source,
                                  window_close),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
